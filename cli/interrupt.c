#include "cli/interrupt.h"

#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <unistd.h>

static const int ending_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                     SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

enum {
    SIGNAL_COUNT = sizeof ending_signals / sizeof *ending_signals
};

static pthread_t main_thread;
static sigset_t caught, unheld;
static int holds;
static cleanup *newest;

/* Dying of the signal itself, and not by exit, is what makes a shell leave its loop. */
static void interrupt_handle(int number)
{
    if (!pthread_equal(pthread_self(), main_thread)) {
        pthread_kill(main_thread, number);
        return;
    }
    for (; newest; newest = newest->next)
        newest->run(newest->data, number);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, number);
    pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    raise(number);
    _exit(128 + number); /* the first process of a container cannot die of its own signal */
}

void interrupts_catch(void)
{
    main_thread = pthread_self();
    sigemptyset(&caught);
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        sigaddset(&caught, ending_signals[i]);
    struct sigaction ours = {.sa_handler = interrupt_handle, .sa_mask = caught}, usual;
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        if (sigaction(ending_signals[i], NULL, &usual) == 0 && usual.sa_handler == SIG_DFL)
            sigaction(ending_signals[i], &ours, NULL);
}

void interrupts_hold(void)
{
    if (holds++ == 0)
        pthread_sigmask(SIG_BLOCK, &caught, &unheld);
}

void interrupts_release(void)
{
    if (--holds == 0)
        pthread_sigmask(SIG_SETMASK, &unheld, NULL);
}

void cleanup_add(cleanup *step)
{
    interrupts_hold();
    step->next = newest;
    newest = step;
    interrupts_release();
}

void cleanup_remove(cleanup *step)
{
    interrupts_hold();
    cleanup **place = &newest;
    while (*place && *place != step)
        place = &(*place)->next;
    if (*place)
        *place = step->next;
    interrupts_release();
}
