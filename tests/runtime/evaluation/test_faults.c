/* An index out of range is found on the device, and becomes an error on what depends on it. */
#include "tests/helpers/support.h"

#include <stdio.h>

enum {
    MANY = 150 /* more checks than the fault table starts with */
};

static lz_status read_status(lz_array array)
{
    int32_t out[8];
    return lz_read(array, out, (size_t)lz_size(array) * sizeof *out);
}

#define assert_faulty(array, part) assert_fails(read_status(array), LZ_ERROR_INDEX, part)

TEST(the_next_read_names_the_index_and_the_line)
{
    lz_array x = ints(10, 20, 30);
    int line = __LINE__ + 1;
    lz_array picked = lz_take(x, ints(0, 3));
    assert_ok(lz_eval(picked));
    char want[200];
    snprintf(want, sizeof want, "%s:%d: take: index 3 is out of range for an axis of extent 3",
             __FILE__, line);
    assert_faulty(picked, want);
    assert_faulty(picked, want);
    assert_faulty(lz_take(x, ints(-4, 0)), "index -4 ");
    assert_faulty(lz_take(x, ints(0, INT32_MIN)), "index -2147483648 ");
    assert_holds(lz_take(x, ints(-3, 2)), 10, 30);
}

TEST(a_huge_unsigned_index_is_not_a_negative_one)
{
    lz_array index = lz_from_host(cx, LZ_UINT64, LZ_SHAPE(1), (uint64_t[]){UINT64_MAX});
    assert_faulty(lz_take(ints(1, 2), index), "index 18446744073709551615 ");
}

TEST(an_index_is_checked_even_if_every_element_is_the_same)
{
    assert_faulty(lz_take(ints(10), ints(0, 1)), "index 1 ");
    assert_faulty(lz_take(lz_full(cx, LZ_INT32, LZ_SHAPE(3), 7), ints(0, 3)), "index 3 ");
}

TEST(a_fault_reaches_only_what_depends_on_it)
{
    lz_array x = ints(10, 20, 30);
    lz_array bad = lz_take(x, ints(0, 9)), good = lz_take(x, ints(2, 1)), mixed = lz_add(bad, good);
    assert_ok(lz_eval(bad, good, mixed));
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 1);
    assert_holds(good, 30, 20);
    assert_holds(x, 10, 20, 30);
    assert_faulty(mixed, "index 9 ");
    assert_faulty(bad, "index 9 ");
}

TEST(a_fault_survives_further_evaluations)
{
    lz_array x = ints(10, 20, 30), u = lz_take(x, ints(0, 9));
    for (int number = 0; number < MANY; number++) {
        lz_scope round = lz_enter(cx);
        assert_ok(lz_eval(u, u));
        assert_ok(lz_set(&u, lz_add(u, 1)));
        lz_array good = lz_take(x, ints(1, 2));
        assert_ok(lz_eval(good));
        if (number == MANY - 10)
            assert_holds(good, 20, 30);
        assert_ok(lz_leave(round));
    }
    assert_faulty(lz_reshape(u, LZ_SHAPE(2, 1)), "index 9 ");
    assert_faulty(lz_assign(u, 0, 0), "index 9 ");
}

TEST(a_pooled_buffer_forgets_its_fault)
{
    lz_array x = ints(10, 20, 30), wrong = ints(0, 9);
    for (int read = 0; read < 2; read++) {
        lz_scope scope = lz_enter(cx);
        lz_array bad = lz_take(x, wrong);
        assert_int_equal(read ? read_status(bad) : lz_eval(bad), read ? LZ_ERROR_INDEX : LZ_OK);
        assert_ok(lz_leave(scope));
        assert_holds(ints(1, 2), 1, 2);
    }
}

TEST(a_scatter_out_of_range_spoils_only_its_result)
{
    lz_array base = ints(1, 2, 3);
    assert_faulty(lz_scatter_add(base, ints(1, 1000000), ints(5, 5)), "index 1000000 ");
    assert_holds(base, 1, 2, 3);
}

TEST(many_checks_in_one_evaluation_stay_apart)
{
    lz_array x = ints(10, 20, 30), earlier = lz_take(x, ints(0, 77)), picks[MANY + 1];
    assert_ok(lz_eval(earlier));
    /* Small kernels repeat, and so build quickly. */
    limits_of(cx)->parameter_bytes = 256;
    for (int i = 0; i < MANY; i++)
        picks[i] = lz_take(x, ints(0, i == 5 || i == 100 ? i : 1));
    picks[MANY] = lz_negative(earlier);
    assert_ok(lz_eval_all(MANY + 1, picks));
    for (int i = 0; i < MANY; i++)
        if (i != 5 && i != 100)
            assert_holds(picks[i], 10, 20);
    assert_faulty(picks[5], "index 5 ");
    assert_faulty(picks[100], "index 100 ");
    assert_faulty(picks[MANY], "index 77 ");
    assert_holds(lz_take(x, ints(2, 2)), 30, 30);
}

TEST(the_first_fault_of_a_long_chain_keeps_its_line)
{
    limits_of(cx)->parameter_bytes = 256;
    lz_array x = ints(10, 20), swap = ints(1, 0);
    for (int i = 0; i < MANY; i++) {
        char site[20];
        snprintf(site, sizeof site, "chain.c:%d", i);
        lz_array index = lz_add(swap, i == 99 || i == 120 ? 1 : 0);
        x = lz_take_at(site, x, lz_operand_array(index), LZ_ALL_AXES);
    }
    assert_faulty(x, "chain.c:99: take: index 2 ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(the_next_read_names_the_index_and_the_line),
        ON_DEVICE(a_huge_unsigned_index_is_not_a_negative_one),
        ON_DEVICE(an_index_is_checked_even_if_every_element_is_the_same),
        ON_DEVICE(a_fault_reaches_only_what_depends_on_it),
        ON_DEVICE(a_fault_survives_further_evaluations),
        ON_DEVICE(a_pooled_buffer_forgets_its_fault),
        ON_DEVICE(a_scatter_out_of_range_spoils_only_its_result),
        ON_DEVICE(many_checks_in_one_evaluation_stay_apart),
        ON_DEVICE(the_first_fault_of_a_long_chain_keeps_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
