/* What recordings say, and that they give each device the kernels that the program itself would.
 * Given a .lz file, this checks each of its graphs instead: tests/runtime/record/test_recording.py
 * does. */
#include "tests/helpers/support_replay.h"

#include "jit/ir/expression.h"
#include "jit/lang/builtin.h"

#define floats(...) lz_placeholder(cx, LZ_FLOAT32, LZ_SHAPE(__VA_ARGS__))

static void says(const char *recording, const char *part)
{
    if (!strstr(recording, part))
        fail_msg("\"%s\" is not in:\n%s", part, recording);
}

static size_t graph_count(const char *recording)
{
    lz_program *parsed = lz_parse(recording, NULL);
    size_t count = lz_program_graph_count(parsed);
    lz_program_free(parsed);
    return count;
}

/* The expression must be recorded as `recorded`, or as it is if that is NULL. */
static void expression_check(const char *inputs, const char *expression, const char *recorded)
{
    text program = {0}, wanted = {0};
    text_print(&program, "%s\n%s", inputs, expression);
    text_print(&wanted, "\ny0 = %s\n", recorded ? recorded : expression);
    says(round_trip_of(text_string(&program)), text_string(&wanted));
    text_free(&program);
    text_free(&wanted);
}

TEST(numpys_spellings_come_back_as_they_went_in)
{
    static const char *const expressions[] = {
        "-(x0 + x1) * x0 - (x1 - x0) / x1",
        "(x0 ** x1) ** (-x0)",
        "where((x0 < x1) & ~isnan(x0), clip(x0, x1, x0), hypot(x0, x1))",
        "(x0 < x1) == (x1 < x0)",
        "int16(x0) >> int16(x1)",
        "x0[1:-1, 2:] + x1[:-2, :-2]",
        "x0[::-1, 1::3].T",
        "x0[-2]",
        "x0[:, 3][:, None]",
        "x0[-2:1:-2].ravel()",
        "x0.reshape(2, 4, 12).transpose(1, 0, 2)",
        "expand_dims(x0, (1,))",
        "broadcast_to(x0, (3, 8, 12))",
        "roll(x0, -2, axis=1) + roll(x1, (1, 2), axis=(0, 1))",
        "pad(x0, [(1, 2), (0, 0)], mode=\"reflect\")",
        "x0 / sum(x0, axis=1, keepdims=True)",
        "max(x0, axis=0) + min(x1)",
        "any(x0 < x1, axis=1)",
        "prod(int8(x0), dtype=int8)",
        "argmin(x0, axis=0)",
        "argmax(x0)",
        "cumsum(x0, axis=0) - cummax(x1, axis=1)",
        "take(x0, int64(x1[0]), axis=0)",
        "take_along_axis(x0, int64(x1), axis=1)",
        "x0[0][int64(x1[1])]",
        "sort(x0, descending=True)",
        "argsort(x0)",
        "top_k(x0, 3)[0]",
        "top_k(x0, 3, mode=\"smallest\")[1]",
        "searchsorted(x0[0], x1, side=\"right\")",
        "scatter_add(x0, int64(x1[0]), x1, axis=1)",
    };
    for (size_t i = 0; i < COUNT_OF(expressions); i++)
        expression_check("x0: float32[8, 12]; x1: float32[8, 12]", expressions[i], NULL);
}

TEST(primitives_say_the_rest)
{
    const char *x = "x: float32[8, 8]";
    expression_check(x, "diagonal(x)",
                     "lz.view(x0, (8,), start=(0, 0), axes=[(0, 1)], steps=(1,))");
    expression_check(x, "x ** 0", "broadcast_to(lz.constant(1, float32), (8, 8))");
    says(round_trip_of("x: float32[8, 8]; var(x, axis=0)"), "lz.reduce(\"moments\", [");
    says(round_trip_of("random.bits(9, key=12345)"), "lz.philox(uint64(lz.iota(9, int64))");
    says(round_trip_of("lz.graph(math='fast'); linspace(0, 1, 9)"), "lz.rounded_product(");
    says(round_trip_of("x: int8[9]; concatenate([x + 1, x] * 40)"), "t2[9:18] = x0");
    says(round_trip_of("x: int8[9]; lz.update(x, x[:2] + 1, [3], [[0]], [1], in_place=True)"),
         ", in_place=True)");
    says(round_trip_of("x: int8[9]; x[1:-1] = -x[2:]"), "y0 = x0\ny0[1:-1] = -x0[2:]\n");
}

TEST(every_internal_row_of_a_graph_has_a_primitive)
{
    for (op_id op = 0; op < OP_COUNT; op++) {
        text name = {0};
        text_print(&name, "lz.%s", op_table[op].name);
        bool only_planned = op == OP_EXPONENT || op == OP_SCALE || op == OP_ANCHOR;
        if (op_table[op].internal && op != OP_CAST && !only_planned)
            assert_int_equal(builtin_named(span_of(text_string(&name))).kind, VALUE_FUNCTION);
        text_free(&name);
    }
}

