/* Matrix products and other contractions. */
#include "lazuli/products.h"

#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"
#include "lazuli/elementwise.h"

#include <string.h>

/* An operand, in the type that `dtype` may ask for. */
static lz_array as_factor(machine *m, const value *v, const value *dtype)
{
    lz_array factor = as_array(m, v, "an operand");
    lz_dtype own = lz_dtype_of(factor), asked = as_dtype(m, dtype, own);
    if (dtype_is_inexact(own) > dtype_is_inexact(asked) ||
        dtype_is_complex(own) > dtype_is_complex(asked))
        machine_fail(m, LZ_ERROR_TYPE, "dtype would drop a fraction or an imaginary part");
    return asked == own ? factor : lz_astype_at(machine_site(m), LZ_OPERAND(factor), asked);
}

static value call_matmul(machine *m, const value *a)
{
    lz_array left = as_factor(m, &a[0], &a[3]), right = as_factor(m, &a[1], &a[3]);
    return machine_array(m, lz_matmul_at(machine_site(m), left, right));
}

static value call_of_arrays(machine *m, const value *a)
{
    lz_array left = as_array(m, &a[0], "an operand"), right = as_array(m, &a[1], "an operand");
    return machine_array(m, m->function->of_arrays(machine_site(m), left, right));
}

/* A number pairs so many of the last axes on the left with the first on the right. */
static value call_tensordot(machine *m, const value *a)
{
    lz_array left = as_array(m, &a[0], "a"), right = as_array(m, &a[1], "b");
    bool listed = value_is_sequence(&a[2]);
    int count = listed ? 0 : as_int(m, &a[2], "axes");
    if (listed ? a[2].count != 2 || a[2].items[0].kind == VALUE_NONE ||
                     a[2].items[1].kind == VALUE_NONE
               : count < 0 || count > LZ_MAX_RANK)
        return machine_fail(m, LZ_ERROR_ARGUMENT,
                            "axes must be a number from 0 to %d, or the axes of a and those of b",
                            LZ_MAX_RANK);
    lz_axes axes[2] = {{true, .count = count}, {true, .count = count}};
    for (int i = 0; i < count; i++) {
        axes[0].items[i] = i - count;
        axes[1].items[i] = i;
    }
    for (int i = 0; i < 2 && listed; i++)
        axes[i] = as_axes(m, &a[2].items[i], "axes");
    return machine_array(m, lz_tensordot_at(machine_site(m), left, right, axes[0], axes[1]));
}

/* It always chooses the order, whatever `optimize` says. */
static value call_einsum(machine *m, const value *a)
{
    if (a[0].kind != VALUE_STRING)
        return convert_refuse(m, &a[0], "subscripts", "a string");
    char *subscripts = machine_allocate(m, a[0].string.length + 1, 1);
    lz_array *operands = machine_allocate(m, a[1].count + 1, sizeof *operands);
    if (!subscripts || !operands)
        return NO_VALUE;
    memcpy(subscripts, a[0].string.bytes, a[0].string.length);
    subscripts[a[0].string.length] = '\0';
    for (size_t i = 0; i < a[1].count; i++)
        operands[i] = as_factor(m, &a[1].items[i], &a[3]);
    return machine_array(m, lz_einsum_at(machine_site(m), subscripts, a[1].count, operands));
}

const builtin product_builtins[] = {
    {"matmul(a, b, out=None, *, dtype=None)", .call = call_matmul},
    {"dot(a, b, out=None)", call_of_arrays, USE_METHOD, .of_arrays = lz_dot_at},
    {"inner(a, b)", call_of_arrays, .of_arrays = lz_inner_at},
    {"tensordot(a, b, axes=2)", .call = call_tensordot},
    {"einsum(subscripts, *operands, out=None, dtype=None, optimize=False)", .call = call_einsum},
    {0},
};
