/* Turns one entry into values of a cluster, and passes demands on to its operands. */
#include "jit/base/numbers.h"
#include "jit/ir/op_table.h"
#include "jit/plan/combine.h"
#include "jit/plan/loops.h"
#include "jit/plan/position.h"
#include "jit/plan/products.h"

#include <string.h>

enum {
    NESTED_LENGTH = 64, /* the longest loop that one work-item runs inside another */
    MAX_DEPTH = 3,
    LARGEST_CALL = 32, /* what a call of a user's function counts for, at most, in build time */
    MOST_REPEATS = 4,  /* of a nested loop, such as once for each coordinate of a point */
    EXPANSION = 64,    /* how many times its inputs' size a value must have to be worth that */
    STREAMED_SIZE = 1 << 21,
    STREAMED_ROW_BYTES = 64,
    SHUFFLED_LENGTH = 4,  /* the longest rows that a CPU loads across as whole vectors */
    CACHED_SIZE = 1 << 22 /* and a smaller one is cheaper to store in any case */
};

static value_id demand_intern(cluster *d, value model, const entry *e, const location *place)
{
    term positions[LZ_MAX_RANK];
    for (int axis = 0; axis < e->shape.rank; axis++)
        positions[axis] = (term){e->shape.extents[axis] > 1 ? place->at[axis] : 0, 1};
    model.kind = VALUE_DEMAND;
    model.term_count = (uint32_t)e->shape.rank;
    return cluster_intern(d, model, positions);
}

static void demand_list(planner *p, uint32_t cluster_id, uint32_t *first, value_id demanded)
{
    if (list_push(&p->demands, (demand){cluster_id, *first, demanded}))
        *first = (uint32_t)p->demands.count - 1;
    else
        p->clusters.items[cluster_id]->failed = true;
}

value_id lower_demand(planner *p, uint32_t cluster_id, uint32_t index, const location *place)
{
    cluster *d = p->clusters.items[cluster_id];
    entry *e = &p->entries.items[index];
    size_t known = d->values.count;
    value_id demanded = demand_intern(d, (value){.number = index, .rare = true}, e, place);
    cluster_value(d, demanded)->rare &= d->rare;
    if (d->values.count == known)
        return demanded;
    d->awaited = d->awaited > 0 ? d->awaited : e->product;
    /* Any demand may end as a buffer, which further demands for the entry then share. */
    bool first =
        e->first_demand == NO_ENTRY || p->demands.items[e->first_demand].cluster != cluster_id;
    cluster_value(d, demanded)->reserved_bytes = first ? POINTER_BYTES : POINTER_BYTES / 2;
    d->argument_bytes += cluster_value(d, demanded)->reserved_bytes;
    demand_list(p, cluster_id, &e->first_demand, demanded);
    return demanded;
}

void lower_note_folded(planner *p, uint32_t cluster_id, uint32_t index, const location *place)
{
    entry *e = &p->entries.items[index];
    /* Its `op` keeps it apart from a demand for the same location. */
    value_id note =
        demand_intern(p->clusters.items[cluster_id], (value){.op = 1, .number = index}, e, place);
    demand_list(p, cluster_id, &e->first_folded, note);
}

location demand_location(const cluster *d, value_id demanded)
{
    const value *v = cluster_value(d, demanded);
    location place = {{0}};
    for (uint32_t axis = 0; axis < v->term_count; axis++)
        place.at[axis] = cluster_terms(d, v)[axis].value;
    return place;
}

static void demand_meet(cluster *d, value_id demanded, value_id result)
{
    if (d->failed)
        return;
    cluster_value(d, demanded)->operands[0] = result;
    cluster_value(d, demanded)->operand_count = 1;
}

/* The extents other than 1 of an entry's operand: along the entry's axes, or along the others. */
static lz_shape extents_along(const planner *p, const entry *e, bool along)
{
    const lz_shape *shape = &operand_of(p, e, 0)->shape;
    lz_shape extents = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->extents[axis] > 1 && (e->axes >> axis & 1) == along)
            extents.extents[extents.rank++] = shape->extents[axis];
    return extents;
}

static int only_axis(const entry *e)
{
    return __builtin_ctz(e->axes);
}

/* ---- Where loops can go ---- */

