/* The one table of elementwise operations. The enum, the exported functions, the language's names,
 * type checking, the OpenCL C and the tests' enumeration all come from it.
 *
 * A row is: enum name, name, arity, type rule, cost, derivative, and then spellings by the kind of
 * type that it computes in. A kind without a spelling is refused. A spelling calls its operands a,
 * b and c, and is expanded as codegen/spell_template.h describes; "0" and "1" are constants of the
 * result's type. Rules that give bool from other types spell a condition, as OpenCL's comparisons
 * give it.
 *
 * The derivative is BY(...), with a formula of jit/gradients/formula.h for each operand that has
 * one; FLAT, if it is zero wherever it exists; ONLY_COMPLEX(...), if that holds for real operands;
 * or NO_RULE. A formula is the slope, given the operands and the result y. One that names the
 * result's cotangent g is the operand's cotangent instead. */
#ifndef JIT_IR_OP_TABLE_H
#define JIT_IR_OP_TABLE_H

#include "jit/base/dtype.h"

/* How the operands' types give the type to compute in, and the result's. */
typedef enum type_rule {
    RULE_COMMON,    /* their common type, for both */
    RULE_NUMERIC,   /* likewise, but bool becomes int8 */
    RULE_INEXACT,   /* each integer type first becomes the smallest float that holds it */
    RULE_DIVIDE,    /* their common type, or float64 if that is not inexact */
    RULE_ROUND,     /* the operand's type, but bool becomes float16 */
    RULE_COMPARE,   /* their common type, giving bool; integers compare exactly */
    RULE_TEST,      /* the operand's type, giving bool */
    RULE_LOGICAL,   /* bool */
    RULE_PART,      /* the operand's type, giving that of its parts */
    RULE_ANGLE,     /* as atan2(0, x), giving the type of the parts */
    RULE_PAIR,      /* as RULE_INEXACT but at least float32, giving the complex type */
    RULE_CONDITION, /* bool for the first, and the common type of the others */
    RULE_GIVEN      /* whatever the caller of node_apply says */
} type_rule;

