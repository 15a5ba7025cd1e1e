/* Updates: nothing sees a later write, and a buffer that nothing else holds is written in place. */
#include "tests/helpers/support.h"

enum {
    LENGTH = 100000
};

static int32_t want[LENGTH];

/* The array 0, 1, 2, ..., with `want` the same. */
static lz_array start(void)
{
    for (int32_t i = 0; i < LENGTH; i++)
        want[i] = i;
    return counting(LENGTH);
}

/* A variable whose handle is the only way to its buffer. */
static void variable_start(lz_array *u)
{
    lz_array first = *u = start();
    assert_ok(lz_set(u, first));
    assert_ok(lz_drop(first));
}

static void assert_never_held_twice(void)
{
    assert_int_equal(lz_counter_value(cx, LZ_BUFFER_COPIES), 0);
    assert_true(lz_counter_value(cx, LZ_PEAK_DEVICE_BYTES) < sizeof want * 3 / 2);
}

TEST(the_base_keeps_its_value)
{
    lz_array base = start(), changed = lz_assign(base, -1, LZ_TO(2));
    assert_ok(lz_eval(changed));
    assert_ints(base, want, LENGTH);
    want[0] = want[1] = -1;
    assert_ints(changed, want, LENGTH);
}

TEST(a_pending_value_never_sees_a_later_write)
{
    lz_array u;
    variable_start(&u);
    lz_array before = lz_index(u, LZ_TO(3));
    for (int i = 0; i < 2; i++) {
        assert_ok(lz_set(&u, lz_assign(u, -1 - i, i)));
        assert_ok(lz_eval(u));
    }
    assert_holds(before, 0, 1, 2);
    assert_holds(lz_index(u, LZ_TO(3)), -1, -2, 2);
}

TEST(a_reshape_that_shares_the_buffer_never_sees_a_write)
{
    lz_array u;
    variable_start(&u);
    lz_array square = lz_reshape(u, LZ_SHAPE(100, LENGTH / 100));
    assert_ok(lz_eval(square));
    assert_int_equal(lz_counter_value(cx, LZ_DEVICE_ALLOCATIONS), 1);
    assert_ok(lz_set(&u, lz_assign(u, -1, 0)));
    assert_ok(lz_eval(u));
    assert_ints(square, want, LENGTH);
}

TEST(a_reader_in_the_same_evaluation_sees_the_old_value)
{
    for (int order = 0; order < 2; order++) {
        lz_array u, both[2];
        variable_start(&u);
        lz_array before = both[order] = lz_index(u, LZ_TO(3));
        assert_ok(lz_set(&u, lz_assign(u, -1, 1)));
        both[1 - order] = u;
        assert_ok(lz_eval_all(2, both));
        assert_holds(before, 0, 1, 2);
        want[1] = -1;
        assert_ints(u, want, LENGTH);
    }
}

TEST(two_updates_of_one_base_stay_apart)
{
    lz_array base = start(), left = lz_assign(base, -1, 0), right = lz_assign(base, -2, 1);
    assert_ok(lz_drop(base));
    assert_ok(lz_eval(left, right));
    assert_holds(lz_index(left, LZ_TO(3)), -1, 1, 2);
    assert_holds(lz_index(right, LZ_TO(3)), 0, -2, 2);
}

TEST(an_unshared_buffer_is_written_in_place)
{
    lz_array u;
    variable_start(&u);
    for (int i = 10; i < 20; i++) {
        lz_scope round = lz_enter(cx);
        assert_ok(lz_set(&u, lz_assign(u, -i, i)));
        assert_ok(lz_eval(u));
        assert_ok(lz_leave(round));
        want[i] = -i;
    }
    assert_ints(u, want, LENGTH);
    assert_never_held_twice();
    assert_int_equal(lz_counter_value(cx, LZ_DEVICE_ALLOCATIONS), 1);
}

