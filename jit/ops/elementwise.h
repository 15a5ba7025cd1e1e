/* Elementwise operations with NumPy's type rules, for composing other operations. */
#ifndef JIT_OPS_ELEMENTWISE_H
#define JIT_OPS_ELEMENTWISE_H

#include "jit/graph/build.h"
#include "jit/ops/promotion.h"

/* A row of the op table on typed nodes: promotes and casts them, then applies it. */
node *node_unary(call *c, op_id op, node *a);
node *node_binary(call *c, op_id op, node *a, node *b);
node *node_where(call *c, node *condition, node *a, node *b);

/* Short floats would lose too much on the way, and become float32. */
static inline node *node_widen(call *c, node *x)
{
    return x ? node_cast(c, x, dtype_computed((lz_dtype)x->dtype)) : NULL;
}

/* An operand as a node of the given type, as assignment into an array of that type converts it: an
 * array is cast, and a number that is out of range, or complex for a real type, fails the call.
 * With LZ_NO_DTYPE, an array keeps its type and a number takes NumPy's default for it. */
node *node_of_operand(call *c, lz_operand operand, lz_dtype dtype);

/* A public row of the op table, as its lz_ function applies it. This begins and finishes a call.
 * Rows are found by name with op_named. */
lz_array elementwise_apply(lz_site site, op_id op, const lz_operand *operands);

/* lz_clip, where a bound may be NULL for none. */
lz_array elementwise_clip(lz_site site, lz_operand x, const lz_operand *low,
                          const lz_operand *high);

#endif
