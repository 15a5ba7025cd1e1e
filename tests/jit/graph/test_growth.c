/* Plain loops whose memory, kernels and work must not grow with the number of rounds. */
#include "tests/helpers/support.h"

#include "lazuli/opencl.h"
#include "runtime/context/context.h"

#include <stdatomic.h>

enum {
    ROUNDS = 30,
    CHUNK = 1 << 19,
    CHUNK_BYTES = CHUNK * sizeof(int32_t)
};

static uint64_t counted(lz_counter counter)
{
    return lz_counter_value(cx, counter);
}

/* ---- Released buffers beneath pending work ---- */

static lz_array chunk_of(int value)
{
    lz_array chunk = lz_full(cx, LZ_INT32, LZ_SHAPE(CHUNK), value);
    assert_ok(lz_eval(chunk));
    return chunk;
}

static void total_replace(lz_array *total, lz_array next)
{
    assert_ok(lz_drop(*total));
    *total = next;
}

TEST(a_total_lets_its_chunks_go_however_it_is_carried)
{
    lz_array refilled = chunk_of(0);
    int32_t *host = test_calloc(CHUNK, sizeof *host);
    for (int way = 0; way < 5; way++) {
        lz_array total = lz_zeros(cx, LZ_INT32, LZ_SHAPE(CHUNK));
        for (int number = 0; number < ROUNDS; number++) {
            lz_scope round = lz_enter(cx);
            host[0] = number;
            if (way == 4)
                assert_ok(lz_write(refilled, host, CHUNK_BYTES));
            lz_array next = lz_add(total, way == 4 ? refilled : chunk_of(number));
            if (way == 0 || way == 4)
                assert_ok(lz_set(&total, next));
            else
                total_replace(&total, way == 1   ? lz_escape(round, next)
                                      : way == 2 ? lz_keep(next)
                                                 : lz_hold(next));
            assert_ok(lz_leave(round));
        }
        assert_ok(lz_read(total, host, CHUNK_BYTES));
        assert_int_equal(host[0], ROUNDS * (ROUNDS - 1) / 2);
        assert_ok(lz_drop(total));
        assert_in_range(counted(LZ_PEAK_DEVICE_BYTES), 1, 8 * CHUNK_BYTES);
    }
    test_free(host);
    assert_in_range(programs_made(), 1, 6);
}

TEST(small_results_let_their_dropped_chunks_go)
{
    lz_array tops[ROUNDS];
    for (int number = 0; number < ROUNDS; number++) {
        lz_array chunk = chunk_of(number);
        tops[number] = lz_max(chunk);
        assert_ok(lz_drop(chunk));
    }
    assert_in_range(counted(LZ_PEAK_DEVICE_BYTES), 1, 6 * CHUNK_BYTES);
    for (int number = 0; number < ROUNDS; number++)
        assert_holds(tops[number], number);
    assert_in_range(programs_made(), 1, 4);
}

TEST(values_as_large_as_their_released_inputs_stay_pending)
{
    for (int number = 0; number < 8; number++) {
        lz_array chunk = chunk_of(number);
        assert_live(lz_add(chunk, 1));
        assert_ok(lz_drop(chunk));
    }
    assert_int_equal(counted(LZ_KERNEL_LAUNCHES), 8);
}

/* ---- Growing chains ---- */

static size_t pending_nodes(lz_array array)
{
    capture t = {0};
    capture_of(&t, 1, &array);
    size_t count = t.items.count;
    capture_free(&t);
    return count;
}

TEST(a_chain_that_is_looked_at_is_not_computed_over)
{
    for (int way = 0; way < 3; way++) {
        uint64_t programs = programs_made(), launches = counted(LZ_KERNEL_LAUNCHES);
        uint64_t buffers = counted(LZ_DEVICE_BUFFERS);
        lz_array u = way == 2 ? lz_full(cx, LZ_INT32, LZ_SHAPE(1 << 17), 99) : counting(100);
        for (int number = 1; number <= ROUNDS; number++) {
            lz_scope round = way == 1 ? lz_enter(cx) : (lz_scope){0};
            lz_array next = lz_sub(lz_add(u, 3), 2), top = lz_max(next);
            assert_holds(top, 99 + number);
            assert_ok(lz_drop(top));
            if (way == 1) {
                total_replace(&u, lz_escape(round, next));
                assert_ok(lz_leave(round));
            } else {
                u = next;
            }
        }
        assert_in_range(programs_made() - programs, 0, 6);
        assert_in_range(counted(LZ_KERNEL_LAUNCHES) - launches, ROUNDS, 2 * ROUNDS + 1);
        assert_in_range(pending_nodes(u), 1, 5);
        /* The temporary of each round is never stored. */
        assert_in_range(counted(LZ_DEVICE_BUFFERS) - buffers, 1, way == 1 ? 1 : ROUNDS);
    }
}

