/* Builds in the background and side by side, and the cap on resident programs. clBuildProgram is
 * wrapped at link time, so that a test can hold builds up or make them fail. */
#include "tests/helpers/support_scratch.h"

#include "runtime/caching/program.h"

#include <pthread.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int arrived, awaited; /* builds wait until so many have begun */
static _Atomic bool failing;

/* With the lock held. A wait that would never end fails the test instead. */
static void arrivals_await(const int *count)
{
    struct timespec deadline = {.tv_sec = time(NULL) + 120};
    while (arrived < *count)
        if (pthread_cond_timedwait(&changed, &lock, &deadline) != 0)
            abort();
}

typedef void CL_CALLBACK build_callback(cl_program, void *);
cl_int __real_clBuildProgram(cl_program, cl_uint, const cl_device_id *, const char *,
                             build_callback *, void *);
cl_int __wrap_clBuildProgram(cl_program built, cl_uint count, const cl_device_id *devices,
                             const char *options, build_callback *callback, void *data)
{
    pthread_mutex_lock(&lock);
    arrived++;
    pthread_cond_broadcast(&changed);
    arrivals_await(&awaited);
    pthread_mutex_unlock(&lock);
    return failing ? CL_BUILD_PROGRAM_FAILURE
                   : __real_clBuildProgram(built, count, devices, options, callback, data);
}

static void builds_hold_for(int count)
{
    pthread_mutex_lock(&lock);
    arrived = count > 0 ? 0 : arrived;
    awaited = count;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

static void build_await_start(void)
{
    pthread_mutex_lock(&lock);
    arrivals_await(&(int){1});
    pthread_mutex_unlock(&lock);
}

static size_t programs_resident(void)
{
    graph *g = graph_lock(token_of(cx));
    size_t count = runtime_of(g)->programs.count;
    graph_unlock(g);
    return count;
}

/* ---- In the background ---- */

TEST(the_caller_goes_on_and_nothing_is_built_twice)
{
    reopen();
    tiny_check(1);
    builds_hold_for(INT32_MAX);
    lz_array y = tiny(0);
    assert_true(lz_precompile_needed(y));
    assert_false(lz_precompile_needed(tiny(1)));
    assert_ok(lz_precompile(y));
    assert_false(lz_precompile_needed(y));
    assert_ok(lz_precompile(tiny(0)));
    build_await_start();
    /* No lock is held meanwhile. */
    tiny_check(1);
    assert_int_equal(lz_precompile_pending(cx), 1);
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 2);
    builds_hold_for(0);
    assert_holds(y, 2, 3, 4);
    assert_int_equal(lz_precompile_pending(cx), 0);
    assert_int_equal(arrived, 1);
    assert_made(2, 0);
}

TEST(what_was_never_launched_is_saved_and_a_freeze_waits_for_it)
{
    reopen();
    assert_ok(lz_precompile(tiny(0)));
    assert_ok(lz_freeze(cx));
    assert_made(1, 0);
    assert_ok(lz_thaw(cx));
    lz_array other = tiny(1);
    assert_ok(lz_freeze(cx));
    assert_fails(lz_precompile(other), LZ_ERROR_FORBIDDEN, "frozen");
    assert_fails(lz_permit_build(cx, "a plan"), LZ_ERROR_FORBIDDEN, "frozen");
    reopen(.no_compile = true);
    assert_ok(lz_precompile(tiny(0)));
    assert_ok(lz_precompile_wait(cx));
    assert_made(0, 1);
    tiny_check(0);
}

TEST(a_failure_is_reported_once_and_tried_again)
{
    reopen();
    failing = true;
    assert_ok(lz_precompile(tiny(0)));
    assert_fails(lz_precompile_wait(cx), LZ_ERROR_BUILD, "CL_BUILD_PROGRAM_FAILURE");
    assert_ok(lz_precompile_wait(cx));
    assert_fails(lz_eval(tiny(0)), LZ_ERROR_BUILD, "kernel void fused");
    failing = false;
    tiny_check(0);
    assert_made(1, 0);
}

TEST(bad_arguments_are_named)
{
    reopen(.device = "none");
    lz_array x = lz_placeholder(cx, LZ_INT32, LZ_SHAPE(3));
    assert_ok(lz_precompile(x));
    assert_fails(lz_precompile(lz_add(x, 1)), LZ_ERROR_NO_DEVICE, "without a device");
    assert_fails(lz_precompile((lz_array){0}), LZ_ERROR_HANDLE, "zeroed");
    assert_fails(lz_precompile_at(NULL, 1, NULL), LZ_ERROR_ARGUMENT, "NULL");
    assert_fails(lz_precompile_wait(NULL), LZ_ERROR_HANDLE, "NULL");
    assert_int_equal(lz_precompile_pending(NULL), 0);
}

