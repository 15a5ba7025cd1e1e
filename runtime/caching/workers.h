/* A context's background threads. They build programs, and fetch and save binaries, which can take
 * a driver as long. They exist only while there is work, and never take the context's lock. */
#ifndef RUNTIME_CACHING_WORKERS_H
#define RUNTIME_CACHING_WORKERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MOST_WORKERS = 8
};

typedef enum job_state {
    JOB_NEW,
    JOB_QUEUED,
    JOB_RUNNING,
    JOB_DONE
} job_state;

/* Only `run`, `is_chore` and `due` are for its owner to set, and the rest start as zero. */
typedef struct job {
    void (*run)(struct job *self);
    /* Chores free themselves, and run one at a time until they are awaited. They come after other
     * jobs, but unlike them are done even if the context closes or the process exits. */
    bool is_chore;
    uint64_t due; /* the time before which a chore is not begun, unless it is awaited */
    job_state state;
    bool is_awaited;
    bool is_callers; /* the thread that awaits it runs it */
    unsigned round;  /* how often it has been renewed */
    struct job *next;
} job;

typedef struct worker_pool worker_pool;

/* Those that this process may run on, up to MOST_WORKERS. */
int cores_usable(void);

/* With `chores_only`, for a driver that cannot build in two threads. NULL if memory runs out. */
worker_pool *workers_open(bool chores_only);

/* Drops the jobs that have not begun, and waits for the rest. Accepts NULL. */
void workers_close(worker_pool *workers);

/* The same for every pool, as at exit; but the jobs stay queued, and the pools open. */
void workers_wait(void);

/* Queues a new job. False if no thread will take it. */
bool workers_add(worker_pool *workers, job *task);

/* Makes a job that is done new again. */
void job_renew(job *task);

/* Runs the job on this thread unless it has begun, and waits until that round of it is done. */
void workers_complete(worker_pool *workers, job *task, unsigned round);

void workers_finish_chores(worker_pool *workers);
bool job_is_done(const job *task);

/* For a running job to ask. While the pool closes or the process exits, every job is awaited. */
bool job_is_awaited(const worker_pool *workers, const job *task);
bool workers_are_ending(const worker_pool *workers);
size_t workers_backlog(const worker_pool *workers); /* jobs queued or running, without chores */

#endif