TEST(also_when_the_new_value_reads_the_base)
{
    lz_array u;
    variable_start(&u);
    for (int i = 0; i < 3; i++) {
        lz_scope round = lz_enter(cx);
        lz_array shifted = lz_mul(lz_index(u, LZ_TO(500)), 2);
        assert_ok(lz_set(&u, lz_assign(u, shifted, LZ_SLICE(1, 501))));
        assert_ok(lz_leave(round));
        assert_ok(lz_eval(u));
        for (int k = 500; k > 0; k--)
            want[k] = 2 * want[k - 1];
    }
    assert_ints(u, want, LENGTH);
    assert_never_held_twice();
}

TEST(also_along_a_chain_of_pending_updates)
{
    lz_array u;
    variable_start(&u);
    for (int i = 0; i < 300; i++) {
        lz_scope round = lz_enter(cx);
        assert_ok(lz_set(&u, lz_assign_add(u, i, LZ_SLICE(7, 12))));
        assert_ok(lz_leave(round));
        for (int k = 7; k < 12; k++)
            want[k] += i;
    }
    assert_ints(u, want, LENGTH);
    assert_never_held_twice();
}

TEST(also_by_a_scatter)
{
    lz_array u;
    variable_start(&u);
    lz_scope round = lz_enter(cx);
    lz_array where = ints(5, LENGTH - 1, 5);
    assert_ok(lz_set(&u, lz_scatter_add(u, where, lz_take(u, where))));
    assert_ok(lz_leave(round));
    want[5] *= 3;
    want[LENGTH - 1] *= 2;
    assert_ints(u, want, LENGTH);
    assert_never_held_twice();
}

/* The GPU form sorts the positions of such a sum, and never stores them as they are. */
TEST(also_by_an_ordered_sum_at_positions_from_the_base)
{
    limits_of(cx)->gpu_form = true;
    lz_array first = lz_arange(cx, LZ_FLOAT32, LENGTH), u = first;
    assert_ok(lz_set(&u, first));
    assert_ok(lz_drop(first));
    assert_ok(lz_eval(u));
    lz_array held = {0};
    for (uint64_t copies = 0; copies < 2; copies++) {
        lz_scope round = lz_enter(cx);
        lz_array where = lz_astype(lz_index(u, LZ_TO(100)), LZ_INT32);
        assert_ok(lz_set(&u, lz_scatter_add(u, where, 1)));
        held = copies > 0 ? lz_hold(where) : held;
        assert_ok(lz_leave(round));
        assert_ok(lz_eval(u));
        assert_int_equal(lz_counter_value(cx, LZ_BUFFER_COPIES), copies);
    }
    assert_holds(lz_index(held, LZ_TO(3)), 1, 2, 3);
    assert_holds(lz_astype(lz_index(u, LZ_TO(3)), LZ_INT32), 1, 3, 4);
    assert_ok(lz_drop(held));
}

TEST(a_scatter_copies_a_base_that_is_held)
{
    lz_array base = start();
    assert_ok(lz_eval(lz_scatter_add(base, ints(5, 6, 5), ints(1, 2, 3))));
    assert_ints(base, want, LENGTH);
    assert_int_equal(lz_counter_value(cx, LZ_BUFFER_COPIES), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(the_base_keeps_its_value),
        ON_DEVICE(a_pending_value_never_sees_a_later_write),
        ON_DEVICE(a_reshape_that_shares_the_buffer_never_sees_a_write),
        ON_DEVICE(a_reader_in_the_same_evaluation_sees_the_old_value),
        ON_DEVICE(two_updates_of_one_base_stay_apart),
        ON_DEVICE(an_unshared_buffer_is_written_in_place),
        ON_DEVICE(also_when_the_new_value_reads_the_base),
        ON_DEVICE(also_along_a_chain_of_pending_updates),
        ON_DEVICE(also_by_a_scatter),
        ON_DEVICE(also_by_an_ordered_sum_at_positions_from_the_base),
        ON_DEVICE(a_scatter_copies_a_base_that_is_held),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
