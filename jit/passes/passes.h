/* Passes: functions from IR to IR, each in a file of its own.
 *
 * A pass returns a reference to a function with the same results, which is the one that it was
 * given if it found nothing to do; or NULL, with the reason in *failure. */
#ifndef JIT_PASSES_PASSES_H
#define JIT_PASSES_PASSES_H

#include "jit/ir/rules.h"

typedef const ir_function *ir_pass(const ir_function *f, const ir_target *target, error **failure);

/* In the order in which they run. Each name is that of a file, which defines name_pass. */
/* clang-format off */
#define IR_PASSES(PASS) \
    PASS(roll)          \
    PASS(forward)       \
    PASS(cancel)        \
    PASS(contract)      \
    PASS(chain)         \
    PASS(expand)        \
    PASS(narrow)        \
    PASS(share)         \
    PASS(scale)         \
    PASS(conform)       \
    PASS(nest)          \
    PASS(orient)        \
    PASS(guard)
/* clang-format on */

#define IR_DECLARE_PASS(name) ir_pass name##_pass;
IR_PASSES(IR_DECLARE_PASS)

/* For the passes after `nest`: as ir_rewrite, and then nests the loops again. */
const ir_function *loops_rewrite(const ir_function *f, ir_rewriter *rewrite, void *state,
                                 const ir_target *target, error **failure);

/* All of them. Unless NDEBUG is defined, the verifier sees the function before and after each. */
ir_pass passes_run;

#endif
