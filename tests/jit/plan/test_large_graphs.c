/* Graphs far larger than one kernel, with no evaluation placed by hand. Integer arithmetic wraps,
 * so every result is exact however the graph is cut. */
#include "tests/helpers/support.h"

enum {
    LENGTH = 5,
    INPUT_LENGTH = 64,
    MILLION = 1000000,
    FEW_PROGRAMS = 8
};

static void assert_words(lz_array array, const uint32_t *want, size_t count)
{
    assert_ints(array, (const int32_t *)want, count);
}

/* Element k of input i is i * k. */
static lz_array input(int number)
{
    int32_t values[INPUT_LENGTH];
    for (int k = 0; k < INPUT_LENGTH; k++)
        values[k] = number * k;
    return lz_from_host(cx, LZ_INT32, LZ_SHAPE(INPUT_LENGTH), values);
}

static void assert_sum_of_inputs(lz_array total, int count)
{
    int32_t want[INPUT_LENGTH];
    for (int k = 0; k < INPUT_LENGTH; k++)
        want[k] = count * (count + 1) / 2 * k;
    assert_ints(total, want, INPUT_LENGTH);
}

static void inputs_sum(int count)
{
    lz_array total = input(1);
    for (int i = 2; i <= count; i++)
        total = lz_add(total, input(i));
    assert_sum_of_inputs(total, count);
    assert_in_range(programs_made(), 1, FEW_PROGRAMS);
}

static void scalars_chain(int count)
{
    lz_array x = counting(LENGTH);
    uint32_t want[LENGTH] = {0, 1, 2, 3, 4};
    for (int i = 0; i < count; i += 2) {
        x = lz_add(lz_mul(x, 2 * i + 1), i);
        for (int k = 0; k < LENGTH; k++)
            want[k] = want[k] * (uint32_t)(2 * i + 1) + (uint32_t)i;
    }
    assert_words(x, want, LENGTH);
    assert_in_range(programs_made(), 1, FEW_PROGRAMS);
}

TEST(a_thousand_inputs_are_summed)
{
    inputs_sum(1000);
    assert_in_range(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 2, 50);
}

TEST(a_thousand_inputs_are_summed_as_a_tree)
{
    static lz_array level[1024];
    /* A tree is cut into several different kernels, and small ones build faster. */
    limits_of(cx)->parameter_bytes = 256;
    for (int i = 0; i < 1024; i++)
        level[i] = input(i + 1);
    for (int count = 512; count > 0; count /= 2)
        for (int i = 0; i < count; i++)
            level[i] = lz_add(level[2 * i], level[2 * i + 1]);
    assert_sum_of_inputs(level[0], 1024);
    assert_in_range(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 1024 * 8 / 256, 1024 / 4);
}

TEST(a_chain_has_thousands_of_scalars)
{
    scalars_chain(5000);
}

/* The least that OpenCL allows, in its embedded profile. */
TEST(inputs_fit_256_bytes_of_arguments)
{
    limits_of(cx)->parameter_bytes = 256;
    inputs_sum(200);
    assert_true(lz_counter_value(cx, LZ_KERNEL_LAUNCHES) >= 200 * 8 / 256);
}

TEST(scalars_fit_256_bytes_of_arguments)
{
    limits_of(cx)->parameter_bytes = 256;
    lz_array x = counting(LENGTH);
    uint32_t want[LENGTH] = {0, 1, 2, 3, 4};
    /* In an order that never repeats, or they would be a loop with a table. */
    for (int i = 0; i < 200; i++) {
        bool adds = __builtin_parity((unsigned)i);
        x = adds ? lz_add(x, i) : lz_mul(x, 2 * i + 1);
        for (int k = 0; k < LENGTH; k++)
            want[k] = adds ? want[k] + (uint32_t)i : want[k] * (uint32_t)(2 * i + 1);
    }
    assert_words(x, want, LENGTH);
    assert_true(lz_counter_value(cx, LZ_KERNEL_LAUNCHES) > 200 * 4 / 256);
}

TEST(a_stencil_is_applied_a_thousand_times)
{
    enum {
        CELLS = 101
    };
    uint32_t cells[2][CELLS];
    for (uint32_t i = 0; i < CELLS; i++)
        cells[0][i] = i;
    lz_array u = counting(CELLS);
    for (int step = 0; step < 1000; step++) {
        u = lz_add(lz_sub(lz_roll(u, 1), lz_roll(u, -1)), lz_mul(u, 3));
        const uint32_t *old = cells[step % 2];
        for (int i = 0; i < CELLS; i++)
            cells[1 - step % 2][i] =
                old[(i + CELLS - 1) % CELLS] - old[(i + 1) % CELLS] + 3 * old[i];
    }
    assert_words(u, cells[0], CELLS);
    assert_in_range(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 1, 1000);
    assert_in_range(programs_made(), 1, FEW_PROGRAMS);
    assert_in_range(lz_counter_value(cx, LZ_DEVICE_ALLOCATIONS), 2, 8);
}