/* Whether the device stays busy if only the given outer axes remain parallel. */
static bool partition_is_wide(const planner *p, const cluster *d, axis_set outer)
{
    const axis_list *root = &d->spaces[0].list;
    axis_set rest = axis_list_set(root) & ~outer;
    return rest == 0 ||
           !loops_need_stages(p->limits, cluster_count(d, outer), cluster_count(d, rest),
                              outer >> root->axes[root->count - 1] & 1);
}

/* Whether a reduction reads long rows straight from memory. In a nested loop each lane would walk a
 * row of its own, which costs more than storing the results. */
static bool rows_stream(const planner *p, const entry *e)
{
    if (e->kind != IR_REDUCE || e->serial)
        return false;
    const entry *terms = operand_of(p, e, 0);
    int last = terms->shape.rank - 1;
    int64_t length = terms->shape.extents[last];
    bool apart = p->limits->gpu_form
                     ? length * (int64_t)lz_dtype_size(terms->dtype) >= STREAMED_ROW_BYTES
                     : length > SHUFFLED_LENGTH;
    return apart && e->axes >> last & 1 &&
           terms->size >= STREAMED_SIZE / (p->limits->gpu_form ? 1 : 4) &&
           (terms->stored || terms->bulk == terms->size);
}

static cut_reason loop_obstacle(const planner *p, const cluster *d, const entry *e, axis_set axes,
                                int64_t length)
{
    if (d->space_count + 2 > KERNEL_MAX_SPACES ||
        d->axis_count + SPACE_MAX_AXES >= CLUSTER_MAX_AXES)
        return CUT_KERNEL_SIZE;
    if (d->space_count == 1) {
        if (cluster_count(d, axes) > e->size)
            return CUT_RECOMPUTED;
        return partition_is_wide(p, d, axes) ? CUT_NONE : CUT_PARALLELISM;
    }
    int parent = cluster_space_of(d, axes);
    axis_set outer = cluster_path(d, 0), path = cluster_path(d, parent);
    bool vast = e->size >= CACHED_SIZE && e->size / EXPANSION >= e->fused_footprint;
    int64_t repeats = parent > 0 && vast ? MOST_REPEATS : 1;
    if (divide_up(cluster_count(d, path), repeats) > e->size || (parent == 0 && d->split.parts > 0))
        return CUT_RECOMPUTED;
    if (parent == 0 || length == 1)
        return CUT_NONE;
    if (length > NESTED_LENGTH || d->spaces[parent].depth >= MAX_DEPTH || rows_stream(p, e))
        return CUT_PARALLELISM;
    int64_t serial = cluster_count(d, path & ~outer) * length;
    bool starves =
        d->split.parts == 0 && parts_for(p->limits, cluster_count(d, outer), serial, false) > 1;
    return starves ? CUT_PARALLELISM : CUT_NONE;
}

/* A scan rides on a loop that walks its axis from end to end, once for each outer step. */
static cut_reason scan_obstacle(const cluster *d, const entry *e, const location *place)
{
    int axis = position_axis(d, place->at[only_axis(e)]);
    location across = *place;
    across.at[only_axis(e)] = 0;
    axis_set others = location_axes(d, &across), own = axis < 0 ? 0 : (axis_set)1 << axis;
    if (axis < 0 || d->extents[axis] != e->shape.extents[only_axis(e)] || others & own)
        return CUT_ORDER;
    axis_set outer = cluster_path(d, 0) & ~own;
    if (cluster_count(d, outer | own) > e->size)
        return CUT_RECOMPUTED;
    if (d->space_count == 1)
        return CUT_NONE;
    const cluster_space *loop = &d->spaces[cluster_space_of(d, own)];
    bool rides = loop->depth == 1 && loop->list.count == 1 && (others & ~outer) == 0 &&
                 splits_equal(d->split, e->split) && !d->partial;
    return rides ? CUT_NONE : CUT_ORDER;
}

/* Where the cluster has a user's function, or its first free place; KERNEL_MAX_FUNCTIONS
 * if full. */
static int function_slot(const cluster *d, const user_function *function)
{
    int slot = 0;
    while (slot < KERNEL_MAX_FUNCTIONS && d->functions[slot] && d->functions[slot] != function)
        slot++;
    return slot;
}

