/* The body of a loop of the graph (see jit/ir/loops.h), as something to build again. */
#ifndef JIT_GRADIENTS_BODY_H
#define JIT_GRADIENTS_BODY_H

#include "jit/gradients/node_map.h"

/* Zero is empty. */
typedef struct loop_body {
    node *counter;
    node_list nexts;   /* one for each part of the state */
    node_list sources; /* the initial values, in that order, and then all else from outside */
    node_list inner;   /* operands first, but for the counter and the carried values */
    node_map places;   /* among those three, as body_replay numbers them */
    bool has_condition;
} loop_body;

/* False if the call fails. */
bool body_read(call *c, const node *loop, loop_body *body);
void body_free(loop_body *body);

/* Appends the loop's sources. */
void body_list_sources(call *c, const node *loop, node_list *list);

/* Builds one round, with that number, inside a loop of that depth. It replaces the state. */
void body_replay(call *c, const loop_body *body, int depth, node *round, node **state);

#endif
