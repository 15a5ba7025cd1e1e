#include "jit/graph/build.h"

#include "jit/base/numbers.h"
#include "jit/graph/graph.h"
#include "jit/graph/origins.h"
#include "jit/graph/outputs.h"
#include "jit/graph/thread.h"
#include "jit/ir/rules.h"

enum {
    EXPANSION_WEIGHT = 3 /* for the stages that such a node will become */
};

static const lz_shape no_axes = {0};

static bool operands_ready(const call *c, int count, node *const *operands)
{
    for (int i = 0; i < count; i++)
        if (!operands[i])
            return false;
    return !c->failure;
}

/* A node for the caller to fill in and pass to node_finish. If the shape has no elements it is an
 * IR_EMPTY, and what is filled in is ignored. */
static node *node_start(call *c, unsigned kind, lz_dtype dtype, const lz_shape *shape, int count,
                        node *const *operands)
{
    if (!call_check_dtype(c, dtype))
        return NULL;
    /* An operand's own shape has been checked, and has elements unless that operand is empty. */
    bool known = shape->rank == 0;
    for (int i = 0; i < count; i++)
        known |= shape == &operands[i]->shape && operands[i]->kind != IR_EMPTY;
    if (!known && !call_check_shape(c, shape))
        return NULL;
    node *n = node_allocate(&c->graph->nodes);
    if (!n)
        return call_fail_with(c, error_out_of_memory());
    n->kind = (uint8_t)kind;
    n->dtype = (uint8_t)dtype;
    n->shape = *shape;
    if (!known && shape_size(shape) == 0) {
        n->kind = IR_EMPTY;
        count = 0;
    }
    n->weight = 1;
    if (c->graph->origins)
        n->origin = origin_of_new_node(c->graph->origins, c->site, c->name);
    for (int i = 0; i < count; i++)
        node_attach(n, operands[i]);
    if (node_has_detail(n))
        n->as.detail = node_detail_allocate(&c->graph->nodes);
    if (node_has_detail(n) && !n->as.detail) {
        node_release(c->graph, n);
        return call_fail_with(c, error_out_of_memory());
    }
    return n;
}

static node *node_finish(call *c, node *n)
{
    if (!n)
        return NULL;
    return call_hold(c, ir_kind_is_unique(n->kind) ? n : node_share(c->graph, n));
}

static void node_place_in_loops(node *n)
{
    if (n->kind == IR_COUNTER)
        n->loops |= (uint8_t)(1U << n->op);
    else if (n->kind == IR_LOOP)
        n->loops &= (uint8_t)~n->operands[0]->loops;
    else if (n->kind == IR_FINAL)
        n->loops = n->operands[0]->loops;
}

static error *site_of(const call *c, lz_status status)
{
    return error_new(status, "%s%s%s", c->site ? c->site : "", c->site ? ": " : "", c->name);
}

node *node_make(call *c, ir_instruction model, int count, node *const *operands)
{
    if (!operands_ready(c, count, operands))
        return NULL;
    ir_instruction outlines[NODE_MAX_OPERANDS];
    const ir_instruction *listed[NODE_MAX_OPERANDS];
    for (int i = 0; i < count; i++) {
        outlines[i].dtype = operands[i]->dtype;
        outlines[i].shape = operands[i]->shape;
        listed[i] = &outlines[i];
    }
    model.operand_count = (uint8_t)count;
    model.operands = listed;
    ir_problem problem = ir_rules_table[model.kind].infer(&model);
    if (problem.status != LZ_OK)
        return call_fail(c, problem.status, "%s", problem.message);
    node *n = node_start(c, model.kind, model.dtype, &model.shape, count, operands);
    if (n && n->kind == model.kind) {
        n->op = model.op;
        n->axes = model.axes;
        n->component = model.component;
        n->in_place = model.in_place;
        if (node_has_detail(n))
            n->as.detail->map = *model.as.map;
        else
            n->as.number = model.as.number;
        if (ir_kind_checks(n->kind))
            n->as.check.site = site_of(c, LZ_ERROR_ARGUMENT);
        node_place_in_loops(n);
        if (ir_kind_expands(n->kind))
            n->weight = (uint32_t)least(n->weight + EXPANSION_WEIGHT, MAX_WEIGHT);
    }
    return node_finish(c, n);
}

