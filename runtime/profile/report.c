/* The records as JSON, which docs/profiling.md describes. One record is one line. */
#include "runtime/profile/profiler.h"

#include "support/utf8.h"

#include <inttypes.h>

enum {
    FORMAT_VERSION = 1
};

static const char *const kind_names[] = {"launch", "write", "read",  "copy",
                                         "plan",   "emit",  "build", "load"};
static const char *const level_names[] = {"memory", "bundle", "disk", "compiler", "none"};
static const char *const cause_names[] = {"", "sizes", "types", "graph", "evicted"};

/* ---- Values ---- */

/* A member follows a comma unless it is the first of its object. */
static void name_put(text *out, const char *name)
{
    bool first = out->length == 0 || out->bytes[out->length - 1] == '{';
    text_print(out, "%s\"%s\": ", first ? "" : ", ", name);
}

/* File names and drivers' words need not be UTF-8, but JSON must. */
static void string_put(text *out, const char *name, const char *string)
{
    name_put(out, name);
    text_put(out, "\"");
    for (size_t length = 0; *string; string += length) {
        int32_t point = utf8_decode(string, &length);
        if (point == '"' || point == '\\' || point == '\n')
            text_print(out, "\\%c", point == '\n' ? 'n' : (char)point);
        else if (point < ' ')
            text_print(out, "\\u%04x", point < 0 ? 0xfffdU : (unsigned)point);
        else
            text_append(out, string, length);
    }
    text_put(out, "\"");
}

static void count_put(text *out, const char *name, uint64_t count)
{
    name_put(out, name);
    text_print(out, "%" PRIu64, count);
}

static void flag_put(text *out, const char *name, bool flag)
{
    name_put(out, name);
    text_put(out, flag ? "true" : "false");
}

/* By integers, because printf would write the locale's decimal mark. */
static void millionths_put(text *out, const char *name, uint64_t millionths)
{
    name_put(out, name);
    text_print(out, "%" PRIu64 ".%06" PRIu64, millionths / 1000000, millionths % 1000000);
}

/* In thousand millions a second. */
static void rate_put(text *out, const char *name, uint64_t count, uint64_t nanoseconds)
{
    double millionths = nanoseconds > 0 ? 1e6 * (double)count / (double)nanoseconds + 0.5 : 0;
    millionths_put(out, name, millionths < 1e19 ? (uint64_t)millionths : UINT64_MAX);
}

static void site_put(text *out, const char *site, const char *excerpt)
{
    string_put(out, "site", site);
    if (*excerpt)
        string_put(out, "excerpt", excerpt);
}

static void record_open(text *out, size_t number)
{
    text_put(out, number > 0 ? ",\n  {" : "\n  {");
}

/* ---- Records ---- */

static void lane_put(text *out, const lz_profile *profile, const lane *where)
{
    record_open(out, 0);
    string_put(out, "label", profile->label);
    count_put(out, "process", (uint64_t)where->process);
    string_put(out, "device", profile->device);
    if (where->device_index >= 0)
        count_put(out, "device_index", (uint64_t)where->device_index);
    count_put(out, "device_units", (uint64_t)where->device_units);
    count_put(out, "opened_unix_us", profile->opened_unix_ns / 1000);
    millionths_put(out, "elapsed_ms", profile->elapsed_ns);
    count_put(out, "peak_device_bytes", profile->peak_device_bytes);
    count_put(out, "events_dropped", profile->events_dropped);
    flag_put(out, "timed", profile->timed);
    text_put(out, "}");
}

static void kernel_put_totals(text *out, const lz_profile_kernel *k)
{
    uint64_t bytes = k->bytes_read + k->bytes_written,
             compiled_ns = k->device_ns - k->interpreted_ns;
    count_put(out, "launches", k->launches);
    millionths_put(out, "device_ms", k->device_ns);
    count_put(out, "bytes", bytes);
    rate_put(out, "gb_per_s", bytes - k->interpreted_bytes, compiled_ns);
    count_put(out, "bytes_read", k->bytes_read);
    count_put(out, "bytes_written", k->bytes_written);
    count_put(out, "unfused_bytes", k->unfused_bytes);
    count_put(out, "operations", k->operations);
    rate_put(out, "gflop_per_s", k->operations - k->interpreted_operations, compiled_ns);
    count_put(out, "cost", k->cost);
    flag_put(out, "doubles", k->doubles);
    flag_put(out, "opaque", k->opaque);
    count_put(out, "global_size", k->global_size);
    count_put(out, "local_size", k->local_size);
    count_put(out, "local_bytes", k->local_bytes);
    count_put(out, "private_bytes", k->private_bytes);
    string_put(out, "cache_level", level_names[k->cache_level]);
    count_put(out, "programs", k->programs);
    millionths_put(out, "plan_ms", k->plan_ns);
    millionths_put(out, "emit_ms", k->emit_ns);
    millionths_put(out, "build_ms", k->build_ns);
    millionths_put(out, "load_ms", k->load_ns);
}

