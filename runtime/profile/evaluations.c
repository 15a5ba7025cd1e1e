/* Ties an evaluation's steps to kernel records, and counts what it took to make them ready.
 *
 * A plan serves every capture with its key, whichever lines built the graph. So what the profiler
 * knows of one is remembered by the key and the origins together. */
#include "runtime/caching/tunings.h"
#include "runtime/profile/profiler.h"

#include "jit/base/numbers.h"
#include "runtime/caching/program.h"

enum {
    REMEMBERED_BYTES = 8 << 20
};

/* ---- Plans ---- */

void profiled_plan_release(profiled_plan *profiled)
{
    if (profiled && --profiled->references == 0)
        free(profiled);
}

void profiled_plans_trim(profiler *self, size_t bytes)
{
    while (self->plan_bytes > bytes) {
        profiled_plan *oldest = (profiled_plan *)self->plans.oldest;
        table_remove(&self->plans, &oldest->link);
        self->plan_bytes -= oldest->bytes;
        profiled_plan_release(oldest);
    }
}

/* A driver that refuses a size of work-group lowers the limit, and the capture then has another
 * plan. */
static XXH128_hash_t capture_key(const capture *t, const device_limits *limits,
                                 const cache_entry *tuned)
{
    uint64_t seed = (uint64_t)limits->max_local_size;
    if (tuned)
        seed = hash_step(seed, XXH3_64bits(tuned->is.binary, tuned->is.binary_size));
    for (size_t i = 0; i < t->items.count; i++) {
        const node *n = t->items.items[i].source;
        seed = hash_step(seed, n->kind == NODE_BUFFER ? 1 : n->origin + 1);
    }
    return XXH3_128bits_withSeed(t->key.items, t->key.count * sizeof(uint64_t), seed);
}

static bool step_profile(call *c, profiled_plan *profiled, const plan *made,
                         const step_summary *summary, uint32_t number)
{
    const plan_step *step = &made->steps.items[number];
    if (!step->description && !step->launch)
        return true;
    for (size_t i = 0; i < summary->positions.count; i++) {
        launch_facts **first = &profiled->computed_by[summary->positions.items[i]];
        *first = *first ? *first : &profiled->steps[number];
    }
    profiled->steps[number] =
        (launch_facts){.kernel = kernel_record_for(c, made->function, step, summary),
                       .bytes_read = summary->bytes_read,
                       .bytes_written = summary->bytes_written,
                       .unfused_bytes = summary->unfused_bytes,
                       .operations = summary->operations,
                       .cost = summary->cost};
    return profiled->steps[number].kernel != NULL;
}

/* Plans again, to get the summaries that an ordinary plan does without. It starts from the capture,
 * since the passes would change their own result. */
static profiled_plan *profiled_plan_create(call *c, const ready_plan *ready)
{
    const plan *made = ready->made;
    error *failure = NULL;
    ir_target target = target_tuned(c, ready->tuning, &(tuning){0});
    const ir_function *f = capture_function(&runtime_of(c->graph)->capture, &failure);
    plan *twin = f ? plan_create_summarised(f, &target, &failure) : NULL;
    ir_release(f);
    size_t count = made->steps.count, bytes = sizeof(profiled_plan) + count * sizeof(launch_facts) +
                                              made->function->instructions.count * sizeof(void *);
    profiled_plan *profiled = twin ? calloc(1, bytes) : NULL;
    bool sound = profiled != NULL;
    if (sound) {
        profiled->references = 1;
        profiled->bytes = bytes;
        profiled->step_count = count;
        profiled->computed_by = (launch_facts **)(profiled->steps + count);
    }
    for (uint32_t i = 0; sound && i < count && i < twin->summary_count; i++)
        sound = step_profile(c, profiled, made, &twin->summaries[i], i);
    plan_destroy(twin);
    if (sound)
        return profiled;
    free(profiled);
    call_fail_with(c, failure ? failure : error_out_of_memory());
    return NULL;
}

static profiled_plan *profiled_plan_for(call *c, const ready_plan *ready)
{
    runtime *cx = runtime_of(c->graph);
    profiler *self = cx->profiler;
    XXH128_hash_t key = capture_key(&cx->capture, &cx->graph.limits, ready->tuning);
    profiled_plan *found = (profiled_plan *)table_find(&self->plans, &key, sizeof key);
    if (!found) {
        found = profiled_plan_create(c, ready);
        if (!found)
            return NULL;
        profiled_plans_trim(self, REMEMBERED_BYTES);
        found->key = key;
        table_add(&self->plans, &found->link, &found->key, sizeof key);
        self->plan_bytes += found->bytes;
    }
    found->references++;
    return found;
}

/* ---- Programs ---- */

/* Compares the kernel with those that the same lines needed before, and takes the closest. */
static lz_rebuild_cause rebuild_cause(const profiler *self, const kernel_record *record)
{
    if (record->made_in > 0)
        return record->totals.line_count > 0 ? LZ_REBUILD_EVICTED : LZ_REBUILD_NONE;
    lz_rebuild_cause cause = LZ_REBUILD_NONE;
    for (size_t i = 0; record->family != 0 && i < self->kernels.count; i++) {
        const kernel_record *other = self->kernels.items[i];
        if (other->family != record->family || other->made_in == 0 ||
            other->made_in == self->evaluations)
            continue;
        lz_rebuild_cause difference = other->structure != record->structure ? LZ_REBUILD_GRAPH
                                      : other->types != record->types       ? LZ_REBUILD_TYPES
                                                                            : LZ_REBUILD_SIZES;
        cause = cause == LZ_REBUILD_NONE || difference < cause ? difference : cause;
    }
    return cause;
}

