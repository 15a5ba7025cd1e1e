#include "jit/graph/call.h"

#include "jit/graph/context.h"
#include "jit/graph/graph.h"
#include "jit/graph/masked.h"
#include "jit/graph/thread.h"

#include <inttypes.h>
#include <string.h>

enum {
    TYPICAL_SIZE = 1 << 20
};

static void call_start(call *c, lz_site site, const char *name, uint64_t token)
{
    c->graph = token ? graph_lock(token) : NULL;
    c->site = site;
    c->name = name;
    c->failure = NULL;
    c->held = c->nearby;
    c->held_count = 0;
    c->held_capacity = COUNT_OF(c->nearby);
}

static void call_check_fork(call *c, uint64_t token)
{
    if (graph_is_inherited(token))
        call_fail(c, LZ_ERROR_FORBIDDEN,
                  "the context was opened before fork, and only the parent process can use it");
}

bool call_begin(call *c, lz_site site, const char *name, lz_context *context)
{
    call_start(c, site, name, token_of(context));
    if (c->graph)
        return true;
    call_check_fork(c, token_of(context));
    call_fail(c, LZ_ERROR_HANDLE, "%s",
              context ? "the context has been closed" : "the context is NULL");
    return false;
}

node *call_begin_on(call *c, lz_site site, const char *name, lz_array array)
{
    call_start(c, site, name, array.context_);
    return call_node(c, array);
}

node *call_begin_on_masked(call *c, lz_site site, const char *name, lz_array array)
{
    call_start(c, site, name, array.context_);
    return call_node_or_masked(c, array);
}

bool call_begin_among(call *c, lz_site site, const char *name, size_t count,
                      const lz_operand *operands)
{
    for (size_t i = 0; i < count; i++) {
        if (operands[i].kind == LZ_OPERAND_ARRAY) {
            call_start(c, site, name, operands[i].as.array.context_);
            if (!c->graph)
                call_node(c, operands[i].as.array);
            return c->graph != NULL;
        }
    }
    call_start(c, site, name, token_of(scope_innermost_context()));
    if (!c->graph)
        call_fail(c, LZ_ERROR_SCOPE, "no scope is open on this thread; call lz_enter first");
    return c->graph != NULL;
}

static node *call_fail_handle(call *c, lz_array array)
{
    if (handle_is_stray(array))
        return call_fail_with(c, stray_error(array));
    const char *cause = "its scope was left, or lz_drop or lz_set released it";
    if (array.context_ == 0)
        return call_fail(c, LZ_ERROR_HANDLE, "the array is a zeroed handle that was never set");
    if (!c->graph) {
        call_check_fork(c, array.context_);
        cause = "its context has been closed";
    } else if (array.context_ != c->graph->token) {
        return call_fail(c, LZ_ERROR_HANDLE, "the arrays belong to different contexts");
    }
    return call_fail(c, LZ_ERROR_HANDLE, "the array's handle is stale: %s", cause);
}

static inline node *call_find(call *c, lz_array array, bool compacts)
{
    if (c->failure)
        return NULL;
    handle_slot *slot = c->graph ? handle_find(c->graph, array) : NULL;
    if (!slot)
        return call_fail_handle(c, array);
    if (slot->target->kind == NODE_ERROR)
        return call_fail_with(c, error_retain(slot->target->as.failure));
    if (slot->target->kind == NODE_MASKED && (compacts || !masked_mask(slot->target)))
        return handle_compact(c, array, slot->target);
    return call_share(c, slot->target);
}

node *call_node(call *c, lz_array array)
{
    return call_find(c, array, true);
}

node *call_node_or_masked(call *c, lz_array array)
{
    return call_find(c, array, false);
}

static bool call_hold_more(call *c)
{
    node **larger = malloc(2 * c->held_capacity * sizeof(node *));
    if (!larger)
        return false;
    memcpy(larger, c->held, c->held_count * sizeof(node *));
    if (c->held != c->nearby)
        free(c->held);
    c->held = larger;
    c->held_capacity *= 2;
    return true;
}

node *call_hold(call *c, node *n)
{
    if (n && (c->held_count < c->held_capacity || call_hold_more(c)))
        return c->held[c->held_count++] = n;
    if (n)
        node_release(c->graph, n);
    return call_fail_with(c, error_out_of_memory());
}

node *call_fail_with(call *c, error *failure)
{
    if (c->failure)
        error_release(failure);
    else
        c->failure = failure;
    return NULL;
}

node *call_fail(call *c, lz_status status, const char *format, ...)
{
    if (c->failure)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    c->failure = error_at_list(status, c->site, c->name, format, arguments);
    va_end(arguments);
    return NULL;
}

lz_array call_handle(call *c, node *result)
{
    thread_state *thread = thread_current();
    graph *g = c->graph;
    const open_scope *scope = g ? thread_scope(thread, g->token, thread->scopes.count) : NULL;
    if (!scope)
        call_fail(c, LZ_ERROR_SCOPE,
                  "this thread has no scope open on the context; call lz_enter first");
    lz_array handle = {0};
    if (scope && !c->failure && result && handle_create(g, scope->owner, result, &handle))
        return handle;
    call_fail_with(c, error_out_of_memory());
    node *carrier = scope ? node_error(&g->nodes, c->failure) : NULL;
    if (carrier) {
        handle_create(g, scope->owner, carrier, &handle);
        node_release(g, carrier);
    }
    return handle.context_ != 0 ? handle : stray_create(c->failure);
}

static inline void call_let_go(call *c)
{
    while (c->held_count > 0) {
        node *n = c->held[--c->held_count];
        if (n->references > 1)
            n->references--;
        else
            node_release(c->graph, n);
    }
    if (c->held != c->nearby)
        free(c->held);
}

