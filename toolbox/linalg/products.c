/* The products that are made of lz_matmul, or of a sum. */
#include "toolbox/linalg/matrices.h"

#include <inttypes.h>

static lz_array sum_in_type(task *t, lz_array terms, int axis)
{
    lz_dtype dtype = lz_dtype_of(terms);
    if (dtype == LZ_BOOL)
        return lz_any(terms, axis);
    return dtype_is_inexact(dtype) ? lz_sum(terms, axis) : lz_sum(terms, axis, LZ_DTYPE(dtype));
}

static lz_array short_widen(task *t, lz_array x)
{
    return dtype_is_short_float(lz_dtype_of(x)) ? lz_astype(x, LZ_FLOAT32) : x;
}

/* The type that they are multiplied in, which is the result's except for short floats. */
static lz_dtype operands_promote(task *t, lz_array *a, lz_array *b)
{
    lz_dtype dtype = lz_promote_types(lz_dtype_of(*a), lz_dtype_of(*b));
    *a = lz_astype(*a, dtype_computed(dtype));
    *b = lz_astype(*b, dtype_computed(dtype));
    return dtype;
}

/* lz_matmul would refuse the same, but under its own name. */
static bool factors_fit(task *t, lz_array a, lz_array b)
{
    misfit found = factors_misfit(lz_extents(a), lz_extents(b));
    return !found.text[0] || task_refuse(t, LZ_ERROR_SHAPE, "%s", found.text);
}

static bool stacks_fit(task *t, lz_array a, lz_array b)
{
    lz_shape stack = stack_of(a, 2);
    return lz_rank(a) <= 2 || lz_rank(b) <= 2 || stack_join(t, &stack, b, 2);
}

static bool operand_is_zero(lz_operand x)
{
    if (x.kind == LZ_OPERAND_FLOAT || x.kind == LZ_OPERAND_COMPLEX)
        return x.as.parts[0] == 0 && (x.kind == LZ_OPERAND_FLOAT || x.as.parts[1] == 0);
    return x.kind != LZ_OPERAND_ARRAY && x.as.integer == 0;
}

static lz_array products_combine(task *t, lz_operand alpha, lz_array ab, lz_operand beta,
                                 lz_operand c)
{
    lz_array scaled = lz_mul(alpha, ab);
    if (operand_is_zero(beta) || lz_status_of(scaled) != LZ_OK)
        return scaled;
    /* A number stays weak. */
    if (c.kind != LZ_OPERAND_ARRAY)
        c = LZ_OPERAND(lz_add(lz_zeros_like(scaled), c));
    return lz_add(scaled, lz_mul(beta, c));
}

lz_array lz_gemm_at(lz_site site, lz_operand alpha, lz_array a, lz_array b, lz_operand beta,
                    lz_operand c)
{
    task t[1];
    if (!task_begin(t, site, "gemm", a) || !task_accepts(t, b) || !factors_fit(t, a, b) ||
        !stacks_fit(t, a, b))
        return task_finish(t, t->failure);
    lz_array ab = lz_matmul(a, b), result = products_combine(t, alpha, ab, beta, c);
    if (lz_status_of(result) != LZ_OK)
        return task_finish(t, result);
    /* That gives the type. The value is rounded to a short float only once. */
    if (dtype_is_short_float(lz_dtype_of(ab)))
        ab = lz_matmul(short_widen(t, a), short_widen(t, b));
    if (c.kind == LZ_OPERAND_ARRAY && !operand_is_zero(beta))
        c = LZ_OPERAND(short_widen(t, c.as.array));
    return task_finish(t, lz_astype(products_combine(t, alpha, ab, beta, c), lz_dtype_of(result)));
}

lz_array lz_vecdot_at(lz_site site, lz_array a, lz_array b, int axis)
{
    task t[1];
    if (!task_begin(t, site, "vecdot", a) || !task_accepts(t, b))
        return task_finish(t, t->failure);
    a = lz_moveaxis(a, axis, -1);
    b = lz_moveaxis(b, axis, -1);
    if (!task_accepts(t, a) || !task_accepts(t, b))
        return task_finish(t, t->failure);
    if (lz_extent(a, -1) != lz_extent(b, -1))
        return task_finish(t, task_fail(t, LZ_ERROR_SHAPE,
                                        "the vectors have %" PRId64 " and %" PRId64 " elements",
                                        lz_extent(a, -1), lz_extent(b, -1)));
    lz_dtype dtype = operands_promote(t, &a, &b);
    lz_array terms = lz_mul(dtype_is_complex(dtype) ? lz_conj(a) : a, b);
    return task_finish(t, lz_astype(sum_in_type(t, terms, -1), dtype));
}

lz_array lz_adjoint_at(lz_site site, lz_array a)
{
    task t[1];
    if (!task_begin(t, site, "adjoint", a) || !matrix_check(t, a))
        return task_finish(t, t->failure);
    return task_finish(t, lz_swapaxes(dtype_is_complex(lz_dtype_of(a)) ? lz_conj(a) : a, -1, -2));
}
