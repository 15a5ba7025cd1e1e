/* Finds chains: two contractions, where the left side of the second is made from the rows of the
 * first and nothing else needs those. Between the two there may be
 *
 *   - elementwise work on the scores, which the frame does tile by tile;
 *   - exp(x - max(x)) along a row, which can be taken against a running maximum;
 *   - a division by the row's sum, which is summed in the same walk and applied at its end;
 *   - other factors that are constant along a row, which move out of the sum too. */
#ifndef JIT_PASSES_LINKS_H
#define JIT_PASSES_LINKS_H

#include "jit/ir/chain.h"

enum {
    MOST_MEMBERS = 64, /* nothing above a hole can be cut, so this bounds the kernel's size */
    MOST_FACTORS = 4
};

/* What is known of each instruction, by position. */
typedef struct link_note {
    /* The largest contraction that it is made from by elementwise work, reshapes and reductions. */
    const ir_instruction *origin;
    const ir_instruction *counter; /* of the innermost loop that it varies with */
    uint32_t uses;
} link_note;

typedef struct member_list {
    int count;
    const ir_instruction *items[MOST_MEMBERS]; /* in the function's order */
} member_list;

typedef struct factor {
    const ir_instruction *applied, *value; /* the product or the quotient, and its operand */
} factor;

/* What was found of one chain. */
typedef struct chain_link {
    const ir_instruction *root; /* what the frame replaces */
    const ir_instruction *first, *second;
    const ir_instruction *scored; /* the end of the elementwise work */
    const ir_instruction *summed; /* the weights, if their sum divides the result */
    int factor_count;
    factor factors[MOST_FACTORS];
    chain job;
    member_list members; /* from the first contraction to the root */
    member_list scoring; /* and only up to `scored` */
} chain_link;

/* NULL if memory runs out. The caller frees them. */
link_note *link_notes_take(const ir_function *f);

/* Whether a chain ends in `root`: the second contraction, or that over a sum of its weights. */
bool link_find(const link_note *notes, const ir_instruction *root, chain_link *link);

#endif
