/* Which tier runs a kernel. Each test has an empty cache, and the interpreter from a bundle. */
#include "tests/helpers/support_scratch.h"

static lz_bundle *interpreter;

static uint64_t counted(lz_counter counter)
{
    return lz_counter_value(cx, counter);
}

static uint64_t compiled_launches(void)
{
    return counted(LZ_KERNEL_LAUNCHES) - counted(LZ_INTERPRETED_LAUNCHES);
}

#define reopen_installed(...)                      \
    do {                                           \
        reopen(__VA_ARGS__);                       \
        assert_ok(lz_use_bundle(cx, interpreter)); \
    } while (0)

static int interpreter_build(void **state)
{
    setup_device(state);
    interpreter = lz_bundle_new();
    bool built = lz_bundle_add_interpreter(interpreter, cx) == LZ_OK &&
                 lz_bundle_fill(interpreter, cx) == LZ_OK;
    teardown_context(state);
    return built ? 0 : -1;
}

TEST(the_first_small_program_builds_the_interpreter_for_the_next)
{
    for (int number = 0; number < 3; number++) {
        reopen(.tier = "auto");
        tiny_check(number);
        assert_made(0, 0);
        assert_int_equal(counted(LZ_INTERPRETER_BUILDS), number == 0);
        assert_int_equal(counted(LZ_INTERPRETED_LAUNCHES), 1);
        assert_int_equal(lz_precompile_pending(cx), 0);
    }
}

TEST(without_a_cache_one_kernel_is_not_worth_the_interpreter)
{
    reopen(.tier = "auto", .no_disk_cache = true);
    tiny_check(0);
    assert_ok(lz_precompile_wait(cx));
    assert_made(1, 0);
    assert_int_equal(counted(LZ_INTERPRETER_BUILDS), 0);
}

TEST(a_kernel_that_is_used_often_is_built_and_then_loaded)
{
    reopen_installed(.tier = "auto");
    for (int i = 0; i < 1000; i++)
        tiny_check(0);
    assert_ok(lz_precompile_wait(cx));
    assert_made(1, 0);
    uint64_t interpreted = counted(LZ_INTERPRETED_LAUNCHES);
    assert_true(interpreted > 0);
    tiny_check(0);
    assert_int_equal(counted(LZ_INTERPRETED_LAUNCHES), interpreted);
    reopen_installed(.tier = "auto");
    tiny_check(0);
    assert_made(0, 1);
    assert_int_equal(compiled_launches(), 1);
}

TEST(much_work_waits_for_its_kernel)
{
    reopen_installed(.tier = "auto");
    lz_array x = ints(1, 2);
    assert_holds(lz_expr("for i in range(10000000):\n    x = (x * 3 + 1) % 7\nx", x), 2, 6);
    assert_int_equal(counted(LZ_INTERPRETED_LAUNCHES), 0);
}

TEST(a_precompiled_kernel_is_not_kept_waiting_by_the_interpreters_build)
{
    reopen(.tier = "auto");
    assert_ok(lz_precompile(tiny(0)));
    tiny_check(0);
    assert_made(1, 0);
    assert_int_equal(counted(LZ_INTERPRETER_BUILDS), 0);
}

TEST(the_interpreter_cuts_a_long_loop_into_launches_that_soon_end)
{
    static const char long_loop[] = "for i in range(rounds):\n    x = (x * 3 + 1) % 7\nx";
    reopen_installed(.tier = "interpreted");
    lz_array x = ints(1, 2);
    int rounds = lz_device_is_gpu(cx) ? 200000 : 2000000;
    assert_holds(lz_expr(long_loop, x, rounds), 6, 1);
    assert_true(counted(LZ_INTERPRETED_LAUNCHES) > 1);
}

TEST(a_loop_without_a_known_end_changes_tier_on_the_way)
{
    static const char counting_up[] = "while x[0] < last:\n    x = x + 1\nx";
    reopen_installed(.tier = "auto");
    lz_array x = ints(0);
    int last = 20;
    assert_holds(lz_expr(counting_up, x, last), 20);
    assert_int_equal(compiled_launches(), 0);
    last = 30000000;
    assert_holds(lz_expr(counting_up, x, last), 30000000);
    assert_int_equal(counted(LZ_SOURCE_BUILDS), 1);
}

TEST(no_compile_still_refuses_a_missing_kernel)
{
    reopen_installed(.tier = "auto", .no_compile = true);
    assert_fails(lz_eval(tiny(0)), LZ_ERROR_FORBIDDEN, "LAZULI_NO_COMPILE");
    assert_non_null(strstr(lz_last_error(), "only the interpreter is stored"));
    reopen(.tier = "interpreted", .no_compile = true);
    assert_fails(lz_eval(tiny(0)), LZ_ERROR_FORBIDDEN, "the interpreter");
    assert_ok(lz_use_bundle(cx, interpreter));
    for (int i = 0; i < 1000; i++)
        tiny_check(i % 3);
    assert_made(0, 0);
}

TEST(freezing_and_bundling_build_what_was_interpreted)
{
    reopen_installed(.tier = "auto");
    tiny_check(0);
    assert_ok(lz_freeze(cx));
    assert_made(1, 0);
    assert_ok(lz_thaw(cx));
    tiny_check(1);
    lz_bundle *used = lz_bundle_new();
    assert_ok(lz_bundle_add_used(used, cx));
    reopen(.tier = "auto", .no_compile = true, .no_disk_cache = true);
    assert_ok(lz_use_bundle(cx, used));
    lz_bundle_free(used);
    tiny_check(0);
    tiny_check(1);
}

