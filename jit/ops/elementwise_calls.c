/* The exported elementwise functions: one for each public row, and the casts and rounding. */
#include "jit/ops/elementwise.h"
#include "jit/ops/masking.h"
#include "lazuli/elementwise.h"

#include <math.h>

#define lz_subtract_at lz_sub_at
#define lz_multiply_at lz_mul_at
#define lz_divide_at lz_div_at

#define PARAMETERS_1 lz_operand a
#define PARAMETERS_2 PARAMETERS_1, lz_operand b
#define PARAMETERS_3 PARAMETERS_2, lz_operand c
#define ARGUMENTS_1 a
#define ARGUMENTS_2 a, b
#define ARGUMENTS_3 a, b, c

#define EXPORT(id, name, arity, ...)                                                \
    lz_array lz_##name##_at(lz_site site, PARAMETERS_##arity)                       \
    {                                                                               \
        return elementwise_apply(site, OP_##id, (lz_operand[]){ARGUMENTS_##arity}); \
    }
OP_PUBLIC_ROWS(EXPORT)

/* In fast mode a pending short float has a float's precision, so even a cast to its own type
 * rounds. */
static node *node_convert(call *c, node *source, lz_dtype dtype)
{
    if (source && dtype_is_short_float(dtype) && source->dtype == dtype &&
        source->kind != NODE_BUFFER && call_math(c) == LZ_MATH_FAST)
        return node_apply(c, OP_CAST, dtype, 1, &source);
    return node_cast(c, source, dtype);
}

/* The operand in its own type, or its dense values if it is masked. */
static node *operand_open(call *c, lz_operand x, int cost, masking *m)
{
    node *n = x.kind == LZ_OPERAND_ARRAY ? call_node_or_masked(c, x.as.array)
                                         : node_of_operand(c, x, LZ_NO_DTYPE);
    *m = masking_open(c, 1, &n, cost);
    return n;
}

lz_array lz_astype_at(lz_site site, lz_operand x, lz_dtype dtype)
{
    call c;
    /* The array's error comes first: a type taken from a failed array is no type. */
    if (!call_begin_among(&c, site, "astype", 1, &x) ||
        (x.kind == LZ_OPERAND_ARRAY && !call_node_or_masked(&c, x.as.array)) ||
        !call_check_dtype(&c, dtype))
        return call_finish(&c, NULL);
    /* A number is converted on the host, so that a device without doubles never sees one. */
    if (number_default_dtype(x) != LZ_NO_DTYPE)
        return call_finish(&c, node_scalar(&c, dtype, x));
    masking m;
    node *source = operand_open(&c, x, op_table[OP_CAST].cost, &m);
    return call_finish(&c, masking_close(&c, &m, node_convert(&c, source, dtype)));
}

/* Scales, rounds and scales back, in the array's own type as NumPy does. */
static node *float_round_to(call *c, node *x, int decimals)
{
    if (!x)
        return NULL;
    lz_dtype dtype = (lz_dtype)x->dtype;
    node *scale = node_scalar(c, dtype, lz_operand_float(pow(10, fabs((double)decimals))));
    node *scaled = node_binary(c, decimals > 0 ? OP_MULTIPLY : OP_DIVIDE, x, scale);
    node *whole = node_unary(c, OP_RINT, node_convert(c, scaled, dtype));
    return node_binary(c, decimals > 0 ? OP_DIVIDE : OP_MULTIPLY, whole, scale);
}

static node *node_round_to(call *c, node *x, int decimals)
{
    if (!x || decimals == 0 || (decimals > 0 && dtype_is_integer(x->dtype)))
        return node_unary(c, OP_ROUND, x);
    lz_dtype dtype = (lz_dtype)x->dtype;
    if (dtype == LZ_BOOL)
        return call_fail(c, LZ_ERROR_TYPE, "bool has no decimal places; cast to another type");
    if (dtype_is_integer(dtype))
        return node_cast(c, float_round_to(c, node_cast(c, x, LZ_FLOAT64), decimals), dtype);
    if (!dtype_is_complex(dtype))
        return float_round_to(c, x, decimals);
    node *real = float_round_to(c, node_unary(c, OP_REAL, x), decimals);
    return node_binary(c, OP_COMPLEX, real, float_round_to(c, node_unary(c, OP_IMAG, x), decimals));
}

lz_array lz_round_to_at(lz_site site, lz_operand x, int decimals)
{
    call c;
    if (!call_begin_among(&c, site, "round", 1, &x))
        return call_finish(&c, NULL);
    masking m;
    node *source = operand_open(&c, x, op_table[OP_DIVIDE].cost, &m);
    return call_finish(&c, masking_close(&c, &m, node_round_to(&c, source, decimals)));
}