/* clang-format off */
#define OP_ARITHMETIC_ROWS(ROW)                                                                    \
    ROW(ADD, add, 2, COMMON, 1, BY("g", "g"), ON_BOOL("a | b"), WRAPPING("a + b"),                 \
        ON_INEXACT("a + b"))                                                                       \
    ROW(SUBTRACT, subtract, 2, COMMON, 1, BY("g", "-g"), WRAPPING("a - b"), ON_INEXACT("a - b"))   \
    ROW(MULTIPLY, multiply, 2, COMMON, 1, BY("b", "a"), ON_BOOL("a & b"), WRAPPING("a * b"),       \
        ON_FLOAT("a * b"), ON_COMPLEX("lz_complex_multiply_TYPE(a, b)"))                           \
    ROW(FMA, fma, 3, COMMON, 1, BY("b", "a", "g"), ON_BOOL("(a & b) | c"), WRAPPING("a * b + c"),  \
        ON_FLOAT("fma(a, b, c)"), ON_SHORT_FLOAT("lz_short_fma_TYPE(a, b, c)"),                    \
        ON_COMPLEX("lz_complex_fma_TYPE(a, b, c)"))                                                \
    ROW(DIVIDE, divide, 2, DIVIDE, 8, BY("1 / b", "-(a * (1 / b)) * (1 / b)"), ALIASES("true_divide"),               \
        ON_FLOAT("a / b"), ON_COMPLEX("lz_complex_divide_TYPE(a, b)"))                             \
    ROW(FLOOR_DIVIDE, floor_divide, 2, NUMERIC, 30, FLAT,                                          \
        ON_SIGNED("lz_signed_floor_divide_TYPE(a, b)"),                                            \
        ON_UNSIGNED("lz_unsigned_divide_TYPE(a, b)"), ON_FLOAT("lz_floor_divide_TYPE(a, b)"))      \
    ROW(REMAINDER, remainder, 2, NUMERIC, 30, BY("g", "-floor_divide(a, b)"), ALIASES("mod"),      \
        ON_SIGNED("lz_signed_remainder_TYPE(a, b)"),                                               \
        ON_UNSIGNED("lz_unsigned_remainder_TYPE(a, b)"), ON_FLOAT("lz_remainder_TYPE(a, b)"))      \
    ROW(FMOD, fmod, 2, NUMERIC, 25, BY("g", "-rint((a - y) / b)"),                                 \
        ON_SIGNED("lz_signed_fmod_TYPE(a, b)"), ON_UNSIGNED("lz_unsigned_remainder_TYPE(a, b)"),   \
        ON_FLOAT("fmod(a, b)"))                                                                    \
    ROW(POW, pow, 2, NUMERIC, 50, BY("b * pow(a, where((b == 0) & (a == 0), 1, b - 1))",           \
        "y * log(where(a == 0, 1, a))"), ALIASES("power"), ON_SIGNED("lz_signed_pow_TYPE(a, b)"),  \
        ON_UNSIGNED("lz_unsigned_pow_TYPE(a, b)"), ON_FLOAT("lz_power_TYPE(a, b)"),                \
        ON_COMPLEX("lz_complex_pow_TYPE(a, b)"))                                                   \
    ROW(NEGATIVE, negative, 1, COMMON, 1, BY("-g"), WRAPPING("-a"), ON_INEXACT("-a"))              \
    ROW(POSITIVE, positive, 1, COMMON, 0, BY("g"), ON_INTEGER("a"), ON_INEXACT("a"))               \
    ROW(ABS, abs, 1, PART, 1, BY("conj(sign(a))"), ALIASES("absolute"), ON_BOOL("a"),              \
        ON_UNSIGNED("a"), ON_SIGNED("lz_signed_abs_TYPE(a)"), ON_FLOAT("fabs(a)"),                 \
        ON_COMPLEX("lz_hypot_PART(a.even, a.odd)"))                                                \
    ROW(SIGN, sign, 1, COMMON, 3,                                                                  \
        ONLY_COMPLEX("where(a == 0, 0, (g - y * real(conj(y) * g)) / abs(a))"),                    \
        ON_SIGNED("clamp(a, (TYPE)-1, (TYPE)1)"), ON_UNSIGNED("min(a, (TYPE)1)"),                  \
        ON_FLOAT("lz_sign_TYPE(a)"), ON_COMPLEX("lz_complex_sign_TYPE(a)"))                        \
    ROW(SQUARE, square, 1, NUMERIC, 1, BY("2 * a"), WRAPPING("a * a"), ON_FLOAT("a * a"),          \
        ON_COMPLEX("lz_complex_multiply_TYPE(a, a)"))                                              \
    ROW(RECIPROCAL, reciprocal, 1, NUMERIC, 8, BY("-y * y"),                                       \
        ON_SIGNED("lz_signed_pow_TYPE(a, (TYPE)-1)"),                                              \
        ON_UNSIGNED("lz_unsigned_reciprocal_TYPE(a)"), ON_FLOAT("1.0 / a"),                        \
        ON_COMPLEX("lz_complex_reciprocal_TYPE(a)"))                                               \
    ROW(MAXIMUM, maximum, 2, COMMON, 2, BY("share(a, b, y)", "share(b, a, y)"), ON_BOOL("a | b"),  \
        ON_INTEGER("max(a, b)"), ON_FLOAT("lz_maximum_TYPE(a, b)"),                                \
        ON_COMPLEX("lz_complex_maximum_TYPE(a, b)"))                                               \
    ROW(MINIMUM, minimum, 2, COMMON, 2, BY("share(a, b, y)", "share(b, a, y)"), ON_BOOL("a & b"),  \
        ON_INTEGER("min(a, b)"), ON_FLOAT("lz_minimum_TYPE(a, b)"),                                \
        ON_COMPLEX("lz_complex_minimum_TYPE(a, b)"))                                               \
    ROW(FMAX, fmax, 2, COMMON, 1, BY("share(a, b, y)", "share(b, a, y)"), ON_BOOL("a | b"),        \
        ON_INTEGER("max(a, b)"), ON_FLOAT("fmax(a, b)"), ON_COMPLEX("lz_complex_fmax_TYPE(a, b)")) \
    ROW(FMIN, fmin, 2, COMMON, 1, BY("share(a, b, y)", "share(b, a, y)"), ON_BOOL("a & b"),        \
        ON_INTEGER("min(a, b)"), ON_FLOAT("fmin(a, b)"), ON_COMPLEX("lz_complex_fmin_TYPE(a, b)")) \
    ROW(CLIP, clip, 3, COMMON, 4, BY("where((b <= a) & (a <= c), g, 0)",                           \
        "where((a < b) & (b <= c), g, 0)", "where(c < maximum(a, b), g, 0)"),                      \
        ON_BOOL("(a | b) & c"), ON_INTEGER("min(max(a, b), c)"),                                   \
        ON_FLOAT("lz_minimum_TYPE(lz_maximum_TYPE(a, b), c)"),                                     \
        ON_COMPLEX("lz_complex_minimum_TYPE(lz_complex_maximum_TYPE(a, b), c)"))                   \
    ROW(WHERE, where, 3, CONDITION, 1, BY(NULL, "where(a, g, 0)", "where(a, 0, g)"),               \
        ON_EXACT("a ? b : c"), ON_INEXACT("a ? b : c"))

