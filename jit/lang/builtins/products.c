/* Matrix products and other contractions. */
#include "lazuli/products.h"

#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"
#include "lazuli/elementwise.h"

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

const builtin product_builtins[] = {
    {"matmul(a, b, out=None, *, dtype=None)", .call = call_matmul},
    {0},
};
