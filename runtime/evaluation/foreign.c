#include "runtime/evaluation/foreign.h"

#include "jit/ir/routine.h"
#include "runtime/context/context.h"
#include "runtime/context/linker.h"
#include "runtime/memory/loan.h"
#include "runtime/system/process.h"

#include <string.h>

/* `memories` has the outputs' buffers and then the inputs', or is NULL. */
static bool callback_run(call *c, const user_launch *launch,
                         lz_status (*callback)(lz_foreign_job *), const cl_mem *memories,
                         bool any_size)
{
    runtime *cx = runtime_of(c->graph);
    lz_foreign_array arrays[LZ_MAX_LAUNCH_OPERANDS];
    for (size_t i = 0; i < launch->output_count + launch->argument_count; i++)
        arrays[i] =
            (lz_foreign_array){memories ? memories[i] : NULL, (lz_dtype)launch->outputs[i].dtype,
                               launch->outputs[i].shape};
    lz_foreign_job job = {.size = sizeof job,
                          .context = token_context(c->graph->token),
                          .opencl_context = cx->opencl,
                          .device = cx->device.id,
                          .queue = cx->queue,
                          .data = launch->foreign->data,
                          .parameters = launch_parameters(launch),
                          .parameter_bytes = launch->parameter_bytes,
                          .input_count = launch->argument_count,
                          .output_count = launch->output_count,
                          .inputs = arrays + launch->output_count,
                          .outputs = arrays,
                          .any_size = any_size};
    call_fail_for(c, process_check_compilers());
    if (c->failure)
        return false;
    graph_pause(c->graph);
    bool heeded = linker_wait_begin(cx);
    lz_status status = callback(&job);
    linker_wait_end(heeded, cx->queue);
    graph_resume(c->graph);
    if (status != LZ_OK)
        call_fail(c, status_as_failure(status), "%s: %.*s", launch->foreign->name,
                  (int)sizeof job.message,
                  job.message[0] ? job.message : "the foreign call failed");
    return !c->failure;
}

bool foreign_prepare(call *c, const user_launch *launch, bool any_size)
{
    if (c->failure || !launch->foreign->prepare)
        return !c->failure;
    return call_check_device(c) &&
           callback_run(c, launch, launch->foreign->prepare, NULL, any_size);
}

bool lz_needs_warmable_code(lz_context *context)
{
    graph *g = graph_lock(token_of(context));
    if (!g)
        return false;
    bool needs = g->plan_only || runtime_of(g)->options.no_compile || runtime_of(g)->recorder;
    graph_unlock(g);
    return needs;
}

bool foreign_run(call *c, const plan_step *step, buffer *const *slots)
{
    runtime *cx = runtime_of(c->graph);
    cl_mem memories[MAX_LISTED_OPERANDS] = {NULL};
    loan *used[MAX_LISTED_OPERANDS] = {NULL};
    for (size_t i = 0; i < step->slots.count; i++) {
        const buffer *memory = slots[step->slots.items[i]];
        memories[i] = memory ? memory->memory : NULL;
        used[i] = loan_use(memory);
    }
    /* An evaluation that starts meanwhile must not use the memory of our slots. */
    __typeof__(cx->slots) own = cx->slots;
    memset(&cx->slots, 0, sizeof cx->slots);
    if (callback_run(c, step->launch, step->launch->foreign->run, memories, false)) {
        cx->counters[LZ_KERNEL_LAUNCHES]++;
        cx->unflushed++;
    }
    list_free(&cx->slots);
    cx->slots = own;
    for (size_t i = 0; i < step->slots.count; i++)
        loan_use_end(used[i]);
    return !c->failure;
}