node *node_buffer(call *c, lz_dtype dtype, const lz_shape *shape, buffer *memory)
{
    node *n = node_empty(c, dtype, shape);
    if (!n) {
        c->graph->backend.release(c->graph, memory);
        return NULL;
    }
    node_settle(c->graph, n, memory);
    /* No round that brings in an array is like another. */
    c->graph->nodes.odometer = hash_step(c->graph->nodes.odometer, 1);
    int64_t bytes = (int64_t)shape_bytes(shape, dtype);
    n->weight += (uint32_t)least(bytes / UPLOAD_BYTES_PER_WEIGHT, MAX_WEIGHT);
    return n;
}

node *node_scalar(call *c, lz_dtype dtype, lz_operand number)
{
    node *n = node_start(c, IR_SCALAR, dtype, &no_axes, 0, NULL);
    if (n)
        n->as.value = scalar_from_number(number, dtype);
    return node_finish(c, n);
}

node *node_constant(call *c, lz_dtype dtype, int value)
{
    node *n = node_start(c, IR_CONSTANT, dtype, &no_axes, 0, NULL);
    if (n)
        n->as.number = value;
    return node_finish(c, n);
}

node *node_empty(call *c, lz_dtype dtype, const lz_shape *shape)
{
    return node_finish(c, node_start(c, IR_EMPTY, dtype, shape, 0, NULL));
}

node *node_cleared(call *c, lz_dtype dtype, const lz_shape *shape)
{
    node *n = node_empty(c, dtype, shape);
    if (n)
        n->op = true;
    return n;
}

node *node_iota(call *c, lz_dtype dtype, int64_t count)
{
    lz_shape shape = {1, {count}};
    return node_finish(c, node_start(c, IR_IOTA, dtype, &shape, 0, NULL));
}

/* The shape that the operands broadcast to: one of their own, or `room`. NULL fails the call. */
static const lz_shape *shape_common(call *c, int count, node *const *operands, lz_shape *room)
{
    const lz_shape *shape = count > 0 ? &operands[0]->shape : &no_axes;
    for (int i = 1; i < count; i++) {
        const lz_shape *other = &operands[i]->shape;
        if (shape->rank == 0 && i == 1)
            shape = other;
        if (other->rank == 0 || shape_equal(shape, other))
            continue;
        lz_shape common = *shape;
        if (!shape_broadcast(&common, other)) {
            call_fail(c, LZ_ERROR_SHAPE, "shapes %s and %s do not broadcast",
                      shape_spell(*shape).text, shape_spell(*other).text);
            return NULL;
        }
        *room = common;
        shape = room;
    }
    return shape;
}

node *node_apply(call *c, op_id op, lz_dtype result, int count, node *const *operands)
{
    if (!operands_ready(c, count, operands))
        return NULL;
    lz_shape room;
    const lz_shape *shape = shape_common(c, count, operands, &room);
    node *n = shape ? node_start(c, IR_APPLY, result, shape, count, operands) : NULL;
    if (n)
        n->op = (uint8_t)op;
    return node_finish(c, n);
}

node *node_cast(call *c, node *source, lz_dtype dtype)
{
    if (source && source->dtype == dtype)
        return source;
    return node_apply(c, OP_CAST, dtype, 1, &source);
}

node *node_view(call *c, node *source, const lz_shape *shape, const index_map *map)
{
    if (!operands_ready(c, 1, &source))
        return NULL;
    if (shape_equal(shape, &source->shape) && map_is_identity(shape, map))
        return source;
    node *n = node_start(c, IR_VIEW, source->dtype, shape, 1, &source);
    if (n && n->kind == IR_VIEW)
        n->as.detail->map = *map;
    return node_finish(c, n);
}

