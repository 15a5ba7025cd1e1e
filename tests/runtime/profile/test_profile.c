/* The records, through the C API. tests/cli/test_profile*.py have the files and the views. */
#include "lazuli/extend.h"
#include "lazuli/opencl.h"
#include "runtime/caching/program.h"
#include "runtime/evaluation/prepare.h"
#include "runtime/profile/profiler.h"
#include "tests/helpers/support.h"

#include <pthread.h>
#include <stdio.h>

enum {
    N = 2048,
    BYTES = 4 * N
};

static float host[N];
static lz_array x;
static lz_profile *profile;

static lz_options profiling(void)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.profile = LZ_PROFILE_IN_MEMORY;
    return options;
}

static void context_use(lz_context *context)
{
    assert_non_null(context);
    cx = context;
    lz_enter(cx);
    x = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(N), host);
}

static int setup_profiling(void **state __attribute__((unused)))
{
    lz_options options = profiling();
    context_use(lz_open(&options));
    return 0;
}

static int teardown_profile(void **state)
{
    lz_profile_free(profile);
    profile = NULL;
    return teardown_context(state);
}
#define PROFILING(test) cmocka_unit_test_setup_teardown(test, setup_profiling, teardown_profile)

static void take(void)
{
    lz_profile_free(profile);
    profile = lz_profile_take(cx);
    assert_non_null(profile);
}

static const lz_profile_kernel *last_kernel(void)
{
    take();
    assert_true(profile->kernel_count > 0);
    return profile->kernels[profile->kernel_count - 1];
}

/* One program serves most tests. */
static lz_array shifted_at(lz_site site, lz_array array, double by)
{
    return lz_add_at(site, lz_operand_array(array), lz_operand_float(by));
}

static void shifts_run(lz_site site, int count)
{
    for (int i = 0; i < count; i++) {
        lz_scope round = lz_enter(cx);
        assert_ok(lz_eval(shifted_at(site, x, i)));
        lz_leave(round);
    }
}

TEST(a_kernel_has_its_lines_totals_and_program)
{
    lz_array b = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(N), host);
    const char *product_site = NULL, *sum_site = NULL;
    for (int i = 0; i < 3; i++) {
        lz_array product = (product_site = LZ_HERE, lz_mul(x, b));
        assert_ok((sum_site = LZ_HERE, lz_eval(lz_add(product, 0.5))));
    }
    const lz_profile_kernel *k = last_kernel();
    assert_int_equal(profile->kernel_count, 1);
    assert_string_equal(k->expression, "x0 * x1 + 0.5");
    assert_int_equal(k->line_count, 2);
    assert_string_equal(k->lines[0]->site, product_site);
    assert_string_equal(k->lines[0]->operation, "multiply");
    assert_string_equal(k->lines[1]->site, sum_site);
    assert_string_equal(k->site, sum_site);
    assert_non_null(strstr(k->source, k->name));
    assert_int_equal(k->launches, 3);
    assert_int_equal(k->bytes_read, 3 * 2 * BYTES);
    assert_int_equal(k->bytes_written, 3 * BYTES);
    assert_int_equal(k->unfused_bytes, 3 * 5 * BYTES);
    assert_int_equal(k->operations, 3 * 2 * N);
    assert_true(k->local_size > 0 && k->global_size > 0 && k->global_size % k->local_size == 0);
    assert_true(k->device_ns > 0 && k->plan_ns > 0 && k->emit_ns > 0);
    bool built = lz_counter_value(cx, LZ_SOURCE_BUILDS) > 0;
    assert_int_equal(k->cache_level, built ? LZ_FROM_COMPILER : LZ_FROM_DISK);
    assert_true(k->programs == 1 && (built ? k->build_ns : k->load_ns) > 0);
    assert_int_equal(profile->peak_device_bytes, lz_counter_value(cx, LZ_PEAK_DEVICE_BYTES));
    assert_string_equal(profile->device, lz_device_name(cx));
}

