/* The loop that runs a program's steps. program.h says what each does to the stack. */
#include "jit/lang/builtin.h"
#include "jit/lang/control.h"
#include "jit/lang/convert.h"
#include "jit/lang/iterable.h"
#include "jit/lang/journal.h"
#include "jit/lang/sharing.h"

/* Replaces the top `count` values, and returns the new top. */
static value *stack_replace(value *top, size_t count, value result)
{
    top += 1 - (ptrdiff_t)count;
    *top = result;
    return top;
}

static value *stack_unpack(machine *m, value *top, size_t count)
{
    value all = *top;
    if (all.kind >= VALUE_RANGE && all.kind <= VALUE_REVERSED)
        all = iterable_gather(m, &all, VALUE_TUPLE);
    if (all.kind != VALUE_ARRAY && !value_is_sequence(&all))
        machine_fail(m, LZ_ERROR_PROGRAM, "%s cannot be unpacked", value_describe(&all));
    int64_t length = as_length(m, &all);
    if (length != (int64_t)count)
        machine_fail(m, all.kind == VALUE_ARRAY ? LZ_ERROR_SHAPE : LZ_ERROR_PROGRAM,
                     "the number of values to unpack is %lld, and of names %zu", (long long)length,
                     count);
    for (size_t i = 0; i < count && machine_is_fine(m); i++) {
        value position = value_of_integer((int64_t)i);
        top[count - 1 - i] = machine_index(m, &all, &position);
    }
    return top + count - 1;
}

static value machine_keep_last(machine *m, value last)
{
    m->last_place = m->where;
    m->recalled = 0;
    return m->last = last;
}

static void step_store(machine *m, uint32_t name, value stored, bool in_place)
{
    if (!machine_is_fine(m))
        return;
    machine_keep_last(m, stored);
    if (in_place)
        machine_update(m, name, stored);
    else
        machine_store(m, name, stored);
    if (m->watching)
        m->watching->assigned(m->watching, m->program->symbols.items[name].name, &m->last);
}

/* NumPy's reductions give scalars, which an operator such as += rebinds instead of updating. */
static bool augments_in_place(const machine *m, uint32_t name)
{
    const value *old = &m->variables[name];
    if (old->kind == VALUE_PROVISIONAL)
        old = old->items;
    return m->control && (old->kind == VALUE_LIST ||
                          (old->kind == VALUE_ARRAY && lz_rank(old->operand.as.array) > 0));
}

