/* Threads that share a context and its arrays. Assertions are not thread-safe, so workers count
 * what goes wrong. */
#include "tests/helpers/support.h"

#include <CL/cl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    THREADS = 4,
    ROUNDS = 300
};

static atomic_int mistakes, next_number;
static lz_array shared[ROUNDS];

static void expect(bool holds)
{
    if (!holds && atomic_fetch_add(&mistakes, 1) == 0)
        print_error("a worker went wrong; its last error is \"%s\"\n", lz_last_error());
}

static bool pair_is(lz_array array, int32_t first, int32_t second)
{
    int32_t got[2];
    return lz_read(array, got, sizeof got) == LZ_OK && got[0] == first && got[1] == second;
}

static void workers_run(int count, void *(*work)(void *), void (*meanwhile)(void))
{
    pthread_t threads[THREADS];
    mistakes = next_number = 0;
    for (int i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, NULL), 0);
    if (meanwhile)
        meanwhile();
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(mistakes, 0);
}

static void *pending_arrays_read(void *unused)
{
    int own = atomic_fetch_add(&next_number, 1);
    for (int i = 0; i < ROUNDS; i++) {
        lz_scope round = lz_enter(cx);
        lz_array value = shared[i];
        lz_array sum = lz_expr("value + own", value, own);
        expect(own % 2 || lz_precompile(sum) == LZ_OK);
        expect(pair_is(sum, i + own, 2 * i + own));
        expect(pair_is(value, i, 2 * i));
        expect(lz_leave(round) == LZ_OK);
    }
    return unused;
}

TEST(threads_evaluate_the_same_pending_arrays)
{
    lz_array x = ints(1, 2);
    for (int i = 0; i < ROUNDS; i++)
        shared[i] = lz_mul(x, i);
    workers_run(THREADS, pending_arrays_read, NULL);
}

static void *own_loop_run(void *unused)
{
    int own = atomic_fetch_add(&next_number, 1);
    lz_scope scope = lz_enter(cx);
    lz_array u = lz_ref(shared[0]);
    for (int i = 1; i <= ROUNDS; i++) {
        lz_scope round = lz_enter(cx);
        lz_set(&u, lz_add(u, ints(own, 1)));
        int32_t got[2];
        lz_status status = lz_read(lz_take(u, ints(0, own % 2 ? 5 : 1)), got, sizeof got);
        expect(own % 2 ? status == LZ_ERROR_INDEX
                       : status == LZ_OK && got[0] == own * i && got[1] == i);
        expect(lz_leave(round) == LZ_OK);
    }
    expect(lz_leave(scope) == LZ_OK);
    return unused;
}

TEST(loops_and_faults_of_threads_stay_apart)
{
    shared[0] = ints(0, 0);
    workers_run(THREADS, own_loop_run, NULL);
}

/* Every value that is ever written is a pair n, 2n. */
static void *shared_handle_refill(void *unused)
{
    bool writes = atomic_fetch_add(&next_number, 1) % 2;
    for (int32_t i = 0; i < ROUNDS; i++) {
        lz_scope round = lz_enter(cx);
        int32_t pair[] = {i, 2 * i}, got[2] = {0};
        lz_array before = lz_ref(shared[0]), pending = lz_mul(before, 3);
        lz_token token;
        expect(lz_read_async(before, got, sizeof got, &token) == LZ_OK);
        lz_drop(before);
        expect(!writes || lz_write(shared[0], pair, sizeof pair) == LZ_OK);
        expect((i % 2 && lz_poll(token)) || lz_wait(token) == LZ_OK);
        expect(got[1] == 2 * got[0] && pair_is(pending, 3 * got[0], 3 * got[1]));
        expect(lz_leave(round) == LZ_OK);
    }
    return unused;
}

TEST(threads_refill_and_read_one_handle)
{
    shared[0] = ints(0, 0);
    workers_run(THREADS, shared_handle_refill, NULL);
}

static lz_context *neighbour;