#define OP_FLOAT_ROWS(ROW)                                                                         \
    ROW(CEIL, ceil, 1, COMMON, 1, FLAT, ON_EXACT("a"), ON_FLOAT("ceil(a)"))                        \
    ROW(FLOOR, floor, 1, COMMON, 1, FLAT, ON_EXACT("a"), ON_FLOAT("floor(a)"))                     \
    ROW(TRUNC, trunc, 1, COMMON, 1, FLAT, ALIASES("fix"), ON_EXACT("a"), ON_FLOAT("trunc(a)"))     \
    ROW(ROUND, round, 1, ROUND, 1, FLAT, ALIASES("around"), ON_INTEGER("a"),                       \
        ON_INEXACT("rint(a)"))                                                                     \
    ROW(RINT, rint, 1, INEXACT, 1, FLAT, ON_INEXACT("rint(a)"))                                    \
    ROW(FABS, fabs, 1, INEXACT, 1, BY("sign(a)"), ON_FLOAT("fabs(a)"))                             \
    ROW(COPYSIGN, copysign, 2, INEXACT, 1, BY("sign(a) * copysign(1, b)"),                         \
        ON_FLOAT("copysign(a, b)"))                                                                \
    ROW(NEXTAFTER, nextafter, 2, INEXACT, 8, BY("g"), ON_FLOAT("nextafter(a, b)"),                 \
        ON_HALF("lz_half_nextafter_TYPE(a, b)"), ON_BFLOAT("lz_bfloat_nextafter_TYPE(a, b)"))      \
    ROW(REAL, real, 1, PART, 0, BY("g"), ON_EXACT("a"), ON_FLOAT("a"), ON_COMPLEX("a.even"))       \
    ROW(IMAG, imag, 1, PART, 0, ONLY_COMPLEX("complex(0, g)"), ON_EXACT("0"), ON_FLOAT("0"),       \
        ON_COMPLEX("a.odd"))                                                                       \
    ROW(CONJ, conj, 1, NUMERIC, 1, BY("conj(g)"), ALIASES("conjugate"), ON_INTEGER("a"),           \
        ON_FLOAT("a"), ON_COMPLEX("lz_complex_PART(a.even, -a.odd)"))                              \
    ROW(ANGLE, angle, 1, ANGLE, 35, ONLY_COMPLEX("complex(0, -1) / a"),                            \
        ON_FLOAT("atan2((TYPE)0, a)"), ON_COMPLEX("lz_atan2_PART(a.odd, a.even)"))                 \
    ROW(COMPLEX, complex, 2, PAIR, 0, BY("real(g)", "imag(g)"), ON_FLOAT("lz_complex_TYPE(a, b)"))

