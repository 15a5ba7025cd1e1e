/* From OpenCL's events to totals and a timeline.
 *
 * A command has its times only once it has finished, so commands wait in a ring. Each evaluation
 * collects a few older ones after it has sent its own to the device, which is busy meanwhile. */
#include "lazuli/devices.h"
#include "runtime/profile/profiler.h"

#include "jit/base/numbers.h"

enum {
    COLLECT_LAG = 16,
    COLLECT_EACH = 8,
    PINNABLE_BYTES = 256 << 10,        /* a smaller transfer's time is mostly its latency */
    BACKLOG = PENDING_COMMANDS * 3 / 4 /* from which each new command collects too */
};

static void timeline_add(profiler *self, const lz_profile_event *event)
{
    self->timeline[self->event_count++ % TIMELINE_EVENTS] = *event;
}

void timeline_add_host(profiler *self, lz_profile_kind kind, const kernel_record *owner,
                       uint64_t *at, uint64_t duration)
{
    uint64_t start = *at - self->opened;
    *at += duration;
    if (duration > 0)
        timeline_add(self, &(lz_profile_event){kind, owner->index, start, start, start,
                                               start + duration, 0, 0, "", false});
}

/* ---- Times ---- */

static int64_t event_time(cl_event event, cl_profiling_info which)
{
    cl_ulong time = 0;
    clGetEventProfilingInfo(event, which, sizeof time, &time, NULL);
    return (int64_t)time;
}

/* Without a read, the host would have worked on while the device did. So the read costs its round
 * trip, and the lesser of the host's wait before it and the device's after it. */
static void idleness_count(profiler *self, const pending_command *command, int64_t start)
{
    int64_t free_from = (int64_t)self->device_free;
    if (command->loops)
        command->launch.kernel->totals.loop_idle_ns += (uint64_t)(start - free_from);
    stall *latest = &self->stalled;
    if (latest->totals)
        latest->totals->stall_ns += (uint64_t)clamped(start - latest->returned, 0, latest->waited);
    latest->totals = NULL;
    if (!command->stalls)
        return;
    int64_t began = (int64_t)(command->taken.began - self->opened);
    int64_t returned = (int64_t)(command->returned - self->opened);
    *latest = (stall){&self->transfers.items[command->event.index]->totals, returned,
                      clamped(free_from - began, 0, returned - began)};
    latest->totals->stall_ns += (uint64_t)(returned - began - latest->waited);
}

static void command_time(profiler *self, pending_command *command)
{
    cl_event last = command->taken.event, opening = command->taken.opening;
    cl_event first = opening ? opening : last;
    int64_t queued = event_time(first, CL_PROFILING_COMMAND_QUEUED);
    int64_t submitted = greatest(event_time(first, CL_PROFILING_COMMAND_SUBMIT), queued);
    int64_t start =
        event_time(first, opening ? CL_PROFILING_COMMAND_END : CL_PROFILING_COMMAND_START);
    int64_t duration = greatest(event_time(last, CL_PROFILING_COMMAND_END) - start, 0);
    /* The command was queued while the host was in the call, which bounds how the clocks differ. */
    int64_t began = (int64_t)(command->taken.began - self->opened);
    int64_t returned = (int64_t)(command->returned - self->opened);
    bool known = self->commands_collected > 0;
    self->clock_offset = known ? least(self->clock_offset, returned - queued) : INT64_MIN;
    self->clock_offset = greatest(self->clock_offset, began - queued);
    /* The queue runs in order, whatever a change of the offset suggests. */
    start = greatest(greatest(start, submitted) + self->clock_offset, (int64_t)self->device_free);
    idleness_count(self, command, start);
    command->event.queued_ns = (uint64_t)(queued + self->clock_offset);
    command->event.submitted_ns = (uint64_t)(submitted + self->clock_offset);
    command->event.start_ns = (uint64_t)start;
    command->event.end_ns = self->device_free = (uint64_t)(start + duration);
}

/* ---- Totals ---- */

