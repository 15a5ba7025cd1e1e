/* Opening and closing contexts, and the public questions about them. */
#include "runtime/open.h"

#include "jit/graph/origins.h"
#include "jit/graph/sweep.h"
#include "jit/graph/thread.h"
#include "jit/user/routines.h"
#include "runtime/caching/plans.h"
#include "runtime/caching/program.h"
#include "runtime/context/log.h"
#include "runtime/evaluation/evaluate.h"
#include "runtime/evaluation/exchange.h"
#include "runtime/evaluation/interpret.h"
#include "runtime/evaluation/rehearsal.h"
#include "runtime/evaluation/rounds.h"
#include "runtime/evaluation/tables.h"
#include "runtime/evaluation/tiers.h"
#include "runtime/memory/faults.h"
#include "runtime/memory/loan.h"
#include "runtime/memory/pinned.h"
#include "runtime/memory/pool.h"
#include "runtime/memory/reads.h"
#include "runtime/memory/transfer.h"
#include "runtime/profile/probe.h"
#include "runtime/record/recorder.h"
#include "runtime/system/options.h"
#include "support/driver_call.h"

#include <string.h>

const char *lz_version(void)
{
    return LZ_STRING_(LZ_VERSION_MAJOR) "." LZ_STRING_(LZ_VERSION_MINOR) "." LZ_STRING_(
        LZ_VERSION_PATCH);
}

/* ---- Opening and closing ---- */

typedef struct opening {
    runtime *cx;
    opencl_objects given;
    cl_int code;
} opening;

/* Some drivers start their threads only now. */
static void objects_open(void *argument)
{
    opening *asked = argument;
    runtime *cx = asked->cx;
    opencl_objects given = asked->given;
    cl_int code = CL_SUCCESS;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)cx->device.platform, 0};
    cl_command_queue_properties timing = cx->options.profile ? CL_QUEUE_PROFILING_ENABLE : 0;
    if (!given.context)
        cx->opencl = clCreateContext(properties, 1, &cx->device.id, NULL, NULL, &code);
    else if ((code = clRetainContext(given.context)) == CL_SUCCESS)
        cx->opencl = given.context;
    if (code == CL_SUCCESS && !given.queue)
        cx->queue = clCreateCommandQueue(cx->opencl, cx->device.id, timing, &code);
    else if (code == CL_SUCCESS && (code = clRetainCommandQueue(given.queue)) == CL_SUCCESS)
        cx->queue = given.queue;
    asked->code = code;
}

static error *queue_start(runtime *cx, opencl_objects given)
{
    opening asked = {cx, given, CL_SUCCESS};
    driver_call(objects_open, &asked);
    cl_int code = asked.code;
    if (code != CL_SUCCESS)
        return error_new(opencl_status(code), "open: the driver failed to open %s: %s (%d)",
                         cx->device.name, opencl_code_name(code), code);
    process_note_driver(cx->device.id);
    queue_watch_start(&cx->watch, cx->queue);
    log_now(cx, LZ_LOG_INFO, "opened %s (%s)", cx->device.name, cx->device.platform_name);
    return NULL;
}

/* The sweep comes first, since it may spare a lease its copy. */
static void context_tidy(call *c)
{
    if (sweep_is_due(c->graph))
        sweep_run(c);
    leases_settle(c);
}

static error *context_start(runtime *cx, const lz_options *options, opencl_objects given)
{
    graph_set_math(&cx->graph, options->math);
    cx->graph.plan_only = options->plan_only;
    cx->graph.work_limit = options->work_limit;
    cx->graph.memory_limit = options->memory_limit;
    cx->graph.backend = (backend){options->plan_only ? context_rehearse : context_evaluate,
                                  context_evaluate_apart,
                                  context_read,
                                  buffer_release_for_graph,
                                  lease_expire,
                                  context_tidy,
                                  interrupts_count};
    const char *form = options->kernel_form;
    if (!given.device && options->device && strcmp(options->device, "none") == 0) {
        cx->graph.limits = (device_limits){.gpu_form = form && strcmp(form, "gpu") == 0,
                                           .doubles = true,
                                           .long_atomics = true,
                                           .vector_bytes = 16,
                                           .compute_units = 1,
                                           .max_local_size = 256,
                                           .local_bytes = 32768,
                                           .parameter_bytes = 1024};
        return NULL;
    }
    error *failure = given.device ? device_adopt(given.device, &cx->device)
                                  : device_choose(options->device, &cx->device);
    if (failure)
        return failure;
    if (cx->device.lack)
        return error_new(LZ_ERROR_UNSUPPORTED, "open: Lazuli needs %s, which %s (%s) lacks",
                         cx->device.lack, cx->device.name, cx->device.platform_name);
    bool gpu_form = form ? strcmp(form, "gpu") == 0 : (cx->device.type & CL_DEVICE_TYPE_GPU) != 0;
    cx->graph.limits = device_limits_of(&cx->device, gpu_form);
    tiers_open(cx);
    return queue_start(cx, given);
}