#define OP_FUNCTION_ROWS(ROW)                                                                      \
    ROW(SQRT, sqrt, 1, INEXACT, 8, BY("0.5 / y"), ANALYTIC(sqrt))                                  \
    ROW(RSQRT, rsqrt, 1, INEXACT, 4, BY("-0.5 * y * y * y"), ON_FLOAT("rsqrt(a)"),                 \
        ON_COMPLEX("lz_complex_reciprocal_TYPE(lz_complex_sqrt_TYPE(a))"))                         \
    ROW(CBRT, cbrt, 1, INEXACT, 20, BY("1 / (3 * y * y)"), ON_FLOAT("cbrt(a)"))                    \
    ROW(HYPOT, hypot, 2, INEXACT, 20, BY("a / where(y == 0, 1, y)", "b / where(y == 0, 1, y)"),    \
        ON_FLOAT("hypot(a, b)"))                                                                   \
    ROW(EXP, exp, 1, INEXACT, 10, BY("y"), ANALYTIC(exp))                                          \
    ROW(EXP2, exp2, 1, INEXACT, 6, BY("y * log(2)"), ANALYTIC(exp2))                               \
    ROW(EXPM1, expm1, 1, INEXACT, 20, BY("exp(a)"), ANALYTIC(expm1))                               \
    ROW(LOG, log, 1, INEXACT, 20, BY("1 / a"), ANALYTIC(log))                                      \
    ROW(LOG2, log2, 1, INEXACT, 20, BY("1 / (a * log(2))"), ANALYTIC(log2))                        \
    ROW(LOG10, log10, 1, INEXACT, 20, BY("1 / (a * log(10))"), ANALYTIC(log10))                    \
    ROW(LOG1P, log1p, 1, INEXACT, 25, BY("1 / (1 + a)"), ANALYTIC(log1p))                          \
    ROW(LOGADDEXP, logaddexp, 2, INEXACT, 40, BY("sigmoid(a - b)", "sigmoid(b - a)"),              \
        ON_FLOAT("lz_logaddexp_TYPE(a, b)"))                                                       \
    ROW(SIN, sin, 1, INEXACT, 25, BY("cos(a)"), ANALYTIC(sin))                                     \
    ROW(COS, cos, 1, INEXACT, 25, BY("-sin(a)"), ANALYTIC(cos))                                    \
    ROW(TAN, tan, 1, INEXACT, 30, BY("1 + y * y"), ANALYTIC(tan))                                  \
    ROW(ASIN, asin, 1, INEXACT, 25, BY("rsqrt((1 - a) * (1 + a))"), ALIASES("arcsin"),             \
        ANALYTIC(asin))                                                                            \
    ROW(ACOS, acos, 1, INEXACT, 25, BY("-rsqrt((1 - a) * (1 + a))"), ALIASES("arccos"),            \
        ANALYTIC(acos))                                                                            \
    ROW(ATAN, atan, 1, INEXACT, 25, BY("1 / (1 + a * a)"), ALIASES("arctan"), ANALYTIC(atan))      \
    ROW(ATAN2, atan2, 2, INEXACT, 35,                                                              \
        BY("b / hypot(a, b) / hypot(a, b)", "-a / hypot(a, b) / hypot(a, b)"), ALIASES("arctan2"), \
        ON_FLOAT("atan2(a, b)"))                                                                   \
    ROW(SINH, sinh, 1, INEXACT, 25, BY("cosh(a)"), ANALYTIC(sinh))                                 \
    ROW(COSH, cosh, 1, INEXACT, 20, BY("sinh(a)"), ANALYTIC(cosh))                                 \
    ROW(TANH, tanh, 1, INEXACT, 20, BY("1 - y * y"), ANALYTIC(tanh))                               \
    ROW(ASINH, asinh, 1, INEXACT, 40, BY("1 / cosh(y)"), ALIASES("arcsinh"), ANALYTIC(asinh))      \
    ROW(ACOSH, acosh, 1, INEXACT, 40, BY("rsqrt(a - 1) * rsqrt(a + 1)"), ALIASES("arccosh"),       \
        ANALYTIC(acosh))                                                                           \
    ROW(ATANH, atanh, 1, INEXACT, 35, BY("1 / ((1 - a) * (1 + a))"), ALIASES("arctanh"),           \
        ANALYTIC(atanh))                                                                           \
    ROW(DEGREES, degrees, 1, INEXACT, 1, BY("degrees(1)"), ALIASES("rad2deg"),                     \
        ON_FLOAT("a * 57.29577951308232"))                                                         \
    ROW(RADIANS, radians, 1, INEXACT, 1, BY("radians(1)"), ALIASES("deg2rad"),                     \
        ON_FLOAT("a * 0.017453292519943295"))                                                      \
    ROW(ERF, erf, 1, INEXACT, 25, BY("1.1283791670955126 * exp(-a * a)"), ON_FLOAT("erf(a)"))      \
    ROW(ERFC, erfc, 1, INEXACT, 45, BY("-1.1283791670955126 * exp(-a * a)"), ON_FLOAT("erfc(a)"))  \
    ROW(GAMMA, gamma, 1, INEXACT, 100, BY("y * digamma(a)"), ON_FLOAT("tgamma(a)"))                \
    ROW(LGAMMA, lgamma, 1, INEXACT, 100, BY("digamma(a)"), ALIASES("gammaln"),                     \
        ON_FLOAT("lz_log_gamma_TYPE(a)"))                                                          \
    ROW(SIGMOID, sigmoid, 1, INEXACT, 20, BY("y * (1 - y)"), ALIASES("expit"),                     \
        ON_FLOAT("lz_sigmoid_TYPE(a)"))

