/* The pass that keeps the exponents of long products apart. */
#include "tests/helpers/support_ir.h"

TEST(products_of_integers_are_left_alone)
{
    error *failure = NULL;
    const ir_function *f = function_read("n: int64[9]; prod(n)");
    assert_ptr_equal(scale_pass(f, &cpu_target, &failure), f);
    ir_release(f);
    ir_release(f);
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