TEST(the_interpreter_is_outside_max_programs)
{
    reopen_installed(.tier = "auto", .max_programs = 2);
    for (int round = 0; round < 2; round++) {
        lz_scope scope = lz_enter(cx);
        tiny_check(0);
        tiny_check(1);
        assert_ok(lz_leave(scope));
        assert_ok(lz_freeze(cx));
    }
    assert_made(2, 0);
}

TEST(bundling_builds_a_body_that_ran_no_round)
{
    static const char sorting[] = "while x[0] > x[1]:\n    x = sort(x)\nx";
    reopen_installed(.tier = "auto");
    lz_array x = ints(1, 2);
    assert_holds(lz_expr(sorting, x), 1, 2);
    lz_bundle *used = lz_bundle_new();
    assert_ok(lz_bundle_add_used(used, cx));
    reopen(.no_compile = true, .no_disk_cache = true);
    assert_ok(lz_use_bundle(cx, used));
    lz_bundle_free(used);
    x = ints(2, 1);
    assert_holds(lz_expr(sorting, x), 1, 2);
}

TEST(only_the_compiler_judges_the_users_code)
{
    lz_kernel wrong = LZ_KERNEL_INIT;
    wrong.name = "k";
    wrong.source = "kernel void k(global int *out) { local int *alias = out; *alias = 1; }";
    wrong.work.size[0] = 1;
    reopen_installed(.tier = "auto");
    assert_fails(lz_eval(lz_launch(&wrong, LZ_INT32, LZ_SHAPE(1))), LZ_ERROR_BUILD,
                 "address space");
}

TEST(a_whole_kernel_may_vouch_for_itself)
{
    lz_kernel seven = LZ_KERNEL_INIT;
    seven.name = "k";
    seven.source = "kernel void k(global int *out) { *out = 7; }";
    seven.work.size[0] = 1;
    seven.flags = LZ_INTERPRETABLE;
    reopen_installed(.tier = "auto");
    assert_holds(lz_launch(&seven, LZ_INT32, LZ_SHAPE(1)), 7);
    assert_made(0, 0);
}

TEST(a_fault_is_found_in_either_tier)
{
    int32_t got;
    reopen_installed(.tier = "interpreted");
    lz_array x = ints(1, 2, 3), i = ints(7);
    assert_fails(lz_read(lz_expr("x[i]", x, i), &got, sizeof got), LZ_ERROR_INDEX, "7");
    assert_int_equal(compiled_launches(), 0);
}

static void tier_expect(lz_array y, const char *words)
{
    lz_explanation *shown = lz_explain(y);
    assert_string_equal(shown->kernels[0]->tier, words);
    assert_non_null(strstr(shown->text, words));
    lz_explanation_free(shown);
}

TEST(an_explanation_names_the_tier)
{
    reopen(.tier = "auto");
    tier_expect(tiny(0), "interpreted, until it repays a build");
    tier_expect(lz_sin(lz_linspace(cx, LZ_FLOAT32, 0, 1, 4000000000)),
                "compiled: it has enough work to repay a build");
    assert_ok(lz_precompile(tiny(0)));
    assert_ok(lz_precompile_wait(cx));
    tier_expect(tiny(0), "compiled: it is built already");
    reopen(.tier = "interpreted");
    tier_expect(tiny(0), "interpreted");
}

TEST(few_results_of_many_elements_are_much_work)
{
    reopen(.tier = "auto");
    lz_array x = lz_linspace(cx, LZ_FLOAT32, 0, 1, 2000000000), starts = ints(0, 5);
    lz_explanation *shown = lz_explain(lz_expr("add.reduceat(x, starts)", x, starts));
    assert_non_null(strstr(shown->text, "it has enough work to repay a build"));
    lz_explanation_free(shown);
}

TEST(an_unknown_tier_is_refused)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.tier = "fast";
    assert_null(lz_open(&options));
    assert_fails(lz_last_status(), LZ_ERROR_ARGUMENT, "not \"fast\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_first_small_program_builds_the_interpreter_for_the_next),
        IN_SCRATCH(without_a_cache_one_kernel_is_not_worth_the_interpreter),
        IN_SCRATCH(a_kernel_that_is_used_often_is_built_and_then_loaded),
        IN_SCRATCH(much_work_waits_for_its_kernel),
        IN_SCRATCH(a_precompiled_kernel_is_not_kept_waiting_by_the_interpreters_build),
        IN_SCRATCH(the_interpreter_cuts_a_long_loop_into_launches_that_soon_end),
        IN_SCRATCH(a_loop_without_a_known_end_changes_tier_on_the_way),
        IN_SCRATCH(no_compile_still_refuses_a_missing_kernel),
        IN_SCRATCH(freezing_and_bundling_build_what_was_interpreted),
        IN_SCRATCH(the_interpreter_is_outside_max_programs),
        IN_SCRATCH(bundling_builds_a_body_that_ran_no_round),
        IN_SCRATCH(only_the_compiler_judges_the_users_code),
        IN_SCRATCH(a_whole_kernel_may_vouch_for_itself),
        IN_SCRATCH(a_fault_is_found_in_either_tier),
        IN_SCRATCH(an_explanation_names_the_tier),
        IN_SCRATCH(few_results_of_many_elements_are_much_work),
        cmocka_unit_test(an_unknown_tier_is_refused),
    };
    int failed = cmocka_run_group_tests(tests, interpreter_build, NULL);
    lz_bundle_free(interpreter);
    return failed;
}
