/* Placeholders, contexts that only plan, and the kernels that a program's sizes can select. */
#include "jit/base/numbers.h"
#include "jit/graph/graph.h"
#include "tests/helpers/support.h"

enum {
    SAMPLES = 4000
};

static lz_bundle *bundle;

static int setup_planning(void **state)
{
    bundle = lz_bundle_new();
    return bundle ? setup_plan_only(state) : -1;
}

static int teardown_planning(void **state)
{
    lz_bundle_free(bundle);
    return teardown_context(state);
}

#define PLANNING(test) cmocka_unit_test_setup_teardown(test, setup_planning, teardown_planning)

static lz_status add(const char *written, const lz_sizes *sizes, lz_diagnostic *where)
{
    lz_program *program = lz_parse(written, NULL);
    assert_non_null(program);
    lz_status status = lz_bundle_add_program(bundle, cx, program, sizes, where);
    lz_program_free(program);
    return status;
}

static size_t count_for(const char *written, const lz_sizes *sizes)
{
    lz_bundle_free(bundle);
    bundle = lz_bundle_new();
    assert_ok(add(written, sizes, NULL));
    return lz_bundle_count(bundle);
}

static bool is_covered(lz_array result)
{
    size_t before = lz_bundle_count(bundle);
    assert_ok(lz_bundle_add_arrays(bundle, result));
    return lz_bundle_count(bundle) == before;
}

/* ---- Placeholders ---- */

TEST(a_placeholder_has_a_shape_and_no_values)
{
    int64_t extent = (int64_t)1 << 20;
    lz_array huge = lz_placeholder(cx, LZ_FLOAT32, LZ_SHAPE(extent, extent));
    assert_int_equal(lz_size(lz_add(huge, 1)), extent * extent);
    assert_int_equal(lz_counter_value(cx, LZ_DEVICE_ALLOCATIONS), 0);
    lz_array small = lz_placeholder(cx, LZ_INT32, LZ_SHAPE(2));
    int32_t values[2];
    assert_fails(lz_read(small, values, sizeof values), LZ_ERROR_ARGUMENT, "placeholder");
    assert_fails(lz_eval(lz_add(small, ints(1, 2))), LZ_ERROR_ARGUMENT, "placeholder");
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES) + programs_made(), 0);
    assert_carries(lz_placeholder(cx, LZ_INT32, LZ_SHAPE(-1)), LZ_ERROR_SHAPE, "negative");
}

TEST(a_context_that_only_plans_evaluates_and_cannot_read)
{
    lz_array total = lz_expr("sum(sort(x) * 2)", LZ_AS("x", ints(3, 1, 2)));
    assert_ok(lz_eval(total));
    uint64_t plans = lz_counter_value(cx, LZ_PLANS_MADE);
    int64_t value = 0;
    assert_fails(lz_item_int64(total, &value), LZ_ERROR_ARGUMENT, "only plans");
    assert_true(plans > 0);
    assert_int_equal(lz_counter_value(cx, LZ_PLANS_MADE), plans);
}

/* ---- Any size ---- */

static int64_t random_below(int64_t bound)
{
    static uint64_t state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (int64_t)(state % (uint64_t)bound);
}

/* Of every magnitude, and often round in binary or in decimal. */
static int64_t random_extent(void)
{
    int64_t extent = 1 + random_below((int64_t)2 << random_below(random_below(2) ? 12 : 31));
    int64_t kind = random_below(4), decimal = 1;
    while (decimal * 10 <= extent)
        decimal *= 10;
    return kind == 0   ? round_up(extent, (int64_t)1 << random_below(14))
           : kind == 1 ? extent / decimal * decimal
                       : extent;
}

