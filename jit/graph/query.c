/* The public questions about an array, and the calls that evaluate and read it. */
#include "jit/graph/graph.h"
#include "jit/graph/masked.h"

#include "lazuli/array.h"

lz_status lz_status_of(lz_array array)
{
    call c;
    call_begin_on_masked(&c, NULL, "status_of", array);
    return call_finish_status(&c);
}

lz_context *lz_context_of(lz_array array)
{
    graph *g = graph_lock(array.context_);
    bool live = g && handle_find(g, array);
    if (g)
        graph_unlock(g);
    if (!live)
        lz_status_of(array);
    return live ? token_context(array.context_) : NULL;
}

lz_dtype lz_dtype_of(lz_array array)
{
    call c;
    const node *n = call_begin_on_masked(&c, NULL, "dtype_of", array);
    lz_dtype dtype = n ? n->dtype : LZ_NO_DTYPE;
    call_finish_status(&c);
    return dtype;
}

lz_shape lz_extents(lz_array array)
{
    call c;
    const node *n = call_begin_on(&c, NULL, "extents", array);
    lz_shape shape = lz_shape_of(n ? n->shape.rank : -1, n ? n->shape.extents : NULL);
    call_finish_status(&c);
    return shape;
}

int lz_rank(lz_array array)
{
    call c;
    const node *n = call_begin_on_masked(&c, NULL, "rank", array);
    int rank = n ? n->shape.rank : -1;
    call_finish_status(&c);
    return rank;
}

int64_t lz_extent(lz_array array, int axis)
{
    call c;
    const node *n = call_begin_on_masked(&c, NULL, "extent", array);
    bool exists = n && call_check_axis(&c, &axis, n->shape.rank);
    if (exists && node_is_masked(n) && axis == masked_axis(n))
        n = call_node(&c, array);
    int64_t extent = exists && n ? n->shape.extents[axis] : -1;
    call_finish_status(&c);
    return extent;
}

int64_t lz_size(lz_array array)
{
    lz_shape shape = lz_extents(array);
    return shape.rank < 0 ? -1 : shape_size(&shape);
}

/* Replaces the last node that the call holds by its elements, if it is masked and has any yet. */
static void latest_compact(call *c, lz_array array, node *latest)
{
    if (!node_is_masked(latest) || latest->loops != 0)
        return;
    c->held_count--;
    handle_compact(c, array, latest);
    node_release(c->graph, latest);
}

lz_status lz_eval_at(lz_site site, size_t count, const lz_array *arrays)
{
    if (count == 0)
        return LZ_OK;
    if (!arrays)
        return error_report(
            error_at(LZ_ERROR_ARGUMENT, site, "eval", "the list of arrays is NULL"));
    call c;
    latest_compact(&c, arrays[0], call_begin_on_masked(&c, site, "eval", arrays[0]));
    for (size_t i = 1; i < count; i++)
        latest_compact(&c, arrays[i], call_node_or_masked(&c, arrays[i]));
    size_t ready = 0; /* those in the body of a loop go behind */
    for (size_t i = 0; i < c.held_count; i++) {
        node *n = c.held[i];
        if (n->loops == 0) {
            c.held[i] = c.held[ready];
            c.held[ready++] = n;
        }
    }
    call_evaluate(&c, ready, c.held);
    return call_finish_status(&c);
}

lz_status lz_read_at(lz_site site, lz_array array, void *data, size_t bytes, lz_dtype pointee)
{
    call c;
    node *n = call_begin_on(&c, site, "read", array);
    if (n && call_check_destination(&c, n, data, bytes, pointee))
        call_read(&c, n, data);
    return call_finish_status(&c);
}

/* Reads the one element, if the type `wanted` can hold it. */
static lz_status item_read(lz_site site, const char *name, lz_array array, lz_dtype wanted,
                           bool has_place, lz_operand *number)
{
    call c;
    node *n = call_begin_on(&c, site, name, array);
    scalar element = {{0, 0}};
    if (!has_place)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the pointer for the result is NULL");
    else if (n && shape_size(&n->shape) != 1)
        call_fail(&c, LZ_ERROR_SHAPE, "the array has shape %s, not one element",
                  shape_spell(n->shape).text);
    else if (n && dtype_is_complex(n->dtype) && wanted != LZ_BOOL && !dtype_is_complex(wanted))
        call_fail(&c, LZ_ERROR_TYPE, "the array is complex; use lz_item_complex");
    if (n && call_read(&c, n, &element)) {
        *number = number_from_element(&element, n->dtype);
        if (!number_fits(*number, wanted))
            call_fail(&c, LZ_ERROR_ARGUMENT, "the value is out of range for %s",
                      lz_dtype_name(wanted));
    }
    return call_finish_status(&c);
}

lz_status lz_item_double_at(lz_site site, lz_array array, double *value)
{
    lz_operand number = {0};
    lz_status status = item_read(site, "item_double", array, LZ_FLOAT64, value, &number);
    if (value && status == LZ_OK)
        *value = number_real(number);
    return status;
}

lz_status lz_item_int64_at(lz_site site, lz_array array, int64_t *value)
{
    lz_operand number = {0};
    lz_status status = item_read(site, "item_int64", array, LZ_INT64, value, &number);
    if (value && status == LZ_OK)
        *value = (int64_t)scalar_from_number(number, LZ_INT64).words[0];
    return status;
}

lz_status lz_item_uint64_at(lz_site site, lz_array array, uint64_t *value)
{
    lz_operand number = {0};
    lz_status status = item_read(site, "item_uint64", array, LZ_UINT64, value, &number);
    if (value && status == LZ_OK)
        *value = scalar_from_number(number, LZ_UINT64).words[0];
    return status;
}

lz_status lz_item_bool_at(lz_site site, lz_array array, bool *value)
{
    lz_operand number = {0};
    lz_status status = item_read(site, "item_bool", array, LZ_BOOL, value, &number);
    if (value && status == LZ_OK)
        *value = scalar_from_number(number, LZ_BOOL).words[0] != 0;
    return status;
}

lz_status lz_item_complex_at(lz_site site, lz_array array, double *real, double *imaginary)
{
    lz_operand number = {0};
    lz_status status =
        item_read(site, "item_complex", array, LZ_COMPLEX128, real && imaginary, &number);
    if (real && imaginary && status == LZ_OK) {
        *real = number_real(number);
        *imaginary = number_imaginary(number);
    }
    return status;
}
