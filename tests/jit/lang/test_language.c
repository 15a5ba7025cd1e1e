/* The language from C: lz_expr's macro, lz_parse and lz_apply. Python's tests cover its syntax. */
#include "jit/lang/recent.h"

#include <lazuli.h>

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#define GAIN 3
#define FIRST(a, b) (a)

static lz_context *cx;
static lz_scope scope;
static lz_array x;

static int open_context(void **state)
{
    (void)state;
    cx = lz_open(NULL);
    return cx == NULL;
}

static int close_context(void **state)
{
    (void)state;
    lz_close(cx);
    return 0;
}

static int enter(void **state)
{
    (void)state;
    static const float data[] = {1, 2, 3};
    scope = lz_enter(cx);
    x = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(3), data);
    return lz_status_of(x) != LZ_OK;
}

static int leave(void **state)
{
    (void)state;
    return lz_leave(scope) != LZ_OK;
}

static void assert_floats(lz_array array, float first, float second, float third)
{
    const float wanted[] = {first, second, third};
    float got[3];
    if (lz_read(array, got, sizeof got) != LZ_OK)
        fail_msg("%s", lz_last_error());
    assert_memory_equal(got, wanted, sizeof got);
}

static void assert_fails(lz_array array, lz_status status, const char *words)
{
    assert_int_equal(lz_status_of(array), status);
    if (!strstr(lz_last_error(), words))
        fail_msg("'%s' is not in: %s", words, lz_last_error());
}

static void identifiers_name_themselves(void **state)
{
    (void)state;
    const unsigned char offset = 10;
    const double half = 0.5;
    assert_floats(lz_expr("x * (GAIN * half) + offset", offset, GAIN, x, half), 11.5F, 13, 14.5F);
}

static void commas_and_quotes_do_not_confuse_the_names(void **state)
{
    (void)state;
    const int k = 2;
    assert_floats(lz_expr("x * k + c # \", ( '\\"
                          "x, y",
                          LZ_AS("c", FIRST(',', '(') + '"' - 78), k, x),
                  2, 4, 6);
}

static void arguments_are_evaluated_once(void **state)
{
    (void)state;
    const char *names[] = {"a", "b"};
    int calls = 0;
    int named = 0;
    assert_floats(lz_expr("x * a + 0", x, LZ_AS(names[named++], ++calls)), 1, 2, 3);
    assert_int_equal(calls + named, 2);
}

static void it_nests_and_fuses_with_c_calls(void **state)
{
    (void)state;
    uint64_t before = lz_counter_value(cx, LZ_KERNEL_LAUNCHES);
    lz_array y = lz_add(lz_expr("u * GAIN", GAIN, LZ_AS("u", lz_expr("x + 1", x))),
                        lz_expr("arange(3, dtype=float32)"));
    assert_floats(y, 6, 10, 14);
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES) - before, 1);
}

static void errors_have_both_places(void **state)
{
    (void)state;
    char wanted[200];
    (void)snprintf(wanted, sizeof wanted,
                   "test_language.c:%d: line 2, column 3: add: ", __LINE__ + 1);
    assert_fails(lz_expr("a = x[1:]\nx + a", x), LZ_ERROR_SHAPE, wanted);
    assert_non_null(strstr(lz_last_error(), "\n    x + a\n      ^"));
    (void)snprintf(wanted, sizeof wanted, "test_language.c:%d: line 1, column 4: ", __LINE__ + 1);
    assert_fails(lz_mul(lz_expr("x +", x), 2), LZ_ERROR_PROGRAM, wanted);
}

static void wrong_arguments_are_errors(void **state)
{
    (void)state;
    const lz_array pair[] = {x, x};
    const lz_array zeroed = {0};
    const char *absent = NULL;
    assert_fails(lz_expr("pair", pair[1]), LZ_ERROR_ARGUMENT, "write LZ_AS(\"name\", pair[1])");
    assert_fails(lz_expr("x", x, 2.5), LZ_ERROR_ARGUMENT, "'2.5' is not a plain identifier");
    assert_fails(lz_expr("x", x, LZ_AS("x", 1)), LZ_ERROR_ARGUMENT, "two inputs are named 'x'");
    assert_fails(lz_expr(absent, x), LZ_ERROR_ARGUMENT, "NULL");
    assert_fails(lz_expr("zeroed", zeroed), LZ_ERROR_HANDLE, "zeroed");
    assert_fails(lz_expr("x + zeroed", x, zeroed), LZ_ERROR_HANDLE, "zeroed");
}

