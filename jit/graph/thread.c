#include "jit/graph/thread.h"

#include "jit/graph/context.h"
#include "jit/graph/graph.h"

#include <pthread.h>
#include <stdatomic.h>

static _Thread_local thread_state current;
static pthread_key_t exit_key;
static bool has_exit_key;

static void thread_end(void *state)
{
    thread_state *thread = state;
    for (size_t i = thread->scopes.count; i-- > 0;) {
        graph *g = graph_lock(thread->scopes.items[i].name.context_);
        if (g) {
            call c = {.graph = g, .name = "leave"};
            owner_release(g, thread->scopes.items[i].owner);
            call_tidy(&c);
            error_release(c.failure);
            graph_unlock(g);
        }
    }
    list_free(&thread->scopes);
    list_free(&thread->assignments);
    for (size_t i = 0; i < STRAY_ERRORS; i++)
        error_release(thread->strays[i].failure);
    *thread = (thread_state){0};
}

static void exit_key_create(void)
{
    has_exit_key = pthread_key_create(&exit_key, thread_end) == 0;
}

thread_state *thread_current(void)
{
    thread_state *thread = &current;
    if (!thread->watched) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, exit_key_create);
        thread->watched = has_exit_key && pthread_setspecific(exit_key, thread) == 0;
    }
    return thread;
}

open_scope *thread_scope(thread_state *thread, uint64_t context, size_t limit)
{
    while (limit-- > 0)
        if (thread->scopes.items[limit].name.context_ == context)
            return &thread->scopes.items[limit];
    return NULL;
}

size_t thread_first_assignment(const thread_state *thread, uint64_t serial)
{
    size_t place = thread->assignments.count;
    while (place > 0 && thread->assignments.items[place - 1].serial >= serial)
        place--;
    return place;
}

void thread_forget_scopes(thread_state *thread, uint64_t context, size_t from)
{
    uint64_t first_serial = UINT64_MAX;
    size_t kept = from;
    for (size_t i = from; i < thread->scopes.count; i++) {
        open_scope scope = thread->scopes.items[i];
        if (scope.name.context_ != context)
            thread->scopes.items[kept++] = scope;
        else if (scope.name.serial_ < first_serial)
            first_serial = scope.name.serial_;
    }
    thread->scopes.count = kept;
    kept = thread_first_assignment(thread, first_serial);
    for (size_t i = kept; i < thread->assignments.count; i++) {
        assignment made = thread->assignments.items[i];
        if (made.handle.context_ != context)
            thread->assignments.items[kept++] = made;
    }
    thread->assignments.count = kept;
}

lz_context *scope_innermost_context(void)
{
    thread_state *thread = thread_current();
    /* Another thread may have closed a context that still has scopes here. */
    while (thread->scopes.count > 0) {
        uint64_t token = list_last(&thread->scopes).name.context_;
        graph *g = graph_lock(token);
        if (g) {
            graph_unlock(g);
            return token_context(token);
        }
        thread_forget_scopes(thread, token, 0);
    }
    return NULL;
}

lz_array stray_create(error *failure)
{
    /* Unique across threads, so that a handle passed to another one finds no message there. */
    static atomic_uint serials;
    thread_state *thread = thread_current();
    size_t place = 0;
    while (place < STRAY_ERRORS && thread->strays[place].failure != failure)
        place++;
    if (place == STRAY_ERRORS) {
        place = thread->stray_count++ % STRAY_ERRORS;
        error_release(thread->strays[place].failure);
        thread->strays[place].failure = error_retain(failure);
        thread->strays[place].serial = atomic_fetch_add(&serials, 1);
    }
    return (lz_array){0, error_status(failure), thread->strays[place].serial};
}

error *stray_error(lz_array handle)
{
    thread_state *thread = thread_current();
    for (size_t i = 0; i < STRAY_ERRORS; i++)
        if (thread->strays[i].failure && thread->strays[i].serial == handle.generation_)
            return error_retain(thread->strays[i].failure);
    lz_status status = (lz_status)handle.slot_;
    return error_new(status, "this array comes from a call that failed with %s outside any scope",
                     lz_status_name(status));
}
