#include "jit/ops/promotion.h"

#include "lazuli/elementwise.h"

/* The smallest inexact type that NumPy deems to hold every value of the type. */
static lz_dtype dtype_inexact(lz_dtype dtype)
{
    if (dtype_is_inexact(dtype))
        return dtype;
    size_t size = lz_dtype_size(dtype);
    return size == 1 ? LZ_FLOAT16 : size == 2 ? LZ_FLOAT32 : LZ_FLOAT64;
}

static lz_dtype dtype_complex(lz_dtype inexact)
{
    return dtype_needs_doubles(inexact) ? LZ_COMPLEX128 : LZ_COMPLEX64;
}

static lz_dtype dtype_wider(lz_dtype a, lz_dtype b)
{
    return lz_dtype_size(a) >= lz_dtype_size(b) ? a : b;
}

static lz_dtype signed_holding(lz_dtype natural)
{
    return natural == LZ_UINT8 ? LZ_INT16 : natural == LZ_UINT16 ? LZ_INT32 : LZ_INT64;
}

/* The smallest float that holds both real types, of which one is a float. */
static lz_dtype float_holding(lz_dtype a, lz_dtype b)
{
    if (dtype_is_short_float(a) && dtype_is_short_float(b))
        return a == b ? a : LZ_FLOAT32;
    if (lz_dtype_size(a) == 1 || lz_dtype_size(b) == 1)
        return dtype_wider(a, b);
    return dtype_wider(dtype_inexact(a), dtype_inexact(b));
}

lz_dtype dtype_promote(lz_dtype a, lz_dtype b)
{
    if (a == b || b == LZ_BOOL)
        return a;
    if (a == LZ_BOOL)
        return b;
    if (dtype_is_inexact(a) || dtype_is_inexact(b)) {
        lz_dtype part = float_holding(dtype_real(a), dtype_real(b));
        return dtype_is_complex(a) || dtype_is_complex(b) ? dtype_complex(part) : part;
    }
    if (dtype_kind_of(a) == dtype_kind_of(b))
        return dtype_wider(a, b);
    if (a == LZ_UINT64 || b == LZ_UINT64)
        return LZ_FLOAT64;
    return dtype_kind_of(a) == KIND_SIGNED ? dtype_wider(a, signed_holding(b))
                                           : dtype_wider(b, signed_holding(a));
}

lz_dtype lz_promote_types(lz_dtype a, lz_dtype b)
{
    return dtype_is_valid(a) && dtype_is_valid(b) ? dtype_promote(a, b) : LZ_NO_DTYPE;
}

lz_dtype number_default_dtype(lz_operand number)
{
    switch (number.kind) {
    case LZ_OPERAND_BOOL:
        return LZ_BOOL;
    case LZ_OPERAND_INT:
        return LZ_INT64;
    case LZ_OPERAND_UINT:
        return number.as.natural > INT64_MAX ? LZ_UINT64 : LZ_INT64;
    case LZ_OPERAND_FLOAT:
        return LZ_FLOAT64;
    case LZ_OPERAND_COMPLEX:
        return LZ_COMPLEX128;
    default:
        return LZ_NO_DTYPE;
    }
}

/* Promotion is not associative: int8, uint8 and float16 give float16, though the first two give
 * int16. So where the result is inexact, it starts from an inexact type. */
static lz_dtype dtype_common(int count, const operand_type *operands, bool inexact)
{
    lz_dtype strong = LZ_BOOL, strong_inexact = LZ_FLOAT16, weak = LZ_BOOL;
    bool any_strong = false, any_inexact = false;
    for (int i = 0; i < count; i++) {
        if (!operands[i].weak && dtype_is_inexact(operands[i].dtype)) {
            any_inexact = true;
            strong_inexact = operands[i].dtype;
        }
    }
    for (int i = 0; i < count; i++) {
        lz_dtype dtype = operands[i].dtype;
        if (operands[i].weak) {
            weak = dtype > weak ? dtype : weak;
            continue;
        }
        any_strong = true;
        strong = dtype_promote(strong, dtype);
        strong_inexact = dtype_promote(strong_inexact, dtype);
    }
    if (any_inexact)
        return dtype_is_complex(weak) ? dtype_complex(strong_inexact) : strong_inexact;
    if (any_strong && dtype_takes_kind(strong, weak))
        return inexact ? strong_inexact : strong;
    return inexact ? dtype_inexact(weak) : weak;
}

static op_types types_same(lz_dtype dtype)
{
    return (op_types){dtype, dtype};
}

op_types promotion_resolve(op_id op, const operand_type *operands)
{
    type_rule rule = op_table[op].rule;
    int skipped = rule == RULE_CONDITION;
    bool inexact = rule == RULE_INEXACT || rule == RULE_ANGLE || rule == RULE_PAIR;
    lz_dtype common = dtype_common(op_table[op].arity - skipped, operands + skipped, inexact);
    switch (rule) {
    case RULE_NUMERIC:
        return types_same(common == LZ_BOOL ? LZ_INT8 : common);
    case RULE_DIVIDE:
        return types_same(dtype_is_inexact(common) ? common : LZ_FLOAT64);
    case RULE_ROUND:
        return types_same(common == LZ_BOOL ? LZ_FLOAT16 : common);
    case RULE_COMPARE:
    case RULE_TEST:
        return (op_types){common, LZ_BOOL};
    case RULE_LOGICAL:
        return types_same(LZ_BOOL);
    case RULE_PART:
        return (op_types){common, dtype_real(common)};
    case RULE_ANGLE:
        common = operands[0].dtype == LZ_BOOL ? LZ_FLOAT64 : common;
        return (op_types){common, dtype_real(common)};
    case RULE_PAIR:
        return (op_types){dtype_promote(common, LZ_FLOAT32), dtype_complex(common)};
    default:
        return types_same(common);
    }
}
