#include "jit/ops/masked_indexing.h"

#include "jit/base/numbers.h"
#include "jit/ops/windows.h"

#include <limits.h>

/* ---- Masked values as subscripts ---- */

bool selection_has_masked_indices(const selection *s)
{
    bool masked = false;
    for (int k = 0; k < s->selector_count; k++) {
        if (s->selectors[k].array->dtype == LZ_BOOL)
            return false;
        masked |= node_is_masked(s->selectors[k].array);
    }
    return masked;
}

/* Whether the dense result has elements, and not too many axes. */
static bool look_up_fits(const selection *s)
{
    int rank = 0, width = 0;
    for (int k = 0; k < s->selector_count; k++) {
        const node *indices = s->selectors[k].array;
        rank = (int)greatest(rank, indices->shape.rank);
        if (node_is_masked(indices))
            width = indices->operands[MASKED_VALUES]->shape.rank - indices->shape.rank;
    }
    return s->frame.rank + rank + width <= LZ_MAX_RANK && shape_size(&s->region.shape) > 0;
}

node *selection_look_up(call *c, selection *s, node *source)
{
    node *indices[SELECTION_MAX_ARRAYS];
    for (int k = 0; k < s->selector_count; k++)
        indices[k] = s->selectors[k].array;
    int cost = MASKED_READ_COST * (int)least(shape_size(&s->frame), INT_MAX / MASKED_READ_COST);
    masking m = look_up_fits(s) ? masking_open(c, s->selector_count, indices, cost) : (masking){0};
    for (int k = 0; k < s->selector_count && m.mask && !c->failure; k++)
        s->selectors[k].array =
            masking_guard(c, &m, indices[k], node_constant(c, indices[k]->dtype, 0));
    if (c->failure)
        return NULL;
    m.trailing += s->frame.rank - s->first_picked;
    return masking_close(c, &m, selection_read(c, s, source, selection_locate(c, s)));
}

/* ---- Subscripts on masked values ---- */

static bool slice_is_whole(const lz_subscript *slice)
{
    return slice->kind == LZ_SUBSCRIPT_SLICE && (slice->start == LZ_NONE || slice->start == 0) &&
           slice->stop == LZ_NONE && (slice->step == LZ_NONE || slice->step == 1);
}

/* The place of the picked axis in the frame, or -1 unless it is taken whole. The subscripts are
 * sound, and have no mask. */
static int picked_place(const node *masked, size_t count, const lz_subscript *subscripts)
{
    int spare = masked->shape.rank, left = masked_axis(masked), place = 0;
    for (size_t k = 0; k < count; k++)
        spare -= subscripts[k].kind != LZ_SUBSCRIPT_NEWAXIS &&
                 subscripts[k].kind != LZ_SUBSCRIPT_ELLIPSIS;
    for (const lz_subscript *next = subscripts; count-- > 0; next++) {
        if (next->kind == LZ_SUBSCRIPT_NEWAXIS) {
            place++;
        } else if (next->kind == LZ_SUBSCRIPT_ELLIPSIS) {
            if (left < spare)
                break;
            place += spare;
            left -= spare;
        } else if (left-- == 0) {
            return slice_is_whole(next) ? place : -1;
        } else {
            place += next->kind == LZ_SUBSCRIPT_SLICE;
        }
    }
    return place + left;
}

/* The result's dense values. `flat` has the mask's axes as one, so the subscripts apply to it as
 * they are. This updates `trailing`. */
static node *dense_index(call *c, masking *m, const node *masked, node *flat, size_t count,
                         const lz_subscript *subscripts)
{
    windows w;
    const lz_subscript *rest = windows_open(c, &w, flat, count, subscripts);
    selection s;
    if (!selection_resolve(c, &s, w.inside, count, rest))
        return NULL;
    for (int k = 0; k < s.selector_count; k++)
        if (s.selectors[k].array->dtype == LZ_BOOL || node_is_masked(s.selectors[k].array))
            return NULL;
    int axis = picked_place(masked, count, rest);
    bool in_window = false;
    for (int k = 0; k < w.count; k++)
        in_window |= w.each[k].axis == masked_axis(masked);
    node *read =
        axis < 0 || in_window ? NULL : selection_read(c, &s, w.inside, selection_locate(c, &s));
    if (!read || shape_size(&read->shape) == 0 ||
        read->shape.rank - 1 + m->flags->shape.rank > LZ_MAX_RANK)
        return NULL;
    if (axis >= s.first_picked)
        axis += read->shape.rank - s.frame.rank;
    m->trailing = read->shape.rank - 1 - axis;
    lz_shape dense = shape_splice(&read->shape, axis, 1, &m->flags->shape);
    return node_reshape(c, read, &dense);
}

/* An error is left for the compacted value to report, with its true shape. */
node *masked_index(call *c, node *masked, size_t count, const lz_subscript *subscripts)
{
    node *dense = masked;
    masking m = masking_open(c, 1, &dense, 0);
    if (!m.mask)
        return NULL;
    lz_shape flat = masked->shape;
    flat.extents[masked_axis(masked)] = shape_size(&m.flags->shape);
    call trial;
    call_begin_aside(&trial, c);
    dense = dense_index(&trial, &m, masked, node_reshape(&trial, dense, &flat), count, subscripts);
    node *result = masking_close(c, &m, dense);
    error_release(call_finish_aside(&trial));
    return result;
}
