/* What an evaluation launches, builds, plans, allocates and stores, and how it fails. */
#include "tests/helpers/support.h"

#include "jit/graph/build.h"
#include "runtime/context/context.h"

#include <inttypes.h>
#include <stdio.h>

static uint64_t launches(void)
{
    return lz_counter_value(cx, LZ_KERNEL_LAUNCHES);
}

/* Whether evaluating the array has nothing left to do. */
static bool is_stored(lz_array array)
{
    capture t = {0};
    capture_of(&t, 1, &array);
    bool stored = t.items.count == 0;
    capture_free(&t);
    return stored;
}

TEST(one_evaluation_is_one_launch)
{
    lz_array x = ints(1, 2, 3),
             y = lz_where(lz_less(x, 2), lz_negative(x), lz_add(lz_mul(x, x), 1));
    assert_int_equal(lz_size(y), 3);
    assert_int_equal(launches(), 0);
    assert_holds(y, -1, 5, 10);
    assert_holds(y, -1, 5, 10);
    assert_ok(lz_eval(x, y));
    assert_int_equal(launches(), 1);
    assert_int_equal(lz_counter_value(cx, LZ_DEVICE_ALLOCATIONS), 2);
}

TEST(several_outputs_share_a_launch)
{
    lz_array x = ints(1, 2, 3), square = lz_mul(x, x), more = lz_add(square, 1);
    lz_array other = lz_negative(ints(4, 5, 6)), total = lz_sum(more, LZ_DTYPE(LZ_INT32));
    assert_ok(lz_eval(total, more, x, square, other, more));
    assert_ok(lz_sync(cx));
    assert_holds(square, 1, 4, 9);
    assert_holds(more, 2, 5, 10);
    assert_holds(other, -4, -5, -6);
    assert_holds(total, 17);
    assert_int_equal(launches(), 1);
}

/* The scalar's node becomes a buffer before the kernel that takes its value is launched. */
TEST(a_scalar_may_be_an_output_and_an_operand)
{
    lz_array five = lz_scalar(cx, LZ_INT32, 5), y = lz_add(ints(1, 2, 3), five);
    assert_ok(lz_eval(five, y));
    assert_holds(five, 5);
    assert_holds(y, 6, 7, 8);
}

TEST(kept_and_set_values_are_stored_on_the_way)
{
    lz_array x = ints(1, 2, 3), plain = lz_add(x, 1), kept = lz_keep(lz_mul(plain, 2)), set = x;
    lz_array aside = lz_keep(lz_sub(x, 1));
    assert_ok(lz_set(&set, lz_add(kept, x)));
    assert_holds(lz_sum(set, LZ_DTYPE(LZ_INT32)), 24);
    assert_holds(kept, 4, 6, 8);
    assert_holds(set, 5, 8, 11);
    assert_int_equal(launches(), 1);
    assert_false(is_stored(plain));
    assert_false(is_stored(aside));
}

/* The remembered plan of the first round must not serve the second. */
TEST(keeping_a_value_changes_the_plan)
{
    lz_array x = ints(1, 2, 3);
    for (int keep = 0; keep < 2; keep++) {
        lz_array middle = lz_add(x, 1);
        middle = keep ? lz_keep(middle) : middle;
        assert_holds(lz_mul(middle, 2), 4, 6, 8);
        assert_int_equal(is_stored(middle), keep);
    }
}

TEST(a_new_scalar_or_length_builds_nothing)
{
    static const int lengths[] = {1001, 1003, 1501, 777};
    static const int32_t scalars[][2] = {{2, 3}, {4, 4}, {1, 0}, {0, -1}};
    static int32_t want[2000];
    for (size_t n = 0; n < COUNT_OF(lengths); n++) {
        for (size_t s = 0; s < COUNT_OF(scalars); s++) {
            for (int32_t i = 0; i < lengths[n]; i++)
                want[i] = i * scalars[s][0] + scalars[s][1];
            lz_array y = lz_add(lz_mul(counting(lengths[n]), scalars[s][0]), scalars[s][1]);
            assert_ints(y, want, (size_t)lengths[n]);
        }
    }
    assert_int_equal(programs_made(), 1);
    assert_int_equal(lz_counter_value(cx, LZ_PLANS_MADE), COUNT_OF(lengths));
}

TEST(a_repeated_graph_neither_plans_nor_allocates)
{
    lz_array x = counting(1 << 18);
    uint64_t allocations = 0, bytes = lz_counter_value(cx, LZ_DEVICE_BYTES);
    for (int number = 0; number < 20; number++) {
        lz_scope round = lz_enter(cx);
        assert_holds(lz_max(lz_add(x, number)), (1 << 18) - 1 + number);
        assert_ok(lz_leave(round));
        allocations = number == 0 ? lz_counter_value(cx, LZ_DEVICE_ALLOCATIONS) : allocations;
        assert_int_equal(lz_counter_value(cx, LZ_DEVICE_ALLOCATIONS), allocations);
        assert_int_equal(lz_counter_value(cx, LZ_DEVICE_BYTES), bytes);
    }
    assert_int_equal(lz_counter_value(cx, LZ_PLANS_MADE), 1);
}

TEST(forgotten_plans_are_made_again)
{
    enum {
        PLANS = 1100
    };
    lz_array x = counting(2 * PLANS + 1001);
    for (int number = 0; number < 2 * PLANS; number++) {
        lz_scope round = lz_enter(cx);
        assert_holds(lz_add(lz_index(x, 2 * (number % PLANS) + 101), 1),
                     2 * (number % PLANS) + 102);
        assert_ok(lz_leave(round));
    }
    assert_in_range(lz_counter_value(cx, LZ_PLANS_MADE), PLANS + 1, 2 * PLANS);
    assert_int_equal(programs_made(), 1);
}

