#define _GNU_SOURCE /* NOLINT: for sched_getaffinity */
#include "runtime/caching/workers.h"

#include "runtime/system/clock.h"
#include "runtime/system/process.h"
#include "support/driver_call.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

typedef struct worker {
    worker_pool *team;
    pthread_t thread;
    bool joinable, working;
} worker;

typedef struct job_queue {
    job *first, *last;
} job_queue;

struct worker_pool {
    job_queue builds, chores;
    worker workers[MOST_WORKERS];
    int size, working;
    size_t builds_left, chores_left; /* queued or running */
    unsigned tending;                /* workers that run a chore, or wait until one is due */
    unsigned hurrying;               /* threads that wait for the chores */
    bool chores_only, closing;
    worker_pool *next; /* among all */
};

/* One lock serves all pools, and is never held during a job. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static worker_pool *all_pools;
static unsigned all_working;
static bool exiting;

/* For a worker that has stopped working, and so needs the lock no more. */
static void worker_join(worker *idle)
{
    if (idle->joinable)
        pthread_join(idle->thread, NULL);
    idle->joinable = false;
}

static void workers_join(worker_pool *team)
{
    for (int i = 0; i < team->size; i++)
        worker_join(&team->workers[i]);
}

/* A thread that is inside the driver's compiler when its destructors run would crash. */
void workers_wait(void)
{
    pthread_mutex_lock(&lock);
    exiting = true;
    pthread_cond_broadcast(&changed);
    while (all_working > 0)
        pthread_cond_wait(&changed, &lock);
    for (worker_pool *team = all_pools; team; team = team->next)
        workers_join(team);
    exiting = false;
    pthread_mutex_unlock(&lock);
}

/* ---- Workers ---- */

static void queue_remove(job_queue *queue, job *task)
{
    job *before = NULL;
    for (job *each = queue->first; each != task; each = each->next)
        before = each;
    *(before ? &before->next : &queue->first) = task->next;
    if (queue->last == task)
        queue->last = before;
}

/* Unlocks meanwhile. */
static void job_run(worker_pool *team, job *task)
{
    bool is_chore = task->is_chore;
    if (task->state == JOB_QUEUED)
        queue_remove(is_chore ? &team->chores : &team->builds, task);
    else
        team->builds_left++;
    task->state = JOB_RUNNING;
    team->tending += is_chore;
    pthread_mutex_unlock(&lock);
    task->run(task);
    pthread_mutex_lock(&lock);
    team->tending -= is_chore;
    --*(is_chore ? &team->chores_left : &team->builds_left);
    if (!is_chore)
        task->state = JOB_DONE;
    pthread_cond_broadcast(&changed);
}

static bool chores_are_awaited(const worker_pool *team)
{
    return exiting || team->closing || team->hurrying > 0;
}

/* Unlocks until the time has passed, or anything has changed. */
static void chores_tend(worker_pool *team, uint64_t nanoseconds)
{
    struct timespec until = {0};
    clock_gettime(CLOCK_REALTIME, &until);
    nanoseconds += (uint64_t)until.tv_nsec;
    until.tv_sec += (time_t)(nanoseconds / 1000000000);
    until.tv_nsec = (long)(nanoseconds % 1000000000);
    team->tending++;
    pthread_cond_timedwait(&changed, &lock, &until);
    team->tending--;
}

/* NULL if the other workers will see to all that is left. */
static job *job_next(worker_pool *team)
{
    while (!team->builds.first || exiting) {
        job *chore = team->chores.first;
        if (!chore || chores_are_awaited(team))
            return chore;
        if (team->tending > 0)
            return NULL;
        uint64_t now = clock_now();
        if (now >= chore->due)
            return chore;
        chores_tend(team, chore->due - now);
    }
    return team->builds.first;
}