TEST(a_number_has_the_digits_of_its_type)
{
    assert_ok(lz_eval(shifted_at("a.c:1", x, 0.1)));
    assert_string_equal(last_kernel()->expression, "x0 + 0.1");
}

TEST(events_are_in_order_on_the_hosts_clock_and_add_up)
{
    shifts_run("loop.c:1", 100);
    const lz_profile_kernel *k = last_kernel();
    uint64_t total = 0, launches = 0, free_from = 0;
    for (size_t i = 0; i < profile->event_count; i++) {
        const lz_profile_event *e = profile->events[i];
        assert_true(e->queued_ns <= e->submitted_ns && e->submitted_ns <= e->start_ns);
        assert_true(e->start_ns <= e->end_ns && e->queued_ns <= profile->elapsed_ns);
        if (e->kind != LZ_PROFILE_LAUNCH)
            continue;
        assert_true(e->start_ns >= free_from && e->index == 0 && e->bytes == 2 * BYTES);
        free_from = e->end_ns;
        total += e->end_ns - e->start_ns;
        launches++;
    }
    assert_true(profile->timed && profile->events_dropped == 0);
    assert_int_equal(launches, 100);
    assert_int_equal(total, k->device_ns);
}

TEST(lines_that_share_a_plan_keep_their_own_records)
{
    char site[] = "plugin.c:1";
    shifts_run(site, 2);
    site[9] = '2';
    shifts_run(site, 5);
    memset(site, 0, sizeof site);
    take();
    lz_close(cx);
    assert_int_equal(profile->kernel_count, 2);
    assert_string_equal(profile->kernels[0]->site, "plugin.c:1");
    assert_string_equal(profile->kernels[1]->site, "plugin.c:2");
    assert_int_equal(profile->kernels[0]->launches, 2);
    assert_int_equal(profile->kernels[1]->launches, 5);
    assert_int_equal(profile->kernels[1]->cache_level, LZ_FROM_MEMORY);
    assert_int_equal(profile->kernels[1]->plan_ns, 0);
    assert_non_null(strstr(lz_profile_json(profile), "\"site\": \"plugin.c:2\""));
}

TEST(operations_from_text_point_into_the_text)
{
    lz_binding input = LZ_AS("speed", x);
    assert_ok(lz_eval(lz_expr_at("main.c:7", NULL, "k = 2\nspeed + k", 1, &input)));
    assert_string_equal(last_kernel()->site, "main.c:7: line 2, column 7");
    assert_string_equal(last_kernel()->expression, "speed + 2.0");
    lz_program *parsed = lz_parse_source("move.lz", "\n\nspeed + 1", 11, NULL);
    lz_array result;
    assert_ok(lz_apply_at("main.c:9", cx, parsed, 1, &input, 1, NULL, &result, NULL));
    lz_program_free(parsed);
    assert_ok(lz_eval(result));
    assert_string_equal(last_kernel()->site, "main.c:9: move.lz:3:7");
}

TEST(the_lines_of_a_text_are_quoted_and_are_no_rebuilds_of_each_other)
{
    lz_binding input = LZ_AS("x", x);
    const char *texts[] = {"\nx + 1", "# Other.\r\nx + x * x\r\n", "\n\nx * x + 1", "x + 1"};
    const char *excerpts[] = {"x + 1", "x + x * x", "x * x + 1", ""};
    for (size_t i = 0; i < 4; i++) {
        assert_ok(lz_eval(lz_expr_at("main.c:7", NULL, texts[i], 1, &input)));
        assert_string_equal(last_kernel()->lines[0]->excerpt, excerpts[i]);
        assert_int_equal(last_kernel()->rebuilds, i == 1);
    }
    assert_string_equal(profile->kernels[0]->lines[0]->excerpt, excerpts[0]);
}

