/* The pass that makes shared positions int32. */
#include "tests/helpers/support_ir.h"

#include <string.h>

TEST(positions_with_one_gather_or_a_vast_axis_are_left_alone)
{
    assert_pass_returns(narrow_pass, "x: float32[9]; i: int64[5]; x[i]");
    assert_pass_returns(narrow_pass, "x: uint8[3000000000]; i: int64[5]; x[i] + (x * 2)[i]");
}

TEST(shared_positions_become_int32)
{
    const char *printed =
        after_pass(narrow_pass, &cpu_target,
                   "x: float32[9]; z: float32[9]; i: int64[5]; evaluate(x[i], z[i])");
    assert_non_null(strstr(printed, "lz.gather(x0, int32("));
    assert_null(strstr(printed, "x0["));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(positions_with_one_gather_or_a_vast_axis_are_left_alone),
        cmocka_unit_test(shared_positions_become_int32),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
