/* lz_apply: from the caller's inputs to the caller's results. */
#include "jit/lang/apply.h"

#include "jit/graph/graph.h"
#include "jit/graph/masked.h"
#include "jit/graph/origins.h"
#include "jit/lang/convert.h"

#include <string.h>

/* Checks the context and the bindings. An input that carries an error passes it on unchanged. */
static bool inputs_bind(machine *m, const application *request)
{
    call c;
    call_begin(&c, request->site, request->name, request->context);
    for (size_t i = 0; i < request->input_count && !c.failure; i++) {
        const lz_binding *input = &request->inputs[i];
        if (!input->name || (unsigned)input->value.kind > LZ_OPERAND_COMPLEX) {
            call_fail(&c, LZ_ERROR_ARGUMENT,
                      "input %zu lacks a name or a value; make it with LZ_AS", i + 1);
            break;
        }
        uint32_t number = program_find(m->program, span_of(input->name));
        if (number == NO_SYMBOL || !m->program->symbols.items[number].outside)
            continue;
        if (m->variables[number].kind != VALUE_UNSET)
            call_fail(&c, LZ_ERROR_ARGUMENT, "two inputs are named '%s'", input->name);
        bool is_array = input->value.kind == LZ_OPERAND_ARRAY;
        node *bound = is_array ? call_node_or_masked(&c, input->value.as.array) : NULL;
        if (bound && c.graph->origins)
            origin_name_buffer(c.graph->origins, bound, input->name);
        m->variables[number] = value_of_operand(input->value);
        m->variables[number].object = is_array ? ++m->objects : 0;
    }
    /* A text of one line is told apart by the line that runs it, which is likely to hold it. */
    m->is_quoted = !c.failure && c.graph->origins && !c.graph->plan_only &&
                   (!request->site || strpbrk(m->program->source.bytes, "\r\n"));
    m->inputs = request->inputs;
    m->input_count = request->input_count;
    m->report.failure = error_retain(c.failure);
    return call_finish_status(&c) == LZ_OK;
}

static lz_array result_named(machine *m, const char *name)
{
    m->where = m->last_place;
    if (!name && m->recalled)
        name = m->program->symbols.items[m->recalled - 1].name;
    value result = name ? machine_output(m, name) : m->last;
    if (result.kind == VALUE_UNSET)
        machine_fail(m, LZ_ERROR_PROGRAM, "the program has no statement that gives a value");
    return as_array(m, &result, name ? name : "the last value");
}

/* The run has a scope of its own, so that only the results hold handles afterwards. */
static void results_build(machine *m, const application *request)
{
    lz_scope scope = lz_enter_at(request->site, request->context);
    if (scope.serial_ == 0) {
        machine_check(m, lz_last_status());
        return;
    }
    m->watching = request->watching;
    m->wanted = request->names;
    m->wanted_count = request->names ? request->result_count : 0;
    machine_run(m);
    for (size_t i = 0; i < request->result_count && machine_is_fine(m); i++)
        request->results[i] = result_named(m, request->names ? request->names[i] : NULL);
    m->where = (place){0};
    for (size_t i = 0; i < request->result_count && machine_is_fine(m); i++) {
        request->results[i] = lz_escape_at(request->site, scope, request->results[i]);
        if (lz_status_of(request->results[i]) == LZ_ERROR_SCOPE)
            machine_fail(m, LZ_ERROR_SCOPE,
                         "%s: this thread has no scope open on the context; call lz_enter first",
                         request->name);
        machine_array(m, request->results[i]);
    }
    machine_check(m, lz_leave_at(request->site, scope));
}

lz_status application_fail(const application *request, error *failure)
{
    call c;
    call_begin(&c, request->site, request->name, request->context);
    error_release(c.failure);
    c.failure = failure;
    for (size_t i = 0; request->results && i < request->result_count; i++)
        request->results[i] = call_handle(&c, NULL);
    return call_finish_status(&c);
}

lz_status application_run(const application *request, const lz_program *program,
                          lz_diagnostic *diagnostic)
{
    if (program->is_collection)
        return application_refuse(request, "the text is a recording with no graph or several; "
                                           "take one with lz_program_graph");
    machine m;
    if (machine_start(&m, request->site, request->context, program) && inputs_bind(&m, request))
        results_build(&m, request);
    machine_finish(&m);
    report_diagnose(&m.report, diagnostic);
    return machine_is_fine(&m) ? LZ_OK : application_fail(request, m.report.failure);
}

lz_status application_refuse(const application *request, const char *cause)
{
    return application_fail(request,
                            error_at(LZ_ERROR_ARGUMENT, request->site, request->name, "%s", cause));
}

lz_status lz_apply_at(lz_site site, lz_context *context, const lz_program *program,
                      size_t input_count, const lz_binding *inputs, size_t result_count,
                      const char *const *names, lz_array *results, lz_diagnostic *diagnostic)
{
    application request = {site,         "apply", context, input_count, inputs,
                           result_count, names,   NULL,    NULL};
    request.results = results;
    report_diagnose(&(reporter){0}, diagnostic);
    if (!program)
        return application_refuse(&request, "the program is NULL; did lz_parse fail?");
    if ((!inputs && input_count > 0) || (!results && result_count > 0))
        return application_refuse(&request, "the list of inputs or of results is NULL");
    return application_run(&request, program, diagnostic);
}
