#include "runtime/saver.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct saver_job {
    saver_job *next;
    const store *cache;
    cl_program built;
    store_key key;
    char source[];
};

/* One lock serves all savers. The list is for the end of the process: a thread that is inside the
 * driver's compiler when its destructors run would crash. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t idle = PTHREAD_COND_INITIALIZER;
static saver *started;
static pid_t exiting_process;

static void job_run(saver_job *job)
{
    size_t size = 0;
    clGetProgramInfo(job->built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    unsigned char *binary = size > 0 ? malloc(size) : NULL;
    if (binary && clGetProgramInfo(job->built, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) ==
                      CL_SUCCESS)
        store_save(job->cache, &job->key, binary, size);
    free(binary);
    clReleaseProgram(job->built);
    free(job);
}

static void *saver_work(void *argument)
{
    saver *s = argument;
    pthread_mutex_lock(&lock);
    while (s->first) {
        saver_job *job = s->first;
        s->first = job->next;
        pthread_mutex_unlock(&lock);
        job_run(job);
        pthread_mutex_lock(&lock);
    }
    s->working = false;
    pthread_cond_broadcast(&idle);
    pthread_mutex_unlock(&lock);
    return NULL;
}

static bool any_is_working(void)
{
    const saver *s = started;
    while (s && !s->working)
        s = s->next;
    return s;
}

static void savers_wait(void)
{
    /* A forked child has the list, but not the threads. */
    if (getpid() != exiting_process)
        return;
    pthread_mutex_lock(&lock);
    while (any_is_working())
        pthread_cond_wait(&idle, &lock);
    pthread_mutex_unlock(&lock);
}

/* Exit handlers run newest first, and any build may add destructors of the compiler's. So the wait
 * is registered anew after each one. */
static bool exit_guard(void)
{
    if (exiting_process == 0)
        exiting_process = getpid();
    return atexit(savers_wait) == 0;
}

/* Joins a thread that has finished its work. */
static void thread_retire(saver *s)
{
    if (!s->has_thread)
        return;
    pthread_join(s->thread, NULL);
    s->has_thread = false;
    saver **place = &started;
    while (*place != s)
        place = &(*place)->next;
    *place = s->next;
}

static bool thread_start(saver *s)
{
    thread_retire(s);
    /* The host program's signals are not for this thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    s->has_thread = s->working = pthread_create(&s->thread, NULL, saver_work, s) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (s->has_thread) {
        s->next = started;
        started = s;
    }
    return s->has_thread;
}

void saver_add(saver *s, const store *cache, const store_key *key, cl_program built)
{
    size_t size = strlen(key->source) + 1;
    saver_job *job = cache ? malloc(sizeof *job + size) : NULL;
    if (!job)
        return;
    *job = (saver_job){.cache = cache, .built = built, .key = *key};
    job->key.source = memcpy(job->source, key->source, size);
    clRetainProgram(built);
    pthread_mutex_lock(&lock);
    bool queued = exit_guard() && (s->working || thread_start(s));
    if (queued) {
        *(s->first ? &s->last->next : &s->first) = job;
        s->last = job;
    }
    pthread_mutex_unlock(&lock);
    if (!queued)
        job_run(job);
}

void saver_finish(saver *s)
{
    pthread_mutex_lock(&lock);
    while (s->working)
        pthread_cond_wait(&idle, &lock);
    thread_retire(s);
    pthread_mutex_unlock(&lock);
}
