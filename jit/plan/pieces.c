/* Stores a join of equal pieces, or an elementwise function of one, from a kernel that walks the
 * shape of one piece and stores them all. What the pieces share is then computed once.
 *
 * The kernel simply demands the array once in each piece, where update_lower finds a single piece
 * to take. If that piece is a roll, the demand is rolled back by as much: the two cancel in the
 * positions, and the store's address is left to do the shifting.
 *
 * An IR_ELIMINATE is a join too, of the elements that one elimination gives. */
#include "jit/base/numbers.h"
#include "jit/ir/elimination.h"
#include "jit/plan/planner.h"
#include "jit/plan/position.h"

#include <string.h>

enum {
    SHORT_RUN = 64,     /* bytes in a row that a GPU stores slowly from one work-item */
    CHEAP_PIECE = 8,    /* the cost of one that is little more than a load */
    COPIED_BUDGET = 320 /* the cost of all the copies of what lies above a join */
};

static lz_shape shape_squeezed(const lz_shape *shape)
{
    lz_shape squeezed = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->extents[axis] > 1)
            squeezed.extents[squeezed.rank++] = shape->extents[axis];
    return squeezed;
}

/* ---- Rolls ---- */

/* If a view or reshape only rolls its source, or adds and drops axes of extent 1, this adds its
 * offsets to `shifts`, which count only the longer axes. */
static bool roll_add(const entry *e, const entry *source, lz_shape *shifts)
{
    lz_shape own = shape_squeezed(&e->shape), other = shape_squeezed(&source->shape);
    if (!shape_equal(&own, &other))
        return false;
    lz_shape total = *shifts;
    for (int axis = 0, target = 0, k = 0; e->kind == IR_VIEW && k < own.rank; k++) {
        const index_map *map = e->instruction->as.map;
        while (e->shape.extents[axis] == 1)
            axis++;
        while (source->shape.extents[target] == 1)
            target++;
        if (map->moves[axis] != 1U << target || map->step[axis] != 1 ||
            (map->offset[target] != 0 && map->boundary[target] != BOUNDARY_WRAP))
            return false;
        total.extents[k] =
            (total.extents[k] + map->offset[target] % own.extents[k]) % own.extents[k];
        axis++;
        target++;
    }
    *shifts = total;
    return true;
}

/* How far a piece is rolled, if it is computed. A load can do the shifting as well as a store. */
static lz_shape piece_shifts(const entry *entries, const entry *update)
{
    const entry *e = &entries[update->operands[1]];
    lz_shape shifts = {0};
    for (int depth = 0; depth < 2 * LZ_MAX_RANK && entry_is_view(e) && !e->stored &&
                        roll_add(e, &entries[e->operands[0]], &shifts);
         depth++)
        e = &entries[e->operands[0]];
    while (entry_is_view(e) && !e->stored && e->cost <= CHEAP_PIECE)
        e = &entries[e->operands[0]];
    return (e->stored && !e->wanted) || e->free ? (lz_shape){0} : shifts;
}

/* ---- For the survey ---- */

static bool pieces_are_cheap(const entry *join)
{
    return join->cost <= (int64_t)CHEAP_PIECE * join->pieces;
}

bool join_is_costly(const entry *e)
{
    return e->pieces > FUSED_UPDATES && !e->by_choice &&
           (!pieces_are_cheap(e) || e->size > SMALL_RUN_ELEMENTS / e->pieces);
}

/* How many elements of a piece are neighbours in the join. */
static int64_t piece_run(const entry *join)
{
    int64_t run = 1;
    for (int axis = join->shape.rank; axis-- > 0;) {
        place_range region = region_span(join->instruction, axis);
        int64_t length = region.high - region.low + 1;
        run *= length;
        if (length < join->shape.extents[axis])
            break;
    }
    return run;
}

void join_note(entry_list *list, uint32_t index, int pieces, const device_limits *limits)
{
    static const lz_shape none;
    entry *join = &list->items[index];
    join->join = index + 1;
    join->pieces = (uint8_t)pieces;
    join->by_choice = limits->gpu_form && pieces_are_cheap(join) &&
                      piece_run(join) < SHORT_RUN / (int64_t)lz_dtype_size(join->dtype);
    for (const entry *e = join; pieces-- > 0; e = &list->items[e->operands[0]]) {
        lz_shape shifts = piece_shifts(list->items, e);
        join->shifted |= memcmp(shifts.extents, none.extents, sizeof none.extents) != 0;
    }
}

void join_note_elimination(entry *e, uint32_t index)
{
    lz_shape piece = shape_reduced(&e->shape, elimination_axes(e->instruction));
    int64_t pieces = e->size / shape_size(&piece);
    e->pieces = (uint8_t)(pieces > 1 ? pieces : 0);
    e->join = pieces > 1 ? index + 1 : 0;
}

void join_inherit(const entry_list *list, entry *e)
{
    int64_t cost = entry_own_cost(e);
    uint32_t join = 0;
    for (int i = 0; i < e->operand_count; i++) {
        const entry *operand = &list->items[e->operands[i]];
        /* Any other reader of shifted pieces would need them at other positions. */
        bool passes = operand->join != 0 && shape_equal(&operand->shape, &e->shape) &&
                      (!list->items[operand->join - 1].shifted ||
                       (operand->consumers == 1 && !operand->stored));
        join = passes ? operand->join : join;
        cost += passes                                       ? operand->above_join
                : operand->stored || operand->size < e->size ? 1
                                                             : least(operand->cost, CHEAP_PIECE);
    }
    if (join != 0 && !e->reduced && cost * list->items[join - 1].pieces <= COPIED_BUDGET) {
        e->join = join;
        e->above_join = (uint8_t)cost;
    }
}

