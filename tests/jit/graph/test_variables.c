/* When the handles of lz_set go. Each function's local has one address, as it would on
 * the stack. */
#include "tests/helpers/support.h"

#include "jit/graph/graph.h"
#include "jit/graph/thread.h"

enum {
    CALLS = 50
};

static lz_array u;

static size_t handles_live(void)
{
    graph *g = graph_lock(token_of(cx));
    size_t count = 0;
    for (size_t i = 0; i < g->handles.slots.count; i++)
        count += g->handles.slots.items[i].target != NULL;
    graph_unlock(g);
    return count;
}

static lz_array returns_a_copy(lz_array start)
{
    u = start;
    assert_ok(lz_set(&u, lz_add(u, 1)));
    return u;
}

static lz_array returns_a_snapshot(lz_array start)
{
    return lz_ref(returns_a_copy(start));
}

static lz_array returns_a_derived_value(lz_array start)
{
    return lz_mul(returns_a_copy(start), 2);
}

static lz_array is_called_twice(lz_array start)
{
    return lz_add(returns_a_snapshot(start), returns_a_snapshot(start));
}

static lz_array escapes(lz_array start)
{
    lz_scope scope = lz_enter(cx);
    lz_array result = lz_escape(scope, returns_a_copy(start));
    assert_ok(lz_leave(scope));
    return result;
}

static lz_array rounds_run(lz_array start)
{
    u = start;
    for (int number = 0; number < 3; number++) {
        lz_scope round = lz_enter(cx);
        assert_ok(lz_set(&u, lz_add(u, 1)));
        assert_live(u);
        assert_ok(lz_leave(round));
    }
    return u;
}

static lz_array has_rounds(lz_array start)
{
    return lz_ref(rounds_run(start));
}

TEST(a_local_does_not_outlive_its_function_for_long)
{
    lz_array (*const functions[])(lz_array) = {returns_a_snapshot, returns_a_derived_value,
                                               is_called_twice, escapes, has_rounds};
    lz_array x = placeholder(LZ_INT32, LZ_SHAPE(2)), carried = x;
    lz_array starts[] = {x, lz_keep(x), lz_hold(x)};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        size_t before = handles_live();
        for (size_t number = 0; number < CALLS; number++) {
            lz_scope scope = lz_enter(cx);
            assert_live(functions[i](starts[number % COUNT_OF(starts)]));
            assert_live(functions[i](carried));
            assert_ok(lz_set(&carried, lz_add(x, 1)));
            assert_ok(lz_leave(scope));
        }
        assert_in_range(handles_live(), 1, before + 8);
    }
}

TEST(its_buffer_goes_too)
{
    lz_array x = ints(1, 2);
    for (int number = 0; number < CALLS; number++) {
        lz_scope scope = lz_enter(cx);
        assert_holds(returns_a_snapshot(x), 2, 3);
        assert_ok(lz_leave(scope));
    }
    assert_int_equal(lz_counter_value(cx, LZ_DEVICE_BUFFERS), 2);
}

TEST(a_later_call_leaves_an_earlier_result_alone)
{
    lz_array x = ints(0), first = returns_a_copy(x), second = returns_a_copy(x);
    lz_array third = returns_a_copy(second), looped[3];
    for (size_t i = 0; i < COUNT_OF(looped); i++)
        looped[i] = rounds_run(x);
    lz_scope scope = lz_enter(cx);
    assert_holds(returns_a_copy(third), 3);
    assert_ok(lz_leave(scope));
    assert_holds(first, 1);
    assert_holds(second, 1);
    assert_holds(third, 2);
    for (size_t i = 0; i < COUNT_OF(looped); i++)
        assert_holds(looped[i], 3);
}

TEST(variables_may_be_swapped_and_passed_by_value)
{
    lz_array older = ints(1), newer = older, states[] = {older, older, older};
    for (int number = 0; number < 10; number++) {
        lz_scope round = lz_enter(cx);
        assert_ok(lz_set(&older, lz_add(older, newer)));
        lz_array sum = older;
        older = newer;
        newer = sum;
        assert_live(newer);
        for (size_t i = 0; i < COUNT_OF(states); i++)
            assert_live(states[i] = returns_a_copy(states[i]));
        assert_ok(lz_leave(round));
    }
    assert_holds(newer, 144);
    for (size_t i = 0; i < COUNT_OF(states); i++)
        assert_holds(states[i], 11);
}

TEST(a_replaced_handle_goes_with_the_one_that_it_was_set_from)
{
    lz_array x = placeholder(LZ_INT32, LZ_SHAPE(2)), v = x;
    for (int number = 0; number < CALLS; number++) {
        lz_array fresh = lz_add(x, number);
        assert_ok(lz_set(&v, fresh));
        assert_ok(lz_set(&v, x));
        assert_ok(lz_drop(fresh));
    }
    assert_in_range(handles_live(), 2, 3);
}

/* Leaving a scope looks only at the notes from its first on, and setting one at none. */
TEST(many_variables_in_one_round_take_linear_time)
{
    static lz_array many[2000];
    lz_array x = placeholder(LZ_INT32, LZ_SHAPE(2));
    lz_enter(cx);
    size_t before = thread_current()->assignments.count;
    for (size_t i = 0; i < 3 * COUNT_OF(many); i++) {
        if (i < COUNT_OF(many))
            many[i] = x;
        assert_ok(lz_set(&many[i % COUNT_OF(many)], x));
    }
    assert_int_equal(thread_current()->assignments.count - before, COUNT_OF(many));
    lz_scope inner = lz_enter(cx);
    assert_int_equal(thread_first_assignment(thread_current(), inner.serial_),
                     thread_current()->assignments.count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITHOUT_DEVICE(a_local_does_not_outlive_its_function_for_long),
        ON_DEVICE(its_buffer_goes_too),
        ON_DEVICE(a_later_call_leaves_an_earlier_result_alone),
        ON_DEVICE(variables_may_be_swapped_and_passed_by_value),
        WITHOUT_DEVICE(a_replaced_handle_goes_with_the_one_that_it_was_set_from),
        WITHOUT_DEVICE(many_variables_in_one_round_take_linear_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
