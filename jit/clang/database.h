/* The flags that a C file is compiled with, from compile_commands.json. */
#ifndef JIT_CLANG_DATABASE_H
#define JIT_CLANG_DATABASE_H

#include "jit/clang/library.h"

/* Appends those that bear on parsing, each with its terminator, and with absolute paths. `folder`
 * is as lz_find_programs takes it. */
bool database_flags(const libclang *clang, reporter *report, const char *path, const char *folder,
                    text *flags);

#endif
