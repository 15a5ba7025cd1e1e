/* Finding the rounds in a stream of values. */
#include "jit/graph/periods.h"
#include "tests/helpers/support.h"

static value_history history;

/* A letter is a signature, and the digit after it the number of handles. */
static void stream_add(const char *values, int times)
{
    for (int i = 0; i < times; i++)
        for (const char *at = values; *at; at += 2)
            history_add(&history, history.odometer + ((uint64_t)at[0] << 16), (uint32_t)at[1]);
}

static void a_round_begins_where_the_fewest_handles_are(void **state)
{
    (void)state;
    history = (value_history){0};
    stream_add("x1y1", 1);
    stream_add("a3a3a3b2c4", 500);
    assert_true(history_find_period(&history, 96));
    assert_int_equal(history.period, 5);
    stream_add("a3a3a3", 1);
    assert_false(history_begins_round(&history));
    stream_add("b2", 1);
    assert_true(history_begins_round(&history));
    stream_add("z2", 1);
    assert_int_equal(history.period, 0);
}

static void an_earlier_run_of_the_loop_is_no_round(void **state)
{
    (void)state;
    history = (value_history){0};
    stream_add("a1b2", 300);
    stream_add("x1", 1);
    stream_add("a1b2", 60);
    assert_false(history_find_period(&history, 200));
    assert_true(history_find_period(&history, 96));
    assert_int_equal(history.period, 2);
}

static void a_loop_that_leaves_handles_behind_is_not_steady(void **state)
{
    (void)state;
    history = (value_history){0};
    for (uint32_t i = 1; i < 200; i++)
        history_add(&history, (uint64_t)i << 16, i);
    assert_false(history_find_period(&history, 96));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_round_begins_where_the_fewest_handles_are),
        cmocka_unit_test(an_earlier_run_of_the_loop_is_no_round),
        cmocka_unit_test(a_loop_that_leaves_handles_behind_is_not_steady),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
