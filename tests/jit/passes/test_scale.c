/* The pass that keeps the exponents of long products apart. */
#include "tests/helpers/support_ir.h"

TEST(products_of_integers_are_left_alone)
{
    assert_pass_returns(scale_pass, "n: int64[9]; prod(n)");
}

TEST(products_of_over_two_floats_are_scaled)
{
    assert_string_equal(
        after_pass(scale_pass, &cpu_target,
                   "x: float32[9, 2]\n"
                   "evaluate(cumprod(x, axis=0), prod(x, axis=0), prod(x, axis=1))\n"),
        "x0: float32[9, 2]\n"
        "y0 = cumprod_scaled(x0, axis=0)\n"
        "y1 = prod_scaled(x0, axis=0)\n"
        "y2 = prod(x0, axis=1)\n"
        "evaluate(y0, y1, y2)\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_of_integers_are_left_alone),
        cmocka_unit_test(products_of_over_two_floats_are_scaled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
