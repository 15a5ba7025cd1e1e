#include "tests/faults/shim.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* ---- Faults ---- */

static struct {
    fault armed;
    bool active, kept_a_file;
    const char *victim;
    void *trace[16];
    int trace_length;
} injector;

static _Thread_local long calls[FAULT_KINDS];

void fault_arm(fault next)
{
    pthread_mutex_lock(&lock);
    injector = (__typeof__(injector)){.armed = next, .active = true};
    pthread_mutex_unlock(&lock);
}

void fault_disarm(void)
{
    pthread_mutex_lock(&lock);
    injector.active = false;
    pthread_mutex_unlock(&lock);
}

bool fault_strikes(fault_kind kind, const char *function)
{
    calls[kind]++;
    pthread_mutex_lock(&lock);
    bool strikes = injector.active && injector.armed.kind == kind && injector.armed.skipped-- <= 0;
    if (strikes && !injector.victim) {
        injector.victim = function;
        injector.trace_length = backtrace(injector.trace, sizeof injector.trace / sizeof(void *));
        injector.active = injector.armed.lasts;
    }
    injector.kept_a_file |= strikes && strstr(function, "unlink");
    pthread_mutex_unlock(&lock);
    return strikes;
}

long fault_calls(fault_kind kind)
{
    return calls[kind];
}

fault_kind fault_armed_kind(void)
{
    return injector.armed.kind;
}

int fault_opencl_code(void)
{
    return injector.armed.opencl_code;
}

const char *fault_victim(void)
{
    pthread_mutex_lock(&lock);
    const char *victim = injector.victim;
    pthread_mutex_unlock(&lock);
    return victim;
}

bool fault_kept_a_file(void)
{
    return injector.kept_a_file;
}

void fault_trace_print(void)
{
    backtrace_symbols_fd(injector.trace, injector.trace_length, STDERR_FILENO);
}

/* ---- Accounts ---- */

enum {
    MOST_HELD = 1 << 14
};

typedef struct holding {
    const void *thing;
    const char *source;
} holding;

/* One for each reference. Most are given back soon after they are taken, so searches start at the
 * end. */
static holding held[MOST_HELD];
static size_t held_count;

void ledger_take(const void *thing, const char *source)
{
    pthread_mutex_lock(&lock);
    bool full = held_count == MOST_HELD;
    if (thing && !full)
        held[held_count++] = (holding){thing, source};
    pthread_mutex_unlock(&lock);
    if (full)
        finding_note("the ledger is full");
}

static bool ledger_find(const void *thing, bool removes)
{
    pthread_mutex_lock(&lock);
    size_t place = held_count;
    while (place > 0 && held[place - 1].thing != thing)
        place--;
    if (place > 0 && removes)
        held[place - 1] = held[--held_count];
    pthread_mutex_unlock(&lock);
    return place > 0;
}

bool ledger_give_back(const void *thing)
{
    return thing && ledger_find(thing, true);
}

bool ledger_holds(const void *thing)
{
    return ledger_find(thing, false);
}

const char *ledger_leak(void)
{
    pthread_mutex_lock(&lock);
    const char *source = held_count > 0 ? held[0].source : NULL;
    pthread_mutex_unlock(&lock);
    return source;
}

void ledger_clear(void)
{
    pthread_mutex_lock(&lock);
    held_count = 0;
    pthread_mutex_unlock(&lock);
}

/* ---- Findings ---- */

static char finding[512];

void finding_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&lock);
    if (!finding[0])
        (void)vsnprintf(finding, sizeof finding, format, arguments);
    pthread_mutex_unlock(&lock);
    va_end(arguments);
}

const char *finding_text(void)
{
    return finding;
}

void finding_clear(void)
{
    finding[0] = '\0';
}
