/* The keywords that NumPy's elementwise functions share. */
#ifndef JIT_LANG_UFUNC_H
#define JIT_LANG_UFUNC_H

#include "jit/lang/builtin.h"
#include "jit/lang/machine.h"

/* They follow `out` in a signature. */
#define UFUNC_KEYWORDS "where=True, dtype=None, casting='same_kind', order='K', subok=True)"

/* A row of the op table as a function with those keywords, for this run; NULL on failure. */
const builtin *ufunc_row(machine *m, op_id op);

/* These take the current call's arguments. The first converts the operands, which may be None, so
 * that the operation gives the `dtype` asked for. The second applies `where` and `out`. */
void ufunc_convert(machine *m, const value *arguments, op_id op, value *operands);
value ufunc_finish(machine *m, const value *arguments, value result);

#endif
