#include "jit/ops/segments.h"

#include "jit/ops/axes.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/reduction.h"
#include "jit/ops/view.h"

#include <inttypes.h>

/* ---- Bounds ---- */

static bool integers_check(call *c, const node *given, const char *name)
{
    if (!dtype_is_integer(given->dtype) && shape_size(&given->shape) > 0)
        call_fail(c, LZ_ERROR_TYPE, "the %s must be integers, not %s", name,
                  lz_dtype_name(given->dtype));
    return !c->failure;
}

static bool bounds_check(call *c, const node *bounds, bool by_offsets)
{
    const char *name = by_offsets ? "offsets" : "indices";
    if (bounds->shape.rank != 1)
        call_fail(c, LZ_ERROR_SHAPE, "the %s must have 1 axis, not %d", name, bounds->shape.rank);
    else if (by_offsets && bounds->shape.extents[0] == 0)
        call_fail(c, LZ_ERROR_SHAPE,
                  "there must be one more offset than segments, and so at least 1");
    return integers_check(c, bounds, name);
}

static node *positions_checked(call *c, node *positions, int64_t extent)
{
    return node_cast(c, node_check_by(c, positions, extent, CHECK_POSITION),
                     position_dtype(extent));
}

static node *offsets_checked(call *c, node *offsets, int64_t length)
{
    int64_t count = offsets->shape.extents[0];
    node *inside = node_check_by(c, offsets, length + 1, CHECK_OFFSET);
    /* This check follows the other, so that an offset out of range is reported as that. */
    node *before = node_cast(c, node_window(c, offsets, -1, count), LZ_INT64);
    node *falls = node_binary(c, OP_LESS, inside, before);
    node *where =
        node_where(c, falls, node_iota(c, LZ_INT64, count), node_constant(c, LZ_INT64, 0));
    node *zeros = node_check_by(c, where, 1, CHECK_RISE);
    return node_cast(c, node_binary(c, OP_ADD, zeros, inside), position_dtype(length + 1));
}

static bool extent_check(call *c, int64_t extent)
{
    if (extent < 0 || extent > SHAPE_MAX_SIZE)
        call_fail(c, LZ_ERROR_ARGUMENT, "the extent must be from 0 to 2^56, not %" PRId64, extent);
    return !c->failure;
}

lz_array lz_checked_positions_at(lz_site site, lz_array positions, int64_t extent)
{
    call c;
    node *given = call_begin_on(&c, site, "checked_positions", positions);
    bool sound = given && extent_check(&c, extent) && integers_check(&c, given, "positions");
    return call_finish(&c, sound ? positions_checked(&c, given, extent) : NULL);
}

lz_array lz_checked_offsets_at(lz_site site, lz_array offsets, int64_t length)
{
    call c;
    node *given = call_begin_on(&c, site, "checked_offsets", offsets);
    bool sound = given && extent_check(&c, length) && bounds_check(&c, given, true);
    return call_finish(&c, sound ? offsets_checked(&c, given, length) : NULL);
}

/* ---- Reductions ---- */

static node *node_segments(call *c, node *terms, node *bounds, int axis, segment_op how,
                           bool by_offsets)
{
    ir_instruction model = {IR_SEGMENTS, .op = (uint8_t)how, .axes = (uint8_t)(1U << axis),
                            .component = by_offsets ? SEGMENTS_BY_OFFSETS : SEGMENTS_BY_STARTS};
    return node_make(c, model, 2, (node *[]){terms, bounds});
}

static lz_dtype result_dtype(call *c, const segmented *kind, lz_dtype own, lz_dtype asked)
{
    if (kind->logical && asked != LZ_NO_DTYPE && asked != LZ_BOOL)
        call_fail(c, LZ_ERROR_TYPE, "it cannot give %s; convert its result with astype",
                  lz_dtype_name(asked));
    if (kind->logical)
        return LZ_BOOL;
    if (kind->how == SEGMENT_ADD || kind->how == SEGMENT_MULTIPLY)
        return dtype_accumulated(own, asked);
    return asked != LZ_NO_DTYPE ? asked : own;
}

