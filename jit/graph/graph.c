#include "jit/graph/graph.h"

#include "jit/graph/context.h"

#include <pthread.h>

enum {
    MAX_CONTEXTS = 256
};

/* The locks live here, not in the graphs, so that a stale token can still be checked. A token is
 * its entry's index plus a multiple of MAX_CONTEXTS that grows with each use of the entry. */
typedef struct registry_entry {
    pthread_mutex_t lock;
    pthread_cond_t resumed;
    graph *graph;
    uintptr_t token;
    bool open, inherited;
    unsigned paused;
} registry_entry;

static registry_entry registry[MAX_CONTEXTS];

/* In a forked child the locks may be held by threads that it does not have. Closing the contexts
 * here spares every call a test. */
static void registry_reset(void)
{
    for (size_t i = 0; i < MAX_CONTEXTS; i++) {
        registry_entry *entry = &registry[i];
        pthread_mutex_init(&entry->lock, NULL);
        pthread_cond_init(&entry->resumed, NULL);
        entry->token = entry->token - entry->token % MAX_CONTEXTS + i;
        entry->inherited = entry->graph != NULL;
        entry->open = false;
    }
}

static void registry_start(void)
{
    registry_reset();
    pthread_atfork(NULL, NULL, registry_reset);
}

static registry_entry *entry_lock(uint64_t token)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, registry_start);
    registry_entry *entry = &registry[token % MAX_CONTEXTS];
    pthread_mutex_lock(&entry->lock);
    return entry;
}

bool graph_register(graph *g)
{
    for (uint64_t i = 0; i < MAX_CONTEXTS && g->token == 0; i++) {
        registry_entry *entry = entry_lock(i);
        if (!entry->graph) {
            entry->graph = g;
            entry->open = true;
            entry->token += MAX_CONTEXTS;
            g->token = entry->token;
        }
        pthread_mutex_unlock(&entry->lock);
    }
    return g->token != 0;
}

bool graph_is_inherited(uint64_t token)
{
    registry_entry *entry = entry_lock(token);
    bool inherited = entry->inherited && entry->token == token;
    pthread_mutex_unlock(&entry->lock);
    return inherited;
}

graph *graph_lock(uint64_t token)
{
    registry_entry *entry = entry_lock(token);
    if (entry->open && entry->token == token)
        return entry->graph;
    pthread_mutex_unlock(&entry->lock);
    return NULL;
}

void graph_defer(graph *g, deferred_call *later)
{
    later->thread = pthread_self();
    later->next = g->deferred;
    g->deferred = later;
}

/* This thread's, oldest first. Any others belong to calls that are paused. */
static deferred_call *deferred_take(graph *g)
{
    deferred_call *taken = NULL;
    for (deferred_call **link = &g->deferred; *link;) {
        deferred_call *found = *link;
        if (pthread_equal(found->thread, pthread_self())) {
            *link = found->next;
            found->next = taken;
            taken = found;
        } else {
            link = &found->next;
        }
    }
    return taken;
}

static void deferred_run(deferred_call *first)
{
    for (deferred_call *next = NULL; first; first = next) {
        next = first->next;
        first->run(first);
    }
}

void graph_unlock(graph *g)
{
    deferred_call *due = g->deferred ? deferred_take(g) : NULL;
    pthread_mutex_unlock(&registry[g->token % MAX_CONTEXTS].lock);
    deferred_run(due);
}

graph *graph_unregister(uint64_t token)
{
    graph *g = graph_lock(token);
    if (!g)
        return NULL;
    registry_entry *entry = &registry[token % MAX_CONTEXTS];
    entry->open = false;
    while (entry->paused > 0)
        pthread_cond_wait(&entry->resumed, &entry->lock);
    entry->graph = NULL;
    graph_unlock(g);
    return g;
}

void graph_pause(graph *g)
{
    registry_entry *entry = &registry[g->token % MAX_CONTEXTS];
    entry->paused++;
    pthread_mutex_unlock(&entry->lock);
}

static registry_entry *entry_resume(uint64_t token)
{
    registry_entry *entry = entry_lock(token);
    if (--entry->paused == 0)
        pthread_cond_broadcast(&entry->resumed);
    return entry;
}

void graph_resume(graph *g)
{
    entry_resume(g->token);
}

void graph_clear(graph *g)
{
    if (g->attachment)
        g->attachment_destroy(g->attachment);
    handles_free(g);
    nodes_free(&g->nodes);
    deferred_run(deferred_take(g));
}

void *context_attachment(lz_context *context, void *(*create)(void), void (*destroy)(void *))
{
    graph *g = graph_lock(token_of(context));
    if (!g)
        return NULL;
    if (!g->attachment) {
        g->attachment = create();
        g->attachment_destroy = destroy;
    }
    void *attachment = g->attachment;
    if (attachment)
        graph_pause(g);
    else
        graph_unlock(g);
    return attachment;
}

void context_attachment_return(lz_context *context)
{
    pthread_mutex_unlock(&entry_resume(token_of(context))->lock);
}

bool context_lacks_doubles(lz_context *context)
{
    graph *g = graph_lock(token_of(context));
    bool lacks = g && !g->limits.doubles;
    if (g)
        graph_unlock(g);
    return lacks;
}

void context_restart_history(lz_context *context)
{
    graph *g = graph_lock(token_of(context));
    if (!g)
        return;
    history_restart(g);
    graph_unlock(g);
}
