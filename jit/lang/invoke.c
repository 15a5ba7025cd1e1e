/* Calls: matching arguments to the parameters in a built-in's signature. */
#include "jit/lang/builtin.h"
#include "jit/lang/control.h"
#include "jit/lang/convert.h"
#include "jit/lang/lexer.h"
#include "jit/lang/nearest.h"
#include "jit/lang/registered.h"
#include "jit/lang/sharing.h"
#include "jit/lang/ufunc.h"

#include <string.h>

typedef struct parameter {
    span name, other_name;
    const char *fallback; /* the text of its default, or NULL */
} parameter;

typedef struct parameters {
    parameter items[MAX_PARAMETERS];
    size_t count, positional;
    bool gathers; /* the one after the positional ones takes all further such arguments */
} parameters;

/* This runs at every call, and the pieces are too short for strcspn to pay. */
static span name_take(const char **at)
{
    static const bool stops[256] = {['|'] = true, ['='] = true, [','] = true, [')'] = true};
    span taken = {*at, 0};
    while (!stops[(unsigned char)taken.bytes[taken.length]])
        taken.length++;
    *at += taken.length;
    return taken;
}

static void parameters_read(parameters *list, const char *signature)
{
    list->count = 0;
    list->positional = SIZE_MAX;
    list->gathers = false;
    for (const char *at = strchr(signature, '('); *at != ')' && at[1] != ')';) {
        at += *at == ',' ? 2 : 1;
        if (*at == '*') {
            list->positional = list->count;
            list->gathers = *++at != ',';
            if (!list->gathers)
                continue;
        }
        parameter *next = &list->items[list->count++];
        next->name = name_take(&at);
        at += *at == '|';
        next->other_name = name_take(&at);
        next->fallback = *at == '=' ? at + 1 : NULL;
        while (*at != ',' && *at != ')')
            at++;
    }
    if (list->positional > list->count)
        list->positional = list->count;
}

size_t builtin_parameter_count(const builtin *row)
{
    parameters list;
    parameters_read(&list, row->signature);
    return list.count;
}

span builtin_parameter_name(const builtin *row, size_t number)
{
    parameters list;
    parameters_read(&list, row->signature);
    return list.items[number].name;
}

bool builtin_default_number(const char *spelling, lz_operand *number)
{
    bool negative = *spelling == '-';
    span digits = {spelling + negative, strcspn(spelling + negative, ",)")};
    /* Nearly every default is one digit, and is read at each call. */
    if (digits.length == 1 && digits.bytes[0] >= '0' && digits.bytes[0] <= '9') {
        *number = lz_operand_int(negative ? '0' - digits.bytes[0] : digits.bytes[0] - '0');
        return true;
    }
    return digits.bytes[0] >= '0' && digits.bytes[0] <= '9' && literal_read(digits, number) &&
           (!negative || !number_unary(OP_NEGATIVE, *number, number));
}

static value fallback_value(machine *m, const char *spelling)
{
    lz_operand number;
    switch (*spelling) {
    case 'N':
        return (value){.kind = VALUE_NONE};
    case 'T':
    case 'F':
        return value_of_operand(lz_operand_bool(*spelling == 'T'));
    case '\'':
        return (value){VALUE_STRING, .string = {spelling + 1, strcspn(spelling + 1, "'")}};
    default:
        if (builtin_default_number(spelling, &number))
            return value_of_operand(number);
        report_memory(&m->report);
        return NO_VALUE;
    }
}

static const char *signature_of(const machine *m)
{
    return builtin_name(m->function).bytes;
}

static void keyword_bind(machine *m, const parameters *list, const value *pair, value *bound)
{
    span name = pair[0].string;
    for (size_t i = 0; i < list->count; i++) {
        if (span_equal(name, list->items[i].name) || span_equal(name, list->items[i].other_name)) {
            if (bound[i].kind != VALUE_UNSET)
                machine_fail(m, LZ_ERROR_PROGRAM, "'%.*s' is given twice", SPAN_PARTS(name));
            bound[i] = pair[1];
            return;
        }
    }
    nearest search = nearest_to(name);
    for (size_t i = 0; i < list->count; i++)
        nearest_consider(&search, list->items[i].name);
    machine_fail(m, LZ_ERROR_PROGRAM, "there is no parameter '%.*s' in %s%s", SPAN_PARTS(name),
                 signature_of(m), search.advice);
}

size_t count_positional(size_t count, const value *arguments)
{
    size_t positional = 0;
    while (positional < count && arguments[positional].kind != VALUE_KEYWORD)
        positional++;
    return positional;
}

static bool arguments_bind(machine *m, const value *receiver, size_t count, const value *arguments,
                           value *bound)
{
    const parameters *list = m->parameters;
    size_t positional = count_positional(count, arguments);
    size_t filled = 0;
    if (receiver)
        bound[filled++] = *receiver;
    size_t room = list->positional > filled ? list->positional - filled : 0;
    size_t direct = positional < room ? positional : room;
    if (receiver && m->function->use == USE_SPREAD_METHOD && positional > 1)
        bound[filled] = machine_sequence(m, VALUE_TUPLE, positional, arguments);
    else if (direct < positional && !list->gathers)
        machine_fail(m, LZ_ERROR_PROGRAM, "too many arguments without a name for %s",
                     signature_of(m));
    else
        memcpy(bound + filled, arguments, direct * sizeof *bound);
    if (list->gathers)
        bound[list->positional] =
            machine_sequence(m, VALUE_TUPLE, positional - direct, arguments + direct);
    for (size_t i = positional; i < count; i += 2)
        keyword_bind(m, list, arguments + i, bound);
    for (size_t i = 0; i < list->count; i++) {
        if (bound[i].kind == VALUE_UNSET && list->items[i].fallback)
            bound[i] = fallback_value(m, list->items[i].fallback);
        else if (bound[i].kind == VALUE_UNSET)
            machine_fail(m, LZ_ERROR_PROGRAM, "'%.*s' is missing from the call of %s",
                         SPAN_PARTS(list->items[i].name), signature_of(m));
    }
    return machine_is_fine(m);
}

