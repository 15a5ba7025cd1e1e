/* Turns the state of a recurrence along the last axis, so that this axis comes first while the loop
 * runs. Each round then writes whole lines of memory, where it would write one element of each; a
 * GPU's cache does that some ten times more slowly. A later loop reads the turned array too. */
#include "jit/ir/loops.h"
#include "jit/passes/passes.h"

enum {
    LEAST_SIZE = 1 << 20, /* a smaller array is not worth the launch that turns it back */
    LEAST_LINES = 1024,
    LEAST_SHARE = 4 /* of the axis, that the rounds must write */
};

/* The last axis first, or for -1 back. */
static const ir_instruction *turned(ir_builder *b, const ir_instruction *x, int direction)
{
    view v = {0};
    for (int axis = 0, rank = x ? x->shape.rank : 0; axis < rank; axis++)
        view_append_whole(&v, &x->shape, (axis + rank - direction) % rank);
    if (x && x->kind == IR_VIEW && x->operands[0]->shape.rank == 0) {
        v.map = (index_map){0};
        x = x->operands[0];
    }
    return ir_add(b, (ir_instruction){IR_VIEW, IR_OPERANDS(x), .as.map = &v.map, .shape = v.shape});
}

static bool state_should_turn(const ir_loop *loop, uint32_t state)
{
    const ir_instruction *carried = loop_carried(loop, state), *value = loop_next(loop, state);
    const ir_instruction *counter = carried->operands[0];
    int last = carried->shape.rank - 1;
    int64_t size = shape_size(&carried->shape);
    if (value->kind != IR_SPLICE || size < LEAST_SIZE ||
        size / carried->shape.extents[last] < LEAST_LINES ||
        (counter->operand_count == 0 &&
         counter->as.number < carried->shape.extents[last] / LEAST_SHARE))
        return false;
    while (value->kind == IR_SPLICE && value->axes == 1U << last &&
           value->operands[1]->shape.extents[last] == 1)
        value = value->operands[0];
    return value == carried;
}

/* Marks the carried value, its splices, its next and its final. */
static bool states_mark(const ir_function *f, bool *turns)
{
    bool any = false;
    for (size_t i = 0; i < f->instructions.count; i++) {
        ir_loop loop = ir_at(f, i)->kind == IR_LOOP ? ir_loop_of(f, ir_at(f, i)) : (ir_loop){0};
        for (uint32_t state = 0; state < loop.state_count; state++) {
            if (!state_should_turn(&loop, state))
                continue;
            for (const ir_instruction *in = loop_next(&loop, state); in->kind == IR_SPLICE;
                 in = in->operands[0])
                turns[in->position] = true;
            turns[loop_carried(&loop, state)->position] = true;
            turns[loop.last - loop.state_count + state] = true;
            turns[loop_final(&loop, state)->position] = any = true;
        }
    }
    return any;
}

/* Each marked value becomes a view of its turned self, through which the others read it. */
static const ir_instruction *instruction_turn(ir_builder *b, const ir_instruction *in, void *turns)
{
    if (!((const bool *)turns)[in->position])
        return in;
    const ir_instruction *operands[3] = {in->operands[0], in->operands[1],
                                         in->operands[in->operand_count - 1]};
    ir_instruction own = *in;
    own.operands = operands;
    if (in->kind == IR_SPLICE || in->kind == IR_NEXT)
        operands[0] = operands[0]->operands[0];
    operands[1] = in->kind == IR_SPLICE || in->kind == IR_CARRIED ? turned(b, operands[1], 1)
                                                                  : operands[1]->operands[0];
    own.axes = in->kind == IR_SPLICE;
    return in->kind == IR_NEXT ? ir_add(b, own) : turned(b, ir_add(b, own), -1);
}

const ir_function *orient_pass(const ir_function *f, const ir_target *target, error **failure)
{
    if (!ir_has(f, IR_LOOP) || !ir_has(f, IR_SPLICE))
        return ir_retain(f);
    bool *turns = calloc(f->instructions.count, sizeof *turns);
    if (!turns) {
        *failure = error_out_of_memory();
        return NULL;
    }
    const ir_function *made = states_mark(f, turns)
                                  ? loops_rewrite(f, instruction_turn, turns, target, failure)
                                  : ir_retain(f);
    free(turns);
    return made;
}
