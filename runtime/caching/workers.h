/* A context's background threads. They build programs, and fetch and save binaries, which can take
 * a driver as long. They exist only while there is work, and never take the context's lock. */
#ifndef RUNTIME_CACHING_WORKERS_H
#define RUNTIME_CACHING_WORKERS_H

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
    unsigned round; /* how often it has been renewed */
    struct job *next;
} job;

typedef struct worker_pool worker_pool;

/* With `chores_only`, for a driver that cannot build in two threads. NULL if memory runs out. */
worker_pool *workers_open(bool chores_only);

/* Drops the jobs that have not begun, and waits for the rest. Accepts NULL. */
void workers_close(worker_pool *workers);

/* Queues a new job. False if no thread will take it. */
bool workers_add(worker_pool *workers, job *task);

/* Makes a job that is done new again. */
void job_renew(job *task);

/* Runs the job on this thread unless it has begun, and waits until that round of it is done. */
void workers_complete(worker_pool *workers, job *task, unsigned round);

void workers_finish_chores(worker_pool *workers);
bool job_is_done(const job *task);

#endif
