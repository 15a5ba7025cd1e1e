#include "jit/plan/reach.h"

#include "jit/base/numbers.h"
#include "jit/ir/op_table.h"
#include "jit/ir/routine.h"

enum {
    MOST_SPLICES = 4,
    LARGEST_BODY = 2048,
    MOST_COPIES = 1 << 16,
    READ_COST = 2
};

/* Which places on one axis of the grid a value's elements read. If it is tied to an axis of the
 * value, they are counted from the element's own place on that; otherwise from the start. */
typedef struct tie {
    int axis; /* or -1 */
    place_range places;
} tie;

typedef struct dependence {
    bool exists;
    tie ties[LZ_MAX_RANK];
    /* At how many places one element of the next state needs it: through views, and otherwise. */
    int64_t viewed, direct;
} dependence;

typedef struct analysis {
    const ir_loop *loop;
    loop_reach *reach;
    dependence *values; /* by position in the loop */
    bool checks_state;  /* an index comes from the state */
    bool masks_state;   /* some of the state is read and then not used */
} analysis;

static dependence *dependence_of(const analysis *a, const ir_instruction *in)
{
    return loop_contains(a->loop, in) ? &a->values[in->position - a->loop->first] : NULL;
}

unsigned state_spliced_axes(const ir_loop *loop, uint32_t state)
{
    const ir_instruction *value = loop_next(loop, state);
    unsigned axes = value->kind == IR_SPLICE ? value->axes : 0;
    for (int count = 0; value->kind == IR_SPLICE && count < MOST_SPLICES; count++) {
        lz_shape along = shape_reduced(&value->operands[1]->shape, ~axes);
        if (value->axes != axes || shape_size(&along) > 1)
            return 0;
        value = value->operands[0];
    }
    return value == loop_carried(loop, state) ? axes : 0;
}

/* The grid of one part of the state, and the part's axis for each of the grid's. */
static lz_shape state_grid(const ir_loop *loop, uint32_t state, int *axes)
{
    lz_shape own =
        shape_reduced(&loop_carried(loop, state)->shape, state_spliced_axes(loop, state));
    lz_shape grid = {0};
    for (int axis = 0; axis < own.rank; axis++) {
        if (own.extents[axis] > 1) {
            axes[grid.rank] = axis;
            grid.extents[grid.rank++] = own.extents[axis];
        }
    }
    return grid;
}

/* ---- Ties ---- */

static place_range span_hull(place_range a, place_range b)
{
    return (place_range){least(a.low, b.low), greatest(a.high, b.high)};
}

/* The same places, counted from the start; or from the own place on an axis of the shape. */
static tie tie_move(tie t, const lz_shape *shape, int axis)
{
    if (t.axis == axis)
        return t;
    if (t.axis >= 0)
        t.places.high += shape->extents[t.axis] - 1;
    if (axis >= 0)
        t.places.low -= shape->extents[axis] - 1;
    return (tie){axis, t.places};
}

static void dependence_join(const analysis *a, dependence *own, const lz_shape *shape,
                            const tie *ties)
{
    for (int g = 0; g < a->reach->grid.rank; g++) {
        tie *t = &own->ties[g];
        int axis = own->exists && t->axis >= 0 ? t->axis : ties[g].axis;
        place_range places = tie_move(ties[g], shape, axis).places;
        *t =
            (tie){axis, own->exists ? span_hull(tie_move(*t, shape, axis).places, places) : places};
    }
    own->exists = true;
}

/* The only axis of a view, longer than 1, that moves an axis of its source; -1 if there is none,
 * and -2 unless it moves by single steps. */
static int axis_moving(const index_map *map, const lz_shape *shape, int source_axis)
{
    int found = -1;
    for (int axis = 0; axis < shape->rank; axis++)
        if (mask_has_axis(map->moves[axis], source_axis) && shape->extents[axis] > 1)
            found = found == -1 && map->step[axis] == 1 ? axis : -2;
    return found;
}

