/* A recording at one or two sizes must give the kernels of the program at every other. */
#include "jit/base/list.h"
#include "jit/base/text.h"
#include "jit/graph/graph.h"
#include "tests/helpers/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Each program has the numbers n and m, and gets its inputs from `new`. */
static const char prelude[] = "n: int; m: int\n"
                              "def new(shape): return evaluate(ones(shape, float32) * 2)\n";

static const char attention[] =
    "q = new((12, 1, 64)); keys = new((12, 1024, 64)); values = new((12, 1024, 64))\n"
    "keys[:, n - 1:n] = q * 2; evaluate(keys)\n"
    "s = q @ keys[:, :n].transpose(0, 2, 1); e = exp(s - max(s, axis=2, keepdims=True))\n"
    "evaluate((e / sum(e, axis=2, keepdims=True) @ values[:, :n]).reshape(1, 768))";

static const char causal[] =
    "x = new((n, 256)); w = new((1024, 256)); q = (x + w[:n]).reshape(n, 4, 64).transpose(1, 0, "
    "2)\n"
    "s = where(arange(n)[:, None] >= arange(n), q @ q.transpose(0, 2, 1), -1e9)\n"
    "e = exp(s - max(s, axis=2, keepdims=True)); y = e / sum(e, axis=2, keepdims=True) @ q\n"
    "evaluate(y.transpose(1, 0, 2).reshape(n, 256)[-1])";

static const char *const others[] = {
    "k = new((4, n - 1, 16)); evaluate(concatenate([k, new((4, 1, 16))], axis=1))",
    "a = new((n, 96)); b = new((96, 300)); evaluate(tanh(a @ b) + 1)",
    "a = new((30, n)); h = a @ a.T; evaluate(h * 2)",
    "a = new(n); evaluate(sort(a)[1:] * 2, argsort(a))",
    "u = new((n + 2, n + 2)); evaluate(u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:])",
    "a = new(3 * n); evaluate(sum(a.reshape(n, 3), axis=0))",
    "a = new(n); evaluate(cumsum(concatenate([a, new(100), new(57)])))",
    "a = new(n); evaluate(a[::2] * arange((n + 1) // 2))",
    "a = new(n); evaluate(concatenate([a, -a, a, a + 1, a, a, a, a, a, a, a, a]))",
    "a = new(n * n); evaluate(max(a))",
    "u = new((n, 8))\nfor i in range(50): u = u + 0.1 * roll(u, 1, axis=0)\nevaluate(u)",
};

static lz_bundle *bundle;
static bool is_gpu;
static int warnings;
static char folder[] = "/tmp/lazuli-sizes-XXXXXX";

static void warning_count(lz_log_level level, const char *message, void *data)
{
    (void)message, (void)data;
    warnings += level == LZ_LOG_WARNING;
}

static lz_context *planner_open(const char *record)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.plan_only = true;
    options.device = "none";
    options.record = record;
    options.log = warning_count;
    lz_context *opened = lz_open(&options);
    assert_non_null(opened);
    device_limits *limits = limits_of(opened);
    limits->gpu_form = limits->inline_ptx = is_gpu;
    limits->vector_bytes = is_gpu ? 16 : 32;
    limits->compute_units = is_gpu ? 132 : 1;
    limits->max_local_size = 1024;
    return opened;
}

static void program_add(lz_bundle *to, lz_context *context, const char *body, int64_t n, int64_t m)
{
    text written = {0};
    text_print(&written, "%s%s", prelude, body);
    lz_program *program = lz_parse(text_string(&written), NULL);
    lz_size_range ranges[] = {{"n", n, n}, {"m", m, m}};
    assert_non_null(program);
    assert_ok(lz_bundle_add_program(to, context, program,
                                    &(lz_sizes){sizeof(lz_sizes), 2, ranges, 0}, NULL));
    lz_program_free(program);
    text_free(&written);
}

static const char *recording_path(void)
{
    static char path[sizeof folder + 16];
    (void)snprintf(path, sizeof path, "%s/app.lz", folder);
    return path;
}

static void record(const char *body, int64_t n, int64_t m)
{
    lz_context *context = planner_open(recording_path());
    lz_bundle *unused = lz_bundle_new();
    program_add(unused, context, body, n, m);
    lz_bundle_free(unused);
    lz_close(context);
}

