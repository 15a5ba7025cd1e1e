/* lz_bundle_tune, on a clock that only launches move. The linker sends the library's calls to the
 * clock and the driver here (see tests/CMakeLists.txt). In the GPU form the program has groups of
 * 128, and the rivals 64, 256 and 512, in that order. */
#include "lazuli/define.h"
#include "lazuli/opencl.h"
#include "tests/helpers/support_replay.h"

#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum {
    LENGTH = 40000,
    MILLISECOND = 1000000
};

#define FORMULA "x * x + 1"
#define PROGRAM "x: float32[40000]; " FORMULA

/* ---- A scripted device ---- */

static struct {
    int percent[1024 + 1]; /* of a millisecond, that a launch takes, by its group; 0 for 100 */
    size_t idle, refused;  /* groups whose launches do nothing, or fail */
    int lucky_launches;    /* if not 0, launches are slow again after so many quick ones */
    int lost_launch;       /* the one, from 1, that does nothing */
    size_t last_group;
} script;

static _Atomic int64_t now;

__typeof__(clock_gettime) __real_clock_gettime;
__typeof__(clEnqueueNDRangeKernel) __real_clEnqueueNDRangeKernel;

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC)
        return __real_clock_gettime(clock, time);
    int64_t read = now;
    *time = (struct timespec){read / 1000000000, read % 1000000000};
    return 0;
}

cl_int __wrap_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel entry, cl_uint rank,
                                     const size_t *offset, const size_t *global,
                                     const size_t *local, cl_uint count, const cl_event *events,
                                     cl_event *event)
{
    int *percent = &script.percent[script.last_group = local[0]];
    now += (*percent > 0 ? *percent : 100) * MILLISECOND / 100;
    if (*percent > 0 && script.lucky_launches > 0 && --script.lucky_launches == 0)
        *percent = 0;
    if (local[0] == script.refused)
        return CL_INVALID_WORK_GROUP_SIZE;
    return --script.lost_launch == 0 || local[0] == script.idle
               ? clEnqueueMarkerWithWaitList(queue, count, events, event)
               : __real_clEnqueueNDRangeKernel(queue, entry, rank, offset, global, local, count,
                                               events, event);
}

/* ---- Tuning, and running with the result ---- */

static lz_bundle *bundle;
static lz_tuned heard;
static char schedules[256], skipped[256];

static void tuned_hear(const lz_tuned *tuned, void *data)
{
    ++*(int *)data;
    heard = *tuned;
    snprintf(schedules, sizeof schedules, "%s", tuned->schedules);
    snprintf(skipped, sizeof skipped, "%s", tuned->skipped);
}

static lz_context *context_open(lz_options options)
{
    options.kernel_form = "gpu";
    options.no_disk_cache = true;
    lz_context *context = lz_open(&options);
    assert_non_null(context);
    return context;
}

static int setup_tuner(void **state)
{
    (void)state;
    memset(&script, 0, sizeof script);
    bundle = lz_bundle_new();
    cx = context_open((lz_options){sizeof(lz_options), .plan_only = true});
    return 0;
}

static int teardown_tuner(void **state)
{
    (void)state;
    lz_bundle_free(bundle);
    lz_close(cx);
    return 0;
}

/* Returns how many evaluations it heard of. */
static int tune(const char *source, const lz_sizes *sizes, double seconds)
{
    int count = 0;
    lz_program *parsed = lz_parse(source, NULL);
    assert_ok(lz_bundle_add_program(bundle, cx, parsed, sizes, NULL));
    assert_ok(lz_bundle_tune(bundle, cx, parsed, sizes, seconds, tuned_hear, &count));
    lz_program_free(parsed);
    return count;
}

