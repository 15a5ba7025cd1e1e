/* Functions made by def. Each local name is one variable of the run, whose earlier value a call
 * hides until it returns. */
#include "jit/lang/journal.h"
#include "jit/lang/nearest.h"
#include "jit/lang/sharing.h"

#include <string.h>

enum {
    NAMED_DEPTH = 6 /* of calls and loops */
};

/* The first items of a closure, which are integers. */
enum closure_item {
    CLOSURE_FUNCTION,
    CLOSURE_FRAME, /* the serial of the call that it was made in */
    CLOSURE_DEFAULTS
};

value machine_define(machine *m, uint32_t function, const value *defaults)
{
    size_t count = CLOSURE_DEFAULTS + defaults->count;
    value *items = machine_allocate(m, count, sizeof *items);
    if (!items)
        return NO_VALUE;
    items[CLOSURE_FUNCTION] = value_of_integer(function);
    items[CLOSURE_FRAME] = value_of_integer((int64_t)m->frame->serial);
    memcpy(items + CLOSURE_DEFAULTS, defaults->items, defaults->count * sizeof *items);
    return (value){VALUE_CLOSURE, .items = items, .count = count};
}

static const char *symbol_name(const machine *m, uint32_t number)
{
    return m->program->symbols.items[number].name;
}

static void keyword_match(machine *m, const program_function *f, const value *pair, value *locals)
{
    span name = pair[0].string;
    nearest search = nearest_to(name);
    uint32_t i = 0;
    while (i < f->parameter_count && !span_is(name, symbol_name(m, f->first_local + i)))
        i++;
    if (i < f->parameter_count && locals[i].kind == VALUE_UNSET) {
        locals[i] = pair[1];
        return;
    }
    if (i < f->parameter_count)
        machine_fail(m, LZ_ERROR_PROGRAM, "%s: '%.*s' is given twice", symbol_name(m, f->name),
                     SPAN_PARTS(name));
    for (i = 0; i < f->parameter_count; i++)
        nearest_consider(&search, span_of(symbol_name(m, f->first_local + i)));
    machine_fail(m, LZ_ERROR_PROGRAM, "%s: there is no parameter '%.*s'%s", symbol_name(m, f->name),
                 SPAN_PARTS(name), search.advice);
}

static bool parameters_fill(machine *m, const program_function *f, const value *closure,
                            size_t count, value *locals)
{
    const value *arguments = closure + 1, *fallback = closure->items + CLOSURE_DEFAULTS;
    size_t positional = count_positional(count, arguments);
    if (positional > f->positional_count)
        machine_fail(m, LZ_ERROR_PROGRAM,
                     "%s: it takes at most %u argument%s without a name, not %zu",
                     symbol_name(m, f->name), f->positional_count,
                     f->positional_count == 1 ? "" : "s", positional);
    for (size_t i = 0; i < f->parameter_count; i++)
        locals[i] = i < positional ? arguments[i] : NO_VALUE;
    for (size_t i = f->parameter_count; i < f->local_count; i++)
        locals[i] = NO_VALUE;
    for (size_t i = positional; i < count && machine_is_fine(m); i += 2)
        keyword_match(m, f, arguments + i, locals);
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        const symbol *named = &m->program->symbols.items[f->first_local + i];
        if (locals[i].kind == VALUE_UNSET && named->has_default)
            locals[i] = *fallback;
        else if (locals[i].kind == VALUE_UNSET)
            machine_fail(m, LZ_ERROR_PROGRAM, "%s: '%s' is missing from the call",
                         symbol_name(m, f->name), named->name);
        fallback += named->has_default;
    }
    return machine_is_fine(m);
}

/* An inner function sees the variables of the latest call of the one around it. */
static bool closure_check(machine *m, const program_function *f, const value *closure)
{
    const activation *around = m->frame;
    while (around && around->function != f->outer)
        around = around->caller;
    if (!around || (int64_t)around->serial != closure->items[CLOSURE_FRAME].operand.as.integer)
        machine_fail(m, LZ_ERROR_PROGRAM,
                     "'%s' is defined inside another function, so it can be called only while that "
                     "call is the latest: define it outside, and pass what it needs",
                     symbol_name(m, f->name));
    return machine_is_fine(m);
}

static void locals_swap(machine *m, const program_function *f, value *values, variable_marks *marks)
{
    for (size_t i = 0; i < f->local_count; i++) {
        value held = m->variables[f->first_local + i];
        variable_marks noted = m->control->marks[f->first_local + i];
        m->variables[f->first_local + i] = values[i];
        m->control->marks[f->first_local + i] = marks[i];
        values[i] = held;
        marks[i] = noted;
    }
}

/* Only the outermost calls are named, so that a recursion does not repeat itself. */
static void failure_name_call(machine *m, place called)
{
    char spelling[PLACE_MAX_SPELLING];
    error *inner = m->report.failure;
    if (m->depth > NAMED_DEPTH || error_status(inner) == LZ_ERROR_MEMORY)
        return;
    place_spell(&(source){0}, called, spelling);
    m->report.failure =
        error_new(error_status(inner), "%s\n    called from %s", error_message(inner), spelling);
    error_release(inner);
}

/* The loops around the call have no need to know of its locals, or of its result, so those are
 * marked as if they did. */
static value frame_run(machine *m, const program_function *f, activation *own,
                       variable_marks *marks)
{
    control *c = m->control;
    variable_marks known = {.written = c->journal ? c->journal->serial : 0};
    variable_marks result_marks = c->marks[machine_result(m)];
    c->marks[machine_result(m)] = known;
    for (size_t i = 0; i < f->local_count; i++)
        marks[i] = known;
    place called = m->where, last_place = m->last_place;
    value last = m->last;
    uint32_t recalled = m->recalled;
    locals_swap(m, f, own->hidden, marks);
    m->frame = own;
    steps_run(m, f->body, f->end, own->stack);
    m->frame = own->caller;
    locals_swap(m, f, own->hidden, marks);
    if (own->has_shared && machine_is_fine(m))
        sharing_return(m, f->local_count, own->hidden);
    value result = m->variables[machine_result(m)];
    m->variables[machine_result(m)] = NO_VALUE;
    c->marks[machine_result(m)] = result_marks;
    if (!machine_is_fine(m))
        failure_name_call(m, called);
    m->where = called;
    m->last_place = last_place;
    m->last = last;
    m->recalled = recalled;
    result.variable = 0;
    return machine_is_fine(m) ? result : NO_VALUE;
}

value closure_call(machine *m, const value *closure, size_t count)
{
    uint32_t number = (uint32_t)closure->items[CLOSURE_FUNCTION].operand.as.integer;
    const program_function *f = &m->program->functions.items[number];
    if (!closure_check(m, f, closure) || !control_count(m) || !control_descend(m))
        return NO_VALUE;
    size_t value_count = f->local_count + m->program->stack_size + 1;
    value *values = malloc(value_count * sizeof *values + f->local_count * sizeof(variable_marks));
    value result = NO_VALUE;
    if (!values) {
        report_memory(&m->report);
    } else if (parameters_fill(m, f, closure, count, values)) {
        activation own = {m->frame,         number + 1,
                          ++m->objects,     .stack = values + f->local_count,
                          .hidden = values, .hidden_count = f->local_count};
        result = frame_run(m, f, &own, (variable_marks *)(values + value_count));
    }
    free(values);
    control_ascend(m);
    return result;
}
