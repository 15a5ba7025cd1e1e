/* Numbers on the host that keep their type, as NumPy's scalars do. The bounds of a range are such:
 * NumPy computes with float32 bounds in float32, and the last bits of its results show it. */
#ifndef JIT_OPS_TYPED_NUMBER_H
#define JIT_OPS_TYPED_NUMBER_H

#include "jit/ops/promotion.h"

typedef struct typed_number {
    lz_operand number;
    lz_dtype dtype; /* LZ_NO_DTYPE for a plain number, which is weak */
} typed_number;

static inline typed_number typed_plain(lz_operand number)
{
    return (typed_number){number, LZ_NO_DTYPE};
}

static inline operand_type typed_type(typed_number n)
{
    bool weak = n.dtype == LZ_NO_DTYPE;
    return (operand_type){weak ? number_default_dtype(n.number) : n.dtype, weak};
}

/* OP_ADD, OP_SUBTRACT or OP_DIVIDE of real numbers. Integers are computed as doubles. */
typed_number typed_apply(op_id op, typed_number a, typed_number b);

#endif
