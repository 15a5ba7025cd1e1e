/* Which values have last bits that depend on the order in which a kernel takes their terms. */
#ifndef JIT_IR_ORDER_H
#define JIT_IR_ORDER_H

#include "jit/ir/contraction.h"

/* An unsplit frame takes them in one order, whatever is fused around it. */
static inline bool contraction_needs_order(contraction job)
{
    return pairing_table[job.pair].how == COMBINE_SUM &&
           (!contraction_is_tiled(job) || contraction_may_split(job));
}

/* Of an instruction: whether it would at some sizes. */
#define MAY_NEED_ORDER(x)                                                            \
    ((x)->kind == IR_CONTRACT                                                        \
         ? dtype_is_inexact((x)->dtype) && pairing_table[(x)->op].how == COMBINE_SUM \
         : NEEDS_ORDER(x))

/* Of an instruction or a node. */
#define NEEDS_ORDER(x)                                                                        \
    (dtype_is_inexact((x)->dtype) &&                                                          \
     ((x)->kind == IR_CONTRACT ? contraction_needs_order(CONTRACTION_OF(x))                   \
                               : ((x)->kind == IR_REDUCE || (x)->kind == IR_SCAN) &&          \
                                     ((x)->op == COMBINE_SUM || (x)->op == COMBINE_PRODUCT || \
                                      (x)->op == COMBINE_MOMENTS)))

#endif
