/* Varying numbers: Python's plain numbers whose values are on the device, such as the counter of a
 * loop in the graph, or a time that the loop carries.
 *
 * They are weak in promotion, as plain numbers are. Python's arithmetic differs from the device's
 * where it overflows, divides by zero or changes the type, so each has bounds, and an operation
 * stays on the device only if those rule that out. Any other use *settles* the number by reading
 * it. Inside its loop that fails, and the loop then runs on the host. */
#ifndef JIT_LANG_VARYING_H
#define JIT_LANG_VARYING_H

#include "jit/lang/machine.h"

enum {
    MAX_TERMS = LZ_MAX_LOOP_DEPTH
};

typedef struct interval {
    double low, high;
} interval;

/* What is known of a real number. */
typedef struct facts {
    interval bounds;
    bool reaches_bounds; /* in some round, if the loops run to their ends */
    /* An integer is the offset plus multiples of atoms, which are other varying integers. */
    int64_t offset;
    int term_count; /* -1 if no such form is known */
    struct {
        uint64_t atom;
        int64_t scale;
    } terms[MAX_TERMS];
} facts;

/* ---- facts.c ---- */

/* Of a plain number, varying or not. */
facts facts_of(const value *v);

/* Those of a new atom. */
facts facts_within(machine *m, interval bounds);

/* Those of `a op b`, which has the given type. False if Python might raise an error, or give
 * another type. */
bool facts_combine(machine *m, op_id op, lz_dtype dtype, const facts *a, const facts *b,
                   facts *result);

/* The multiple of the atom in it. */
int64_t facts_scale(const facts *known, uint64_t atom);

/* ---- varying.c ---- */

/* The type that a plain number, varying or not, has on its own. */
lz_dtype plain_dtype(const value *v);
bool value_is_whole(const value *v);

/* `known` is copied, and may be NULL. */
value varying_of(machine *m, lz_array array, const facts *known);

/* A varying number as one that is known. Any other value is returned as it is. */
value machine_settle(machine *m, const value *v);

/* Python's operators, where at least one of the plain operands varies. */
value varying_unary(machine *m, op_id op, const value *a);
value varying_binary(machine *m, op_id op, const value *a, const value *b);

/* int(x) or float(x), if that can be had without waiting; otherwise VALUE_UNSET. */
value varying_plain_cast(machine *m, lz_dtype dtype, const value *x);

/* As a 0-d array, of its own type for LZ_NO_DTYPE. */
lz_array varying_cast(machine *m, const value *v, lz_dtype dtype);

/* Fills in those of an operation's operands that vary, given the others. */
void varying_promote(machine *m, op_id op, const value *operands, lz_operand *converted);

/* The same integer, known to be below the limit, or else above it. */
value varying_before(machine *m, value v, const value *limit, bool is_below);

/* ---- window.c ---- */

/* Whether it is a varying integer, or a slice with a varying bound. */
bool subscript_varies(const value *v);

/* Makes such a subscript one that moves along an axis, or returns false if it has to be settled. */
bool subscript_move(machine *m, const value *v, int64_t extent, lz_subscript *moving);

#endif
