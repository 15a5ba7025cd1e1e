/* The part of a context that needs no device: its nodes, handles and scopes. */
#ifndef JIT_GRAPH_GRAPH_H
#define JIT_GRAPH_GRAPH_H

#include "jit/graph/call.h"
#include "jit/graph/handle.h"
#include "jit/graph/nodes.h"

#include <pthread.h>

/* What the runtime does for the graph. */
typedef struct backend {
    bool (*evaluate)(call *c, size_t count, node *const *nodes);
    /* Has a kernel write the node's value into a buffer of its size, or into one from the pool if
     * that is NULL. The node stays pending, and this returns a reference to the buffer, with its
     * contents checked. If the plan has no such kernel, this evaluates as usual and
     * returns NULL. */
    buffer *(*evaluate_apart)(call *c, node *source, buffer *destination);
    bool (*read)(call *c, node *source, void *data);
    void (*release)(graph *g, buffer *memory);
    void (*expire)(graph *g, buffer *leased); /* takes the reference of a handle that has gone */
    void (*tidy)(call *c);
    unsigned (*interrupts)(void); /* how often lz_interrupt has been called */
} backend;

/* Work that may wait or run the caller's code, and so cannot be done under the lock. */
typedef struct deferred_call {
    void (*run)(struct deferred_call *self);
    pthread_t thread;
    struct deferred_call *next;
} deferred_call;

enum {
    GUESS_COUNT = 3
};

/* What a context that only plans assumes of sizes that depend on data. Each takes the next. */
typedef struct guesses {
    int64_t values[GUESS_COUNT]; /* plus one; 0 for a typical size */
    size_t taken;
    bool is_brief; /* this is one of many rehearsals, so long loops on the host are cut short */
} guesses;

struct graph {
    uint64_t token; /* its name in the registry, in handles and as an lz_context pointer */
    lz_math math;
    bool plan_only;
    uint64_t work_limit, memory_limit;
    guesses guesses;
    device_limits limits;
    backend backend;
    node_store nodes;
    handle_table handles;
    waiting_batch batch;
    struct origin_table *origins; /* NULL unless nodes are to know where they were made */
    deferred_call *deferred;
    struct routines *routines; /* what the user has added; NULL until then */
    void *attachment;
    void (*attachment_destroy)(void *);
};

/* Strict is another name for the default, and shares its kernels. */
static inline void graph_set_math(graph *g, lz_math math)
{
    g->math = math == LZ_MATH_STRICT ? LZ_MATH_DEFAULT : math;
}

/* Releases every handle and node of a graph that is no longer registered. */
void graph_clear(graph *g);

/* ---- The registry ----
 *
 * It turns a token into a locked graph, or into NULL once the context is closed. */

/* Gives the graph its token; false if too many contexts are open. */
bool graph_register(graph *g);

/* Makes the token stale and waits for calls in progress. NULL if it was stale already. */
graph *graph_unregister(uint64_t token);

/* Whether the token is of a context that was open when this process was forked. Here it is closed,
 * but keeps its memory, which may be in any state. */
bool graph_is_inherited(uint64_t token);

graph *graph_lock(uint64_t token);
void graph_unlock(graph *g);

/* Has this thread make the call after its next graph_unlock, or at the end of graph_clear. */
void graph_defer(graph *g, deferred_call *later);

/* Unlocks for a slow step of a call, without letting the context close, and locks again. Nodes
 * that the call does not hold may be evaluated or freed in between. */
void graph_pause(graph *g);
void graph_resume(graph *g);

static inline uint64_t token_of(const lz_context *context)
{
    return (uintptr_t)context;
}

static inline lz_context *token_context(uint64_t token)
{
    return (lz_context *)(uintptr_t)token; /* NOLINT(performance-no-int-to-ptr): never followed */
}

#endif
