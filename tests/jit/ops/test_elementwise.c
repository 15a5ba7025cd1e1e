/* The elementwise and creation macros as C sees them, and the text that operations become. Values
 * are tested against NumPy in test_elementwise.py. */
#include "codegen/spell.h"
#include "lazuli.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static int context_open(void **state)
{
    lz_context *cx = lz_open(NULL);
    *state = cx;
    lz_enter(cx);
    return cx ? 0 : -1;
}

static int context_close(void **state)
{
    lz_close(*state);
    return 0;
}

static void c_numbers_are_weak(void **state)
{
    lz_array bytes = lz_zeros(*state, LZ_UINT8, LZ_SHAPE(3));
    assert_int_equal(lz_dtype_of(lz_add(bytes, 200ULL)), LZ_UINT8);
    assert_int_equal(lz_dtype_of(lz_mul(0.5F, bytes)), LZ_FLOAT64);
    assert_int_equal(lz_dtype_of(lz_add(bytes, lz_scalar(*state, LZ_INT8, 1))), LZ_INT16);
    assert_int_equal(lz_dtype_of(lz_where(bytes, (bool)true, (bool)false)), LZ_BOOL);
    assert_int_equal(lz_status_of(lz_sin(lz_sub(bytes, -1))), LZ_ERROR_ARGUMENT);
    assert_non_null(strstr(lz_last_error(), "test_elementwise.c:"));
    assert_non_null(strstr(lz_last_error(), "subtract: the number -1 is out of range for uint8"));
}

static void numbers_alone_take_default_types(void **state)
{
    (void)state;
    assert_int_equal(lz_dtype_of(lz_add(1, 2U)), LZ_INT64);
    assert_int_equal(lz_dtype_of(lz_add(UINT64_MAX, 0)), LZ_UINT64);
    assert_int_equal(lz_dtype_of(lz_sin(2)), LZ_FLOAT64);
    assert_int_equal(lz_dtype_of(lz_sin((bool)true)), LZ_FLOAT16);
    assert_int_equal(lz_dtype_of(lz_complex(1, 2)), LZ_COMPLEX128);
    bool less = false;
    assert_int_equal(lz_item_bool(lz_less(-1, UINT64_MAX), &less), LZ_OK);
    assert_true(less);
    int64_t wrapped = 0;
    assert_int_equal(lz_item_int64(lz_astype(300, LZ_UINT8), &wrapped), LZ_OK);
    assert_int_equal(wrapped, 44);
}

static void optional_arguments_have_defaults(void **state)
{
    lz_context *cx = *state;
    lz_array ranges = lz_add(lz_arange(cx, LZ_INT32, 4), lz_arange(cx, LZ_INT32, 10, 14));
    ranges = lz_add(ranges, lz_arange(cx, LZ_INT32, 400, 0, -100));
    ranges = lz_add(ranges, lz_linspace(cx, LZ_INT32, 0, 3000, 4));
    ranges = lz_add(ranges, lz_linspace(cx, LZ_INT32, 0, 40000, 4, false));
    int32_t got[2][4];
    const int32_t want[2][4] = {{410, -11312, 22214, 33116}, {410, 11312, -22214, 33116}};
    lz_array signed_ranges = lz_where(lz_eye(cx, LZ_BOOL, 2, 4, 1), lz_negative(ranges), ranges);
    assert_int_equal(lz_read(signed_ranges, got[0], sizeof got), LZ_OK);
    assert_memory_equal(got, want, sizeof want);
    assert_int_equal(lz_size(lz_eye(cx, LZ_NO_DTYPE, 3)), 9);
    assert_int_equal(lz_size(lz_eye(cx, LZ_NO_DTYPE, 3, 5)), 15);
}

static void bad_arguments_are_errors(void **state)
{
    lz_array x = lz_ones(*state, LZ_FLOAT32, LZ_SHAPE(3)), stale = {0};
    lz_array pair = lz_ones(*state, LZ_FLOAT32, LZ_SHAPE(2));
    lz_operand unknown = {.kind = (lz_operand_kind)99};
    assert_int_equal(lz_status_of(lz_add(x, unknown)), LZ_ERROR_ARGUMENT);
    assert_int_equal(lz_status_of(lz_astype(unknown, LZ_INT8)), LZ_ERROR_ARGUMENT);
    assert_int_equal(lz_status_of(lz_clip(x, 0, stale)), LZ_ERROR_HANDLE);
    assert_int_equal(lz_status_of(lz_zeros_like(stale)), LZ_ERROR_HANDLE);
    assert_int_not_equal(lz_status_of(lz_astype(x, LZ_NO_DTYPE)), LZ_OK);
    assert_int_not_equal(lz_status_of(lz_arange(*state, (lz_dtype)99, 3)), LZ_OK);
    assert_int_not_equal(lz_status_of(lz_eye(NULL, LZ_INT8, 3)), LZ_OK);
    assert_int_equal(lz_status_of(lz_arange(*state, LZ_INT8, x)), LZ_ERROR_TYPE);
    assert_int_equal(lz_status_of(lz_linspace(*state, LZ_NO_DTYPE, x, pair, 3)), LZ_ERROR_SHAPE);
}

