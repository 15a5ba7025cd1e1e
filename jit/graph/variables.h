/* The variables of lz_set.
 *
 * C does not say when a variable ends, so that is inferred. Its home is the innermost scope that
 * has been open for all its sets and uses. A variable has ended if its home is closed and its
 * address turns up with a handle that lz_set did not put there, as in the next call of a function.
 * Its last handle is then released, unless it may have been passed on as a plain copy. */
#ifndef JIT_GRAPH_VARIABLES_H
#define JIT_GRAPH_VARIABLES_H

#include "jit/graph/batches.h"

typedef struct variable_state {
    const lz_array *address; /* never followed */
    uint32_t slot;           /* of its handle */
    lz_array value;          /* the handle that it was last set from */
    struct {
        uint32_t owner, generation; /* OWNER_KEPT, which never closes, if there is none */
        uint64_t serial;
    } home;
    size_t note; /* its place among the assignments of the thread that set it */
    round_history history;
    bool used; /* if not, it was set for the sake of something outside its home */
    /* It began as a copy of another variable, or its value left by lz_ref or lz_escape. */
    bool local;
    struct variable_state *next,
        **link; /* in its bucket, latest set first; NULL `link` if in none */
} variable_state;

typedef struct variable_table {
    variable_state **buckets; /* by address; a power of two of them */
    size_t bucket_count, count;
} variable_table;

/* Notes that its handle is used. */
void variable_touch(graph *g, variable_state *used);

/* For the handle's release. */
void variable_free(graph *g, variable_state *ended);

/* Gives the variable at the address a new handle to the node, or else to the call's failure. `next`
 * is the caller's handle to that node. Returns NULL if memory runs out. */
variable_state *variable_assign(call *c, lz_array *address, lz_array next, node *value);

#endif
