/* Loops in the graph, from C: what they compute, and how they fail. */
#include "tests/helpers/support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

static lz_array int_scalar(int64_t number)
{
    return lz_scalar(cx, LZ_INT32, number);
}

static lz_array fibonacci(int64_t count)
{
    lz_array a = ints(0, 2), b = ints(1, 1);
    lz_loop loop = lz_loop_over(&a, &b);
    while (lz_for(&loop, count)) {
        lz_array sum = lz_add(a, b);
        a = b;
        b = sum;
    }
    return a;
}

TEST(a_new_count_plans_and_builds_nothing)
{
    assert_holds(fibonacci(10), 55, 123);
    uint64_t plans = lz_counter_value(cx, LZ_PLANS_MADE);
    assert_holds(fibonacci(1), 1, 1);
    assert_holds(fibonacci(30), 832040, 1860498);
    assert_holds(fibonacci(0), 0, 2);
    assert_holds(fibonacci(-3), 0, 2);
    assert_int_equal(lz_counter_value(cx, LZ_PLANS_MADE), plans);
}

TEST(the_index_counts_as_a_range_does_and_indexes)
{
    lz_array x = counting(8), seen = lz_zeros(cx, LZ_INT32, LZ_SHAPE(8)), last = {0};
    lz_loop loop = lz_loop_over(&seen, &last);
    while (lz_for(&loop, 5, -2, -2)) {
        last = lz_sum(lz_index(x, LZ_WINDOW(lz_abs(loop.index), 3)));
        seen = lz_assign(seen, last, loop.index);
    }
    assert_holds(seen, 0, 6, 0, 12, 0, 18, 0, 6);
    assert_holds(lz_astype(last, LZ_INT32), 6);
}

TEST(nested_loops_fill_a_table)
{
    lz_array table = lz_ones(cx, LZ_INT32, LZ_SHAPE(3, 4));
    lz_loop rows = lz_loop_over(&table), columns = lz_loop_over(&table);
    while (lz_for(&rows, 1, 3)) {
        while (lz_for(&columns, 1, 4)) {
            lz_array i = rows.index, j = columns.index;
            lz_array sum =
                lz_add(lz_index(table, lz_sub(i, 1), j), lz_index(table, i, lz_sub(j, 1)));
            table = lz_assign(table, sum, i, j);
        }
    }
    assert_holds(table, 1, 1, 1, 1, 1, 2, 3, 4, 1, 3, 6, 10);
}

static lz_array collatz_steps(lz_array n)
{
    lz_array steps = lz_zeros_like(n);
    lz_loop loop = lz_loop_over(&n, &steps);
    while (lz_while(&loop, lz_any(lz_greater(n, 1)))) {
        steps = lz_expr("steps + (n > 1)", steps, n);
        n = lz_expr("where(n > 1, where(n % 2 == 0, n // 2, 3 * n + 1), n)", n);
    }
    return steps;
}

TEST(a_while_ends_in_the_very_round)
{
    assert_holds(collatz_steps(ints(27, 6, 1)), 111, 8, 0);
    assert_holds(collatz_steps(ints(1, 1, 1)), 0, 0, 0);
}

/* The sort keeps the host in charge, which runs rounds past the end. */
TEST(rounds_past_the_end_change_nothing_and_raise_no_fault)
{
    lz_array x = ints(5, 4, 3, 2, 1), k = int_scalar(0), total = int_scalar(0);
    lz_array marks = lz_zeros(cx, LZ_INT32, LZ_SHAPE(5));
    lz_loop loop = lz_loop_over(&k, &total, &marks);
    while (lz_while(&loop, lz_less(k, 5))) {
        total = lz_add(total, lz_index(lz_expr("sort(x + k)", x, k), k));
        marks = lz_assign(marks, total, k);
        k = lz_add(k, 1);
    }
    assert_holds(marks, 1, 4, 9, 16, 25);
    assert_holds(k, 5);
}

TEST(an_index_out_of_range_spoils_the_result_and_not_the_input)
{
    lz_array x = counting(4), total = int_scalar(0), same = x;
    lz_loop loop = lz_loop_over(&total, &same);
    while (lz_for(&loop, 5))
        total = lz_add(total, lz_index(same, loop.index));
    int32_t got = 0;
    assert_fails(lz_read(total, &got, sizeof got), LZ_ERROR_INDEX, "index 4 is out of range");
    assert_holds(x, 0, 1, 2, 3);
}

/* A bad index reads element 0, which leads the walk round again. */
TEST(an_index_out_of_range_ends_a_while)
{
    lz_array links = ints(1, 2, 9), k = int_scalar(0);
    lz_loop loop = lz_loop_over(&k);
    while (lz_while(&loop, lz_not_equal(k, 5)))
        k = lz_index(links, k);
    int32_t got = 0;
    assert_fails(lz_read(k, &got, sizeof got), LZ_ERROR_INDEX, "index 9 is out of range");
}

/* The rounds roll into one loop, in which the fault reaches `late` only by way of a later round. */
TEST(a_fault_in_a_host_loop_spoils_only_what_follows_from_it)
{
    lz_array x = counting(50), k = int_scalar(0), total = k, late = k;
    for (int i = 0; i < 100; i++) {
        lz_scope round = lz_enter(cx);
        lz_set(&late, lz_add(late, total));
        lz_set(&k, lz_add(k, 1));
        lz_set(&total, lz_add(total, lz_index(x, k)));
        assert_ok(lz_leave(round));
    }
    int32_t got = 0;
    assert_fails(lz_read(late, &got, sizeof got), LZ_ERROR_INDEX, "index 50 is out of range");
    assert_holds(k, 100);
}

