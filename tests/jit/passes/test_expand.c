/* The pass that picks kernels for a device. */
#include "tests/helpers/support_ir.h"

TEST(a_function_with_nothing_to_expand_is_returned)
{
    assert_pass_returns(expand_pass, "x: float32[9]; exp(x)");
}

TEST(a_thin_product_becomes_a_sum)
{
    assert_string_equal(after_pass(expand_pass, &cpu_target,
                                   "a: float32[5, 3]; b: float32[3, 4]; lz.contract(a, b)\n"),
                        "x0: float32[5, 3]\n"
                        "x1: float32[3, 4]\n"
                        "y0 = sum(expand_dims(x0, (2,)) * expand_dims(x1, (0,)), axis=1)\n"
                        "evaluate(y0)\n");
}

TEST(a_large_product_becomes_a_kernel)
{
    assert_string_equal(after_pass(expand_pass, &gpu_target,
                                   "a: float32[100, 30]; b: float32[30, 200]; lz.contract(a, b)\n"),
                        "x0: float32[100, 30]\n"
                        "x1: float32[30, 200]\n"
                        "y0 = contract(x0[None], x1[None]).reshape(100, 200)\n"
                        "evaluate(y0)\n");
}

TEST(a_sort_takes_the_kernels_of_its_device)
{
    const char *program = "x: float32[5000]; argsort(x)";
    assert_string_equal(after_pass(expand_pass, &cpu_target, program),
                        "x0: float32[5000]\n"
                        "y0 = int64(uint32(sort_runs(x0)[:5000]))\n"
                        "evaluate(y0)\n");
    assert_string_equal(after_pass(expand_pass, &gpu_target, program),
                        "x0: float32[5000]\n"
                        "t0 = sort_runs(x0)\n"
                        "t1 = merge_runs(t0, split_runs(t0))\n"
                        "y0 = int64(uint32(merge_runs(t1, split_runs(t1))))\n"
                        "evaluate(y0)\n");
    assert_string_equal(after_pass(expand_pass, &gpu_target, "x: float32[4096]; argsort(x)"),
                        "x0: float32[4096]\n"
                        "y0 = int64(uint32(sort_runs(x0)))\n"
                        "evaluate(y0)\n");
}

TEST(medians_and_a_few_of_many_are_selected)
{
    assert_null(
        strstr(after_pass(expand_pass, &cpu_target, "x: float32[9, 99]; median(x, 1)"), "sort"));
    assert_null(
        strstr(after_pass(expand_pass, &gpu_target, "x: float32[9, 99]; median(x, 1)"), "sort"));
    assert_non_null(
        strstr(after_pass(expand_pass, &gpu_target, "x: float32[9, 5000]; top_k(x, 7)[1]"),
               "sort_runs(select_rows(x0))"));
}

TEST(an_expansion_is_expanded_in_its_turn)
{
    const char *program = "x: float32[9]; i: int64[5000]; v: float32[5000]; scatter_add(x, i, v)";
    assert_non_null(strstr(after_pass(expand_pass, &cpu_target, program),
                           "y0 = scatter_in_order(x0, lz.check(x1, 9), x2)"));
    const char *by_sorting = after_pass(expand_pass, &gpu_target, program);
    assert_non_null(strstr(by_sorting, "y0 = add_sorted(x0, "));
    assert_non_null(strstr(by_sorting, "sort_runs("));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_with_nothing_to_expand_is_returned),
        cmocka_unit_test(a_thin_product_becomes_a_sum),
        cmocka_unit_test(a_large_product_becomes_a_kernel),
        cmocka_unit_test(a_sort_takes_the_kernels_of_its_device),
        cmocka_unit_test(medians_and_a_few_of_many_are_selected),
        cmocka_unit_test(an_expansion_is_expanded_in_its_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