static void launch_count(lz_profile_kernel *totals, const pending_command *command)
{
    const launch_facts *launch = &command->launch;
    uint64_t duration = command->event.end_ns - command->event.start_ns;
    totals->launches++;
    totals->device_ns += duration;
    totals->bytes_read += launch->bytes_read;
    totals->bytes_written += launch->bytes_written;
    totals->unfused_bytes += launch->unfused_bytes;
    totals->operations += launch->operations;
    totals->cost += launch->cost;
    totals->global_size = command->taken.global_size;
    totals->local_size = command->taken.local_size;
    if (!command->taken.interpreted)
        return;
    totals->interpreted_launches++;
    totals->interpreted_ns += duration;
    totals->interpreted_bytes += launch->bytes_read + launch->bytes_written;
    totals->interpreted_operations += launch->operations;
    totals->interpreted_cost += launch->cost;
}

static void transfer_count(lz_profile_transfer *totals, const pending_command *command)
{
    const lz_profile_event *event = &command->event;
    totals->count++;
    totals->bytes += event->bytes;
    totals->device_ns += event->end_ns - event->start_ns;
    totals->wait_ns += command->returned - command->taken.began;
    totals->stalls += command->stalls;
    if (!command->taken.unpinned || event->bytes < PINNABLE_BYTES)
        return;
    totals->unpinned_count++;
    totals->unpinned_bytes += event->bytes;
    totals->unpinned_ns += event->end_ns - event->start_ns;
}

static void command_count(profiler *self, const pending_command *command)
{
    timeline_add(self, &command->event);
    if (command->launch.kernel)
        launch_count(&command->launch.kernel->totals, command);
    else
        transfer_count(&self->transfers.items[command->event.index]->totals, command);
}

static void probe_release(const probe *p)
{
    if (p->event)
        clReleaseEvent(p->event);
    if (p->opening)
        clReleaseEvent(p->opening);
}