static tie tie_through_view(analysis *a, const ir_instruction *in, tie t, int g)
{
    const index_map *map = in->as.map;
    const lz_shape *source = &in->operands[0]->shape;
    int axis = axis_moving(map, &in->shape, t.axis);
    int64_t offset = map->offset[t.axis], extent = source->extents[t.axis];
    int64_t last = offset + (axis >= 0 ? in->shape.extents[axis] - 1 : 0);
    bool inside = offset >= 0 && last < extent;
    a->masks_state |= offset != 0 || last != extent - 1;
    if (axis < 0 && (axis < -1 || !inside))
        return tie_move(t, source, -1);
    place_range shift = {offset, offset};
    if (!inside && map->boundary[t.axis] == BOUNDARY_WRAP && extent == a->reach->grid.extents[g]) {
        a->reach->wraps[g] = true;
    } else if (!inside && map->boundary[t.axis] == BOUNDARY_WRAP) {
        return tie_move(t, source, -1);
    } else if (!inside) {
        /* A mirror turns a place back by at most twice as far as it lies outside. */
        int64_t times = map->boundary[t.axis] == BOUNDARY_EDGE ? 1 : 2;
        shift.low -= times * greatest(last - (extent - 1), 0);
        shift.high += times * greatest(-offset, 0);
    }
    return (tie){axis, {t.places.low + shift.low, t.places.high + shift.high}};
}

static tie tie_through_reshape(const ir_instruction *in, tie t)
{
    const lz_shape *source = &in->operands[0]->shape;
    for (int axis = 0; axis < in->shape.rank; axis++)
        if (in->shape.extents[axis] == source->extents[t.axis] &&
            shape_span(&in->shape, 0, axis) == shape_span(source, 0, t.axis))
            return (tie){axis, t.places};
    return tie_move(t, source, -1);
}

/* From the new value of an update to its base, whose tie is `base`, or -1. */
static tie tie_into_region(const ir_instruction *in, tie t, int base)
{
    const index_map *map = in->as.map;
    if (t.axis >= 0 && map->step[t.axis] == 1 && map->moves[t.axis] != 0) {
        int target = __builtin_ctz(map->moves[t.axis]);
        return (tie){target,
                     {t.places.low - map->offset[target], t.places.high - map->offset[target]}};
    }
    t = tie_move(t, &in->operands[1]->shape, -1);
    place_range region = base >= 0 ? region_span(in, base) : (place_range){0, 0};
    return (tie){base, {t.places.low - region.high, t.places.high - region.low}};
}

/* A tie of operand `i`, as one of the instruction. */
static tie tie_pass(analysis *a, const ir_instruction *in, int i, tie t, int g)
{
    const dependence *own = dependence_of(a, in);
    const lz_shape *operand = &in->operands[i]->shape;
    if (in->kind == IR_UPDATE && i == 1)
        return tie_into_region(in, t, own->exists ? own->ties[g].axis : -1);
    if (t.axis < 0)
        return t;
    if (in->kind == IR_VIEW)
        return tie_through_view(a, in, t, g);
    if (in->kind == IR_RESHAPE)
        return tie_through_reshape(in, t);
    bool is_indexed = i == (in->kind == IR_SPLICE) && in->kind != IR_UPDATE;
    if (is_indexed && mask_has_axis(in->axes, t.axis))
        return tie_move(t, operand, -1);
    return (tie){t.axis + in->shape.rank - operand->rank, t.places};
}

static bool instruction_follow(analysis *a, const ir_instruction *in)
{
    bool fuses = in->kind == IR_APPLY || in->kind == IR_CALL || in->kind == IR_VIEW ||
                 in->kind == IR_RESHAPE || ir_writes_part(in) || in->kind == IR_SLICE ||
                 in->kind == IR_CHECK || in->kind == IR_GATHER;
    dependence *own = dependence_of(a, in);
    for (int i = 0; fuses && i < in->operand_count; i++) {
        const dependence *operand = dependence_of(a, in->operands[i]);
        if (!operand || !operand->exists)
            continue;
        tie ties[LZ_MAX_RANK];
        for (int g = 0; g < a->reach->grid.rank; g++)
            ties[g] = tie_pass(a, in, i, operand->ties[g], g);
        dependence_join(a, own, &in->shape, ties);
        a->checks_state |= in->kind == IR_CHECK;
    }
    return fuses && !in->in_place;
}

/* ---- The state ---- */

