#define _GNU_SOURCE /* NOLINT: for dladdr, memrchr and the names of registers */
#include "runtime/system/division.h"

#ifdef __x86_64__

#include "jit/base/list.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <ucontext.h>

/* ---- A kernel's division ---- */

/* PoCL loads a kernel from .../NAME/8-1-1.../NAME.so, where the numbers are its local size. dladdr
 * is safe here, since the signal interrupted nothing but a division. */
static bool address_is_in_kernel(const void *address)
{
    Dl_info about;
    const char *path = dladdr(address, &about) ? about.dli_fname : "";
    const char *file = strrchr(path, '/');
    const char *sizes = file ? memrchr(path, '/', (size_t)(file - path)) : NULL;
    const char *name = sizes ? memrchr(path, '/', (size_t)(sizes - path)) : NULL;
    return name && strspn(sizes + 1, "0123456789-") >= strlen("1-1-1") &&
           strncmp(file, name, (size_t)(sizes - name)) == 0 &&
           strcmp(file + (sizes - name), ".so") == 0;
}

/* DIV and IDIV are prefixes, the opcode F6 or F7, a ModR/M byte, and what that calls for: a SIB
 * byte and a displacement. */
static int division_length(const unsigned char *code)
{
    int length = 0;
    while ((code[length] & 0xFE) != 0xF6)
        length++;
    int mode = code[length + 1] >> 6, base = code[length + 1] & 7;
    length += 2;
    if (mode != 3 && base == 4)
        base = code[length++] & 7;
    return length + (mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
}

/* ---- The host's signal ---- */

static void action_perform(struct sigaction *action, siginfo_t *about, void *interrupted)
{
    struct sigaction taken = *action;
    bool is_fault = about->si_code > 0;
    if (taken.sa_handler == SIG_IGN && !is_fault)
        return;
    if (taken.sa_handler == SIG_DFL || taken.sa_handler == SIG_IGN) {
        /* A fault happens again on return, so the core file shows its place. */
        sigaction(SIGFPE, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        if (!is_fault)
            (void)raise(SIGFPE);
        return;
    }
    if ((unsigned)taken.sa_flags & SA_RESETHAND)
        action->sa_handler = SIG_DFL;
    if (taken.sa_flags & SA_SIGINFO)
        taken.sa_sigaction(SIGFPE, about, interrupted);
    else
        taken.sa_handler(SIGFPE);
}

static void signal_handle(struct sigaction *hosts, siginfo_t *about, void *interrupted)
{
    if (about->si_code == FPE_INTDIV && address_is_in_kernel(about->si_addr))
        ((ucontext_t *)interrupted)->uc_mcontext.gregs[REG_RIP] += division_length(about->si_addr);
    else
        action_perform(hosts, about, interrupted);
}

/* ---- Handlers ---- */

/* Each action of the host's has a handler of its own. A later one may pass the signal on to the
 * handler that it replaced, which must then lead to the earlier action and not back to it. */
#define EACH_HANDLER(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)
#define HANDLER_NAME(place) handler_##place,
#define HANDLER_DEFINE(place)                                                    \
    static void handler_##place(int number, siginfo_t *about, void *interrupted) \
    {                                                                            \
        (void)number;                                                            \
        signal_handle(&host_actions[place], about, interrupted);                 \
    }

static struct sigaction host_actions[8];
EACH_HANDLER(HANDLER_DEFINE)
static void (*const handlers[])(int, siginfo_t *, void *) = {EACH_HANDLER(HANDLER_NAME)};

static bool action_is_ours(const struct sigaction *action)
{
    for (size_t place = 0; place < COUNT_OF(handlers); place++)
        if (action->sa_sigaction == handlers[place])
            return true;
    return false;
}

/* The place that this handler of the host's had before, or else a new one, or else the last. */
static size_t place_for(const struct sigaction *action)
{
    static size_t used;
    size_t place = 0;
    while (place < used && host_actions[place].sa_handler != action->sa_handler)
        place++;
    if (place == COUNT_OF(handlers))
        return place - 1;
    used += place == used;
    return place;
}

void division_guard(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct sigaction action;
    pthread_mutex_lock(&lock);
    if (sigaction(SIGFPE, NULL, &action) == 0 && !action_is_ours(&action)) {
        size_t place = place_for(&action);
        host_actions[place] = action;
        action.sa_sigaction = handlers[place];
        action.sa_flags = (int)(((unsigned)action.sa_flags | SA_SIGINFO) & ~SA_RESETHAND);
        sigaction(SIGFPE, &action, NULL);
    }
    pthread_mutex_unlock(&lock);
}

#else

void division_guard(void)
{
}

#endif
