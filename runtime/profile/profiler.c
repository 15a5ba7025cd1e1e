/* The profiler's life, and the public calls on a context. */
#include "runtime/profile/profiler.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* ---- The archive ---- */

void *archive_allocate(archive *kept, size_t size)
{
    void *block = calloc(size + 1, 1);
    if (!block || !list_push(&kept->blocks, block)) {
        free(block);
        return NULL;
    }
    kept->bytes += size;
    return block;
}

const char *archive_text(archive *kept, const char *string)
{
    char *copy = archive_allocate(kept, strlen(string) + 1);
    return copy ? memcpy(copy, string, strlen(string) + 1) : NULL;
}

const char *archive_excerpt(archive *kept, const origin *from)
{
    const char *copy = from->excerpt ? archive_text(kept, from->excerpt) : NULL;
    return copy ? copy : "";
}

void archive_release(archive *kept)
{
    if (!kept || atomic_fetch_sub(&kept->references, 1) > 1)
        return;
    for (size_t i = 0; i < kept->blocks.count; i++)
        free(kept->blocks.items[i]);
    list_free(&kept->blocks);
    origins_free(&kept->origins);
    free(kept);
}

/* ---- Opening and closing ---- */

static const char *label_default(const profiler *self)
{
    static const char *const ranks[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"};
    const char *rank = NULL;
    for (size_t i = 0; i < COUNT_OF(ranks) && !rank; i++)
        rank = getenv(ranks[i]); /* NOLINT(concurrency-mt-unsafe) */
    char label[32];
    if (rank)
        (void)snprintf(label, sizeof label, "rank %.20s", rank);
    else
        (void)snprintf(label, sizeof label, "process %ld", (long)self->process);
    return archive_text(self->kept, label);
}

static bool queue_is_timed(cl_command_queue queue)
{
    cl_command_queue_properties properties = 0;
    if (queue)
        clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    return (properties & CL_QUEUE_PROFILING_ENABLE) != 0;
}

error *profiler_open(runtime *cx)
{
    if (!cx->options.profile)
        return NULL;
    profiler *self = cx->profiler = calloc(1, sizeof *self);
    if (self) {
        self->file = -1;
        self->kept = calloc(1, sizeof *self->kept);
    }
    if (!self || !self->kept)
        return error_out_of_memory();
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    self->opened = clock_now();
    self->opened_unix = (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
    self->process = getpid();
    self->timed = queue_is_timed(cx->queue);
    atomic_init(&self->kept->references, 1);
    cx->graph.origins = &self->kept->origins;
    self->label = label_default(self);
    if (!self->label)
        return error_out_of_memory();
    /* A context that runs nothing must not push a real one's profile aside. */
    bool runs = cx->queue && !cx->options.plan_only;
    return runs && strcmp(cx->options.profile, LZ_PROFILE_IN_MEMORY) != 0 ? output_prepare(cx)
                                                                          : NULL;
}

void profiler_close(runtime *cx)
{
    profiler *self = cx->profiler;
    if (!self)
        return;
    timeline_collect(self);
    output_finish(cx);
    profiled_plans_trim(self, 0);
    list_free(&self->kernels);
    list_free(&self->transfers);
    list_free(&self->traces);
    archive_release(self->kept);
    free(self);
    cx->profiler = NULL;
    cx->graph.origins = NULL;
}

/* ---- The public calls ---- */

/* The context's profiler, once its queue has finished; or NULL. */
static profiler *call_begin_idle(call *c, lz_site site, const char *name, lz_context *context)
{
    profiler *self = call_begin(c, site, name, context) ? runtime_of(c->graph)->profiler : NULL;
    if (!self || !call_await_queue(c))
        return NULL;
    timeline_collect(self);
    return self;
}

lz_profile *lz_profile_take_at(lz_site site, lz_context *context)
{
    call c;
    if (!call_begin_idle(&c, site, "profile_take", context))
        call_fail(
            &c, LZ_ERROR_ARGUMENT,
            "the context keeps no profile; open it with lz_options.profile or LAZULI_PROFILE");
    lz_profile *profile = c.failure ? NULL : snapshot_take(runtime_of(c.graph));
    if (!profile)
        call_fail_with(&c, error_out_of_memory());
    call_finish_status(&c);
    return profile;
}

lz_status lz_profile_restart_at(lz_site site, lz_context *context)
{
    call c;
    profiler *self = call_begin_idle(&c, site, "profile_restart", context);
    if (self) {
        timeline_restart(self);
        memset(self->seen, 0, sizeof self->seen);
    }
    return call_finish_status(&c);
}

lz_status lz_profile_label_at(lz_site site, lz_context *context, const char *label)
{
    call c;
    profiler *self =
        call_begin(&c, site, "profile_label", context) ? runtime_of(c.graph)->profiler : NULL;
    if (!label) {
        call_fail(&c, LZ_ERROR_ARGUMENT, "the label is NULL");
    } else if (self && strcmp(label, self->label) != 0) {
        const char *copy = archive_text(self->kept, label);
        if (copy)
            self->label = copy;
        else
            call_fail_with(&c, error_out_of_memory());
    }
    return call_finish_status(&c);
}