/* Leaving the scope must free the whole chain, and the buffers at its start. */
static void chain_finish(lz_scope scope, lz_array end, const uint32_t *want)
{
    assert_words(end, want, LENGTH);
    assert_in_range(programs_made(), 1, FEW_PROGRAMS);
    assert_in_range(lz_counter_value(cx, LZ_DEVICE_ALLOCATIONS), 2, 16);
    assert_ok(lz_leave(scope));
    assert_int_equal(lz_counter_value(cx, LZ_DEVICE_BYTES), 0);
}

static void chain_run(bool on_the_left)
{
    lz_scope scope = lz_enter(cx);
    lz_array x = counting(LENGTH), y = ints(3, 5, 7, 9, 11);
    uint32_t want[LENGTH] = {0, 1, 2, 3, 4};
    for (int i = 0; i < MILLION / 2; i++) {
        x = on_the_left ? lz_add(lz_mul(x, y), y) : lz_add(y, lz_mul(y, x));
        for (uint32_t k = 0; k < LENGTH; k++)
            want[k] = (want[k] + 1) * (3 + 2 * k);
    }
    chain_finish(scope, x, want);
}

TEST(a_million_nodes_chain_on_the_left)
{
    chain_run(true);
}

TEST(a_million_nodes_chain_on_the_right)
{
    chain_run(false);
}

TEST(a_million_nodes_form_a_coupled_pair)
{
    lz_scope scope = lz_enter(cx);
    lz_array a = counting(LENGTH), b = ints(1, 1, 1, 1, 1);
    uint32_t want[LENGTH] = {0, 1, 2, 3, 4}, other[LENGTH] = {1, 1, 1, 1, 1};
    for (int i = 0; i < MILLION / 2; i++) {
        b = lz_add(a, b);
        a = lz_bitwise_xor(a, b);
        for (int k = 0; k < LENGTH; k++) {
            other[k] += want[k];
            want[k] ^= other[k];
        }
    }
    chain_finish(scope, a, want);
}

TEST(a_million_views_chain)
{
    lz_scope scope = lz_enter(cx);
    lz_array x = counting(LENGTH);
    for (int i = 0; i < MILLION / 4 + 1; i++)
        x = lz_reshape(lz_transpose(lz_expand_dims(lz_flip(x), 0)), LZ_SHAPE(LENGTH));
    chain_finish(scope, x, (const uint32_t[]){4, 3, 2, 1, 0});
}

TEST(a_million_pending_nodes_are_freed)
{
    lz_scope scope = lz_enter(cx);
    lz_array x = counting(LENGTH);
    for (int i = 0; i < MILLION; i++)
        x = lz_negative(x);
    x = lz_keep(x);
    assert_ok(lz_leave(scope));
    assert_int_not_equal(lz_counter_value(cx, LZ_DEVICE_BYTES), 0);
    assert_ok(lz_drop(x));
    assert_int_equal(lz_counter_value(cx, LZ_DEVICE_BYTES), 0);
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 0);
}

/* Given an argument, this runs the tests that are left to a long run. */
int main(int count, char **arguments)
{
    (void)arguments;
    const struct CMUnitTest long_tests[] = {
        ON_DEVICE(a_thousand_inputs_are_summed_as_a_tree),
        ON_DEVICE(a_million_nodes_chain_on_the_right),
        ON_DEVICE(a_million_nodes_form_a_coupled_pair),
    };
    const struct CMUnitTest tests[] = {
        ON_DEVICE(a_thousand_inputs_are_summed),
        ON_DEVICE(a_chain_has_thousands_of_scalars),
        ON_DEVICE(inputs_fit_256_bytes_of_arguments),
        ON_DEVICE(scalars_fit_256_bytes_of_arguments),
        ON_DEVICE(a_stencil_is_applied_a_thousand_times),
        ON_DEVICE(a_million_nodes_chain_on_the_left),
        ON_DEVICE(a_million_views_chain),
        ON_DEVICE(a_million_pending_nodes_are_freed),
    };
    return count > 1 ? cmocka_run_group_tests(long_tests, NULL, NULL)
                     : cmocka_run_group_tests(tests, NULL, NULL);
}
