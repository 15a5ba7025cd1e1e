/* A context's background threads. They build programs, and fetch and save binaries, which can take
 * a driver as long. They exist only while there is work, and never take the context's lock. */
#ifndef RUNTIME_CACHING_CREW_H
#define RUNTIME_CACHING_CREW_H

#include <stdbool.h>

typedef enum job_state {
    JOB_NEW,
    JOB_QUEUED,
    JOB_RUNNING,
    JOB_DONE
} job_state;

/* Only `run` and `is_chore` are for its owner to set, and the rest start as zero. */
typedef struct job {
    void (*run)(struct job *self);
    /* Nobody waits for a chore, which frees itself. It comes after other jobs, but unlike them it
     * is done even if the context closes or the process exits. */
    bool is_chore;
    job_state state;
    struct job *next;
} job;

typedef struct crew crew;

/* With `chores_only`, for a driver that cannot build in two threads. NULL if memory runs out. */
crew *crew_open(bool chores_only);

/* Drops the jobs that have not begun, and waits for the rest. Accepts NULL. */
void crew_close(crew *workers);

/* Queues a new job. False if no thread will take it. */
bool crew_add(crew *workers, job *task);

/* Runs the job on this thread unless it has begun, and waits until it is done. */
void crew_complete(crew *workers, job *task);

void crew_finish_chores(crew *workers);
bool job_is_done(const job *task);

#endif
