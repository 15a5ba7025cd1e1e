/* What happens to the whole process: its end, and fork. */
#ifndef RUNTIME_SYSTEM_PROCESS_H
#define RUNTIME_SYSTEM_PROCESS_H

#include "jit/base/error.h"

#include <CL/cl.h>

/* To be asked before the first call to a driver. Returns NULL, or why this process cannot: it was
 * forked from one that had, and so has the drivers' state without their threads; or exit has run
 * their destructors. */
error *process_claim_drivers(void);

/* Call once the drivers have started, with NULL, and once a device has been opened. An exit handler
 * of the host's that is older than this runs after their destructors. */
void process_note_driver(cl_device_id opened);

/* NULL, or the refusal for such a handler. */
error *process_check_drivers(void);

/* The same for compilers, which add destructors as they go. Claim them before each use. */
error *process_claim_compilers(void);
error *process_check_compilers(void);

/* Has exit call `wait` before the destructors that the drivers have so far, and never in a forked
 * child. Unlike atexit it may be repeated without growing, and should be after each build, which
 * may add destructors. `wait` may be called more than once. False if it cannot be arranged. */
bool exit_guard(void (*wait)(void));

/* Has exit wait for the queue's work. Zero is unwatched. */
typedef struct queue_watch {
    cl_command_queue queue;
    bool stuck; /* exit has given up on it */
    struct queue_watch *next;
} queue_watch;

void queue_watch_start(queue_watch *watch, cl_command_queue queue);
void queue_watch_end(queue_watch *watch);

#endif
