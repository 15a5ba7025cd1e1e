/* Recording a loop. The first call of lz_for or lz_while swaps the variables for carried values,
 * and the second, after the body, swaps what they have become for the loop's finals. */
#include "lazuli/loops.h"

#include "jit/graph/build.h"
#include "jit/graph/context.h"
#include "jit/graph/graph.h"
#include "jit/graph/thread.h"

/* What one of the two calls was given. */
typedef struct request {
    lz_site site;
    const char *name;
    int64_t start, step, count;
    const lz_array *condition; /* or NULL */
} request;

lz_loop lz_loop_over_all(size_t count, lz_array *const *variables)
{
    lz_loop loop = {.count_ = count};
    for (size_t i = 0; variables && i < count && i < LZ_MAX_LOOP_STATE; i++)
        loop.variables_[i] = variables[i];
    return loop;
}

static size_t state_count(const lz_loop *loop)
{
    return loop->count_ < LZ_MAX_LOOP_STATE ? loop->count_ : LZ_MAX_LOOP_STATE;
}

static bool handle_is_zeroed(lz_array handle)
{
    return handle.context_ == 0 && handle.slot_ == 0;
}

static node *condition_of(call *c, lz_array given)
{
    node *condition = call_node(c, given);
    if (condition && shape_size(&condition->shape) != 1)
        return call_fail(c, LZ_ERROR_SHAPE,
                         "the condition must have one element, but its shape is %s; use any or all",
                         shape_spell(condition->shape).text);
    return node_cast(c, node_reshape(c, condition, &(lz_shape){0}), LZ_BOOL);
}

static bool variable_is_set(const lz_loop *loop, size_t i)
{
    graph *g = graph_lock(loop->before_[i].context_);
    if (!g)
        return false;
    const handle_slot *slot = handle_peek(g, loop->before_[i]);
    bool is_set = slot && slot->variable && slot->variable->address == loop->variables_[i];
    graph_unlock(g);
    return is_set;
}

/* Gives the variables their handles for after the loop. */
static void variables_assign(const lz_loop *loop, lz_site site, const lz_array *values)
{
    for (size_t i = 0; i < state_count(loop); i++) {
        if (!loop->variables_[i])
            continue;
        bool is_set = variable_is_set(loop, i);
        *loop->variables_[i] = is_set ? loop->before_[i] : values[i];
        if (is_set) {
            lz_set_at(site, loop->variables_[i], values[i]);
            lz_drop_at(site, values[i]);
        }
    }
}

/* Ends the call and the body's scope. The variables get the nodes, or the call's failure. */
static void loop_finish(call *c, lz_loop *loop, node *const *finals)
{
    thread_state *thread = thread_current();
    size_t place = thread->scopes.count;
    while (loop->open_ && place > 0 &&
           thread->scopes.items[--place].name.serial_ != loop->scope_.serial_)
        continue;
    const open_scope *around = c->graph ? thread_scope(thread, c->graph->token, place) : NULL;
    if (!around)
        call_fail(c, LZ_ERROR_SCOPE, "no scope is open around the loop; call lz_enter first");
    lz_array values[LZ_MAX_LOOP_STATE];
    for (size_t i = 0; i < state_count(loop); i++)
        values[i] = around ? call_handle_for(c, around->owner, finals ? finals[i] : NULL)
                           : stray_create(c->failure);
    error *failure = error_retain(c->failure);
    lz_site site = c->site;
    call_finish_status(c);
    if (loop->open_)
        lz_leave_at(site, loop->scope_);
    loop->open_ = false;
    variables_assign(loop, site, values);
    if (failure)
        error_report(failure);
}

/* ---- Before the body ---- */

static lz_context *loop_context(const lz_loop *loop, const request *given)
{
    for (size_t i = 0; i < state_count(loop); i++)
        if (loop->before_[i].context_ != 0)
            return token_context(loop->before_[i].context_);
    bool known = given->condition && given->condition->context_ != 0;
    return known ? token_context(given->condition->context_) : scope_innermost_context();
}