/* One serial loop makes all those directly inside space 0 serial, which suits no other long one. */
static bool loop_clashes(const planner *p, const cluster *d, const entry *e, const location *place)
{
    if (!entry_has_loop(e) || e->serial == d->serial)
        return false;
    lz_shape extents = extents_along(p, e, true);
    axis_set axes = location_axes(d, place);
    if (e->kind == IR_REDUCE && cluster_space_of(d, axes) > 0)
        return false;
    int64_t own = shape_size(&extents), longest = cluster_count(d, cluster_path(d, 0) & ~axes);
    for (int space = 1; space < d->space_count; space++)
        if (d->spaces[space].depth == 1)
            longest = greatest(longest, cluster_count(d, axis_list_set(&d->spaces[space].list)));
    return e->serial ? longest > greatest(own, NESTED_LENGTH)
                     : own > greatest(longest, NESTED_LENGTH);
}

cut_reason lower_obstacle(const planner *p, cluster *d, const entry *e, const location *place)
{
    if (e->kind == IR_CALL && function_slot(d, e->instruction->as.function) == KERNEL_MAX_FUNCTIONS)
        return CUT_KERNEL_SIZE;
    if (e->kind == IR_ELIMINATE)
        return elimination_obstacle(p, d, e, place);
    if (join_is_costly(e) && join_spans_pieces(p, d, e, place))
        return CUT_RECOMPUTED;
    if (d->frame && e->reduced)
        return CUT_OPAQUE;
    if (product_obstacle(p, d, e, place))
        return CUT_PRODUCT;
    if (loop_clashes(p, d, e, place))
        return CUT_PARALLELISM;
    if (e->kind == IR_SCAN)
        return scan_obstacle(d, e, place);
    if (!e->reduced)
        return CUT_NONE;
    /* What follows a reduction is cut in its place, so that it too is done only once. */
    lz_shape extents = e->kind == IR_REDUCE ? extents_along(p, e, true) : (lz_shape){0};
    return loop_obstacle(p, d, e, location_axes(d, place), shape_size(&extents));
}

/* ---- Reductions and scans ---- */

static void partition_at(cluster *d, axis_set outer)
{
    if (d->space_count == 1 && (axis_list_set(&d->spaces[0].list) & ~outer) != 0)
        cluster_partition(d, outer);
}

/* Fills in the positions on the entry's axes, or on the others, from a list of the cluster's. */
static void location_fill(const planner *p, cluster *d, const entry *e, bool along,
                          const uint8_t *axes, location *place)
{
    const lz_shape *shape = &operand_of(p, e, 0)->shape;
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->extents[axis] > 1 && (e->axes >> axis & 1) == along)
            place->at[axis] = position_of_axis(d, *axes++);
}

/* If a loop visits an array's every location once, others of that shape can be stored from it. */
static void loop_note_cover(cluster *d, int loop, const lz_shape *shape, const location *place)
{
    axis_list cover = {0};
    for (int axis = 0; axis < shape->rank; axis++) {
        int own = position_axis(d, place->at[axis]);
        if (own >= 0)
            cover.axes[cover.count++] = (uint8_t)own;
    }
    axis_set path = cluster_path(d, loop);
    if (d->spaces[loop].depth == 1 && axis_list_set(&cover) == path &&
        __builtin_popcountll(path) == cover.count)
        cluster_add_cover(d, &cover);
}

/* The state that the entry's combiner has in `count` operands, from number `first` on; or, with a
 * count of 0, in the neighbouring entries that this operand starts. */
static combination state_demand(planner *p, uint32_t cluster_id, const entry *e, int first,
                                int count, const location *place)
{
    combination state = {.how = e->op, .count = count > 0 ? count : combiner_components(e->op)};
    for (int i = 0; i < combiner_components(e->op); i++)
        state.types[i] = entry_state_dtype(p->entries.items, e, i);
    for (int i = 0; i < state.count; i++) {
        uint32_t index = count > 0 ? e->operands[first + i] : e->operands[first] + (uint32_t)i;
        state.parts[i] = lower_demand(p, cluster_id, index, place);
    }
    if (e->op == COMBINE_SCALED_PRODUCT && count == 1)
        return combination_of_factor(p->clusters.items[cluster_id], state.types[0], state.parts[0]);
    return state;
}

static value_id loop_reduce(planner *p, uint32_t cluster_id, const entry *e, int loop,
                            location place)
{
    cluster *d = p->clusters.items[cluster_id];
    location_fill(p, d, e, true, d->spaces[loop].list.axes, &place);
    loop_note_cover(d, loop, &operand_of(p, e, 0)->shape, &place);
    d->serial |= e->serial && d->spaces[loop].depth == 1;
    combination terms = state_demand(p, cluster_id, e, 0, e->operand_count, &place);
    bool as_scanned = e->split.chunk > 0 && combiner_needs_anchor(terms.how, terms.types[0]);
    combination total = as_scanned
                            ? combination_of_scan(d, loop, combination_scan(d, loop, terms), 0)
                            : combination_reduce(d, loop, terms);
    return combination_result(d, total, e->component);
}

