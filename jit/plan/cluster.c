#include "jit/plan/cluster.h"

#include "jit/base/numbers.h"
#include "jit/plan/survey.h"

#include <string.h>

enum {
    FIRST_CELLS = 64
};

cluster *cluster_create(const cluster *like)
{
    cluster *d = calloc(1, sizeof *d);
    if (!d)
        return NULL;
    d->opaque = d->updated = NO_ENTRY;
    d->space_count = 1;
    if (like && like->values.count > FIRST_CELLS) {
        size_t cells = (size_t)power_above(3 * (int64_t)like->values.count);
        d->table = calloc(cells, sizeof *d->table);
        d->table_size = d->table ? cells : 0;
        d->failed = !d->table || !list_reserve(&d->values, like->values.count) ||
                    !list_reserve(&d->terms, like->terms.count);
    }
    if (list_reserve(&d->terms, 1))
        cluster_intern(d, (value){.kind = INSTRUCTION_SUM}, NULL);
    if (d->values.count > 0)
        return d;
    cluster_destroy(d);
    return NULL;
}

void cluster_destroy(cluster *d)
{
    if (!d)
        return;
    list_free(&d->values);
    list_free(&d->terms);
    list_free(&d->stores);
    list_free(&d->yields);
    list_free(&d->interior);
    list_free(&d->order);
    free(d->table);
    free(d);
}

/* ---- Equal values ---- */

/* A demand's operand arrives later, and is no part of what it is. */
static int identifying_operands(const value *v)
{
    return v->kind == VALUE_DEMAND ? 0 : v->operand_count;
}

static size_t value_hash(const value *v, const term *terms)
{
    uint64_t hash =
        hash_step((uint64_t)(v->kind | v->dtype << 8 | v->op << 16), (uint64_t)v->number);
    for (int i = 0; i < identifying_operands(v); i++)
        hash = hash_step(hash, v->operands[i]);
    for (uint32_t i = 0; terms && i < v->term_count; i++)
        hash = hash_step(hash_step(hash, terms[i].value), (uint64_t)terms[i].coefficient);
    return (size_t)hash;
}

static bool value_equal(const cluster *d, const value *v, const value *model, const term *terms)
{
    if (v->kind != model->kind || v->dtype != model->dtype || v->op != model->op ||
        v->of_scan != model->of_scan || v->number != model->number ||
        v->term_count != model->term_count ||
        identifying_operands(v) != identifying_operands(model))
        return false;
    for (int i = 0; i < identifying_operands(v); i++)
        if (v->operands[i] != model->operands[i])
            return false;
    const term *own = cluster_terms(d, v);
    for (uint32_t i = 0; terms && i < v->term_count; i++)
        if (own[i].value != terms[i].value || own[i].coefficient != terms[i].coefficient)
            return false;
    return true;
}

static value_id *cell_find(const cluster *d, const value *model, const term *terms)
{
    size_t place = value_hash(model, terms);
    for (;; place++) {
        value_id *cell = &d->table[place & (d->table_size - 1)];
        if (*cell == 0 || value_equal(d, cluster_value(d, *cell - 1), model, terms))
            return cell;
    }
}

static bool cells_reserve(cluster *d)
{
    if (2 * d->values.count < d->table_size)
        return true;
    size_t size = d->table_size > 0 ? 4 * d->table_size : FIRST_CELLS;
    value_id *cells = calloc(size, sizeof *cells);
    if (!cells)
        return false;
    free(d->table);
    d->table = cells;
    d->table_size = size;
    for (value_id id = 0; id < d->values.count; id++)
        *cell_find(d, cluster_value(d, id), cluster_terms(d, cluster_value(d, id))) = id + 1;
    return true;
}

