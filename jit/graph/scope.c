/* Scopes, and the calls that move a handle from one owner to another. */
#include "jit/graph/graph.h"
#include "jit/graph/masked.h"
#include "jit/graph/thread.h"

#include <stdatomic.h>
#include <string.h>

static atomic_uint_least64_t scope_serials;

lz_scope lz_enter_at(lz_site site, lz_context *context)
{
    call c;
    open_scope scope = {0};
    if (call_begin(&c, site, "enter", context)) {
        thread_state *thread = thread_current();
        if (list_reserve(&thread->scopes, thread->scopes.count + 1) &&
            owner_create(c.graph, &scope.owner)) {
            scope.name = (lz_scope){c.graph->token, atomic_fetch_add(&scope_serials, 1) + 1};
            thread->scopes.items[thread->scopes.count++] = scope;
        } else {
            call_fail_with(&c, error_out_of_memory());
        }
    }
    call_finish_status(&c);
    return scope.name;
}

static bool scope_find(call *c, const thread_state *thread, lz_scope scope, size_t *place)
{
    for (*place = thread->scopes.count; (*place)-- > 0;) {
        lz_scope open = thread->scopes.items[*place].name;
        if (open.serial_ == scope.serial_ && open.context_ == scope.context_)
            return true;
    }
    call_fail(c, LZ_ERROR_SCOPE, "the scope is not open on this thread");
    return false;
}

lz_status lz_leave_at(lz_site site, lz_scope scope)
{
    call c;
    thread_state *thread = thread_current();
    size_t place = 0;
    if (!call_begin(&c, site, "leave", token_context(scope.context_))) {
        thread_forget_scopes(thread, scope.context_, 0);
    } else if (scope_find(&c, thread, scope, &place)) {
        for (size_t i = thread->scopes.count; i-- > place;)
            if (thread->scopes.items[i].name.context_ == scope.context_)
                owner_release(c.graph, thread->scopes.items[i].owner);
        round_finish(&c, scope);
        thread_forget_scopes(thread, scope.context_, place);
        call_tidy(&c);
    }
    return call_finish_status(&c);
}

lz_array call_handle_for(call *c, uint32_t owner, node *target)
{
    lz_array handle = {0};
    if (c->failure && c->graph) {
        target = call_hold(c, node_error(&c->graph->nodes, c->failure));
    }
    if (target && handle_create(c->graph, owner, target, &handle))
        return handle;
    call_fail_with(c, error_out_of_memory());
    return stray_create(c->failure);
}

/* A function returns the value of its variable by way of a handle that is not the variable's. */
static void snapshot_note(const call *c, lz_array array)
{
    const handle_slot *slot = c->graph ? handle_peek(c->graph, array) : NULL;
    if (slot && slot->variable)
        slot->variable->local = true;
}

lz_array lz_escape_at(lz_site site, lz_scope scope, lz_array array)
{
    call c;
    thread_state *thread = thread_current();
    size_t place = 0;
    if (!call_begin(&c, site, "escape", token_context(scope.context_)))
        return call_finish(&c, NULL);
    node *target = call_node_or_masked(&c, array);
    snapshot_note(&c, array);
    const open_scope *parent =
        scope_find(&c, thread, scope, &place) ? thread_scope(thread, scope.context_, place) : NULL;
    if (!parent)
        call_fail(&c, LZ_ERROR_SCOPE, "the scope is the outermost one; use lz_keep instead");
    lz_array handle = parent ? call_handle_for(&c, parent->owner, target) : stray_create(c.failure);
    call_finish_status(&c);
    return handle;
}

lz_array lz_keep_at(lz_site site, lz_array array)
{
    call c;
    node *target = call_begin_on_masked(&c, site, "keep", array);
    lz_array handle = call_handle_for(&c, OWNER_KEPT, target);
    call_finish_status(&c);
    return handle;
}

lz_array lz_ref_at(lz_site site, lz_array array)
{
    call c;
    node *target = call_begin_on_masked(&c, site, "ref", array);
    snapshot_note(&c, array);
    return call_finish(&c, target);
}

/* Begins a call on a live handle, even one that carries an error. */
static handle_slot *call_begin_on_slot(call *c, lz_site site, const char *name, lz_array array)
{
    lz_operand operand = lz_operand_array(array);
    handle_slot *slot =
        call_begin_among(c, site, name, 1, &operand) ? handle_find(c->graph, array) : NULL;
    if (!slot)
        call_node(c, array);
    return slot;
}

static lz_status drop(lz_site site, lz_array array, bool tidies)
{
    if (handle_is_stray(array))
        return LZ_OK;
    call c;
    if (call_begin_on_slot(&c, site, "drop", array)) {
        handle_drop(c.graph, array.slot_);
        if (tidies)
            call_tidy(&c);
    }
    return call_finish_status(&c);
}

lz_status lz_drop_at(lz_site site, lz_array array)
{
    return drop(site, array, true);
}

__attribute__((flatten)) lz_status lz_drop_only_at(lz_site site, lz_array array)
{
    return drop(site, array, false);
}

/* Notes the handle for round_finish, in place of the variable's last one in this scope. */
static void assignment_note(variable_state *set, lz_array old, lz_array fresh)
{
    thread_state *thread = thread_current();
    const open_scope *scope = thread_scope(thread, fresh.context_, thread->scopes.count);
    if (!scope)
        return;
    if (set->note < thread->assignments.count) {
        assignment *earlier = &thread->assignments.items[set->note];
        bool found = memcmp(&earlier->handle, &old, sizeof old) == 0;
        if (found && earlier->serial >= scope->name.serial_) {
            earlier->handle = fresh;
            return;
        }
        if (found && set->note + 1 == thread->assignments.count)
            thread->assignments.count--;
    }
    set->note = thread->assignments.count;
    /* Without the note the variable is still evaluated, once it is overdue. */
    (void)list_push(&thread->assignments, (assignment){fresh, atomic_load(&scope_serials)});
}

lz_status lz_set_at(lz_site site, lz_array *variable, lz_array next)
{
    call c;
    if (!variable)
        return error_report(error_at(LZ_ERROR_ARGUMENT, site, "set", "the variable is NULL"));
    lz_array old = *variable;
    if (!call_begin_on_slot(&c, site, "set", old))
        return call_finish_status(&c);
    node *value = call_node_or_masked(&c, next);
    variable_state *set = variable_assign(&c, variable, next, value);
    if (set && value && !c.failure) {
        assignment_note(set, old, *variable);
        if (variable_is_overdue(c.graph, value))
            call_evaluate(&c, 1, &value);
    }
    return call_finish_status(&c);
}
