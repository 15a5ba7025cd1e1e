/* Arrays from numbers and from nested lists. */
#include "jit/lang/convert.h"

#include "jit/base/shape.h"
#include "jit/graph/context.h"
#include "jit/lang/iterable.h"
#include "jit/lang/varying.h"
#include "jit/ops/promotion.h"

#include <string.h>

enum {
    /* Lists can hold one another many times over, so a short program can describe huge ones. */
    MAX_LISTED_ITEMS = 1 << 24,
    MAX_STACKED_ITEMS = 1 << 16 /* with an array among them, each becomes nodes of its own */
};

/* What a nested list holds. Its shape is that of its first items. */
typedef struct survey {
    lz_shape shape;
    lz_dtype dtype; /* NumPy's choice for all the items */
    size_t visited;
    bool has_arrays;
    bool ragged;
} survey;

static lz_dtype operand_dtype(lz_operand item)
{
    return item.kind == LZ_OPERAND_ARRAY ? lz_dtype_of(item.as.array) : number_default_dtype(item);
}

static void survey_extent(survey *found, int axis, int64_t extent, bool first)
{
    if (first)
        found->shape.extents[found->shape.rank++] = extent;
    else if (axis >= found->shape.rank || found->shape.extents[axis] != extent)
        found->ragged = true;
}

static void survey_leaf(machine *m, survey *found, lz_operand leaf, int axis, bool first)
{
    lz_shape shape =
        leaf.kind == LZ_OPERAND_ARRAY ? machine_shape(m, leaf.as.array) : (lz_shape){0};
    if (axis + shape.rank > LZ_MAX_RANK)
        machine_fail(m, LZ_ERROR_SHAPE, "an array has at most %d axes", LZ_MAX_RANK);
    for (int k = 0; k < shape.rank && machine_is_fine(m); k++)
        survey_extent(found, axis + k, shape.extents[k], first);
    found->ragged = found->ragged || axis + shape.rank != found->shape.rank;
    found->has_arrays = found->has_arrays || leaf.kind == LZ_OPERAND_ARRAY;
    found->dtype = lz_promote_types(first ? LZ_BOOL : found->dtype, operand_dtype(leaf));
}

static void items_count(machine *m, survey *found)
{
    found->visited++;
    bool too_many = found->has_arrays && m->stacked_items + found->visited > MAX_STACKED_ITEMS;
    if ((++m->listed_items > MAX_LISTED_ITEMS || too_many) && machine_is_fine(m))
        machine_fail(m, LZ_ERROR_LIMIT, "the program's lists%s have more than %d items in all",
                     too_many ? " of arrays" : "", too_many ? MAX_STACKED_ITEMS : MAX_LISTED_ITEMS);
}

/* Each level of the recursion below is an axis. */

static void survey_items(machine *m, survey *found, const value *v, int axis, bool first)
{
    if (v->kind == VALUE_NUMBER || v->kind == VALUE_ARRAY) {
        survey_leaf(m, found, v->operand, axis, first);
    } else if (v->kind == VALUE_VARYING) {
        survey_leaf(m, found, lz_operand_array(v->varying.array), axis, first);
    } else if (!value_is_sequence(v)) {
        convert_refuse(m, v, "an array's element", "a number");
    } else if (axis == LZ_MAX_RANK) {
        machine_fail(m, LZ_ERROR_SHAPE, "an array has at most %d axes", LZ_MAX_RANK);
    } else {
        survey_extent(found, axis, (int64_t)v->count, first);
        for (size_t i = 0; i < v->count && machine_is_fine(m) && !found->ragged; i++)
            survey_items(m, found, &v->items[i], axis + 1, first && i == 0);
    }
    items_count(m, found);
}