TEST(a_variable_of_lz_set_outlives_the_scope_of_its_loop)
{
    lz_array x = counting(3);
    assert_ok(lz_set(&x, lz_add(x, 1)));
    for (int outer = 0; outer < 3; outer++) {
        lz_scope round = lz_enter(cx);
        lz_loop loop = lz_loop_over(&x);
        while (lz_for(&loop, 2)) {
            lz_set(&x, lz_add(x, x));
            assert_ok(lz_eval(x));
        }
        lz_leave(round);
    }
    assert_holds(x, 64, 128, 192);
}

TEST(the_body_has_no_values)
{
    lz_array x = placeholder(LZ_FLOAT32, LZ_SHAPE(3)), before = x, leaked = {0};
    double number = 0;
    lz_loop loop = lz_loop_over(&x);
    while (lz_for(&loop, 3)) {
        assert_fails(lz_item_double(lz_sum(x), &number), LZ_ERROR_FORBIDDEN, "body of a loop");
        leaked = lz_keep(lz_add(x, 1));
        lz_loop_cancel(&loop);
        break;
    }
    assert_memory_equal(&x, &before, sizeof x);
    while (lz_for(&loop, 3))
        x = lz_add(x, leaked);
    assert_null(lz_explain(x));
    assert_non_null(strstr(lz_last_error(), "used outside it"));
}

TEST(mistakes_reach_every_variable)
{
    lz_array x = placeholder(LZ_INT32, LZ_SHAPE(3)), y = x, z = x;
    lz_loop loop = lz_loop_over(&x, &y);
    while (lz_for(&loop, 3))
        y = lz_mul(y, 0.5);
    assert_carries(x, LZ_ERROR_TYPE,
                   "variable 2 of the loop is int32[3] before the body and float64");
    assert_false(lz_for(&loop, 3));
    assert_carries(y, LZ_ERROR_TYPE, "variable 2");

    x = z;
    loop = lz_loop_over(&x);
    assert_false(lz_while(&loop, lz_less(x, 1)));
    assert_carries(x, LZ_ERROR_SHAPE, "use any or all");
    x = z;
    assert_false(lz_for(&loop, 0, 5, 0));
    assert_carries(x, LZ_ERROR_ARGUMENT, "step");
    x = z;
    loop = lz_loop_over(&x, &x);
    assert_false(lz_for(&loop, 5));
    assert_carries(x, LZ_ERROR_ARGUMENT, "are the same");
    assert_carries(lz_index(z, LZ_WINDOW(lz_index(z, 0), 4)), LZ_ERROR_INDEX, "does not fit");
}

static lz_array endless(lz_context *context)
{
    lz_array x = lz_ones(context, LZ_FLOAT32, LZ_SHAPE(100));
    lz_loop loop = lz_loop_over(&x);
    while (lz_while(&loop, lz_greater(lz_max(x), 0)))
        x = lz_sqrt(x);
    return x;
}

TEST(the_work_limit_stops_a_loop)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.work_limit = 100000;
    lz_context *limited = lz_open(&options);
    lz_enter(limited);
    assert_fails(lz_eval(endless(limited)), LZ_ERROR_LIMIT, "work_limit");

    uint64_t launches = lz_counter_value(limited, LZ_KERNEL_LAUNCHES);
    lz_array x = lz_from_host(limited, LZ_INT32, LZ_SHAPE(2), (int32_t[]){1, 2});
    lz_loop loop = lz_loop_over(&x);
    while (lz_for(&loop, INT64_MAX))
        x = lz_add(x, x);
    assert_fails(lz_eval(x), LZ_ERROR_LIMIT, "work_limit");
    assert_int_equal(lz_counter_value(limited, LZ_KERNEL_LAUNCHES), launches);
    lz_close(limited);
}

static void *interrupt_until(void *stopped)
{
    while (!atomic_load((atomic_bool *)stopped)) {
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        lz_interrupt();
    }
    return NULL;
}

TEST(an_interrupt_stops_a_loop_and_leaves_the_context_sound)
{
    atomic_bool stopped = false;
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, interrupt_until, &stopped), 0);
    lz_array x = endless(cx);
    lz_status first = lz_eval(x), second = lz_eval(x);
    atomic_store(&stopped, true);
    pthread_join(other, NULL);
    assert_int_equal(first, LZ_ERROR_INTERRUPTED);
    assert_fails(second, LZ_ERROR_INTERRUPTED, "interrupted after");
    assert_holds(fibonacci(10), 55, 123);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(a_new_count_plans_and_builds_nothing),
        ON_DEVICE(the_index_counts_as_a_range_does_and_indexes),
        ON_DEVICE(nested_loops_fill_a_table),
        ON_DEVICE(a_while_ends_in_the_very_round),
        ON_DEVICE(rounds_past_the_end_change_nothing_and_raise_no_fault),
        ON_DEVICE(an_index_out_of_range_spoils_the_result_and_not_the_input),
        ON_DEVICE(an_index_out_of_range_ends_a_while),
        ON_DEVICE(a_fault_in_a_host_loop_spoils_only_what_follows_from_it),
        ON_DEVICE(a_variable_of_lz_set_outlives_the_scope_of_its_loop),
        WITHOUT_DEVICE(the_body_has_no_values),
        WITHOUT_DEVICE(mistakes_reach_every_variable),
        WITHOUT_DEVICE(the_work_limit_stops_a_loop),
        ON_DEVICE(an_interrupt_stops_a_loop_and_leaves_the_context_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
