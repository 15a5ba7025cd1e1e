/* Drops the clamps and the further checks of positions that the same kernel has checked. Those that
 * it loads keep theirs, since a lane past the end may load anything. */
#include "jit/plan/scheduler.h"

/* The value under conversions between the types that hold positions. */
static const value *beneath_casts(const cluster *d, value_id id, int64_t *widest)
{
    const value *v = cluster_value(d, id);
    for (; v->kind == INSTRUCTION_APPLY && v->op == OP_CAST; v = cluster_value(d, v->operands[0])) {
        if (v->dtype != LZ_INT32 && v->dtype != LZ_INT64)
            break;
        *widest = least(*widest, v->dtype == LZ_INT32 ? INT32_MAX : INT64_MAX);
    }
    return v;
}

/* The number that a value always is, if it is not negative; otherwise -1. */
static int64_t value_number(const cluster *d, value_id id)
{
    int64_t widest = INT64_MAX;
    const value *v = beneath_casts(d, id, &widest);
    return v->kind == INSTRUCTION_SUM && v->term_count == 0 && v->number <= widest ? v->number : -1;
}

/* The most that a checked value can be; -1 for any other. */
static int64_t value_most(const cluster *d, value_id id)
{
    int64_t widest = INT64_MAX;
    const value *v = beneath_casts(d, id, &widest);
    int64_t most = v->kind == INSTRUCTION_CHECK ? value_number(d, v->operands[1]) - 1 : -1;
    return most <= widest ? most : -1;
}

static bool bound_is_idle(const cluster *d, const value *v)
{
    bool clamps = v->kind == INSTRUCTION_APPLY && (v->op == OP_MINIMUM || v->op == OP_MAXIMUM);
    if (!clamps && v->kind != INSTRUCTION_CHECK)
        return false;
    int64_t most = value_most(d, v->operands[0]), bound = value_number(d, v->operands[1]);
    if (most < 0)
        return false;
    return !clamps ? most < bound : v->op == OP_MINIMUM ? most <= bound : bound == 0;
}

void bounds_drop(cluster *d)
{
    bool dropped = false;
    for (size_t place = 0; place < d->order.count; place++) {
        value *v = ordered_value(d, place);
        if (!bound_is_idle(d, v))
            continue;
        v->kind = INSTRUCTION_APPLY;
        v->op = OP_CAST;
        v->operand_count = 1;
        dropped = true;
    }
    if (dropped)
        cluster_order(d);
}
