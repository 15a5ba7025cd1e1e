/* Makes it harmless to run a loop past the round in which its condition fails: the state then stays
 * as it is, no index is checked, and no inner loop with a condition starts. So the host can queue
 * several rounds before it looks at the condition. */
#include "jit/ir/loops.h"
#include "jit/passes/passes.h"

#include <string.h>

typedef struct note {
    const ir_instruction *condition; /* of the innermost loop around it that has one, as it was */
    const ir_instruction *state;     /* the carried value that it keeps when that is false */
    const ir_instruction *made;
} note;

/* Whether the value is the state with small parts replaced, which may then be written in place. */
static bool state_is_patched(const ir_instruction *carried, const ir_instruction *value)
{
    for (; ir_writes_part(value); value = value->operands[0])
        if (shape_size(&value->operands[1]->shape) > shape_size(&value->shape) / 2)
            return false;
    return value == carried;
}

/* Guarding a value itself, not its next, lets its other users share the kernel that stores it. */
static void state_note(note *notes, const ir_loop *loop, uint32_t state)
{
    const ir_instruction *carried = loop_carried(loop, state), *value = loop_next(loop, state);
    if (state_is_patched(carried, value)) {
        for (; value != carried; value = value->operands[0])
            notes[value->position].state = carried;
    } else if (value->kind == IR_APPLY && loop_contains(loop, value) &&
               !notes[value->position].state) {
        notes[value->position].state = carried;
    } else {
        notes[loop->last - loop->state_count + state].state = carried;
    }
}

/* Outer loops end last, so an inner one's condition is noted over theirs. It includes them. */
static bool loops_note(note *notes, const ir_function *f)
{
    bool any = false;
    for (size_t i = f->instructions.count; i-- > 0;) {
        if (ir_at(f, i)->kind != IR_LOOP)
            continue;
        ir_loop loop = ir_loop_of(f, ir_at(f, i));
        if (!loop_has_condition(&loop))
            continue;
        any = true;
        for (uint32_t position = loop.first + 2; position < loop.last; position++)
            notes[position].condition = loop_carried(&loop, 0);
        for (uint32_t state = 0; state < loop.state_count; state++)
            state_note(notes, &loop, state);
        notes[loop.first + 1].state = loop_carried(&loop, 0);
    }
    return any;
}

static const ir_instruction *choice(ir_builder *b, const ir_instruction *condition,
                                    const ir_instruction *chosen, const ir_instruction *otherwise)
{
    return ir_add(
        b, (ir_instruction){IR_APPLY, .op = OP_WHERE, IR_OPERANDS(condition, chosen, otherwise)});
}

/* What a write replaces. */
static const ir_instruction *part_replaced(ir_builder *b, const ir_instruction *write)
{
    const ir_instruction *part = write->operands[0];
    const lz_shape *shape = &write->operands[1]->shape;
    if (write->kind == IR_UPDATE)
        return ir_view(b, part, &(view){*shape, *write->as.map});
    for (int axis = 0, start = 2; axis < shape->rank; axis++)
        if (mask_has_axis(write->axes, axis))
            part = ir_slice(b, part, axis, write->operands[start++], shape->extents[axis]);
    return part;
}

static const ir_instruction *instruction_guard(ir_builder *b, const ir_instruction *in, void *state)
{
    note *notes = state, *own = &notes[in->position];
    if (in->operand_count == 0)
        return in;
    const ir_instruction *operands[UINT8_MAX];
    ir_instruction copy = *in;
    memcpy((void *)operands, (const void *)in->operands, in->operand_count * sizeof(void *));
    copy.operands = operands;
    const ir_instruction *going = own->condition ? notes[own->condition->position].made : NULL;
    const ir_instruction *kept = own->state ? notes[own->state->position].made : NULL;
    if (in->kind == IR_CARRIED) {
        if (going && own->state)
            operands[1] = ir_binary(b, OP_LOGICAL_AND, going, operands[1]);
        return own->made = ir_add(b, copy);
    }
    if (going && ir_kind_checks(in->kind))
        operands[0] = choice(b, going, operands[0], ir_constant(b, operands[0]->dtype, 0));
    else if (!kept)
        return in;
    else if (in->kind == IR_APPLY)
        return choice(b, going, ir_add(b, copy), kept);
    else
        operands[1] =
            choice(b, going, operands[1], in->kind == IR_NEXT ? kept : part_replaced(b, in));
    return ir_add(b, copy);
}

const ir_function *guard_pass(const ir_function *f, const ir_target *target, error **failure)
{
    if (!ir_has(f, IR_LOOP))
        return ir_retain(f);
    note *notes = calloc(f->instructions.count, sizeof *notes);
    if (!notes) {
        *failure = error_out_of_memory();
        return NULL;
    }
    const ir_function *nested = loops_note(notes, f)
                                    ? loops_rewrite(f, instruction_guard, notes, target, failure)
                                    : ir_retain(f);
    free(notes);
    return nested;
}
