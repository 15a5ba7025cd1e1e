#include "runtime/caching/workers.h"

#include "runtime/system/process.h"
#include "support/driver_call.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_WORKERS = 8
};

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
    unsigned chores_left; /* queued or running */
    bool chores_only;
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
static void workers_wait(void)
{
    pthread_mutex_lock(&lock);
    exiting = true;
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
    task->state = JOB_RUNNING;
    pthread_mutex_unlock(&lock);
    task->run(task);
    pthread_mutex_lock(&lock);
    if (is_chore)
        team->chores_left--;
    else
        task->state = JOB_DONE;
    pthread_cond_broadcast(&changed);
}

static job *job_next(const worker_pool *team)
{
    return team->builds.first && !exiting ? team->builds.first : team->chores.first;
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

worker_pool *workers_open(bool chores_only)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fork_guard);
    worker_pool *team = calloc(1, sizeof *team);
    if (!team)
        return NULL;
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    team->size = chores_only ? 1 : cores < 2 ? 2 : cores > MOST_WORKERS ? MOST_WORKERS : (int)cores;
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
    team->chores_left += task->is_chore;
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
    task->round++;
    pthread_mutex_unlock(&lock);
}

void workers_complete(worker_pool *workers, job *task, unsigned round)
{
    pthread_mutex_lock(&lock);
    if (task->round == round && task->state < JOB_RUNNING)
        job_run(workers, task);
    while (task->round == round && task->state != JOB_DONE)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

void workers_finish_chores(worker_pool *workers)
{
    pthread_mutex_lock(&lock);
    while (workers->chores_left > 0)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

bool job_is_done(const job *task)
{
    pthread_mutex_lock(&lock);
    bool done = task->state == JOB_DONE;
    pthread_mutex_unlock(&lock);
    return done;
}
