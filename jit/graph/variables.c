#include "jit/graph/variables.h"

#include "jit/graph/graph.h"
#include "jit/graph/thread.h"

enum {
    FIRST_BUCKETS = 16
};

/* ---- By address ---- */

static variable_state **bucket_of(const variable_table *table, const lz_array *address)
{
    return &table->buckets[hash_step(0, (uintptr_t)address) & (table->bucket_count - 1)];
}

static void variable_unlist(variable_table *table, variable_state *v)
{
    if (!v->link)
        return;
    *v->link = v->next;
    if (v->next)
        v->next->link = v->link;
    v->link = NULL;
    table->count--;
}

static void variable_list(variable_table *table, variable_state *v)
{
    v->link = bucket_of(table, v->address);
    v->next = *v->link;
    if (v->next)
        v->next->link = &v->next;
    *v->link = v;
    table->count++;
}

static bool table_make_room(variable_table *table)
{
    if (table->count < table->bucket_count)
        return true;
    variable_table old = *table;
    size_t count = old.buckets ? 4 * old.bucket_count : FIRST_BUCKETS;
    variable_state **buckets = calloc(count, sizeof(variable_state *));
    if (!buckets)
        return false;
    *table = (variable_table){buckets, count, 0};
    for (size_t i = 0; old.buckets && i < old.bucket_count; i++) {
        /* By way of a reversed list, which keeps the order. */
        variable_state *reversed = NULL;
        for (variable_state *v = old.buckets[i], *next = NULL; v; reversed = v, v = next) {
            next = v->next;
            v->next = reversed;
        }
        for (variable_state *next = NULL; reversed; reversed = next) {
            next = reversed->next;
            variable_list(table, reversed);
        }
    }
    free(old.buckets);
    return true;
}

__attribute__((noinline, cold)) void variable_free(graph *g, variable_state *ended)
{
    variable_unlist(&g->handles.variables, ended);
    free(ended);
}

/* ---- Lifetimes ---- */

static bool home_is_open(const graph *g, const variable_state *v)
{
    return g->handles.slots.items[v->home.owner].generation == v->home.generation;
}

/* Moves it to the thread's innermost scope that is no younger than the serial. */
static void home_choose(const graph *g, variable_state *v, uint64_t serial)
{
    thread_state *thread = thread_current();
    const open_scope *scope = thread_scope(thread, g->token, thread->scopes.count);
    while (scope && scope->name.serial_ > serial)
        scope = thread_scope(thread, g->token, (size_t)(scope - thread->scopes.items));
    v->home.owner = scope ? scope->owner : OWNER_KEPT;
    v->home.generation = g->handles.slots.items[v->home.owner].generation;
    v->home.serial = scope ? scope->name.serial_ : 0;
}

__attribute__((noinline, cold)) void variable_touch(graph *g, variable_state *used)
{
    used->used = true;
    if (!home_is_open(g, used))
        home_choose(g, used, used->home.serial);
}

/* Scopes nest, so those before one whose home is open were judged when that one began. */
static void predecessors_end(graph *g, const lz_array *address)
{
    variable_table *table = &g->handles.variables;
    for (variable_state *v = *bucket_of(table, address), *next = NULL; v; v = next) {
        next = v->next;
        if (v->address != address)
            continue;
        if (home_is_open(g, v))
            return;
        variable_unlist(table, v);
        if (v->used && v->local)
            handle_release(g, v->slot);
    }
}

static variable_state *variable_begin(graph *g, const lz_array *address, handle_slot *first)
{
    variable_state *v = calloc(1, sizeof *v);
    if (!v)
        return NULL;
    v->address = address;
    v->local = first->variable || first->began_variable;
    first->began_variable = true;
    home_choose(g, v, UINT64_MAX);
    return v;
}

/* ---- Setting ---- */

/* The caller may hold a plain copy, as of a function's result that it passes to the same function.
 * While the handle that it was set from keeps the value alive, keeping this one costs nothing. */
static void replaced_release(graph *g, uint32_t replaced, lz_array source)
{
    const handle_slot *value = handle_peek(g, source);
    if (!value || value->target != g->handles.slots.items[replaced].target ||
        !handle_follow(g, replaced, source.slot_))
        handle_release(g, replaced);
}

variable_state *variable_assign(call *c, lz_array *address, lz_array next, node *value)
{
    graph *g = c->graph;
    uint32_t old = address->slot_, owner = g->handles.slots.items[old].owner;
    variable_state *v = g->handles.slots.items[old].variable;
    bool replaces = v && v->address == address;
    if (!table_make_room(&g->handles.variables))
        v = NULL;
    else if (!replaces)
        v = variable_begin(g, address, &g->handles.slots.items[old]);
    if (!v)
        call_fail_with(c, error_out_of_memory());
    *address = call_handle_for(c, owner, value);
    if (!v || handle_is_stray(*address)) {
        if (replaces)
            handle_release(g, old);
        else
            free(v);
        return NULL;
    }
    if (replaces) {
        handle_set_variable(g, old, NULL);
        replaced_release(g, old, v->value);
    } else {
        predecessors_end(g, address);
    }
    handle_set_variable(g, address->slot_, v);
    v->slot = address->slot_;
    v->value = next;
    variable_unlist(&g->handles.variables, v);
    variable_list(&g->handles.variables, v);
    return v;
}
