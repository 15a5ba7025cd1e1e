#define _DEFAULT_SOURCE /* NOLINT: the C library's own name for SA_NOCLDWAIT */
#include "runtime/context/linker.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction hosts, ours;
static unsigned waiters;

static bool action_discards(const struct sigaction *action)
{
    return action->sa_handler == SIG_IGN || action->sa_flags & SA_NOCLDWAIT;
}

bool linker_wait_begin(const runtime *cx)
{
    if (!cx->device.is_pocl)
        return false;
    struct sigaction now;
    pthread_mutex_lock(&lock);
    bool discards = sigaction(SIGCHLD, NULL, &now) == 0 && action_discards(&now);
    if (discards) {
        hosts = ours = now;
        ours.sa_flags &= ~SA_NOCLDWAIT;
        ours.sa_handler = now.sa_handler == SIG_IGN ? SIG_DFL : now.sa_handler;
        sigaction(SIGCHLD, &ours, NULL);
    }
    bool needed = discards || waiters > 0;
    waiters += needed;
    pthread_mutex_unlock(&lock);
    return needed;
}

/* Unless the host has chosen another meanwhile. It will not reap the children that have ended. */
static void action_restore(void)
{
    struct sigaction now;
    if (sigaction(SIGCHLD, NULL, &now) != 0 || now.sa_handler != ours.sa_handler)
        return;
    sigaction(SIGCHLD, &hosts, NULL);
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
}

void linker_wait_end(bool needed, cl_command_queue queue)
{
    if (!needed)
        return;
    if (queue)
        clFinish(queue);
    pthread_mutex_lock(&lock);
    if (--waiters == 0)
        action_restore();
    pthread_mutex_unlock(&lock);
}
