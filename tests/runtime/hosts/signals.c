/* A host whose signals are its own, and whose kernels divide by zero. */
#define _GNU_SOURCE /* NOLINT: for sigaltstack and feenableexcept */
#include "tests/runtime/hosts/host.h"

#include <fenv.h>
#include <lazuli.h>
#include <lazuli/toolbox.h>
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STANDARD_SIGNALS = 32,
    COUNT = 4
};

static lz_context *cx;

/* ---- Divisions ---- */

/* The last two pairs are harmless, and show that the kernel went on. */
static void quotients_check(lz_array quotients)
{
    int32_t got[COUNT];
    REQUIRE(lz_read(quotients, got, sizeof got) == LZ_OK && got[2] == 3 && got[3] == -4);
}

static void kernels_divide(void)
{
    lz_array a = lz_from_host(cx, LZ_INT32, LZ_SHAPE(COUNT), ((int32_t[]){1, INT_MIN, 7, -8}));
    lz_array b = lz_from_host(cx, LZ_INT32, LZ_SHAPE(COUNT), ((int32_t[]){0, -1, 2, 2}));
    lz_kernel whole = LZ_KERNEL_INIT;
    whole.name = "divide";
    whole.source =
        "kernel void divide(global const int *a, global const int *b, global int *y) {\n"
        "    size_t i = get_global_id(0);\n"
        "    global volatile int *kept = y + i;\n"
        "    *kept = (long)a[i] * 4294967296L / b[i] + (uint)a[i] % (uint)b[i];\n"
        "    *kept = (uchar)a[i] / (uchar)b[i] + (ushort)a[i] % (ushort)b[i] + 1.0f / b[i];\n"
        "    *kept = a[i] / b[i];\n"
        "}";
    whole.work.size[0] = COUNT;
    quotients_check(lz_launch(&whole, LZ_INT32, LZ_SHAPE(COUNT), a, b));
    lz_status defined = lz_define(cx, "__attribute__((noinline)) int quotient(int a, int b)"
                                      "{ return a / b; }");
    REQUIRE(defined == LZ_OK);
    quotients_check(lz_expr("quotient(a, b)", a, b));
}

static void host_divide(void)
{
    static volatile int zero, seven = 7;
    seven /= zero; /* NOLINT(clang-analyzer-core.DivideZero) */
}

static void context_start(void)
{
    cx = lz_open(NULL);
    REQUIRE(cx);
    lz_enter(cx);
}

/* ---- Everything stays as it was ---- */

static volatile sig_atomic_t seen[STANDARD_SIGNALS];

static void signal_count(int number)
{
    seen[number]++;
}

typedef struct arrangements {
    struct sigaction actions[STANDARD_SIGNALS];
    sigset_t mask;
    stack_t stack;
} arrangements;

static arrangements arrangements_take(void)
{
    arrangements now = {0};
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        sigaction(number, NULL, &now.actions[number]);
    sigprocmask(SIG_SETMASK, NULL, &now.mask);
    sigaltstack(NULL, &now.stack);
    return now;
}

static void arrangements_check(const arrangements *before)
{
    arrangements now = arrangements_take();
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        REQUIRE(now.actions[number].sa_handler == before->actions[number].sa_handler ||
                number == SIGFPE);
        REQUIRE(sigismember(&now.mask, number) == sigismember(&before->mask, number));
    }
    REQUIRE(now.stack.ss_sp == before->stack.ss_sp && now.stack.ss_flags == before->stack.ss_flags);
}

