/* Contractions: products of stacks of matrices, under any pair of operations. */
#ifndef JIT_IR_CONTRACTION_H
#define JIT_IR_CONTRACTION_H

#include "jit/ir/builder.h"

/* The `op` of an IR_CONTRACT: what makes a term of two elements, and what combines the terms. */
typedef enum pairing {
    PAIR_MULTIPLY_ADD,
    PAIR_SQUARED_DIFFERENCE_ADD,
    PAIR_ABSOLUTE_DIFFERENCE_ADD,
    PAIR_ADD_MIN,
    PAIR_ADD_MAX,
    PAIR_MULTIPLY_MIN,
    PAIR_MULTIPLY_MAX,
    PAIR_MAXIMUM_MIN,
    PAIR_MINIMUM_MAX,
    PAIR_COUNT
} pairing;

/* A term is outer(inner(a, b)). */
typedef struct pairing_row {
    const char *name;
    op_id inner;
    op_id outer; /* or OP_COUNT for none */
    combiner how;
} pairing_row;

extern const pairing_row pairing_table[PAIR_COUNT];

static inline bool contraction_takes(pairing pair, lz_dtype dtype)
{
    return pair == PAIR_MULTIPLY_ADD || (dtype != LZ_BOOL && !dtype_is_complex(dtype));
}

/* One with its stacks flattened. If a single matrix is on the right, those on the left are rows. */
typedef struct contraction {
    lz_dtype operands, total;
    pairing pair;
    int64_t batches, rows, columns, depth;
} contraction;

contraction contraction_between(pairing pair, lz_dtype dtype, const lz_shape *left,
                                const lz_shape *right);

/* Of an instruction or a node. */
#define CONTRACTION_OF(x)                                                    \
    contraction_between((pairing)(x)->op, (lz_dtype)(x)->operands[0]->dtype, \
                        &(x)->operands[0]->shape, &(x)->operands[1]->shape)

/* Whether its result is too large to risk storing, where a short loop would fuse with
 * any consumer. */
bool contraction_is_vast(contraction job);

/* These two hold on every device. Whether it is computed in tiles, and not as a reduction over a
 * broadcast; and whether its tiles are so few that they may divide the depth among them. */
bool contraction_is_tiled(contraction job);
bool contraction_may_split(contraction job);

/* Operand 0 or 1 of an IR_CONTRACT, as [batches, rows, depth] or [batches, depth, columns]. */
const ir_instruction *contraction_operand(ir_builder *b, const ir_instruction *in, int side);

#endif
