/* NumPy 2's rules for the types of an operation, from the types of its operands. */
#ifndef JIT_OPS_PROMOTION_H
#define JIT_OPS_PROMOTION_H

#include "jit/ir/op_table.h"

/* What promotion knows of an operand. A weak one is a plain number, with its default type. */
typedef struct operand_type {
    lz_dtype dtype;
    bool weak;
} operand_type;

typedef struct op_types {
    lz_dtype computed; /* what the operands are converted to, apart from a condition */
    lz_dtype result;
} op_types;

/* NumPy's promote_types. */
lz_dtype dtype_promote(lz_dtype a, lz_dtype b);

/* The type that NumPy gives a number on its own. */
lz_dtype number_default_dtype(lz_operand number);

/* The types for a row's operands. The row may turn out to have no spelling for them. */
op_types promotion_resolve(op_id op, const operand_type *operands);

#endif
