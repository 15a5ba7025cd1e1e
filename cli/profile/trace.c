/* The timeline as Chrome trace events, which Perfetto opens: a process for each lane, with one
 * track for the device and one for the host. */
#include "cli/profile/records.h"

#include "cli/quote.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEVICE_TRACK = 1,
    HOST_TRACK = 2
};

static void name_write(FILE *stream, const char *what, size_t lane, int track, const char *name)
{
    fprintf(stream, "{\"name\": \"%s_name\", \"ph\": \"M\", \"ts\": 0, \"pid\": %zu, \"tid\": %d, ",
            what, lane + 1, track);
    fputs("\"args\": {\"name\": ", stream);
    string_quote(stream, name);
    fputs("}}", stream);
}

static void lane_write(FILE *stream, const records *all, size_t number)
{
    const json *lane = all->lanes->items[number];
    fputs(number > 0 ? ",\n" : "\n", stream);
    name_write(stream, "process", number, DEVICE_TRACK, json_string(lane, "label"));
    fputs(",\n", stream);
    name_write(stream, "thread", number, DEVICE_TRACK, json_string(lane, "device"));
    fputs(",\n", stream);
    name_write(stream, "thread", number, HOST_TRACK, "host");
    if (json_count(lane, "events_dropped") > 0)
        fprintf(stream,
                ",\n{\"name\": \"the first %" PRIu64 " events are left out\", \"ph\": \"i\", "
                "\"s\": \"p\", \"ts\": %.3f, \"pid\": %zu, \"tid\": %d}",
                json_count(lane, "events_dropped"), lane_offset(all, lane), number + 1,
                DEVICE_TRACK);
}

static void event_write(FILE *stream, const records *all, const json *event, double offset)
{
    const json *owner = event_owner(all, event);
    const char *kind = json_string(event, "kind");
    bool launch = strcmp(kind, "launch") == 0, on_device = launch || json_member(event, "transfer");
    double start = json_number(event, "start_ns");
    fputs(",\n{\"name\": ", stream);
    string_quote(stream, launch ? json_string(owner, "expression") : kind);
    fputs(", \"cat\": ", stream);
    string_quote(stream, kind);
    fprintf(stream,
            ", \"ph\": \"X\", \"ts\": %.3f, \"dur\": %.3f, \"pid\": %" PRIu64 ", \"tid\": %d",
            offset + start / 1000, (json_number(event, "end_ns") - start) / 1000,
            json_count(event, "lane") + 1, on_device ? DEVICE_TRACK : HOST_TRACK);
    fputs(", \"args\": {\"site\": ", stream);
    string_quote(stream, json_string(owner, "site"));
    if (on_device) {
        fprintf(stream, ", \"bytes\": %" PRIu64 ", \"queued_us\": %.3f, \"submitted_us\": %.3f",
                json_count(event, "bytes"), offset + json_number(event, "queued_ns") / 1000,
                offset + json_number(event, "submitted_ns") / 1000);
        fputs(", \"command\": ", stream);
        string_quote(stream, json_string(event, "command"));
    } else {
        fputs(", \"kernel\": ", stream);
        string_quote(stream, json_string(owner, "expression"));
    }
    if (launch)
        fprintf(stream, ", \"global_size\": %" PRIu64, json_count(event, "global_size"));
    fputs("}}", stream);
}

bool trace_write(FILE *stream, const void *data)
{
    const records *all = data;
    fputs("{\"displayTimeUnit\": \"ns\", \"traceEvents\": [", stream);
    for (size_t i = 0; i < all->lanes->count; i++)
        lane_write(stream, all, i);
    const json *lane = NULL;
    double offset = 0;
    EACH_ITEM(event, all->events)
    {
        if (record_lane(all, event) != lane) {
            lane = record_lane(all, event);
            offset = lane_offset(all, lane);
        }
        event_write(stream, all, event, offset);
    }
    fputs("\n]}\n", stream);
    return !ferror(stream);
}
