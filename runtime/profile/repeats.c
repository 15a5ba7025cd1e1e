/* Finds values that are computed again from the same inputs.
 *
 * A value's hash covers its operation and its operands' hashes, down to the numbers and to a serial
 * number for each buffer. So it is the same whether the node stayed pending after a kernel fused
 * it, or the program built it anew. */
#include "runtime/profile/profiler.h"

#include "jit/base/numbers.h"
#include "jit/ir/routine.h"

/* In the op table's units. */
enum {
    LOAD_COST = 4,
    WORTH_STORING = 3 * LOAD_COST, /* for each element: a store, and a load for each of two uses */
    WORTH_MENTIONING = 10000
};

static uint64_t value_hash(profiler *self, const capture *t, const ir_instruction *in)
{
    if (in->kind == IR_ARRAY)
        return hash_step(IR_ARRAY, origin_serial(&self->kept->origins, capture_node(t, in)));
    /* Nothing is known of these, so they are never the same twice. */
    if (in->kind == IR_EMPTY || in->kind == IR_LAUNCH || in->kind == IR_COUNTER)
        return hash_step(IR_EMPTY, ++self->kept->origins.serials);
    uint64_t operands = 0;
    for (int i = 0; i < in->operand_count; i++)
        operands = hash_step(operands, self->traces.items[in->operands[i]->position].hash);
    if (in->kind == IR_SCALAR)
        operands = XXH3_64bits(&t->arguments.items[in->source].value, sizeof(scalar));
    return ir_hash(in, operands);
}

/* What computing the value from buffers takes. */
static double value_work(const profiler *self, const ir_instruction *in, double size)
{
    double work = in->kind == IR_ARRAY   ? LOAD_COST * size
                  : in->kind == IR_APPLY ? op_table[in->op].cost * size
                  : in->kind == IR_CALL  ? in->as.function->cost * size
                                         : 0;
    for (int i = 0; i < in->operand_count; i++) {
        double below = self->traces.items[in->operands[i]->position].work;
        double operand_size = (double)shape_size(&in->operands[i]->shape);
        bool picks = in->kind == IR_VIEW || in->kind == IR_GATHER;
        if (i == 0 || in->operands[i] != in->operands[i - 1])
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

uint32_t repeat_find(profiler *self, const capture *t, const ir_function *f)
{
    uint32_t found = PLAN_NONE;
    if (!list_reserve(&self->traces, f->instructions.count))
        return found;
    for (uint32_t position = 0; position < f->instructions.count; position++) {
        const ir_instruction *in = ir_at(f, position);
        double size = (double)shape_size(&in->shape);
        value_trace trace = {value_hash(self, t, in), value_work(self, in, size)};
        self->traces.items[position] = trace;
        bool costly = trace.work >= WORTH_MENTIONING && in->kind != IR_ARRAY &&
                      (in->is_result || trace.work >= WORTH_STORING * size);
        if (costly && value_was_seen(self, trace.hash, capture_node(t, in)->origin) &&
            (found == PLAN_NONE || trace.work > self->traces.items[found].work))
            found = position;
    }
    return found;
}

uint64_t repeat_percent(const profiler *self, const ir_function *f, uint32_t position)
{
    double own = self->traces.items[position].work, most = own;
    for (size_t i = 0; i < f->instructions.count; i++)
        most = self->traces.items[i].work > most ? self->traces.items[i].work : most;
    return own < most ? (uint64_t)(100 * (own / most)) : 100;
}
