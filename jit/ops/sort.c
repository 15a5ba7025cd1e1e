#include "jit/ops/sort.h"

#include "jit/ops/elementwise.h"
#include "jit/ops/view.h"
#include "lazuli/sorting.h"

static node *node_sorted(call *c, node *source, int64_t keep, bool descending, uint8_t component)
{
    ir_instruction model = {IR_SORT, .op = descending, .component = component, .as.number = keep};
    return node_make(c, model, 1, &source);
}

node *node_argsort(call *c, node *source, int64_t keep, bool descending)
{
    return node_sorted(c, source, keep, descending, SORTED_POSITIONS);
}

node *node_sort(call *c, node *source, int64_t keep, bool descending)
{
    return node_sorted(c, source, keep, descending, SORTED_VALUES);
}

node *node_searchsorted(call *c, node *sorted, node *values, bool right)
{
    if (sorted && values && sorted->shape.extents[0] == 0)
        return node_broadcast(c, node_constant(c, LZ_INT64, 0), &values->shape);
    return node_make(c, (ir_instruction){IR_SEARCH, .op = right}, 2, (node *[]){sorted, values});
}

/* ---- The public calls ---- */

typedef node *row_sort(call *c, node *source, int64_t keep, bool descending);

/* `k` is NULL for the whole axis. */
static lz_array sort_call(lz_site site, const char *name, lz_array x, const int64_t *k, int axis,
                          lz_order order, row_sort *sort)
{
    call c;
    node *source = call_begin_on(&c, site, name, x);
    if (!source || !call_check_axis(&c, &axis, source->shape.rank))
        return call_finish(&c, NULL);
    int64_t extent = source->shape.extents[axis], keep = k ? *k : extent;
    if (order != LZ_ASCENDING && order != LZ_DESCENDING)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the order is %d, not LZ_ASCENDING or LZ_DESCENDING",
                  (int)order);
    if (keep < 0 || keep > extent)
        call_fail(&c, LZ_ERROR_ARGUMENT, "k is %lld, but axis %d has %lld elements",
                  (long long)keep, axis, (long long)extent);
    node *rows = node_swap_with_last(&c, source, axis);
    node *result = sort(&c, rows, keep, order == LZ_DESCENDING);
    return call_finish(&c, node_swap_with_last(&c, result, axis));
}

lz_array lz_sort_at(lz_site site, lz_array x, int axis, lz_order order)
{
    return sort_call(site, "sort", x, NULL, axis, order, node_sort);
}

lz_array lz_argsort_at(lz_site site, lz_array x, int axis, lz_order order)
{
    return sort_call(site, "argsort", x, NULL, axis, order, node_argsort);
}

lz_array lz_top_k_at(lz_site site, lz_array x, int64_t k, int axis, lz_order order)
{
    return sort_call(site, "top_k", x, &k, axis, order, node_sort);
}

lz_array lz_arg_top_k_at(lz_site site, lz_array x, int64_t k, int axis, lz_order order)
{
    return sort_call(site, "arg_top_k", x, &k, axis, order, node_argsort);
}

/* NumPy searches for a number in its own default type. Where the array's type gives the same
 * answer, that spares converting the array. */
static lz_dtype search_type(const call *c, lz_operand value, lz_dtype dtype)
{
    if (value.kind == LZ_OPERAND_ARRAY)
        return LZ_NO_DTYPE;
    bool doubles = call_limits(c)->doubles, whole = number_is_whole(value);
    if (value.kind == LZ_OPERAND_COMPLEX)
        return doubles ? LZ_COMPLEX128 : LZ_COMPLEX64;
    if (whole && dtype_is_integer(dtype) && number_fits(value, dtype))
        return dtype;
    if (whole && !dtype_is_inexact(dtype))
        return LZ_NO_DTYPE;
    double real = number_real(value);
    return !doubles || (dtype == LZ_FLOAT32 && (double)(float)real == real) ? LZ_FLOAT32
                                                                            : LZ_FLOAT64;
}

lz_array lz_searchsorted_at(lz_site site, lz_array sorted, lz_operand values, lz_side side)
{
    call c;
    node *table = call_begin_on(&c, site, "searchsorted", sorted);
    if (!table)
        return call_finish(&c, NULL);
    node *wanted = node_of_operand(&c, values, search_type(&c, values, (lz_dtype)table->dtype));
    if (table->shape.rank != 1)
        call_fail(&c, LZ_ERROR_SHAPE, "the sorted array must be 1-D, not %s",
                  shape_spell(table->shape).text);
    if (side != LZ_LEFT && side != LZ_RIGHT)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the side is %d, not LZ_LEFT or LZ_RIGHT", (int)side);
    if (!wanted || c.failure)
        return call_finish(&c, NULL);
    lz_dtype common = dtype_promote((lz_dtype)table->dtype, (lz_dtype)wanted->dtype);
    table = node_cast(&c, table, common);
    wanted = node_cast(&c, wanted, common);
    return call_finish(&c, node_searchsorted(&c, table, wanted, side == LZ_RIGHT));
}
