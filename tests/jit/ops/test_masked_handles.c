/* When what a mask selects is counted, and what becomes of its handles. */
#include "tests/helpers/support.h"

static uint64_t launches(void)
{
    return lz_counter_value(cx, LZ_KERNEL_LAUNCHES);
}

/* 10, 30 and 50. */
static lz_array selected(void)
{
    lz_array x = ints(10, -20, 30, -40, 50);
    return lz_index(x, lz_greater(x, 0));
}

TEST(handles_are_passed_on_without_a_count)
{
    lz_scope inner = lz_enter(cx);
    lz_array variable = lz_escape(inner, lz_ref(selected()));
    assert_ok(lz_leave(inner));
    assert_ok(lz_set(&variable, lz_add(variable, 1)));
    lz_array kept = lz_keep(variable), held = lz_hold(variable);
    assert_live(held);
    assert_int_equal(lz_rank(kept), 1);
    assert_int_equal(lz_dtype_of(kept), LZ_INT32);
    assert_int_equal(launches(), 0);
    assert_holds(kept, 11, 31, 51);
    assert_holds(held, 11, 31, 51);
    assert_holds(variable, 11, 31, 51);
}

TEST(values_from_one_selection_are_counted_once)
{
    lz_array s = selected(), twice = lz_mul(s, 2), opposite = lz_negative(s);
    assert_int_equal(lz_size(twice), 3);
    uint64_t counted = launches();
    assert_int_equal(lz_size(opposite), 3);
    assert_int_equal(lz_size(lz_add(s, opposite)), 3);
    assert_int_equal(launches(), counted);
    assert_holds(twice, 20, 60, 100);
}

TEST(a_write_changes_one_handle_only)
{
    lz_array x = ints(10, -20, 30, -40, 50), s = lz_index(x, lz_greater(x, 0)), copy = lz_ref(s);
    const int32_t others[] = {1, 2, 3, -4, -5};
    assert_ok(lz_write(x, others, sizeof others));
    assert_ok(lz_eval(s));
    assert_ok(lz_write(s, others, 3 * sizeof *others));
    assert_holds(copy, 10, 30, 50);
    assert_holds(s, 1, 2, 3);
}

TEST(a_selection_outlives_the_wrapped_memory)
{
    _Alignas(LZ_HOST_ALIGNMENT) int32_t data[] = {10, -20, 30, -40, 50};
    lz_scope inner = lz_enter(cx);
    lz_array x = lz_wrap(cx, LZ_INT32, LZ_SHAPE(5), data, NULL, NULL);
    lz_array s = lz_escape(inner, lz_index(x, lz_greater(x, 0)));
    assert_ok(lz_leave(inner));
    memset(data, 0, sizeof data);
    assert_holds(s, 10, 30, 50);
}

TEST(small_selections_do_not_keep_large_arrays)
{
    enum {
        LENGTH = 1 << 20,
        ROUNDS = 24
    };
    lz_array kept[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        lz_scope round = lz_enter(cx);
        lz_array x = counting(LENGTH);
        kept[i] = lz_keep(lz_index(x, lz_equal(x, i)));
        assert_ok(lz_leave(round));
    }
    assert_true(lz_counter_value(cx, LZ_PEAK_DEVICE_BYTES) < ROUNDS / 2 * LENGTH * sizeof(int32_t));
    assert_holds(kept[1], 1);
}

/* Each round adds the number of negative elements to them. The powers are past any allowance. */
TEST(a_loop_works_under_a_mask_that_changes)
{
    lz_array x = ints(-5, 7, -1, -3), rows = lz_reshape(counting(12), LZ_SHAPE(4, 3));
    lz_array total = lz_scalar(cx, LZ_INT32, 0);
    uint64_t before = launches();
    lz_loop loop = lz_loop_over(&x, &total);
    while (lz_for(&loop, 2)) {
        lz_array s = lz_index(x, lz_less(x, 0)), chosen = lz_index(rows, lz_less(x, 0));
        for (int i = 0; i < 40; i++)
            assert_live(lz_pow(s, s));
        assert_ok(lz_eval(s));
        assert_carries(lz_sort(s), LZ_ERROR_FORBIDDEN, "number of elements that a mask selects");
        lz_array pair = lz_index(chosen, LZ_ALL, LZ_WINDOW(loop.index, 2));
        total = lz_add(total, lz_sum(pair, LZ_DTYPE(LZ_INT32)));
        x = lz_assign(x, lz_add(s, lz_count_nonzero(s)), lz_less(x, 0));
    }
    assert_int_equal(launches(), before);
    assert_holds(x, -1, 7, 2, 0);
    assert_holds(total, (0 + 1 + 6 + 7 + 9 + 10) + (1 + 2));
}

static bool is_compacted(lz_array result)
{
    const ir_function *f = function_of(1, &result);
    bool found = false;
    for (size_t i = 0; i < f->instructions.count; i++)
        found |= ir_at(f, i)->kind == IR_POSITIONS;
    ir_release(f);
    return found;
}

static lz_array rows_selected(int64_t rows, int64_t width)
{
    return lz_index(placeholder(LZ_FLOAT32, LZ_SHAPE(rows, width)),
                    placeholder(LZ_BOOL, LZ_SHAPE(rows)));
}

TEST(work_that_costs_more_than_a_count_is_compacted)
{
    assert_false(is_compacted(lz_sum(lz_sin(rows_selected(1 << 24, 3)))));
    assert_false(is_compacted(lz_sum(rows_selected(1000, 300))));
    assert_true(is_compacted(lz_sum(rows_selected(1 << 20, 16))));
    lz_array chain = rows_selected(100, 1), often = rows_selected(1 << 24, 1);
    for (int i = 0; i < 100; i++) {
        chain = lz_sin(chain);
        assert_live(lz_sum(often));
    }
    assert_true(is_compacted(lz_sum(chain)));
    assert_true(is_compacted(lz_sum(often)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(handles_are_passed_on_without_a_count),
        ON_DEVICE(values_from_one_selection_are_counted_once),
        ON_DEVICE(a_write_changes_one_handle_only),
        ON_DEVICE(a_selection_outlives_the_wrapped_memory),
        ON_DEVICE(small_selections_do_not_keep_large_arrays),
        ON_DEVICE(a_loop_works_under_a_mask_that_changes),
        PLAN_ONLY(work_that_costs_more_than_a_count_is_compacted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
