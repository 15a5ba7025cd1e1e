/* Refilling arrays, reading without waiting, and copying between contexts. */
#include "lazuli/opencl.h"
#include "tests/helpers/support.h"

#include <sched.h>

static lz_status pair_write(lz_array array, int32_t first, int32_t second)
{
    const int32_t pair[] = {first, second};
    return lz_write(array, pair, sizeof pair);
}

/* ---- Refilling ---- */

TEST(no_other_array_sees_a_write)
{
    lz_array x = ints(1, 2), alias = x, pending = lz_mul(x, 3), kept = lz_keep(x);
    lz_array column = lz_reshape(x, LZ_SHAPE(2, 1));
    assert_ok(pair_write(x, 10, 20));
    assert_holds(alias, 10, 20);
    assert_holds(lz_mul(x, 3), 30, 60);
    assert_holds(pending, 3, 6);
    assert_holds(column, 1, 2);
    /* Only the buffer is shared now. */
    assert_ok(pair_write(kept, 7, 8));
    assert_holds(column, 1, 2);
    assert_holds(kept, 7, 8);
}

TEST(queued_work_does_not_see_a_write)
{
    lz_array x = ints(0, 0), results[100];
    for (int32_t i = 0; i < 100; i++) {
        assert_ok(pair_write(x, i, -i));
        results[i] = lz_mul(x, 3);
        assert_ok(lz_eval(results[i]));
    }
    for (int32_t i = 0; i < 100; i++)
        assert_holds(results[i], 3 * i, -3 * i);
}

TEST(a_steady_loop_of_writes_allocates_nothing)
{
    lz_array x = ints(0, 0), late = lz_mul(x, 3);
    for (int32_t round = 1; round < 20; round++) {
        if (round == 4)
            assert_ok(lz_freeze(cx));
        lz_scope scope = lz_enter(cx);
        assert_ok(pair_write(x, round, round));
        assert_holds(late, 3 * (round - 1), 3 * (round - 1));
        assert_ok(lz_set(&late, lz_mul(x, 3)));
        assert_ok(lz_leave(scope));
    }
}

TEST(a_write_reuses_a_buffer_that_nothing_else_needs)
{
    lz_array x = ints(0, 0);
    assert_ok(lz_freeze(cx));
    assert_ok(pair_write(x, 1, 2));
    lz_ref(x);
    assert_fails(pair_write(x, 3, 4), LZ_ERROR_FORBIDDEN, "frozen");
    assert_holds(x, 1, 2);
}

TEST(a_write_replaces_any_kind_of_contents)
{
    int32_t memory[] = {1, 2};
    lz_array faulty = lz_take(ints(1, 2), ints(0, 5));
    assert_ok(lz_eval(faulty));
    lz_array arrays[] = {faulty, lz_mul(ints(1, 2), 3), lz_placeholder(cx, LZ_INT32, LZ_SHAPE(2)),
                         lz_wrap(cx, LZ_INT32, LZ_SHAPE(2), memory, NULL, NULL)};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        assert_ok(pair_write(arrays[i], 8, 9));
        assert_holds(arrays[i], 8, 9);
    }
    assert_int_equal(memory[0], 1);
}

TEST(a_wrong_write_changes_nothing)
{
    lz_array x = ints(1, 2);
    const float floats[2] = {0};
    const int32_t three[3] = {0};
    assert_fails(lz_write(x, floats, sizeof floats), LZ_ERROR_TYPE, "float32");
    assert_fails(lz_write(x, three, sizeof three), LZ_ERROR_ARGUMENT, "8 bytes, not 12");
    assert_fails(lz_write(x, NULL, 8), LZ_ERROR_ARGUMENT, "NULL");
    assert_holds(x, 1, 2);
    assert_ok(lz_write(counting(0), NULL, 0));
    lz_drop(x);
    assert_fails(pair_write(x, 0, 0), LZ_ERROR_HANDLE, "stale");
}

/* ---- Reading without waiting ---- */

/* Holds back the queue from here on. */
static cl_event gate_close(void)
{
    cl_event gate = clCreateUserEvent(lz_opencl_context(cx), NULL);
    assert_ok(lz_opencl_wait_for(cx, 1, &gate));
    return gate;
}

static void gate_open(cl_event gate)
{
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
}

TEST(a_token_finishes_with_its_own_read)
{
    int32_t *got = lz_pinned_alloc(cx, 4 * sizeof *got);
    lz_array x = ints(1, 2), picks = ints(1, 0);
    assert_holds(lz_take(lz_mul(x, 3), picks), 6, 3); /* a first launch is waited for */
    lz_token tokens[2];
    cl_event gates[2];
    for (int i = 0; i < 2; i++) {
        gates[i] = gate_close();
        lz_scope scope = lz_enter(cx);
        assert_ok(lz_read_async(lz_take(lz_mul(x, 4 + i), picks), got + 2 * i, 8, &tokens[i]));
        assert_ok(lz_leave(scope));
    }
    assert_false(lz_poll(tokens[0]));
    gate_open(gates[0]);
    assert_ok(lz_wait(tokens[0]));
    assert_true(got[0] == 8 && got[1] == 4);
    assert_false(lz_poll(tokens[1]));
    gate_open(gates[1]);
    while (!lz_poll(tokens[1]))
        sched_yield();
    assert_true(got[2] == 10 && got[3] == 5);
    assert_ok(lz_wait(tokens[1]));
    assert_ok(lz_wait(tokens[0]));
}