/* An axis without elements gets one, which no segment can include. */
static node *terms_of(call *c, node *source, int axis, lz_dtype dtype)
{
    lz_shape shape = source->shape;
    if (shape.extents[axis] > 0)
        return node_terms(c, source, dtype);
    shape.extents[axis] = 1;
    return node_broadcast(c, node_constant(c, dtype_computed(dtype), 0), &shape);
}

static node *segmented_build(call *c, const segmented *kind, node *source, node *bounds,
                             const lz_reduction *options)
{
    if (options->keepdims || (options->axes.listed && options->axes.count != 1))
        return call_fail(c, LZ_ERROR_ARGUMENT, "it takes one axis, and no keepdims");
    int axis = options->axes.listed ? options->axes.items[0] : 0;
    if (!call_check_axis(c, &axis, source->shape.rank) ||
        !reduction_check_options(c, options, TAKES_DTYPE) ||
        !bounds_check(c, bounds, kind->by_offsets))
        return NULL;
    lz_dtype dtype = result_dtype(c, kind, source->dtype, options->dtype);
    if (kind->how >= SEGMENT_AND && dtype_is_inexact(dtype))
        return call_fail(c, LZ_ERROR_TYPE, "it needs integers or bool, not %s",
                         lz_dtype_name(dtype));
    lz_shape shape = source->shape;
    int64_t length = shape.extents[axis];
    shape.extents[axis] = bounds->shape.extents[0] - kind->by_offsets;
    bounds = (kind->by_offsets ? offsets_checked : positions_checked)(c, bounds, length);
    if (shape_size(&shape) == 0)
        return node_empty(c, dtype, &shape);
    node *terms = terms_of(c, source, axis, dtype);
    return node_cast(c, node_segments(c, terms, bounds, axis, kind->how, kind->by_offsets), dtype);
}

lz_array segmented_call(lz_site site, const segmented *kind, lz_array x, lz_array bounds,
                        const lz_reduction *options)
{
    call c;
    node *source = call_begin_on(&c, site, kind->name, x), *given = call_node(&c, bounds);
    return call_finish(&c,
                       source && given ? segmented_build(&c, kind, source, given, options) : NULL);
}

#define SEGMENTED_DEFINE(function, name, ...)                                                \
    lz_array lz_##function##_at(lz_site site, lz_array x, lz_array bounds, lz_reduction how) \
    {                                                                                        \
        return segmented_call(site, &(segmented){name, __VA_ARGS__}, x, bounds, &how);       \
    }

SEGMENTED_DEFINE(add_reduceat, "add.reduceat", SEGMENT_ADD, false, false)
SEGMENTED_DEFINE(multiply_reduceat, "multiply.reduceat", SEGMENT_MULTIPLY, false, false)
SEGMENTED_DEFINE(minimum_reduceat, "minimum.reduceat", SEGMENT_MINIMUM, false, false)
SEGMENTED_DEFINE(maximum_reduceat, "maximum.reduceat", SEGMENT_MAXIMUM, false, false)
SEGMENTED_DEFINE(logical_or_reduceat, "logical_or.reduceat", SEGMENT_OR, true, false)
SEGMENTED_DEFINE(logical_and_reduceat, "logical_and.reduceat", SEGMENT_AND, true, false)
SEGMENTED_DEFINE(segment_sum, "segment_sum", SEGMENT_ADD, false, true)
SEGMENTED_DEFINE(segment_prod, "segment_prod", SEGMENT_MULTIPLY, false, true)
SEGMENTED_DEFINE(segment_min, "segment_min", SEGMENT_MINIMUM, false, true)
SEGMENTED_DEFINE(segment_max, "segment_max", SEGMENT_MAXIMUM, false, true)
SEGMENTED_DEFINE(segment_any, "segment_any", SEGMENT_OR, true, true)
SEGMENTED_DEFINE(segment_all, "segment_all", SEGMENT_AND, true, true)