static void an_error_passes_through_unchanged(void **state)
{
    (void)state;
    lz_array bad = lz_reshape(x, LZ_SHAPE(2));
    char message[300];
    (void)snprintf(message, sizeof message, "%s", lz_last_error());
    assert_int_equal(lz_status_of(lz_expr("x + bad", x, bad)), LZ_ERROR_SHAPE);
    assert_string_equal(lz_last_error(), message);
}

static void it_needs_a_scope_and_one_context(void **state)
{
    (void)state;
    lz_array kept = lz_keep(x);
    lz_leave(scope);
    assert_fails(lz_expr("1"), LZ_ERROR_SCOPE, "lz_enter");
    assert_fails(lz_expr("kept + 1", kept), LZ_ERROR_SCOPE, "lz_enter");
    scope = lz_enter(cx);

    lz_options options = LZ_OPTIONS_INIT;
    options.device = "none";
    lz_context *other = lz_open(&options);
    lz_enter(other);
    lz_array foreign = lz_expr("ones(3)");
    assert_ptr_equal(lz_context_of(foreign), other);
    assert_ptr_equal(lz_context_of(lz_expr("kept + ones(3, int8)", kept)), cx);
    assert_fails(lz_expr("kept + foreign", kept, foreign), LZ_ERROR_HANDLE, "different contexts");
    lz_close(other);
    assert_fails(lz_expr("foreign", foreign), LZ_ERROR_HANDLE, "closed");
    lz_drop(kept);
}

static void only_results_keep_memory(void **state)
{
    (void)state;
    uint64_t before = lz_counter_value(cx, LZ_DEVICE_BYTES);
    assert_floats(lz_expr("table = float32([1] * 250); x", x), 1, 2, 3);
    assert_int_equal(lz_counter_value(cx, LZ_DEVICE_BYTES), before);
}

static void apply_gives_several_results(void **state)
{
    (void)state;
    lz_program *program = lz_parse("s = x + k; d = x - k; s * d", NULL);
    lz_binding inputs[] = {LZ_AS("x", x), LZ_AS("k", 2.0), LZ_AS("unused", 0)};
    const char *names[] = {"d", NULL, "s"};
    lz_array results[3];
    assert_int_equal(lz_apply(cx, program, 3, inputs, 3, names, results, NULL), LZ_OK);
    lz_program_free(program);
    uint64_t before = lz_counter_value(cx, LZ_KERNEL_LAUNCHES);
    assert_int_equal(lz_eval_all(3, results), LZ_OK);
    assert_floats(results[0], -1, 0, 1);
    assert_floats(results[1], -3, 0, 5);
    assert_floats(results[2], 3, 4, 5);
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES) - before, 1);
}

static void diagnostics_give_the_place(void **state)
{
    (void)state;
    const char file[] = "a = 1\nb = a + c)";
    lz_diagnostic where = LZ_DIAGNOSTIC_INIT;
    assert_null(lz_parse(file, &where));
    assert_true(where.line == 2 && where.column == 10 && lz_last_status() == LZ_ERROR_PROGRAM);

    lz_program *program = lz_parse_source("blur.lz", file, strlen(file) - 1, &where);
    assert_int_equal(where.line, 0);
    lz_array results[2];
    assert_int_equal(lz_apply(cx, program, 0, NULL, 2, NULL, results, &where), LZ_ERROR_PROGRAM);
    assert_true(where.line == 2 && where.column == 9);
    assert_fails(results[1], LZ_ERROR_PROGRAM, ": blur.lz:2:9: 'c' is not defined");
    assert_int_equal(lz_apply(NULL, program, 0, NULL, 1, NULL, results, NULL), LZ_ERROR_HANDLE);
    assert_int_equal(lz_apply(cx, program, 1, NULL, 1, NULL, results, NULL), LZ_ERROR_ARGUMENT);
    lz_program_free(program);

    assert_int_equal(lz_apply(cx, NULL, 0, NULL, 1, NULL, results, &where), LZ_ERROR_ARGUMENT);
    assert_int_equal(where.line, 0);
    lz_diagnostic too_small = {sizeof(size_t), 7, 7};
    assert_null(lz_parse(NULL, &too_small));
    assert_int_equal(too_small.line, 7);
}

