/* IR_ELIMINATE. Its `op` is an lz_elimination. Operand 0 is a 0-d bool that says whether flaws are
 * faults, operand 1 has the matrices, and operand 2 any right-hand sides. */
#ifndef JIT_IR_ELIMINATION_H
#define JIT_IR_ELIMINATION_H

#include "jit/ir/function.h"
#include "lazuli/elimination.h"

/* What a check by CHECK_MATRIX is given: 0, or an lz_flaw plus FLAW_KINDS times the member's place.
 * Places count from 1, except that a lone matrix has 0. */
enum {
    FLAW_KINDS = 8,
    LAST_FLAWED_PLACE = (1 << 29) - 1 /* it stands for all later ones too */
};

/* A record of the fault table has RAISED_FLAW, and the greatest such code after an exclusive or
 * with FLAW_ORDER. That is the first member's. Of its flaws it is the last, since in a loop a
 * singular matrix leaves NaN for the rounds that follow. */
#define RAISED_FLAW 2U
#define FLAW_ORDER (~(FLAW_KINDS - 1U))

static inline bool elimination_solves(unsigned wanted)
{
    return wanted <= LZ_ELIMINATE_SOLVE_DEFINITE;
}

/* How many of the result's axes are the stack. */
int elimination_stack_rank(const ir_instruction *in);

/* The result's axes along which one elimination gives every element. */
unsigned elimination_axes(const ir_instruction *in);

#endif
