/* The tape: the values between some outputs and inputs, operands first, and the sweep back over
 * them.
 *
 * A value's operands here are those of its form (see jit/graph/history.h), but for three kinds. A
 * given derivative has its inputs. A loop is one entry, with all that its body takes from outside,
 * and a final has just its loop. */
#ifndef JIT_GRADIENTS_TAPE_H
#define JIT_GRADIENTS_TAPE_H

#include "jit/gradients/node_map.h"

/* A cotangent. It is *gated* if a choice such as `where` has put zeros in it, which must stay zeros
 * whatever they are multiplied by. */
typedef struct tape_sum {
    node *value; /* NULL for zeros */
    bool gated;
} tape_sum;

typedef struct tape_entry {
    node *value;
    size_t first, count; /* of its operands, among the tape's */
    bool is_input;
    bool active; /* it changes smoothly with an input */
    bool pulls;  /* so does one of its operands */
    tape_sum sum;
} tape_entry;

/* Zero is empty, but for the call, which holds every node. */
typedef struct tape {
    call *c;
    int depth;      /* if not 0, values in fewer loops than this are taken as they are */
    bool is_closed; /* so are the inputs, whatever they were made from */
    LIST(tape_entry) entries;
    node_list operands;
    node_map places;
    node_map finals; /* the places of those that have a cotangent, by their carried values */
} tape;

/* The walk. It is false if the call fails. */
bool tape_record(tape *t, size_t output_count, node *const *outputs, size_t input_count,
                 node *const *inputs);

/* NULL if the walk did not meet it. */
tape_entry *tape_find(const tape *t, const node *value);

static inline tape_entry *tape_operand(const tape *t, const tape_entry *entry, size_t operand)
{
    return tape_find(t, t->operands.items[entry->first + operand]);
}

/* Adds to the cotangent of a value, if that is active. The part has its type and shape. */
void tape_add(tape *t, const node *value, tape_sum part);

/* Applies the rules, from the last entry to the first. */
void tape_sweep(tape *t);

tape_sum tape_cotangent(const tape *t, const node *value);

void tape_free(tape *t);

#endif