TEST(a_fault_reaches_only_its_own_token)
{
    int32_t got[3][2];
    lz_token tokens[3];
    lz_array x = ints(1, 2), bad = lz_take(x, ints(0, 5));
    assert_ok(lz_read_async(bad, got[0], 8, &tokens[0]));
    assert_ok(lz_read_async(lz_take(x, ints(1, 1)), got[1], 8, &tokens[1]));
    assert_ok(lz_wait(tokens[1]));
    assert_int_equal(got[1][0], 2);
    assert_ok(lz_read_async(bad, got[2], 8, &tokens[2]));
    assert_ok(pair_write(bad, 0, 0));
    for (int i = 0; i < 4; i++)
        assert_fails(lz_wait(tokens[i % 2 * 2]), LZ_ERROR_INDEX, "index 5");
}

TEST(closing_finishes_reads_and_ends_their_tokens)
{
    int32_t got[2] = {0};
    lz_token token;
    assert_ok(lz_read_async(counting(0), got, 0, &token));
    assert_ok(lz_wait(token));
    assert_fails(lz_read_async(ints(1, 2), got, 4, &token), LZ_ERROR_ARGUMENT, "8 bytes");
    assert_true(lz_poll(token));
    assert_fails(lz_wait(token), LZ_ERROR_HANDLE, "zeroed");
    assert_fails(lz_read_async(ints(1, 2), got, 8, NULL), LZ_ERROR_ARGUMENT, "NULL");
    assert_ok(lz_read_async(ints(1, 2), got, 8, &token));
    lz_close(cx);
    assert_int_equal(got[1], 2);
    assert_true(lz_poll(token));
    assert_fails(lz_wait(token), LZ_ERROR_HANDLE, "closed");
}

/* ---- Between contexts ---- */

TEST(contexts_on_two_devices_pass_a_value_back_and_forth)
{
    lz_context *both[] = {context_on("0"), context_on("1")};
    if (!both[1]) {
        lz_close(both[0]);
        skip();
    }
    assert_true(lz_opencl_device(both[0]) != lz_opencl_device(both[1]));
    lz_enter(both[0]);
    lz_enter(both[1]);
    lz_array value = ints(1, 2);
    for (int round = 0; round < 4; round++)
        value = lz_mul(lz_copy_to(both[round % 2], value), 3);
    assert_true(lz_context_of(value) == both[1]);
    value = lz_copy_to(cx, value);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(lz_counter_value(both[i], LZ_KERNEL_LAUNCHES), 2);
        lz_close(both[i]);
    }
    assert_holds(value, 81, 162);
}

TEST(the_second_device_of_a_cl_context_runs_and_caches_kernels)
{
    cl_platform_id platform = NULL;
    cl_device_id ids[2];
    cl_uint count = 0;
    clGetDeviceInfo(lz_opencl_device(cx), CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
                    NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, ids, &count);
    if (count < 2)
        skip();
    cl_context both = clCreateContext(NULL, 2, ids, NULL, NULL, NULL);
    for (int round = 0; round < 2; round++) {
        lz_close(cx);
        cx = lz_opencl_open(NULL, both, ids[1], NULL);
        lz_enter(cx);
        assert_holds(lz_negative(ints(1, 2)), -1, -2);
    }
    clReleaseContext(both);
    assert_int_equal(lz_counter_value(cx, LZ_BINARY_LOADS), 1);
}

TEST(a_copy_carries_shapes_and_errors)
{
    lz_context *other = context_on(NULL), *none = context_on("none");
    lz_array x = ints(1, 2);
    assert_carries(lz_copy_to(other, x), LZ_ERROR_SCOPE, "no scope");
    lz_enter(other);
    lz_enter(none);
    assert_int_equal(lz_extent(lz_copy_to(other, lz_reshape(x, LZ_SHAPE(2, 1))), 0), 2);
    assert_int_equal(lz_size(lz_copy_to(other, counting(0))), 0);
    lz_array failed = lz_copy_to(other, lz_take(x, ints(0, 5)));
    assert_carries(failed, LZ_ERROR_INDEX, "index 5");
    assert_true(lz_context_of(failed) == other);
    assert_carries(lz_copy_to(other, (lz_array){0}), LZ_ERROR_HANDLE, "zeroed");
    assert_carries(lz_copy_to(none, x), LZ_ERROR_NO_DEVICE, "without a device");
    assert_carries(lz_copy_to(NULL, x), LZ_ERROR_HANDLE, "NULL");
    uint64_t launches = lz_counter_value(cx, LZ_KERNEL_LAUNCHES);
    assert_live(lz_copy_to(cx, lz_mul(x, 3)));
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), launches);
    lz_close(other);
    lz_close(none);
}

int main(void)
{
    setenv("POCL_DEVICES", "pthread basic", 0);
    const struct CMUnitTest tests[] = {
        ON_DEVICE(no_other_array_sees_a_write),
        ON_DEVICE(queued_work_does_not_see_a_write),
        ON_DEVICE(a_steady_loop_of_writes_allocates_nothing),
        ON_DEVICE(a_write_reuses_a_buffer_that_nothing_else_needs),
        ON_DEVICE(a_write_replaces_any_kind_of_contents),
        ON_DEVICE(a_wrong_write_changes_nothing),
        ON_DEVICE(a_token_finishes_with_its_own_read),
        ON_DEVICE(a_fault_reaches_only_its_own_token),
        ON_DEVICE(closing_finishes_reads_and_ends_their_tokens),
        ON_DEVICE(contexts_on_two_devices_pass_a_value_back_and_forth),
        ON_DEVICE(the_second_device_of_a_cl_context_runs_and_caches_kernels),
        ON_DEVICE(a_copy_carries_shapes_and_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