/* Takes the runs recorded so far. */
static lz_status warm(size_t count, const lz_size_range *ranges)
{
    static char bytes[1 << 16];
    FILE *file = fopen(recording_path(), "r");
    assert_non_null(file);
    size_t length = fread(bytes, 1, sizeof bytes, file);
    assert_int_equal(fclose(file) + unlink(recording_path()), 0);
    lz_program *recorded = lz_parse_source("app.lz", bytes, length, NULL);
    lz_bundle_free(bundle);
    lz_close(cx);
    bundle = lz_bundle_new();
    cx = planner_open(NULL);
    warnings = 0;
    lz_sizes sizes = {sizeof sizes, count, ranges, 0};
    assert_ok(lz_bundle_add_program(bundle, cx, recorded, &sizes, NULL));
    lz_status status =
        lz_bundle_add_other_sizes(bundle, cx, 1, (const lz_program *[]){recorded}, &sizes);
    lz_program_free(recorded);
    return status;
}

static bool is_covered(const char *body, int64_t n, int64_t m)
{
    size_t before = lz_bundle_count(bundle);
    program_add(bundle, cx, body, n, m);
    return lz_bundle_count(bundle) == before;
}

static void assert_covered(const char *body, int64_t lowest, int64_t highest)
{
    for (int64_t n = lowest; n <= highest; n += 1 + n / 8)
        if (!is_covered(body, n, 7))
            fail_msg("n = %lld, on a %s: %s", (long long)n, is_gpu ? "GPU" : "CPU", body);
    assert_int_equal(warnings, 0);
}

static void assert_range_serves(const char *body, int64_t lowest, int64_t highest)
{
    record(body, 20, 7);
    assert_ok(warm(1, &(lz_size_range){"20", lowest, highest}));
    assert_covered(body, lowest, highest);
}

TEST(a_range_serves_attention_as_its_sequence_grows)
{
    for (int form = 0; form < 2; form++) {
        is_gpu = form;
        assert_range_serves(attention, 1, 1024);
        assert_range_serves(causal, 1, 300);
    }
}

TEST(derived_extents_follow_a_range)
{
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        is_gpu = i % 2;
        assert_range_serves(others[i], 2, 40000);
    }
}

TEST(two_runs_show_what_varies)
{
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        is_gpu = i % 2 == 0;
        record(others[i], 20, 7);
        record(others[i], 37, 7);
        assert_ok(warm(0, NULL));
        assert_covered(others[i], 2, 40000);
    }
}

TEST(two_runs_tell_equal_extents_apart_and_keep_to_a_range)
{
    is_gpu = false;
    record(attention, 12, 7);
    record(attention, 700, 7);
    assert_ok(warm(1, &(lz_size_range){"12", 2, 1024}));
    assert_covered(attention, 2, 1024);
    assert_false(is_covered(attention, 1, 7));
}

TEST(extents_that_no_shape_ties_vary_by_themselves)
{
    const char *body = "evaluate(new((n, m)) + new(m))";
    record(body, 20, 100);
    record(body, 30, 170);
    assert_ok(warm(0, NULL));
    assert_true(is_covered(body, 5, 4096) && is_covered(body, 100000, 3));
}

TEST(one_run_is_warmed_as_it_is_unless_asked)
{
    const char *body = "evaluate(sum(new(n))); evaluate(sum(new(m)))";
    record(body, 20, 50);
    assert_ok(warm(0, NULL));
    assert_true(is_covered(body, 20, 50));
    assert_false(is_covered(body, 1000000, 50));
}

TEST(what_cannot_vary_says_why)
{
    const char *body = "evaluate(-new(n))";
    record(body, 20, 7);
    assert_fails(warm(1, &(lz_size_range){"33", 1, 9}), LZ_ERROR_ARGUMENT, "has the size 33");
    record(body, 20, 7);
    assert_fails(warm(1, &(lz_size_range){"1", 1, 9}), LZ_ERROR_ARGUMENT, "record a larger");
    record(body, 20, 7);
    assert_fails(warm(1, &(lz_size_range){"20x", 1, 9}), LZ_ERROR_ARGUMENT, "neither");
    record("evaluate(new((20, 9)).reshape(6, 6, 5).T + 1, new((20, 20)).reshape(16, 25).T)", 0, 0);
    assert_ok(warm(1, &(lz_size_range){"20", 1, 9}));
    assert_int_equal(warnings, 1);
}

static int folder_make(void **state)
{
    (void)state;
    return mkdtemp(folder) ? 0 : -1;
}

static int folder_remove(void **state)
{
    (void)state;
    lz_bundle_free(bundle);
    lz_close(cx);
    return rmdir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_serves_attention_as_its_sequence_grows),
        cmocka_unit_test(derived_extents_follow_a_range),
        cmocka_unit_test(two_runs_show_what_varies),
        cmocka_unit_test(two_runs_tell_equal_extents_apart_and_keep_to_a_range),
        cmocka_unit_test(extents_that_no_shape_ties_vary_by_themselves),
        cmocka_unit_test(one_run_is_warmed_as_it_is_unless_asked),
        cmocka_unit_test(what_cannot_vary_says_why),
    };
    return cmocka_run_group_tests(tests, folder_make, folder_remove);
}
