/* Matrix products. A small or thin one is a sum over a broadcast product, and fuses. Any other is
 * a launch of the tiled kernel. */
#include "toolbox/linalg/matrices.h"

#include <inttypes.h>

enum {
    THIN = 16,    /* with an extent below this, tiles would be mostly empty */
    FEW_ROWS = 64 /* with no more rows and columns, one work-group would do it all */
};

static lz_array sum_in_type(task *t, lz_array terms, int axis)
{
    lz_dtype dtype = lz_dtype_of(terms);
    if (dtype == LZ_BOOL)
        return lz_any(terms, axis);
    return dtype_is_floating(dtype) ? lz_sum(terms, axis) : lz_sum(terms, axis, LZ_DTYPE(dtype));
}

static lz_array stack_flatten(task *t, lz_array x, lz_shape stack)
{
    lz_shape matrix = extents_last(x, 2);
    x = lz_broadcast_to(x, stack_with(stack, 2, matrix.extents));
    return lz_reshape(x, stack_with(LZ_SHAPE(stack_size(stack)), 2, matrix.extents));
}

static lz_array product_in_graph(task *t, product p, lz_shape stack)
{
    /* The terms need one more axis. */
    if (p.shape.rank == LZ_MAX_RANK) {
        p.a = stack_flatten(t, p.a, stack);
        p.b = stack_flatten(t, p.b, stack);
    }
    lz_array terms = lz_mul(lz_expand_dims(p.a, -1), lz_expand_dims(p.b, -3));
    return lz_reshape(sum_in_type(t, terms, -2), p.shape);
}

static lz_array matrices_multiply(task *t, lz_array a, lz_array b)
{
    lz_shape stack = stack_of(a, 2);
    if (!stack_join(t, &stack, b, 2))
        return t->failure;
    product p = {
        a, b, stack, stack_size(stack), lz_extent(a, -2), lz_extent(a, -1), lz_extent(b, -1)};
    p.shape = stack_with(stack, 2, (int64_t[]){p.rows, p.columns});
    /* With one matrix on the right, the stack on the left is just more rows. */
    if (stack_size(stack_of(b, 2)) == 1 && p.depth > 0) {
        p.rows = lz_size(a) / p.depth;
        p.count = 1;
    }
    bool thin = p.rows < THIN || p.depth < THIN || p.columns < THIN || p.count == 0;
    if (thin || (p.rows <= FEW_ROWS && p.columns <= FEW_ROWS) || !dtype_is_floating(lz_dtype_of(a)))
        return product_in_graph(t, p, stack);
    p.a = stack_fill(t, p.a, 2, stack);
    p.b = stack_fill(t, p.b, 2, stack);
    return product_by_tiles(t, &p);
}

static bool depths_check(task *t, lz_array a, lz_array b)
{
    if (lz_rank(a) == 0 || lz_rank(b) == 0)
        return task_refuse(t, LZ_ERROR_SHAPE, "it takes vectors and matrices, not 0-d arrays");
    int64_t left = lz_extent(a, -1), right = lz_extent(b, lz_rank(b) > 1 ? -2 : -1);
    return left == right ||
           task_refuse(t, LZ_ERROR_SHAPE,
                       "the shapes %s and %s do not fit: %" PRId64 " columns, and %" PRId64 " rows",
                       shape_spell(lz_extents(a)).text, shape_spell(lz_extents(b)).text, left,
                       right);
}

static lz_array half_widen(task *t, lz_array x)
{
    return lz_dtype_of(x) == LZ_FLOAT16 ? lz_astype(x, LZ_FLOAT32) : x;
}

/* The type that they are multiplied in, which is the result's except for float16. */
static lz_dtype operands_promote(task *t, lz_array *a, lz_array *b)
{
    lz_dtype dtype = lz_promote_types(lz_dtype_of(*a), lz_dtype_of(*b));
    *a = lz_astype(*a, dtype == LZ_FLOAT16 ? LZ_FLOAT32 : dtype);
    *b = lz_astype(*b, dtype == LZ_FLOAT16 ? LZ_FLOAT32 : dtype);
    return dtype;
}

static lz_array arrays_multiply(task *t, lz_array a, lz_array b)
{
    if (!task_accepts(t, b) || !depths_check(t, a, b))
        return t->failure;
    lz_dtype dtype = operands_promote(t, &a, &b);
    if (!task_accepts(t, a) || !task_accepts(t, b))
        return t->failure;
    bool row = lz_rank(a) == 1, column = lz_rank(b) == 1;
    lz_array c =
        matrices_multiply(t, row ? lz_expand_dims(a, 0) : a, column ? lz_expand_dims(b, 1) : b);
    c = row ? lz_squeeze(c, -2) : c;
    return lz_astype(column ? lz_squeeze(c, -1) : c, dtype);
}

lz_array lz_matmul_at(lz_site site, lz_array a, lz_array b)
{
    task t[1];
    bool ready = task_begin(t, site, "matmul", a);
    return task_finish(t, ready ? arrays_multiply(t, a, b) : t->failure);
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
    if (!task_begin(t, site, "gemm", a))
        return task_finish(t, t->failure);
    lz_array ab = arrays_multiply(t, a, b), result = products_combine(t, alpha, ab, beta, c);
    if (lz_status_of(result) != LZ_OK)
        return task_finish(t, result);
    /* That gives the type. The value is rounded to float16 only once. */
    if (lz_dtype_of(ab) == LZ_FLOAT16)
        ab = arrays_multiply(t, half_widen(t, a), half_widen(t, b));
    if (c.kind == LZ_OPERAND_ARRAY && !operand_is_zero(beta))
        c = LZ_OPERAND(half_widen(t, c.as.array));
    return task_finish(t, lz_astype(products_combine(t, alpha, ab, beta, c), lz_dtype_of(result)));
}

/* All of b's matrices side by side, as one. */
static lz_array rows_by_matrices(task *t, lz_array a, lz_array b)
{
    lz_array sideways = lz_moveaxis(b, -2, 0);
    lz_shape left = stack_of(a, 1), right = extents_last(sideways, lz_rank(b) - 1);
    if (!depths_check(t, a, b))
        return t->failure;
    if (left.rank + right.rank > LZ_MAX_RANK)
        return task_fail(t, LZ_ERROR_LIMIT, "the result would have more than %d axes", LZ_MAX_RANK);
    lz_array wide = lz_reshape(sideways, LZ_SHAPE(lz_extent(b, -2), stack_size(right)));
    return lz_reshape(arrays_multiply(t, a, wide), stack_with(left, right.rank, right.extents));
}

lz_array lz_dot_at(lz_site site, lz_array a, lz_array b)
{
    task t[1];
    if (!task_begin(t, site, "dot", a) || !task_accepts(t, b))
        return task_finish(t, t->failure);
    if (lz_rank(a) == 0 || lz_rank(b) == 0)
        return task_finish(t, lz_mul(a, b));
    return task_finish(t, (lz_rank(b) > 2 ? rows_by_matrices : arrays_multiply)(t, a, b));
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
