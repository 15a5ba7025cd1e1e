#include "cli/profile/tracks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHARED_TRACKS = 256 /* beyond these a slice gets one of its own, which bounds the search */
};

static slice slice_of(const json_t *event, double offset_ns)
{
    bool on_device =
        strcmp(member_string(event, "kind"), "launch") == 0 || json_object_get(event, "transfer");
    double start = round(offset_ns + member_number(event, "start_ns"));
    double duration = round(member_number(event, "end_ns") - member_number(event, "start_ns"));
    return (slice){.lane = member_count(event, "lane"),
                   .track = on_device ? DEVICE_TRACK : HOST_TRACK,
                   .start_ns = start,
                   .end_ns = start + fmax(duration, 0)};
}

static int numbers_compare(double a, double b)
{
    return (a > b) - (a < b);
}

static int slices_compare(const void *first, const void *second)
{
    const slice *a = *(slice *const *)first, *b = *(slice *const *)second;
    int order = numbers_compare((double)a->lane, (double)b->lane);
    order = order ? order : numbers_compare((double)a->track, (double)b->track);
    order = order ? order : numbers_compare(a->start_ns, b->start_ns);
    return order ? order : numbers_compare(a->end_ns, b->end_ns);
}

/* Gives each of a lane's slices of one side the first track that is free. Returns their number. */
static size_t side_lay_out(slice *const *sorted, size_t count)
{
    double free_at[SHARED_TRACKS];
    size_t lane = sorted[0]->lane, side = sorted[0]->track, used = 0, done = 0;
    for (; done < count && sorted[done]->lane == lane && sorted[done]->track == side; done++) {
        slice *next = sorted[done];
        size_t level = 0;
        while (level < used && level < SHARED_TRACKS && free_at[level] > next->start_ns)
            level++;
        if (level == SHARED_TRACKS)
            level = used;
        else
            free_at[level] = next->end_ns;
        next->opens_track = level > 0 && level == used;
        next->track = side + TRACK_STEP * level;
        used += level == used;
    }
    return done;
}

slice *slices_lay_out(const records *all)
{
    size_t count = json_array_size(all->events);
    slice *slices = calloc(count + 1, sizeof *slices);
    slice **sorted = slices ? (slice **)calloc(count + 1, sizeof(slice *)) : NULL;
    if (!sorted) {
        free(slices);
        return NULL;
    }
    const json_t *lane = NULL;
    double offset_ns = 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *event = json_array_get(all->events, i);
        if (record_lane(all, event) != lane) {
            lane = record_lane(all, event);
            offset_ns = 1000 * lane_offset(all, lane);
        }
        slices[i] = slice_of(event, offset_ns);
        sorted[i] = &slices[i];
    }
    qsort((void *)sorted, count, sizeof(slice *), slices_compare);
    for (size_t done = 0; done < count;)
        done += side_lay_out(sorted + done, count - done);
    free((void *)sorted);
    return slices;
}
