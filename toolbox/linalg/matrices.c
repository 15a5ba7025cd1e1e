#include "toolbox/linalg/matrices.h"

bool matrix_check(task *t, lz_array a)
{
    return lz_rank(a) >= 2 || task_refuse(t, LZ_ERROR_SHAPE, "it takes matrices, not the shape %s",
                                          shape_spell(lz_extents(a)).text);
}

bool square_check(task *t, lz_array a)
{
    return matrix_check(t, a) &&
           (lz_extent(a, -1) == lz_extent(a, -2) ||
            task_refuse(t, LZ_ERROR_SHAPE, "it takes square matrices, not the shape %s",
                        shape_spell(lz_extents(a)).text));
}

bool sides_check(task *t, lz_array a, lz_array b)
{
    if (!task_accepts(t, b))
        return false;
    return (lz_rank(b) > 0 && lz_extent(b, lz_rank(b) > 1 ? -2 : -1) == lz_extent(a, -2)) ||
           task_refuse(t, LZ_ERROR_SHAPE, "the matrix %s and the right-hand side %s differ in rows",
                       shape_spell(lz_extents(a)).text, shape_spell(lz_extents(b)).text);
}

lz_array numeric_copy(task *t, lz_array x)
{
    return lz_astype(x, numeric_dtype(t, lz_dtype_of(x)));
}

lz_shape stack_of(lz_array x, int core)
{
    lz_shape shape = lz_extents(x);
    return lz_shape_of(shape.rank > core ? shape.rank - core : 0, shape.extents);
}

lz_shape stack_with(lz_shape stack, int count, const int64_t *extents)
{
    for (int k = 0; k < count; k++)
        stack.extents[stack.rank++] = extents[k];
    return stack;
}

bool stack_join(task *t, lz_shape *stack, lz_array x, int core)
{
    lz_shape own = stack_of(x, core);
    lz_shape joined = own.rank > stack->rank ? own : *stack;
    const lz_shape *shorter = own.rank > stack->rank ? stack : &own;
    for (int k = 0; k < shorter->rank; k++) {
        int64_t *extent = &joined.extents[joined.rank - shorter->rank + k];
        if (*extent == 1)
            *extent = shorter->extents[k];
        else if (shorter->extents[k] != 1 && shorter->extents[k] != *extent)
            return task_refuse(t, LZ_ERROR_SHAPE, "the stacks %s and %s do not broadcast",
                               shape_spell(*stack).text, shape_spell(own).text);
    }
    *stack = joined;
    return joined.rank <= LZ_MAX_RANK - 2 ||
           task_refuse(t, LZ_ERROR_LIMIT, "a stack has at most %d axes", LZ_MAX_RANK - 2);
}

int64_t stack_size(lz_shape stack)
{
    int64_t size = 1;
    for (int k = 0; k < stack.rank; k++)
        if (__builtin_mul_overflow(size, stack.extents[k], &size))
            size = INT64_MAX;
    return size;
}

lz_array stack_fill(task *t, lz_array x, int core, lz_shape stack)
{
    int64_t own = stack_size(stack_of(x, core));
    if (own == 1 || own == stack_size(stack))
        return x;
    return lz_broadcast_to(x, stack_with(stack, core, extents_last(x, core).extents));
}

void part_hand_over(task *t, lz_array part, lz_array *place)
{
    if (place)
        *place = task_hand_over(t, part);
}

lz_array structure_impose(task *t, lz_array a, lz_matrix_structure structure)
{
    int64_t n = lz_extent(a, -1);
    lz_array above = lz_sub(axis_positions(t, LZ_INT32, n, 0), axis_positions(t, LZ_INT32, n, 1));
    if (structure_is_unit(structure))
        a = lz_where(above, a, 1);
    if (structure_is_triangular(structure) || structure == LZ_MATRIX_POSITIVE_DEFINITE)
        return structure_is_upper(structure) ? lz_triu(a) : lz_tril(a);
    switch (structure) {
    case LZ_MATRIX_SYMMETRIC:
        return lz_where(lz_less(above, 0), lz_swapaxes(a, -1, -2), a);
    case LZ_MATRIX_HERMITIAN:
        return lz_where(lz_less(above, 0), lz_adjoint(a), lz_where(above, a, lz_real(a)));
    case LZ_MATRIX_DIAGONAL:
        return lz_where(above, 0, a);
    case LZ_MATRIX_TRIDIAGONAL:
        return lz_where(lz_greater(lz_abs(above), 1), 0, a);
    default:
        return a;
    }
}