/* Returns the new top of the stack. */
static value *machine_step(machine *m, step_kind kind, uint32_t argument, value *top)
{
    const lz_program *program = m->program;
    value other;
    switch (kind) {
    case STEP_CONSTANT:
        return stack_replace(top, 0, program->constants.items[argument]);
    case STEP_LOAD:
        return stack_replace(top, 0, machine_load(m, argument));
    case STEP_COPY:
        return stack_replace(top, 0, *(top - argument));
    case STEP_SWAP:
        other = top[-1];
        top[-1] = *top;
        return stack_replace(top, 1, other);
    case STEP_ATTRIBUTE:
        return stack_replace(top, 1, machine_attribute(m, top, &program->symbols.items[argument]));
    case STEP_UNARY:
        return stack_replace(top, 1, machine_unary(m, (op_id)argument, top));
    case STEP_BINARY:
        return stack_replace(top, 2, machine_binary(m, (op_id)argument, top - 1, top));
    case STEP_AUGMENT:
        return stack_replace(top, 2, machine_augment(m, (op_id)argument, top - 1, top));
    case STEP_TUPLE:
    case STEP_LIST:
        other = machine_sequence(m, kind == STEP_LIST ? VALUE_LIST : VALUE_TUPLE, argument,
                                 top + 1 - argument);
        return stack_replace(top, argument, other);
    case STEP_SLICE:
        return stack_replace(top, 3, machine_sequence(m, VALUE_SLICE, 3, top - 2));
    case STEP_INDEX:
        return stack_replace(top, 2, machine_index(m, top - 1, top));
    case STEP_CALL:
    case STEP_UPDATE:
        m->frame->waiting = top - argument - 1;
        other = machine_call(m, top - argument, argument, top + 1 - argument, kind == STEP_UPDATE);
        return stack_replace(top, argument + 1, other);
    case STEP_UNPACK:
        return stack_unpack(m, top, argument);
    case STEP_STORE:
    case STEP_STORE_UPDATED:
        step_store(m, argument, *top, kind == STEP_STORE_UPDATED);
        return top - 1;
    case STEP_STORE_AUGMENTED:
        step_store(m, argument, *top, augments_in_place(m, argument));
        return top - 1;
    case STEP_STORE_ITEM:
        step_store(m, argument, machine_assign(m, lz_assign_at, top, top - 1, top - 2), true);
        return top - 3;
    case STEP_APPEND:
        step_store(m, argument, machine_append(m, top, top - 1), true);
        return top - 2;
    case STEP_FINISH:
        machine_keep_last(m, *top);
        return top - 1;
    case STEP_RECALL:
        m->recalled = argument == NO_SYMBOL ? 0 : argument + 1;
        m->last = NO_VALUE;
        break;
    case STEP_NOT:
        return stack_replace(top, 1, machine_not(m, top));
    case STEP_IS_NONE:
        return stack_replace(top, 1, value_of_operand(lz_operand_bool(top->kind == VALUE_NONE)));
    case STEP_DECLARE:
        machine_declare(m, &program->inputs.items[argument]);
        break;
    default:
        break;
    }
    return top;
}

flow steps_run(machine *m, uint32_t first, uint32_t end, value *top)
{
    const lz_program *program = m->program;
    for (uint32_t i = first; i < end && machine_is_fine(m);) {
        const step *next = &program->steps.items[i++];
        flow ended = FLOW_ON;
        m->where = next->where;
        switch (next->kind) {
        case STEP_JUMP:
            i = next->argument;
            break;
        case STEP_JUMP_UNLESS:
            i = machine_truth(m, top--) ? i : next->argument;
            break;
        case STEP_AND:
        case STEP_OR:
            if (machine_connect(m, i - 1, top))
                i = next->argument;
            else
                top--;
            break;
        case STEP_FOR:
        case STEP_WHILE:
            ended = machine_loop(m, next->argument, next->kind == STEP_FOR ? top-- : NULL);
            if (ended == FLOW_RETURN)
                return ended;
            i = ended == FLOW_BREAK ? program->loops.items[next->argument].after
                                    : program->loops.items[next->argument].end;
            break;
        case STEP_BREAK:
            return FLOW_BREAK;
        case STEP_CONTINUE:
            return FLOW_CONTINUE;
        case STEP_DEFINE:
            *top = machine_define(m, next->argument, top);
            i = program->functions.items[next->argument].end;
            break;
        case STEP_RETURN:
            machine_store(m, machine_result(m), *top);
            return FLOW_RETURN;
        default:
            top = machine_step(m, next->kind, next->argument, top);
        }
    }
    return machine_is_fine(m) ? FLOW_ON : FLOW_RETURN;
}

bool machine_run(machine *m)
{
    const lz_program *program = m->program;
    activation whole = {.stack = machine_allocate(m, program->stack_size + 1, sizeof(value))};
    m->frame = &whole;
    if (program->loops.count + program->functions.count > 0)
        control_start(m);
    m->takes_derivatives = program_takes_derivatives(program);
    if (m->takes_derivatives)
        machine_array(m, lz_keep_history_at(m->report.site, m->context));
    if (whole.stack && machine_is_fine(m))
        steps_run(m, 0, (uint32_t)program->steps.count, whole.stack);
    m->frame = NULL;
    return machine_is_fine(m);
}