static void state_check(call *c, const lz_loop *loop, const request *given)
{
    if (loop->count_ == 0 || loop->count_ > LZ_MAX_LOOP_STATE)
        call_fail(c, LZ_ERROR_LIMIT, "a loop has from 1 to %d variables, not %zu",
                  LZ_MAX_LOOP_STATE, loop->count_);
    if (given->step == 0)
        call_fail(c, LZ_ERROR_ARGUMENT, "the step must not be 0");
    for (size_t i = 0; i < state_count(loop); i++) {
        if (!loop->variables_[i])
            call_fail(c, LZ_ERROR_ARGUMENT, "variable %zu of the loop is NULL", i + 1);
        for (size_t k = 0; k < i; k++)
            if (loop->variables_[k] == loop->variables_[i])
                call_fail(c, LZ_ERROR_ARGUMENT, "variables %zu and %zu of the loop are the same",
                          k + 1, i + 1);
    }
}

/* Marks the innermost scope as a body, and returns the number of those around it. */
static int body_enter(call *c)
{
    thread_state *thread = thread_current();
    int depth = 0;
    for (size_t i = 0; i < thread->scopes.count; i++)
        depth += thread->scopes.items[i].is_body &&
                 thread->scopes.items[i].name.context_ == c->graph->token;
    list_last(&thread->scopes).is_body = true;
    if (depth >= LZ_MAX_LOOP_DEPTH)
        call_fail(c, LZ_ERROR_LIMIT, "loops nest at most %d deep", LZ_MAX_LOOP_DEPTH);
    return depth;
}

static node *index_of(call *c, node *counter, const request *given)
{
    node *scaled[] = {counter, node_whole(c, LZ_INT64, given->step)};
    node *moved[] = {node_apply(c, OP_MULTIPLY, LZ_INT64, 2, scaled),
                     node_whole(c, LZ_INT64, given->start)};
    return node_apply(c, OP_ADD, LZ_INT64, 2, moved);
}

static bool loop_open(lz_loop *loop, const request *given)
{
    for (size_t i = 0; i < state_count(loop); i++)
        loop->before_[i] = loop->variables_[i] ? *loop->variables_[i] : (lz_array){0};
    lz_context *context = loop_context(loop, given);
    loop->scope_ = context ? lz_enter_at(given->site, context) : (lz_scope){0};
    loop->open_ = loop->scope_.serial_ != 0;
    call c;
    if (call_begin(&c, given->site, given->name, context) && !loop->open_)
        call_fail_with(&c, error_out_of_memory());
    state_check(&c, loop, given);
    ir_instruction model = {IR_COUNTER, .op = c.failure ? 0 : (uint8_t)body_enter(&c)};
    node *count = c.failure ? NULL : node_whole(&c, LZ_INT64, given->count);
    node *counter = node_make(&c, model, 1, &count);
    for (size_t i = 0; i < state_count(loop) && !c.failure; i++)
        loop->carried_[i] =
            handle_is_zeroed(loop->before_[i])
                ? loop->before_[i]
                : call_handle(&c, node_carried(&c, counter, call_node(&c, loop->before_[i])));
    if (given->condition && !c.failure) {
        node *condition = node_carried(&c, counter, condition_of(&c, *given->condition));
        loop->condition_ = call_handle(&c, condition);
        list_last(&thread_current()->scopes).condition = c.failure ? NULL : condition;
    }
    if (c.failure) {
        loop_finish(&c, loop, NULL);
        return false;
    }
    loop->round_ = call_handle(&c, counter);
    loop->index = call_finish(&c, given->condition ? counter : index_of(&c, counter, given));
    for (size_t i = 0; i < state_count(loop); i++)
        *loop->variables_[i] = loop->carried_[i];
    return true;
}

/* ---- After the body ---- */

