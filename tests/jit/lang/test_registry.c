/* Functions that a library adds to the language. */
#include "lazuli/extend.h"
#include "tests/helpers/support.h"

static struct {
    lz_argument_kind kinds[8];
    double weight;
    int mode;
    bool flip;
    lz_shape size;
    lz_dtype dtype;
    char label[16];
    int64_t count;
} seen;

static const char probe_signature[] = "image.filters.probe(x, weight|w=-0.25, size=None, *, "
                                      "mode='edge', flip=False, dtype=None, label='', count=12)";

static void probe(lz_invocation *in, void *data)
{
    for (int i = 0; i < 8; i++)
        seen.kinds[i] = lz_argument_kind_of(in, i);
    lz_array x = lz_argument_array(in, 0);
    seen.weight = lz_argument_real(in, 1);
    seen.size.rank = 0;
    if (seen.kinds[2] != LZ_ARGUMENT_NONE)
        seen.size = lz_argument_integers(in, 2);
    seen.mode = lz_argument_choice(in, 3, (const char *[]){"wrap", "edge", NULL});
    seen.flip = lz_argument_bool(in, 4);
    seen.dtype = lz_argument_dtype(in, 5);
    strncpy(seen.label, lz_argument_string(in, 6), sizeof seen.label - 1);
    seen.count = lz_argument_integer(in, 7);
    assert_ptr_equal(data, &seen);
    assert_ptr_equal(lz_invocation_context(in), cx);
    if (lz_invocation_status(in) == LZ_OK)
        lz_return(in, x);
}

/* The items of a sequence, last first. */
static void reverse(lz_invocation *in, void *data __attribute__((unused)))
{
    lz_array items[4];
    size_t count = lz_argument_length(in, 0);
    if (count > 4)
        lz_invocation_fail(in, LZ_ERROR_LIMIT, "four at most");
    for (size_t i = 0; i < count && i < 4; i++)
        items[i] = lz_argument_array(in, lz_argument_item(in, 0, count - 1 - i));
    lz_return_tuple(in, count, items);
}

static void subtract(lz_invocation *in, void *data __attribute__((unused)))
{
    lz_operand a = lz_argument_operand(in, 0), b = lz_argument_operand(in, 1);
    lz_return(in, lz_sub_at(lz_invocation_site(in), a, b));
}

static void idle(lz_invocation *in __attribute__((unused)), void *data __attribute__((unused)))
{
}

TEST(arguments_arrive_by_position_name_and_default)
{
    lz_array x = placeholder(LZ_FLOAT32, LZ_SHAPE(4));
    assert_ok(lz_register_function(cx, probe_signature, probe, &seen));
    assert_true(lz_has_function(cx, "image.filters.probe") && !lz_has_function(cx, "image"));
    assert_live(lz_expr("image.filters.probe(x)", x));
    assert_true(seen.weight == -0.25 && seen.mode == 1 && !seen.flip && seen.count == 12);
    assert_true(seen.dtype == LZ_NO_DTYPE && seen.label[0] == '\0' && seen.size.rank == 0);
    assert_live(lz_expr("image.filters.probe(x, size=(3, 5), w=2, mode='wrap', flip=True, "
                        "dtype=int8, label='left', count=x.size)",
                        x));
    assert_true(seen.weight == 2 && seen.mode == 0 && seen.flip && seen.count == 4);
    assert_true(seen.dtype == LZ_INT8 && seen.size.rank == 2 && seen.size.extents[1] == 5);
    assert_string_equal(seen.label, "left");
    const lz_argument_kind kinds[] = {LZ_ARGUMENT_ARRAY,  LZ_ARGUMENT_NUMBER, LZ_ARGUMENT_SEQUENCE,
                                      LZ_ARGUMENT_STRING, LZ_ARGUMENT_NUMBER, LZ_ARGUMENT_DTYPE};
    assert_memory_equal(seen.kinds, kinds, sizeof kinds);
}