static void a_program_describes_itself(void **state)
{
    (void)state;
    lz_program *program = lz_parse("x: uint8[n, 3]\nt = f(k) * e * n; u[0] = t; t = k", NULL);
    assert_int_equal(lz_program_input_count(program), 3);
    assert_string_equal(lz_program_input_name(program, 0), "x");
    assert_string_equal(lz_program_input_name(program, 1), "k");
    assert_string_equal(lz_program_input_name(program, 2), "u");
    assert_null(lz_program_input_name(program, 3));

    lz_shape shape = lz_program_input_shape(program, 0);
    assert_true(shape.rank == 2 && shape.extents[0] == -1 && shape.extents[1] == 3);
    assert_int_equal(lz_program_input_dtype(program, 0), LZ_UINT8);
    assert_string_equal(lz_program_input_extent_name(program, 0, 0), "n");
    assert_null(lz_program_input_extent_name(program, 0, 1));
    assert_int_equal(lz_program_input_dtype(program, 1), LZ_NO_DTYPE);
    assert_int_equal(lz_program_input_shape(program, 1).rank, -1);

    assert_true(lz_program_reads(program, "e") && lz_program_reads(program, "n"));
    assert_false(lz_program_reads(program, "t") || lz_program_reads(program, "pi"));
    assert_int_equal(lz_program_output_count(program), 2);
    assert_string_equal(lz_program_output_name(program, 1), "u");
    lz_program_free(program);
    assert_int_equal(lz_program_input_count(NULL) + lz_program_output_count(NULL), 0);
}

static bool is_remembered(const shared_program *held, const char *code)
{
    shared_program *found = recent_acquire(cx, &(reporter){0}, code);
    bool same = found == held;
    recent_release(found);
    return same;
}

/* Runs 300 different texts, and returns whether each was right. */
static bool run_many_texts(const char *between)
{
    bool right = true;
    for (int n = 0; n < 300; n++) {
        char code[32];
        (void)snprintf(code, sizeof code, "zeros(%d, bool)", n);
        right = right && lz_size(lz_expr(code)) == n && lz_status_of(lz_expr(between)) == LZ_OK;
    }
    return right;
}

static void recent_texts_are_parsed_once(void **state)
{
    (void)state;
    char code[] = "1 + 1";
    shared_program *held = recent_acquire(cx, &(reporter){0}, code);
    assert_true(run_many_texts(code));
    assert_true(is_remembered(held, "1 + 1"));
    code[4] = '2';
    assert_false(is_remembered(held, code));
    assert_true(run_many_texts(code));
    assert_false(is_remembered(held, "1 + 1"));
    recent_release(held);
}

static void *run_on_thread(void *right)
{
    lz_scope own = lz_enter(cx);
    *(bool *)right = run_many_texts("1 + 1");
    lz_leave(own);
    return NULL;
}

static void threads_share_the_recent_texts(void **state)
{
    (void)state;
    pthread_t threads[4];
    bool right[4];
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_on_thread, &right[i]), 0);
    for (size_t i = 0; i < 4; i++)
        assert_true(pthread_join(threads[i], NULL) == 0 && right[i]);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter, leave)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(identifiers_name_themselves),       TEST(commas_and_quotes_do_not_confuse_the_names),
        TEST(arguments_are_evaluated_once),      TEST(it_nests_and_fuses_with_c_calls),
        TEST(errors_have_both_places),           TEST(wrong_arguments_are_errors),
        TEST(an_error_passes_through_unchanged), TEST(it_needs_a_scope_and_one_context),
        TEST(only_results_keep_memory),          TEST(apply_gives_several_results),
        TEST(diagnostics_give_the_place),        TEST(a_program_describes_itself),
        TEST(recent_texts_are_parsed_once),      TEST(threads_share_the_recent_texts),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
