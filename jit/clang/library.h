/* libclang, opened at first use and never closed, and small helpers over it. */
#ifndef JIT_CLANG_LIBRARY_H
#define JIT_CLANG_LIBRARY_H

#include "jit/clang/interface.h"
#include "jit/lang/source.h"

typedef struct libclang {
#define CLANG_FIELD(name, symbol, result, ...) result (*name)(__VA_ARGS__);
    CLANG_FUNCTIONS(CLANG_FIELD)
#undef CLANG_FIELD
    void *index;
    char headers[1024]; /* the folder of clang's own, such as stddef.h */
} libclang;

/* NULL, with the reason in the report, if there is none that works. Any thread may use it. */
const libclang *libclang_open(reporter *report);

/* Appends the string, and releases it. */
void clang_string_move(const libclang *clang, clang_string string, text *out);

/* Replaces the text with the cursor's name, and returns that. */
const char *cursor_name(const libclang *clang, clang_cursor cursor, text *out);

/* Of the children that are expressions, the one with that number, or else the last. It has kind 0
 * if there is none. */
clang_cursor cursor_expression(const libclang *clang, clang_cursor parent, int number);
#define cursor_last_expression(clang, parent) cursor_expression(clang, parent, INT32_MAX)

#endif
