#define _GNU_SOURCE /* NOLINT: for dladdr, strcasestr and the default attributes of threads */
#include "support/driver_call.h"

#include <dlfcn.h>
#include <fenv.h>
#include <signal.h>
#include <string.h>

enum {
    LEAST_STACK_BYTES = 8 << 20, /* what clang is written for */
    STANDARD_SIGNALS = 32
};

/* ---- Threads ---- */

/* Blocks on this thread every signal but those that a faulty instruction raises, which it unblocks,
 * since they would otherwise end the process unhandled. */
static void signals_block(sigset_t *before)
{
    static const int faults[] = {SIGFPE, SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, before);
}

/* Returns the size that it had. */
static size_t stack_enlarge(pthread_attr_t *attributes)
{
    size_t usual = 0;
    pthread_attr_getstacksize(attributes, &usual);
    if (usual < LEAST_STACK_BYTES)
        pthread_attr_setstacksize(attributes, LEAST_STACK_BYTES);
    return usual;
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *data)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    stack_enlarge(&attributes);
    sigset_t before;
    signals_block(&before);
    bool started = pthread_create(thread, &attributes, run, data) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

/* ---- Handlers ---- */

/* Another of the host's threads may install a handler during the call, and that one must stay. */
static bool handler_is_drivers(const struct sigaction *action)
{
    static const char *const marks[] = {"llvm", "clang", "ocl", "opencl", "comgr", "igc"};
    void *address = NULL;
    memcpy((void *)&address, (const void *)&action->sa_handler, sizeof address);
    Dl_info about;
    const char *slash = dladdr(address, &about) ? strrchr(about.dli_fname, '/') : NULL;
    if (!slash || strncmp(slash, "/lib", 4) != 0)
        return false;
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (strcasestr(slash, marks[i]))
            return true;
    return false;
}

static void actions_restore(const struct sigaction before[STANDARD_SIGNALS])
{
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler != before[number].sa_handler &&
            handler_is_drivers(&now))
            sigaction(number, &before[number], NULL);
    }
}

/* ---- Calls ---- */

typedef struct closure {
    void (*run)(void *);
    void *data;
} closure;

/* LLVM installs its handlers once, and believes them to be there ever after. It installs an
 * alternate stack too, and a sanitizer unmaps the one that it finds when the thread ends. */
static void *closure_run(void *argument)
{
    const closure *work = argument;
    struct sigaction before[STANDARD_SIGNALS] = {0};
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        sigaction(number, NULL, &before[number]);
    stack_t alternate = {.ss_flags = SS_DISABLE};
    sigaltstack(NULL, &alternate);
    fenv_t hosts;
    fegetenv(&hosts);
    fesetenv(FE_DFL_ENV);
    work->run(work->data);
    fesetenv(&hosts);
    actions_restore(before);
    sigaltstack(&alternate, NULL);
    return NULL;
}

void driver_call(void (*run)(void *), void *data)
{
    closure work = {run, data};
    pthread_t thread;
    int cancellable;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    if (thread_start(&thread, closure_run, &work))
        pthread_join(thread, NULL);
    else
        closure_run(&work);
    pthread_setcancelstate(cancellable, NULL);
}

void driver_call_starting(void (*run)(void *), void *data)
{
    /* PoCL's threads compile and run kernels on stacks of the default size. */
    pthread_attr_t defaults;
    bool known = pthread_getattr_default_np(&defaults) == 0;
    size_t usual = known ? stack_enlarge(&defaults) : LEAST_STACK_BYTES;
    if (usual < LEAST_STACK_BYTES)
        pthread_setattr_default_np(&defaults);
    sigset_t before;
    signals_block(&before);
    driver_call(run, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (usual < LEAST_STACK_BYTES && pthread_attr_setstacksize(&defaults, usual) == 0)
        pthread_setattr_default_np(&defaults);
    if (known)
        pthread_attr_destroy(&defaults);
}
