/* Uncovering Hopper's own instructions in PTX. */
#include "runtime/caching/hopper.h"
#include "tests/helpers/support.h"

TEST(marked_lines_and_the_target_change_and_nothing_else)
{
    text out = {0};
    assert_true(hopper_uncover(&out, "// 100%\n.target sm_90, texmode_independent\n"
                                     "//hopper one;\n// two;\n\t//hopper three;\n"));
    assert_string_equal(text_string(&out), "// 100%\n.target sm_90a, texmode_independent\n"
                                           "one;\n// two;\n\tthree;\n");
    text_free(&out);
}

TEST(other_targets_and_other_binaries_are_refused)
{
    const char *const others[] = {"\n.target sm_80\n", "\n.target sm_900\n", "\177ELF", ""};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        text out = {0};
        assert_false(hopper_uncover(&out, others[i]));
        text_free(&out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(marked_lines_and_the_target_change_and_nothing_else),
        cmocka_unit_test(other_targets_and_other_binaries_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