#define OP_LOGIC_ROWS(ROW)                                                                         \
    ROW(EQUAL, equal, 2, COMPARE, 1, FLAT, ON_REAL("a == b"),                                      \
        ON_COMPLEX("a.even == b.even && a.odd == b.odd"))                                          \
    ROW(NOT_EQUAL, not_equal, 2, COMPARE, 1, FLAT, ON_REAL("a != b"),                              \
        ON_COMPLEX("a.even != b.even || a.odd != b.odd"))                                          \
    ROW(LESS, less, 2, COMPARE, 1, FLAT, ON_REAL("a < b"),                                         \
        ON_COMPLEX("lz_complex_less_TYPE(a, b)"))                                                  \
    ROW(LESS_EQUAL, less_equal, 2, COMPARE, 1, FLAT, ON_REAL("a <= b"),                            \
        ON_COMPLEX("lz_complex_less_equal_TYPE(a, b)"))                                            \
    ROW(GREATER, greater, 2, COMPARE, 1, FLAT, ON_REAL("a > b"),                                   \
        ON_COMPLEX("lz_complex_less_TYPE(b, a)"))                                                  \
    ROW(GREATER_EQUAL, greater_equal, 2, COMPARE, 1, FLAT, ON_REAL("a >= b"),                      \
        ON_COMPLEX("lz_complex_less_equal_TYPE(b, a)"))                                            \
    ROW(ISNAN, isnan, 1, TEST, 1, FLAT, ON_EXACT("0"), ON_FLOAT("isnan(a)"),                       \
        ON_COMPLEX("isnan(a.even) || isnan(a.odd)"))                                               \
    ROW(ISINF, isinf, 1, TEST, 1, FLAT, ON_EXACT("0"), ON_FLOAT("isinf(a)"),                       \
        ON_COMPLEX("isinf(a.even) || isinf(a.odd)"))                                               \
    ROW(ISFINITE, isfinite, 1, TEST, 1, FLAT, ON_EXACT("1"), ON_FLOAT("isfinite(a)"),              \
        ON_COMPLEX("isfinite(a.even) && isfinite(a.odd)"))                                         \
    ROW(SIGNBIT, signbit, 1, TEST, 1, FLAT, ON_BOOL("0"), ON_UNSIGNED("0"),                        \
        ON_SIGNED("a < (TYPE)0"), ON_FLOAT("as_SIGNED(a) < 0"))                                    \
    ROW(LOGICAL_AND, logical_and, 2, LOGICAL, 1, FLAT, ON_BOOL("a & b"))                           \
    ROW(LOGICAL_OR, logical_or, 2, LOGICAL, 1, FLAT, ON_BOOL("a | b"))                             \
    ROW(LOGICAL_XOR, logical_xor, 2, LOGICAL, 1, FLAT, ON_BOOL("a ^ b"))                           \
    ROW(LOGICAL_NOT, logical_not, 1, LOGICAL, 1, FLAT, ON_BOOL("a ^ (TYPE)1"))                     \
    ROW(BITWISE_AND, bitwise_and, 2, COMMON, 1, FLAT, ON_EXACT("a & b"))                           \
    ROW(BITWISE_OR, bitwise_or, 2, COMMON, 1, FLAT, ON_EXACT("a | b"))                             \
    ROW(BITWISE_XOR, bitwise_xor, 2, COMMON, 1, FLAT, ON_EXACT("a ^ b"))                           \
    ROW(BITWISE_INVERT, bitwise_invert, 1, COMMON, 1, FLAT, ALIASES("invert bitwise_not"),         \
        ON_BOOL("a ^ (TYPE)1"), ON_INTEGER("~a"))                                                  \
    ROW(BITWISE_LEFT_SHIFT, bitwise_left_shift, 2, NUMERIC, 2, FLAT, ALIASES("left_shift"),        \
        ON_INTEGER("lz_left_shift_TYPE(a, b)"))                                                    \
    ROW(BITWISE_RIGHT_SHIFT, bitwise_right_shift, 2, NUMERIC, 2, FLAT, ALIASES("right_shift"),     \
        ON_SIGNED("lz_signed_right_shift_TYPE(a, b)"),                                             \
        ON_UNSIGNED("lz_unsigned_right_shift_TYPE(a, b)"))