const value *builtin_argument(const machine *m, const value *arguments, const char *name)
{
    span wanted = span_of(name);
    for (size_t i = 0; i < m->parameters->count; i++)
        if (span_equal(m->parameters->items[i].name, wanted))
            return &arguments[i];
    return NULL;
}

/* Many of NumPy's functions have these parameters, which mean nothing here. */
static bool defaults_check(machine *m, const value *bound)
{
    for (size_t i = 0; i < m->parameters->count; i++) {
        span name = m->parameters->items[i].name;
        if (bound[i].kind == VALUE_NONE || name.length < strlen("out"))
            continue;
        if (span_equal(name, span_of("out")) && !m->function->stores)
            machine_fail(m, LZ_ERROR_PROGRAM, "out must be None: assign the result instead");
        else if (span_equal(name, span_of("like")) ||
                 (span_equal(name, span_of("device")) &&
                  !(bound[i].kind == VALUE_STRING && span_is(bound[i].string, "cpu"))))
            machine_fail(m, LZ_ERROR_PROGRAM, "%.*s must be None", SPAN_PARTS(name));
    }
    return machine_is_fine(m);
}

/* Whether a kernel checks its indices. */
static bool builtin_may_fault(const builtin *row)
{
    span name = builtin_name(row);
    return words_include("take take_along_axis scatter scatter_add", name.bytes, name.length);
}

static const char *fields_of(const builtin *row)
{
    const char *arrow = strstr(row->signature, ") -> ");
    return arrow ? arrow + strlen(") -> ") : NULL;
}

/* Not inlined, since its large frame would be on the stack for every call of a def. */
__attribute__((noinline)) static value function_call(machine *m, const value *function,
                                                     size_t count, const value *arguments)
{
    value bound[MAX_PARAMETERS];
    parameters list;
    const builtin *caller = m->function;
    const parameters *callers = m->parameters;
    m->function = function->function;
    m->parameters = &list;
    parameters_read(&list, m->function->signature);
    for (size_t i = 0; i == 0 || i < list.count; i++)
        bound[i] = NO_VALUE;
    bool ready = arguments_bind(m, function->receiver, count, arguments, bound) &&
                 (m->function->call == invocation_run || defaults_check(m, bound));
    if (m->control && m->control->speculates && builtin_may_fault(m->function))
        control_abandon(m);
    value result = ready ? m->function->call(m, bound) : NO_VALUE;
    if (m->control && result.kind == VALUE_ARRAY && builtin_gives_view(m->function))
        result = value_as_view(result, bound);
    if (result.kind == VALUE_TUPLE)
        result.fields = fields_of(m->function);
    m->function = caller;
    m->parameters = callers;
    return result;
}

static value operation_call(machine *m, op_id op, size_t count, const value *arguments)
{
    const op_row *row = &op_table[op];
    size_t positional = count_positional(count, arguments);
    if (positional != (size_t)row->arity)
        return machine_fail(m, LZ_ERROR_PROGRAM, "%s: it takes %d argument%s, not %zu", row->name,
                            row->arity, row->arity == 1 ? "" : "s", positional);
    if (positional == count)
        return machine_operation(m, op, arguments);
    value function = {VALUE_FUNCTION, .function = ufunc_row(m, op)};
    return function.function ? function_call(m, &function, count, arguments) : NO_VALUE;
}

value machine_call(machine *m, const value *function, size_t count, const value *arguments,
                   bool updates)
{
    bool is_update = function->kind == VALUE_FUNCTION && function->function->use == USE_UPDATE;
    span name = is_update ? builtin_name(function->function) : span_of("");
    if (is_update && !updates && function->receiver)
        return machine_fail(m, LZ_ERROR_PROGRAM,
                            "'%.*s' changes its array, so that must be a name, and the call a "
                            "statement of its own%s",
                            SPAN_PARTS(name),
                            span_is(name, "sort") ? "; for a sorted copy, write sort(x)" : "");
    if (is_update && !updates)
        return machine_fail(m, LZ_ERROR_PROGRAM,
                            "%.*s changes its first argument, so that must be a name, and the "
                            "call a statement of its own",
                            SPAN_PARTS(name));
    if (updates && !is_update)
        return machine_fail(m, LZ_ERROR_PROGRAM,
                            "NumPy's function of this name changes its first argument, and is "
                            "hidden here: rename what hides it");
    switch (function->kind) {
    case VALUE_FUNCTION:
        return function_call(m, function, count, arguments);
    case VALUE_CLOSURE:
        return closure_call(m, function, count);
    case VALUE_OPERATION:
        return operation_call(m, function->op, count, arguments);
    case VALUE_DTYPE:
    case VALUE_PLAIN_TYPE:
        return machine_cast(m, function, count, arguments);
    default:
        return machine_fail(m, LZ_ERROR_PROGRAM,
                            "%s cannot be called; is a '*' missing, or does a variable hide the "
                            "function?",
                            value_describe(function));
    }
}
