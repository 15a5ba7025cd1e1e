/* Lays the events of a trace out so that no two on one track overlap, which viewers require. */
#ifndef CLI_PROFILE_TRACKS_H
#define CLI_PROFILE_TRACKS_H

#include "cli/profile/records.h"

/* The device's tracks are odd and the host's even. Each has more only where its events overlap, as
 * builds side by side do. */
enum {
    DEVICE_TRACK = 1,
    HOST_TRACK = 2,
    TRACK_STEP = 2
};

typedef struct slice {
    size_t lane, track;
    double start_ns, end_ns; /* whole numbers, from the opening of the first context */
    bool opens_track;        /* it is the first on a track beyond those two */
} slice;

/* One for each event, in their order, and to be freed. NULL when memory runs out. */
slice *slices_lay_out(const records *all);

#endif
