/* Values as the C API takes them. `what` names the value in a message. One that does not convert
 * fails the run, and gives a placeholder that any operation takes or refuses safely. */
#ifndef JIT_LANG_CONVERT_H
#define JIT_LANG_CONVERT_H

#include "jit/lang/machine.h"
#include "jit/ops/typed_number.h"

/* Fails with "`what` must be `wanted`, not a string". */
value convert_refuse(machine *m, const value *v, const char *what, const char *wanted);

/* NumPy's asarray. With LZ_NO_DTYPE the value decides the type. */
lz_array as_array_of(machine *m, const value *v, lz_dtype dtype, const char *what);

static inline lz_array as_array(machine *m, const value *v, const char *what)
{
    return as_array_of(m, v, LZ_NO_DTYPE, what);
}

/* The same, except that a list without numbers is of integers. */
lz_array as_indices(machine *m, const value *v, const char *what);

/* Like as_array, except that a plain number stays one. */
lz_operand as_operand(machine *m, const value *v, const char *what);

/* As in NumPy, these also take a 0-d array, which they evaluate and wait for. */
lz_operand as_number(machine *m, const value *v, const char *what);
typed_number as_typed_number(machine *m, const value *v, const char *what);
int64_t as_integer(machine *m, const value *v, const char *what);
int as_int(machine *m, const value *v, const char *what);
double as_real(machine *m, const value *v, const char *what);
bool as_flag(machine *m, const value *v, const char *what);

/* An integer, or up to `room` of them in a sequence or a 1-D array. Returns their number. */
int as_integers(machine *m, const value *v, const char *what, int room, int64_t *integers);
lz_shape as_shape(machine *m, const value *v, const char *what);

/* None is all axes. */
lz_axes as_axes(machine *m, const value *v, const char *what);

/* None gives `otherwise`. */
lz_dtype as_dtype(machine *m, const value *v, lz_dtype otherwise);

/* The position of a string among the choices, which end with NULL. */
int as_choice(machine *m, const value *v, const char *what, const char *const *choices);

/* Python's len(). */
int64_t as_length(machine *m, const value *v);

#endif
