/* Each host allocation of a small task fails in turn. The linker sends the library's allocations
 * here (see tests/CMakeLists.txt), and leaves the driver's alone. */
#include "lazuli/extend.h"
#include "tests/c/support_replay.h"
#include "tests/c/support_scratch.h"

#include <stdio.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);

/* Allocations until the one that fails; only this thread's count. */
static _Thread_local long remaining = -1;

static bool allocation_fails(void)
{
    return remaining >= 0 && remaining-- == 0;
}

void *__wrap_malloc(size_t size)
{
    return allocation_fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return allocation_fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    return allocation_fails() ? NULL : __real_realloc(memory, size);
}

static lz_array task_graph(void)
{
    lz_array x = ints(1, 2, 3, 4, 5, 6), picks = ints(5, 0), u = x;
    lz_array table = lz_expr("x[picks] + max(reshape(x, (2, 3)) * 2, axis=1)", x, picks);
    lz_set(&u, lz_assign(u, table, LZ_SLICE(1, 3)));
    return lz_cumsum(u, LZ_DTYPE(LZ_INT32));
}

/* Returns whether the allocation was reached. */
static bool task_run(long failing, const char *profile)
{
    static const int32_t want[] = {1, 13, 26, 30, 35, 41};
    int32_t got[COUNT_OF(want)];
    lz_options options = LZ_OPTIONS_INIT;
    options.profile = profile;
    cx = lz_open(&options);
    remaining = failing;
    lz_scope scope = lz_enter(cx);
    lz_array result = task_graph();
    lz_status built = lz_status_of(result), status = lz_read(result, got, sizeof got);
    lz_profile *records = profile && status == LZ_OK ? lz_profile_take(cx) : NULL;
    if (profile && status == LZ_OK && (!records || !lz_profile_json(records)))
        assert_fails(lz_last_status(), LZ_ERROR_MEMORY, "memory");
    lz_profile_free(records);
    bool reached = remaining < 0;
    remaining = -1;
    if (status == LZ_OK)
        assert_memory_equal(got, want, sizeof want);
    else if (status != LZ_ERROR_SCOPE || scope.serial_ != 0)
        assert_fails(status, LZ_ERROR_MEMORY, "memory");
    if (built == LZ_OK)
        assert_ints(result, want, COUNT_OF(want));
    lz_leave(scope);
    assert_int_equal(lz_counter_value(cx, LZ_DEVICE_BYTES), 0);
    lz_close(cx);
    return reached;
}

TEST(a_failed_allocation_is_an_error_and_no_more)
{
    long failing = 0;
    while (task_run(failing, NULL))
        failing++;
    assert_true(failing > 20);
}

/* Every seventh, since each round loads the programs again. */
TEST(profiling_survives_a_failed_allocation)
{
    long failing = 0;
    while (task_run(failing, LZ_PROFILE_IN_MEMORY))
        failing += 7;
    assert_true(failing > 20);
}

TEST(opening_survives_a_failed_allocation)
{
    bool reached = true;
    for (long failing = 0; reached; failing++) {
        remaining = failing;
        lz_context *opened = lz_open(NULL);
        reached = remaining < 0;
        remaining = -1;
        if (!opened)
            assert_fails(lz_last_status(), LZ_ERROR_MEMORY, "memory");
        else
            assert_string_not_equal(lz_device_name(opened), "");
        lz_close(opened);
    }
}

TEST(explaining_and_listing_survive_a_failed_allocation)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.device = "none";
    options.plan_only = true;
    cx = lz_open(&options);
    lz_enter(cx);
    lz_program *program = lz_parse("e = x[x > 0] * 2; e[0] = sum(x); e / max(e)", NULL);
    lz_binding input = LZ_AS("x", lz_placeholder(cx, LZ_FLOAT32, LZ_SHAPE(1 << 20)));
    lz_explanation *whole = lz_explain_program(cx, program, 1, &input, 1, NULL);
    bool reached = true;
    for (long failing = 0; reached; failing++) {
        remaining = failing;
        lz_explanation *shown = lz_explain_program(cx, program, 1, &input, 1, NULL);
        lz_device_list *list = shown ? lz_list_devices() : NULL;
        reached = remaining < 0;
        remaining = -1;
        if (shown)
            assert_string_equal(shown->graphviz, whole->graphviz);
        if (!list)
            assert_fails(lz_last_status(), LZ_ERROR_MEMORY, "memory");
        lz_explanation_free(shown);
        lz_device_list_free(list);
    }
    lz_explanation_free(whole);
    lz_program_free(program);
    lz_close(cx);
}

static lz_status bundle_pass_on(lz_array array)
{
    lz_bundle *made = lz_bundle_new(), *read = NULL;
    bool passed =
        made && lz_blob_save(cx, LZ_BLOB_PORTABLE, "name", "", 0, "x", 1) == LZ_OK &&
        lz_bundle_add_arrays(made, array) == LZ_OK && lz_bundle_add_used(made, cx) == LZ_OK &&
        lz_bundle_update(made, "app.lzb") == LZ_OK && (read = lz_bundle_open("app.lzb")) &&
        lz_use_bundle(cx, read) == LZ_OK && lz_cache_prune(cx, 0) == LZ_OK;
    assert_int_equal(lz_bundle_count(read), read != NULL);
    lz_bundle_free(read);
    lz_bundle_free(made);
    return passed ? LZ_OK : lz_last_status();
}

