/* From operands of any types to a node: promotion, conversions and the few exact rewrites. */
#include "jit/ops/elementwise.h"

#include "jit/base/numbers.h"
#include "jit/ops/masking.h"
#include "jit/ops/shortcut.h"

#include <inttypes.h>
#include <math.h>

/* An operand inside a call: a node, or a number whose type is not settled yet. */
typedef struct term {
    node *array;
    const lz_operand *number; /* NULL for an array */
} term;

/* An array may be masked. */
static term term_of_operand(call *c, const lz_operand *operand)
{
    if (operand->kind == LZ_OPERAND_ARRAY)
        return (term){call_node_or_masked(c, operand->as.array), NULL};
    if (number_default_dtype(*operand) != LZ_NO_DTYPE)
        return (term){NULL, operand};
    return (term){call_fail(c, LZ_ERROR_ARGUMENT, "an operand is neither an array nor a number"),
                  NULL};
}

static operand_type term_type(term t)
{
    return t.number ? (operand_type){number_default_dtype(*t.number), true}
                    : (operand_type){(lz_dtype)t.array->dtype, false};
}

static bool number_is_integer(const lz_operand *number)
{
    return number->kind == LZ_OPERAND_INT || number->kind == LZ_OPERAND_UINT;
}

static node *number_refuse(call *c, const lz_operand *number, lz_dtype dtype)
{
    const char *name = lz_dtype_name(dtype);
    if (!number_is_integer(number))
        return call_fail(c, LZ_ERROR_ARGUMENT, "the number is NaN or out of range for %s", name);
    bool negative = number_is_negative(*number);
    return call_fail(
        c, LZ_ERROR_ARGUMENT,
        "the number %s%" PRIu64 " is out of range for %s; cast to a type that holds it",
        negative ? "-" : "", negative ? -number->as.natural : number->as.natural, name);
}

static node *term_convert(call *c, term t, lz_dtype dtype)
{
    if (!t.number)
        return t.array && t.array->dtype == dtype ? t.array : node_cast(c, t.array, dtype);
    if (dtype_is_integer(dtype) && !number_fits(*t.number, dtype))
        return number_refuse(c, t.number, dtype);
    return node_scalar(c, dtype, *t.number);
}

node *node_of_operand(call *c, lz_operand operand, lz_dtype dtype)
{
    term t = term_of_operand(c, &operand);
    t.array = node_compact(c, t.array);
    if (c->failure)
        return NULL;
    dtype = dtype == LZ_NO_DTYPE ? term_type(t).dtype : dtype;
    if (number_loses_part(operand, dtype))
        return call_fail(c, LZ_ERROR_TYPE, "a complex number does not fit in %s",
                         lz_dtype_name(dtype));
    return term_convert(c, t, dtype);
}

static node *node_pair(call *c, op_id op, lz_dtype result, node *a, node *b)
{
    return node_apply(c, op, result, 2, (node *[]){a, b});
}

/* ---- Comparisons of integers that share no type ---- */

/* The answer of a comparison whose operands are known to differ. */
static bool comparison_answer(op_id op, bool first_is_less)
{
    if (op == OP_EQUAL || op == OP_NOT_EQUAL)
        return op == OP_NOT_EQUAL;
    return (op == OP_LESS || op == OP_LESS_EQUAL) == first_is_less;
}

/* terms[outside] is a number beyond the range of the other's type. */
static node *compare_out_of_range(call *c, op_id op, const term *terms, int outside)
{
    bool first_is_less = number_is_negative(*terms[outside].number) == (outside == 0);
    node *answer = node_scalar(c, LZ_BOOL, lz_operand_bool(comparison_answer(op, first_is_less)));
    node *other = terms[1 - outside].array;
    return other ? node_broadcast(c, answer, &other->shape) : answer;
}

/* One is signed and the other uint64. Their common type, float64, would round them. */
static node *compare_mixed_signs(call *c, op_id op, node *a, node *b)
{
    node *with_sign = a->dtype == LZ_UINT64 ? b : a;
    node *zero = node_constant(c, (lz_dtype)with_sign->dtype, 0);
    node *negative = node_pair(c, OP_LESS, LZ_BOOL, with_sign, zero);
    node *answer = node_constant(c, LZ_BOOL, comparison_answer(op, with_sign == a));
    node *plain = node_pair(c, op, LZ_BOOL, node_cast(c, a, LZ_UINT64), node_cast(c, b, LZ_UINT64));
    return node_apply(c, OP_WHERE, LZ_BOOL, 3, (node *[]){negative, answer, plain});
}

static node *terms_compare(call *c, op_id op, const term *terms, lz_dtype common)
{
    node *a = terms[0].array, *b = terms[1].array;
    if (a && b && dtype_is_integer(a->dtype) && dtype_is_integer(b->dtype) && common == LZ_FLOAT64)
        return compare_mixed_signs(c, op, a, b);
    for (int i = 0; i < 2; i++)
        if (terms[i].number && dtype_is_integer(common) && !number_fits(*terms[i].number, common))
            return compare_out_of_range(c, op, terms, i);
    a = term_convert(c, terms[0], common);
    return node_pair(c, op, LZ_BOOL, a, term_convert(c, terms[1], common));
}