static void operation_spell(speller *s, text *out, op_id op, lz_dtype dtype, int width)
{
    const lz_dtype types[] = {dtype, dtype, dtype};
    text_clear(out);
    spell_operation(s, out, op, dtype, types, (const char *[]){"v0", "v1", "v2"}, width);
}

static void plain_operations_stay_plain(void **state)
{
    (void)state;
    speller s = {.gpu_form = true, .inline_ptx = true};
    text out = {0};
    operation_spell(&s, &out, OP_ADD, LZ_FLOAT32, 4);
    assert_string_equal(text_string(&out), "v0 + v1");
    operation_spell(&s, &out, OP_EXP, LZ_FLOAT32, 1);
    assert_string_equal(text_string(&out), "exp(v0)");
    operation_spell(&s, &out, OP_MULTIPLY, LZ_UINT16, 1);
    assert_string_equal(text_string(&out), "(ushort)((uint)v0 * (uint)v1)");
    s.math = LZ_MATH_FAST;
    operation_spell(&s, &out, OP_EXP, LZ_FLOAT32, 4);
    assert_string_equal(text_string(&out), "native_exp(v0)");
    operation_spell(&s, &out, OP_EXP, LZ_FLOAT64, 4);
    assert_string_equal(text_string(&out), "exp(v0)");
    assert_int_equal(s.functions.length, 0);
    /* But for fast mode, a vector goes lane by lane, to get the bits that a scalar would. */
    s.math = LZ_MATH_DEFAULT;
    operation_spell(&s, &out, OP_EXP, LZ_FLOAT32, 4);
    assert_string_equal(text_string(&out), "lz_exp_float4(v0)");
    assert_non_null(strstr(text_string(&s.functions), "exp(a.s3)"));
    text_free(&out);
    speller_free(&s);
}

static void a_function_is_defined_once(void **state)
{
    (void)state;
    speller s = {0};
    text out = {0};
    operation_spell(&s, &out, OP_SIGMOID, LZ_FLOAT32, 8);
    size_t length = s.functions.length;
    assert_non_null(strstr(text_string(&s.functions), "lz_exp_float8(float8 x)"));
    operation_spell(&s, &out, OP_EXP, LZ_FLOAT32, 8);
    assert_string_equal(text_string(&out), "lz_exp_float8(v0)");
    assert_int_equal(s.functions.length, length);
    text_free(&out);
    speller_free(&s);
}

/* A literal with a point or an exponent and no suffix is a double. */
static bool source_has_doubles(const char *source)
{
    for (const char *at = source; *at; at++) {
        if (strncmp(at, "/*", 2) == 0)
            at = strstr(at, "*/");
        if (strncmp(at, "double", 6) == 0 || strncmp(at, "DBL_", 4) == 0)
            return true;
        if (at > source && *at == '.' && strchr("0123456789", at[1])) {
            size_t length = strspn(at, ".0123456789abcdefp+-");
            if (at[length - 1] != 'f')
                return true;
        }
    }
    return false;
}

static void single_precision_never_uses_a_double(void **state)
{
    (void)state;
    const lz_dtype dtypes[] = {LZ_INT64, LZ_FLOAT16, LZ_FLOAT32, LZ_COMPLEX64};
    text out = {0};
    for (int variant = 0; variant < 16; variant++) {
        speller s = {.math = LZ_MATH_STRICT, .gpu_form = variant & 4};
        lz_dtype dtype = dtypes[variant & 3];
        for (int op = 0; op < OP_COUNT; op++) {
            if (!op_table[op].spellings[dtype_kind_of(dtype)])
                continue;
            operation_spell(&s, &out, (op_id)op, dtype, variant & 8 ? 4 : 1);
            assert_false(source_has_doubles(text_string(&out)));
        }
        assert_false(source_has_doubles(text_string(&s.functions)));
        speller_free(&s);
    }
    assert_true(source_has_doubles("x * 0.5 + 1.0f"));
    text_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c_numbers_are_weak),
        cmocka_unit_test(numbers_alone_take_default_types),
        cmocka_unit_test(optional_arguments_have_defaults),
        cmocka_unit_test(bad_arguments_are_errors),
        cmocka_unit_test(plain_operations_stay_plain),
        cmocka_unit_test(a_function_is_defined_once),
        cmocka_unit_test(single_precision_never_uses_a_double),
    };
    return cmocka_run_group_tests(tests, context_open, context_close);
}