/* ---- For the fusion pass ---- */

lz_shape join_piece_shape(const planner *p, uint32_t join)
{
    const entry *e = &p->entries.items[join - 1];
    return e->kind == IR_ELIMINATE ? shape_reduced(&e->shape, elimination_axes(e->instruction))
                                   : operand_of(p, e, 1)->shape;
}

bool join_is_walked(const planner *p, uint32_t join)
{
    return join != 0 && !p->entries.items[join - 1].by_choice;
}

uint32_t join_for_sibling(const planner *p, const cluster *d, const entry *e)
{
    uint32_t join = e->join != 0 ? e->join : d->join;
    if (!join_is_walked(p, join) || e->reduced || d->space_count > 1)
        return 0;
    const entry *joined = &p->entries.items[join - 1];
    lz_shape piece = join_piece_shape(p, join);
    piece = shape_squeezed(&piece);
    bool light = e->join != 0 || e->cost * joined->pieces <= COPIED_BUDGET;
    bool walks = cluster_has_extents(d, d->spaces[0].list.axes, d->spaces[0].list.count, &piece);
    return light && walks && shape_equal(&e->shape, &joined->shape) ? join : 0;
}

/* Where the cluster's step lies in the piece that an update writes. */
static location update_piece_place(const planner *p, cluster *d, const entry *update)
{
    const lz_shape *shape = &operand_of(p, update, 1)->shape;
    lz_shape shifts = piece_shifts(p->entries.items, update);
    location own = {{0}};
    for (int axis = 0, k = 0; axis < shape->rank; axis++) {
        if (shape->extents[axis] == 1)
            continue;
        value_id counter = position_of_axis(d, d->spaces[0].list.axes[k]);
        own.at[axis] = position_bound(d, position_affine(d, counter, 1, -shifts.extents[k++]),
                                      shape->extents[axis], BOUNDARY_WRAP);
    }
    return location_map(d, shape, &own, &update->shape, update->instruction->as.map);
}

static location elimination_piece_place(cluster *d, const entry *e, int64_t piece)
{
    location place = {{0}};
    int64_t left = e->pieces;
    for (int axis = 0, k = 0; axis < e->shape.rank; axis++) {
        int64_t extent = e->shape.extents[axis];
        if (mask_has_axis(elimination_axes(e->instruction), axis)) {
            left /= extent;
            place.at[axis] = position_affine(d, 0, 0, piece / left % extent);
        } else if (extent > 1) {
            place.at[axis] = position_of_axis(d, d->spaces[0].list.axes[k++]);
        }
    }
    return place;
}

void pieces_store(planner *p, uint32_t cluster_id, uint32_t index, uint32_t join)
{
    cluster *d = p->clusters.items[cluster_id];
    const entry *e = &p->entries.items[index], *joined = &p->entries.items[join - 1];
    const entry *update = joined;
    d->join = join;
    d->unrolled = true;
    for (int piece = 0; piece < joined->pieces; piece++) {
        location place;
        if (joined->kind == IR_ELIMINATE) {
            place = elimination_piece_place(d, joined, piece);
        } else {
            place = update_piece_place(p, d, update);
            update = operand_of(p, update, 0);
        }
        cluster_store(d, index, e->dtype, location_address(d, &e->shape, &place),
                      lower_demand(p, cluster_id, index, &place));
    }
}

bool join_spans_pieces(const planner *p, const cluster *d, const entry *e, const location *place)
{
    int64_t positions = 1;
    for (int axis = 0; axis < e->shape.rank; axis++) {
        const value *at = cluster_value(d, place->at[axis]);
        positions *= least(at->high - at->low + 1, e->shape.extents[axis]);
    }
    return positions > operand_of(p, e, 1)->size;
}

bool join_takes_parts(const cluster *d, const entry *e)
{
    if (e->pieces == 0)
        return d->unrolled;
    return !e->shifted || d->join == e->join || pieces_are_cheap(e);
}

bool reduction_unrolls(const planner *p, const cluster *d, const entry *e, axis_set axes)
{
    const entry *terms = operand_of(p, e, 0);
    int64_t length = terms->size / e->size;
    bool plain = e->op == COMBINE_SUM || e->op == COMBINE_MIN || e->op == COMBINE_MAX;
    if (!plain || dtype_is_short_float(e->dtype) || __builtin_popcount(e->axes) != 1 ||
        terms->reduced || length > MOST_FUSED_UPDATES ||
        (axis_list_set(&d->spaces[0].list) & ~axes) != 0)
        return false;
    if (terms->join != 0) {
        lz_shape piece = join_piece_shape(p, terms->join);
        return piece.rank == terms->shape.rank ? piece.extents[__builtin_ctz(e->axes)] == 1
                                               : p->entries.items[terms->join - 1].pieces == length;
    }
    return d->join != 0 && (terms->stored || terms->cost * length <= COPIED_BUDGET);
}
