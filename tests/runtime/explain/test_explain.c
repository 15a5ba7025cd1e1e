/* lz_explain and lz_explain_program. The command's tests cover the wording. */
#include "lazuli/define.h"
#include "tests/helpers/support.h"

static lz_array matrix(void)
{
    return lz_placeholder(cx, LZ_FLOAT32, LZ_SHAPE(1000, 300));
}

TEST(explaining_does_nothing_and_foretells_the_launches)
{
    lz_array x = ints(1, 2, 3), y = lz_add(x, 1),
             z = lz_sum(lz_mul(lz_ones(cx, LZ_INT32, LZ_SHAPE(9000, 1000)), 2), 1);
    uint64_t allocations = lz_counter_value(cx, LZ_DEVICE_ALLOCATIONS);
    lz_explanation *shown = lz_explain(y, z, x);
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES) + programs_made(), 0);
    assert_int_equal(lz_counter_value(cx, LZ_DEVICE_ALLOCATIONS), allocations);
    assert_ok(lz_eval(y, z));
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), shown->kernel_count);
    assert_int_equal(shown->kernels[0]->cut, LZ_CUT_SHAPES);
    assert_int_equal(shown->kernels[1]->cut, LZ_CUT_NONE);
    assert_non_null(strstr(shown->text, lz_device_name(cx)));
    assert_holds(y, 2, 3, 4);
    lz_explanation_free(shown);
    shown = lz_explain(y);
    assert_int_equal(shown->kernel_count, 0);
    lz_explanation_free(shown);
}

TEST(arrays_take_the_callers_names)
{
    lz_array x = matrix(), y = lz_mul(lz_add(x, matrix()), 0.5);
    lz_explanation *shown = lz_explain(y, LZ_AS("data", x), lz_sin(y));
    const lz_explained_kernel *k = shown->kernels[0];
    assert_string_equal(k->statements, "y = (data + input1) * 0.5\nresult = sin(y)\n");
    assert_int_equal(k->read_count, 2);
    assert_int_equal(k->write_count, 2);
    assert_int_equal(k->bytes_read, 2 * 4 * 300000);
    assert_int_equal(k->operations, 3 * 300000);
    assert_true(k->reads[0]->is_input && k->writes[0]->is_result);
    assert_non_null(strstr(k->source, k->name));
    lz_explanation_free(shown);
}

TEST(a_kept_value_is_a_result_and_a_temporary_is_not)
{
    lz_array kept = lz_keep(lz_exp(matrix()));
    lz_explanation *shown = lz_explain(lz_sort(lz_add(kept, 1)));
    const lz_explained_kernel *k = shown->kernels[0];
    assert_int_equal(k->write_count, 2);
    assert_int_not_equal(k->writes[0]->is_result, k->writes[1]->is_result);
    const lz_explained_array *temporary = k->writes[k->writes[0]->is_result];
    assert_int_equal(temporary->cut, LZ_CUT_OPAQUE);
    assert_ptr_equal(shown->kernels[1]->reads[0], temporary);
    lz_explanation_free(shown);
}

TEST(a_write_in_place_names_its_base)
{
    lz_array x = matrix(), y = lz_expr("x[0] = 1; x", x);
    lz_drop(x);
    lz_explanation *shown = lz_explain(y);
    assert_string_equal(shown->kernels[0]->overwrites->name, "input1");
    assert_int_equal(shown->kernels[0]->bytes_written, 4 * 300);
    assert_non_null(strstr(shown->graphviz, "in place"));
    lz_explanation_free(shown);
}