/* The terms from first to last, as a serial loop takes them. */
static value_id reduce_unroll(planner *p, uint32_t cluster_id, const entry *e, location place)
{
    cluster *d = p->clusters.items[cluster_id];
    combination total = {e->op, 1, {e->dtype}, {cluster_constant(d, e->dtype, 0)}};
    d->unrolled = true;
    for (int64_t k = 0; k < operand_of(p, e, 0)->shape.extents[only_axis(e)]; k++, d->size++) {
        place.at[only_axis(e)] = position_affine(d, 0, 0, k);
        combination next = state_demand(p, cluster_id, e, 0, 1, &place);
        total = k == 0 && e->op != COMBINE_SUM ? next : combination_join(d, total, next);
    }
    return total.parts[0];
}

static value_id reduce_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    cluster *d = p->clusters.items[cluster_id];
    lz_shape extents = extents_along(p, e, true);
    if (extents.rank == 0 && e->component < e->operand_count)
        return lower_demand(p, cluster_id, e->operands[e->component], place);
    if (extents.rank == 0) {
        /* One sample deviates from itself by 0, or by NaN if it is not finite. */
        value_id sample = lower_demand(p, cluster_id, e->operands[1], place);
        return cluster_apply(d, OP_SUBTRACT, e->dtype, 2, (value_id[]){sample, sample});
    }
    axis_set axes = location_axes(d, place);
    if (reduction_unrolls(p, d, e, axes))
        return reduce_unroll(p, cluster_id, e, *place);
    partition_at(d, axes);
    if (d->split.parts == 0)
        cluster_add_cover(d, &d->spaces[0].list);
    return loop_reduce(p, cluster_id, e, cluster_loop(d, cluster_space_of(d, axes), &extents),
                       *place);
}

bool lower_partial_fits(const planner *p, const cluster *d, const entry *e)
{
    lz_shape across = extents_along(p, e, false), along = extents_along(p, e, true);
    const axis_list *outer = &d->spaces[0].list, *loop = &d->spaces[1].list;
    return d->partial && splits_equal(d->split, e->split) &&
           cluster_has_extents(d, outer->axes + 1, outer->count - 1, &across) &&
           cluster_has_extents(d, loop->axes, loop->count, &along);
}

/* Where a part keeps its result for the location, whose positions along the loop are zero. */
static location partial_location(const planner *p, cluster *d, const entry *e, value_id part,
                                 const location *place)
{
    lz_shape across = shape_reduced(&operand_of(p, e, 0)->shape, e->axes);
    return (location){{part, location_address(d, &across, place)}};
}

void lower_partial(planner *p, uint32_t cluster_id, uint32_t index)
{
    cluster *d = p->clusters.items[cluster_id];
    const entry *e = &p->entries.items[index];
    if (!d->partial) {
        lz_shape across = extents_along(p, e, false), along = extents_along(p, e, true);
        for (int i = 0; i < across.rank; i++)
            cluster_add_axis(d, 0, across.extents[i]);
        cluster_loop(d, 0, &along);
        cluster_split(d, e->split);
        d->partial = true;
    }
    const uint8_t *outer = d->spaces[0].list.axes;
    location place = {{0}};
    location_fill(p, d, e, false, outer + 1, &place);
    location kept = partial_location(p, d, e, position_of_axis(d, outer[0]), &place);
    value_id address = location_address(d, &e->shape, &kept);
    cluster_store(d, index, e->dtype, address, loop_reduce(p, cluster_id, e, 1, place));
}

/* From the scan within each part to that of the whole axis. */
static combination parts_join(planner *p, uint32_t cluster_id, const entry *e, combination own,
                              location across)
{
    cluster *d = p->clusters.items[cluster_id];
    int totals = entry_term_count(e), running = totals + 1;
    value_id part = position_of_axis(d, d->spaces[0].list.axes[0]);
    value_id previous =
        position_bound(d, position_affine(d, part, 1, -1), e->split.parts, BOUNDARY_EDGE);
    across.at[only_axis(e)] = 0;
    location here = partial_location(p, d, e, part, &across);
    location before = partial_location(p, d, e, previous, &across);
    combination joined =
        combination_join(d, state_demand(p, cluster_id, e, running, 0, &before), own);
    value_id is_first = cluster_apply(d, OP_EQUAL, LZ_BOOL, 2, (value_id[]){part, 0});
    for (int i = 0; i < own.count; i++)
        joined.parts[i] = cluster_apply(d, OP_WHERE, own.types[i], 3,
                                        (value_id[]){is_first, own.parts[i], joined.parts[i]});
    if (!combiner_needs_anchor(own.how, own.types[0]))
        return joined;
    combination total = state_demand(p, cluster_id, e, totals, 0, &here);
    return combination_anchor(d, joined, own, total,
                              state_demand(p, cluster_id, e, running, 0, &here));
}

