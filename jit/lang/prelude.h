/* The prelude: NumPy's functions that are plain compositions, written in the language itself, in
 * the files of jit/lang/prelude.
 *
 * Each `def` there is a built-in, and its heading is that row's signature. So it may have dots,
 * `*rest`, `a|b` and `-> fields`, and its defaults are simple. A line `@method`, `@property`,
 * `@update` or `@subscript` before it gives its use. `@ufunc` makes it an elementwise function of
 * two operands, and `def ufunc.name` is a row for each of those and of the op table's, which its
 * body finds in the variable `ufunc`. `@several` marks one that gives a tuple, and a docstring is
 * for the reference: tools/prelude.py reads both. Names that start with '_' are the prelude's own.
 *
 * A body is parsed at its first call. Its steps have no places, so errors and profiles point at the
 * caller's line. */
#ifndef JIT_LANG_PRELUDE_H
#define JIT_LANG_PRELUDE_H

#include "jit/lang/builtin.h"
#include "jit/lang/machine.h"

typedef struct prelude_row {
    builtin row;
    span body;
    value ufunc;                   /* that it is a method of, or unset */
    _Atomic(lz_program *) program; /* kept until the process ends */
} prelude_row;

/* In the order of their signatures. */
size_t prelude_count(void);
const builtin *prelude_at(size_t position);

/* The row whose signature starts with the prefix, the name and a '('; or NULL. */
const builtin *prelude_find(const char *prefix, span name);

/* The `call` of every row. */
value prelude_call(machine *m, const value *arguments);

/* What a name that starts with '_' means: a row of the prelude, or of intrinsics.c. */
value prelude_private(span name);

#endif
