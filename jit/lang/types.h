/* NumPy's spellings of types, and its rules for which conversions a call may make. */
#ifndef JIT_LANG_TYPES_H
#define JIT_LANG_TYPES_H

#include "jit/lang/machine.h"

/* These give LZ_NO_DTYPE for anything else. The first knows "short", "intc" and their kin, as on
 * 64-bit Linux; the second also "float32", "float", "f4", "<f4" and "f". */
lz_dtype dtype_of_c_name(span name);
lz_dtype dtype_of_string(span spelling);

/* NumPy's casting="same_kind". */
bool cast_keeps_kind(lz_dtype from, lz_dtype to);

/* Whether the rule that a `casting` argument names allows it. */
bool casting_allows(machine *m, const value *casting, lz_dtype from, lz_dtype to);

/* Converts a value if the `casting` argument allows it, and else fails the run. */
lz_array as_array_cast(machine *m, const value *v, lz_dtype dtype, const value *casting);

#endif
