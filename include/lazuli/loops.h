/* Loops in the graph: one node, whatever the number of rounds.
 *
 *     lz_loop loop = lz_loop_over(&x, &v);
 *     while (lz_for(&loop, 1000)) {
 *         v = lz_sub(v, lz_mul(lz_sin(x), dt));
 *         x = lz_add(x, lz_mul(v, dt));
 *     }
 *
 *     loop = lz_loop_over(&x);
 *     while (lz_while(&loop, lz_greater(lz_max(lz_abs(residual(x))), 1e-9)))
 *         x = improve(x);
 *
 * The C body runs once, in a scope of its own, to record what a round does. So a C variable has the
 * same value in every round, and the round's number is the array `loop.index`. What depends on that
 * or on the state has no value yet: reading it is an error, and lz_eval passes over it. */
#ifndef LAZULI_LOOPS_H
#define LAZULI_LOOPS_H

#include "context.h"

LZ_BEGIN_DECLARATIONS_

#define LZ_MAX_LOOP_STATE 32
#define LZ_MAX_LOOP_DEPTH 6

typedef lz_array *lz_variable_;

typedef struct lz_loop {
    lz_array index; /* in the body: the counter, a 0-d int64 */

    /* Private. */
    size_t count_;
    bool open_;
    lz_scope scope_;
    lz_array round_, condition_;
    lz_array *variables_[LZ_MAX_LOOP_STATE];
    lz_array before_[LZ_MAX_LOOP_STATE], carried_[LZ_MAX_LOOP_STATE];
} lz_loop;

/* lz_loop_over(&a, &b, ...), or lz_loop_over_all(count, variables), names the state: the variables
 * that pass from round to round, or out of the loop. Each must keep its type and shape. One that is
 * a zeroed handle only passes out. If no round runs, lz_while gives it zeros; lz_for skips the
 * body, and leaves it as it was.
 *
 * After the loop each has its last value, or the error that the loop met. A variable of lz_set
 * stays one, and any other gets a handle in the scope around the loop. */
LZ_API lz_loop lz_loop_over_all(size_t count, lz_array *const *variables);
#define lz_loop_over(...) \
    lz_loop_over_all(LZ_COUNT_(__VA_ARGS__), LZ_LIST_(lz_variable_, __VA_ARGS__))

/* lz_for(&loop, stop), or lz_for(&loop, start, stop [, step]), counts as Python's range does. The
 * numbers reach kernels as arguments, so new ones build nothing. */
LZ_API bool lz_for_at(lz_site site, lz_loop *loop, int64_t start, int64_t stop, int64_t step);
#define lz_for(...) LZ_BY_COUNT_(LZ_FOR, __VA_ARGS__)(__VA_ARGS__)

/* Goes on while the condition, an array of one element, is not zero. The index counts from 0. An
 * evaluation waits for such a loop to end. */
LZ_API bool lz_while_at(lz_site site, lz_loop *loop, lz_array condition);
#define lz_while(loop, condition) lz_while_at(LZ_HERE, loop, condition)

/* Call this before leaving a body by break, goto or return. The variables go back to what they were
 * before the loop. */
LZ_API void lz_loop_cancel(lz_loop *loop);

/* Stops the loops that are running, in every context. Their evaluations fail with
 * LZ_ERROR_INTERRUPTED, and their arrays stay pending. It is safe in a signal handler. */
LZ_API void lz_interrupt(void);

LZ_END_DECLARATIONS_

#define LZ_FOR2_(loop, stop) LZ_FOR4_(loop, 0, stop, 1)
#define LZ_FOR3_(loop, start, stop) LZ_FOR4_(loop, start, stop, 1)
#define LZ_FOR4_(loop, start, stop, step) \
    lz_for_at(LZ_HERE, loop, LZ_INT64_(start), LZ_INT64_(stop), LZ_INT64_(step))

#endif