static void transfer_expect(size_t index, lz_profile_kind kind, const char *operation,
                            uint64_t count)
{
    assert_true(index < profile->transfer_count);
    const lz_profile_transfer *t = profile->transfers[index];
    assert_int_equal(t->kind, kind);
    assert_string_equal(t->operation, operation);
    assert_non_null(strstr(t->site, "test_profile.c:"));
    assert_int_equal(t->count, count);
    assert_int_equal(t->bytes, count * BYTES);
}

TEST(transfers_are_counted_by_their_call)
{
    for (int i = 0; i < 3; i++)
        assert_ok(lz_read(shifted_at(NULL, x, 0), host, BYTES));
    assert_ok(lz_write(x, host, BYTES));
    lz_token token;
    assert_ok(lz_read_async(x, host, BYTES, &token));
    assert_ok(lz_wait(token));
    lz_context *other = lz_open(NULL);
    lz_enter(other);
    assert_live(lz_copy_to(other, x));
    lz_close(other);
    take();
    transfer_expect(0, LZ_PROFILE_WRITE, "from_host", 1);
    transfer_expect(1, LZ_PROFILE_READ, "read", 3);
    transfer_expect(2, LZ_PROFILE_WRITE, "write", 1);
    transfer_expect(3, LZ_PROFILE_READ, "read_async", 1);
    transfer_expect(profile->transfer_count - 1, LZ_PROFILE_READ, "copy_to", 1);
    assert_int_equal(profile->transfers[1]->launches, 3);
    assert_true(profile->transfers[1]->wait_ns > 0 && profile->transfers[1]->stall_ns > 0);
    /* The first is of an array from a new input, and the read that does not wait is none. */
    assert_true(profile->transfers[1]->stalls == 2 && profile->transfers[3]->stalls == 0);
}

static lz_status copy_run(lz_foreign_job *task)
{
    cl_int code = clEnqueueCopyBuffer(task->queue, task->inputs[0].memory, task->outputs[0].memory,
                                      0, 0, BYTES, 0, NULL, NULL);
    return code == CL_SUCCESS ? LZ_OK : LZ_ERROR_DEVICE;
}

TEST(whole_kernels_and_foreign_calls_appear)
{
    lz_foreign duplicate = {.size = sizeof duplicate, .name = "duplicate", .run = copy_run};
    assert_ok(lz_register_foreign(cx, &duplicate));
    lz_output output = {LZ_FLOAT32, lz_extents(x), NULL};
    lz_array copy;
    assert_ok(lz_call_foreign(cx, "duplicate", NULL, 0, 1, &x, 1, &output, &copy));
    lz_kernel bump = LZ_KERNEL_INIT;
    bump.name = "bump";
    bump.source = "kernel void bump(global float *y) { y[get_global_id(0)] += 1; }";
    bump.work = (lz_work){{N}, {32}};
    output.initial = &copy;
    lz_array result;
    assert_ok(lz_launch_all(cx, &bump, 0, NULL, 1, &output, &result));
    assert_ok(lz_eval(result));
    take();
    assert_int_equal(profile->kernel_count, 2);
    for (size_t i = 0; i < 2; i++) {
        const lz_profile_kernel *k = profile->kernels[i];
        assert_string_equal(k->name, i == 0 ? "duplicate" : "bump");
        assert_non_null(strstr(k->expression, k->name));
        assert_non_null(strstr(k->site, "test_profile.c:"));
        assert_true(k->opaque && k->launches == 1 && k->device_ns > 0);
        assert_true(k->bytes_read == BYTES && k->bytes_written == BYTES);
    }
    assert_true(profile->kernels[1]->global_size == N && profile->kernels[1]->local_size == 32);
    assert_non_null(strstr(profile->kernels[1]->source, "+= 1"));
    /* The copy is still held, so the kernel had to start from one of its own. */
    transfer_expect(1, LZ_PROFILE_COPY, "eval", 1);
}

/* ---- Bounds ---- */

static void *shifts_run_alone(void *unused)
{
    shifts_run("long.c:1", TIMELINE_EVENTS / 2 + 50);
    return unused;
}

