/* Lazuli as a guest in a process: exit, fork and leaks. Some tests run this program again,
 * with the name of a part to play. */
#define _GNU_SOURCE /* mallinfo2, usleep */
#include "jit/graph/graph.h"
#include "lazuli/opencl.h"
#include "runtime/system/process.h"
#include "tests/helpers/support.h"

#include <dirent.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 120 /* after which a child counts as hung */
};

static const char *program_path;

static void assert_exits_well(pid_t child)
{
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void assert_plays(const char *part)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        execl(program_path, program_path, part, (char *)NULL);
        _exit(127);
    }
    assert_exits_well(child);
}

static bool tripling_works(void)
{
    int32_t got[2] = {0};
    lz_enter(cx);
    return lz_read(lz_mul(ints(1, 2), 3), got, sizeof got) == LZ_OK && got[1] == 6;
}

/* ---- Exit ---- */

static int32_t late_result;

static void *gate_open_soon(void *gate)
{
    usleep(50000);
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

/* Registered before the drivers start, so it runs after their destructors. */
static void late_result_check(void)
{
    if (late_result != 300)
        _exit(2);
}

/* Exits with kernels queued behind a gate, a binary unsaved, and the context open. */
static void *exit_with_work_queued(void *unused)
{
    cx = lz_open(NULL);
    if (!tripling_works())
        exit(1);
    lz_array x = ints(1, 2);
    cl_event gate = clCreateUserEvent(lz_opencl_context(cx), NULL);
    lz_opencl_wait_for(cx, 1, &gate);
    pthread_t opener;
    pthread_create(&opener, NULL, gate_open_soon, gate);
    pthread_detach(opener);
    lz_array y = x;
    for (int i = 1; i <= 300; i++)
        lz_eval(y = lz_mul(x, i));
    cl_mem memory = NULL;
    lz_opencl_buffer(y, &memory);
    clEnqueueReadBuffer(lz_opencl_queue(cx), memory, CL_FALSE, 0, sizeof late_result, &late_result,
                        0, NULL, NULL);
    exit(0);
    return unused;
}

TEST(exit_waits_for_queued_work)
{
    assert_plays("exit");
    assert_plays("exit-from-a-thread");
}

/* ---- Fork ---- */

static atomic_int holder_stage;

static void *lock_hold(void *unused)
{
    graph *g = graph_lock(token_of(cx));
    holder_stage = 1;
    while (holder_stage == 1)
        usleep(1000);
    graph_unlock(g);
    return unused;
}

static bool is_fork_error(lz_status status)
{
    return status == LZ_ERROR_FORBIDDEN && strstr(lz_last_error(), "fork");
}

static bool child_is_refused(lz_array x, lz_token token)
{
    int32_t got[2];
    bool refused =
        is_fork_error(lz_read(x, got, sizeof got)) && is_fork_error(lz_status_of(lz_mul(x, 3))) &&
        is_fork_error(lz_status_of(lz_expr("x + 1", x))) && is_fork_error(lz_status_of(ints(1))) &&
        is_fork_error(lz_sync(cx)) && is_fork_error(lz_wait(token)) && lz_poll(token) &&
        !lz_open(NULL) && is_fork_error(lz_last_status()) && !lz_list_devices() &&
        is_fork_error(lz_last_status());
    lz_close(cx);
    cx = context_on("none");
    lz_enter(cx);
    return refused && lz_size(lz_placeholder(cx, LZ_INT32, LZ_SHAPE(3))) == 3;
}

TEST(use_after_fork_is_an_error_even_if_the_context_was_locked)
{
    static int32_t got[2];
    lz_array x = ints(1, 2);
    lz_token token;
    assert_ok(lz_read_async(x, got, sizeof got, &token));
    pthread_t holder;
    assert_int_equal(pthread_create(&holder, NULL, lock_hold, NULL), 0);
    while (holder_stage == 0)
        usleep(1000);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        if (!child_is_refused(x, token))
            _exit(1);
#ifdef __SANITIZE_ADDRESS__
        _exit(0); /* what only the parent's threads point to would count as leaked */
#endif
        exit(0);
    }
    holder_stage = 2;
    pthread_join(holder, NULL);
    assert_exits_well(child);
    assert_true(tripling_works());
}