static value_id scan_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    cluster *d = p->clusters.items[cluster_id];
    axis_set own = cluster_value(d, place->at[only_axis(e)])->axes;
    partition_at(d, ~own);
    d->serial |= e->serial;
    combination terms = state_demand(p, cluster_id, e, 0, entry_term_count(e), place);
    combination scanned = combination_scan(d, cluster_space_of(d, own), terms);
    if (e->split.parts > 0) {
        if (d->split.parts == 0)
            cluster_split(d, e->split);
        scanned = parts_join(p, cluster_id, e, scanned, *place);
    }
    return combination_result(d, scanned, e->component);
}

/* ---- The other kinds ---- */

location operand_location(cluster *d, const entry *e, const location *place, const lz_shape *source)
{
    if (e->kind == IR_VIEW)
        return location_map(d, &e->shape, place, source, e->instruction->as.map);
    return e->kind == IR_RESHAPE ? location_reshape(d, &e->shape, place, source)
                                 : location_broadcast(&e->shape, place, source);
}

static value_id operand_demand(planner *p, uint32_t cluster_id, const entry *e, int i,
                               const location *place)
{
    location own =
        operand_location(p->clusters.items[cluster_id], e, place, &operand_of(p, e, i)->shape);
    return lower_demand(p, cluster_id, e->operands[i], &own);
}

value_id lower_apply(cluster *d, const entry *e, const value_id *operands)
{
    d->size += 1 + op_table[e->op].cost / 16;
    return cluster_apply(d, e->op, e->dtype, e->operand_count, operands);
}

static value_id apply_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    value_id operands[ENTRY_MAX_OPERANDS];
    for (int i = 0; i < e->operand_count; i++)
        operands[i] = operand_demand(p, cluster_id, e, i, place);
    return lower_apply(p->clusters.items[cluster_id], e, operands);
}

static value_id call_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    cluster *d = p->clusters.items[cluster_id];
    const user_function *function = e->instruction->as.function;
    uint32_t operands[MAX_LISTED_OPERANDS];
    term arguments[LZ_MAX_PARAMETERS];
    int count = entry_operands(&p->entries, e, operands), slot = function_slot(d, function);
    for (int i = 0; i < count; i++) {
        location own = location_broadcast(&e->shape, place, &p->entries.items[operands[i]].shape);
        arguments[i] = (term){lower_demand(p, cluster_id, operands[i], &own), 1};
    }
    d->functions[slot] = function;
    value model = {.kind = INSTRUCTION_CALL,
                   .dtype = function_widest_result(function),
                   .number = slot,
                   .term_count = (uint32_t)count};
    size_t known = d->values.count;
    value_id called = cluster_intern(d, model, arguments);
    d->size += d->values.count == known ? 0 : 4 + least(function->cost / 4, LARGEST_CALL);
    value result = {.kind = INSTRUCTION_RESULT,
                    .dtype = e->dtype,
                    .operand_count = 1,
                    .operands = {called},
                    .number = e->component};
    return function_is_plain(function) ? called : cluster_intern(d, result, NULL);
}

value_id lower_check(const planner *p, cluster *d, const entry *e, check_rule rule, int count,
                     const value_id *operands)
{
    value check = {.kind = INSTRUCTION_CHECK,
                   .dtype = LZ_INT64,
                   .op = (uint8_t)rule,
                   .operand_count = (uint8_t)count,
                   .number = e - p->entries.items};
    memcpy(check.operands, operands, (size_t)count * sizeof *operands);
    size_t known = d->values.count;
    value_id position = cluster_intern(d, check, NULL);
    if (d->values.count > known) {
        d->size += 8;
        d->argument_bytes += 16;
    }
    return position;
}

