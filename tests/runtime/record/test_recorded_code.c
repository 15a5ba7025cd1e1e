/* The user's own code in recordings, which carry its text. */
#include "lazuli/extend.h"
#include "tests/helpers/support_replay.h"

static const char awkward_source[] =
    "/* \"\"\" caf\xc3\xa9 \\ \r\nlz.graph(id=\"\nevaluate(x) */\n"
    "kernel void split(global const float *x, global float *low, global IN0_T *high, float k)\n"
    "{\n\tlow[get_global_id(0)] += k * WIDTH;\n\thigh[get_global_id(0)] = x[0];\n}\\\n\n// \"";

static void kernel_use(const void *data)
{
    (void)data;
    lz_kernel split = LZ_KERNEL_INIT;
    split.name = "split";
    split.preamble = "#define WIDTH 3";
    split.source = awkward_source;
    split.work = (lz_work){{100}, {32}};
    split.cpu_work = (lz_work){{100}, {1}};
    lz_array x = lz_placeholder(cx, LZ_FLOAT32, LZ_SHAPE(100)), start = lz_cos(x), halves[2];
    lz_operand arguments[] = {LZ_OPERAND(lz_sin(x)), LZ_OPERAND(777.5)};
    lz_output outputs[] = {{LZ_FLOAT32, LZ_SHAPE(100), &start}, {LZ_FLOAT32, LZ_SHAPE(100), NULL}};
    assert_ok(lz_launch_all(cx, &split, 2, arguments, 2, outputs, halves));
    assert_ok(lz_eval(lz_sum(halves[1])));
    assert_ok(lz_launch_all(cx, &split, 2, arguments, 2, outputs, halves));
    assert_ok(lz_eval(lz_add(halves[0], halves[1])));
}

TEST(a_whole_kernel_comes_back_byte_for_byte)
{
    const char *recording = round_trip(kernel_use, NULL, LZ_MATH_DEFAULT);
    assert_non_null(strstr(recording, "\nkernel void split(global const float *x,"));
    assert_null(strstr(recording, "777.5"));
}

static void functions_use(const void *data)
{
    (void)data;
    lz_array x = lz_placeholder(cx, LZ_INT16, LZ_SHAPE(100));
    assert_ok(lz_define(cx, "float soft(float x, float k) { return x / (k + fabs(x)); }\n"
                            "int five(int a, int b, int c, int d, int e) { return a * e; }"));
    lz_array y = lz_expr("soft(x, 0.5) + five(x, 1, x, 2, -x)", x);
    assert_ok(lz_define(cx, "float soft(float x, float k) { return x * k; }"));
    assert_ok(lz_eval(lz_sum(lz_call("soft", y, y))));
}

TEST(two_functions_of_one_name_come_back_with_their_texts)
{
    const char *recording = round_trip(functions_use, NULL, LZ_MATH_DEFAULT);
    assert_non_null(strstr(recording, "lz.call(code0, \"soft\", ["));
    assert_non_null(strstr(recording, "lz.call(code1, \"soft\", [float32(x0), k0])"));
}

static lz_status nothing_run(lz_foreign_job *job)
{
    (void)job;
    return LZ_OK;
}

static void foreign_register(void)
{
    lz_foreign foreign = LZ_FOREIGN_INIT;
    foreign.name = "test.\"turn\"";
    foreign.run = nothing_run;
    assert_ok(lz_register_foreign(cx, &foreign));
}

static void foreign_use(const void *data)
{
    (void)data;
    lz_array x = lz_placeholder(cx, LZ_INT32, LZ_SHAPE(9)), inputs[6], turned;
    for (int i = 0; i < 6; i++)
        inputs[i] = lz_add(x, i);
    assert_ok(lz_call_foreign(cx, "test.\"turn\"", "\x01\x00\xfe", 3, 6, inputs, 1,
                              &(lz_output){LZ_INT32, LZ_SHAPE(3, 3), NULL}, &turned));
    assert_ok(lz_eval(lz_negative(turned)));
}

TEST(a_foreign_call_comes_back_with_its_parameters)
{
    replay_prepare = foreign_register;
    assert_non_null(strstr(round_trip(foreign_use, NULL, LZ_MATH_DEFAULT), "\"0100fe\""));
    replay_prepare = NULL;
}

static void identity_invoke(lz_invocation *invocation, void *data)
{
    (void)data;
    lz_return(invocation, lz_argument_array(invocation, 0));
}

static void sine_hide(void)
{
    assert_ok(lz_register_function(cx, "sin(x)", identity_invoke, NULL));
}

static void sine_use(const void *data)
{
    (void)data;
    assert_ok(lz_eval(lz_sin(lz_placeholder(cx, LZ_FLOAT32, LZ_SHAPE(9)))));
}

TEST(a_registered_name_does_not_change_what_was_recorded)
{
    replay_prepare = sine_hide;
    assert_non_null(strstr(round_trip(sine_use, NULL, LZ_MATH_DEFAULT), "sin(x0)"));
    replay_prepare = NULL;
}

#define LAUNCH(source) "lz.launch(('f', '', " source "), [], [(int32, (1,))])[0]"

TEST(only_a_context_that_plans_takes_code_from_text)
{
    const char *launch = LAUNCH("'kernel void f(global int *y) {}'");
    assert_carries(lz_expr(launch), LZ_ERROR_FORBIDDEN, "but not run");
    assert_carries(lz_expr("lz.foreign('f', '', [], [(int32, (1,))])[0]"), LZ_ERROR_FORBIDDEN,
                   "but not run");
    assert_carries(lz_expr("lz.call(('', ''), 'f', [])"), LZ_ERROR_FORBIDDEN, "but not run");
    lz_context *planning = recording_context(NULL, LZ_MATH_DEFAULT);
    lz_enter(planning);
    assert_live(lz_expr(launch));
    assert_carries(lz_expr(LAUNCH("'\\x00'")), LZ_ERROR_PROGRAM, "a backslash");
    assert_carries(lz_expr(LAUNCH("'\\x4'")), LZ_ERROR_PROGRAM, "a backslash");
    assert_carries(lz_expr(LAUNCH("3")), LZ_ERROR_PROGRAM, "must be a string");
    assert_carries(lz_expr("lz.foreign('f', 'abc', [], [(int32, 1)])"), LZ_ERROR_PROGRAM, "pairs");
    assert_carries(lz_expr("lz.foreign('f', '', [], [])"), LZ_ERROR_PROGRAM, "from 1 to 64");
    assert_carries(lz_expr("lz.foreign('', '', [], [(int32, 1)])"), LZ_ERROR_ARGUMENT,
                   "needs a name");
    assert_ok(lz_eval(lz_expr("-lz.foreign('not_registered', '', [], [(int32, 9)])[0]")));
    lz_close(planning);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_kernel_comes_back_byte_for_byte),
        cmocka_unit_test(two_functions_of_one_name_come_back_with_their_texts),
        cmocka_unit_test(a_foreign_call_comes_back_with_its_parameters),
        cmocka_unit_test(a_registered_name_does_not_change_what_was_recorded),
        WITHOUT_DEVICE(only_a_context_that_plans_takes_code_from_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
