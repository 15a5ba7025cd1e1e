/* Fails each allocation, OpenCL call, file operation and thread start of each task in turn.
 *
 *     fault_injection [--quick | --sample] [TASK]...
 *
 * With --quick, every call still fails once, but only every fifth starts a lasting fault.
 * --sample takes a seventh of those faults.
 * It prints how many faults of each kind it injected, and each finding with the calls that led to
 * the fault, which addr2line can name. */
#define _XOPEN_SOURCE 700

#include "tests/faults/task.h"

#include <CL/cl.h>
#include <dirent.h>
#include <execinfo.h>
#include <ftw.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    QUICK_STRIDE = 5,
    SAMPLE_STRIDE = 7,
    MOST_VALUES = 16,
    MOST_POSTPONED = 16,
    MOST_FINDINGS = 3 /* for one task, kind and course */
};

typedef enum course {
    ONCE,     /* one call fails */
    OUTAGE,   /* all fail from there to the end of the task */
    FOR_GOOD, /* and while the context closes */
    COURSES
} course;

static const char *const kind_names[] = {"allocation", "OpenCL", "file", "thread"};
static const char *const course_names[] = {"once", "to the end of the task", "for good"};

typedef struct reading {
    lz_array array;
    int32_t want[MOST_VALUES];
    size_t count;
    int line;
} reading;

static struct {
    const task *job;
    fault injected;
    course how;
    bool recovered; /* no more failures are excused */
    reading postponed[MOST_POSTPONED];
    size_t postponed_count;
    char title[160];
} trial;

static bool quick, sampled;

lz_context *cx;
char root[PATH_MAX];

/* ---- Checks ---- */

bool fault_is_on(void)
{
    return fault_victim() && !trial.recovered;
}

static bool status_is_excused(lz_status status)
{
    if (!fault_is_on() || trial.injected.kind == FAULT_THREAD)
        return false;
    if (status == trial.job->also)
        return true;
    if (trial.injected.kind == FAULT_OPENCL)
        return status == LZ_ERROR_DEVICE || status == LZ_ERROR_MEMORY || status == LZ_ERROR_BUILD;
    return status == (trial.injected.kind == FAULT_FILE ? LZ_ERROR_FILE : LZ_ERROR_MEMORY);
}

bool status_passes(lz_status status, int line)
{
    if (status != LZ_OK && (!status_is_excused(status) || !lz_last_error()[0]))
        finding_note("line %d: %s: %s", line, lz_status_name(status), lz_last_error());
    return status == LZ_OK;
}

bool array_holds(lz_array array, const int32_t *want, size_t count, int line)
{
    int32_t got[MOST_VALUES];
    if (status_passes(lz_read(array, got, count * sizeof *got), line)) {
        if (memcmp(got, want, count * sizeof *got) != 0)
            finding_note("line %d: wrong values, which start with %d", line, got[0]);
        return true;
    }
    if (lz_status_of(array) == LZ_OK && trial.postponed_count < MOST_POSTPONED) {
        reading *later = &trial.postponed[trial.postponed_count++];
        *later = (reading){.array = array, .count = count, .line = line};
        memcpy(later->want, want, count * sizeof *want);
    }
    return false;
}

/* ---- One round ---- */

static bool context_open(const task *job)
{
    if (job->open)
        return job->open();
    lz_options options = job->options;
    options.size = sizeof options;
    options.no_disk_cache = !options.cache_dir;
    cx = lz_open(&options);
    return exists(cx);
}

/* Once the fault is over, what was pending has its value, and the whole task succeeds. */
static void task_attempt(const task *job)
{
    lz_scope scope = {0};
    if (!job->open && (scope = lz_enter(cx)).serial_ == 0) {
        passes(lz_last_status());
        return;
    }
    trial.postponed_count = 0;
    job->run();
    if (fault_victim() && trial.how != FOR_GOOD) {
        fault_disarm();
        trial.recovered = true;
        for (size_t count = trial.postponed_count, i = 0; i < count; i++)
            array_holds(trial.postponed[i].array, trial.postponed[i].want, trial.postponed[i].count,
                        trial.postponed[i].line);
        job->run();
    }
    if (!job->open) {
        passes(lz_leave(scope));
        require(lz_counter_value(cx, LZ_DEVICE_BYTES) == 0 || trial.how == FOR_GOOD);
    }
}

/* On a thread of its own, whose end frees what Lazuli keeps for each thread. */
static void *round_play(void *unused)
{
    const task *job = trial.job;
    fault_arm(trial.injected);
    if (context_open(job)) {
        task_attempt(job);
        job->close ? job->close() : lz_close(cx);
    }
    fault_disarm();
    return unused;
}

static void *round_prepare(void *unused)
{
    cx = lz_open(NULL);
    lz_enter(cx);
    trial.job->prepare();
    lz_close(cx);
    return unused;
}

static void thread_run(void *(*run)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, NULL) == 0)
        pthread_join(thread, NULL);
    else
        finding_note("no thread could be started");
}