static int fork_first(void)
{
    lz_close(context_on("none"));
    int status = 0;
    if (fork() != 0)
        return wait(&status) > 0 && status == 0 ? 0 : 1;
    cx = lz_open(NULL);
    bool works = tripling_works();
    lz_close(cx);
    return works ? 0 : 1;
}

TEST(a_child_forked_before_the_drivers_start_can_use_them)
{
    assert_plays("fork-first");
}

/* ---- Leaks ---- */

static int entries_in(const char *folder)
{
    DIR *listing = opendir(folder);
    int count = 0;
    while (listing && readdir(listing))
        count++;
    if (listing)
        closedir(listing);
    return count;
}

static long heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

/* Leaves one of everything for lz_close. */
static void context_cycle(lz_context *opened, bool launches)
{
    static int32_t memory[2], got[2];
    cx = opened;
    lz_enter(cx);
    lz_token token;
    lz_array x = lz_keep(lz_wrap(cx, LZ_INT32, LZ_SHAPE(2), memory, NULL, NULL));
    lz_drop(counting(100));
    assert_non_null(lz_pinned_alloc(cx, 64));
    lz_array y = lz_expr("x[picks]", x, LZ_AS("picks", ints(0, 5)));
    assert_ok(lz_read_async(launches ? y : x, got, sizeof got, &token));
    lz_close(cx);
}

static cl_uint references_to(cl_context context)
{
    cl_uint count = 0;
    clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL);
    return count;
}

/* PoCL counts every buffer, program, queue and event as a reference to its context. */
TEST(reopening_leaves_no_opencl_object_thread_or_descriptor)
{
    lz_context *host = cx;
    cl_context context = lz_opencl_context(host);
    cl_uint references = references_to(context);
    context_cycle(lz_opencl_open(NULL, context, NULL, NULL), true);
    int threads = entries_in("/proc/self/task"), descriptors = entries_in("/proc/self/fd");
    for (int i = 0; i < 5; i++)
        context_cycle(lz_opencl_open(NULL, context, NULL, NULL), true);
    /* The driver's threads let go of finished commands in their own time. */
    for (int tries = 0; tries < 5000 && (references_to(context) != references ||
                                         entries_in("/proc/self/task") > threads);
         tries++)
        usleep(1000);
    assert_int_equal(references_to(context), references);
    assert_true(entries_in("/proc/self/task") <= threads);
    assert_int_equal(entries_in("/proc/self/fd"), descriptors);
    cx = host;
}

/* More contexts than can be open at once, with less slack than one allocation each. */
TEST(reopening_leaves_no_memory)
{
    enum {
        CYCLES = 1000
    };
    lz_context *host = cx;
    long before = 0;
    for (int i = -100; i < CYCLES; i++) {
        before = i == 0 ? heap_bytes() : before;
        context_cycle(lz_opencl_open(NULL, NULL, NULL, lz_opencl_queue(host)), false);
    }
    assert_true(heap_bytes() - before < 16 * CYCLES);
    cx = host;
}

static void nothing_wait(void)
{
}

TEST(exit_handlers_do_not_pile_up)
{
    long before = heap_bytes();
    for (int i = 0; i < 5000; i++)
        assert_true(exit_guard(nothing_wait));
    assert_true(heap_bytes() - before < 16000);
}

static int part_play(const char *part)
{
    if (strcmp(part, "fork-first") == 0)
        return fork_first();
    atexit(late_result_check);
    pthread_t leaver;
    if (strcmp(part, "exit") == 0)
        exit_with_work_queued(NULL);
    else if (pthread_create(&leaver, NULL, exit_with_work_queued, NULL) == 0)
        pthread_join(leaver, NULL);
    return 1;
}

int main(int count, char **arguments)
{
    program_path = arguments[0];
    if (count > 1)
        return part_play(arguments[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exit_waits_for_queued_work),
        cmocka_unit_test(a_child_forked_before_the_drivers_start_can_use_them),
        cmocka_unit_test(exit_handlers_do_not_pile_up),
        ON_DEVICE(use_after_fork_is_an_error_even_if_the_context_was_locked),
        ON_DEVICE(reopening_leaves_no_opencl_object_thread_or_descriptor),
        ON_DEVICE(reopening_leaves_no_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
