#include "cli/profile/gains.h"

#include <math.h>
#include <string.h>

enum {
    LINE_ELEMENTS = 16 /* in a cache line, which is the most that a stride can waste */
};

static double rate_of(const records *all, const json_t *record, const char *name)
{
    return member_number(json_object_get(record_lane(all, record), "ceiling"), name);
}

static double milliseconds_at(double amount, double thousand_millions_a_second)
{
    return thousand_millions_a_second > 0 ? 1e-6 * amount / thousand_millions_a_second : 0;
}

gain gain_of_reading_once(const json_t *transfer)
{
    double all_but_one = 1 - 1 / fmax(member_number(transfer, "count"), 1);
    if (member_number(transfer, "stall_ms") > 0)
        return (gain){all_but_one * member_number(transfer, "stall_ms"),
                      "the round trips, and the device's idle time after each that its work could "
                      "have filled"};
    if (member_number(transfer, "device_ms") > 0)
        return (gain){all_but_one * member_number(transfer, "device_ms"),
                      "the time of the reads themselves"};
    return (gain){0};
}

gain gain_of_pinning(const records *all, const json_t *transfer)
{
    double bytes = member_number(transfer, "unpinned_bytes");
    double each = bytes / fmax(member_number(transfer, "unpinned_count"), 1);
    double pinned = milliseconds_at(bytes, rate_of(all, transfer, "pinned_gb_per_s"));
    double pinning = milliseconds_at(each, rate_of(all, transfer, "pinning_gb_per_s"));
    if (pinned <= 0)
        return (gain){0};
    return (gain){member_number(transfer, "unpinned_ms") - pinned - pinning,
                  "their time, less that at the measured rate of pinned memory and that of pinning "
                  "one block"};
}

gain gain_of_computing_once(const json_t *kernel)
{
    double launches = member_number(kernel, "launches"), spent = member_number(kernel, "device_ms");
    if (launches <= 0 || spent <= 0 || !json_object_get(kernel, "repeated_percent"))
        return (gain){0};
    return (gain){spent * fmin(member_number(kernel, "repeats") / launches, 1) *
                      member_number(kernel, "repeated_percent") / 100,
                  "the time of the launches that repeated it, by its share of their operations"};
}

/* Of the kernel's traffic at the ceiling; 0 if that is unknown. */
static double moving_milliseconds(const records *all, const json_t *kernel)
{
    return milliseconds_at(kernel_compiled(kernel, "bytes"), rate_of(all, kernel, "gb_per_s"));
}

gain gain_of_dense_access(const records *all, const json_t *kernel)
{
    double spent = kernel_compiled(kernel, "device_ms"),
           share = member_number(kernel, "ceiling_share");
    double skipped = fmin(member_number(kernel, "stride"), LINE_ELEMENTS) - 1;
    if (share <= 0)
        return (gain){0};
    return (gain){fmin(spent * (1 - share), skipped * moving_milliseconds(all, kernel)),
                  "the kernel's time beyond the ceiling, up to that of the memory which it skips"};
}

gain gain_of_float32(const records *all, const json_t *kernel)
{
    double spent = kernel_compiled(kernel, "device_ms");
    double narrow = rate_of(all, kernel, "gflop_per_s"),
           wide = rate_of(all, kernel, "float64_gflop_per_s");
    if (spent <= 0)
        return (gain){0};
    wide = wide > 0 ? wide : narrow / 2;
    double moving = fmin(spent, moving_milliseconds(all, kernel));
    double calculating = spent - moving;
    if (strcmp(member_string(kernel, "limit"), "launch") == 0)
        calculating = fmin(calculating, milliseconds_at(kernel_compiled(kernel, "cost"), wide));
    return (gain){
        moving * member_number(kernel, "double_percent") / 200 +
            calculating * (narrow > 0 ? fmax(1 - wide / narrow, 0) : 0.5),
        "the kernel's time with its doubles half as large, and its arithmetic at float32's rate"};
}

gain gain_of_one_program(const json_t *kernel)
{
    if (json_object_get(kernel, "rebuild_ms"))
        return (gain){
            member_number(kernel, "rebuild_ms") + member_number(kernel, "interpreted_ms"),
            "the host's wait for the later programs, and the interpreter's time in their place"};
    return (gain){member_number(kernel, "emit_ms") + member_number(kernel, "build_ms") +
                      member_number(kernel, "load_ms"),
                  "the time of building and loading the later programs"};
}

gain gain_of_graph_loop(double host_ms, double idle_ms)
{
    return (gain){fmin(host_ms, idle_ms), "the host's time in making each round's graph, while the "
                                          "device was idle; fusing rounds may save more"};
}