/* Runs the formula with the bundle and no compiler, and returns the size of its groups. */
static size_t deployed_group(int64_t length, bool is_tuned)
{
    static float x[LENGTH], y[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        x[i] = (float)(i % 1000);
    assert_ok(lz_bundle_fill(bundle, cx));
    lz_context *app = context_open(
        (lz_options){sizeof(lz_options), .no_compile = true, .profile = LZ_PROFILE_IN_MEMORY});
    assert_ok(lz_use_bundle(app, bundle));
    lz_enter(app);
    lz_array result =
        lz_expr(FORMULA, LZ_AS("x", lz_from_host(app, LZ_FLOAT32, LZ_SHAPE(length), x)));
    lz_explanation *shown = lz_explain(result);
    assert_int_equal(shown->kernels[0]->is_tuned, is_tuned);
    assert_int_equal(strstr(shown->text, "(tuned)") != NULL, is_tuned);
    lz_explanation_free(shown);
    assert_ok(lz_read(result, y, (size_t)length * sizeof *y));
    for (int i = 0; i < length; i++)
        assert_true(y[i] == x[i] * x[i] + 1);
    lz_close(app);
    return script.last_group;
}

TEST(the_fastest_rival_serves_its_own_size_without_a_compiler)
{
    script.percent[64] = 80;
    script.percent[256] = 50;
    script.percent[512] = 60;
    assert_int_equal(tune(PROGRAM, NULL, 60), 1);
    assert_true(heard.rivals == 3 && heard.tried == 3 && heard.differed + heard.failed == 0);
    assert_true(heard.default_seconds == 0.001 && heard.tuned_seconds == 0.0005);
    assert_non_null(strstr(schedules, "groups of 256"));
    assert_ok(lz_bundle_add_used(bundle, cx));
    assert_int_equal(lz_bundle_count(bundle), 2);
    assert_int_equal(deployed_group(LENGTH, true), 256);
    assert_int_equal(deployed_group(LENGTH - 1, false), 128);

    memset(&script, 0, sizeof script);
    tune(PROGRAM, NULL, 60);
    assert_int_equal(deployed_group(LENGTH, false), 128);
}

/* It has a number, a view, and a value that is kept on the way. */
static void application_run(lz_options options, const lz_bundle *tuned)
{
    static float x[LENGTH];
    lz_context *app = context_open(options);
    assert_ok(tuned ? lz_use_bundle(app, tuned) : LZ_OK);
    lz_enter(app);
    lz_array kept = lz_keep(lz_mul(lz_from_host(app, LZ_FLOAT32, LZ_SHAPE(LENGTH), x), 0.5));
    assert_ok(lz_eval(lz_add(lz_reshape(kept, LZ_SHAPE(200, 200)), 3)));
    lz_close(app);
}

TEST(a_tuned_recording_serves_the_program_that_made_it)
{
    const char *path = scratch_path("app.lz");
    application_run((lz_options){sizeof(lz_options), .plan_only = true, .record = path}, NULL);
    script.percent[64] = 50;
    assert_int_equal(tune(file_text(path), NULL, 0.03), 1);
    assert_ok(lz_bundle_fill(bundle, cx));
    script.last_group = 0;
    application_run((lz_options){sizeof(lz_options), .no_compile = true}, bundle);
    assert_int_equal(script.last_group, 64);
}

TEST(a_narrow_or_a_lucky_win_leaves_the_default)
{
    script.percent[64] = 98;
    script.percent[512] = 50;
    script.refused = 512;
    tune(PROGRAM, NULL, 60);
    assert_true(heard.tried == 3 && heard.failed == 1 && !*schedules);

    /* That lasts through its check and its duel with the champion. */
    memset(&script, 0, sizeof script);
    script.percent[64] = 50;
    script.lucky_launches = 2 + 7;
    tune(PROGRAM, NULL, 60);
    assert_true(heard.tried == 3 && script.lucky_launches == 0 && !*schedules);
    assert_int_equal(lz_bundle_count(bundle), 1);
}

TEST(a_rival_with_other_results_is_dropped)
{
    script.percent[64] = 10;
    script.idle = 64;
    tune(PROGRAM, NULL, 60);
    assert_true(heard.tried == 3 && heard.differed == 1 && !*schedules);
}

TEST(the_search_ends_with_its_time)
{
    script.percent[512] = 50;
    int64_t start = now;
    tune(PROGRAM, NULL, 0.008);
    assert_true(heard.rivals == 3 && heard.tried == 1 && !*schedules);
    assert_true(now - start < (int64_t)12 * MILLISECOND);
}

TEST(a_loop_that_would_never_end_on_made_up_data_is_cut_short)
{
    tune("x: float32[900000]\nwhile x[0] >= 0:\n    x = abs(x[::-1])\nx", NULL, 0.2);
    assert_true(heard.tried > 0 && heard.differed + heard.failed == 0 && !*skipped);
}

TEST(what_cannot_be_tuned_says_why)
{
    lz_sizes some = {sizeof some, 1, &(lz_size_range){"n", LENGTH, LENGTH + 1}, 0};
    assert_int_equal(tune("x: float32[n]; " FORMULA, &some, 60), 1);
    assert_string_equal(skipped, "the extent 'n' has more than one size");
    assert_ok(lz_define(cx, "float twice(float x) { return 2 * x; }"));
    assert_int_equal(tune("x: float32[40000]; twice(x) + 1", NULL, 60), 1);
    assert_non_null(strstr(skipped, "may need real data"));
    assert_int_equal(tune("x: float32[2]; i: int32[90000]; x[i + 1 + 1]", NULL, 60), 1);
    assert_non_null(strstr(skipped, "made-up data"));
    script.lost_launch = 2;
    assert_int_equal(tune(PROGRAM, NULL, 60), 1);
    assert_non_null(strstr(skipped, "two runs of the default gave different bits"));
    assert_int_equal(tune("x: float32[4]; " FORMULA, NULL, 60), 0);
}

TEST(wrong_arguments_are_refused)
{
    lz_program *parsed = lz_parse(PROGRAM, NULL);
    assert_fails(lz_bundle_tune(bundle, cx, parsed, NULL, 0, NULL, NULL), LZ_ERROR_ARGUMENT,
                 "time");
    assert_fails(lz_bundle_tune(NULL, cx, parsed, NULL, 1, NULL, NULL), LZ_ERROR_ARGUMENT, "NULL");
    lz_context *none = context_open((lz_options){sizeof(lz_options), "none", .plan_only = true});
    assert_fails(lz_bundle_tune(bundle, none, parsed, NULL, 1, NULL, NULL), LZ_ERROR_NO_DEVICE,
                 "device");
    lz_close(none);
    lz_program_free(parsed);
}

#define TUNING(test) cmocka_unit_test_setup_teardown(test, setup_tuner, teardown_tuner)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TUNING(the_fastest_rival_serves_its_own_size_without_a_compiler),
        TUNING(a_tuned_recording_serves_the_program_that_made_it),
        TUNING(a_narrow_or_a_lucky_win_leaves_the_default),
        TUNING(a_rival_with_other_results_is_dropped),
        TUNING(the_search_ends_with_its_time),
        TUNING(a_loop_that_would_never_end_on_made_up_data_is_cut_short),
        TUNING(what_cannot_be_tuned_says_why),
        TUNING(wrong_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