/* Writes the numbers in row-major order, and returns the end. */
static char *pack_numbers(machine *m, const value *v, lz_dtype dtype, char *out)
{
    if (v->kind != VALUE_NUMBER) {
        for (size_t i = 0; i < v->count; i++)
            out = pack_numbers(m, &v->items[i], dtype, out);
        return out;
    }
    if (number_loses_part(v->operand, dtype))
        machine_fail(m, LZ_ERROR_TYPE, "a complex number does not fit in %s", lz_dtype_name(dtype));
    else if (!number_fits(v->operand, dtype))
        machine_fail(m, LZ_ERROR_ARGUMENT, "a number in the list is out of range for %s",
                     lz_dtype_name(dtype));
    scalar element = scalar_from_number(v->operand, dtype);
    size_t size = lz_dtype_size(dtype_computed(dtype));
    memcpy(out, &element, size);
    return out + size;
}

static lz_array upload_numbers(machine *m, const value *v, const lz_shape *shape, lz_dtype dtype)
{
    lz_dtype packed = dtype_computed(dtype);
    char *data = machine_allocate(m, (size_t)shape_size(shape), lz_dtype_size(packed));
    if (!data)
        return (lz_array){0};
    pack_numbers(m, v, dtype, data);
    lz_array array =
        lz_from_host_at(machine_site(m), m->context, packed, *shape, data, LZ_NO_DTYPE);
    return packed == dtype ? array : lz_astype_at(machine_site(m), lz_operand_array(array), dtype);
}

static lz_array stack_items(machine *m, const value *v, lz_dtype dtype, const char *what)
{
    lz_array *arrays = machine_allocate(m, v->count, sizeof *arrays);
    if (!arrays)
        return (lz_array){0};
    for (size_t i = 0; i < v->count; i++)
        arrays[i] = as_array_of(m, &v->items[i], dtype, what);
    m->stacked_items += v->count;
    return lz_stack_at(machine_site(m), 0, v->count, arrays);
}

/* As in (x + 0,5) or (0,5 * x): a tuple with a number in it. */
static bool may_be_decimal_comma(const value *v)
{
    bool has_number = false;
    for (size_t i = 0; v->kind == VALUE_TUPLE && i < v->count; i++)
        has_number |= value_is_plain(&v->items[i]);
    return has_number;
}

static lz_array array_from_sequence(machine *m, const value *v, lz_dtype dtype, const char *what)
{
    survey found = {.dtype = LZ_FLOAT64};
    survey_items(m, &found, v, 0, true);
    if (found.ragged)
        machine_fail(m, LZ_ERROR_SHAPE, "%s is %s whose items differ in shape%s", what,
                     value_describe(v),
                     may_be_decimal_comma(v) ? "; if it has a decimal comma, write a point" : "");
    if (dtype == LZ_NO_DTYPE && !found.has_arrays && dtype_needs_doubles(found.dtype) &&
        context_lacks_doubles(m->context))
        machine_fail(
            m, LZ_ERROR_UNSUPPORTED,
            "%s of such numbers is %s, and the device has no double precision; write %s([...])",
            value_describe(v), lz_dtype_name(found.dtype),
            lz_dtype_name(dtype_single(found.dtype)));
    if (!machine_is_fine(m))
        return (lz_array){0};
    dtype = dtype == LZ_NO_DTYPE ? found.dtype : dtype;
    return found.has_arrays ? stack_items(m, v, dtype, what)
                            : upload_numbers(m, v, &found.shape, dtype);
}

lz_array as_array_of(machine *m, const value *v, lz_dtype dtype, const char *what)
{
    lz_array array = {0};
    if (!machine_is_fine(m))
        return array;
    if (v->kind == VALUE_ARRAY && dtype == LZ_NO_DTYPE)
        return v->operand.as.array;
    if (v->kind == VALUE_ARRAY)
        array = lz_astype_at(machine_site(m), v->operand, dtype);
    else if (v->kind == VALUE_NUMBER)
        array = lz_scalar_at(machine_site(m), m->context, dtype, v->operand);
    else if (v->kind == VALUE_VARYING)
        array = varying_cast(m, v, dtype);
    else if (v->kind == VALUE_RANGE)
        array = range_array(m, v, dtype);
    else if (value_is_sequence(v))
        array = array_from_sequence(m, v, dtype, what);
    else
        convert_refuse(m, v, what, "an array or a number");
    machine_array(m, array);
    return array;
}
