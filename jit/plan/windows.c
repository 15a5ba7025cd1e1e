/* Lowers the kinds whose boxes move: IR_SLICE and IR_SPLICE. */
#include "jit/plan/planner.h"
#include "jit/plan/position.h"

static value_id start_demand(planner *p, uint32_t cluster_id, const entry *e, int operand)
{
    return lower_demand(p, cluster_id, e->operands[operand], &(location){{0}});
}

/* The element may not depend on a start, but a fault in that counts. */
static value_id after_starts(planner *p, uint32_t cluster_id, const entry *e, value_id element)
{
    for (int i = 1 + (e->kind == IR_SPLICE); i < e->operand_count; i++) {
        value after = {.kind = INSTRUCTION_AFTER,
                       .dtype = e->dtype,
                       .operand_count = 2,
                       .operands = {element, start_demand(p, cluster_id, e, i)}};
        element = cluster_intern(p->clusters.items[cluster_id], after, NULL);
    }
    return element;
}

/* The counter of a loop with few enough rounds needs no clamp. */
static value_id start_position(planner *p, uint32_t cluster_id, const entry *e, int operand,
                               int64_t places)
{
    cluster *d = p->clusters.items[cluster_id];
    const ir_instruction *in = operand_of(p, e, operand)->instruction;
    value_id start = start_demand(p, cluster_id, e, operand);
    if (!in || in->kind != IR_COUNTER || in->operand_count > 0 || in->as.number > places)
        return position_of_data(d, start, LZ_INT64, places);
    value index = {INSTRUCTION_APPLY, INDEX_DTYPE, OP_CAST, 1, {start}, .high = places - 1};
    return position_affine(d, cluster_intern(d, index, NULL), 1, 0);
}

location window_move(planner *p, uint32_t cluster_id, const entry *e, const location *place,
                     int direction)
{
    cluster *d = p->clusters.items[cluster_id];
    const entry *whole = operand_of(p, e, 0), *box = e->kind == IR_SLICE ? e : operand_of(p, e, 1);
    location moved = *place;
    for (int axis = 0, operand = 1 + (e->kind == IR_SPLICE); axis < e->shape.rank; axis++) {
        if (!mask_has_axis(e->axes, axis))
            continue;
        int64_t places = whole->shape.extents[axis] - box->shape.extents[axis] + 1;
        sum s = sum_of(0);
        sum_add(d, &s, place->at[axis], 1);
        sum_add(d, &s, start_position(p, cluster_id, e, operand++, places), direction);
        moved.at[axis] = sum_finish(d, &s);
    }
    return moved;
}

value_id slice_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    location own = window_move(p, cluster_id, e, place, 1);
    return after_starts(p, cluster_id, e, lower_demand(p, cluster_id, e->operands[0], &own));
}

/* Reads the nearest element of the new value, and takes it where that is the very position. */
value_id splice_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    cluster *d = p->clusters.items[cluster_id];
    location own = window_move(p, cluster_id, e, place, -1), nearest = own;
    value_id inside = 0;
    for (int axis = 0; axis < e->shape.rank; axis++) {
        if (!mask_has_axis(e->axes, axis))
            continue;
        nearest.at[axis] = position_bound(d, own.at[axis], operand_of(p, e, 1)->shape.extents[axis],
                                          BOUNDARY_EDGE);
        value_id hit =
            cluster_apply(d, OP_EQUAL, LZ_BOOL, 2, (value_id[]){own.at[axis], nearest.at[axis]});
        inside =
            inside ? cluster_apply(d, OP_LOGICAL_AND, LZ_BOOL, 2, (value_id[]){inside, hit}) : hit;
        d->size += 3;
    }
    value_id choices[] = {inside, lower_demand(p, cluster_id, e->operands[1], &nearest), 0};
    choices[2] = lower_demand(p, cluster_id, e->operands[0], place);
    return after_starts(p, cluster_id, e, cluster_apply(d, OP_WHERE, e->dtype, 3, choices));
}
