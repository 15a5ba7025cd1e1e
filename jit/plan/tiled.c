/* The schedule of a cluster that hosts a product. The frame has chosen its work-items and widths,
 * so it remains to give the epilogue the frame's axes, and each operand the direction of
 * its lanes. */
#include "jit/ir/tiled.h"

#include "jit/plan/position.h"
#include "jit/plan/scheduler.h"

#include <string.h>

/* ---- The epilogue's axes ---- */

/* The cluster's own axes, as those of an array with the product's elements in order. */
typedef struct own_axes {
    lz_shape shape;
    value_id atoms[LZ_MAX_RANK];
    location places; /* of each, on the frame's axes */
} own_axes;

static own_axes own_axes_of(const cluster *d, const value *address)
{
    own_axes own = {.shape.rank = (int)address->term_count};
    const term *terms = cluster_terms(d, address);
    for (int i = 0; i < own.shape.rank; i++) {
        int place = 0;
        for (int k = 0; k < own.shape.rank; k++)
            place += terms[k].coefficient > terms[i].coefficient;
        own.atoms[place] = terms[i].value;
        own.shape.extents[place] = d->extents[cluster_value(d, terms[i].value)->number];
    }
    return own;
}

static void sum_substitute(cluster *d, value_id id, const own_axes *own)
{
    sum s = sum_of(cluster_value(d, id)->number);
    for (uint32_t i = 0; i < cluster_value(d, id)->term_count; i++) {
        term t = cluster_terms(d, cluster_value(d, id))[i];
        for (int axis = 0; axis < own->shape.rank; axis++)
            t.value = t.value == own->atoms[axis] ? own->places.at[axis] : t.value;
        sum_add(d, &s, t.value, t.coefficient);
    }
    value *v = cluster_value(d, id);
    v->number = s.offset;
    v->first_term = (uint32_t)d->terms.count;
    v->term_count = 0;
    for (; v->term_count < s.count && list_push(&d->terms, s.terms[v->term_count]);)
        v->term_count++;
    d->failed |= v->term_count < s.count;
}

/* Space 0 gets the span of columns, the batch and the row, and the next space the column. */
static void epilogue_reindex(cluster *d)
{
    value_id known = (value_id)d->values.count;
    own_axes own = own_axes_of(d, cluster_value(d, cluster_value(d, d->totals)->operands[0]));
    d->spaces[0].list.count = d->split.parts > 0;
    d->spaces[COLUMN_SPACE].list.count = 0;
    if (d->split.parts == 0)
        cluster_add_axis(d, 0, 1);
    location place = {{0}};
    for (int i = 0; i < 3; i++) {
        int64_t extent = d->product_shape.extents[i];
        int axis = cluster_add_axis(d, i < 2 ? 0 : COLUMN_SPACE, extent);
        place.at[i] = extent > 1 ? position_of_axis(d, axis) : 0;
    }
    own.places = location_reshape(d, &d->product_shape, &place, &own.shape);
    for (value_id id = 0; id < known && !d->failed; id++)
        if (cluster_value(d, id)->kind == INSTRUCTION_SUM)
            sum_substitute(d, id, &own);
    cluster_order(d);
}

/* ---- Lanes ---- */

/* The bytes that the space loads from arrays in which the axis is contiguous. */
static double bytes_along(const cluster *d, int axis)
{
    double bytes = 0;
    for (size_t place = 0; place < d->order.count; place++) {
        const value *v = ordered_value(d, place);
        if (v->kind == INSTRUCTION_LOAD &&
            llabs(sum_stride(d, access_address(d, v), (axis_set)1 << axis)) == 1)
            bytes += access_bytes(d, v);
    }
    return bytes;
}

/* Whether it only loads, along the last axis of its space and at a fixed stride on the
 * one before. */
static bool operand_is_plain(const cluster *d, const value *yield)
{
    const axis_list *list = &d->spaces[yield->number].list;
    const value *v = cluster_value(d, yield->operands[0]);
    return v->kind == INSTRUCTION_LOAD &&
           sum_stride(d, access_address(d, v), (axis_set)1 << list->axes[2]) == 1 &&
           sum_stride(d, access_address(d, v), (axis_set)1 << list->axes[1]) != 0;
}

static void space_vectorise(scheduler *s, int space, int width)
{
    int axis = last_axis(s->d, space);
    s->out->spaces[space].form.full_vectors =
        s->limits->gpu_form && s->d->extents[axis] % width == 0;
    if (width == 1)
        return;
    choose(s, CHOICE_VECTORISE, space, width);
    s->out->vector_axes |= (axis_set)1 << axis;
}

static void operand_schedule(scheduler *s, int operand)
{
    cluster *d = s->d;
    int space = FIRST_OPERAND_SPACE + operand, along = d->tiling->lane_axes[operand];
    uint8_t *axes = d->spaces[space].list.axes;
    if (along == 0)
        along = bytes_along(d, axes[1]) > bytes_along(d, axes[2]) ? 1 : 2;
    uint8_t lanes = axes[along];
    axes[1] = axes[3 - along];
    axes[2] = lanes;
    s->out->tiled.lane_axes[operand] = (uint8_t)along;
    s->out->tiled.plain[operand] = operand_is_plain(d, cluster_value(d, d->yields.items[operand]));
    space_vectorise(s, space, d->tiling->widths[operand]);
}

/* What the frame passes has lanes, whatever the extents, and needs no address. */
static void givens_detach(cluster *d)
{
    for (size_t place = 0; place < d->order.count; place++) {
        value *v = ordered_value(d, place);
        if (v->kind != INSTRUCTION_GIVEN)
            continue;
        int space = (int)greatest(cluster_space_of(d, v->axes), COLUMN_SPACE);
        v->operands[0] = d->axis_values[last_axis(d, space)];
    }
    cluster_order(d);
}

void tiled_schedule(scheduler *s)
{
    cluster *d = s->d;
    const tiling *t = d->tiling;
    kernel_tiling *out = &s->out->tiled;
    s->out->schedule = t->schedule;
    epilogue_reindex(d);
    if (d->failed)
        return;
    space_vectorise(s, COLUMN_SPACE, t->result_width);
    for (int i = 0; i < (int)d->yields.count; i++)
        operand_schedule(s, i);
    givens_detach(d);
    memcpy((void *)out->sources, t->sources, sizeof t->sources);
    memcpy((void *)out->number_names, t->number_names, sizeof t->number_names);
    out->pair = (uint8_t)t->pair;
    out->total = cluster_value(d, d->totals)->dtype;
    out->step_width = (uint8_t)t->step_width;
    out->is_split = t->parts > 1;
    s->out->width = 1;
    s->out->local_size = t->local_size;
    s->out->groups = t->groups;
    s->out->work = least(shape_size(&d->product_shape), 1 << 30) * least(t->operations, 1 << 30);
}