/* Every input has the named extents n and m, or some of them. */
static void any_size_is_covered(const char *written)
{
    assert_true(count_for(written, NULL) > 1);
    lz_program *program = lz_parse(written, NULL);
    for (int sample = 0; sample < SAMPLES;) {
        int64_t n = random_extent(), m = random_below(8) > 0 ? random_extent() : n;
        lz_scope scope = lz_enter(cx);
        lz_binding inputs[2];
        bool fits = true;
        for (size_t i = 0; i < lz_program_input_count(program); i++) {
            lz_shape shape = lz_program_input_shape(program, i);
            double elements = 1;
            for (int axis = 0; axis < shape.rank; axis++) {
                const char *name = lz_program_input_extent_name(program, i, axis);
                shape.extents[axis] = !name ? shape.extents[axis] : *name == 'n' ? n : m;
                elements *= (double)shape.extents[axis];
            }
            fits &= elements < 0x1p32;
            inputs[i] = LZ_AS(lz_program_input_name(program, i),
                              lz_placeholder(cx, lz_program_input_dtype(program, i), shape));
        }
        lz_array result;
        size_t count = lz_program_input_count(program);
        if (fits && lz_apply(cx, program, count, inputs, 1, NULL, &result, NULL) == LZ_OK) {
            if (!is_covered(result))
                fail_msg("n = %lld, m = %lld: %s", (long long)n, (long long)m, written);
            sample++;
        }
        lz_leave(scope);
    }
    lz_program_free(program);
}

static void programs_are_covered(void)
{
    any_size_is_covered("a: float32[n]; sum(a * a)");
    any_size_is_covered("a: float64[n]; cumsum(a[100:])");
    any_size_is_covered("a: int32[n]; reshape(a, (-1, 12))[:, 3:] * 2");
    any_size_is_covered("x: float32[n, 768]; x / sum(x, axis=1, keepdims=True)");
    any_size_is_covered("u: float32[n, m]; u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, 2:]");
    any_size_is_covered("a: uint8[n, m]; b: uint8[m, n]; a.T + b");
    any_size_is_covered("x: float32[n, 200]; argmin(x @ (x.T @ x), axis=1)");
}

TEST(no_size_selects_another_kernel_on_a_cpu)
{
    limits_of(cx)->vector_bytes = 32;
    limits_of(cx)->compute_units = 6;
    programs_are_covered();
    any_size_is_covered("x: float32[n, m]; sum(x, axis=0)");
}

TEST(no_size_selects_another_kernel_on_a_gpu)
{
    device_limits *limits = limits_of(cx);
    limits->gpu_form = limits->inline_ptx = true;
    limits->compute_units = 132;
    limits->max_local_size = 1024;
    programs_are_covered();
}

TEST(what_is_warmed_on_all_cores_serves_fewer)
{
    limits_of(cx)->compute_units = 48;
    const char *written = "x: float32[40, 300000]; sum(x, axis=1)";
    assert_true(count_for(written, NULL) > 2);
    assert_int_equal(limits_of(cx)->compute_units, 48);
    for (int cores = 1; cores <= 48; cores++) {
        lz_context *fewer = context_on("none");
        limits_of(fewer)->compute_units = cores;
        lz_enter(fewer);
        lz_array x = lz_placeholder(fewer, LZ_FLOAT32, LZ_SHAPE(40, 300000));
        assert_true(is_covered(lz_expr("sum(x, axis=1)", x)));
        lz_close(fewer);
    }
}

TEST(merges_and_lone_teams_have_few_variants)
{
    device_limits *limits = limits_of(cx);
    limits->gpu_form = true;
    limits->compute_units = 132;
    limits->max_local_size = 1024;
    assert_in_range(count_for("x: float32[n]; max(x)", NULL), 2, 12);
}

TEST(general_kernels_are_fewer)
{
    const char *written = "x: float32[n, m]; x / sum(x, axis=1, keepdims=True)";
    lz_size_range ranges[] = {{"n", 2, 100000}, {"m", 2, 500}};
    size_t variants = count_for(written, &(lz_sizes){sizeof(lz_sizes), 2, ranges, 0});
    lz_sizes general = {sizeof general, 2, ranges, LZ_SIZES_GENERAL};
    assert_in_range(count_for(written, &general), 1, variants / 3);
}

TEST(a_range_leaves_the_other_sizes_out)
{
    const char *written = "x: float32[n, m]; b: float32[m]; x + b";
    lz_size_range ranges[] = {{"m", 768, 768}, {"n", 2, 100}, {"other", 1, 2}};
    lz_sizes sizes = {sizeof sizes, 3, ranges, 0};
    assert_int_equal(count_for(written, &sizes), 1);
    lz_array b = lz_placeholder(cx, LZ_FLOAT32, LZ_SHAPE(768));
    assert_true(is_covered(lz_add(lz_placeholder(cx, LZ_FLOAT32, LZ_SHAPE(57, 768)), b)));
    assert_false(is_covered(lz_add(lz_placeholder(cx, LZ_FLOAT32, LZ_SHAPE(1, 768)), b)));
    sizes = (lz_sizes){sizeof sizes, 0, NULL, LZ_SIZES_FIRST};
    assert_int_equal(count_for("a: int32[n]; reshape(a, (-1, 770)).T + 1", &sizes), 1);
}