static void *worker_work(void *argument)
{
    worker *self = argument;
    worker_pool *team = self->team;
    pthread_mutex_lock(&lock);
    for (job *task = job_next(team); task; task = job_next(team))
        job_run(team, task);
    self->working = false;
    team->working--;
    all_working--;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void worker_start(worker_pool *team)
{
    worker *idle = team->workers;
    while (idle->working)
        idle++;
    worker_join(idle);
    idle->team = team;
    idle->joinable = idle->working = thread_start(&idle->thread, worker_work, idle);
    team->working += idle->working;
    all_working += idle->working;
}

/* ---- Pools ---- */

static void fork_prepare(void)
{
    pthread_mutex_lock(&lock);
}

static void fork_finish(void)
{
    pthread_mutex_unlock(&lock);
}

/* A forked child may open a context without a device, and must not find the lock taken. */
static void fork_guard(void)
{
    pthread_atfork(fork_prepare, fork_finish, fork_finish);
}

int cores_usable(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : MOST_WORKERS;
    return count < MOST_WORKERS ? count : MOST_WORKERS;
}

worker_pool *workers_open(bool chores_only)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fork_guard);
    worker_pool *team = calloc(1, sizeof *team);
    if (!team)
        return NULL;
    int cores = cores_usable();
    team->size = chores_only ? 1 : cores < 2 ? 2 : cores;
    team->chores_only = chores_only;
    pthread_mutex_lock(&lock);
    team->next = all_pools;
    all_pools = team;
    pthread_mutex_unlock(&lock);
    return team;
}

void workers_close(worker_pool *workers)
{
    if (!workers)
        return;
    pthread_mutex_lock(&lock);
    workers->builds = (job_queue){0};
    workers->closing = true;
    pthread_cond_broadcast(&changed);
    while (workers->working > 0)
        pthread_cond_wait(&changed, &lock);
    workers_join(workers);
    worker_pool **place = &all_pools;
    while (*place != workers)
        place = &(*place)->next;
    *place = workers->next;
    pthread_mutex_unlock(&lock);
    free(workers);
}

static void job_queue_up(worker_pool *team, job *task)
{
    job_queue *queue = task->is_chore ? &team->chores : &team->builds;
    *(queue->first ? &queue->last->next : &queue->first) = task;
    queue->last = task;
    task->state = JOB_QUEUED;
    ++*(task->is_chore ? &team->chores_left : &team->builds_left);
    pthread_cond_broadcast(&changed);
}

bool workers_add(worker_pool *workers, job *task)
{
    bool allowed = (task->is_chore || !workers->chores_only) && exit_guard(workers_wait);
    pthread_mutex_lock(&lock);
    bool accepted = task->state != JOB_NEW;
    if (!accepted && allowed) {
        if (workers->working < workers->size)
            worker_start(workers);
        accepted = workers->working > 0;
        if (accepted)
            job_queue_up(workers, task);
    }
    pthread_mutex_unlock(&lock);
    return accepted;
}

void job_renew(job *task)
{
    pthread_mutex_lock(&lock);
    task->state = JOB_NEW;
    task->is_awaited = task->is_callers = false;
    task->round++;
    pthread_mutex_unlock(&lock);
}

void workers_complete(worker_pool *workers, job *task, unsigned round)
{
    pthread_mutex_lock(&lock);
    task->is_awaited |= task->round == round;
    if (task->round == round && task->state < JOB_RUNNING) {
        task->is_callers = true;
        job_run(workers, task);
    }
    while (task->round == round && task->state != JOB_DONE)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

void workers_finish_chores(worker_pool *workers)
{
    pthread_mutex_lock(&lock);
    workers->hurrying++;
    pthread_cond_broadcast(&changed);
    while (workers->chores_left > 0)
        pthread_cond_wait(&changed, &lock);
    workers->hurrying--;
    pthread_mutex_unlock(&lock);
}

bool job_is_done(const job *task)
{
    pthread_mutex_lock(&lock);
    bool done = task->state == JOB_DONE;
    pthread_mutex_unlock(&lock);
    return done;
}

bool job_is_awaited(const worker_pool *workers, const job *task)
{
    pthread_mutex_lock(&lock);
    bool awaited = task->is_chore ? chores_are_awaited(workers)
                                  : task->is_awaited || exiting || workers->closing;
    pthread_mutex_unlock(&lock);
    return awaited;
}

bool workers_are_ending(const worker_pool *workers)
{
    pthread_mutex_lock(&lock);
    bool ending = exiting || workers->closing;
    pthread_mutex_unlock(&lock);
    return ending;
}

size_t workers_backlog(const worker_pool *workers)
{
    pthread_mutex_lock(&lock);
    size_t count = workers->builds_left;
    pthread_mutex_unlock(&lock);
    return count;
}
