/* What a device can do at best, and how near to that each kernel came.
 *
 * The measuring kernels run in a context of their own, after the user's work, so they are in
 * nobody's records or counters. */
#include "cli/profile/records.h"

#include "cli/units.h"

#include <lazuli.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS = 8,
    CHAINS = 8, /* independent of each other, so that no unit waits for a result */
    LINKS = 30
};

/* With less work than this at the ceiling, a launch's time says nothing of the kernel. */
static const double least_milliseconds = 0.002;

/* ---- Measuring ---- */

static lz_array copying(lz_array x)
{
    return lz_add(x, 1);
}

static lz_array calculating(lz_array x)
{
    lz_array total = x;
    for (int chain = 0; chain < CHAINS; chain++) {
        lz_array y = lz_add(x, chain);
        for (int link = 0; link < LINKS; link++)
            y = lz_add(lz_mul(y, x), x);
        total = lz_add(total, y);
    }
    return total;
}

/* Bytes or operations in a nanosecond, in one round; negative after a failure. */
static double round_rate(lz_context *context, lz_array (*work)(lz_array), lz_array x)
{
    lz_scope scope = lz_enter(context);
    bool ran = lz_profile_restart(context) == LZ_OK && lz_eval(work(x)) == LZ_OK;
    lz_profile *profile = ran ? lz_profile_take(context) : NULL;
    double done = 0, nanoseconds = 0;
    for (size_t i = 0; profile && i < profile->kernel_count; i++) {
        const lz_profile_kernel *k = profile->kernels[i];
        done += (double)(work == copying ? k->bytes_read + k->bytes_written : k->operations);
        nanoseconds += (double)k->device_ns;
    }
    double rate = !profile ? -1 : nanoseconds > 0 ? done / nanoseconds : 0;
    lz_profile_free(profile);
    lz_leave(scope);
    return rate;
}

static double best_rate(lz_context *context, lz_array (*work)(lz_array), lz_dtype dtype,
                        uint64_t count)
{
    lz_scope scope = lz_enter(context);
    void *zeros = calloc(count, lz_dtype_size(dtype));
    lz_array x = lz_from_host(context, dtype, LZ_SHAPE(count), zeros);
    free(zeros);
    double best = 0, rate = 0;
    for (int round = 0; round < ROUNDS && rate >= 0; round++) {
        rate = round_rate(context, work, x);
        best = fmax(best, rate);
    }
    lz_leave(scope);
    return best;
}

static void pinned_measure(lz_context *context, size_t bytes, ceiling *top)
{
    double began = seconds_now();
    void *memory = lz_pinned_alloc(context, bytes);
    if (!memory)
        return;
    memset(memory, 0, bytes);
    top->pinning_gb_per_s = 1e-9 * (double)bytes / (seconds_now() - began);
    lz_scope scope = lz_enter(context);
    lz_array x = lz_from_host(context, LZ_UINT8, LZ_SHAPE(bytes), memory);
    for (int round = 0; round < ROUNDS; round++)
        lz_write(x, memory, bytes);
    lz_profile *profile = lz_profile_take(context);
    for (size_t i = 0; profile && i < profile->event_count; i++) {
        const lz_profile_event *e = profile->events[i];
        if (e->kind == LZ_PROFILE_WRITE && e->end_ns > e->start_ns &&
            strcmp(profile->transfers[e->index]->operation, "write") == 0)
            top->pinned_gb_per_s =
                fmax(top->pinned_gb_per_s, (double)e->bytes / (double)(e->end_ns - e->start_ns));
    }
    lz_profile_free(profile);
    lz_leave(scope);
    lz_pinned_free(context, memory);
}

/* The lane's device on this machine, preferably at the same index; or -1. */
static int device_match(const lz_device_list *list, const json_t *lane)
{
    int found = -1;
    for (size_t i = 0; list && i < list->device_count; i++)
        if (strcmp(list->devices[i]->name, member_string(lane, "device")) == 0 &&
            (found < 0 || i == member_count(lane, "device_index")))
            found = (int)i;
    return found;
}

/* What the records need measured. */
typedef struct needs {
    bool rates, doubles, pinned;
} needs;

static ceiling device_measure(const lz_device_info *device, int index, uint64_t units, needs wanted)
{
    char choice[32];
    bool part = units > 0 && units < (uint64_t)device->compute_units;
    snprintf(choice, sizeof choice, part ? "%d:%d" : "%d", index, (int)units);
    lz_options options = LZ_OPTIONS_INIT;
    options.device = choice;
    options.profile = LZ_PROFILE_IN_MEMORY;
    lz_context *context = lz_open(&options);
    ceiling top = {0};
    bool gpu = device->kind == LZ_DEVICE_GPU;
    /* The copy is far larger than a cache, and the arithmetic long enough to time. */
    uint64_t large = 1U << (gpu ? 27 : 24), small = gpu ? 1U << 24 : 1U << 19;
    while (large > small / 16 && 8 * large > device->largest_buffer_bytes)
        large /= 2;
    small = small < large ? small : large / 2;
    if (context)
        top.gb_per_s = best_rate(context, copying, LZ_FLOAT32, large);
    if (top.gb_per_s > 0)
        top.gflop_per_s = best_rate(context, calculating, LZ_FLOAT32, small);
    if (top.gflop_per_s > 0 && wanted.doubles)
        top.float64_gflop_per_s = best_rate(context, calculating, LZ_FLOAT64, small);
    if (top.gflop_per_s > 0 && wanted.pinned)
        pinned_measure(context, 4 * small, &top);
    if (top.gflop_per_s == 0)
        report("note: the ceiling of %s could not be measured: %s", device->name, lz_last_error());
    lz_close(context);
    return top;
}

