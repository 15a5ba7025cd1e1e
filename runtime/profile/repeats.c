/* Finds values that are computed again from the same inputs.
 *
 * A value's hash covers its operation and its operands' hashes, down to the numbers and to a serial
 * number for each buffer. So it is the same whether the node stayed pending after a kernel fused
 * it, or the program built it anew. */
#include "runtime/profile/profiler.h"

#include "jit/base/numbers.h"
#include "jit/user/routine.h"

/* In the op table's units. */
enum {
    LOAD_COST = 4,
    WORTH_STORING = 3 * LOAD_COST, /* for each element: a store, and a load for each of two uses */
    WORTH_MENTIONING = 10000
};

static uint64_t value_hash(profiler *self, const tape_item *item)
{
    node *n = item->source;
    if (n->kind == NODE_BUFFER)
        return hash_step(NODE_BUFFER, origin_serial(&self->kept->origins, n));
    /* Nothing is known of these, so they are never the same twice. */
    if (n->kind == NODE_EMPTY || n->kind == NODE_LAUNCH)
        return hash_step(NODE_EMPTY, ++self->kept->origins.serials);
    uint64_t hash = hash_step((uint64_t)(n->kind | n->dtype << 8 | n->op << 16),
                              (uint64_t)(n->axes | n->component << 8));
    for (int i = 0; i < n->operand_count; i++)
        hash = hash_step(hash, self->traces.items[item->operands[i]].hash);
    for (int axis = 0; axis < n->shape.rank; axis++)
        hash = hash_step(hash, (uint64_t)n->shape.extents[axis]);
    if (n->kind == NODE_SCALAR)
        return XXH3_64bits_withSeed(&n->as.value, sizeof n->as.value, hash);
    if (node_has_detail(n))
        return XXH3_64bits_withSeed(n->as.detail, sizeof *n->as.detail, hash);
    return hash_step(hash, n->kind == NODE_CALL       ? (uintptr_t)n->as.function
                           : n->kind == NODE_CONSTANT ? (uint64_t)n->as.constant
                                                      : 0);
}

/* What computing the value from buffers takes. */
static double value_work(const profiler *self, const tape_item *item, double size)
{
    const node *n = item->source;
    double work = n->kind == NODE_BUFFER  ? LOAD_COST * size
                  : n->kind == NODE_APPLY ? op_table[n->op].cost * size
                  : n->kind == NODE_CALL  ? n->as.function->cost * size
                                          : 0;
    for (int i = 0; i < n->operand_count; i++) {
        double below = self->traces.items[item->operands[i]].work;
        double operand_size = (double)shape_size(&n->operands[i]->shape);
        bool picks = n->kind == NODE_VIEW || n->kind == NODE_GATHER;
        if (i == 0 || item->operands[i] != item->operands[i - 1])
            work += picks && operand_size > size ? below * size / operand_size : below;
    }
    return work;
}

/* Within one evaluation only the user's own repetition counts, not one inside an operation. */
static bool value_was_seen(profiler *self, uint64_t hash, uint32_t made_at)
{
    seen_value *place = &self->seen[hash % SEEN_VALUES];
    bool seen =
        place->hash == hash && (place->evaluation != self->evaluations || place->origin != made_at);
    *place = (seen_value){hash, self->evaluations, made_at};
    return seen;
}

uint32_t repeat_find(profiler *self, const tape *t)
{
    uint32_t found = PLAN_NONE;
    if (!list_reserve(&self->traces, t->items.count))
        return found;
    for (uint32_t position = 0; position < t->items.count; position++) {
        const tape_item *item = &t->items.items[position];
        const node *n = item->source;
        double size = (double)shape_size(&n->shape);
        value_trace trace = {value_hash(self, item), value_work(self, item, size)};
        self->traces.items[position] = trace;
        bool costly = trace.work >= WORTH_MENTIONING && n->kind != NODE_BUFFER &&
                      (item->requested || trace.work >= WORTH_STORING * size);
        if (costly && value_was_seen(self, trace.hash, n->origin) &&
            (found == PLAN_NONE || trace.work > self->traces.items[found].work))
            found = position;
    }
    return found;
}
