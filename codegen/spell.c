/* Chooses a row's spelling and fits it to the width. OpenCL's scalars and vectors differ: a true
 * comparison is 1 in one and -1 in the other, and only scalars are promoted to int. */
#include "codegen/spell.h"

#include "codegen/spell_template.h"

#include <string.h>

void speller_free(speller *s)
{
    text_free(&s->functions);
    text_free(&s->defined);
}

const char *spell_type(lz_dtype dtype, int width)
{
    return vector_type_name(vector_type_of(dtype, width));
}

/* Replaces an expression with a spelling in which it is `a`. */
static void expression_wrap(speller *s, text *expression, const char *spelling, vector_type type)
{
    text wrapped = {.failed = expression->failed};
    spelling_expand(s, &wrapped, spelling, type, (const char *[]){text_string(expression)});
    text_free(expression);
    *expression = wrapped;
}

/* The expression may be any: it is put in parentheses. */
static void expression_convert(speller *s, text *expression, vector_type type)
{
    expression_wrap(s, expression, type.lanes == 1 ? "(TYPE)(a)" : "convert_TYPE(a)", type);
}

static void condition_to_bool(speller *s, text *condition, int width)
{
    expression_wrap(s, condition, width == 1 ? "(TYPE)(a)" : "convert_TYPE(-(a))",
                    vector_type_of(LZ_BOOL, width));
}

/* Rounds a value of that float type to a short float's precision. */
static void expression_round(speller *s, text *value, lz_dtype to, vector_type type)
{
    bool half = to == LZ_FLOAT16;
    expression_wrap(s, value, half ? "lz_round_to_half_TYPE(a)" : "lz_round_to_bfloat_TYPE(a)",
                    type);
}

/* Drivers disagree on NaN, even in a saturating conversion. On a CPU that is also slow, so the
 * common ones clamp the value first. */
static void cast_to_integer(speller *s, text *value, lz_dtype from, lz_dtype to, int width)
{
    static const char *const clamps[] = {
        [LZ_INT8] = "lz_clamp_TYPE(lz_nan_to_zero_TYPE(a), -128.0, 127.0)",
        [LZ_INT16] = "lz_clamp_TYPE(lz_nan_to_zero_TYPE(a), -32768.0, 32767.0)",
        [LZ_UINT8] = "lz_clamp_TYPE(a, 0.0, 255.0)",
        [LZ_UINT16] = "lz_clamp_TYPE(a, 0.0, 65535.0)"};
    vector_type source = vector_type_of(from, width), target = vector_type_of(to, width);
    if (!s->gpu_form && lz_dtype_size(to) <= 2) {
        expression_wrap(s, value, clamps[to], source);
        expression_convert(s, value, vector_type_of(LZ_INT32, width));
        expression_convert(s, value, target);
    } else if (!s->gpu_form && to == LZ_INT32 && source.element == LZ_FLOAT32) {
        expression_wrap(s, value, "lz_saturate_TYPE(a)", source);
    } else {
        expression_wrap(s, value, "lz_nan_to_zero_TYPE(a)", source);
        expression_wrap(s, value, "convert_TYPE_sat(a)", target);
    }
}

static void cast_real(speller *s, text *value, lz_dtype from, lz_dtype to, int width)
{
    vector_type source = vector_type_of(from, width), target = vector_type_of(to, width);
    bool from_float = dtype_is_inexact(from);
    if (from_float && dtype_is_integer(to)) {
        cast_to_integer(s, value, from, to, width);
        return;
    }
    /* A double is rounded before it is narrowed, so that it is rounded once. An integer that a
     * float would round is past float16's range, but not bfloat16's. */
    if (dtype_is_short_float(to) && from_float)
        expression_round(s, value, to, source);
    else if (to == LZ_BFLOAT16 && lz_dtype_size(from) > 2)
        expression_wrap(s, value, "lz_round_to_odd_TYPE(a)", source);
    if (source.element != target.element)
        expression_convert(s, value, target);
    if (dtype_is_short_float(to) && !from_float && lz_dtype_size(from) > 1)
        expression_round(s, value, to, target);
}

