#include "jit/ops/selection.h"

#include "jit/base/numbers.h"
#include "jit/graph/masked.h"
#include "jit/ops/axes.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/scatter.h"

#include <inttypes.h>

/* The state of a walk along the subscripts and the source's axes together. */
typedef struct walk {
    selection *selection;
    const lz_shape *source;
    int axis;         /* the next of the source */
    int spare_axes;   /* those that no subscript names: an ellipsis stands for them */
    view sliced;      /* the axes that slices keep */
    unsigned indexed; /* the source axes that arrays index */
    int groups;       /* runs of arrays and integers among the subscripts */
} walk;

/* The number of the source's axes that a subscript names; -1 if the call fails. */
static int subscript_width(call *c, const lz_subscript *subscript)
{
    switch (subscript->kind) {
    case LZ_SUBSCRIPT_INTEGER:
    case LZ_SUBSCRIPT_SLICE:
    case LZ_SUBSCRIPT_WINDOW: /* only among too many subscripts: see windows.h */
        return 1;
    case LZ_SUBSCRIPT_NEWAXIS:
    case LZ_SUBSCRIPT_ELLIPSIS:
        return 0;
    case LZ_SUBSCRIPT_ARRAY: {
        const node *array = call_node_or_masked(c, subscript->array);
        if (!array)
            return -1;
        if (!dtype_is_inexact(array->dtype))
            return array->dtype == LZ_BOOL ? array->shape.rank : 1;
        call_fail(c, LZ_ERROR_TYPE, "an array of indices must hold integers or bools, not %s",
                  lz_dtype_name(array->dtype));
        return -1;
    }
    }
    call_fail(c, LZ_ERROR_ARGUMENT, "%d is not an lz_subscript_kind", (int)subscript->kind);
    return -1;
}

static bool walk_count_axes(call *c, walk *w, size_t count, const lz_subscript *subscripts)
{
    size_t named = 0, ellipses = 0;
    for (size_t k = 0; k < count; k++) {
        int width = subscript_width(c, &subscripts[k]);
        if (width < 0)
            return false;
        named += (size_t)width;
        ellipses += subscripts[k].kind == LZ_SUBSCRIPT_ELLIPSIS;
    }
    if (ellipses > 1)
        return call_fail(c, LZ_ERROR_INDEX, "there may be only one ellipsis");
    if (named > (size_t)w->source->rank)
        return call_fail(c, LZ_ERROR_INDEX, "too many subscripts: %zu for the shape %s", named,
                         shape_spell(*w->source).text);
    w->spare_axes = w->source->rank - (int)named;
    return true;
}

static bool walk_add_to_frame(call *c, walk *w, int64_t extent)
{
    lz_shape *frame = &w->selection->frame;
    if (!rank_check(c, frame->rank + 1))
        return false;
    frame->extents[frame->rank++] = extent;
    return true;
}

int64_t slice_resolve(lz_subscript *slice, int64_t extent)
{
    slice->step = slice->step == LZ_NONE ? 1 : slice->step;
    bool backwards = slice->step < 0;
    /* Python limits both ends to these. */
    int64_t low = backwards ? -1 : 0, high = low + extent;
    int64_t ends[] = {slice->start, slice->stop};
    for (int i = 0; i < 2; i++) {
        if (ends[i] == LZ_NONE)
            ends[i] = (i == 0) == backwards ? high : low;
        else
            ends[i] = clamped(ends[i] < 0 ? ends[i] + extent : ends[i], low, high);
    }
    int64_t distance = backwards ? ends[0] - ends[1] : ends[1] - ends[0];
    slice->start = distance > 0 ? ends[0] : 0;
    return distance > 0 ? divide_up(distance, backwards ? -slice->step : slice->step) : 0;
}

static bool walk_slice(call *c, walk *w, lz_subscript slice)
{
    if (slice.step == 0)
        return call_fail(c, LZ_ERROR_ARGUMENT, "the step of a slice must not be 0");
    int64_t count = slice_resolve(&slice, w->source->extents[w->axis]);
    w->sliced.map.offset[w->axis] = slice.start;
    view_append(&w->sliced, count, 1U << w->axis++, slice.step);
    return walk_add_to_frame(c, w, count);
}

static bool walk_spare_axes(call *c, walk *w)
{
    for (; w->spare_axes > 0; w->spare_axes--)
        if (!walk_slice(c, w, LZ_ALL))
            return false;
    return true;
}

static bool walk_integer(call *c, walk *w, int64_t index)
{
    int64_t extent = w->source->extents[w->axis];
    if (index < -extent || index >= extent)
        return call_fail(c, LZ_ERROR_INDEX,
                         "index %" PRId64 " is out of range for axis %d, of extent %" PRId64, index,
                         w->axis, extent);
    w->sliced.map.offset[w->axis++] = index < 0 ? index + extent : index;
    return true;
}

static bool walk_array(call *c, walk *w, node *array)
{
    selection *s = w->selection;
    if (array && array->dtype == LZ_BOOL)
        array = node_compact(c, array);
    if (!array)
        return false;
    if (s->selector_count == SELECTION_MAX_ARRAYS)
        return call_fail(c, LZ_ERROR_LIMIT, "at most %d subscripts may be arrays",
                         SELECTION_MAX_ARRAYS);
    bool mask = array->dtype == LZ_BOOL;
    lz_shape covered = lz_shape_of(mask ? array->shape.rank : 1, &w->source->extents[w->axis]);
    if (mask && !shape_equal(&array->shape, &covered))
        return call_fail(c, LZ_ERROR_INDEX, "a mask of shape %s does not match %s at axis %d",
                         shape_spell(array->shape).text, shape_spell(*w->source).text, w->axis);
    s->selectors[s->selector_count++] = (selector){array, shape_size(&covered)};
    for (int k = 0; k < covered.rank; k++)
        w->indexed |= 1U << w->axis++;
    return true;
}