static int descriptors_count(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

static int path_remove(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind;
    if (strstr(path, ".tmp") && !fault_kept_a_file())
        finding_note("%s was left behind", path);
    return place->level > 0 ? remove(path) : 0;
}

static void round_run(void)
{
    trial.recovered = true;
    if (trial.job->prepare)
        thread_run(round_prepare);
    trial.recovered = false;
    thread_run(round_play);
    nftw(".", path_remove, 8, FTW_DEPTH | FTW_PHYS);
}

static void leaks_check(int descriptors)
{
    /* A driver may run the destructor of a buffer a moment after its release. */
    for (int waits = 0; waits < 500 && ledger_leak(); waits++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    if (ledger_leak())
        finding_note("what %s gave has leaked", ledger_leak());
    if (descriptors_count() > descriptors)
        finding_note("a descriptor has leaked");
}

static bool finding_report(void)
{
    bool found = finding_text()[0] != '\0';
    if (found) {
        fprintf(stderr, "%s, %s: %s\n", trial.title, fault_victim() ? fault_victim() : "no fault",
                finding_text());
        fault_trace_print();
    }
    finding_clear();
    ledger_clear();
    return found;
}

/* ---- All rounds ---- */

/* NOLINTBEGIN(bugprone-signal-handler): the process is lost anyway */
static void crash_report(int number)
{
    fprintf(stderr, "%s: signal %d\n", trial.title, number);
    void *calls[16];
    backtrace_symbols_fd(calls, backtrace(calls, 16), STDERR_FILENO);
    signal(number, SIG_DFL);
    raise(number);
}
/* NOLINTEND(bugprone-signal-handler) */

/* Returns the number of faults. Lazuli tries again after either of the two codes, and so only a
 * lasting fault reaches the paths beyond that. */
static long faults_sweep(fault_kind kind, course how, int *findings)
{
    long count = 0,
         stride = (quick && how != ONCE ? QUICK_STRIDE : 1) * (sampled ? SAMPLE_STRIDE : 1);
    for (int found = 0; found < MOST_FINDINGS; count++) {
        long skipped = count * stride + (stride > 1 ? how : 0);
        trial.how = how;
        trial.injected = (fault){kind, skipped, how != ONCE,
                                 how == OUTAGE ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES};
        (void)snprintf(trial.title, sizeof trial.title, "%s, %s %ld, %s", trial.job->name,
                       kind_names[kind], skipped, course_names[how]);
        int descriptors = descriptors_count();
        round_run();
        leaks_check(descriptors);
        bool bad = finding_report();
        found += bad;
        *findings += bad;
        if (!fault_victim())
            break;
    }
    return count;
}

/* Returns the number of findings. A first round without faults has the driver build the kernels,
 * and lets Lazuli set up what it keeps for the whole process. */
static int task_sweep(const task *job, long totals[FAULT_KINDS])
{
    trial.job = job;
    trial.injected = (fault){.skipped = LONG_MAX};
    (void)snprintf(trial.title, sizeof trial.title, "%s", job->name);
    round_run();
    if (finding_report())
        return 1;
    signal(SIGSEGV, crash_report);
    signal(SIGABRT, crash_report);
    int findings = 0;
    printf("%-16s", job->name);
    for (fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
        long count = 0;
        for (course how = 0; how < COURSES; how++)
            count += faults_sweep(kind, how, &findings);
        totals[kind] += count;
        printf("%12ld", count);
    }
    printf("\n");
    fflush(stdout);
    return findings;
}

static bool task_is_chosen(const task *job, int count, char **names)
{
    bool chosen = count == 0;
    for (int i = 0; i < count; i++)
        chosen |= strcmp(names[i], job->name) == 0;
    return chosen;
}

int main(int count, char **arguments)
{
    static const task *const lists[] = {graph_tasks, memory_tasks, storage_tasks, library_tasks,
                                        NULL};
    sampled = count > 1 && strcmp(arguments[1], "--sample") == 0;
    quick = sampled || (count > 1 && strcmp(arguments[1], "--quick") == 0);
    char scratch[PATH_MAX];
    const char *base = getenv("TMPDIR");
    (void)snprintf(scratch, sizeof scratch, "%s/lazuli-faults-XXXXXX", base ? base : "/tmp");
    if (!getcwd(root, sizeof root) || !mkdtemp(scratch) || chdir(scratch) != 0)
        return 2;
    setenv("LAZULI_CACHE_DIR", "cache", 1);
    setenv("LAZULI_TIER", "compiled", 1);
    setenv("LAZULI_LIBCLANG", "/nonexistent/libclang.so", 1);
    /* By name, or a fault while the devices are listed would lead to another one. */
    cx = lz_open(NULL);
    setenv("LAZULI_DEVICE", lz_device_name(cx), 1);
    lz_close(cx);
    long totals[FAULT_KINDS] = {0};
    int findings = 0;
    printf("%-16s%12s%12s%12s%12s\n", "task", kind_names[0], kind_names[1], kind_names[2],
           kind_names[3]);
    for (size_t i = 0; lists[i]; i++)
        for (const task *job = lists[i]; job->name; job++)
            if (task_is_chosen(job, count - 1 - quick, arguments + 1 + quick))
                findings += task_sweep(job, totals);
    printf("%-16s%12ld%12ld%12ld%12ld\n%d findings\n", "all", totals[0], totals[1], totals[2],
           totals[3], findings);
    rmdir(scratch);
    return findings > 0 || totals[FAULT_ALLOCATION] == 0;
}