TEST(a_loop_without_scopes_keeps_few_of_its_rounds)
{
    lz_array history[ROUNDS] = {counting(2 * CHUNK)};
    for (int number = 1; number < ROUNDS; number++) {
        history[number] = lz_add(history[number - 1], 1);
        assert_holds(lz_min(history[number]), number);
        if (number == 10)
            assert_ok(lz_eval(history[8]));
    }
    assert_in_range(counted(LZ_DEVICE_BUFFERS), ROUNDS, ROUNDS + 6);
    assert_in_range(programs_made(), 1, 6);
    assert_int_equal(pending_nodes(history[8]), 0);
    assert_int_equal(pending_nodes(history[10]), 5);
    assert_holds(lz_min(history[10]), 10);
}

/* More variables than there are checkpoints at first. */
TEST(a_loop_that_needs_older_rounds_comes_to_keep_them)
{
    lz_array variables[6];
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        variables[i] = counting(2 * CHUNK);
    uint64_t plans = 0;
    for (int number = 1; number <= 12; number++) {
        plans = counted(LZ_PLANS_MADE);
        for (size_t i = 0; i < COUNT_OF(variables); i++) {
            variables[i] = lz_add(variables[i], 1);
            assert_holds(lz_min(variables[i]), number);
        }
    }
    assert_int_equal(counted(LZ_PLANS_MADE), plans);
    assert_in_range(counted(LZ_PEAK_DEVICE_BYTES), 1, 40 * 2 * CHUNK_BYTES);
}

TEST(a_temporary_that_many_evaluations_use_stays_fused)
{
    lz_array shifted = lz_add(counting(100), 1);
    for (int number = 0; number < 5; number++)
        assert_holds(lz_max(lz_add(shifted, number)), 100 + number);
    assert_int_equal(pending_nodes(shifted), 3);
}

/* ---- The driver's memory ---- */

static atomic_llong driver_buffers;

static void CL_CALLBACK buffer_gone(cl_mem memory, void *unused)
{
    (void)memory, (void)unused;
    driver_buffers--;
}

/* No two of these arrays are of one size class, so each round the pool drops a buffer. */
TEST(buffers_of_changing_sizes_do_not_pile_up_behind_the_queue)
{
    int64_t size = 1 << 20;
    long long most = 0;
    for (int number = 0; number < 150; number++) {
        lz_scope round = lz_enter(cx);
        size = size > 3 << 20 ? 1 << 20 : size + size / 1024 / 32 * 1024;
        uint64_t allocations = counted(LZ_DEVICE_ALLOCATIONS);
        cl_mem memory = NULL;
        assert_ok(lz_opencl_buffer(lz_full(cx, LZ_INT32, LZ_SHAPE(size), number), &memory));
        if (counted(LZ_DEVICE_ALLOCATIONS) > allocations) {
            assert_int_equal(clSetMemObjectDestructorCallback(memory, buffer_gone, NULL), 0);
            most = greatest(most, ++driver_buffers);
        }
        assert_ok(lz_leave(round));
    }
    assert_in_range(counted(LZ_DEVICE_ALLOCATIONS), 100, 150);
    assert_in_range(most, 1, 60);
}

TEST(reads_that_nobody_waits_for_are_bounded)
{
    static int32_t got;
    lz_array good = ints(1), bad = lz_take(ints(1), ints(5));
    lz_token first, sound, last;
    assert_ok(lz_read_async(good, &got, sizeof got, &sound));
    assert_ok(lz_read_async(bad, &got, sizeof got, &first));
    for (int number = 0; number < 4000; number++) {
        assert_ok(lz_read_async(number % 2 ? bad : good, &got, sizeof got, &last));
        graph *g = graph_lock(token_of(cx));
        read_table reads = runtime_of(g)->reads;
        graph_unlock(g);
        assert_true(reads.count <= 1024 && reads.failed_count <= 1024);
    }
    assert_fails(lz_wait(last), LZ_ERROR_INDEX, "out of range");
    assert_fails(lz_wait(first), LZ_ERROR_INDEX, "no longer known");
    assert_ok(lz_wait(sound));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(a_total_lets_its_chunks_go_however_it_is_carried),
        ON_DEVICE(small_results_let_their_dropped_chunks_go),
        ON_DEVICE(values_as_large_as_their_released_inputs_stay_pending),
        ON_DEVICE(a_chain_that_is_looked_at_is_not_computed_over),
        ON_DEVICE(a_loop_without_scopes_keeps_few_of_its_rounds),
        ON_DEVICE(a_loop_that_needs_older_rounds_comes_to_keep_them),
        ON_DEVICE(a_temporary_that_many_evaluations_use_stays_fused),
        ON_DEVICE(buffers_of_changing_sizes_do_not_pile_up_behind_the_queue),
        ON_DEVICE(reads_that_nobody_waits_for_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
