#include "jit/plan/products.h"

#include "jit/base/numbers.h"
#include "jit/plan/position.h"

enum {
    /* The lightest work, such as a cast or a scale, is never worth an array of its own. */
    MOST_COUNTED_READS = 8,
    FRAME_AXES = 3 * (TILED_MAX_OPERANDS + 1) + 1
};

/* ---- Whether a cluster can host ---- */

static bool value_push(cluster *d, value_list *stack, value_id id)
{
    value *v = cluster_value(d, id);
    d->failed |= v->place == 0 && !list_push(stack, id);
    v->place = 1;
    return v->kind == INSTRUCTION_REDUCE;
}

/* Whether the cluster's loop would have to run again, for work that needs a reduction's result. */
static bool loop_repeats(cluster *d)
{
    axis_set columns = axis_list_set(&d->spaces[1].list);
    value_list stack = {0};
    bool repeats = false;
    for (size_t id = 0; id < d->values.count; id++)
        d->values.items[id].place = 0;
    for (value_id id = 0; id < d->values.count; id++) {
        const value *v = cluster_value(d, id);
        repeats |= v->kind == INSTRUCTION_SCAN || v->of_scan;
        if (v->kind == INSTRUCTION_REDUCE ||
            (v->kind == INSTRUCTION_STORE && cluster_value(d, v->operands[0])->axes & columns))
            for (int i = 0; i < v->operand_count; i++)
                repeats |= value_push(d, &stack, v->operands[i]);
    }
    while (stack.count > 0 && !repeats) {
        const value *v = cluster_value(d, stack.items[--stack.count]);
        for (int i = 0; i < v->operand_count; i++)
            repeats |= value_push(d, &stack, v->operands[i]);
        for (uint32_t i = 0; i < v->term_count; i++)
            repeats |= value_push(d, &stack, cluster_terms(d, v)[i].value);
    }
    list_free(&stack);
    return repeats;
}

/* Whether its one loop runs once along the product's rows, in a part for each span of columns. */
static bool loop_suits(cluster *d, const entry *product, value_id address)
{
    const axis_list *loop = &d->spaces[1].list;
    int64_t columns = product->shape.extents[2];
    int64_t spans = divide_up(columns, product_tiling(product)->column_span);
    return d->space_count == 2 && loop->count == 1 && !d->serial &&
           d->extents[loop->axes[0]] == columns &&
           position_coefficient(d, address, d->axis_values[loop->axes[0]]) == 1 &&
           product_tiling(product)->parts == 1 && d->split.parts == (spans > 1 ? spans : 0) &&
           !loop_repeats(d);
}

/* Whether it could host the product beneath a follower that it needs at this location. */
static bool cluster_can_host(const planner *p, cluster *d, const entry *e, const location *place)
{
    bool taken = d->opaque != NO_ENTRY || d->tiling || (d->awaited && d->awaited != e->product);
    if (taken || d->rounds || d->join != 0 || d->unrolled || d->loop != e->loop ||
        d->axis_count + FRAME_AXES > CLUSTER_MAX_AXES)
        return false;
    value_id address = location_address(d, &e->shape, place);
    const value *v = cluster_value(d, address);
    if (v->axes != cluster_path(d, d->space_count - 1) || v->term_count > LZ_MAX_RANK ||
        !address_covers(d, address, e->size, true))
        return false;
    return d->space_count == 1 || loop_suits(d, &p->entries.items[e->product - 1], address);
}

bool product_obstacle(const planner *p, cluster *d, const entry *e, const location *place)
{
    /* A frame has no room for loops, other than along the rows of its own product. */
    if (e->reduced && (d->tiling || (d->awaited && d->awaited != e->upstream)))
        return true;
    /* All uses of the product pass through this, so it is no dearer to store. */
    bool decides = e->dominates && !entry_is_view(e);
    return decides && !cluster_can_host(p, d, e, place);
}

int64_t demand_repeats(const cluster *d, value_id demanded)
{
    int operand = cluster_space_of(d, cluster_value(d, demanded)->axes) - FIRST_OPERAND_SPACE;
    return d->tiling && operand >= 0 ? least(d->tiling->reads[operand], MOST_COUNTED_READS) : 1;
}

/* ---- Hosting ---- */

value_id hole_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    cluster *d = p->clusters.items[cluster_id];
    value given = {.kind = INSTRUCTION_GIVEN,
                   .dtype = e->dtype,
                   .operand_count = 1,
                   .operands = {location_address(d, &e->shape, place)}};
    return cluster_intern(d, given, NULL);
}

static int space_add(cluster *d)
{
    d->spaces[d->space_count] = (cluster_space){.depth = 1};
    return d->space_count++;
}

static void operand_host(planner *p, uint32_t cluster_id, uint32_t index)
{
    cluster *d = p->clusters.items[cluster_id];
    const entry *e = &p->entries.items[index];
    int space = space_add(d);
    location place = {{0}};
    for (int i = 0; i < 3; i++) {
        int axis = cluster_add_axis(d, space, e->shape.extents[i]);
        place.at[i] = e->shape.extents[i] > 1 ? position_of_axis(d, axis) : 0;
    }
    value yield = {.kind = INSTRUCTION_YIELD,
                   .dtype = e->dtype,
                   .operand_count = 1,
                   .operands = {lower_demand(p, cluster_id, index, &place)},
                   .number = space};
    value_id id = cluster_intern(d, yield, NULL);
    d->failed |= !list_push(&d->yields, id);
}

value_id tiled_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    cluster *d = p->clusters.items[cluster_id];
    d->tiling = product_tiling(e);
    d->product_shape = e->shape;
    d->totals = hole_lower(p, cluster_id, e, place);
    d->argument_bytes += (int64_t)sizeof(int64_t) * d->tiling->number_count;
    if (d->space_count == COLUMN_SPACE)
        space_add(d);
    for (int i = 0; i < e->operand_count; i++)
        operand_host(p, cluster_id, e->operands[i]);
    return d->totals;
}