static void cast_spell(speller *s, text *value, lz_dtype from, lz_dtype to, int width)
{
    vector_type source = vector_type_of(from, width);
    if (to == LZ_BOOL) {
        bool is_complex = dtype_is_complex(from);
        expression_wrap(s, value, is_complex ? "a.even != 0.0 || a.odd != 0.0" : "a != (TYPE)0",
                        source);
        condition_to_bool(s, value, width);
    } else if (dtype_is_complex(from) && dtype_is_complex(to)) {
        expression_convert(s, value, vector_type_of(to, width));
    } else {
        if (dtype_is_complex(from))
            text_put(value, ".even");
        cast_real(s, value, dtype_real(from), dtype_real(to), width);
        if (dtype_is_complex(to))
            expression_wrap(s, value, "lz_complex_TYPE(a, (TYPE)0)",
                            vector_type_of(dtype_real(to), width));
    }
}

/* A vector chooses by a mask with its own number and size of lanes. */
static void bool_to_mask(speller *s, text *condition, lz_dtype chosen, int width)
{
    if (width == 1)
        return;
    if (dtype_is_complex(chosen)) {
        text_put(condition, ".s");
        for (int lane = 0; lane < width; lane++)
            text_print(condition, "%d%d", lane, lane);
    }
    expression_wrap(s, condition, "convert_SIGNED(a) != (SIGNED)0", vector_type_of(chosen, width));
}

static const char *row_spelling(const op_row *row, lz_dtype computed)
{
    const char *own = computed == LZ_FLOAT16    ? row->half_spelling
                      : computed == LZ_BFLOAT16 ? row->bfloat_spelling
                                                : NULL;
    return own ? own : row->spellings[dtype_kind_of(computed)];
}

/* Signed overflow is undefined, and even a ushort is a signed int once C has promoted it. */
static bool row_needs_unsigned(const op_row *row, lz_dtype computed, int width)
{
    bool promoted = width == 1 && lz_dtype_size(computed) < 4;
    return row->wraps && dtype_is_integer(computed) &&
           (promoted || dtype_kind_of(computed) == KIND_SIGNED);
}

static void row_spell(speller *s, text *value, const op_row *row, lz_dtype computed,
                      const char *const *operands, int width)
{
    vector_type type = vector_type_of(computed, width);
    bool without_sign = row_needs_unsigned(row, computed, width);
    text prepared[OP_MAX_ARITY] = {0};
    const char *names[OP_MAX_ARITY] = {0};
    for (int i = 0; i < row->arity; i++) {
        text_put(&prepared[i], operands[i]);
        if (without_sign)
            expression_wrap(s, &prepared[i], width == 1 ? "(WIDE)a" : "as_WIDE(a)", type);
        if (row->rule == RULE_CONDITION && i == 0)
            bool_to_mask(s, &prepared[i], computed, width);
        names[i] = text_string(&prepared[i]);
    }
    spelling_expand(s, value, row_spelling(row, computed), type, names);
    for (int i = 0; i < row->arity; i++) {
        value->failed |= prepared[i].failed;
        text_free(&prepared[i]);
    }

    bool promoted = width == 1 && lz_dtype_size(type.element) < 4;
    if (row->rule == RULE_COMPARE || row->rule == RULE_TEST)
        condition_to_bool(s, value, width);
    else if (without_sign || promoted)
        expression_wrap(s, value, width == 1 ? "(TYPE)(a)" : "as_TYPE(a)", type);
}

void spell_operation(speller *s, text *out, op_id op, lz_dtype result, const lz_dtype *types,
                     const char *const *operands, int width)
{
    const op_row *row = &op_table[op];
    lz_dtype computed = types[row->arity - 1];
    const char *spelling = row_spelling(row, computed);
    text value = {0};
    if (op == OP_CAST) {
        text_put(&value, operands[0]);
        cast_spell(s, &value, computed, result, width);
    } else if (op == OP_BITCAST) {
        spelling_expand(s, &value, spelling, vector_type_of(result, width), operands);
    } else if (strcmp(spelling, "0") == 0 || strcmp(spelling, "1") == 0) {
        text_print(&value, "(%s)%s", spell_type(result, width), spelling);
    } else {
        row_spell(s, &value, row, computed, operands, width);
        if (dtype_is_short_float(result) && s->math != LZ_MATH_FAST)
            expression_round(s, &value, result, vector_type_of(result, width));
    }
    text_put(out, text_string(&value));
    out->failed |= value.failed || s->functions.failed;
    text_free(&value);
}