static value_id check_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    cluster *d = p->clusters.items[cluster_id];
    value_id operands[3] = {operand_demand(p, cluster_id, e, 0, place)};
    operands[1] = position_affine(d, 0, 0, e->instruction->as.number);
    if (e->operand_count > 1)
        operands[2] = operand_demand(p, cluster_id, e, 1, place);
    return lower_check(p, d, e, e->op, e->operand_count + 1, operands);
}

static value_id gather_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    const lz_shape *source = &operand_of(p, e, 0)->shape;
    value_id data = operand_demand(p, cluster_id, e, 1, place);
    location own = location_broadcast(&e->shape, place, source);
    own.at[only_axis(e)] =
        position_of_data(p->clusters.items[cluster_id], data, operand_of(p, e, 1)->dtype,
                         source->extents[only_axis(e)]);
    /* The element may not depend on the position, as on an axis of extent 1; a fault in
     * it counts. */
    value after = {.kind = INSTRUCTION_AFTER,
                   .dtype = e->dtype,
                   .operand_count = 2,
                   .operands = {lower_demand(p, cluster_id, e->operands[0], &own), data}};
    return cluster_intern(p->clusters.items[cluster_id], after, NULL);
}

static value_id view_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    return operand_demand(p, cluster_id, e, 0, place);
}

static value_id reshape_lower(planner *p, uint32_t cluster_id, const entry *e,
                              const location *place)
{
    return operand_demand(p, cluster_id, e, 0, place);
}

static value_id scalar_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    (void)place;
    cluster *d = p->clusters.items[cluster_id];
    d->argument_bytes += (int64_t)lz_dtype_size(dtype_computed(e->dtype));
    value model = {.kind = INSTRUCTION_SCALAR,
                   .dtype = e->dtype,
                   .op = e->kind == IR_COUNTER ? ROLE_ROUND : ROLE_SCALAR,
                   .number = e - p->entries.items};
    return cluster_intern(d, model, NULL);
}

static value_id counter_lower(planner *p, uint32_t cluster_id, const entry *e,
                              const location *place)
{
    if (!e->in_rounds)
        return scalar_lower(p, cluster_id, e, place);
    value round = {.kind = INSTRUCTION_ROUND, .dtype = LZ_INT64};
    return cluster_intern(p->clusters.items[cluster_id], round, NULL);
}

static value_id constant_lower(planner *p, uint32_t cluster_id, const entry *e,
                               const location *place)
{
    (void)place;
    return cluster_constant(p->clusters.items[cluster_id], e->dtype, e->instruction->as.number);
}

/* It carries no number, so this gives zeros. */
static value_id empty_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    return constant_lower(p, cluster_id, e, place);
}

static value_id iota_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    return cluster_apply(p->clusters.items[cluster_id], OP_CAST, e->dtype, 1, place->at);
}

/* Gives the entry's value at a place. */
typedef value_id lowering(planner *p, uint32_t cluster_id, const entry *e, const location *place);

#define LOWERING(id, name, ...) [IR_##id] = name##_lower,
static lowering *const lowerings[IR_KIND_COUNT] = {IR_KINDS(LOWERING, IR_NO_ROW, IR_NO_ROW)};

void lower_compute(planner *p, uint32_t cluster_id, uint32_t index, value_id demanded)
{
    cluster *d = p->clusters.items[cluster_id];
    location place = demand_location(d, demanded);
    d->argument_bytes -= cluster_value(d, demanded)->reserved_bytes;
    const entry *e = &p->entries.items[index];
    d->rare = cluster_value(d, demanded)->rare;
    demand_meet(d, demanded, lowerings[e->kind](p, cluster_id, e, &place));
    d->rare = false;
}

void lower_load(planner *p, uint32_t cluster_id, uint32_t index, value_id demanded)
{
    cluster *d = p->clusters.items[cluster_id];
    const entry *e = &p->entries.items[index];
    location place = demand_location(d, demanded);
    if (e->kind == IR_CARRIED && e->in_rounds && d->rounds) {
        demand_meet(d, demanded, carried_lower(p, cluster_id, e, &place));
        return;
    }
    d->awaited = d->awaited == e->product ? 0 : d->awaited;
    value load = {.kind = INSTRUCTION_LOAD,
                  .dtype = e->dtype,
                  .operand_count = 1,
                  .operands = {location_address(d, &e->shape, &place)},
                  .number = index};
    d->size += e->kind == IR_TABLE ? 0 : 2;
    demand_meet(d, demanded, cluster_intern(d, load, NULL));
}