static void context_destroy(runtime *cx)
{
    if (cx->queue)
        clFinish(cx->queue);
    profiler_close(cx);
    programs_stop(cx);
    reads_free(cx);
    graph_clear(&cx->graph);
    routines_free(cx->graph.routines);
    pinned_free_all(cx);
    plans_free(cx);
    interpreter_free(cx);
    programs_free(cx);
    faults_free(&cx->faults);
    tables_free(cx);
    exchange_free(&cx->exchange);
    pool_trim(cx, 0);
    capture_free(&cx->capture);
    list_free(&cx->slots);
    if (cx->pace)
        clReleaseEvent(cx->pace);
    queue_watch_end(&cx->watch);
    if (cx->queue)
        clReleaseCommandQueue(cx->queue);
    if (cx->opencl)
        clReleaseContext(cx->opencl);
    device_release(&cx->device);
    recorder_close(cx->recorder);
    options_free(&cx->options);
    if (cx->graph.origins)
        origins_free(cx->graph.origins);
    free(cx->graph.origins);
    free(cx);
}

lz_context *context_open(const lz_options *options, opencl_objects given)
{
    runtime *cx = calloc(1, sizeof *cx);
    error *failure = cx ? options_resolve(options, &cx->options) : error_out_of_memory();
    if (cx && !failure)
        failure = context_start(cx, &cx->options, given);
    if (cx && !failure)
        failure = programs_open(cx, given.device != NULL);
    /* Warming plans for sizes that no program has used, so it ignores LAZULI_RECORD. */
    if (cx && !failure && cx->options.record && (!cx->options.plan_only || options->record))
        failure = recorder_open(cx->options.record, &cx->recorder);
    if (cx && !failure)
        failure = profiler_open(cx);
    /* Explanations name call sites. A profiler has a table of its own, and takes it away again. */
    if (cx && !failure && cx->options.plan_only && !cx->graph.origins) {
        cx->graph.origins = calloc(1, sizeof(origin_table));
        failure = cx->graph.origins ? NULL : error_out_of_memory();
    }
    if (cx && !failure && graph_register(&cx->graph)) {
        profiler_watch_exit(cx);
        return token_context(cx->graph.token);
    }
    if (cx)
        context_destroy(cx);
    error_report(failure ? failure
                         : error_new(LZ_ERROR_LIMIT, "open: too many contexts are open at once"));
    return NULL;
}

lz_context *lz_open(const lz_options *options)
{
    return context_open(options, (opencl_objects){0});
}

void lz_close(lz_context *context)
{
    graph *g = graph_unregister(token_of(context));
    if (!g)
        return;
    thread_forget_scopes(thread_current(), g->token, 0);
    context_destroy(runtime_of(g));
}

/* ---- Freezing ---- */

static lz_status frozen_set(lz_site site, const char *name, lz_context *context, bool frozen)
{
    call c;
    if (call_begin(&c, site, name, context)) {
        if (frozen)
            programs_complete_all(&c);
        runtime_of(c.graph)->frozen = frozen;
    }
    return call_finish_status(&c);
}

lz_status lz_freeze_at(lz_site site, lz_context *context)
{
    return frozen_set(site, "freeze", context, true);
}

lz_status lz_thaw_at(lz_site site, lz_context *context)
{
    return frozen_set(site, "thaw", context, false);
}

/* ---- Questions ---- */

lz_status lz_sync_at(lz_site site, lz_context *context)
{
    call c;
    if (call_begin(&c, site, "sync", context))
        call_await_queue(&c);
    return call_finish_status(&c);
}

const char *lz_device_name(lz_context *context)
{
    graph *g = graph_lock(token_of(context));
    if (!g)
        return "";
    const char *name = runtime_of(g)->device.name;
    graph_unlock(g);
    return name;
}

bool lz_has_gpu_form(lz_context *context)
{
    graph *g = graph_lock(token_of(context));
    if (!g)
        return false;
    bool gpu_form = g->limits.gpu_form;
    graph_unlock(g);
    return gpu_form;
}

bool lz_device_is_gpu(lz_context *context)
{
    graph *g = graph_lock(token_of(context));
    if (!g)
        return false;
    bool gpu = runtime_of(g)->device.type & CL_DEVICE_TYPE_GPU;
    graph_unlock(g);
    return gpu;
}

uint64_t lz_counter_value(lz_context *context, lz_counter counter)
{
    graph *g = graph_lock(token_of(context));
    if (!g)
        return 0;
    programs_settle(runtime_of(g));
    uint64_t count = (unsigned)counter < COUNTER_COUNT ? runtime_of(g)->counters[counter] : 0;
    graph_unlock(g);
    return count;
}