/* Until then, what its job writes is another thread's. */
static bool program_is_built(const program *made)
{
    return made && made->settled && made->entry;
}

/* What making the program took, if that is known and has not been counted. */
static uint64_t program_uncounted_ns(const program *made)
{
    bool due = program_is_built(made) && !made->profiled;
    return due ? made->emit_ns + made->load_ns + made->build_ns : 0;
}

static uint64_t entry_bytes(const runtime *cx, cl_kernel entry, cl_kernel_work_group_info which)
{
    cl_ulong bytes = 0;
    clGetKernelWorkGroupInfo(entry, cx->device.id, which, sizeof bytes, &bytes, NULL);
    return bytes;
}

/* Of the records that share a program, the first to find it built counts the making of it. */
static void program_count(runtime *cx, kernel_record *record, program *made, uint64_t *at)
{
    profiler *self = cx->profiler;
    lz_profile_kernel *k = &record->totals;
    record->awaits_program = false;
    if (k->cache_level == LZ_FROM_NOWHERE) {
        k->cache_level = LZ_FROM_MEMORY;
        k->local_bytes = entry_bytes(cx, made->entry, CL_KERNEL_LOCAL_MEM_SIZE);
        k->private_bytes = entry_bytes(cx, made->entry, CL_KERNEL_PRIVATE_MEM_SIZE);
    }
    if (made->profiled)
        return;
    made->profiled = true;
    if (k->programs++ == 0)
        k->cache_level = made->level == LEVEL_BUNDLE ? LZ_FROM_BUNDLE
                         : made->level == LEVEL_DISK ? LZ_FROM_DISK
                                                     : LZ_FROM_COMPILER;
    k->emit_ns += made->emit_ns;
    k->load_ns += made->load_ns;
    k->build_ns += made->build_ns;
    timeline_add_host(self, LZ_PROFILE_EMIT, record, at, made->emit_ns);
    timeline_add_host(self, LZ_PROFILE_LOAD, record, at, made->load_ns);
    timeline_add_host(self, LZ_PROFILE_BUILD, record, at, made->build_ns);
}

/* Only durations are known, so the timeline has them one after another from `began`; or, if some
 * were spent in the background before that, up to the present. */
static uint64_t preparation_start(const profiler *self, uint64_t total, uint64_t began)
{
    if (total == 0)
        return began;
    int64_t latest = (int64_t)(clock_now() - total);
    return (uint64_t)greatest(least((int64_t)began, latest), (int64_t)self->opened);
}

void program_count_late(runtime *cx, kernel_record *record, program *made, uint64_t began)
{
    if (!program_is_built(made))
        return;
    uint64_t at = preparation_start(cx->profiler, program_uncounted_ns(made), began);
    program_count(cx, record, made, &at);
}

/* Returns whether the lines had a program before, so that this one is a rebuild. */
static bool rebuild_count(const profiler *self, kernel_record *record, uint64_t began)
{
    lz_rebuild_cause cause = rebuild_cause(self, record);
    if (cause == LZ_REBUILD_NONE)
        return false;
    record->totals.rebuild_cause = cause;
    record->totals.rebuilds++;
    record->totals.rebuild_ns += clock_now() - began;
    return true;
}

/* The need for a program is judged when it arises, since those of one evaluation may be built at
 * different times, or never. */
static void preparation_count(runtime *cx, ready_plan *ready, const profiled_plan *profiled,
                              uint64_t began)
{
    profiler *self = cx->profiler;
    uint64_t total = ready->plan_ns;
    for (size_t i = 0; i < ready->made->steps.count; i++)
        total += program_uncounted_ns(ready->made->steps.items[i].program);
    uint64_t at = preparation_start(self, total, began);
    bool blamed = false; /* an evaluation is one rebuild, however many kernels it has */
    for (size_t i = 0; i < ready->made->steps.count; i++) {
        kernel_record *record = profiled->steps[i].kernel;
        program *made = ready->made->steps.items[i].program;
        if (!record)
            continue;
        record->totals.plan_ns += ready->plan_ns;
        timeline_add_host(self, LZ_PROFILE_PLAN, record, &at, ready->plan_ns);
        ready->plan_ns = 0;
        if (made && !made->profiled && !record->awaits_program) {
            blamed = blamed || rebuild_count(self, record, began);
            record->made_in = self->evaluations;
            record->awaits_program = true;
        }
        if (program_is_built(made))
            program_count(cx, record, made, &at);
    }
}

profiled_plan *probe_evaluation(call *c, const probe *p, ready_plan *ready)
{
    runtime *cx = runtime_of(c->graph);
    profiler *self = cx->profiler;
    profiled_plan *profiled = profiled_plan_for(c, ready);
    if (!profiled)
        return NULL;
    self->evaluations++;
    preparation_count(cx, ready, profiled, p->began);
    uint32_t repeated = repeat_find(self, &cx->capture, ready->made->function);
    const launch_facts *step = repeated != PLAN_NONE ? profiled->computed_by[repeated] : NULL;
    kernel_record *record = step ? step->kernel : NULL;
    if (record && record->totals.repeats++ == 0) {
        const node *value = capture_node(&cx->capture, ir_at(ready->made->function, repeated));
        record->totals.repeated_site = origin_at(&self->kept->origins, value->origin)->site;
        record->totals.repeated_percent = repeat_percent(self, ready->made->function, repeated);
    }
    round_note(c, ready->made->function, profiled, p->began);
    return profiled;
}