TEST(numbers_take_the_values_that_change_a_kernel)
{
    count_for("x: float32[50]; p: float; k: int; x[k:] ** p", NULL);
    lz_array x = lz_placeholder(cx, LZ_FLOAT32, LZ_SHAPE(50));
    const double powers[] = {-2, -1, 0.5, 2, 3, 4, 7.25};
    for (int k = -60; k < 50; k++)
        for (size_t i = 0; i < COUNT_OF(powers); i++)
            assert_true(is_covered(lz_expr("x[k:] ** p", x, k, LZ_AS("p", powers[i]))));
    assert_int_equal(count_for("x: float32[50]; p: float; k: int; x * p + k", NULL), 1);
}

TEST(a_size_that_depends_on_data_may_be_any)
{
    count_for("x: float32[100000]; s = x[x > 0]; n = s.size; sum(s)", NULL);
    lz_array x = lz_placeholder(cx, LZ_FLOAT32, LZ_SHAPE(100000));
    for (int64_t found = 0; found <= 100000; found += 1 + found / 4) {
        graph *g = graph_lock(token_of(cx));
        g->guesses = (guesses){.values = {found + 1}};
        graph_unlock(g);
        lz_array chosen = lz_expr("x[x > 0]", x);
        assert_int_equal(lz_size(chosen), found);
        assert_true(is_covered(lz_sum(chosen)));
    }
}

TEST(what_cannot_be_warmed_says_why)
{
    lz_diagnostic where = LZ_DIAGNOSTIC_INIT;
    assert_fails(add("x: float32[n]; x + y", NULL, NULL), LZ_ERROR_PROGRAM, "'y' needs a decl");
    assert_fails(add("x: float32; x + 1", NULL, NULL), LZ_ERROR_PROGRAM, "'x' needs a decl");
    assert_fails(add("x: int8[n, 3]\nx + ones(4)", NULL, &where), LZ_ERROR_SHAPE, "broadcast");
    assert_int_equal(where.line, 2);
    assert_fails(add("x: int8[1000000, 1000000]; -x", NULL, NULL), LZ_ERROR_LIMIT, "largest");
    lz_sizes sizes = {sizeof sizes, 1, &(lz_size_range){"n", 5, 4}, 0};
    assert_fails(add("x: int8[n]; -x", &sizes, NULL), LZ_ERROR_ARGUMENT, "'n' is empty");
    assert_fails(add("x: int8[n]; -x", &(lz_sizes){0}, NULL), LZ_ERROR_ARGUMENT, "LZ_SIZES_INIT");
    assert_fails(add("x: int8[n]; -x", &(lz_sizes){.size = sizeof(lz_sizes), .flags = 4}, NULL),
                 LZ_ERROR_UNSUPPORTED, "a flag is set");
    assert_fails(lz_bundle_add_program(bundle, cx, NULL, NULL, NULL), LZ_ERROR_ARGUMENT, "NULL");
    assert_int_equal(lz_bundle_count(bundle), 0);
    lz_close(cx);
    cx = context_on("none");
    assert_fails(add("x: int8[n]; -x", NULL, NULL), LZ_ERROR_ARGUMENT, "plan_only");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(a_placeholder_has_a_shape_and_no_values),
        PLANNING(a_context_that_only_plans_evaluates_and_cannot_read),
        PLANNING(no_size_selects_another_kernel_on_a_cpu),
        PLANNING(no_size_selects_another_kernel_on_a_gpu),
        PLANNING(what_is_warmed_on_all_cores_serves_fewer),
        PLANNING(merges_and_lone_teams_have_few_variants),
        PLANNING(general_kernels_are_fewer),
        PLANNING(a_range_leaves_the_other_sizes_out),
        PLANNING(numbers_take_the_values_that_change_a_kernel),
        PLANNING(a_size_that_depends_on_data_may_be_any),
        PLANNING(what_cannot_be_warmed_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