static void arrangements_stay(void)
{
    static const int handled[] = {SIGUSR1, SIGINT, SIGSEGV, SIGFPE, SIGABRT};
    for (size_t i = 0; i < sizeof handled / sizeof *handled; i++)
        sigaction(handled[i], &(struct sigaction){.sa_handler = signal_count}, NULL);
    sigaction(SIGHUP, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    const arrangements before = arrangements_take();
    lz_device_list_free(lz_list_devices());
    arrangements_check(&before);
    context_start();
    lz_array pending = lz_mul(lz_from_host(cx, LZ_INT32, LZ_SHAPE(1), (int32_t[]){2}), 3);
    REQUIRE(lz_precompile(pending) == LZ_OK && lz_precompile_wait(cx) == LZ_OK);
    arrangements_check(&before);
    kernels_divide();
    arrangements_check(&before);
    for (size_t i = 0; i < sizeof handled / sizeof *handled; i++)
        REQUIRE(raise(handled[i]) == 0 && raise(handled[i]) == 0 && seen[handled[i]] == 2);
    /* No thread of the driver's takes a signal that the host waits for, which would be fatal. */
    sigset_t awaited;
    int number = 0;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    REQUIRE(kill(getpid(), SIGTERM) == 0 && sigwait(&awaited, &number) == 0 && number == SIGTERM);
}

/* PoCL links a kernel again for each size of work-group that it chooses. */
static void indices_check(int64_t size)
{
    lz_kernel whole = LZ_KERNEL_INIT;
    whole.name = "indices";
    whole.source = "kernel void indices(global const int *x, global int *y)"
                   "{ y[get_global_id(0)] = *x + get_global_id(0); }";
    whole.work.size[0] = size;
    lz_array start = lz_from_host(cx, LZ_INT32, LZ_SHAPE(1), (int32_t[]){2});
    int32_t got[16] = {0};
    lz_array indices = lz_launch(&whole, LZ_INT32, LZ_SHAPE(size), start);
    REQUIRE(lz_read(indices, got, (size_t)size * sizeof *got) == LZ_OK);
    REQUIRE(got[size - 1] == size + 1);
}

/* As many servers do. */
static void children_ignore(int64_t size)
{
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    context_start();
    indices_check(size);
    indices_check(size + 1);
    float spectrum[4] = {0};
    lz_array signal = lz_from_host(cx, LZ_COMPLEX64, LZ_SHAPE(2), ((float[]){3, 0, 1, 0}));
    REQUIRE(lz_read(lz_fft(signal), spectrum, sizeof spectrum) == LZ_OK);
    REQUIRE(spectrum[0] == 4 && spectrum[2] == 2);
    lz_close(cx);
    struct sigaction now;
    REQUIRE(sigaction(SIGCHLD, NULL, &now) == 0 && now.sa_handler == SIG_IGN);
    REQUIRE(waitpid(-1, NULL, WNOHANG) == -1);
}

/* ---- The host's own divisions ---- */

static sigjmp_buf escape;
static struct sigaction replaced;

static void division_catch(int number, siginfo_t *about, void *unused)
{
    (void)unused;
    siglongjmp(escape, number == SIGFPE && about->si_code == FPE_INTDIV ? 1 : 2);
}

/* As a crash reporter does. */
static void division_pass_on(int number)
{
    signal_count(number);
    sigaction(SIGFPE, &replaced, NULL);
}

static void handlers_get_theirs(void)
{
    sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = division_catch, .sa_flags = SA_SIGINFO},
              NULL);
    context_start();
    sigaction(SIGFPE, &(struct sigaction){.sa_handler = division_pass_on}, &replaced);
    kernels_divide();
    REQUIRE(seen[SIGFPE] == 0);
    switch (sigsetjmp(escape, 1)) {
    case 0:
        host_divide();
        /* fall through */
    default:
        REQUIRE(!"the first handler got the division");
        break;
    case 1:
        REQUIRE(seen[SIGFPE] == 1);
    }
    kernels_divide();
}

/* Threads inherit a mask and floating-point traps, and the driver's must not. */
static void default_traps(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    feenableexcept(FE_DIVBYZERO);
    context_start();
    fedisableexcept(FE_DIVBYZERO);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    kernels_divide();
    puts("kernels divided");
    fflush(stdout);
    host_divide();
}

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    if (strcmp(arguments[1], "arrangements") == 0)
        arrangements_stay();
    else if (strcmp(arguments[1], "handlers") == 0)
        handlers_get_theirs();
    else if (strcmp(arguments[1], "children") == 0)
        children_ignore(3);
    else if (strcmp(arguments[1], "children-again") == 0)
        children_ignore(7);
    else
        default_traps();
    lz_close(cx);
    return 0;
}