TEST(scalars_are_inputs_and_stay_apart)
{
    const char *recording = round_trip_of("x: float32[9]; k = float32(777); x * 777 + 777 + k * k");
    says(recording, "k0: scalar[float32]; k1: scalar[float32]; k2: scalar[float32]\n"
                    "y0 = x0 * k0 + k1 + k2 * k2\n");
    says(round_trip_of("k: float32[]; -k"), "x0: float32[()]\n");
    says(round_trip_of("float16(2)"), "k0: scalar[float16]\nevaluate(k0)\n");
}

TEST(fixed_kernels_are_chosen_by_the_replaying_device)
{
    static const char *const types[] = {"bool",    "uint8", "float16",   "bfloat16",
                                        "float32", "int64", "complex128"};
    static const char *const programs[] = {
        "sort(x)",
        "evaluate(sort(x), argsort(x) + 1)",
        "o = argsort(x); s = sort(x); evaluate(o); evaluate(s)",
        "top_k(x.reshape(2, -1), 5)[0]",
        "scatter(x, i, x, 0)",
        "scatter_add(x, i, x[::-1], 0).astype(complex128)",
        "scatter_add(x[:16], i, True, 0)",
        "y = x.reshape(-1, 2).T; y[:, i] += y[0, 0]; y",
        "x[x != 0] = x[1]; x[i > 0]",
        "unique(i, return_inverse=True)[1]",
        "bincount(i)",
        "bincount(i > 0)",
        "repeat(x[:9], i[:9])",
    };
    for (size_t n = 0; n < 2 * COUNT_OF(types) * COUNT_OF(programs); n++) {
        size_t type = n / 2 % COUNT_OF(types), number = n / 2 / COUNT_OF(types);
        text program = {0};
        text_print(&program, "lz.graph(math='%s'); x: %s[100000]; i: int32[100000]; %s",
                   n % 2 ? "fast" : "default", types[type], programs[number]);
        round_trip_of(text_string(&program));
        text_free(&program);
    }
}

static void solver_run(const void *data)
{
    (void)data;
    lz_array u = floats(1000), v = floats(1000);
    for (int round = 0; round < 6; round++) {
        lz_scope scope = lz_enter(cx);
        lz_set(&u, lz_add(u, lz_mul(v, 0.1 * round)));
        lz_set(&v, lz_sin(u));
        assert_ok(lz_eval(lz_sum(v)));
        assert_ok(lz_leave(scope));
    }
}

TEST(kept_values_are_stored_as_in_the_program)
{
    const char *recording = round_trip(solver_run, NULL, LZ_MATH_FAST);
    says(recording, "evaluate(y0, keep=[t0, t1])\n");
    says(recording, "math=\"fast\")  # ");
    says(recording, "test_replay.c:");
    assert_int_equal(graph_count(recording), 1);
}

static void held_use(const void *data)
{
    (void)data;
    lz_array x = floats(300, 300), order = lz_hold(lz_argsort(x, -1, LZ_ASCENDING));
    assert_ok(lz_eval(lz_add(order, 1)));
    assert_ok(lz_eval(lz_negative(order)));
}

TEST(a_held_value_that_gets_stored_counts_as_kept)
{
    says(round_trip(held_use, NULL, LZ_MATH_DEFAULT),
         "t0 = argsort(x0)\ny0 = t0 + k0\nevaluate(y0, keep=[t0])");
}

static void sums_use(const void *data)
{
    (void)data;
    lz_array x = floats(100000, 100), lengths = lz_sum(lz_square(floats(100000, 3)), 1);
    assert_ok(lz_eval(lz_sqrt(lz_mean(x, 1)), lz_max(lz_var(x, 0)), lz_max(lengths)));
    assert_ok(lz_eval(lengths, lz_var(x, 1), lz_negative(lz_cumsum(x, 0))));
}

TEST(sums_are_kept_or_serial_as_in_the_program)
{
    says(round_trip(sums_use, NULL, LZ_MATH_DEFAULT), "], serial=[t");
}

static void slices_write(const void *data)
{
    lz_scope scope = lz_enter(cx);
    lz_array u = floats(1000);
    lz_array next = lz_escape(scope, lz_expr("u = u.reshape(10, 100); u[3] = 1.0", u));
    if (!*(const bool *)data)
        lz_escape(scope, u);
    assert_ok(lz_leave(scope));
    assert_ok(lz_eval(next));
}

TEST(a_buffer_that_nobody_holds_is_written_in_place)
{
    says(round_trip(slices_write, &(bool){true}, LZ_MATH_DEFAULT), "evaluate(y0, spare=[x0])\n");
    says(round_trip(slices_write, &(bool){false}, LZ_MATH_DEFAULT), "evaluate(y0)\n");
}

static void window_write(const void *data)
{
    (void)data;
    lz_scope scope = lz_enter(cx);
    lz_array start = lz_scalar(cx, LZ_INT32, 3);
    lz_array next = lz_escape(scope, lz_assign(floats(1000), 1, LZ_WINDOW(start, 2)));
    assert_ok(lz_leave(scope));
    assert_ok(lz_eval(next));
}

