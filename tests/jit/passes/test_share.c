/* Common subexpression elimination. */
#include "tests/helpers/support_ir.h"

static const ir_function *expand_and_share(const ir_function *f, const ir_target *target,
                                           error **failure)
{
    const ir_function *expanded = expand_pass(f, target, failure);
    const ir_function *shared = expanded ? share_pass(expanded, target, failure) : NULL;
    ir_release(expanded);
    return shared;
}

TEST(a_function_without_stages_is_returned)
{
    assert_pass_returns(share_pass, "x: float32[9]; sort(x)");
}

TEST(values_and_positions_come_from_one_sort)
{
    assert_string_equal(after_pass(expand_and_share, &cpu_target,
                                   "x: float32[100]; evaluate(sort(x), argsort(x))\n"),
                        "x0: float32[100]\n"
                        "y0 = int64(uint32(sort_runs(x0)[:100]))\n"
                        "y1 = lz.gather(x0, y0, axis=0)\n"
                        "evaluate(y1, y0)\n");
}

TEST(sorts_of_equal_looking_arrays_stay_apart)
{
    assert_string_equal(
        after_pass(expand_and_share, &gpu_target,
                   "a: float32[100]; b: float32[100]; evaluate(argsort(a), argsort(b))\n"),
        "x0: float32[100]\n"
        "x1: float32[100]\n"
        "y0 = int64(uint32(sort_runs(x0)))\n"
        "y1 = int64(uint32(sort_runs(x1)))\n"
        "evaluate(y0, y1)\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_without_stages_is_returned),
        cmocka_unit_test(values_and_positions_come_from_one_sort),
        cmocka_unit_test(sorts_of_equal_looking_arrays_stay_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