/* Returns false if the oldest command has yet to finish. One that failed counts without a time. */
static bool command_collect(profiler *self, bool wait)
{
    pending_command *command = &self->pending[self->commands_collected % PENDING_COMMANDS];
    cl_int status = CL_INVALID_EVENT;
    if (wait)
        clWaitForEvents(1, &command->taken.event);
    clGetEventInfo(command->taken.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                   NULL);
    if (status > CL_COMPLETE && !wait)
        return false;
    if (status == CL_COMPLETE)
        command_time(self, command);
    cl_command_type type = 0;
    clGetEventInfo(command->taken.event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    const char *name = lz_opencl_command_name(type);
    command->event.command = name ? name : "";
    command_count(self, command);
    probe_release(&command->taken);
    self->commands_collected++;
    return true;
}

static void commands_collect(profiler *self, uint64_t leave, size_t most)
{
    for (size_t i = 0; i < most && self->commands_queued - self->commands_collected > leave; i++)
        if (!command_collect(self, false))
            break;
}

void timeline_collect(profiler *self)
{
    commands_collect(self, 0, PENDING_COMMANDS);
}

static void command_add(profiler *self, pending_command *command)
{
    lz_profile_event *event = &command->event;
    command->returned = clock_now();
    event->command = "";
    event->queued_ns = event->submitted_ns = event->start_ns = event->end_ns =
        command->taken.began - self->opened;
    if (!self->timed) {
        command_count(self, command);
        probe_release(&command->taken);
        return;
    }
    if (self->commands_queued - self->commands_collected == PENDING_COMMANDS)
        command_collect(self, true);
    self->pending[self->commands_queued++ % PENDING_COMMANDS] = *command;
    commands_collect(self, BACKLOG, 2);
}

/* ---- Probes ---- */

void probe_collect(runtime *cx)
{
    commands_collect(cx->profiler, COLLECT_LAG, COLLECT_EACH);
}

void probe_mark(const runtime *cx, const probe *p, cl_event *marker)
{
    if (p->on && clEnqueueMarkerWithWaitList(cx->queue, 0, NULL, marker) != CL_SUCCESS)
        *marker = NULL;
}

static launch_facts facts_repeat(launch_facts once, uint64_t rounds)
{
    return (launch_facts){.kernel = once.kernel,
                          .bytes_read = rounds > 0 ? once.bytes_read : 0,
                          .bytes_written = rounds > 0 ? once.bytes_written : 0,
                          .unfused_bytes = once.unfused_bytes * rounds,
                          .operations = once.operations * rounds,
                          .cost = once.cost * rounds};
}

void probe_launch(runtime *cx, const probe *p, const profiled_plan *profiled, size_t step,
                  int64_t rounds)
{
    if (!p->event) {
        probe_release(p);
        return;
    }
    launch_facts launch = facts_repeat(profiled->steps[step], (uint64_t)rounds);
    if (launch.kernel->awaits_program && !p->interpreted)
        program_count_late(cx, launch.kernel, p->program, p->began);
    cx->profiler->launches_unread++;
    command_add(cx->profiler,
                &(pending_command){.taken = *p,
                                   .event = {.kind = LZ_PROFILE_LAUNCH,
                                             .index = launch.kernel->index,
                                             .bytes = launch.bytes_read + launch.bytes_written,
                                             .global_size = p->global_size,
                                             .interpreted = p->interpreted},
                                   .launch = launch,
                                   .loops = profiled->loops});
}

static transfer_record *transfer_record_for(const call *c, profiler *self, lz_profile_kind kind)
{
    uint32_t number = origin_number(&self->kept->origins, c->site, c->name);
    uint64_t key = (uint64_t)number << 8 | kind;
    transfer_record *found = (transfer_record *)table_find(&self->transfer_table, &key, sizeof key);
    if (found)
        return found;
    found = archive_allocate(self->kept, sizeof *found);
    if (!found || !list_push(&self->transfers, found))
        return NULL;
    const origin *from = origin_at(&self->kept->origins, number);
    found->key = key;
    found->totals = (lz_profile_transfer){.site = from->site,
                                          .operation = from->operation,
                                          .kind = kind,
                                          .excerpt = archive_excerpt(self->kept, from)};
    found->index = (uint32_t)self->transfers.count - 1;
    table_add(&self->transfer_table, &found->link, &found->key, sizeof key);
    return found;
}

void probe_transfer(const call *c, const probe *p, lz_profile_kind kind, uint64_t bytes)
{
    if (!p->event)
        return;
    profiler *self = runtime_of(c->graph)->profiler;
    transfer_record *record = transfer_record_for(c, self, kind);
    /* The transfer is under way, so a lack of memory loses the record and does not fail
     * the call. */
    if (!record) {
        probe_release(p);
        return;
    }
    bool stalls = false;
    if (kind == LZ_PROFILE_READ) {
        stalls = !read_note(self, bytes) && p->blocks;
        record->totals.launches += self->launches_unread;
        self->launches_unread = 0;
    }
    lz_profile_event event = {.kind = kind, .index = record->index, .bytes = bytes};
    command_add(self, &(pending_command){.taken = *p, .event = event, .stalls = stalls});
}

/* ---- Restarting ---- */

static bool kind_restarts(lz_profile_kind kind)
{
    return kind == LZ_PROFILE_LAUNCH || kind == LZ_PROFILE_READ || kind == LZ_PROFILE_COPY;
}

void timeline_restart(profiler *self)
{
    uint64_t end = self->event_count;
    self->events_lost =
        end > TIMELINE_EVENTS + self->events_lost ? end - TIMELINE_EVENTS : self->events_lost;
    self->event_count = self->events_lost;
    for (uint64_t i = self->events_lost; i < end; i++) {
        lz_profile_event event = self->timeline[i % TIMELINE_EVENTS];
        if (!kind_restarts(event.kind))
            timeline_add(self, &event);
    }
    for (size_t i = 0; i < self->kernels.count; i++) {
        lz_profile_kernel *k = &self->kernels.items[i]->totals;
        k->launches = k->device_ns = k->bytes_read = k->bytes_written = k->unfused_bytes = 0;
        k->operations = k->cost = k->repeats = 0;
        k->interpreted_launches = k->interpreted_ns = k->interpreted_bytes = 0;
        k->interpreted_operations = k->interpreted_cost = 0;
        k->loop_rounds = k->loop_host_ns = k->loop_idle_ns = 0;
        k->repeated_site = k->loop_site = k->loop_excerpt = "";
    }
    for (size_t i = 0; i < self->transfers.count; i++) {
        lz_profile_transfer *t = &self->transfers.items[i]->totals;
        if (kind_restarts(t->kind))
            *t = (lz_profile_transfer){
                .site = t->site, .operation = t->operation, .kind = t->kind, .excerpt = t->excerpt};
    }
    self->launches_unread = 0;
    self->stalled.totals = NULL;
}
