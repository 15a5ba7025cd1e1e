/* The programs that a context has parsed lately for lz_expr, found by their text. */
#ifndef JIT_LANG_RECENT_H
#define JIT_LANG_RECENT_H

#include "jit/lang/program.h"

/* A program that is freed when its last user, or the context, lets go of it. */
typedef struct shared_program {
    _Atomic size_t references;
    lz_program *program;
    uint64_t hash; /* of the text */
} shared_program;

/* Parses the text unless the context remembers it. NULL on failure, which is in the report. */
shared_program *recent_acquire(lz_context *context, reporter *report, const char *code);
void recent_release(shared_program *shared);

#endif
