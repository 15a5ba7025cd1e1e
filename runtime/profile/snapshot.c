/* Copies of the records, for the caller. Numbers are copied, and texts shared with the archive. */
#include "runtime/profile/profiler.h"

#include "jit/base/numbers.h"

#include <string.h>

/* Followed by its structs, and then by the pointers to them. */
typedef struct snapshot {
    lz_profile profile;
    lane where;
    archive *kept;
    text json;
    char device[DEVICE_TEXT];
} snapshot;

static void *room_take(char **room, size_t count, size_t size)
{
    *room += count * size;
    return *room - count * size;
}

static void records_copy(lz_profile *profile, const profiler *self, char *room)
{
    size_t count = profile->kernel_count;
    lz_profile_kernel *kernels = room_take(&room, count, sizeof *kernels);
    lz_profile_transfer *transfers = room_take(&room, profile->transfer_count, sizeof *transfers);
    lz_profile_event *events = room_take(&room, profile->event_count, sizeof *events);
    const lz_profile_kernel **to_kernels = room_take(&room, count, sizeof(void *));
    const lz_profile_transfer **to_transfers =
        room_take(&room, profile->transfer_count, sizeof(void *));
    const lz_profile_event **to_events = room_take(&room, profile->event_count, sizeof(void *));
    for (size_t i = 0; i < count; i++) {
        kernels[i] = self->kernels.items[i]->totals;
        to_kernels[i] = &kernels[i];
    }
    for (size_t i = 0; i < profile->transfer_count; i++) {
        transfers[i] = self->transfers.items[i]->totals;
        to_transfers[i] = &transfers[i];
    }
    for (size_t i = 0; i < profile->event_count; i++) {
        events[i] = self->timeline[(profile->events_dropped + i) % TIMELINE_EVENTS];
        to_events[i] = &events[i];
    }
    profile->kernels = to_kernels;
    profile->transfers = to_transfers;
    profile->events = to_events;
}

lz_profile *snapshot_take(const runtime *cx)
{
    profiler *self = cx->profiler;
    timeline_collect(self);
    size_t events =
        (size_t)least((int64_t)(self->event_count - self->events_lost), TIMELINE_EVENTS);
    snapshot *copy =
        malloc(sizeof *copy + self->kernels.count * (sizeof(lz_profile_kernel) + sizeof(void *)) +
               self->transfers.count * (sizeof(lz_profile_transfer) + sizeof(void *)) +
               events * (sizeof(lz_profile_event) + sizeof(void *)));
    if (!copy)
        return NULL;
    *copy = (snapshot){.where = {self->process, cx->device.index, cx->graph.limits.compute_units},
                       .kept = self->kept};
    atomic_fetch_add(&self->kept->references, 1);
    copy->profile = (lz_profile){.label = self->label,
                                 .device = memcpy(copy->device, cx->device.name, DEVICE_TEXT),
                                 .kernel_count = self->kernels.count,
                                 .transfer_count = self->transfers.count,
                                 .event_count = events,
                                 .events_dropped = self->event_count - events,
                                 .peak_device_bytes = cx->counters[LZ_PEAK_DEVICE_BYTES],
                                 .opened_unix_ns = self->opened_unix,
                                 .elapsed_ns = clock_now() - self->opened,
                                 .timed = self->timed};
    records_copy(&copy->profile, self, (char *)(copy + 1));
    return &copy->profile;
}

const char *lz_profile_json(lz_profile *profile)
{
    snapshot *copy = (snapshot *)profile;
    if (!copy) {
        error_report(error_new(LZ_ERROR_ARGUMENT, "profile_json: the profile is NULL"));
        return NULL;
    }
    if (copy->json.length == 0)
        report_write(&copy->json, profile, &copy->where);
    if (copy->json.failed) {
        text_free(&copy->json);
        error_report(error_out_of_memory());
    }
    return copy->json.bytes;
}

void lz_profile_free(lz_profile *profile)
{
    snapshot *copy = (snapshot *)profile;
    if (!copy)
        return;
    archive_release(copy->kept);
    text_free(&copy->json);
    free(copy);
}