value_id cluster_intern(cluster *d, value model, const term *terms)
{
    if (d->failed || !cells_reserve(d) || !list_reserve(&d->values, d->values.count + 1) ||
        !list_reserve(&d->terms, d->terms.count + model.term_count)) {
        d->failed = true;
        return 0;
    }
    value_id *cell = cell_find(d, &model, terms);
    if (*cell != 0)
        return *cell - 1;
    bool leaves_loop = model.kind == INSTRUCTION_REDUCE;
    for (int i = 0; i < model.operand_count && !leaves_loop; i++)
        model.axes |= cluster_value(d, model.operands[i])->axes;
    model.first_term = (uint32_t)d->terms.count;
    for (uint32_t i = 0; terms && i < model.term_count; i++) {
        model.axes |= cluster_value(d, terms[i].value)->axes;
        d->terms.items[d->terms.count++] = terms[i];
    }
    d->values.items[d->values.count++] = model;
    *cell = (value_id)d->values.count;
    return *cell - 1;
}

value_id cluster_apply(cluster *d, int op, lz_dtype dtype, int count, const value_id *operands)
{
    value model = {.kind = INSTRUCTION_APPLY,
                   .dtype = (uint8_t)dtype,
                   .op = (uint8_t)op,
                   .operand_count = (uint8_t)count};
    memcpy(model.operands, operands, (size_t)count * sizeof *operands);
    return cluster_intern(d, model, NULL);
}

value_id cluster_constant(cluster *d, lz_dtype dtype, int64_t number)
{
    value model = {.kind = INSTRUCTION_CONSTANT, .dtype = (uint8_t)dtype, .number = number};
    return cluster_intern(d, model, NULL);
}

void cluster_store(cluster *d, uint32_t target, lz_dtype dtype, value_id address, value_id stored)
{
    value model = {.kind = INSTRUCTION_STORE,
                   .dtype = (uint8_t)dtype,
                   .operand_count = 2,
                   .operands = {address, stored},
                   .number = target};
    value_id store = cluster_intern(d, model, NULL);
    /* Another part of the same array needs an offset, but no pointer. */
    bool again = d->stores.count > 0 && cluster_value(d, list_last(&d->stores))->number == target;
    d->failed |= !list_push(&d->stores, store);
    d->argument_bytes += again ? 4 : 8;
    d->size += 2;
}

/* ---- Axes and spaces ---- */

int cluster_add_axis(cluster *d, int space, int64_t extent)
{
    int axis = d->axis_count++;
    axis_list *list = &d->spaces[space].list;
    list->axes[list->count++] = (uint8_t)axis;
    d->extents[axis] = extent;
    value model = {
        .kind = INSTRUCTION_AXIS, .number = axis, .high = extent - 1, .axes = (axis_set)1 << axis};
    d->axis_values[axis] = cluster_intern(d, model, NULL);
    d->argument_bytes += 12;
    return axis;
}

bool cluster_has_extents(const cluster *d, const uint8_t *axes, int count, const lz_shape *extents)
{
    bool same = count == extents->rank;
    for (int i = 0; same && i < count; i++)
        same = d->extents[axes[i]] == extents->extents[i];
    return same;
}

int cluster_loop(cluster *d, int parent, const lz_shape *extents)
{
    for (int space = 1; space < d->space_count; space++) {
        const axis_list *list = &d->spaces[space].list;
        if (d->spaces[space].parent == parent &&
            cluster_has_extents(d, list->axes, list->count, extents))
            return space;
    }
    int space = d->space_count++;
    d->spaces[space] = (cluster_space){.parent = parent, .depth = d->spaces[parent].depth + 1};
    for (int i = 0; i < extents->rank; i++)
        cluster_add_axis(d, space, extents->extents[i]);
    return space;
}

void cluster_partition(cluster *d, axis_set outer)
{
    axis_list all = d->spaces[0].list;
    d->spaces[0].list.count = 0;
    d->spaces[d->space_count++] = (cluster_space){.depth = 1};
    for (int i = 0; i < all.count; i++) {
        axis_list *list = &d->spaces[outer >> all.axes[i] & 1 ? 0 : 1].list;
        list->axes[list->count++] = all.axes[i];
    }
}

void cluster_split(cluster *d, loop_split split)
{
    axis_list *outer = &d->spaces[0].list;
    int axis = cluster_add_axis(d, 0, split.parts);
    memmove(outer->axes + 1, outer->axes, (size_t)outer->count - 1);
    outer->axes[0] = (uint8_t)axis;
    d->split = split;
}