/* Neither build can end until the other has begun. */
TEST(the_kernels_of_one_plan_build_side_by_side)
{
    reopen();
    lz_array a = lz_cummax(ints(2, 3, 4)), b = lz_negative(lz_flip(a));
    builds_hold_for(2);
    assert_ok(lz_eval(a, b));
    builds_hold_for(0);
    assert_holds(a, 2, 3, 4);
    assert_holds(b, -4, -3, -2);
    assert_made(2, 0);
}

static void *evaluator_run(void *array)
{
    return lz_eval(*(lz_array *)array) == LZ_OK ? array : NULL;
}

TEST(threads_share_one_build)
{
    reopen();
    lz_array arrays[] = {tiny(0), tiny(0), tiny(0)};
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, evaluator_run, &arrays[i]), 0);
    for (int i = 0; i < 3; i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    assert_holds(arrays[2], 2, 3, 4);
    assert_made(1, 0);
}

/* ---- Deferred programs ---- */

TEST(a_program_is_deferred_until_it_is_started_and_a_failure_defers_it_again)
{
    reopen();
    call c;
    program *made = tiny_seek(&c, 0);
    runtime *own = runtime_of(c.graph);
    assert_true(program_is_deferred(made) && made->recipe && !own->unsettled);
    failing = true;
    program_start(own, made);
    programs_await_all(&c);
    failing = false;
    assert_true(program_is_deferred(made) && made->recipe && !program_is_ready(own, made));
    assert_ok(call_finish_status(&c));
    assert_true(lz_precompile_needed(tiny(0)));
    assert_ok(lz_precompile_wait(cx));
    tiny_check(0);

    made = tiny_seek(&c, 1);
    program_start(own, made);
    program_start(own, made);
    programs_await_all(&c);
    assert_true(program_is_ready(own, made));
    assert_ok(call_finish_status(&c));
    assert_made(2, 0);

    reopen();
    made = tiny_seek(&c, 1);
    assert_true(program_is_ready(runtime_of(c.graph), made));
    assert_ok(call_finish_status(&c));
    assert_made(0, 1);
}

/* ---- Ending with builds in flight ---- */

static int child_main(const char *ending)
{
    /* The driver must really compile, and glibc makes a use after free show. */
    setenv("POCL_CACHE_DIR", "driver", 1);
    reopen();
    for (int number = 0; number < 3; number++)
        assert_ok(lz_precompile(tiny(number)));
    build_await_start();
    if (strcmp(ending, "close") == 0)
        lz_close(cx);
    return 0;
}

TEST(a_context_may_close_and_a_process_end_during_builds)
{
    setenv("MALLOC_PERTURB_", "165", 1);
    assert_int_equal(self_run("child", "exit"), 0);
    assert_in_range(files_in("cache"), 1, 3);
    reopen(.device = "none");
    assert_ok(lz_cache_prune(cx, 0));
    assert_int_equal(self_run("child", "close"), 0);
    assert_in_range(files_in("cache"), 1, 3);
}

/* ---- Resident programs ---- */

TEST(programs_over_the_cap_are_dropped_and_loaded_again)
{
    reopen(.max_programs = 2);
    for (int number = 0; number < 3; number++) {
        tiny_check(number);
        tiny_check(0);
        assert_in_range(programs_resident(), 1, 2);
    }
    assert_made(3, 0);
    assert_ok(lz_cache_prune(cx, UINT64_MAX)); /* waits for the saves */
    tiny_check(1);
    assert_made(3, 1);

    /* One evaluation may need more than the cap. */
    reopen(.max_programs = 1);
    assert_holds(lz_flip(lz_cummax(ints(5, 6, 4))), 6, 6, 5);
    assert_int_equal(programs_resident(), 2);
    tiny_check(2);
    assert_int_equal(programs_resident(), 1);
    assert_made(2, 1);
}

int main(int count, char **arguments)
{
    if (count == 3)
        return child_main(arguments[2]);
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_caller_goes_on_and_nothing_is_built_twice),
        IN_SCRATCH(what_was_never_launched_is_saved_and_a_freeze_waits_for_it),
        IN_SCRATCH(a_failure_is_reported_once_and_tried_again),
        IN_SCRATCH(bad_arguments_are_named),
        IN_SCRATCH(the_kernels_of_one_plan_build_side_by_side),
        IN_SCRATCH(threads_share_one_build),
        IN_SCRATCH(a_program_is_deferred_until_it_is_started_and_a_failure_defers_it_again),
        IN_SCRATCH(a_context_may_close_and_a_process_end_during_builds),
        IN_SCRATCH(programs_over_the_cap_are_dropped_and_loaded_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
