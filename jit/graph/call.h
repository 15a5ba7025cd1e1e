/* One call of the public API, from its handles to its result:
 *
 *     lz_array lz_twice_at(lz_site site, lz_array x)
 *     {
 *         call c;
 *         node *a = call_begin_on(&c, site, "twice", x);
 *         return call_finish(&c, node_twice(&c, a));
 *     }
 *
 * Between the two the context is locked, so the public API must not be called. The call holds
 * every node that it looks up or makes, so nothing inside counts references. The first failure
 * sticks: a function that fails returns NULL, and one given NULL returns NULL. */
#ifndef JIT_GRAPH_CALL_H
#define JIT_GRAPH_CALL_H

#include "jit/graph/node.h"
#include "jit/ir/target.h"
#include "lazuli/context.h"

typedef struct graph graph;

typedef struct call {
    graph *graph; /* locked; NULL if the call found no context */
    lz_site site;
    const char *name; /* of the operation, for messages */
    error *failure;
    node **held; /* `nearby`, until there are more than fit */
    size_t held_count, held_capacity;
    node *nearby[16];
} call;

/* These begin a call, which must be finished even if they fail. */
bool call_begin(call *c, lz_site site, const char *name, lz_context *context);
node *call_begin_on(call *c, lz_site site, const char *name, lz_array array);
/* On the context of the first array among the operands, else of the thread's innermost scope. */
bool call_begin_among(call *c, lz_site site, const char *name, size_t count,
                      const lz_operand *operands);

/* The node behind a handle. An array that carries an error makes that the call's failure. For what
 * a mask selects this may evaluate: see masked.h. */
node *call_node(call *c, lz_array array);

/* Makes the call hold a node, taking over a reference. NULL is a failed allocation. */
node *call_hold(call *c, node *n);

/* The same with a reference of its own. */
static inline node *call_share(call *c, node *n)
{
    n->references++;
    return call_hold(c, n);
}

/* Fails the call with "site: name: message", unless it has failed already. Returns NULL. */
node *call_fail(call *c, lz_status status, const char *format, ...) PRINTF_LIKE(3, 4);

/* Fails the call with an error as it stands, taking over the reference; or for NULL does nothing.
 * Returns NULL. */
node *call_fail_with(call *c, error *failure);

/* A handle to the node, or to the call's failure, in the innermost scope. The call goes on: this
 * is for operations with several results. */
lz_array call_handle(call *c, node *result);

/* These end a call, and report its failure as the thread's last error. */
lz_array call_finish(call *c, node *result);
lz_status call_finish_status(call *c);

/* A call inside another, for a step whose failure is not simply the other's. Finishing it gives
 * that failure, or NULL, and leaves the context locked. */
void call_begin_aside(call *aside, const call *c);
error *call_finish_aside(call *aside);

/* For a call that has released handles of the user's, even if it has failed: frees what only
 * pending values keep alive, and gives back leased memory. The context may be unlocked for
 * a time. */
void call_tidy(call *c);

/* These need a call that has not failed. */
lz_math call_math(const call *c);
const device_limits *call_limits(const call *c);

static inline ir_target call_target(const call *c)
{
    return (ir_target){call_limits(c), call_math(c), NULL};
}

/* Checks of arguments, which fail the call and return false. */
bool call_check_dtype(call *c, lz_dtype dtype);
bool call_check_shape(call *c, const lz_shape *shape);
/* That the caller's pointer, to `pointee`, can stand for an array of that type and shape. */
bool call_check_memory(call *c, lz_dtype dtype, const lz_shape *shape, const void *data,
                       lz_dtype pointee);
/* That, and that the memory has the exact size of the node. */
bool call_check_destination(call *c, const node *source, const void *data, size_t bytes,
                            lz_dtype pointee);
/* Also turns a negative axis into its place from the front. */
bool call_check_axis(call *c, int *axis, int rank);

/* Evaluates nodes. The context may be unlocked for a time, while a kernel builds. */
bool call_evaluate(call *c, size_t count, node *const *nodes);

/* Evaluates a node, waits, and copies all of it to the host. */
bool call_read(call *c, node *source, void *data);

/* The same for one element that an operation needs in order to go on. On a context that only plans,
 * the first leaves the data as it is, and the second makes up a size from 0 to `most`. */
bool call_read_fact(call *c, node *source, void *data);
bool call_read_size(call *c, node *source, int64_t *size, int64_t most);

/* The size that call_read_size would make up, or 0 on a context that computes. */
int64_t call_guess_size(call *c, int64_t most);

#endif