TEST(so_is_one_whose_window_starts_at_an_array)
{
    says(round_trip(window_write, NULL, LZ_MATH_DEFAULT), "evaluate(y0, spare=[x0])\n");
}

static void sorting_loop_run(const void *data)
{
    (void)data;
    lz_array u = floats(1 << 20);
    for (int round = 0; round < 1500; round++) {
        lz_scope scope = lz_enter(cx);
        lz_set(&u, lz_expr("sin(sort(u))", u));
        assert_ok(lz_leave(scope));
    }
    assert_ok(lz_eval(u));
}

TEST(a_loop_is_cut_at_the_same_rounds_on_every_device)
{
    assert_true(graph_count(round_trip(sorting_loop_run, NULL, LZ_MATH_DEFAULT)) > 1);
}

TEST(what_was_evaluated_before_leaves_no_trace)
{
    round_trip_of("x: float32[99]; z: float32[99]; a = sin(cos(tan(exp(x))))\n"
                  "y = -a / log(sqrt(z)); evaluate(a); evaluate(a, sum(y), y[1:])");
}

static void chain_build(const void *data)
{
    (void)data;
    lz_array x = floats(99), y = x;
    for (int i = 0; i < 100000; i++)
        y = i % 3 ? lz_add(y, x) : lz_sin(y);
    assert_ok(lz_eval(y));
}

TEST(a_long_chain_takes_short_lines)
{
    const char *path = scratch_path("chain.lz");
    cx = recording_context(path, LZ_MATH_DEFAULT);
    lz_enter(cx);
    chain_build(NULL);
    const char *recording = file_text(path);
    assert_in_range(strlen(recording), 400000, 800000);
    for (const char *line = strstr(recording, "\nx0"); line[1]; line = strchr(line + 1, '\n'))
        assert_in_range(strcspn(line + 1, "\n"), 1, 100);
    lz_close(cx);
}

static const char *name_of_third(void *state, const ir_instruction *in)
{
    return in->position == 2 ? state : NULL;
}

static void brief_check(lz_array y, const char *name, size_t limit, const char *wanted)
{
    text line = {0};
    const ir_function *f = function_of(1, &y);
    expression_write(&line, f->results.items[0], name_of_third, (void *)name, limit);
    ir_release(f);
    assert_string_equal(text_string(&line), wanted);
    text_free(&line);
}

TEST(a_brief_expression_stops_at_names_and_at_its_limit)
{
    lz_array x = placeholder(LZ_FLOAT32, LZ_SHAPE(9)), y = lz_expr("sum(exp(x) * 2) + 1", x);
    brief_check(y, NULL, 80, "sum(exp(x0) * k2) + k6");
    brief_check(y, "scale", 80, "sum(exp(x0) * scale) + k6");
    brief_check(y, NULL, 10, "sum(exp...");
    for (int i = 0; i < 200; i++)
        y = lz_add(y, y);
    brief_check(y, NULL, 25, "sum(exp(x0) * k2) + k6...");
}

TEST(each_graph_of_a_file_comes_back)
{
    lz_program *file = lz_parse(file_text(*state), NULL);
    assert_non_null(file);
    for (size_t i = 0; i < lz_program_graph_count(file); i++) {
        const lz_program *next = lz_program_graph(file, i);
        /* A size that depends on data is made up here, and may not fit the rest. */
        cx = recording_context(NULL, LZ_MATH_DEFAULT);
        lz_enter(cx);
        lz_status status = graph_try(next);
        lz_close(cx);
        if (status == LZ_ERROR_SHAPE || status == LZ_ERROR_INDEX)
            continue;
        print_message("line %zu\n", lz_program_line(next));
        round_trip(graph_rehearse, next, lz_program_math(next, LZ_MATH_DEFAULT));
    }
    lz_program_free(file);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest of_file[] = {
        cmocka_unit_test_prestate(each_graph_of_a_file_comes_back, arguments[count - 1])};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numpys_spellings_come_back_as_they_went_in),
        cmocka_unit_test(primitives_say_the_rest),
        cmocka_unit_test(every_internal_row_of_a_graph_has_a_primitive),
        cmocka_unit_test(scalars_are_inputs_and_stay_apart),
        cmocka_unit_test(fixed_kernels_are_chosen_by_the_replaying_device),
        cmocka_unit_test(kept_values_are_stored_as_in_the_program),
        cmocka_unit_test(a_held_value_that_gets_stored_counts_as_kept),
        cmocka_unit_test(sums_are_kept_or_serial_as_in_the_program),
        cmocka_unit_test(a_buffer_that_nobody_holds_is_written_in_place),
        cmocka_unit_test(so_is_one_whose_window_starts_at_an_array),
        cmocka_unit_test(a_loop_is_cut_at_the_same_rounds_on_every_device),
        cmocka_unit_test(what_was_evaluated_before_leaves_no_trace),
        cmocka_unit_test(a_long_chain_takes_short_lines),
        WITHOUT_DEVICE(a_brief_expression_stops_at_names_and_at_its_limit),
    };
    return count > 1 ? cmocka_run_group_tests(of_file, NULL, NULL)
                     : cmocka_run_group_tests(tests, NULL, NULL);
}