void call_begin_aside(call *aside, const call *c)
{
    call_start(aside, c->site, c->name, 0);
    aside->graph = c->graph;
}

error *call_finish_aside(call *aside)
{
    call_let_go(aside);
    return aside->failure;
}

void call_tidy(call *c)
{
    if (c->graph)
        c->graph->backend.tidy(c);
}

lz_status call_finish_status(call *c)
{
    call_let_go(c);
    if (c->graph)
        graph_unlock(c->graph);
    return c->failure ? error_report(c->failure) : LZ_OK;
}

lz_array call_finish(call *c, node *result)
{
    lz_array handle = call_handle(c, result);
    call_finish_status(c);
    return handle;
}

lz_math call_math(const call *c)
{
    return c->graph->math;
}

const device_limits *call_limits(const call *c)
{
    return &c->graph->limits;
}

bool call_check_dtype(call *c, lz_dtype dtype)
{
    if (c->failure)
        return false;
    if (!dtype_is_valid(dtype))
        call_fail(c, LZ_ERROR_TYPE, "%d is not an element type", (int)dtype);
    else if (dtype_needs_doubles(dtype) && !c->graph->limits.doubles)
        call_fail(c, LZ_ERROR_UNSUPPORTED,
                  "this needs %s, and the device has no double precision; use %s, by a cast or as "
                  "the dtype",
                  lz_dtype_name(dtype), lz_dtype_name(dtype_single(dtype)));
    return !c->failure;
}

bool call_check_shape(call *c, const lz_shape *shape)
{
    if (shape->rank < 0 || shape->rank > LZ_MAX_RANK)
        call_fail(c, LZ_ERROR_SHAPE, "an array has 0 to %d axes, not %d", LZ_MAX_RANK, shape->rank);
    for (int axis = 0; !c->failure && axis < shape->rank; axis++)
        if (shape->extents[axis] < 0)
            call_fail(c, LZ_ERROR_SHAPE, "shape %s has a negative extent",
                      shape_spell(*shape).text);
    if (!c->failure && shape_size(shape) < 0)
        call_fail(c, LZ_ERROR_LIMIT, "shape %s has more than 2^56 elements",
                  shape_spell(*shape).text);
    return !c->failure;
}

bool call_check_memory(call *c, lz_dtype dtype, const lz_shape *shape, const void *data,
                       lz_dtype pointee)
{
    lz_dtype stand_in = dtype == LZ_BOOL ? LZ_UINT8 : dtype_stored(dtype_real(dtype));
    if (pointee != LZ_NO_DTYPE && pointee != dtype && pointee != stand_in)
        call_fail(c, LZ_ERROR_TYPE, "the array is %s, but the pointer is to %s",
                  lz_dtype_name(dtype), lz_dtype_name(pointee));
    else if (!data && shape_size(shape) > 0)
        call_fail(c, LZ_ERROR_ARGUMENT, "the pointer to the data is NULL");
    return !c->failure;
}

bool call_check_destination(call *c, const node *source, const void *data, size_t bytes,
                            lz_dtype pointee)
{
    uint64_t needed = shape_bytes(&source->shape, source->dtype);
    if (call_check_memory(c, source->dtype, &source->shape, data, pointee) && bytes != needed)
        call_fail(c, LZ_ERROR_ARGUMENT, "the array, %s%s, has %" PRIu64 " bytes, not %zu",
                  lz_dtype_name(source->dtype), shape_spell(source->shape).text, needed, bytes);
    return !c->failure;
}

bool call_check_axis(call *c, int *axis, int rank)
{
    if (*axis < -rank || *axis >= rank)
        call_fail(c, LZ_ERROR_SHAPE, "axis %d is out of range for an array with %d %s", *axis, rank,
                  rank == 1 ? "axis" : "axes");
    else if (*axis < 0)
        *axis += rank;
    return !c->failure;
}

static void nodes_confirm(graph *g, size_t count, node *const *nodes)
{
    for (size_t i = 0; i < count; i++)
        checkpoint_confirm(g, nodes[i]);
}

/* What is asked for stays stored, even if another thread makes it a checkpoint meanwhile. */
bool call_evaluate(call *c, size_t count, node *const *nodes)
{
    for (size_t i = 0; i < count && !c->failure; i++)
        if (nodes[i]->loops != 0)
            call_fail(c, LZ_ERROR_FORBIDDEN,
                      "this needs a value from the body of a loop, which has none until the loop "
                      "runs; name its variable in the loop's state, and use it after the loop");
    if (c->failure)
        return false;
    if (c->graph->batch.count > 0)
        batch_evaluate(c);
    holds_note_request(c, count, nodes);
    nodes_confirm(c->graph, count, nodes);
    bool evaluated = !c->failure && c->graph->backend.evaluate(c, count, nodes);
    nodes_confirm(c->graph, count, nodes);
    return evaluated;
}

bool call_read(call *c, node *source, void *data)
{
    return call_evaluate(c, 1, &source) && c->graph->backend.read(c, source, data);
}

bool call_read_fact(call *c, node *source, void *data)
{
    return !c->failure &&
           (c->graph->plan_only ? call_evaluate(c, 1, &source) : call_read(c, source, data));
}

int64_t call_guess_size(call *c, int64_t most)
{
    if (c->failure || !c->graph->plan_only)
        return 0;
    guesses *made_up = &c->graph->guesses;
    int64_t guess = made_up->values[made_up->taken++ % GUESS_COUNT];
    return guess > 0 ? least(guess - 1, most) : least(divide_up(most, 2), TYPICAL_SIZE);
}

bool call_read_size(call *c, node *source, int64_t *size, int64_t most)
{
    *size = call_guess_size(c, most);
    return call_read_fact(c, source, size);
}
