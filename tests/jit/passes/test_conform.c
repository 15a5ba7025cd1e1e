/* The pass that gives one shape to reductions over the same data. */
#include "tests/helpers/support_ir.h"

TEST(a_flat_reduction_takes_the_shape_of_another)
{
    assert_string_equal(after_pass(conform_pass, &cpu_target,
                                   "x: float32[6, 7]\n"
                                   "evaluate(sum(x), max(ravel(x) * 2, keepdims=True))\n"),
                        "x0: float32[6, 7]\n"
                        "k0: scalar[float32]\n"
                        "y0 = sum(x0)\n"
                        "y1 = max((x0.ravel() * k0).reshape(6, 7), keepdims=True).ravel()\n"
                        "evaluate(y0, y1)\n");
}

TEST(rows_are_matched_with_rows)
{
    assert_string_equal(
        after_pass(conform_pass, &cpu_target,
                   "x: float32[5, 6, 7]\n"
                   "evaluate(sum(x, axis=(1, 2)), max(x.reshape(5, 42), axis=1, keepdims=True))\n"),
        "x0: float32[5, 6, 7]\n"
        "y0 = sum(x0, axis=(1, 2))\n"
        "y1 = max(x0, axis=(1, 2), keepdims=True).reshape(5, 1)\n"
        "evaluate(y0, y1)\n");
}

TEST(other_data_and_other_orders_are_left_alone)
{
    assert_pass_returns(conform_pass, "x: float32[6, 7]; z: float32[42]; sum(x) + max(z)");
    assert_pass_returns(conform_pass, "x: float32[6, 7]; sum(x) + max(x.reshape(7, 6))");
    assert_pass_returns(conform_pass,
                        "x: float32[6, 6, 6]; sum(x, axis=(0, 1)) + max(x.reshape(6, 36), axis=1)");
    assert_pass_returns(conform_pass, "x: float32[6, 7]; sum(x) + max(ravel(x)[:21])");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flat_reduction_takes_the_shape_of_another),
        cmocka_unit_test(rows_are_matched_with_rows),
        cmocka_unit_test(other_data_and_other_orders_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
