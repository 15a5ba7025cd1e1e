/* The cluster of a loop whose rounds run inside it: see rounds.h. It walks the grid, and carries
 * each part of the state from a load, through the rounds, to a store. */
#include "jit/base/numbers.h"
#include "jit/plan/loops.h"
#include "jit/plan/position.h"

/* With tiles, space 0 has the number of the tile on each axis, and then the cell within it. */
static void axes_add(cluster *d)
{
    const rounds_layout *layout = d->rounds;
    const lz_shape *grid = &layout->reach.grid;
    for (int g = 0; g < grid->rank; g++)
        cluster_add_axis(d, 0,
                         layout->local_size > 0
                             ? divide_up(grid->extents[g], tile_interior(layout, g))
                             : grid->extents[g]);
    for (int g = 0; g < grid->rank && layout->local_size > 0; g++)
        cluster_add_axis(d, 0, layout->tile[g]);
}

static bool tile_spans(const rounds_layout *layout, int g)
{
    return layout->tile[g] >= layout->reach.grid.extents[g];
}

static int64_t halo_before(const rounds_layout *layout, int g)
{
    return tile_spans(layout, g) ? 0 : -layout->stride * layout->reach.distance[g].low;
}

static value_id cell_of(cluster *d, int g)
{
    return position_of_axis(d, d->rounds->reach.grid.rank + g);
}

/* From a cell of the tile to its place in the grid, or for -1 back. Neither is bounded. */
static value_id tile_move(cluster *d, value_id position, int g, int direction)
{
    if (tile_spans(d->rounds, g))
        return position;
    sum s = sum_of(-direction * halo_before(d->rounds, g));
    sum_add(d, &s, position, 1);
    sum_add(d, &s, position_of_axis(d, g), direction * tile_interior(d->rounds, g));
    return sum_finish(d, &s);
}

static bool tile_wraps(const rounds_layout *layout, int g)
{
    return layout->reach.wraps[g] && !tile_spans(layout, g);
}

static value_id grid_position(cluster *d, int g)
{
    const rounds_layout *layout = d->rounds;
    if (layout->local_size == 0)
        return position_of_axis(d, g);
    return position_bound(d, tile_move(d, cell_of(d, g), g, 1), layout->reach.grid.extents[g],
                          tile_wraps(layout, g) ? BOUNDARY_WRAP : BOUNDARY_EDGE);
}

/* The place with the work-item's own position on each axis of the grid. */
static location own_location(cluster *d, uint32_t state, location place)
{
    const lz_shape *shape = &loop_carried(&d->rounds->loop, state)->shape;
    unsigned spliced = state_spliced_axes(&d->rounds->loop, state);
    for (int axis = 0, g = 0; axis < shape->rank; axis++)
        if (shape->extents[axis] > 1 && !mask_has_axis(spliced, axis))
            place.at[axis] = grid_position(d, g++);
    return place;
}

/* ---- Stores ---- */

static value_id condition_and(cluster *d, value_id condition, op_id op, value_id position,
                              int64_t bound)
{
    value_id test = cluster_apply(d, (int)op, LZ_BOOL, 2,
                                  (value_id[]){position, position_affine(d, 0, 0, bound)});
    return condition ? cluster_apply(d, OP_LOGICAL_AND, LZ_BOOL, 2, (value_id[]){condition, test})
                     : test;
}

/* A cell that is not the tile's to store gets -1. */
static value_id address_if_owned(cluster *d, value_id address)
{
    const rounds_layout *layout = d->rounds;
    value_id owned = 0;
    for (int g = 0; g < layout->reach.grid.rank; g++) {
        value_id cell = cell_of(d, g);
        owned = condition_and(d, owned, OP_LESS, tile_move(d, cell, g, 1),
                              layout->reach.grid.extents[g]);
        if (tile_spans(layout, g))
            continue;
        owned = condition_and(d, owned, OP_GREATER_EQUAL, cell, halo_before(layout, g));
        owned = condition_and(d, owned, OP_LESS, cell,
                              halo_before(layout, g) + tile_interior(layout, g));
    }
    return position_select(d, owned, address, position_affine(d, 0, 0, -1), false);
}

static void store_add(cluster *d, value model)
{
    model.kind = INSTRUCTION_STORE;
    d->failed |= !list_push(&d->stores, cluster_intern(d, model, NULL));
    d->argument_bytes += POINTER_BYTES;
    d->size += 2;
}