TEST(graphs_that_differ_in_a_cast_have_their_own_kernels)
{
    lz_array x = ints(300);
    assert_holds(lz_astype(lz_astype(x, LZ_INT64), LZ_INT32), 300);
    assert_holds(lz_astype(lz_astype(x, LZ_UINT8), LZ_INT32), 44);
}

TEST(a_failed_build_returns_the_log_and_the_source)
{
    lz_kernel given = LZ_KERNEL_INIT;
    given.name = "broken";
    given.source =
        "kernel void broken(global int *out, global const int *in) { out[0] = undeclared_name; }\n";
    lz_array broken = lz_launch(&given, LZ_INT32, LZ_SHAPE(1), ints(1));
    lz_array good = lz_negative(ints(1, 2));
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_fails(lz_eval(good, broken), LZ_ERROR_BUILD, "out[0] = undeclared_name; }");
        const char *log = strstr(lz_last_error(), "-- log --");
        assert_non_null(log);
        assert_true(strstr(log, "undeclared_name") < strstr(log, "-- source --"));
    }
    assert_holds(good, -1, -2);
}

static device *device_of_context(void)
{
    graph *g = graph_lock(token_of(cx));
    graph_unlock(g);
    return &runtime_of(g)->device;
}

TEST(an_array_past_the_largest_buffer_is_refused_with_both_sizes)
{
    uint64_t largest = device_of_context()->largest_buffer;
    char want[100];
    snprintf(want, sizeof want, "%" PRIu64 " bytes is larger than the device's largest buffer, ",
             largest + 1);
    lz_array huge = lz_ones(cx, LZ_UINT8, LZ_SHAPE(largest + 1));
    assert_carries(lz_from_host(cx, LZ_UINT8, LZ_SHAPE(largest + 1), want), LZ_ERROR_MEMORY, want);
    assert_fails(lz_eval(huge), LZ_ERROR_MEMORY, want);
    /* The stated limit leaves room for the padding of a buffer. */
    assert_in_range(strtoull(strstr(lz_last_error(), want) + strlen(want), NULL, 10),
                    largest - 4096, largest);
    assert_int_equal(programs_made(), 0);
    assert_holds(lz_astype(lz_index(huge, LZ_FROM(-2)), LZ_INT32), 1, 1);
}

TEST(running_out_of_memory_leaves_the_graph_sound)
{
    lz_array x = counting(1 << 16), ballast = counting(1 << 18);
    device_of_context()->memory_bytes = lz_counter_value(cx, LZ_DEVICE_BYTES) + 1000;
    lz_array y = lz_add(x, 1);
    assert_fails(lz_eval(y), LZ_ERROR_MEMORY, "out of device memory");
    assert_ok(lz_drop(ballast));
    assert_ok(lz_eval(y));
    assert_holds(lz_index(y, LZ_FROM(-2)), 65535, 65536);
}

TEST(a_device_without_doubles_says_so)
{
    limits_of(cx)->doubles = false;
    lz_array x = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(2), (float[]){1, 5});
    assert_carries(lz_astype(x, LZ_FLOAT64), LZ_ERROR_UNSUPPORTED, "no double precision");
    assert_carries(lz_zeros(cx, LZ_COMPLEX128, LZ_SHAPE(1)), LZ_ERROR_UNSUPPORTED, "complex64");
    assert_carries(lz_from_host(cx, LZ_FLOAT64, LZ_SHAPE(1), (double[]){1}), LZ_ERROR_UNSUPPORTED,
                   "float32");
    assert_carries(lz_div(ints(1), 2), LZ_ERROR_UNSUPPORTED, "float64");
    assert_holds(lz_astype(lz_add(lz_mul(x, 2.0), lz_var(x)), LZ_INT32), 6, 14);

    /* As in NumPy, a list is an array of float64, and not weak like its items. */
    assert_carries(lz_expr("x * [0.5]", x), LZ_ERROR_UNSUPPORTED, "write float32([...])");
    assert_carries(lz_expr("x * [1j]", x), LZ_ERROR_UNSUPPORTED, "write complex64([...])");
    assert_int_equal(lz_dtype_of(lz_expr("x * float32([0.5])", x)), LZ_FLOAT32);
    lz_array density = lz_expr("histogram(x, 2, (0, 8), density=True)[0]", x);
    assert_int_equal(lz_dtype_of(density), LZ_FLOAT32);
    assert_holds(lz_astype(lz_round(lz_mul(density, 800)), LZ_INT32), 100, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(one_evaluation_is_one_launch),
        ON_DEVICE(several_outputs_share_a_launch),
        ON_DEVICE(a_scalar_may_be_an_output_and_an_operand),
        ON_DEVICE(kept_and_set_values_are_stored_on_the_way),
        ON_DEVICE(keeping_a_value_changes_the_plan),
        ON_DEVICE(a_new_scalar_or_length_builds_nothing),
        ON_DEVICE(a_repeated_graph_neither_plans_nor_allocates),
        ON_DEVICE(forgotten_plans_are_made_again),
        ON_DEVICE(graphs_that_differ_in_a_cast_have_their_own_kernels),
        ON_DEVICE(a_failed_build_returns_the_log_and_the_source),
        ON_DEVICE(an_array_past_the_largest_buffer_is_refused_with_both_sizes),
        ON_DEVICE(running_out_of_memory_leaves_the_graph_sound),
        ON_DEVICE(a_device_without_doubles_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