static void state_compare(call *c, size_t i, const node *carried, const node *value)
{
    if (value->dtype == carried->dtype && shape_equal(&value->shape, &carried->shape))
        return;
    call_fail(c, value->dtype != carried->dtype ? LZ_ERROR_TYPE : LZ_ERROR_SHAPE,
              "variable %zu of the loop is %s%s before the body and %s%s after it; start it with "
              "the type and shape that it is to have",
              i + 1, lz_dtype_name(carried->dtype), shape_spell(carried->shape).text,
              lz_dtype_name(value->dtype), shape_spell(value->shape).text);
}

/* A state without elements has nothing to carry. */
static void loop_close(lz_loop *loop, const request *given)
{
    call c;
    call_begin(&c, given->site, given->name, token_context(loop->scope_.context_));
    node *counter = call_node(&c, loop->round_), *listed = NULL;
    node *carried[LZ_MAX_LOOP_STATE] = {NULL}, *finals[LZ_MAX_LOOP_STATE] = {NULL};
    bool read[LZ_MAX_LOOP_STATE] = {false};
    for (size_t i = 0; i < loop->count_ && !c.failure; i++) {
        node *value = finals[i] = call_node(&c, *loop->variables_[i]);
        if (!handle_is_zeroed(loop->carried_[i]))
            carried[i] = call_node(&c, loop->carried_[i]);
        else if (value)
            carried[i] = node_carried(&c, counter,
                                      (given->condition ? node_cleared : node_empty)(
                                          &c, (lz_dtype)value->dtype, &value->shape));
        if (!value || !carried[i])
            break;
        state_compare(&c, i, carried[i], value);
        read[i] = carried[i]->references > carried[i]->handles + 1;
        if (!c.failure && carried[i]->kind == IR_CARRIED)
            listed = node_next(&c, listed, carried[i], value, false);
    }
    if (given->condition)
        listed = node_next(&c, listed, call_node(&c, loop->condition_),
                           condition_of(&c, *given->condition), true);
    node *end = node_make(&c, (ir_instruction){.kind = IR_LOOP}, 2, (node *[]){counter, listed});
    for (size_t i = 0; i < loop->count_ && end; i++) {
        if (!carried[i] || carried[i]->kind != IR_CARRIED)
            continue;
        finals[i] =
            node_make(&c, (ir_instruction){.kind = IR_FINAL}, 2, (node *[]){end, carried[i]});
        carried[i]->as.final = read[i] ? finals[i] : NULL;
    }
    loop_finish(&c, loop, finals);
}

static bool loop_step(lz_loop *loop, const request *given)
{
    if (!loop) {
        error_report(error_at(LZ_ERROR_ARGUMENT, given->site, given->name, "the loop is NULL"));
        return false;
    }
    if (!loop->open_)
        return (given->count > 0 || given->step == 0) && loop_open(loop, given);
    loop_close(loop, given);
    return false;
}

bool lz_for_at(lz_site site, lz_loop *loop, int64_t start, int64_t stop, int64_t step)
{
    request given = {site, "for", start, step, 0, NULL};
    if (step > 0 ? start < stop : step < 0 && start > stop) {
        uint64_t distance =
            step > 0 ? (uint64_t)stop - (uint64_t)start : (uint64_t)start - (uint64_t)stop;
        uint64_t rounds = (distance - 1) / (step > 0 ? (uint64_t)step : 0 - (uint64_t)step) + 1;
        given.count = rounds < INT64_MAX ? (int64_t)rounds : INT64_MAX;
    }
    return loop_step(loop, &given);
}

bool lz_while_at(lz_site site, lz_loop *loop, lz_array condition)
{
    return loop_step(loop, &(request){site, "while", 0, 1, INT64_MAX, &condition});
}

void lz_loop_cancel(lz_loop *loop)
{
    if (!loop || !loop->open_)
        return;
    lz_leave_at(NULL, loop->scope_);
    loop->open_ = false;
    for (size_t i = 0; i < loop->count_; i++)
        *loop->variables_[i] = loop->before_[i];
}