TEST(totals_stay_exact_when_the_timeline_overflows)
{
    pthread_t helper;
    assert_int_equal(pthread_create(&helper, NULL, shifts_run_alone, NULL), 0);
    shifts_run_alone(NULL);
    pthread_join(helper, NULL);
    const lz_profile_kernel *k = last_kernel();
    assert_int_equal(k->launches, TIMELINE_EVENTS + 100);
    assert_int_equal(k->bytes_read, k->launches * BYTES);
    assert_int_equal(profile->event_count, TIMELINE_EVENTS);
    assert_in_range(profile->events_dropped, 100, 110);
    for (size_t i = 1; i < profile->event_count; i++)
        assert_true(profile->events[i]->start_ns >= profile->events[i - 1]->end_ns);
    assert_ok(lz_profile_restart(cx));
    shifts_run("long.c:1", 2);
    assert_int_equal(last_kernel()->launches, 2);
    assert_int_equal(profile->event_count, 2);
}

TEST(kernels_beyond_the_limit_share_an_entry)
{
    for (int line = 0; line < MOST_KERNELS + 7; line++) {
        char site[32];
        (void)snprintf(site, sizeof site, "generated.c:%d", line);
        shifts_run(site, 1);
    }
    assert_string_equal(last_kernel()->name, "(others)");
    assert_int_equal(last_kernel()->launches, 7);
    assert_int_equal(profile->kernel_count, MOST_KERNELS + 1);
}

TEST(a_restart_keeps_only_builds_and_writes)
{
    assert_ok(lz_read(shifted_at("a.c:1", x, 1), host, BYTES));
    assert_ok(lz_profile_restart(cx));
    const lz_profile_kernel *k = last_kernel();
    assert_true(k->launches == 0 && k->device_ns == 0 && k->bytes_read == 0 && k->programs == 1);
    transfer_expect(0, LZ_PROFILE_WRITE, "from_host", 1);
    transfer_expect(1, LZ_PROFILE_READ, "read", 0);
    for (size_t i = 0; i < profile->event_count; i++)
        assert_true(profile->events[i]->kind == LZ_PROFILE_WRITE ||
                    profile->events[i]->kind >= LZ_PROFILE_PLAN);
}

/* ---- Rebuilds ---- */

static lz_rebuild_cause cause_of(lz_array array)
{
    assert_ok(lz_eval(array));
    return last_kernel()->rebuild_cause;
}

TEST(a_rebuild_has_its_cause)
{
    lz_site site = "one.c:1";
    lz_array single = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(1), host);
    lz_array halves = lz_from_host(cx, LZ_FLOAT16, LZ_SHAPE(N), (void *)host);
    assert_int_equal(cause_of(shifted_at(site, x, 1)), LZ_REBUILD_NONE);
    assert_int_equal(cause_of(shifted_at(site, single, 1)), LZ_REBUILD_SIZES);
    assert_int_equal(cause_of(shifted_at(site, halves, 1)), LZ_REBUILD_TYPES);
    assert_int_equal(
        cause_of(shifted_at(site, lz_mul(x, lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(N), host)), 1)),
        LZ_REBUILD_GRAPH);

    lz_close(cx);
    lz_options options = profiling();
    context_use(lz_open(&options));
    single = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(1), host);
    assert_int_equal(cause_of(shifted_at("af_add", x, 1)), LZ_REBUILD_NONE);
    assert_int_equal(cause_of(shifted_at("af_add", single, 1)), LZ_REBUILD_NONE);

    lz_close(cx);
    options.max_programs = 1;
    context_use(lz_open(&options));
    single = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(1), host);
    for (int i = 0; i < 3; i++) {
        assert_ok(lz_eval(shifted_at("one.c:1", x, i)));
        assert_ok(lz_eval(shifted_at("one.c:2", single, i)));
        assert_ok(lz_precompile_wait(cx));
    }
    take();
    assert_int_equal(profile->kernels[0]->rebuild_cause, LZ_REBUILD_EVICTED);
    assert_int_equal(profile->kernels[0]->programs + profile->kernels[1]->programs,
                     programs_made());
}