TEST(mistakes_name_the_function_and_the_parameter)
{
    lz_array x = placeholder(LZ_FLOAT32, LZ_SHAPE(4));
    assert_ok(lz_register_function(cx, probe_signature, probe, &seen));
    assert_ok(lz_register_function(cx, "reverse(parts)", reverse, NULL));
    assert_ok(lz_register_function(cx, "minus(a, b)", subtract, NULL));
    assert_ok(lz_register_function(cx, "idle()", idle, NULL));
    const struct {
        const char *text;
        lz_status status;
        const char *part;
    } cases[] = {
        {"image.filters.probe(x, 'a')", LZ_ERROR_PROGRAM, "probe: weight must be a single number"},
        {"image.filters.probe(x, mode='up')", LZ_ERROR_PROGRAM, "mode must be 'wrap' or 'edge'"},
        {"image.filters.probe(x, label=3)", LZ_ERROR_PROGRAM, "label must be a string"},
        {"image.filters.probe(x, 1, 2, 'edge')", LZ_ERROR_PROGRAM, "too many arguments"},
        {"image.filters.probe(x, flop=1)", LZ_ERROR_PROGRAM, "did you mean 'flip'?"},
        {"image.filters.prove(x)", LZ_ERROR_PROGRAM, "did you mean 'image.filters.probe'?"},
        {"imagge.filters.probe(x)", LZ_ERROR_PROGRAM, "did you mean 'image'?"},
        {"reverze([x])", LZ_ERROR_PROGRAM, "did you mean 'reverse'?"},
        {"x.reverse()", LZ_ERROR_PROGRAM, "write reverse(x)"},
        {"reverse(x)", LZ_ERROR_PROGRAM, "parts must be a tuple or a list"},
        {"reverse([x, 'a'])", LZ_ERROR_PROGRAM, "parts[1] must be"},
        {"reverse([x] * 5)", LZ_ERROR_LIMIT, "reverse: four at most"},
        {"1 + minus(x, x[1:])", LZ_ERROR_SHAPE, "line 1, column 5"},
        {"idle()", LZ_ERROR_ARGUMENT, "returned nothing"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_carries(lz_expr(cases[i].text, x), cases[i].status, cases[i].part);
}

TEST(results_operators_and_precedence)
{
    lz_array a = ints(10, 20), b = ints(1, 2);
    assert_ok(lz_register_function(cx, "reverse(parts)", reverse, NULL));
    assert_holds(lz_expr("p, q = reverse((a, b)); p - q", a, b), -9, -18);
    assert_ok(lz_register_function(cx, "matmul(a, b)", subtract, NULL));
    assert_holds(lz_expr("a @ b", a, b), 9, 18);
    assert_holds(lz_expr("a @= b; a", a, b), 9, 18);
    assert_int_equal(lz_dtype_of(lz_expr("a * 2 @ 0.5", a)), LZ_FLOAT64);

    /* A name can be a function and a module, and hides a built-in everywhere but behind np. */
    assert_ok(lz_register_function(cx, "add(a, b)", subtract, NULL));
    assert_ok(lz_register_function(cx, "add.again(a, b)", subtract, NULL));
    assert_holds(lz_expr("add(a, b)", a, b), 9, 18);
    assert_holds(lz_expr("add.again(a, b)", a, b), 9, 18);
    assert_holds(lz_expr("np.add(a, b)", a, b), 11, 22);
    assert_holds(lz_expr("matmul", LZ_AS("matmul", b)), 1, 2);
}

TEST(only_a_name_with_the_prefix_is_found_behind_np)
{
    lz_array a = ints(10, 20), b = ints(1, 2);
    assert_ok(lz_register_function(cx, "kaiser_window(a, b)", subtract, NULL));
    assert_carries(lz_expr("np.kaiser_window(a, b)", a, b), LZ_ERROR_PROGRAM,
                   "write 'kaiser_window'");
    assert_ok(lz_register_function(cx, "np.ma.subtract(a, b)", subtract, NULL));
    assert_holds(lz_expr("m = np.ma; m.subtract(a, b)", a, b), 9, 18);

    assert_ok(lz_register_function(cx, "add.accumulate(a, b)", subtract, NULL));
    assert_ok(lz_register_function(cx, "np.add(a, b)", subtract, NULL));
    assert_holds(lz_expr("add.accumulate(a, b)", a, b), 9, 18);
    assert_holds(lz_expr("int32(np.add.accumulate(np.add(a, b)))", a, b), 11, 33);
}

TEST(a_module_is_no_input)
{
    lz_program *program = lz_parse("fft.fft(x) + y.sum() + z.T + linalg.a.b(w) @ v", NULL);
    const char *wanted[] = {"x", "y", "z", "w", "v"};
    assert_int_equal(lz_program_input_count(program), COUNT_OF(wanted));
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_string_equal(lz_program_input_name(program, i), wanted[i]);
    lz_program_free(program);
}

TEST(signatures_are_checked)
{
    const char *wrong[] = {
        "",       "f",     "f(",          "f(a,b)",        "f(a) ",        "1f(a)",
        "f.(a)",  "f(a=)", "f(a=b)",      "f(a='x)",       "f(a=1.2.3)",   "f(*)",
        "f(a, )", "f(a|)", "f(a=(1, 2))", "f(*, a, *, b)", "f(a=Nonesuch)"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_fails(lz_register_function(cx, wrong[i], idle, NULL), LZ_ERROR_ARGUMENT,
                     "goes wrong");
    assert_fails(lz_register_function(cx, "f(a)", NULL, NULL), LZ_ERROR_ARGUMENT, "NULL");
    assert_false(lz_has_function(cx, "f"));
    assert_ok(lz_register_function(cx, "f(*, a=1e-3, b=-7)", idle, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITHOUT_DEVICE(arguments_arrive_by_position_name_and_default),
        WITHOUT_DEVICE(mistakes_name_the_function_and_the_parameter),
        ON_DEVICE(results_operators_and_precedence),
        ON_DEVICE(only_a_name_with_the_prefix_is_found_behind_np),
        WITHOUT_DEVICE(a_module_is_no_input),
        WITHOUT_DEVICE(signatures_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
