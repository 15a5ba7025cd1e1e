#include "jit/ops/masked_indexing.h"

#include "jit/base/numbers.h"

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

/* The same in the result, whose shape it fills in. An error is left for the compacted value to
 * report, with its true shape. */
static int picked_axis(const call *c, const node *masked, size_t count,
                       const lz_subscript *subscripts, lz_shape *shape)
{
    call trial;
    call_begin_aside(&trial, c);
    selection s;
    lz_shape picked = {0};
    bool sound = selection_resolve(&trial, &s, masked, count, subscripts);
    for (int k = 0; sound && k < s.selector_count; k++) {
        const node *indices = s.selectors[k].array;
        sound = indices->dtype != LZ_BOOL && !node_is_masked(indices) &&
                shape_broadcast(&picked, &indices->shape);
    }
    sound = sound && selection_shape(&trial, &s, &picked, shape) && shape_size(shape) > 0;
    error_release(call_finish_aside(&trial));
    int place = sound ? picked_place(masked, count, subscripts) : -1;
    return place >= 0 && place >= s.first_picked ? place + picked.rank : place;
}

node *masked_index(call *c, node *masked, size_t count, const lz_subscript *subscripts)
{
    lz_shape shape;
    int axis = picked_axis(c, masked, count, subscripts, &shape);
    int widening = masked->operands[MASKED_VALUES]->shape.rank - masked->shape.rank;
    if (axis < 0 || shape.rank + widening > LZ_MAX_RANK)
        return NULL;
    node *dense = masked;
    masking m = masking_open(c, 1, &dense, 0);
    if (!m.mask)
        return NULL;
    /* With the mask's axes as one, the subscripts apply as they are. */
    lz_shape flat = masked->shape;
    flat.extents[masked_axis(masked)] = shape_size(&m.flags->shape);
    dense = node_reshape(c, dense, &flat);
    selection s;
    if (!selection_resolve(c, &s, dense, count, subscripts))
        return NULL;
    dense = selection_read(c, &s, dense, selection_locate(c, &s));
    m.trailing = shape.rank - 1 - axis;
    shape = shape_splice(&shape, axis, 1, &m.flags->shape);
    return masking_close(c, &m, node_reshape(c, dense, &shape));
}
