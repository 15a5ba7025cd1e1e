/* The loop that runs a program's steps. program.h says what each does to the stack. */
#include "jit/lang/convert.h"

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
    return m->last = last;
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
        other = machine_call(m, top - argument, argument, top + 1 - argument, kind == STEP_UPDATE);
        return stack_replace(top, argument + 1, other);
    case STEP_UNPACK:
        return stack_unpack(m, top, argument);
    case STEP_STORE:
        m->variables[argument] = machine_keep_last(m, *top);
        return top - 1;
    case STEP_STORE_ITEM:
        other = machine_assign(m, lz_assign_at, top, top - 1, top - 2);
        m->variables[argument] = machine_keep_last(m, other);
        return top - 3;
    case STEP_FINISH:
        machine_keep_last(m, *top);
        return top - 1;
    case STEP_DECLARE:
        machine_declare(m, &program->inputs.items[argument]);
        break;
    }
    return top;
}

bool machine_run(machine *m)
{
    /* The first place stays empty, so that an empty stack has a top too. */
    value *top = machine_allocate(m, m->program->stack_size + 1, sizeof *top);
    for (size_t i = 0; i < m->program->steps.count && top && machine_is_fine(m); i++) {
        const step *next = &m->program->steps.items[i];
        m->where = next->where;
        top = machine_step(m, next->kind, next->argument, top);
        if (m->watching && (next->kind == STEP_STORE || next->kind == STEP_STORE_ITEM))
            m->watching->assigned(m->watching, m->program->symbols.items[next->argument].name,
                                  &m->last);
    }
    return machine_is_fine(m);
}