static void *copy_back_and_forth(void *unused)
{
    int own = atomic_fetch_add(&next_number, 1);
    lz_context *both[] = {cx, neighbour};
    lz_enter(cx);
    lz_enter(neighbour);
    lz_array value = ints(own, 7);
    for (int i = 0; i < ROUNDS / 10; i++) {
        value = lz_copy_to(both[(own + i) % 2], value);
        lz_close(context_on(NULL));
    }
    expect(pair_is(value, own, 7));
    return unused;
}

TEST(threads_copy_both_ways_while_contexts_come_and_go)
{
    neighbour = context_on(NULL);
    workers_run(THREADS, copy_back_and_forth, NULL);
    lz_close(neighbour);
}

/* The linker sends the library's builds here (see tests/CMakeLists.txt). */
static atomic_bool build_is_held, hold_next_build;
__typeof__(clBuildProgram) __real_clBuildProgram;

cl_int __wrap_clBuildProgram(cl_program built, cl_uint count, const cl_device_id *devices,
                             const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                             void *data)
{
    if (atomic_exchange(&hold_next_build, false))
        for (build_is_held = true; build_is_held;)
            sched_yield();
    return __real_clBuildProgram(built, count, devices, options, notify, data);
}

static void *held_build_await(void *unused)
{
    expect(pair_is(shared[1], 2, 3));
    return unused;
}

/* It launches one kernel that is resident, and builds another. */
static void work_during_build(void)
{
    while (!build_is_held)
        sched_yield();
    expect(pair_is(lz_mul(ints(1, 2), 3), 3, 6));
    expect(pair_is(lz_take(shared[0], ints(1, 0)), 2, 1));
    build_is_held = false;
}

TEST(a_build_holds_up_no_other_thread)
{
    shared[0] = ints(1, 2);
    shared[1] = lz_add(shared[0], 1);
    assert_holds(lz_mul(shared[0], 3), 3, 6);
    hold_next_build = true;
    workers_run(1, held_build_await, work_during_build);
}

static lz_scope main_scope;

static void *ownership_probe(void *unused)
{
    expect(lz_last_status() == LZ_OK);
    expect(lz_status_of(lz_negative(shared[0])) == LZ_ERROR_SCOPE);
    expect(lz_leave(main_scope) == LZ_ERROR_SCOPE);
    expect(lz_drop(shared[0]) == LZ_OK);
    lz_enter(cx);
    shared[1] = ints(3, 4);
    shared[2] = lz_keep(ints(5, 6));
    return unused;
}

TEST(scopes_and_errors_belong_to_a_thread)
{
    main_scope = lz_enter(cx);
    shared[0] = lz_keep(ints(1, 2));
    assert_int_equal(lz_extent(shared[0], 3), -1);
    workers_run(1, ownership_probe, NULL);
    assert_int_equal(lz_last_status(), LZ_ERROR_SHAPE);
    assert_stale(shared[0]);
    assert_stale(shared[1]);
    assert_holds(shared[2], 5, 6);
    assert_ok(lz_leave(main_scope));
}

static void *work_until_closed(void *unused)
{
    lz_status status = LZ_OK;
    while (status == LZ_OK) {
        lz_scope round = lz_enter(cx);
        lz_array value = ints(1, 2);
        int32_t got[2];
        status = lz_read(lz_expr("value + 1", value), got, sizeof got);
        expect(status == LZ_OK ? got[1] == 3 : status == LZ_ERROR_HANDLE);
        lz_leave(round);
        next_number++;
    }
    return unused;
}

static void close_soon(void)
{
    while (next_number < 100 && mistakes == 0)
        sched_yield();
    lz_close(cx);
}

TEST(closing_under_working_threads_gives_them_errors)
{
    workers_run(THREADS, work_until_closed, close_soon);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(threads_evaluate_the_same_pending_arrays),
        ON_DEVICE(loops_and_faults_of_threads_stay_apart),
        ON_DEVICE(threads_refill_and_read_one_handle),
        ON_DEVICE(threads_copy_both_ways_while_contexts_come_and_go),
        ON_DEVICE(a_build_holds_up_no_other_thread),
        ON_DEVICE(scopes_and_errors_belong_to_a_thread),
        ON_DEVICE(closing_under_working_threads_gives_them_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
