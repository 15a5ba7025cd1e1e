/* When the variables of a loop on the host are evaluated. A scope in which they are set is a
 * *round*, and the rounds of one evaluation are a *batch*. The choice depends only on the graph, so
 * a loop is cut into equal batches that share their plan. */
#ifndef JIT_GRAPH_BATCHES_H
#define JIT_GRAPH_BATCHES_H

#include "jit/graph/call.h"

enum {
    BATCH_VARIABLES = 32,
    /* Rounds that each do what the one before did will be rolled into a loop. They wait until they
     * are enough for that, and have as many nodes as the device can wait for. */
    LEAST_ROUNDS = 8,
    BATCH_NODES = 1 << 12,
    MOST_NODES = 1 << 15,
    MOST_DEPTH = 1 << 11
};

/* What a variable knows from the end of its latest round. */
typedef struct round_history {
    uint64_t odometer, lap; /* the graph's, and how far that round moved it */
    uint64_t rounds, handles;
    uint64_t first_round, first_node; /* of its batch */
} round_history;

/* The variables of a batch that waits for more rounds. */
typedef struct waiting_batch {
    size_t count;
    lz_array handles[BATCH_VARIABLES];
} waiting_batch;

/* For a scope that is being left: evaluates the variables that outlive it, if it is time. */
void round_finish(call *c, lz_scope scope);

/* Whether a variable's new value cannot wait for the end of a round. */
bool variable_is_overdue(const graph *g, const node *value);

/* Comes before any other evaluation, which might otherwise take some of the variables and leave the
 * rest to repeat all the rounds. It never fails the call: what it cannot evaluate stays pending. */
void batch_evaluate(const call *c);

#endif
