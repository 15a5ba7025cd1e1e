/* What belongs to each thread: its open scopes, and errors that had no scope to live in. */
#ifndef JIT_GRAPH_THREAD_H
#define JIT_GRAPH_THREAD_H

#include "jit/base/error.h"
#include "jit/base/list.h"
#include "lazuli/context.h"

typedef struct open_scope {
    lz_scope name;
    uint32_t owner;
    bool is_body;           /* of a loop that is being recorded */
    struct node *condition; /* of such a loop, as carried; or NULL */
} open_scope;

/* A handle that lz_set made, and the serial of the latest scope that any thread had opened then. */
typedef struct assignment {
    lz_array handle;
    uint64_t serial;
} assignment;

enum {
    STRAY_ERRORS = 16
};

typedef struct thread_state {
    LIST(open_scope) scopes;      /* of all contexts, innermost last */
    LIST(assignment) assignments; /* by serial */
    struct {
        error *failure;
        uint32_t serial;
    } strays[STRAY_ERRORS];
    unsigned stray_count;
    bool watched; /* its scopes will be closed when the thread ends */
} thread_state;

thread_state *thread_current(void);

/* The innermost scope of a context among the thread's first `limit`, or NULL. */
open_scope *thread_scope(thread_state *thread, uint64_t context, size_t limit);

/* The place of the first assignment that was made since the scope with this serial was opened. */
size_t thread_first_assignment(const thread_state *thread, uint64_t serial);

/* Removes the scopes of a context from the given place on, without releasing their handles. */
void thread_forget_scopes(thread_state *thread, uint64_t context, size_t from);

/* An error as an array without a context. The handle holds the status; the message is among the
 * thread's latest few, and after that a general one stands in. */
lz_array stray_create(error *failure);
error *stray_error(lz_array handle);

static inline bool handle_is_stray(lz_array handle)
{
    return handle.context_ == 0 && handle.slot_ >= LZ_ERROR_ARGUMENT &&
           handle.slot_ <= LZ_ERROR_INTERRUPTED;
}

#endif
