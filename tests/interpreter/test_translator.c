/* The translator and the machine, against the driver's compiler. */
#include "interpreter/bytecode.h"
#include "tests/helpers/support.h"

#include <stdio.h>

enum {
    RESULTS = 80
};

static void context_reopen(const char *tier, const char *form)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.tier = tier;
    options.kernel_form = form;
    lz_close(cx);
    cx = lz_open(&options);
    lz_enter(cx);
}

static void corners_run(const char *tier, const char *form, int64_t *results)
{
    static char source[1 << 14];
    FILE *file = fopen("tests/interpreter/language.cl", "r");
    assert_non_null(file);
    assert_in_range(fread(source, 1, sizeof source, file), 1, sizeof source - 1);
    fclose(file);
    context_reopen(tier, form);
    lz_kernel corners = LZ_KERNEL_INIT;
    corners.name = "corners";
    corners.source = source;
    corners.work = (lz_work){{4}, {2}};
    lz_array out = lz_launch(&corners, LZ_INT64, LZ_SHAPE(RESULTS), counting(10), 2.5);
    assert_ok(lz_read(out, results, RESULTS * sizeof *results));
}

TEST(the_language_means_what_it_does_to_the_driver)
{
    int64_t want[RESULTS], got[RESULTS];
    corners_run("compiled", "cpu", want);
    assert_int_equal(want[0], 1245);
    for (int gpu = 0; gpu < 2; gpu++) {
        corners_run("interpreted", gpu ? "gpu" : "cpu", got);
        assert_int_equal(programs_made(), 0);
        for (int i = 0; i < RESULTS; i++)
            if (got[i] != want[i])
                fail_msg("result %d is %lld, not %lld", i, (long long)got[i], (long long)want[i]);
    }
}

static bytecode *body_translate(const char *body, error **failure)
{
    text source = {0};
    text_print(&source, "kernel void k(global float *out)\n{\n%s\n}\n", body);
    bytecode *code = bytecode_translate(text_string(&source), "k", &(device_limits){0}, failure);
    text_free(&source);
    return code;
}

static void refusal_expect(const char *body, const char *cause)
{
    error *failure = NULL;
    assert_null(body_translate(body, &failure));
    assert_fails(error_report(failure), LZ_ERROR_UNSUPPORTED, cause);
}

TEST(what_the_machine_lacks_is_refused_by_name)
{
    refusal_expect("*out = ldexp(*out, 2);", "a call of 'ldexp'");
    refusal_expect("again: goto again;", "'again'");
    refusal_expect("asm(\"mma.sync\" : \"=f\"(*out));", "the PTX \"mma.sync\"");
    refusal_expect("*out = convert_int_rtp(*out);", "'convert_int_rtp'");
    refusal_expect("double d = *out;", "doubles on this device");
    refusal_expect("k(out);", "'k', which calls itself");
    refusal_expect("struct __attribute__((packed)) { char a; int b; } s;", "packed or aligned");
    refusal_expect("#include \"other.h\"", "#include");
    refusal_expect("#define out out + 1\n*out = 0;", "'out', which names itself");
    refusal_expect("float huge[1 << 30];", "an object of more than");
    refusal_expect("if (out) {", "never closed");
}

TEST(deep_nesting_is_refused_before_the_stack_runs_out)
{
    static const char *const pairs[][2] = {{"(", ")"}, {"{", "}"}, {"-~", ""}, {"1 ? 1 : ", ""}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        text body = {0};
        for (int k = 0; k < 200001; k++)
            text_put(&body, k == 100000 ? "1" : pairs[i][k > 100000]);
        refusal_expect(text_string(&body), "nested more than");
        text_free(&body);
    }
}

TEST(a_built_in_at_another_width_is_not_exact)
{
    error *failure = NULL;
    bytecode *wide = body_translate("vstore8(cbrt(vload8(0, out)), 0, out);", &failure);
    bytecode *narrow = body_translate("*out = cbrt(*out);", &failure);
    assert_true(wide->is_exact);
    assert_false(narrow->is_exact);
    free(wide);
    free(narrow);
}

/* The machine is built first, for the real device. It does shuffles, votes and waits itself. */
TEST(kernels_for_nvidia_run_on_any_device)
{
    enum {
        LENGTH = 40000
    };
    static int32_t got[LENGTH];
    context_reopen("interpreted", "gpu");
    assert_holds(lz_add(ints(1), 1), 2);
    limits_of(cx)->inline_ptx = true;
    lz_array x = counting(LENGTH);
    uint64_t before = lz_counter_value(cx, LZ_KERNEL_LAUNCHES);
    assert_holds(lz_expr("sum(x, dtype=int32, keepdims=True)", x), LENGTH / 2 * (LENGTH - 1));
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), before + 1);
    assert_ok(lz_read(lz_expr("cumsum(sort(x * 7 % 40000), dtype=int32)", x), got, sizeof got));
    for (int i = 0; i < LENGTH; i++)
        assert_int_equal(got[i], i * (i + 1) / 2);
    assert_int_equal(programs_made(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(the_language_means_what_it_does_to_the_driver),
        WITHOUT_DEVICE(what_the_machine_lacks_is_refused_by_name),
        WITHOUT_DEVICE(deep_nesting_is_refused_before_the_stack_runs_out),
        WITHOUT_DEVICE(a_built_in_at_another_width_is_not_exact),
        ON_DEVICE(kernels_for_nvidia_run_on_any_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