/* ---- Lanes ---- */

static bool lanes_share_device(const json_t *a, const json_t *b)
{
    return strcmp(member_string(a, "device"), member_string(b, "device")) == 0 &&
           member_count(a, "device_units") == member_count(b, "device_units");
}

static ceiling lane_measure(const records *all, const json_t *lane)
{
    needs wanted = {0};
    EACH_ITEM(kernel, all->kernels)
    {
        bool here = lanes_share_device(lane, record_lane(all, kernel));
        wanted.rates |= here && kernel_compiled(kernel, "device_ms") > 0;
        wanted.doubles |= here && member_count(kernel, "doubles");
    }
    EACH_ITEM(transfer, all->transfers)
    {
        wanted.pinned |= lanes_share_device(lane, record_lane(all, transfer)) &&
                         member_count(transfer, "unpinned_count") > 1;
    }
    lz_device_list *list = wanted.rates || wanted.pinned ? lz_list_devices() : NULL;
    int index = device_match(list, lane);
    ceiling top = {0};
    if (index >= 0)
        top =
            device_measure(list->devices[index], index, member_count(lane, "device_units"), wanted);
    else if (wanted.rates || wanted.pinned)
        report("note: the profile's device is not in this machine; --ceiling gives its rates");
    lz_device_list_free(list);
    return top;
}

static void lane_set_ceiling(records *all, json_t *lane, const ceiling *top)
{
    bool known = top->gb_per_s > 0 && top->gflop_per_s > 0;
    json_t *rates = member_set(&all->failed, lane, "ceiling", known ? json_object() : json_null());
    if (known) {
        member_set_number(&all->failed, rates, "gb_per_s", top->gb_per_s);
        member_set_number(&all->failed, rates, "gflop_per_s", top->gflop_per_s);
    }
    if (known && top->float64_gflop_per_s > 0)
        member_set_number(&all->failed, rates, "float64_gflop_per_s", top->float64_gflop_per_s);
    if (known && top->pinned_gb_per_s > 0) {
        member_set_number(&all->failed, rates, "pinned_gb_per_s", top->pinned_gb_per_s);
        member_set_number(&all->failed, rates, "pinning_gb_per_s", top->pinning_gb_per_s);
    }
}

static bool lane_has_ceiling(const json_t *lane)
{
    return member_number(json_object_get(lane, "ceiling"), "gb_per_s") > 0;
}

void ceilings_find(records *all, const ceiling *given)
{
    unsetenv("LAZULI_RECORD");
    for (size_t i = 0; i < json_array_size(all->lanes); i++) {
        json_t *lane = json_array_get(all->lanes, i);
        if (given)
            lane_set_ceiling(all, lane, given);
        bool first = !given && !lane_has_ceiling(lane);
        for (size_t k = 0; first && k < i; k++)
            first = lane_has_ceiling(json_array_get(all->lanes, k)) ||
                    !lanes_share_device(lane, json_array_get(all->lanes, k));
        if (!first)
            continue;
        ceiling top = lane_measure(all, lane);
        EACH_ITEM(other, all->lanes)
        {
            if (lanes_share_device(lane, other) && !lane_has_ceiling(other))
                lane_set_ceiling(all, other, &top);
        }
    }
}

/* ---- Kernels ---- */

static void kernel_judge(records *all, json_t *kernel)
{
    const json_t *top = json_object_get(record_lane(all, kernel), "ceiling");
    double bytes = kernel_compiled(kernel, "bytes"), spent = kernel_compiled(kernel, "device_ms");
    member_set_number(
        &all->failed, kernel, "saved_bytes",
        fmax(member_number(kernel, "unfused_bytes") - member_number(kernel, "bytes"), 0));
    member_set(&all->failed, kernel, "limit", json_null());
    member_set(&all->failed, kernel, "ceiling_share", json_null());
    bool doubles = member_count(kernel, "doubles") && json_object_get(top, "float64_gflop_per_s");
    double moving = member_number(top, "gb_per_s");
    double calculating = member_number(top, doubles ? "float64_gflop_per_s" : "gflop_per_s");
    if (moving <= 0 || calculating <= 0 || spent <= 0 || member_count(kernel, "opaque"))
        return;
    double memory = 1e-6 * bytes / moving;
    double arithmetic = 1e-6 * kernel_compiled(kernel, "cost") / calculating;
    double best = fmax(memory, arithmetic);
    member_set_number(&all->failed, kernel, "ceiling_share", round(1e4 * best / spent) / 1e4);
    member_set_string(&all->failed, kernel, "limit",
                      best < least_milliseconds * kernel_compiled(kernel, "launches") ? "launch"
                      : memory >= arithmetic                                          ? "memory"
                                             : "arithmetic");
}

void kernels_judge(records *all)
{
    for (size_t i = 0; i < json_array_size(all->kernels); i++)
        kernel_judge(all, json_array_get(all->kernels, i));
}