static void kernel_put_findings(text *out, const lz_profile_kernel *k)
{
    if (k->interpreted_launches > 0) {
        count_put(out, "interpreted_launches", k->interpreted_launches);
        millionths_put(out, "interpreted_ms", k->interpreted_ns);
        count_put(out, "interpreted_bytes", k->interpreted_bytes);
        count_put(out, "interpreted_cost", k->interpreted_cost);
    }
    if (k->rebuilds > 0) {
        count_put(out, "rebuilds", k->rebuilds);
        string_put(out, "rebuild_cause", cause_names[k->rebuild_cause]);
        millionths_put(out, "rebuild_ms", k->rebuild_ns);
    }
    if (k->repeats > 0) {
        count_put(out, "repeats", k->repeats);
        string_put(out, "repeated_site", k->repeated_site);
        count_put(out, "repeated_percent", k->repeated_percent);
    }
    if (k->stride > 1) {
        count_put(out, "stride", (uint64_t)k->stride);
        flag_put(out, "transposed", k->transposed);
        string_put(out, "strided_site", k->strided_site);
    }
    if (k->widened_from != LZ_NO_DTYPE) {
        string_put(out, "widened_from", lz_dtype_name(k->widened_from));
        string_put(out, "widened_site", k->widened_site);
        count_put(out, "double_percent", k->double_percent);
    }
    if (*k->loop_site || k->loop_rounds > 0) {
        name_put(out, "loop");
        text_put(out, "{");
        site_put(out, k->loop_site, k->loop_excerpt);
        count_put(out, "rounds", k->loop_rounds);
        millionths_put(out, "host_ms", k->loop_host_ns);
        millionths_put(out, "idle_ms", k->loop_idle_ns);
        text_put(out, "}");
    }
}

static void kernel_put(text *out, const lz_profile_kernel *k)
{
    string_put(out, "name", k->name);
    string_put(out, "expression", k->expression);
    string_put(out, "site", k->site);
    kernel_put_totals(out, k);
    kernel_put_findings(out, k);
    name_put(out, "lines");
    text_put(out, "[");
    for (size_t i = 0; i < k->line_count; i++) {
        text_put(out, i > 0 ? ", {" : "{");
        site_put(out, k->lines[i]->site, k->lines[i]->excerpt);
        string_put(out, "operation", k->lines[i]->operation);
        text_put(out, "}");
    }
    text_put(out, "]");
    string_put(out, "source", k->source);
}

static void transfer_put(text *out, const lz_profile_transfer *t)
{
    string_put(out, "kind", kind_names[t->kind]);
    site_put(out, t->site, t->excerpt);
    string_put(out, "operation", t->operation);
    count_put(out, "count", t->count);
    count_put(out, "bytes", t->bytes);
    millionths_put(out, "device_ms", t->device_ns);
    rate_put(out, "gb_per_s", t->bytes, t->device_ns);
    millionths_put(out, "wait_ms", t->wait_ns);
    count_put(out, "launches", t->launches);
    if (t->kind == LZ_PROFILE_READ) {
        count_put(out, "stalls", t->stalls);
        millionths_put(out, "stall_ms", t->stall_ns);
    }
    if (t->unpinned_count > 0) {
        count_put(out, "unpinned_count", t->unpinned_count);
        count_put(out, "unpinned_bytes", t->unpinned_bytes);
        millionths_put(out, "unpinned_ms", t->unpinned_ns);
    }
}

static void event_put(text *out, const lz_profile_event *event)
{
    bool transfers = event->kind >= LZ_PROFILE_WRITE && event->kind <= LZ_PROFILE_COPY;
    string_put(out, "kind", kind_names[event->kind]);
    if (*event->command)
        string_put(out, "command", event->command);
    count_put(out, transfers ? "transfer" : "kernel", event->index);
    count_put(out, "queued_ns", event->queued_ns);
    count_put(out, "submitted_ns", event->submitted_ns);
    count_put(out, "start_ns", event->start_ns);
    count_put(out, "end_ns", event->end_ns);
    if (event->kind <= LZ_PROFILE_COPY)
        count_put(out, "bytes", event->bytes);
    if (event->kind == LZ_PROFILE_LAUNCH)
        count_put(out, "global_size", event->global_size);
    if (event->interpreted)
        flag_put(out, "interpreted", true);
}

/* Every record names its lane, so that merging profiles only joins lists and renumbers. */
#define RECORDS_PUT(out, name, count, records, record_put) \
    do {                                                   \
        text_put(out, "\n ],\n \"" name "\": [");          \
        for (size_t i = 0; i < (count); i++) {             \
            record_open(out, i);                           \
            count_put(out, "lane", 0);                     \
            record_put(out, (records)[i]);                 \
            text_put(out, "}");                            \
        }                                                  \
    } while (0)

void report_write(text *out, const lz_profile *profile, const lane *where)
{
    text_print(out, "{\"format\": \"lazuli-profile\", \"version\": %d, \"lazuli\": \"%s\",\n",
               FORMAT_VERSION, lz_version());
    text_put(out, " \"lanes\": [");
    lane_put(out, profile, where);
    RECORDS_PUT(out, "kernels", profile->kernel_count, profile->kernels, kernel_put);
    RECORDS_PUT(out, "transfers", profile->transfer_count, profile->transfers, transfer_put);
    RECORDS_PUT(out, "events", profile->event_count, profile->events, event_put);
    text_put(out, "\n ]\n}\n");
}