/* Without tiles there is mostly one launch, so the initial value is computed there too. */
static void state_carry(planner *p, uint32_t cluster_id, uint32_t state)
{
    cluster *d = p->clusters.items[cluster_id];
    const ir_loop *loop = &d->rounds->loop;
    const ir_instruction *carried = loop_carried(loop, state);
    location own = own_location(d, state, (location){{0}});
    value_id address = location_address(d, &carried->shape, &own);
    value load = {INSTRUCTION_LOAD, carried->dtype,
                  ACCESS_CARRIED,   1,
                  {address},        .number = entry_index(p, carried)};
    if (!state_starts_stored(d->rounds, state))
        load.operands[load.operand_count++] =
            lower_demand(p, cluster_id, entry_index(p, loop_initial(loop, state)), &own);
    value_id held = p->entries.items[load.number].carried = cluster_intern(d, load, NULL);
    d->argument_bytes += POINTER_BYTES;
    value_id next = lower_demand(p, cluster_id, entry_index(p, loop_next(loop, state)), &own);
    address = d->rounds->local_size > 0 ? address_if_owned(d, address) : address;
    store_add(d, (value){.dtype = carried->dtype,
                         .op = ACCESS_CARRIED,
                         .operand_count = 3,
                         .operands = {address, held, next},
                         .number = entry_index(p, loop_final(loop, state))});
}

/* Each round stores its splices, first to last, into the state's own buffer. */
static void state_splice(planner *p, uint32_t cluster_id, uint32_t state)
{
    cluster *d = p->clusters.items[cluster_id];
    const ir_instruction *carried = loop_carried(&d->rounds->loop, state);
    location own = own_location(d, state, (location){{0}});
    for (const ir_instruction *done = carried, *last = loop_next(&d->rounds->loop, state);
         done != last;) {
        const ir_instruction *splice = last;
        while (splice->operands[0] != done)
            splice = splice->operands[0];
        const entry *e = &p->entries.items[entry_index(p, splice)];
        location target = window_move(p, cluster_id, e, &own, 1);
        store_add(d, (value){.dtype = e->dtype,
                             .op = ACCESS_EACH_ROUND,
                             .operand_count = 2,
                             .operands = {location_address(d, &e->shape, &target),
                                          lower_demand(p, cluster_id, e->operands[1], &own)},
                             .number = entry_index(p, carried)});
        done = splice;
    }
}

void rounds_lower(planner *p, uint32_t cluster_id)
{
    cluster *d = p->clusters.items[cluster_id];
    const ir_loop *loop = &d->rounds->loop;
    axes_add(d);
    for (uint32_t state = 0; state < loop->state_count; state++)
        (state_spliced_axes(loop, state) ? state_splice : state_carry)(p, cluster_id, state);
}

/* ---- Loads ---- */

/* The cell that has a place, if the tile does; otherwise any. */
static value_id cell_at(cluster *d, value_id position, int g)
{
    if (position == grid_position(d, g))
        return cell_of(d, g);
    value_id cell = tile_move(d, position, g, -1);
    if (tile_wraps(d->rounds, g))
        cell = position_bound(d, cell, d->rounds->reach.grid.extents[g], BOUNDARY_WRAP);
    return position_bound(d, cell, d->rounds->tile[g], BOUNDARY_EDGE);
}

/* On an axis without reach, the value at any place but the work-item's own is not used. */
value_id carried_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    cluster *d = p->clusters.items[cluster_id];
    const rounds_layout *layout = d->rounds;
    uint32_t state = e->position - layout->loop.first - 1;
    location own = own_location(d, state, *place), cell = {{0}};
    if (state_spliced_axes(&layout->loop, state)) {
        d->size += 2;
        return cluster_intern(d,
                              (value){INSTRUCTION_LOAD,
                                      e->dtype,
                                      ACCESS_EACH_ROUND,
                                      1,
                                      {location_address(d, &e->shape, &own)},
                                      .number = e - p->entries.items},
                              NULL);
    }
    bool moved = false;
    for (int axis = 0, g = 0; axis < e->shape.rank && layout->local_size > 0; axis++) {
        if (e->shape.extents[axis] == 1)
            continue;
        bool reaches = layout->reach.distance[g].low != layout->reach.distance[g].high;
        cell.at[g] = cell_at(d, reaches ? place->at[axis] : own.at[axis], g);
        moved |= cell.at[g] != cell_of(d, g);
        g++;
    }
    if (!moved)
        return e->carried;
    lz_shape tile = lz_shape_of(layout->reach.grid.rank, layout->tile);
    d->size += 2;
    return cluster_intern(d,
                          (value){INSTRUCTION_NEIGHBOUR, e->dtype, .operand_count = 2,
                                  .operands = {e->carried, location_address(d, &tile, &cell)}},
                          NULL);
}