node *node_broadcast(call *c, node *source, const lz_shape *shape)
{
    if (!operands_ready(c, 1, &source) || !call_check_shape(c, shape))
        return NULL;
    lz_shape common = *shape;
    if (!shape_broadcast(&common, &source->shape) || !shape_equal(&common, shape))
        return call_fail(c, LZ_ERROR_SHAPE, "shape %s does not broadcast to %s",
                         shape_spell(source->shape).text, shape_spell(*shape).text);
    view spread = view_broadcast(&source->shape, shape);
    return node_view(c, source, shape, &spread.map);
}

node *node_reshape(call *c, node *source, const lz_shape *shape)
{
    if (!operands_ready(c, 1, &source))
        return NULL;
    if (shape_equal(shape, &source->shape))
        return source;
    /* A reshape that the caller holds stays in the path: evaluating may have to store it. So does
     * an alias. */
    if (source->kind == IR_RESHAPE && source->handles == 0 && source->op != RESHAPE_ALIAS)
        source = source->operands[0];
    if (shape_equal(shape, &source->shape)) {
        source->references++;
        return call_hold(c, source);
    }
    return node_finish(c, node_start(c, IR_RESHAPE, source->dtype, shape, 1, &source));
}

node *node_alias(call *c, node *source)
{
    if (!operands_ready(c, 1, &source))
        return NULL;
    node *n = node_start(c, IR_RESHAPE, source->dtype, &source->shape, 1, &source);
    if (n && n->kind == IR_RESHAPE)
        n->op = RESHAPE_ALIAS;
    return call_hold(c, n);
}

/* What only an outer loop changes is computed in front of the inner ones. Where one of those has no
 * rounds, its indices may be out of range, so they are zeros then. */
static node *indices_if_entered(call *c, node *indices)
{
    const thread_state *thread = thread_current();
    unsigned loops = indices ? indices->loops : 0;
    for (size_t i = 0; loops != 0 && i < thread->scopes.count && !c->failure; i++) {
        const open_scope *body = &thread->scopes.items[i];
        if (body->name.context_ != c->graph->token || !body->condition ||
            loops >> body->condition->operands[0]->op != 0)
            continue;
        node *choices[] = {body->condition->operands[1], indices,
                           node_constant(c, indices->dtype, 0)};
        indices = node_apply(c, OP_WHERE, indices->dtype, 3, choices);
    }
    return indices;
}

static node *check_build(call *c, node *indices, int64_t extent, check_rule rule, lz_status status)
{
    if (!operands_ready(c, 1, &indices))
        return NULL;
    if (extent == 0 && shape_size(&indices->shape) > 0)
        return call_fail(c, LZ_ERROR_INDEX, "any index is out of range for an axis of extent 0");
    /* A uint64 keeps its type, so that a huge one does not pass for a negative index. */
    if (indices->dtype != LZ_UINT64)
        indices = node_cast(c, indices, LZ_INT64);
    indices = indices_if_entered(c, indices);
    node *n = indices ? node_start(c, IR_CHECK, LZ_INT64, &indices->shape, 1, &indices) : NULL;
    if (n && n->kind == IR_CHECK) {
        n->op = (uint8_t)rule;
        n->as.check.extent = extent;
        n->as.check.site = site_of(c, status);
    }
    return node_finish(c, n);
}

node *node_check(call *c, node *indices, int64_t extent)
{
    return check_build(c, indices, extent, CHECK_INDEX, LZ_ERROR_INDEX);
}

node *node_check_by(call *c, node *indices, int64_t extent, check_rule rule)
{
    return check_build(c, indices, extent, rule, LZ_ERROR_INDEX);
}

node *node_check_exponents(call *c, node *refused)
{
    return check_build(c, node_cast(c, refused, LZ_UINT64), 1, CHECK_INDEX, LZ_ERROR_ARGUMENT);
}