TEST(a_whole_kernel_shows_its_name_source_and_unused_outputs)
{
    lz_kernel whole = LZ_KERNEL_INIT;
    whole.name = "pair";
    whole.source =
        "kernel void pair(global int *a, global int *b, global const float *x, int k) {}";
    whole.work.size[0] = 4;
    lz_operand arguments[] = {LZ_OPERAND(lz_exp(matrix())), LZ_OPERAND(3)};
    lz_output outputs[] = {{LZ_INT32, LZ_SHAPE(4), NULL}, {LZ_INT32, LZ_SHAPE(9), NULL}};
    lz_array results[2];
    assert_ok(lz_launch_all(cx, &whole, 2, arguments, 2, outputs, results));
    lz_drop(results[1]);
    lz_explanation *shown = lz_explain(lz_add(results[0], 1));
    assert_int_equal(shown->kernel_count, 3);
    const lz_explained_kernel *k = shown->kernels[1];
    assert_string_equal(k->name, "pair");
    assert_non_null(strstr(k->source, "global int *b"));
    assert_non_null(strstr(k->statements, "pair("));
    assert_int_equal(k->cut, LZ_CUT_OPAQUE);
    assert_ptr_equal(k->reads[0], shown->kernels[0]->writes[0]);
    assert_ptr_equal(k->writes[0], shown->kernels[2]->reads[0]);
    assert_string_equal(k->writes[1]->name, "unused");
    assert_int_equal(k->writes[1]->bytes, 36);
    lz_explanation_free(shown);
}

TEST(a_context_that_only_plans_knows_sites_and_explains_programs)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.device = "none";
    options.plan_only = true;
    lz_context *planning = lz_open(&options);
    lz_enter(planning);
    lz_array x = lz_placeholder(planning, LZ_INT32, LZ_SHAPE(64));
    lz_explanation *shown = lz_explain(lz_add_at("app.c:7", LZ_OPERAND(x), LZ_OPERAND(x)));
    assert_string_equal(shown->kernels[0]->sites, "app.c:7: add\n");
    lz_explanation_free(shown);

    lz_program *program = lz_parse("y = x[x > 0]", NULL);
    lz_binding input = LZ_AS("x", x);
    assert_null(lz_explain_program(cx, program, 1, &input, 1, NULL));
    assert_fails(lz_last_status(), LZ_ERROR_ARGUMENT, "plan_only");
    assert_null(lz_explain_program(planning, program, 0, NULL, 1, NULL));
    assert_fails(lz_last_status(), LZ_ERROR_PROGRAM, "'x'");
    shown = lz_explain_program(planning, program, 1, &input, 1, NULL);
    lz_program_free(program);
    lz_close(planning);
    assert_string_equal(shown->kernels[shown->kernel_count - 1]->writes[0]->name, "y");
    assert_non_null(strstr(shown->text, "evaluates here"));
    lz_explanation_free(shown);
}

TEST(mistakes_are_errors)
{
    assert_null(lz_explain(lz_add(matrix(), lz_zeros(cx, LZ_INT8, LZ_SHAPE(7)))));
    assert_fails(lz_last_status(), LZ_ERROR_SHAPE, "broadcast");
    lz_array stale = matrix();
    lz_drop(stale);
    assert_null(lz_explain(matrix(), stale));
    assert_int_equal(lz_last_status(), LZ_ERROR_HANDLE);
    assert_null(lz_explain(2.0));
    assert_fails(lz_last_status(), LZ_ERROR_ARGUMENT, "one or more arrays");
    assert_null(lz_explain_all(0, NULL));
    assert_null(lz_explain_program(cx, NULL, 0, NULL, 1, NULL));
    lz_explanation_free(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(explaining_does_nothing_and_foretells_the_launches),
        WITHOUT_DEVICE(arrays_take_the_callers_names),
        WITHOUT_DEVICE(a_kept_value_is_a_result_and_a_temporary_is_not),
        WITHOUT_DEVICE(a_write_in_place_names_its_base),
        WITHOUT_DEVICE(a_context_that_only_plans_knows_sites_and_explains_programs),
        WITHOUT_DEVICE(a_whole_kernel_shows_its_name_source_and_unused_outputs),
        WITHOUT_DEVICE(mistakes_are_errors)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