TEST(bundles_and_blobs_survive_a_failed_allocation)
{
    bool reached = true;
    for (long failing = 0; reached; failing++) {
        reopen(.device = "none");
        lz_array array = lz_add(lz_placeholder(cx, LZ_INT32, LZ_SHAPE(3)), 1);
        remaining = failing;
        lz_status status = bundle_pass_on(array);
        reached = remaining < 0;
        remaining = -1;
        if (status != LZ_OK)
            assert_fails(status, LZ_ERROR_MEMORY, "memory");
        assert_ok(bundle_pass_on(array));
        assert_int_equal(remove("app.lzb"), 0);
    }
}

static lz_status nothing_run(lz_foreign_job *job)
{
    return job ? LZ_OK : LZ_ERROR_ARGUMENT;
}

/* A user's function, a whole kernel and a foreign call in a row, which are only planned. */
static lz_status user_code_plan(void)
{
    lz_kernel copy = LZ_KERNEL_INIT;
    copy.name = "copy";
    copy.source = "kernel void copy(global int *y, global const int *x, int a, int b, int c) {}";
    lz_foreign nothing = {.size = sizeof nothing, .name = "nothing", .run = nothing_run};
    lz_status status = lz_define(cx, "#define K 2\nstatic int g(int n) { return K * n; }\n"
                                     "int f(int a, int b, int c, int d) { return g(a) + d; }");
    if (status != LZ_OK || (status = lz_register_foreign(cx, &nothing)) != LZ_OK)
        return status;
    lz_array x = lz_placeholder(cx, LZ_INT32, LZ_SHAPE(8)), results[2];
    x = lz_launch(&copy, LZ_INT32, LZ_SHAPE(8), lz_expr("f(x, x, 1, d=2)", x), 1, 2, 3);
    lz_output outputs[] = {{LZ_INT32, LZ_SHAPE(8), &x}, {LZ_BOOL, LZ_SHAPE(2), NULL}};
    lz_call_foreign(cx, "nothing", "?", 1, 1, &x, 2, outputs, results);
    return lz_eval(results[0]);
}

TEST(the_users_code_survives_a_failed_allocation)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.device = "none";
    options.plan_only = true;
    bool reached = true;
    for (long failing = 0; reached; failing++) {
        cx = lz_open(&options);
        lz_enter(cx);
        remaining = failing;
        lz_status status = user_code_plan();
        reached = remaining < 0;
        remaining = -1;
        if (status != LZ_OK)
            assert_fails(status, LZ_ERROR_MEMORY, "memory");
        assert_true(reached || status == LZ_OK);
        lz_close(cx);
    }
}

TEST(a_recording_is_whole_after_a_failed_allocation)
{
    lz_program *program = lz_parse("lz.graph(); lz.graph(); x: float32[99]; k: scalar[float32]\n"
                                   "x[1:] = sort(x)[:-1] * k; evaluate(var(x), keep=[x])",
                                   NULL);
    char *whole = NULL;
    bool reached = true;
    for (long failing = -1; reached; failing++) {
        const char *path = scratch_path("app.lz");
        cx = recording_context(path, LZ_MATH_DEFAULT);
        lz_enter(cx);
        lz_binding inputs[] = {LZ_AS("x", lz_placeholder(cx, LZ_FLOAT32, LZ_SHAPE(99))),
                               LZ_AS("k", 2)};
        remaining = failing;
        lz_status status =
            lz_apply(cx, lz_program_graph(program, 1), 2, inputs, 0, NULL, NULL, NULL);
        reached = remaining < 0;
        remaining = -1;
        if (status != LZ_OK)
            assert_fails(status, LZ_ERROR_MEMORY, "memory");
        graph_rehearse(lz_program_graph(program, 1));
        lz_close(cx);
        const char *body = strstr(file_text(path), "\nx0");
        whole = whole ? whole : strdup(body);
        assert_string_equal(body, whole);
    }
    free(whole);
    lz_program_free(program);
}

TEST(a_repeated_evaluation_allocates_nothing)
{
    enum {
        UNTOUCHED = 1000000
    };
    cx = lz_open(NULL);
    lz_scope scope = lz_enter(cx);
    lz_array x = ints(1, 2, 3, 4, 5, 6);
    for (int round = 0; round < 8; round++) {
        remaining = round < 3 ? -1 : UNTOUCHED;
        lz_scope inner = lz_enter(cx);
        lz_array shifted = lz_expr("x[1:] * round - x[:-1]", x, round);
        int64_t total = 0;
        assert_int_equal(lz_item_int64(lz_sum(lz_add(shifted, 1)), &total), LZ_OK);
        assert_int_equal(total, 20 * round - 10);
        lz_leave(inner);
        assert_int_equal(remaining, round < 3 ? -1 : UNTOUCHED);
    }
    remaining = -1;
    lz_leave(scope);
    lz_close(cx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_is_an_error_and_no_more),
        cmocka_unit_test(profiling_survives_a_failed_allocation),
        cmocka_unit_test(opening_survives_a_failed_allocation),
        cmocka_unit_test(explaining_and_listing_survive_a_failed_allocation),
        cmocka_unit_test(the_users_code_survives_a_failed_allocation),
        cmocka_unit_test(a_recording_is_whole_after_a_failed_allocation),
        cmocka_unit_test(a_repeated_evaluation_allocates_nothing),
        IN_SCRATCH(bundles_and_blobs_survive_a_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
