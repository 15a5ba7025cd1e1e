/* Chooses tiles by a model of a GPU's time, in cycles of one compute unit. */
#include "jit/plan/rounds.h"

#include "jit/base/numbers.h"

enum {
    LANES = 128,          /* operations in a cycle */
    BYTES_PER_CYCLE = 16, /* of memory traffic */
    LAUNCH_CYCLES = 4000, /* between two kernels */
    QUEUE_CYCLES = 9000,  /* that the host takes to queue one */
    BARRIER_CYCLES = 100, /* of one round, however little it does */
    SETUP_COST = 32,      /* of one cell's places, loads and stores */
    MOST_CELLS = 4096,    /* in a tile */
    LEAST_CELLS = 512,
    MOST_REGISTERS = 80, /* that a work-item's cells may keep from round to round */
    MOST_SLOTS = 8,
    LEAST_ROW = 32,   /* of a tile, so that its loads are whole lines */
    MOST_STRIDE = 32, /* with halos */
    IDLE_LANES = 512, /* fewer for each compute unit are no faster */
    CPU_IDLE_LANES = 64,
    SPLICE_COST = 64
};

int64_t tile_interior(const rounds_layout *layout, int axis)
{
    place_range distance = layout->reach.distance[axis];
    int64_t extent = layout->reach.grid.extents[axis];
    return layout->tile[axis] >= extent
               ? extent
               : layout->tile[axis] - layout->stride * (distance.high - distance.low);
}

static int64_t tile_cells(const rounds_layout *layout)
{
    int64_t cells = 1;
    for (int axis = 0; axis < layout->reach.grid.rank; axis++)
        cells *= layout->tile[axis];
    return cells;
}

/* The stride that keeps a launch short, if each compute unit has so many elements. */
static int64_t stride_within_limit(const loop_reach *reach, const device_limits *limits,
                                   int64_t elements)
{
    elements = greatest(elements, limits->gpu_form ? IDLE_LANES : CPU_IDLE_LANES);
    int64_t cost = reach->cost + 1 + (reach->has_splices ? SPLICE_COST : 0);
    return greatest(launch_work_limit(limits) / limits->compute_units / elements / cost, 1);
}

/* Gives it a size of group; false if there is none for its tile. */
static bool group_choose(rounds_layout *layout, const device_limits *limits)
{
    const loop_reach *reach = &layout->reach;
    int64_t cells = tile_cells(layout), registers = reach->reads + reach->state_bytes / 2 + 1;
    int64_t most = least(power_above(limits->max_local_size + 1) / 2, 1024), slots = MOST_SLOTS;
    while (slots > 1 && (slots * registers > MOST_REGISTERS || cells / slots < 256))
        slots /= 2;
    layout->local_size = (int)least(cells / slots, most);
    return cells / slots <= most &&
           cells * reach->state_bytes <= 4 * (int64_t)limits->local_bytes &&
           cells * reach->shared_bytes <= limits->local_bytes - 1024;
}

/* For one round; or 0 if the halo leaves nothing. */
static double tiled_cycles(const rounds_layout *layout, const device_limits *limits)
{
    const loop_reach *reach = &layout->reach;
    double groups = 1, rounds = (double)layout->stride;
    for (int axis = 0; axis < reach->grid.rank; axis++) {
        if (tile_interior(layout, axis) < 1)
            return 0;
        groups *= (double)divide_up(reach->grid.extents[axis], tile_interior(layout, axis));
    }
    double cells =
        (double)divide_up((int64_t)(groups < 1e15 ? groups : 1e15), limits->compute_units) *
        (double)tile_cells(layout);
    double cycles =
        LAUNCH_CYCLES + rounds * BARRIER_CYCLES +
        cells * (SETUP_COST + rounds * (double)(reach->cost + 2 * reach->reads)) / LANES +
        cells * (double)(reach->state_bytes + reach->input_bytes) / BYTES_PER_CYCLE;
    return (cycles > QUEUE_CYCLES ? cycles : QUEUE_CYCLES) / rounds;
}

static double plain_cycles(const loop_reach *reach, const device_limits *limits)
{
    double cells = (double)shape_size(&reach->grid) / limits->compute_units;
    double memory = (double)(2 * reach->state_bytes + reach->input_bytes) / BYTES_PER_CYCLE;
    double work = (double)reach->cost / LANES;
    double cycles = LAUNCH_CYCLES + cells * (memory > work ? memory : work);
    return cycles > QUEUE_CYCLES ? cycles : QUEUE_CYCLES;
}

/* Steps through the tiles whose extents are powers of two. False after the last. */
static bool tile_advance(rounds_layout *layout)
{
    for (int axis = 0; axis < layout->reach.grid.rank; axis++) {
        bool spans = layout->tile[axis] >= layout->reach.grid.extents[axis];
        if (!spans && tile_cells(layout) < MOST_CELLS) {
            layout->tile[axis] *= 2;
            return true;
        }
        layout->tile[axis] = 1;
    }
    return false;
}

static bool tile_has_halo(const rounds_layout *layout)
{
    for (int axis = 0; axis < layout->reach.grid.rank; axis++)
        if (tile_interior(layout, axis) <
            least(layout->tile[axis], layout->reach.grid.extents[axis]))
            return true;
    return false;
}

static bool tile_is_shapely(const rounds_layout *layout)
{
    const lz_shape *grid = &layout->reach.grid;
    int last = grid->rank - 1;
    bool whole = true;
    for (int axis = 0; axis <= last; axis++)
        whole &= layout->tile[axis] >= grid->extents[axis];
    return whole || (tile_cells(layout) >= LEAST_CELLS &&
                     layout->tile[last] >= least(LEAST_ROW, grid->extents[last]));
}

static bool tiles_choose(rounds_layout *best, const device_limits *limits)
{
    rounds_layout tried = *best;
    double fewest = 0.85 * plain_cycles(&best->reach, limits);
    for (int axis = 0; axis < TILE_MAX_AXES; axis++)
        tried.tile[axis] = 1;
    while (tile_advance(&tried)) {
        tried.stride = 1;
        if (!tile_is_shapely(&tried) || !group_choose(&tried, limits))
            continue;
        bool has_halo = tile_has_halo(&tried);
        int64_t share = divide_up(shape_size(&tried.reach.grid), limits->compute_units);
        int64_t most =
            stride_within_limit(&tried.reach, limits, greatest(share, tile_cells(&tried)));
        for (tried.stride = has_halo ? 2 : most;
             tried.stride <= (has_halo ? least(most, MOST_STRIDE) : most); tried.stride++) {
            double cycles = tiled_cycles(&tried, limits);
            if (cycles > 0 && cycles < fewest) {
                fewest = cycles;
                *best = tried;
            }
        }
    }
    return best->local_size > 0;
}

bool rounds_choose(const ir_loop *loop, const device_limits *limits, rounds_layout *layout)
{
    *layout = (rounds_layout){.loop = *loop};
    const loop_reach *reach = &layout->reach;
    if (!loop_measure_reach(loop, &layout->reach))
        return false;
    if (!reach->is_pointwise)
        return limits->gpu_form && !reach->has_splices && reach->grid.rank <= TILE_MAX_AXES &&
               tiles_choose(layout, limits);
    layout->stride = stride_within_limit(
        reach, limits, divide_up(shape_size(&reach->grid), limits->compute_units));
    return true;
}
