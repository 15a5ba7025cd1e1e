/* The strings that an expression in C can stand for. */
#ifndef JIT_CLANG_CONSTANTS_H
#define JIT_CLANG_CONSTANTS_H

#include "jit/clang/library.h"

/* Zero is empty. */
typedef struct string_set {
    text strings; /* each with its terminator */
    size_t count;
    bool open; /* it may also stand for one that is not known */
} string_set;

/* Follows conversions, ?:, tables, and variables that nothing in `unit` changes. */
void strings_collect(const libclang *clang, clang_cursor unit, clang_cursor expression,
                     string_set *found);

#endif
