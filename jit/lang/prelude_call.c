/* A call of a function of the prelude. Its body runs on a machine of its own, which borrows the
 * caller's memory and place. */
#include "jit/lang/control.h"
#include "jit/lang/journal.h"
#include "jit/lang/prelude.h"

#include <stdatomic.h>
#include <string.h>

enum {
    CALL_DEPTH = 4 /* a call takes about as much C stack as so many of a def */
};

value prelude_private(span name)
{
    const builtin *row = intrinsic_builtins;
    while (row->signature && !span_equal(builtin_name(row), name))
        row++;
    row = row->signature ? row : prelude_find("", name);
    return row ? (value){VALUE_FUNCTION, .function = row} : NO_VALUE;
}

/* A program of one def, with plain parameters and one more for the ufunc. NULL on failure. */
static lz_program *body_parse(machine *m, const prelude_row *own)
{
    text code = {0};
    text_put(&code, "def _(");
    for (size_t i = 0, count = builtin_parameter_count(&own->row); i < count; i++)
        text_print(&code, "%.*s, ", SPAN_PARTS(builtin_parameter_name(&own->row, i)));
    text_print(&code, "%s):\n%.*s", own->ufunc.kind == VALUE_UNSET ? "_" : "ufunc",
               SPAN_PARTS(own->body));
    reporter report = {.site = own->row.signature};
    const char *whole = text_string(&code);
    lz_program *program = code.failed ? NULL : program_parse(&report, NULL, whole, strlen(whole));
    text_free(&code);
    if (!program) {
        m->report.failure = report.failure ? report.failure : error_out_of_memory();
        return NULL;
    }
    program->is_prelude = true;
    for (size_t i = 0; i < program->steps.count; i++)
        program->steps.items[i].where = (place){0};
    for (symbol *each = program->symbols.items; each <= &list_last(&program->symbols); each++)
        if (each->name[0] == '_' && !each->owner)
            each->builtin = prelude_private(span_of(each->name));
    return program;
}

static const lz_program *body_program(machine *m)
{
    prelude_row *own = (prelude_row *)m->function;
    lz_program *known = atomic_load(&own->program), *parsed = known ? NULL : body_parse(m, own);
    if (!parsed || atomic_compare_exchange_strong(&own->program, &known, parsed))
        return known ? known : parsed;
    lz_program_free(parsed);
    return known;
}

/* Makes the failure the caller's, under the name of the function that the user called. */
static void failure_adopt(machine *m, const machine *inner)
{
    error *failure = inner->report.failure;
    if (m->program->is_prelude || error_status(failure) == LZ_ERROR_MEMORY) {
        m->report.failure = failure;
        return;
    }
    const char *message = error_message(failure), *site = inner->report.site;
    if (site && strncmp(message, site, strlen(site)) == 0 && message[strlen(site)] == ':')
        message += strlen(site) + strlen(": ");
    machine_fail(m, error_status(failure), "%s", message);
    error_release(failure);
}

/* The variables, the stack and what loops need are in one block of zeros. */
static void body_run(machine *inner, const machine *m, const value *arguments)
{
    const lz_program *program = inner->program;
    const program_function *f = program->functions.items;
    size_t variable_count = program->symbols.count + 1;
    activation frame = {.stack = inner->variables + variable_count};
    variable_marks *marks = (variable_marks *)(frame.stack + program->stack_size + 1);
    control own = {0};
    if (m->control) {
        own = *m->control;
        own.journal = NULL;
        own.marks = marks;
        own.refusals = (uint8_t *)(marks + variable_count);
        inner->control = &own;
    } else if (program->loops.count > 0) {
        control_start(inner);
    }
    value *locals = inner->variables + f->first_local;
    memcpy(locals, arguments, (f->parameter_count - 1) * sizeof *locals);
    locals[f->parameter_count - 1] = ((const prelude_row *)m->function)->ufunc;
    inner->frame = &frame;
    steps_run(inner, f->body, f->end, frame.stack);
    inner->frame = NULL;
    inner->control = NULL;
    if (m->control) {
        m->control->rounds = own.rounds;
        m->control->guesses = own.guesses;
    }
}

value prelude_call(machine *m, const value *arguments)
{
    if (m->depth + CALL_DEPTH > MAX_RUN_DEPTH)
        return machine_fail(m, LZ_ERROR_LIMIT, "calls, loops or lists are nested too deeply");
    const lz_program *program = body_program(m);
    if (!program)
        return NO_VALUE;
    size_t count = program->symbols.count + 1;
    machine inner = {
        .report = {.source = &program->source, .site = machine_site(m)},
        .program = program,
        .context = m->context,
        .variables = calloc(1, (count + program->stack_size + 1) * sizeof(value) +
                                   count * sizeof(variable_marks) + program->loops.count),
        .memory = m->memory,
        .objects = m->objects,
        .depth = m->depth + CALL_DEPTH,
    };
    if (!inner.variables) {
        report_memory(&m->report);
        return NO_VALUE;
    }
    body_run(&inner, m, arguments);
    value result = inner.variables[machine_result(&inner)];
    free(inner.variables);
    machine_drop_rows(&inner);
    m->memory = inner.memory;
    m->objects = inner.objects;
    if (!machine_is_fine(&inner)) {
        failure_adopt(m, &inner);
        return NO_VALUE;
    }
    result.variable = 0;
    return result.kind == VALUE_ARRAY ? machine_new_array(m, result.operand.as.array) : result;
}