/* ---- Loops on the host ---- */

typedef enum habit {
    CARRIES,
    CARRIES_THROUGH_TWO,
    READS_A_NUMBER,
    STARTS_OVER,
    READS_THE_ARRAY,
    WRITES_THE_ARRAY
} habit;

static uint64_t rounds_found(habit kind)
{
    assert_ok(lz_profile_restart(cx));
    lz_array state = shifted_at(NULL, x, 0),
             first = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(1), host);
    assert_ok(lz_eval(state));
    for (int round = 0; round < 10; round++) {
        state = shifted_at("loop.c:1", kind == STARTS_OVER ? x : state, round);
        assert_ok(lz_eval_at("loop.c:2", 1, &state));
        if (kind == CARRIES_THROUGH_TWO) {
            state = shifted_at("loop.c:3", state, 1);
            assert_ok(lz_eval_at("loop.c:4", 1, &state));
        }
        if (kind == READS_A_NUMBER)
            assert_ok(lz_read(first, host, sizeof *host));
        if (kind == READS_THE_ARRAY)
            assert_ok(lz_read(state, host, BYTES));
        if (kind == WRITES_THE_ARRAY)
            assert_ok(lz_write(state, host, BYTES));
    }
    take();
    const lz_profile_kernel *k = profile->kernels[1];
    assert_string_equal(k->loop_site, k->loop_rounds > 0 ? "loop.c:2" : "");
    assert_int_equal(k->loop_host_ns > 0, k->loop_rounds > 0);
    return k->loop_rounds;
}

TEST(a_round_goes_on_from_its_own_result_and_leaves_arrays_on_the_device)
{
    for (habit kind = CARRIES; kind <= WRITES_THE_ARRAY; kind++)
        assert_int_equal(rounds_found(kind), kind < STARTS_OVER ? 9 : 0);
}

/* ---- The interpreter's launches ---- */

/* Tells the profiler of a launch of the plan's one step, with a marker for its event. */
static void launch_probe(runtime *state, ready_plan *ready, const profiled_plan *profiled,
                         bool interpreted)
{
    probe p = probe_start(state);
    p.program = ready->made->steps.items[0].program;
    p.interpreted = interpreted;
    probe_mark(state, &p, &p.event);
    probe_launch(state, &p, profiled, 0, 1);
}

/* An evaluation that begins while its program seems unbuilt, and may see it built. */
static void evaluation_probe(lz_array array, int interpreted, int compiled)
{
    assert_ok(lz_precompile(array));
    assert_ok(lz_precompile_wait(cx));
    call c;
    node *source = call_begin_on(&c, "late.c:1", "eval", array);
    runtime *state = runtime_of(c.graph);
    probe preparing = probe_start(state);
    ready_plan *ready = plan_prepare(&c, 1, &source);
    program *made = ready->made->steps.items[0].program;
    cl_kernel entry = made->entry;
    made->entry = NULL;
    profiled_plan *profiled = probe_evaluation(&c, &preparing, ready);
    for (int i = 0; i < interpreted + compiled; i++) {
        made->entry = i < interpreted ? NULL : entry;
        launch_probe(state, ready, profiled, i < interpreted);
    }
    made->entry = entry;
    profiled_plan_release(profiled);
    plan_release(ready);
    assert_ok(call_finish_status(&c));
}