/* ---- Powers ---- */

static bool exponent_is_rewritten(const call *c, double exponent, lz_dtype dtype)
{
    if (exponent == 0.5)
        return true;
    /* Unless the mode is fast, only those that round once, which NumPy rewrites too. */
    bool once = call_math(c) != LZ_MATH_FAST && dtype_is_inexact(dtype);
    return exponent >= (once ? -1 : -2) && exponent <= (once ? 2 : 4) && exponent == (int)exponent;
}

static node *node_same_type(call *c, op_id op, node *a)
{
    return a ? node_apply(c, op, (lz_dtype)a->dtype, 1, &a) : NULL;
}

static node *power_rewrite(call *c, node *base, double exponent)
{
    if (!base)
        return NULL;
    lz_dtype dtype = (lz_dtype)base->dtype;
    if (exponent == 0.5)
        return node_same_type(c, OP_SQRT, base);
    if (exponent == 0)
        return node_broadcast(c, node_constant(c, dtype, 1), &base->shape);
    node *power = fabs(exponent) == 1 ? base : node_same_type(c, OP_SQUARE, base);
    if (exponent == 3)
        return node_pair(c, OP_MULTIPLY, dtype, power, base);
    if (exponent == 4)
        return node_same_type(c, OP_SQUARE, power);
    return exponent < 0 ? node_same_type(c, OP_RECIPROCAL, power) : power;
}

static bool exponent_may_be_negative(const node *exponent)
{
    size_t sign_bit = 8 * lz_dtype_size(exponent->dtype) - 1;
    return dtype_kind_of(exponent->dtype) == KIND_SIGNED &&
           (exponent->kind != IR_SCALAR || exponent->as.value.words[0] >> sign_bit & 1);
}

/* Only 1 and -1 have negative powers that are integers, so any other is a fault. The power is taken
 * without a sign, which gives the same bits, and a recording of it is not checked a second time. */
static node *power_checked(call *c, node *base, node *exponent)
{
    static const lz_dtype unsigned_by_size[] = {
        [1] = LZ_UINT8, [2] = LZ_UINT16, [4] = LZ_UINT32, [8] = LZ_UINT64};
    lz_dtype dtype = (lz_dtype)base->dtype, natural = unsigned_by_size[lz_dtype_size(dtype)];
    node *zero = node_constant(c, dtype, 0);
    node *unit = node_binary(c, OP_EQUAL, node_unary(c, OP_ABS, base), node_constant(c, dtype, 1));
    node *refused = node_where(c, unit, zero, node_binary(c, OP_MINIMUM, exponent, zero));
    node *checked = node_cast(c, node_check_exponents(c, refused), natural);
    checked = node_binary(c, OP_ADD, node_cast(c, exponent, natural), checked);
    return node_cast(c, node_pair(c, OP_POW, natural, node_cast(c, base, natural), checked), dtype);
}

static node *terms_power(call *c, const term *terms, lz_dtype dtype)
{
    const lz_operand *exponent = terms[1].number;
    if (exponent && dtype_is_integer(dtype) && number_is_negative(*exponent))
        return call_fail(c, LZ_ERROR_ARGUMENT, NEGATIVE_POWER_FORMAT, exponent->as.integer);
    node *base = term_convert(c, terms[0], dtype);
    if (base && exponent && exponent->kind != LZ_OPERAND_COMPLEX &&
        exponent_is_rewritten(c, number_real(*exponent), dtype))
        return power_rewrite(c, base, number_real(*exponent));
    node *raised_to = term_convert(c, terms[1], dtype);
    if (base && raised_to && exponent_may_be_negative(raised_to))
        return power_checked(c, base, raised_to);
    return node_pair(c, OP_POW, dtype, base, raised_to);
}

/* ---- Any row ---- */

static node *types_refuse(call *c, op_id op, const operand_type *given, lz_dtype computed)
{
    const char *name = lz_dtype_name(computed);
    if (op_table[op].arity == 2 && !given[0].weak && !given[1].weak && given[0].dtype != computed &&
        given[1].dtype != computed)
        return call_fail(c, LZ_ERROR_TYPE, "%s and %s promote to %s, which is not supported",
                         lz_dtype_name(given[0].dtype), lz_dtype_name(given[1].dtype), name);
    const char *advice = "";
    if (computed == LZ_BOOL)
        advice = op == OP_SUBTRACT   ? "; use logical_xor, or cast to an integer type"
                 : op == OP_NEGATIVE ? "; use logical_not, or cast to an integer type"
                                     : "; cast to an integer type";
    return call_fail(c, LZ_ERROR_TYPE, "%s is not supported%s", name, advice);
}

