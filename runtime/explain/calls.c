/* lz_explain and lz_explain_program. */
#include "jit/graph/masked.h"
#include "jit/lang/apply.h"
#include "jit/lang/machine.h"
#include "runtime/context/context.h"
#include "runtime/explain/explainer.h"

#include <stddef.h>
#include <string.h>

static const char result_name[] = "result";

/* Fails the call, and returns NULL, when memory runs out. */
static explainer *explainer_for(call *c)
{
    explainer *x = c->failure ? NULL : explainer_create();
    if (!x) {
        call_fail_with(c, error_out_of_memory());
        return NULL;
    }
    const device *used = &runtime_of(c->graph)->device;
    text name = {0};
    text_put(&name, used->name);
    x->device = explainer_keep(x, &name);
    x->most_bytes = used->id ? used->largest_buffer : UINT64_MAX;
    return x;
}

/* Ends the call. */
static lz_explanation *explainer_conclude(explainer *x, call *c)
{
    if (x)
        labels_release(x, c->graph);
    if (call_finish_status(c) != LZ_OK || !x) {
        explainer_abandon(x);
        return NULL;
    }
    lz_explanation *shown = explainer_finish(x);
    if (!shown)
        error_report(error_out_of_memory());
    return shown;
}

/* ---- Arrays ---- */

static void nodes_explain(explainer *x, call *c, size_t count, node *const *nodes)
{
    capture t = {0};
    if (call_capture(c, &t, count, nodes) && t.items.count > 0)
        explainer_add(x, c, &t);
    capture_free(&t);
}

lz_explanation *lz_explain_at(lz_site site, const char *spelling, size_t count,
                              const lz_binding *arrays)
{
    bool all_arrays = arrays && count > 0;
    for (size_t i = 0; all_arrays && i < count; i++)
        all_arrays = arrays[i].value.kind == LZ_OPERAND_ARRAY;
    if (!all_arrays) {
        error_report(error_new(LZ_ERROR_ARGUMENT, "%s%sexplain: it takes one or more arrays",
                               site ? site : "", site ? ": " : ""));
        return NULL;
    }
    call c;
    call_begin_on(&c, site, "explain", arrays[0].value.as.array);
    for (size_t i = 1; i < count; i++)
        call_node(&c, arrays[i].value.as.array);
    explainer *x = explainer_for(&c);
    spelling = spelling ? spelling : "";
    for (size_t i = 0; x && i < count; i++) {
        span word = spelling_take_name(&spelling);
        if (arrays[i].name || word.length == 0)
            word = span_of(arrays[i].name ? arrays[i].name : result_name);
        label_wish(x, c.held[i], word.bytes, word.length);
    }
    if (x)
        nodes_explain(x, &c, c.held_count, c.held);
    return explainer_conclude(x, &c);
}

/* ---- Programs ---- */

typedef struct spectator {
    plan_observer observer; /* first, so that it leads to the rest */
    watcher watcher;
    explainer *x;
    pthread_t thread; /* others may be planning on the same context */
} spectator;

static void plan_watch(plan_observer *self, call *c, const capture *t, const plan *made)
{
    (void)made;
    spectator *watching = (spectator *)self;
    if (pthread_equal(watching->thread, pthread_self()))
        explainer_add(watching->x, c, t);
}

static void operand_label(explainer *x, const char *name, lz_operand operand)
{
    if (!name || operand.kind != LZ_OPERAND_ARRAY || lz_status_of(operand.as.array) != LZ_OK)
        return;
    call c;
    label_wish(x, call_begin_on_masked(&c, NULL, "explain", operand.as.array), name, strlen(name));
    call_finish_status(&c);
}

static void assignment_watch(watcher *self, const char *name, const value *assigned)
{
    spectator *watching = (spectator *)((char *)self - offsetof(spectator, watcher));
    if (assigned->kind == VALUE_ARRAY)
        operand_label(watching->x, name, assigned->operand);
}

/* Makes the observer the context's observer, and returns whether it has become that. */
static bool spectator_start(spectator *watching, lz_site site, lz_context *context)
{
    call c;
    if (call_begin(&c, site, "explain", context) && !c.graph->plan_only)
        call_fail(&c, LZ_ERROR_ARGUMENT, "a program needs a context with the option plan_only");
    if (!c.failure && runtime_of(c.graph)->observer)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the context is explaining or warming another program");
    *watching = (spectator){{plan_watch}, {assignment_watch}, explainer_for(&c), pthread_self()};
    if (watching->x) {
        runtime_of(c.graph)->observer = &watching->observer;
        c.graph->guesses.taken = 0;
    }
    return call_finish_status(&c) == LZ_OK && watching->x;
}

/* The caller's scope is left as it was. */
static lz_status program_rehearse(spectator *watching, application *request,
                                  const lz_program *program)
{
    for (size_t i = 0; i < request->input_count; i++) {
        lz_operand input = request->inputs[i].value;
        if (input.kind == LZ_OPERAND_ARRAY && lz_context_of(input.as.array) == request->context)
            operand_label(watching->x, request->inputs[i].name, input);
    }
    request->watching = &watching->watcher;
    request->results = calloc(request->result_count + 1, sizeof(lz_array));
    if (!request->results)
        return error_report(error_out_of_memory());
    lz_scope scope = lz_enter_at(request->site, request->context);
    lz_status status = application_run(request, program, NULL);
    for (size_t i = 0; status == LZ_OK && i < request->result_count; i++)
        operand_label(watching->x, result_name, lz_operand_array(request->results[i]));
    if (status == LZ_OK)
        status = lz_eval_at(request->site, request->result_count, request->results);
    lz_leave_at(request->site, scope);
    free(request->results);
    return status;
}

lz_explanation *lz_explain_program_at(lz_site site, lz_context *context, const lz_program *program,
                                      size_t input_count, const lz_binding *inputs,
                                      size_t result_count, const char *const *names)
{
    application request = {site,         "explain", context, input_count, inputs,
                           result_count, names,     NULL,    NULL};
    if (!program || (!inputs && input_count > 0)) {
        application_refuse(&request, "the program or the list of inputs is NULL");
        return NULL;
    }
    spectator watching;
    if (!spectator_start(&watching, site, context))
        return NULL;
    lz_status status = program_rehearse(&watching, &request, program);
    call c;
    if (call_begin(&c, site, "explain", context)) {
        runtime_of(c.graph)->observer = NULL;
        watching.x->guessed = c.graph->guesses.taken > 0;
    }
    if (status == LZ_OK)
        return explainer_conclude(watching.x, &c);
    if (watching.x->guessed && (status == LZ_ERROR_SHAPE || status == LZ_ERROR_INDEX))
        call_fail_with(
            &c,
            error_new(status,
                      "%s\nA size that depends on data was guessed, so the program may still run.",
                      lz_last_error()));
    labels_release(watching.x, c.graph);
    call_finish_status(&c);
    explainer_abandon(watching.x);
    return NULL;
}