TEST(interpreted_launches_are_counted_apart_and_a_late_build_once)
{
    lz_array y = shifted_at("late.c:1", x, 1);
    evaluation_probe(y, 2, 0);
    const lz_profile_kernel *k = last_kernel();
    assert_true(k->launches == 2 && k->interpreted_launches == 2 && k->programs == 0);
    assert_int_equal(k->cache_level, LZ_FROM_NOWHERE);
    assert_int_equal(k->interpreted_ns, k->device_ns);
    assert_true(profile->events[profile->event_count - 1]->interpreted);
    assert_non_null(strstr(lz_profile_json(profile), "\"gflop_per_s\": 0.000000"));

    evaluation_probe(y, 1, 2);
    k = last_kernel();
    assert_true(k->launches == 5 && k->interpreted_launches == 3 && k->rebuilds == 0);
    assert_int_equal(k->interpreted_bytes, 3 * 2 * BYTES);
    assert_true(k->programs == 1 && k->emit_ns > 0 && k->cache_level != LZ_FROM_NOWHERE);
    assert_false(profile->events[profile->event_count - 1]->interpreted);
    assert_ok(lz_profile_restart(cx));
    assert_int_equal(last_kernel()->interpreted_launches, 0);
}

/* ---- Other contexts ---- */

TEST(a_queue_without_times_still_gives_counts)
{
    lz_context *owner = cx;
    cl_command_queue queue =
        clCreateCommandQueue(lz_opencl_context(cx), lz_opencl_device(cx), 0, NULL);
    lz_options options = profiling();
    context_use(lz_opencl_open(&options, NULL, NULL, queue));
    clReleaseCommandQueue(queue);
    lz_close(owner);
    shifts_run("a.c:1", 3);
    const lz_profile_kernel *k = last_kernel();
    assert_true(!profile->timed && k->launches == 3 && k->device_ns == 0);
    assert_int_equal(k->bytes_written, 3 * BYTES);
}

TEST(a_lane_can_be_labelled)
{
    char label[] = "solver";
    assert_ok(lz_profile_label(cx, label));
    label[0] = '\0';
    assert_fails(lz_profile_label(cx, NULL), LZ_ERROR_ARGUMENT, "NULL");
    take();
    assert_string_equal(profile->label, "solver");
}

TEST(a_context_that_does_not_profile_keeps_nothing)
{
    cl_command_queue_properties properties = 0;
    clGetCommandQueueInfo(lz_opencl_queue(cx), CL_QUEUE_PROPERTIES, sizeof properties, &properties,
                          NULL);
    assert_int_equal(properties, 0);
    assert_null(lz_profile_take(cx));
    assert_fails(lz_last_status(), LZ_ERROR_ARGUMENT, "LAZULI_PROFILE");
    assert_ok(lz_profile_restart(cx));
    assert_ok(lz_profile_label(cx, "ignored"));
    lz_close(cx);
    assert_null(lz_profile_take(cx));
    assert_fails(lz_last_status(), LZ_ERROR_HANDLE, "closed");
    assert_null(lz_profile_json(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROFILING(a_kernel_has_its_lines_totals_and_program),
        PROFILING(a_number_has_the_digits_of_its_type),
        PROFILING(events_are_in_order_on_the_hosts_clock_and_add_up),
        PROFILING(lines_that_share_a_plan_keep_their_own_records),
        PROFILING(operations_from_text_point_into_the_text),
        PROFILING(the_lines_of_a_text_are_quoted_and_are_no_rebuilds_of_each_other),
        PROFILING(transfers_are_counted_by_their_call),
        PROFILING(whole_kernels_and_foreign_calls_appear),
        PROFILING(totals_stay_exact_when_the_timeline_overflows),
        PROFILING(kernels_beyond_the_limit_share_an_entry),
        PROFILING(a_restart_keeps_only_builds_and_writes),
        PROFILING(a_rebuild_has_its_cause),
        PROFILING(a_round_goes_on_from_its_own_result_and_leaves_arrays_on_the_device),
        PROFILING(interpreted_launches_are_counted_apart_and_a_late_build_once),
        PROFILING(a_queue_without_times_still_gives_counts),
        PROFILING(a_lane_can_be_labelled),
        ON_DEVICE(a_context_that_does_not_profile_keeps_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