static node *terms_apply(call *c, op_id op, const term *terms)
{
    const op_row *row = &op_table[op];
    operand_type given[OP_MAX_ARITY] = {0};
    int arity = (int)least(row->arity, OP_MAX_ARITY); /* a bound that static analysis can see */
    for (int i = 0; i < arity; i++) {
        if (c->failure || (!terms[i].array && !terms[i].number))
            return NULL;
        given[i] = term_type(terms[i]);
    }
    op_types types = promotion_resolve(op, given);
    const char *spelling = row->spellings[dtype_kind_of(types.computed)];
    if (!spelling)
        return types_refuse(c, op, given, types.computed);
    if (row->rule == RULE_COMPARE)
        return terms_compare(c, op, terms, types.computed);
    if (op == OP_POW)
        return terms_power(c, terms, types.computed);

    node *operands[OP_MAX_ARITY] = {0};
    for (int i = 0; i < arity; i++) {
        bool is_condition = row->rule == RULE_CONDITION && i == 0;
        operands[i] = term_convert(c, terms[i], is_condition ? LZ_BOOL : types.computed);
    }
    if (spelling[0] == 'a' && spelling[1] == '\0')
        return operands[0];
    return node_apply(c, op, types.result, arity, operands);
}

node *node_unary(call *c, op_id op, node *a)
{
    return terms_apply(c, op, (term[]){{a, NULL}, {NULL, NULL}, {NULL, NULL}});
}

node *node_binary(call *c, op_id op, node *a, node *b)
{
    return terms_apply(c, op, (term[]){{a, NULL}, {b, NULL}, {NULL, NULL}});
}

node *node_where(call *c, node *condition, node *a, node *b)
{
    return terms_apply(c, OP_WHERE, (term[]){{condition, NULL}, {a, NULL}, {b, NULL}});
}

/* For operands of the user's, which may be masked. */
static node *terms_apply_given(call *c, op_id op, term *terms)
{
    node *arrays[OP_MAX_ARITY] = {terms[0].array, terms[1].array, terms[2].array};
    if (!node_is_masked(arrays[0]) && !node_is_masked(arrays[1]) && !node_is_masked(arrays[2]))
        return terms_apply(c, op, terms);
    masking m = masking_open(c, OP_MAX_ARITY, arrays, op_table[op].cost);
    /* A negative exponent is a fault only where it is selected. */
    if (m.mask && op == OP_POW && arrays[1] && exponent_may_be_negative(arrays[1]))
        arrays[1] = masking_guard(c, &m, arrays[1], node_constant(c, arrays[1]->dtype, 0));
    for (int i = 0; i < OP_MAX_ARITY; i++)
        terms[i].array = arrays[i];
    return masking_close(c, &m, terms_apply(c, op, terms));
}

/* Whether a bound is an integer so far out, on its own side, that it bounds no value of x. */
static bool bound_is_idle(term x, const lz_operand *bound, bool is_low)
{
    return x.array && dtype_is_integer(x.array->dtype) && number_is_integer(bound) &&
           !number_fits(*bound, x.array->dtype) && number_is_negative(*bound) == is_low;
}

lz_array elementwise_clip(lz_site site, lz_operand x, const lz_operand *low, const lz_operand *high)
{
    call c;
    const lz_operand operands[] = {x, low ? *low : x, high ? *high : x};
    if (!call_begin_among(&c, site, "clip", 3, operands))
        return call_finish(&c, NULL);
    term terms[OP_MAX_ARITY] = {term_of_operand(&c, &x)};
    int count = 1;
    bool has_low = low && !bound_is_idle(terms[0], low, true);
    if (has_low)
        terms[count++] = term_of_operand(&c, low);
    if (high && !bound_is_idle(terms[0], high, false))
        terms[count++] = term_of_operand(&c, high);
    if (count == 1)
        return call_finish(&c,
                           terms[0].array ? terms[0].array : node_of_operand(&c, x, LZ_NO_DTYPE));
    op_id op = count == 3 ? OP_CLIP : has_low ? OP_MAXIMUM : OP_MINIMUM;
    return call_finish(&c, terms_apply_given(&c, op, terms));
}

lz_array elementwise_apply(lz_site site, op_id op, const lz_operand *operands)
{
    lz_array result;
    if (shortcut_apply(op, operands, &result))
        return result;
    if (op == OP_CLIP)
        return elementwise_clip(site, operands[0], &operands[1], &operands[2]);
    call c;
    const op_row *row = &op_table[op];
    if (!call_begin_among(&c, site, row->name, (size_t)row->arity, operands))
        return call_finish(&c, NULL);
    term terms[OP_MAX_ARITY] = {0};
    for (int i = 0; i < row->arity; i++)
        terms[i] = term_of_operand(&c, &operands[i]);
    return call_finish(&c, terms_apply_given(&c, op, terms));
}