/* The rows that have a function in the C API and in the language. */
#define OP_PUBLIC_ROWS(ROW) \
    OP_ARITHMETIC_ROWS(ROW) OP_FLOAT_ROWS(ROW) OP_FUNCTION_ROWS(ROW) OP_LOGIC_ROWS(ROW)

/* A cast's spelling depends on two types, so codegen/spell.c writes it.
 * bitcast(a) is the float with the bits of a uint32 or a uint64, or the other way round.
 * rounded_product is a multiplication that no compiler can contract with a later addition.
 * philox(low, high, key), all uint64, is the first two words of Philox4x32-10, and
 * philox_pair(low, pair, key) is either two for a counter whose high half is 0.
 * exponent(a) is the int64 n for which a / 2^n is near 1, and scale(n, a) is a * 2^n.
 * anchor(a, side, b) is a, unless that is on another side of b than `side` is of 0; then it is b. */
#define OP_INTERNAL_ROWS(ROW)                                                                      \
    ROW(CAST, astype, 1, GIVEN, 1, BY("g"), ON_EXACT(NULL))                                        \
    ROW(ROUNDED_PRODUCT, rounded_product, 2, GIVEN, 1, BY("b", "a"),                               \
        ON_FLOAT("fma(a, b, (TYPE)0)"))                                                            \
    ROW(EXPONENT, exponent, 1, GIVEN, 8, FLAT, ON_FLOAT("lz_exponent_TYPE(a)"),                    \
        ON_COMPLEX("lz_complex_exponent_TYPE(a)"))                                                 \
    ROW(SCALE, scale, 2, GIVEN, 10, NO_RULE, ON_FLOAT("lz_scale_TYPE(a, b)"),                      \
        ON_COMPLEX("lz_complex_scale_TYPE(a, b)"))                                                 \
    ROW(ANCHOR, anchor, 3, GIVEN, 5, BY("g"),                                                      \
        ON_INEXACT("(b <= 0.0 && a > c) || (b >= 0.0 && a < c) ? c : a"))                          \
    ROW(PHILOX, philox, 3, GIVEN, 60, FLAT, ON_UNSIGNED("lz_philox_TYPE(a, b, c, (TYPE)0)"))       \
    ROW(PHILOX_PAIR, philox_pair, 3, GIVEN, 60, FLAT,                                              \
        ON_UNSIGNED("lz_philox_TYPE(a, (TYPE)0, c, b)"))                                           \
    ROW(BITCAST, bitcast, 1, GIVEN, 0, FLAT, ON_UNSIGNED("as_TYPE(a)"), ON_FLOAT("as_TYPE(a)"))

#define OP_ENUMERATOR(id, ...) OP_##id,
typedef enum op_id {
    OP_PUBLIC_ROWS(OP_ENUMERATOR)
    OP_INTERNAL_ROWS(OP_ENUMERATOR)
    OP_COUNT
} op_id;
/* clang-format on */

enum {
    OP_MAX_ARITY = 3
};

typedef struct op_row {
    const char *name;    /* the array API standard's, where it has one */
    const char *aliases; /* NumPy's and SciPy's other names, separated by spaces; or NULL */
    int arity;
    int cost; /* roughly, in a GPU's instructions */
    type_rule rule;
    bool internal; /* neither the C API nor the language has it */
    bool wraps;    /* the integer spelling can overflow, so it is computed without a sign */
    const char *spellings[KIND_COMPLEX + 1];     /* by dtype_kind */
    const char *half_spelling, *bfloat_spelling; /* for the short floats, if not that of float */
    const char *derivatives[OP_MAX_ARITY];
    bool flat_if_real, lacks_derivative;
} op_row;

extern const op_row op_table[OP_COUNT];

/* The public row with this name or alias, which need not be terminated; else OP_COUNT. */
op_id op_named(const char *name, size_t length);

#endif
