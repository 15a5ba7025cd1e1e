/* Which values have last bits that depend on the order in which a kernel takes their terms. */
#ifndef JIT_IR_ORDER_H
#define JIT_IR_ORDER_H

#include "jit/ir/function.h"

/* Whether a product of matrices of these shapes is a sum that fuses, and not a kernel of its own.
 */
bool matmul_is_sum(lz_dtype dtype, const lz_shape *left, const lz_shape *right);

/* Of an instruction or a node. */
#define NEEDS_ORDER(x)                                                                    \
    (dtype_is_inexact((x)->dtype) &&                                                      \
     ((x)->kind == IR_MATMUL                                                              \
          ? matmul_is_sum((x)->dtype, &(x)->operands[0]->shape, &(x)->operands[1]->shape) \
          : ((x)->kind == IR_REDUCE || (x)->kind == IR_SCAN) &&                           \
                ((x)->op == COMBINE_SUM || (x)->op == COMBINE_PRODUCT ||                  \
                 (x)->op == COMBINE_MOMENTS)))

#endif
