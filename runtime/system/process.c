#define _GNU_SOURCE /* NOLINT: the C library's own name for syscall and dladdr1 */
#include "runtime/system/process.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_WAITS = 8,
    MAX_NOTED_DEVICES = 32,
    /* A queue may be held back by an event that will never come. */
    EXIT_MILLISECONDS = 10000
};

/* The C++ ABI's exit handlers, which every C library for ELF has. Unlike those of atexit, they can
 * be taken back. The last, which not all have, is for destructors of thread-local objects. */
/* NOLINTBEGIN */
int __cxa_atexit(void (*handler)(void *), void *argument, void *group);
void __cxa_finalize(void *group);
__attribute__((weak)) int __cxa_thread_atexit_impl(void (*handler)(void *), void *argument,
                                                   void *address_in_library);
/* NOLINTEND */

static _Atomic pid_t drivers_process;

static bool process_is_forked(void)
{
    pid_t owner = drivers_process;
    return owner != 0 && owner != getpid();
}

error *process_claim_drivers(void)
{
    if (process_is_forked())
        return error_new(LZ_ERROR_FORBIDDEN,
                         "OpenCL drivers do not survive fork, and this process was forked after "
                         "Lazuli had started them; fork first, or call exec");
    drivers_process = getpid();
    return process_check_drivers();
}

/* ---- Unloading ---- */

/* Threads' destructors, exit handlers and a signal handler point into this code. So a plug-in that
 * has the static library in it stays loaded after dlclose, as the shared library does. */
__attribute__((constructor)) static void code_pin(void)
{
    Dl_info about;
    struct link_map *module = NULL;
    if (dladdr1((const void *)&drivers_process, &about, (void **)&module, RTLD_DL_LINKMAP) &&
        module->l_name[0] != '\0')
        (void)dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/* ---- Exit ---- */

static pthread_mutex_t guard_lock = PTHREAD_MUTEX_INITIALIZER;
static void (*_Atomic waits[MAX_WAITS])(void);
static char handler_group;
static atomic_bool compilers_ended, drivers_ended;
static _Thread_local bool renewing, thread_is_guarded;

static void waits_run(void *unused)
{
    (void)unused;
    if (renewing || process_is_forked())
        return;
    for (size_t i = 0; i < MAX_WAITS; i++) {
        void (*wait)(void) = atomic_load(&waits[i]);
        if (wait)
            wait();
    }
}

/* A thread's destructors run before every exit handler, even one that a driver adds later, while
 * it compiles in the background. Only on the main thread do they mean that the process ends. */
static void main_thread_guard(void)
{
    if (!thread_is_guarded && __cxa_thread_atexit_impl && syscall(SYS_gettid) == getpid())
        (void)__cxa_thread_atexit_impl(waits_run, NULL, &handler_group);
    thread_is_guarded = true;
}

/* The compilers' destructors come next. */
static void compilers_end(void *unused)
{
    if (!renewing)
        compilers_ended = true;
    waits_run(unused);
}

/* Handlers run newest first, and taking one back calls it. */
static bool handler_renew(void)
{
    pthread_mutex_lock(&guard_lock);
    renewing = true;
    __cxa_finalize(&handler_group);
    renewing = false;
    bool renewed = __cxa_atexit(compilers_end, NULL, &handler_group) == 0;
    pthread_mutex_unlock(&guard_lock);
    return renewed;
}

bool exit_guard(void (*wait)(void))
{
    main_thread_guard();
    pthread_mutex_lock(&guard_lock);
    size_t place = 0;
    while (place < MAX_WAITS && waits[place] && waits[place] != wait)
        place++;
    if (place < MAX_WAITS)
        waits[place] = wait;
    pthread_mutex_unlock(&guard_lock);
    return handler_renew() && place < MAX_WAITS;
}

static void drivers_end(void)
{
    compilers_ended = drivers_ended = true;
}

/* Once for each device, since exit handlers take memory. */
void process_note_driver(cl_device_id opened)
{
    static cl_device_id noted[MAX_NOTED_DEVICES];
    static size_t count;
    pthread_mutex_lock(&guard_lock);
    size_t place = 0;
    while (place < count && noted[place] != opened)
        place++;
    if (place == count && count < MAX_NOTED_DEVICES && atexit(drivers_end) == 0)
        noted[count++] = opened;
    pthread_mutex_unlock(&guard_lock);
}

static error *exit_refusal(const char *ended)
{
    return error_new(LZ_ERROR_FORBIDDEN,
                     "the process is exiting, and %s has been shut down; do this before main "
                     "returns or exit is called",
                     ended);
}

error *process_check_drivers(void)
{
    return drivers_ended ? exit_refusal("the driver") : NULL;
}

error *process_check_compilers(void)
{
    return compilers_ended ? exit_refusal("the compiler") : NULL;
}

error *process_claim_compilers(void)
{
    if (!compilers_ended)
        (void)handler_renew();
    return process_check_compilers();
}

/* ---- Queues ---- */

/* Not the contexts' own locks, which the thread that calls exit may have been holding. */
static pthread_mutex_t watch_lock = PTHREAD_MUTEX_INITIALIZER;
static queue_watch *watched;

static void queue_drain(queue_watch *watch)
{
    cl_event marker = NULL;
    if (watch->stuck || clEnqueueMarkerWithWaitList(watch->queue, 0, NULL, &marker) != CL_SUCCESS)
        return;
    clFlush(watch->queue);
    for (int waited = 0; !watch->stuck; watch->stuck = ++waited == EXIT_MILLISECONDS) {
        cl_int state = CL_COMPLETE;
        clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (state <= CL_COMPLETE)
            break;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    clReleaseEvent(marker);
}

/* A driver's thread that is compiling or running a kernel would crash when its library's
 * destructors run. */
static void queues_drain(void)
{
    pthread_mutex_lock(&watch_lock);
    for (queue_watch *watch = watched; watch; watch = watch->next)
        queue_drain(watch);
    pthread_mutex_unlock(&watch_lock);
}

void queue_watch_start(queue_watch *watch, cl_command_queue queue)
{
    pthread_mutex_lock(&watch_lock);
    *watch = (queue_watch){.queue = queue, .next = watched};
    watched = watch;
    pthread_mutex_unlock(&watch_lock);
    (void)exit_guard(queues_drain);
}

void queue_watch_end(queue_watch *watch)
{
    if (!watch->queue)
        return;
    pthread_mutex_lock(&watch_lock);
    queue_watch **place = &watched;
    while (*place != watch)
        place = &(*place)->next;
    *place = watch->next;
    pthread_mutex_unlock(&watch_lock);
}
