/* The timeline as Chrome trace events, which Perfetto opens: a process for each lane, with
 * tracks for the device and for the host. */
#include "cli/profile/tracks.h"

#include "cli/quote.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void name_write(FILE *stream, const char *what, size_t lane, size_t track, const char *name)
{
    fprintf(stream,
            "{\"name\": \"%s_name\", \"ph\": \"M\", \"ts\": 0, \"pid\": %zu, \"tid\": %zu, ", what,
            lane + 1, track);
    fputs("\"args\": {\"name\": ", stream);
    string_quote(stream, name);
    fputs("}}", stream);
}

static void lane_write(FILE *stream, const records *all, size_t number)
{
    const json_t *lane = json_array_get(all->lanes, number);
    fputs(number > 0 ? ",\n" : "\n", stream);
    name_write(stream, "process", number, DEVICE_TRACK, member_string(lane, "label"));
    fputs(",\n", stream);
    name_write(stream, "thread", number, DEVICE_TRACK, member_string(lane, "device"));
    fputs(",\n", stream);
    name_write(stream, "thread", number, HOST_TRACK, "host");
    if (member_count(lane, "events_dropped") > 0)
        fprintf(stream,
                ",\n{\"name\": \"the first %" PRIu64 " events are left out\", \"ph\": \"i\", "
                "\"s\": \"p\", \"ts\": %.3f, \"pid\": %zu, \"tid\": %d}",
                member_count(lane, "events_dropped"), lane_offset(all, lane), number + 1,
                DEVICE_TRACK);
}

static void track_write(FILE *stream, const slice *first)
{
    char name[48];
    snprintf(name, sizeof name, "%s %zu",
             first->track % TRACK_STEP == DEVICE_TRACK ? "device" : "host",
             (first->track + 1) / TRACK_STEP);
    fputs(",\n", stream);
    name_write(stream, "thread", first->lane, first->track, name);
}

/* A reader adds microseconds as doubles, and rounding must not take a slice past its end, where the
 * next may start. */
static double slice_duration_us(const slice *place)
{
    double nanoseconds = place->end_ns - place->start_ns;
    bool overshoots = place->start_ns / 1000 + nanoseconds / 1000 > place->end_ns / 1000;
    return (overshoots ? nanoseconds - 0.1 : nanoseconds) / 1000;
}

static void event_write(FILE *stream, const records *all, const json_t *event, const slice *place)
{
    const json_t *owner = event_owner(all, event);
    const char *kind = member_string(event, "kind");
    bool launch = strcmp(kind, "launch") == 0,
         on_device = place->track % TRACK_STEP == DEVICE_TRACK;
    double offset = (place->start_ns - member_number(event, "start_ns")) / 1000;
    if (place->opens_track)
        track_write(stream, place);
    fputs(",\n{\"name\": ", stream);
    string_quote(stream, launch ? member_string(owner, "expression") : kind);
    fputs(", \"cat\": ", stream);
    string_quote(stream, kind);
    fprintf(stream, ", \"ph\": \"X\", \"ts\": %.3f, \"dur\": %.4f, \"pid\": %zu, \"tid\": %zu",
            place->start_ns / 1000, slice_duration_us(place), place->lane + 1, place->track);
    fputs(", \"args\": {\"site\": ", stream);
    string_quote(stream, member_string(owner, "site"));
    if (on_device) {
        fprintf(stream, ", \"bytes\": %" PRIu64 ", \"queued_us\": %.3f, \"submitted_us\": %.3f",
                member_count(event, "bytes"), offset + member_number(event, "queued_ns") / 1000,
                offset + member_number(event, "submitted_ns") / 1000);
        fputs(", \"command\": ", stream);
        string_quote(stream, member_string(event, "command"));
    } else {
        fputs(", \"kernel\": ", stream);
        string_quote(stream, member_string(owner, "expression"));
    }
    if (launch)
        fprintf(stream, ", \"global_size\": %" PRIu64 ", \"tier\": \"%s\"",
                member_count(event, "global_size"),
                member_count(event, "interpreted") ? "interpreted" : "compiled");
    fputs("}}", stream);
}

bool trace_write(FILE *stream, const void *data)
{
    const records *all = data;
    slice *slices = slices_lay_out(all);
    if (!slices)
        return false;
    fputs("{\"displayTimeUnit\": \"ns\", \"traceEvents\": [", stream);
    for (size_t i = 0; i < json_array_size(all->lanes); i++)
        lane_write(stream, all, i);
    for (size_t i = 0; i < json_array_size(all->events); i++)
        event_write(stream, all, json_array_get(all->events, i), &slices[i]);
    free(slices);
    fputs("\n]}\n", stream);
    return !ferror(stream);
}