static bool walk_subscript(call *c, walk *w, const lz_subscript *subscript)
{
    switch (subscript->kind) {
    case LZ_SUBSCRIPT_INTEGER:
        return walk_integer(c, w, subscript->start);
    case LZ_SUBSCRIPT_SLICE:
        return walk_slice(c, w, *subscript);
    case LZ_SUBSCRIPT_NEWAXIS:
        return walk_add_to_frame(c, w, 1);
    case LZ_SUBSCRIPT_ELLIPSIS:
        return walk_spare_axes(c, w);
    default:
        return walk_array(c, w, call_node_or_masked(c, subscript->array));
    }
}

/* Puts the indexed axes among the sliced ones. */
static void walk_finish(const walk *w)
{
    selection *s = w->selection;
    const view *sliced = &w->sliced;
    for (int k = 0; k <= sliced->shape.rank; k++) {
        for (int axis = 0; k == s->first_indexed && axis < w->source->rank; axis++)
            if (mask_has_axis(w->indexed, axis))
                view_append_whole(&s->region, w->source, axis);
        if (k < sliced->shape.rank)
            view_append(&s->region, sliced->shape.extents[k], sliced->map.moves[k],
                        sliced->map.step[k]);
    }
    for (int axis = 0; axis < w->source->rank; axis++)
        s->region.map.offset[axis] = sliced->map.offset[axis];
    s->indexed_count = s->region.shape.rank - sliced->shape.rank;
}

/* NumPy counts integers with the arrays when it asks whether those stand side by side. */
static bool subscript_picks(const lz_subscript *subscript)
{
    return subscript->kind == LZ_SUBSCRIPT_INTEGER || subscript->kind == LZ_SUBSCRIPT_ARRAY;
}

bool selection_resolve(call *c, selection *s, const node *source, size_t count,
                       const lz_subscript *subscripts)
{
    *s = (selection){0};
    if (!source)
        return false;
    if (count > 0 && !subscripts)
        return call_fail(c, LZ_ERROR_ARGUMENT, "the list of subscripts is NULL");
    walk w = {.selection = s, .source = &source->shape};
    if (!walk_count_axes(c, &w, count, subscripts))
        return false;
    for (size_t k = 0; k < count; k++) {
        if (subscript_picks(&subscripts[k]) && (k == 0 || !subscript_picks(&subscripts[k - 1]))) {
            bool alone = ++w.groups == 1;
            s->first_indexed = alone ? w.sliced.shape.rank : 0;
            s->first_picked = alone ? s->frame.rank : 0;
        }
        if (!walk_subscript(c, &w, &subscripts[k]))
            return false;
    }
    if (!walk_spare_axes(c, &w))
        return false;
    walk_finish(&w);
    return true;
}

node *selection_locate(call *c, const selection *s)
{
    node *indices[SELECTION_MAX_ARRAYS];
    lz_shape picked = {0};
    for (int k = 0; k < s->selector_count; k++) {
        node *array = s->selectors[k].array;
        indices[k] = array->dtype == LZ_BOOL ? node_nonzero_flat(c, array) : node_compact(c, array);
        if (!indices[k])
            return NULL;
        if (!shape_broadcast(&picked, &indices[k]->shape))
            return call_fail(c, LZ_ERROR_INDEX, "indices of shapes %s and %s do not broadcast",
                             shape_spell(picked).text, shape_spell(indices[k]->shape).text);
    }
    if (shape_size(&picked) == 0)
        return node_empty(c, LZ_INT64, &picked);
    node *positions = NULL;
    for (int k = 0; k < s->selector_count; k++) {
        const selector *one = &s->selectors[k];
        node *next = indices[k];
        if (one->array->dtype != LZ_BOOL)
            next = node_check(c, next, one->extent);
        if (k > 0) {
            node *extent = node_scalar(c, LZ_INT64, lz_operand_int(one->extent));
            next = node_binary(c, OP_ADD, node_binary(c, OP_MULTIPLY, positions, extent), next);
        }
        positions = next;
    }
    return positions;
}

bool selection_shape(call *c, const selection *s, const lz_shape *picked, lz_shape *shape)
{
    if (!rank_check(c, s->frame.rank + picked->rank))
        return false;
    *shape = shape_splice(&s->frame, s->first_picked, 0, picked);
    return call_check_shape(c, shape);
}

node *selection_read(call *c, const selection *s, node *source, node *positions)
{
    node *region = node_through(c, source, &s->region);
    if (s->selector_count == 0)
        return node_reshape(c, region, &s->frame);
    lz_shape shape;
    if (!region || !positions || !selection_shape(c, s, &positions->shape, &shape))
        return NULL;
    if (shape_size(&shape) == 0)
        return node_empty(c, region->dtype, &shape);
    /* The indexed axes become one, behind as many of extent 1 as make the ranks equal. */
    lz_shape merged = {.rank = positions->shape.rank > 0 ? positions->shape.rank : 1};
    for (int axis = 0; axis < merged.rank; axis++)
        merged.extents[axis] = 1;
    merged.extents[merged.rank - 1] =
        shape_span(&region->shape, s->first_indexed, s->indexed_count);
    lz_shape table = shape_splice(&region->shape, s->first_indexed, s->indexed_count, &merged);
    positions = node_align(c, positions, s->first_indexed,
                           table.rank - s->first_indexed - positions->shape.rank);
    node *picked = node_gather(c, node_reshape(c, region, &table),
                               s->first_indexed + merged.rank - 1, positions);
    return node_reshape(c, picked, &shape);
}
