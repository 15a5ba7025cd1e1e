/* A stand-in under the automatic tier. The bits of general kernels are in test_stand_in.py. */
#include "tests/helpers/support.h"

enum {
    ROWS = 1 << 17,
    COLUMNS = 5
};

static lz_context *context_with(bool plan_only)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.no_disk_cache = true;
    options.plan_only = plan_only;
    options.tier = "auto";
    lz_context *opened = lz_open(&options);
    assert_non_null(opened);
    lz_enter(opened);
    return opened;
}

static void maxima_check(lz_array x)
{
    static int32_t maxima[ROWS];
    assert_ok(lz_read(lz_expr("max(x * x - x, axis=1)", x), maxima, sizeof maxima));
    for (int row = 0; row < ROWS; row++) {
        int32_t last = row % 100 * COLUMNS + COLUMNS - 1;
        assert_int_equal(maxima[row], last * last - last);
    }
}

TEST(a_general_kernel_serves_until_its_variant_is_built)
{
    lz_context *planner = context_with(true);
    lz_program *program = lz_parse("x: int32[131072, 5]; max(x * x - x, axis=1)", NULL);
    lz_bundle *bundle = lz_bundle_new();
    lz_sizes general = {.size = sizeof general, .flags = LZ_SIZES_GENERAL};
    assert_ok(lz_bundle_add_program(bundle, planner, program, &general, NULL));
    assert_ok(lz_bundle_fill(bundle, planner));
    lz_close(planner);
    lz_program_free(program);

    cx = context_with(false);
    assert_ok(lz_use_bundle(cx, bundle));
    lz_bundle_free(bundle);
    static int32_t values[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        values[i] = i % (100 * COLUMNS);
    lz_array x = lz_from_host(cx, LZ_INT32, LZ_SHAPE(ROWS, COLUMNS), values);
    maxima_check(x);
    assert_int_equal(lz_counter_value(cx, LZ_BINARY_LOADS), 1);
    assert_ok(lz_precompile_wait(cx));
    assert_int_equal(lz_counter_value(cx, LZ_SOURCE_BUILDS), 1);
    assert_false(lz_precompile_needed(lz_expr("max(x * x - x, axis=1)", x)));
    maxima_check(x);
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 2);
    lz_close(cx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_general_kernel_serves_until_its_variant_is_built),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