static bool states_begin(analysis *a)
{
    loop_reach *reach = a->reach;
    for (uint32_t state = 0; state < a->loop->state_count; state++) {
        int axes[LZ_MAX_RANK];
        lz_shape grid = state_grid(a->loop, state, axes);
        if (grid.rank > 0 && reach->grid.rank > 0 && !shape_equal(&grid, &reach->grid))
            return false;
        if (grid.rank > 0)
            reach->grid = grid;
        dependence *own = dependence_of(a, loop_carried(a->loop, state));
        own->exists = grid.rank > 0;
        for (int g = 0; g < grid.rank; g++)
            own->ties[g].axis = axes[g];
    }
    return true;
}

static bool state_finish(analysis *a, uint32_t state)
{
    loop_reach *reach = a->reach;
    const ir_instruction *next = loop_next(a->loop, state);
    const dependence *own = dependence_of(a, next);
    bool is_spliced = state_spliced_axes(a->loop, state) != 0, depends = own && own->exists;
    int axes[LZ_MAX_RANK] = {0};
    reach->has_splices |= is_spliced;
    if (state_grid(a->loop, state, axes).rank < reach->grid.rank)
        return !is_spliced && !depends;
    reach->state_bytes += (int64_t)lz_dtype_size(next->dtype);
    for (int g = 0; depends && g < reach->grid.rank; g++) {
        place_range *distance = &reach->distance[g];
        *distance = span_hull(*distance, tie_move(own->ties[g], &next->shape, axes[g]).places);
        reach->is_pointwise &= distance->low == 0 && distance->high == 0;
    }
    return true;
}

/* ---- Costs ---- */

static void operand_count_use(const analysis *a, const ir_instruction *in, int i, int64_t copies)
{
    const ir_instruction *operand = in->operands[i];
    dependence *used = dependence_of(a, operand);
    if (!used && shape_size(&operand->shape) * 4 > shape_size(&a->reach->grid))
        a->reach->input_bytes += (int64_t)lz_dtype_size(operand->dtype);
    /* A write along a border selects a place in its base, and adds none. */
    if (used && in->kind == IR_VIEW && shape_size(&in->shape) * 8 > shape_size(&operand->shape))
        used->viewed = least(used->viewed + copies, MOST_COPIES);
    else if (used)
        used->direct = greatest(used->direct, copies);
}

static void costs_count(const analysis *a)
{
    const ir_loop *loop = a->loop;
    for (uint32_t position = loop->last; position-- > loop->first;) {
        const ir_instruction *in = ir_at(loop->f, position);
        const dependence *own = dependence_of(a, in);
        int64_t copies = in->kind == IR_NEXT ? 1 : own->viewed + own->direct;
        for (int i = in->kind == IR_NEXT; i < in->operand_count && in->kind != IR_CARRIED; i++)
            operand_count_use(a, in, i, copies);
        if (in->kind == IR_CARRIED && own->viewed > 0) {
            a->reach->reads += own->viewed;
            a->reach->cost += READ_COST * own->viewed;
            a->reach->shared_bytes += (int64_t)lz_dtype_size(dtype_computed(in->dtype));
        }
        a->reach->cost += copies * (in->kind == IR_APPLY  ? op_table[in->op].cost
                                    : in->kind == IR_CALL ? in->as.function->cost
                                                          : ir_writes_part(in));
    }
}

bool loop_measure_reach(const ir_loop *loop, loop_reach *reach)
{
    *reach = (loop_reach){.is_pointwise = true};
    uint32_t length = loop->last - loop->first;
    analysis a = {loop, reach, length <= LARGEST_BODY ? calloc(length, sizeof(dependence)) : NULL,
                  false, false};
    bool local = a.values && states_begin(&a);
    for (uint32_t position = loop->first + 1 + loop->state_count;
         local && position < loop->last - loop->state_count; position++)
        local = instruction_follow(&a, ir_at(loop->f, position));
    for (uint32_t state = 0; local && state < loop->state_count; state++)
        local = state_finish(&a, state);
    if (local)
        costs_count(&a);
    free(a.values);
    /* A kernel with rounds gives stray values for places whose results are not used. */
    return local && !(a.checks_state && (a.masks_state || !reach->is_pointwise));
}
