/* Loops. A loop's instructions lie in the function like any others, so most passes and the
 * printer need nothing special for them. Its body is whatever depends on its counter.
 *
 *     i = counter(count)         0, 1, 2, ...; `op` is its depth, more than any outer loop's
 *     x = carried(i, initial)    one part of the state, as a round finds it
 *     n = next(x, value, ...)    what the next round finds; a third operand lists the other parts
 *     l = loop(i, n)             the end of the body
 *     y = final(l, x)            what the last round leaves
 *
 * A loop also ends when a round would find its condition false: the part whose `next` has `op` set.
 *
 * After the pass `nest`, each loop is one run of instructions: the counter, the carried values with
 * the condition first, the rest of the body, then the nexts, the loop and the finals. */
#ifndef JIT_IR_LOOPS_H
#define JIT_IR_LOOPS_H

#include "jit/ir/function.h"

enum {
    IR_MAX_LOOP_DEPTH = 8
};

/* A loop of a function that is nested. */
typedef struct ir_loop {
    const ir_function *f;
    uint32_t first, last; /* the positions of its counter and its IR_LOOP */
    uint32_t state_count;
} ir_loop;

/* The loop that an IR_LOOP ends. */
static inline ir_loop ir_loop_of(const ir_function *f, const ir_instruction *end)
{
    ir_loop loop = {f, end->operands[0]->position, end->position, 0};
    while (ir_at(f, loop.first + 1 + loop.state_count)->kind == IR_CARRIED)
        loop.state_count++;
    return loop;
}

static inline const ir_instruction *loop_carried(const ir_loop *loop, uint32_t state)
{
    return ir_at(loop->f, loop->first + 1 + state);
}

static inline const ir_instruction *loop_initial(const ir_loop *loop, uint32_t state)
{
    return loop_carried(loop, state)->operands[1];
}

/* The value that the next round finds. */
static inline const ir_instruction *loop_next(const ir_loop *loop, uint32_t state)
{
    return ir_at(loop->f, loop->last - loop->state_count + state)->operands[1];
}

static inline const ir_instruction *loop_final(const ir_loop *loop, uint32_t state)
{
    return ir_at(loop->f, loop->last + 1 + state);
}

static inline bool loop_has_condition(const ir_loop *loop)
{
    return ir_at(loop->f, loop->last - loop->state_count)->op != 0;
}

static inline bool loop_contains(const ir_loop *loop, const ir_instruction *in)
{
    return in->position >= loop->first && in->position < loop->last;
}

/* Whether it is operand 0 with a part replaced by operand 1. */
static inline bool ir_writes_part(const ir_instruction *in)
{
    return in->kind == IR_UPDATE || in->kind == IR_SPLICE;
}

#endif
