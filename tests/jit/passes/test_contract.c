/* The pass that turns reductions over broadcasts into contractions. */
#include "tests/helpers/support_ir.h"

TEST(a_reduction_of_a_pair_becomes_a_contraction)
{
    assert_string_equal(
        after_pass(contract_pass, &cpu_target,
                   "a: float32[200, 300, 1]; b: float32[300, 100]\n"
                   "min(a + b, axis=1, keepdims=True)\n"),
        "x0: float32[200, 300, 1]\n"
        "x1: float32[300, 100]\n"
        "y0 = expand_dims(lz.contract(x0[:, :, 0][None], x1[None], op=3).reshape(200, 100), (1,))\n"
        "evaluate(y0)\n");
}

TEST(the_axes_may_lie_in_any_order)
{
    assert_string_equal(
        after_pass(contract_pass, &cpu_target,
                   "c: float64[100, 2, 128]; p: float64[300, 1, 2, 128]\n"
                   "d = c - p; sum(d * d, axis=3, keepdims=True)\n"),
        "x0: float64[300, 1, 2, 128]\n"
        "x1: float64[100, 2, 128]\n"
        "t0 = lz.view(x0, (2, 300, 128), start=(0, 0, 0, 0), axes=[2, 0, 3], steps=(1, 1, 1))\n"
        "t1 = lz.contract(t0, x1.transpose(1, 2, 0), op=1)\n"
        "y0 = lz.view(t1, (300, 100, 2, 1), start=(0, 0, 0), axes=[1, 2, 0, ()], steps=(1, 1, 1, "
        "0))\n"
        "evaluate(y0)\n");
}

TEST(short_loops_stay_loops)
{
    assert_pass_returns(contract_pass, "p: float32[100000, 1, 16]; c: float32[32, 16]\n"
                                       "argmin(sum((p - c) ** 2, axis=2), axis=1)");
}

TEST(a_vast_result_that_could_nest_is_never_stored)
{
    assert_pass_returns(contract_pass, "p: float32[50000, 40]\n"
                                       "max(sum((p[:, None] - p) ** 2, axis=2), axis=0)");
}

TEST(a_sample_of_the_results_stays_a_loop)
{
    const char *sample = "d: float32[200, 200]; diagonal(min(d[..., None] + d, axis=1) * 2)";
    assert_null(strstr(after_pass(contract_pass, &cpu_target, sample), "contract"));
}

TEST(each_operand_must_lack_an_axis_and_have_the_reduced_ones)
{
    assert_pass_returns(contract_pass,
                        "a: float32[200, 200, 200]; b: float32[200, 200]\n"
                        "evaluate(sum(a * b, axis=1), sum(b[..., None] * b, axis=0))");
}

TEST(terms_that_are_rounded_to_a_short_float_stay)
{
    assert_pass_returns(contract_pass, "h: float16[200, 200]; max(h[..., None] + h, axis=1)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reduction_of_a_pair_becomes_a_contraction),
        cmocka_unit_test(the_axes_may_lie_in_any_order),
        cmocka_unit_test(short_loops_stay_loops),
        cmocka_unit_test(a_vast_result_that_could_nest_is_never_stored),
        cmocka_unit_test(a_sample_of_the_results_stays_a_loop),
        cmocka_unit_test(each_operand_must_lack_an_axis_and_have_the_reduced_ones),
        cmocka_unit_test(terms_that_are_rounded_to_a_short_float_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
