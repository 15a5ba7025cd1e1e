/* The state of the examination of one text for lz_define. */
#ifndef JIT_CLANG_EXAMINER_H
#define JIT_CLANG_EXAMINER_H

#include "jit/base/hash_set.h"
#include "jit/base/list.h"
#include "jit/clang/opencl.h"

typedef struct examined_function {
    clang_cursor cursor; /* of its definition */
    int64_t cost;        /* its own at first, and once it is settled that of its callees too */
    bool loops, called, settled;
} examined_function;

typedef struct examined_call {
    size_t caller, callee;
    clang_cursor cursor;
} examined_call;

typedef struct examiner {
    opencl_unit unit;
    const libclang *clang;
    LIST(examined_function) functions;
    LIST(examined_call) calls;
    size_t current;             /* the function being read, or SIZE_MAX */
    text names, macros, fields; /* each word after a space */
    hash_set words;             /* those, and prototypes */
    bool doubles;
    text name; /* working memory */
} examiner;

/* ---- purity.c ---- */

/* Fails with a message at the cursor. Returns false. */
#define examiner_refuse(x, cursor, ...)           \
    report_at((x)->unit.report, LZ_ERROR_PROGRAM, \
              opencl_place(&(x)->unit, (x)->clang->location(cursor)), __VA_ARGS__)

/* Refuses what libclang should not even see, such as #include. */
bool purity_check_tokens(reporter *report);

/* Fills in the examiner from its parsed unit, and refuses whatever has or sees an effect. */
bool purity_check(examiner *x);

#endif