node *node_check_selected(call *c, node *missing)
{
    return check_build(c, missing, 1, CHECK_INDEX, LZ_ERROR_SHAPE);
}

node *node_gather(call *c, node *source, int axis, node *positions)
{
    ir_instruction model = {IR_GATHER, .axes = (uint8_t)(1U << axis)};
    return node_make(c, model, 2, (node *[]){source, positions});
}

node *node_reduce(call *c, combiner how, unsigned axes, int component, int count,
                  node *const *operands)
{
    ir_instruction model = {IR_REDUCE, .op = (uint8_t)how, .axes = (uint8_t)axes,
                            .component = (uint8_t)component};
    return node_make(c, model, count, operands);
}

node *node_scan(call *c, combiner how, int axis, node *source)
{
    if (!operands_ready(c, 1, &source))
        return NULL;
    if (source->shape.extents[axis] == 1)
        return source;
    ir_instruction model = {IR_SCAN, .op = (uint8_t)how, .axes = (uint8_t)(1U << axis)};
    return node_make(c, model, 1, &source);
}

node *node_update(call *c, node *base, node *value, const index_map *region, bool in_place)
{
    node *operands[] = {base, value};
    if (!operands_ready(c, 2, operands))
        return NULL;
    if (shape_size(&value->shape) == 0)
        return base;
    if (shape_equal(&base->shape, &value->shape) && map_is_identity(&base->shape, region))
        return value;
    ir_instruction model = {IR_UPDATE, .in_place = in_place, .as.map = region};
    return node_make(c, model, 2, operands);
}

/* ---- The user's code ---- */

/* As node_start, for any number of operands: those that do not fit go into a chain of lists. */
static node *node_start_listed(call *c, ir_kind kind, lz_dtype dtype, const lz_shape *shape,
                               int count, node *const *operands)
{
    enum {
        EACH = NODE_MAX_OPERANDS - 1
    };
    node *rest = NULL, *own[NODE_MAX_OPERANDS];
    for (int first = count > 0 ? (count - 1) / EACH * EACH : 0;; first -= EACH) {
        int taken = 0;
        for (; taken < EACH && first + taken < count; taken++)
            own[taken] = operands[first + taken];
        if (rest)
            own[taken++] = rest;
        if (first == 0)
            return node_start(c, kind, dtype, shape, taken, own);
        rest = node_finish(c, node_start(c, NODE_LIST, LZ_BOOL, &no_axes, taken, own));
        if (!rest)
            return NULL;
    }
}

node *node_call(call *c, const user_function *function, int result, node *const *operands)
{
    int count = function->parameter_count;
    if (!operands_ready(c, count, operands))
        return NULL;
    lz_shape room;
    const lz_shape *shape = shape_common(c, count, operands, &room);
    node *n = shape
                  ? node_start_listed(c, IR_CALL, function->results[result], shape, count, operands)
                  : NULL;
    if (n && n->kind == IR_CALL) {
        n->as.function = function;
        n->component = (uint8_t)result;
    }
    return node_finish(c, n);
}

node *node_launch(call *c, user_launch *launch, int count, node *const *operands)
{
    node *n = operands_ready(c, count, operands)
                  ? node_start_listed(c, IR_LAUNCH, LZ_BOOL, &no_axes, count, operands)
                  : NULL;
    if (n)
        n->as.launch = launch;
    else
        free(launch);
    return node_finish(c, n);
}

node *node_output(call *c, node *launched, int output)
{
    if (!operands_ready(c, 1, &launched))
        return NULL;
    const launch_output *made = &launched->as.launch->outputs[output];
    node *n = node_start(c, IR_OUTPUT, (lz_dtype)made->dtype, &made->shape, 1, &launched);
    if (n && n->kind == IR_OUTPUT) {
        n->component = (uint8_t)output;
        launch_nodes(launched->as.launch)[output] = n;
    }
    return node_finish(c, n);
}