void cluster_add_cover(cluster *d, const axis_list *cover)
{
    for (int i = 0; i < d->cover_count; i++)
        if (axis_list_set(&d->covers[i]) == axis_list_set(cover))
            return;
    if (d->cover_count < CLUSTER_MAX_COVERS)
        d->covers[d->cover_count++] = *cover;
}

axis_set axis_list_set(const axis_list *list)
{
    axis_set set = 0;
    for (int i = 0; i < list->count; i++)
        set |= (axis_set)1 << list->axes[i];
    return set;
}

axis_set cluster_path(const cluster *d, int space)
{
    axis_set set = axis_list_set(&d->spaces[0].list);
    if (d->split.parts > 0)
        set &= ~((axis_set)1 << d->spaces[0].list.axes[0]);
    for (; space > 0; space = d->spaces[space].parent)
        set |= axis_list_set(&d->spaces[space].list);
    return set;
}

int cluster_space_of(const cluster *d, axis_set axes)
{
    /* A loop is added after its parent. */
    int space = d->space_count - 1;
    while (space > 0 && !(axes & axis_list_set(&d->spaces[space].list)))
        space--;
    return space;
}

int64_t cluster_count(const cluster *d, axis_set axes)
{
    int64_t count = 1;
    for (int axis = 0; axis < d->axis_count; axis++)
        if (axes >> axis & 1)
            count = count > SHAPE_MAX_SIZE / d->extents[axis] ? SHAPE_MAX_SIZE
                                                              : count * d->extents[axis];
    return count;
}

/* ---- Order ---- */

static value_id value_resolve(const cluster *d, value_id id)
{
    while (cluster_value(d, id)->kind == VALUE_DEMAND)
        id = cluster_value(d, id)->operands[0];
    return id;
}

static value_id *value_input(const cluster *d, value *v, uint32_t i)
{
    return i < v->operand_count ? &v->operands[i]
                                : &d->terms.items[v->first_term + i - v->operand_count].value;
}

/* Returns an input that has no place yet, or NULL once the value has what follows from them. */
static const value_id *value_gather(const cluster *d, value *v)
{
    v->axes = v->kind == INSTRUCTION_AXIS ? (axis_set)1 << v->number : 0;
    v->stage = 0;
    v->scattered =
        v->kind == INSTRUCTION_LOAD || v->kind == INSTRUCTION_CHECK || v->kind == INSTRUCTION_GIVEN;
    for (uint32_t i = 0; i < v->operand_count + v->term_count; i++) {
        value_id *id = value_input(d, v, i);
        *id = value_resolve(d, *id);
        const value *input = cluster_value(d, *id);
        if (input->place == 0)
            return id;
        v->axes |= input->axes;
        v->stage = (uint16_t)greatest(v->stage, input->stage);
        v->scattered |= input->scattered;
    }
    if (v->kind == INSTRUCTION_REDUCE) {
        v->axes = cluster_path(d, d->spaces[v->number].parent);
        v->stage++;
    } else if (v->kind == INSTRUCTION_SCAN) {
        v->axes |= cluster_path(d, (int)v->number);
    }
    return NULL;
}

static void values_order(cluster *d, const value_id *roots, size_t count, value_list *stack)
{
    for (size_t i = 0; i < count && !d->failed; i++) {
        d->failed = cluster_value(d, roots[i])->place == 0 && !list_push(stack, roots[i]);
        while (stack->count > 0 && !d->failed) {
            value_id id = list_last(stack);
            const value_id *input = value_gather(d, cluster_value(d, id));
            if (input) {
                d->failed = !list_push(stack, *input);
                continue;
            }
            stack->count--;
            d->failed = !list_push(&d->order, id);
            cluster_value(d, id)->place = (uint32_t)d->order.count;
        }
    }
}

void cluster_order(cluster *d)
{
    value_list stack = {0};
    d->order.count = 0;
    for (size_t i = 0; i < d->values.count; i++)
        d->values.items[i].place = 0;
    values_order(d, d->yields.items, d->yields.count, &stack);
    values_order(d, d->stores.items, d->stores.count, &stack);
    values_order(d, d->interior.items, d->interior.count, &stack);
    list_free(&stack);
}
