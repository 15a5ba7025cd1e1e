/* Selection by a mask. */
#include "jit/graph/graph.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/scatter.h"
#include "jit/ops/view.h"
#include "lazuli/scatter.h"

enum {
    SHORT_TALLY = 16 /* is read whole, since to pick its last count could take a launch */
};

bool mask_tally(call *c, node *mask, node **ends, node **tail)
{
    *ends = node_make(c, (ir_instruction){.kind = IR_TALLY}, 1, &mask);
    int64_t blocks = *ends ? (*ends)->shape.extents[0] : 0;
    *tail = blocks <= SHORT_TALLY ? *ends : node_window(c, *ends, blocks - 1, 1);
    return *tail != NULL;
}

bool tally_read(call *c, node *tail, int64_t *total)
{
    int64_t ends[SHORT_TALLY], *last = &ends[tail->shape.extents[0] - 1];
    *last = *total;
    bool read = call_read_fact(c, tail, ends);
    *total = *last;
    return read;
}

node *node_set_positions(call *c, node *mask, node *ends, int64_t count)
{
    return node_make(c, (ir_instruction){IR_POSITIONS, .as.number = count}, 2,
                     (node *[]){mask, ends});
}

/* Only what a kernel has computed is sure to stay as it is: see history_erase. */
static bool mask_is_counted(const node *mask)
{
    return mask->kind == NODE_BUFFER && mask->as.set_count > 0 && mask->ancestry.newest != 0;
}

node *node_nonzero_flat(call *c, node *mask)
{
    mask = node_cast(c, mask, LZ_BOOL);
    if (!mask)
        return NULL;
    int64_t size = shape_size(&mask->shape);
    if (size == 0)
        return node_empty(c, LZ_INT64, &(lz_shape){1, {0}});
    node *ends = NULL, *tail = NULL;
    if (mask_is_counted(mask))
        return mask_tally(c, mask, &ends, &tail)
                   ? node_set_positions(c, mask, ends, mask->as.set_count - 1)
                   : NULL;
    /* The second launch must see the very mask that was counted, so it is stored. */
    if (!mask_tally(c, mask, &ends, &tail) || !call_evaluate(c, 3, (node *[]){mask, ends, tail}))
        return NULL;
    int64_t count = call_guess_size(c, size);
    if (!tally_read(c, tail, &count))
        return NULL;
    /* One mask often selects from several arrays, and only the first need wait. */
    if (mask->kind == NODE_BUFFER && !c->graph->plan_only)
        mask->as.set_count = count + 1;
    return node_set_positions(c, mask, ends, count);
}

static node *node_coordinate(call *c, node *flat, const lz_shape *shape, int axis)
{
    int64_t stride = shape_span(shape, axis + 1, shape->rank - axis - 1);
    if (axis < shape->rank - 1)
        flat = node_binary(c, OP_FLOOR_DIVIDE, flat, node_whole(c, LZ_INT64, stride));
    if (axis > 0)
        flat = node_binary(c, OP_REMAINDER, flat, node_whole(c, LZ_INT64, shape->extents[axis]));
    return flat;
}

lz_array lz_flatnonzero_at(lz_site site, lz_array x)
{
    call c;
    node *mask = call_begin_on(&c, site, "flatnonzero", x);
    return call_finish(&c, node_nonzero_flat(&c, mask));
}

lz_array lz_argwhere_at(lz_site site, lz_array x)
{
    call c;
    node *mask = call_begin_on(&c, site, "argwhere", x);
    node *flat = node_nonzero_flat(&c, mask);
    if (!flat)
        return call_finish(&c, NULL);
    int rank = mask->shape.rank;
    int64_t count = flat->shape.extents[0];
    node *column = node_reshape(&c, flat, &(lz_shape){2, {count, 1}});
    node *axes = node_iota(&c, LZ_INT32, rank);
    node *rows = node_coordinate(&c, column, &mask->shape, 0);
    for (int axis = 1; axis < rank; axis++) {
        node *here = node_binary(&c, OP_EQUAL, axes, node_constant(&c, LZ_INT32, axis));
        rows = node_where(&c, here, node_coordinate(&c, column, &mask->shape, axis), rows);
    }
    return call_finish(&c, node_broadcast(&c, rows, &(lz_shape){2, {count, rank}}));
}

lz_status lz_nonzero_at(lz_site site, lz_array x, size_t count, lz_array *positions)
{
    call c;
    node *mask = call_begin_on(&c, site, "nonzero", x), *flat = NULL;
    node *coordinates[LZ_MAX_RANK] = {NULL};
    size_t rank = mask ? (size_t)mask->shape.rank : 0, room = positions ? count : 0;
    if (mask && rank == 0)
        call_fail(&c, LZ_ERROR_SHAPE, "a 0-d array has no axes to give positions on");
    else if (room < rank)
        call_fail(&c, LZ_ERROR_ARGUMENT, "there is room for %zu arrays, but x has %zu axes", room,
                  rank);
    else
        flat = node_nonzero_flat(&c, mask);
    /* Stored, because the arrays may be read one by one. */
    if (flat && (rank == 1 || call_evaluate(&c, 1, &flat)))
        for (size_t axis = 0; axis < rank; axis++)
            coordinates[axis] = node_coordinate(&c, flat, &mask->shape, (int)axis);
    for (size_t axis = 0; axis < room && (c.failure || axis < rank); axis++)
        positions[axis] = call_handle(&c, c.failure ? NULL : coordinates[axis]);
    return call_finish_status(&c);
}

lz_array lz_extract_at(lz_site site, lz_array mask, lz_array x)
{
    call c;
    node *chosen = call_begin_on(&c, site, "extract", mask), *source = call_node(&c, x);
    if (!chosen || !source)
        return call_finish(&c, NULL);
    if (!shape_equal(&chosen->shape, &source->shape))
        return call_finish(&c, call_fail(&c, LZ_ERROR_SHAPE, "the mask is %s, but the array is %s",
                                         shape_spell(chosen->shape).text,
                                         shape_spell(source->shape).text));
    node *positions = node_nonzero_flat(&c, chosen);
    return call_finish(&c, node_gather(&c, node_ravel(&c, source), 0, positions));
}

lz_array lz_compress_at(lz_site site, lz_array mask, lz_array x, int axis)
{
    call c;
    node *chosen = call_begin_on(&c, site, "compress", mask), *source = call_node(&c, x);
    if (!chosen || !source || !call_check_axis(&c, &axis, source->shape.rank))
        return call_finish(&c, NULL);
    if (chosen->shape.rank != 1 || chosen->shape.extents[0] > source->shape.extents[axis])
        return call_finish(&c, call_fail(&c, LZ_ERROR_SHAPE,
                                         "the mask is %s, but must be 1-D and fit axis %d of %s",
                                         shape_spell(chosen->shape).text, axis,
                                         shape_spell(source->shape).text));
    node *positions =
        node_align(&c, node_nonzero_flat(&c, chosen), axis, source->shape.rank - axis - 1);
    return call_finish(&c, node_gather(&c, source, axis, positions));
}
