#include "jit/plan/schedule.h"

#include "jit/base/numbers.h"
#include "jit/ops/table.h"

enum {
    WARP = 32,
    GROUP = 256,
    SHORT_LOOP = 16,    /* the longest loop whose length is written into the kernel */
    UNROLL_COST = 1024, /* the most work that unrolling may copy */
    ITEM_WORK = 32768   /* the least work that is worth a work-item of its own on a CPU */
};

/* Below this, 32-bit indices have room for the steps and lanes that run past an end. */
#define NARROW_LIMIT (INT32_MAX - (1 << 20))

/* What the kernel does inside one space, its inner loops included. */
typedef struct space_profile {
    int64_t cost;
    bool scans, sums, nests, repeats;
    int first_stage; /* plus one */
} space_profile;

typedef struct scheduler {
    draft *d;
    const device_limits *limits;
    schedule *out;
    space_profile profiles[KERNEL_MAX_SPACES];
    int64_t longest; /* of the loops directly inside space 0 */
    bool scans;
} scheduler;

#define EACH_VALUE(d, v)                                                                           \
    for (const value_id *id_ = (d)->order.items; id_ < (d)->order.items + (d)->order.count; id_++) \
        for (const value *v = draft_value(d, *id_); v; (v) = NULL)

static bool value_is_access(const value *v)
{
    return v->kind == INSTRUCTION_LOAD || v->kind == INSTRUCTION_STORE;
}

static const value *access_address(const draft *d, const value *access)
{
    return draft_value(d, access->operands[0]);
}

static double access_bytes(const draft *d, const value *access)
{
    return (double)draft_count(d, access_address(d, access)->axes) *
           (double)lz_dtype_size(access->dtype);
}

static int last_axis(const draft *d, int space)
{
    return d->spaces[space].list.axes[d->spaces[space].list.count - 1];
}

static axis_set last_axis_set(const draft *d, int space)
{
    return draft_plain_axes(d, space) > 0 ? (axis_set)1 << last_axis(d, space) : 0;
}

static int64_t last_extent(const draft *d, int space)
{
    return draft_count(d, last_axis_set(d, space));
}

static int64_t space_length(const draft *d, int space)
{
    return draft_count(d, axis_list_set(&d->spaces[space].list));
}

static int top_loop(const draft *d, int space)
{
    while (d->spaces[space].depth > 1)
        space = d->spaces[space].parent;
    return space;
}

int64_t sum_stride(const draft *d, const value *position, axis_set axes)
{
    int64_t stride = 0;
    for (uint32_t i = 0; i < position->term_count; i++) {
        const term *t = &draft_terms(d, position)[i];
        const value *atom = draft_value(d, t->value);
        if (atom->axes & axes && atom->kind != INSTRUCTION_AXIS)
            return 0;
        if (atom->axes & axes)
            stride = t->coefficient;
    }
    return stride;
}

bool address_is_aligned(const draft *d, const value *address, axis_set axes, int width)
{
    bool aligned = sum_stride(d, address, axes) == 1 && address->number % width == 0;
    for (uint32_t i = 0; i < address->term_count; i++) {
        const term *t = &draft_terms(d, address)[i];
        aligned &= (draft_value(d, t->value)->axes & axes) != 0 || t->coefficient % width == 0;
    }
    return aligned;
}

/* Whether neighbours on the axes are mostly neighbours in memory. */
static bool address_runs_along(const draft *d, const value *address, axis_set axes)
{
    for (uint32_t i = 0; i < address->term_count; i++) {
        const term *t = &draft_terms(d, address)[i];
        const value *atom = draft_value(d, t->value);
        if (atom->axes & axes && !atom->scattered && t->coefficient >= -4 && t->coefficient <= 4)
            return true;
    }
    return false;
}

/* ---- What the kernel does ---- */

static void scheduler_profile(scheduler *s)
{
    const draft *d = s->d;
    EACH_VALUE(d, v)
    {
        bool reduces = v->kind == INSTRUCTION_REDUCE;
        space_profile *profile = &s->profiles[reduces ? v->number : draft_space_of(d, v->axes)];
        profile->cost += v->kind == INSTRUCTION_APPLY ? op_table[v->op].cost : 1;
        profile->scans |= v->kind == INSTRUCTION_SCAN;
        s->scans |= v->kind == INSTRUCTION_SCAN;
        if (reduces && (v->op == COMBINE_SUM || v->op == COMBINE_MOMENTS))
            profile->sums |= dtype_is_inexact(draft_value(d, v->operands[0])->dtype);
        if (reduces || v->kind == INSTRUCTION_STORE) {
            int stage = v->stage + !reduces;
            profile->repeats |= profile->first_stage != 0 && profile->first_stage != stage;
            profile->first_stage = stage;
        }
    }
    for (int space = d->space_count - 1; space > 0; space--) {
        space_profile *parent = &s->profiles[d->spaces[space].parent];
        int64_t length =
            least(space_length(d, space) / greatest(1, space == 1 ? d->parts : 1), 1 << 20);
        parent->cost = least(parent->cost + s->profiles[space].cost * length, (int64_t)1 << 40);
        parent->nests = true;
        if (d->spaces[space].depth == 1)
            s->longest = greatest(s->longest, length);
    }
}

static int width_choose(const scheduler *s)
{
    int64_t stored = 1, computed = 1;
    bool complex = false;
    EACH_VALUE(s->d, v)
    {
        int64_t size = (int64_t)lz_dtype_size(v->dtype);
        complex |= dtype_is_complex(v->dtype);
        if (value_is_access(v) && access_address(s->d, v)->axes != 0 &&
            !(s->d->partial && v->kind == INSTRUCTION_STORE))
            stored = greatest(stored, size);
        if (dtype_is_inexact(v->dtype) || s->limits->gpu_form)
            computed = greatest(computed, (int64_t)lz_dtype_size(dtype_computed(v->dtype)));
    }
    int64_t bytes = s->limits->vector_bytes;
    int64_t width = s->limits->gpu_form ? least(bytes / stored, greatest(32 / computed, 2))
                                        : bytes / greatest(stored, computed);
    return (int)greatest(1, least(width, complex ? 8 : 16));
}

/* Whether vectors go along the loops (rows), or else across them (columns). */
static bool vectors_go_in_loops(const scheduler *s)
{
    const draft *d = s->d;
    if (d->space_count == 1 || draft_plain_axes(d, 0) == 0)
        return d->space_count > 1;
    double along = 0, across = 0;
    EACH_VALUE(d, v)
    {
        int loop =
            value_is_access(v) ? top_loop(d, draft_space_of(d, access_address(d, v)->axes)) : 0;
        if (loop == 0)
            continue;
        /* A short stride is a fair way to walk only if there is no better. */
        axis_set inner = last_axis_set(d, loop), outer = last_axis_set(d, 0);
        const value *address = access_address(d, v);
        bool runs_across =
            address_runs_along(d, address, outer) && sum_stride(d, address, inner) != 1;
        if (runs_across)
            across += access_bytes(d, v);
        else if (address_runs_along(d, address, inner))
            along += access_bytes(d, v);
    }
    int64_t width = s->out->width, breadth = draft_count(d, draft_path(d, 0));
    if (s->limits->gpu_form)
        return along > across || (s->scans && breadth < WARP) || (across == 0 && breadth < width);
    if (s->longest < width)
        return breadth < s->longest;
    return along > across || 2 * breadth <= width;
}

/* ---- Vectors ---- */

/* A GPU loads whole vectors only when they are aligned. Otherwise each lane is a load of its own,
 * and those are faster when neighbouring work-items, not lanes, read neighbouring elements. */
static bool space_is_mostly_aligned(const scheduler *s, int space)
{
    const draft *d = s->d;
    axis_set axis = last_axis_set(d, space);
    double aligned = 0, unaligned = 0;
    EACH_VALUE(d, v)
    {
        if (!value_is_access(v) || !(access_address(d, v)->axes & axis))
            continue;
        if (address_is_aligned(d, access_address(d, v), axis, s->out->width))
            aligned += access_bytes(d, v);
        else if (address_runs_along(d, access_address(d, v), axis))
            unaligned += access_bytes(d, v);
    }
    return 2 * unaligned <= aligned;
}

/* The outer axis along which a large array is contiguous when it is not so along the last, or -1.
 */
static int tile_axis_choose(const scheduler *s)
{
    const draft *d = s->d;
    const axis_list *list = &d->spaces[0].list;
    axis_set last = last_axis_set(d, 0);
    if (d->space_count > 1 || last_extent(d, 0) < TILE_ROWS)
        return -1;
    EACH_VALUE(d, v)
    {
        if (!value_is_access(v) || !(access_address(d, v)->axes & last) ||
            address_runs_along(d, access_address(d, v), last))
            continue;
        for (int i = 0; i + 1 < list->count; i++)
            if (d->extents[list->axes[i]] >= TILE_ROWS &&
                address_runs_along(d, access_address(d, v), (axis_set)1 << list->axes[i]))
                return i;
    }
    return -1;
}

static void space_vectorise(scheduler *s, int space)
{
    draft *d = s->d;
    int width = s->out->width;
    if (width == 1 || draft_plain_axes(d, space) == 0)
        return;
    /* A short last axis would leave many lanes idle. */
    int64_t enough = s->limits->gpu_form ? 8 * WARP : 4 * width;
    while (draft_plain_axes(d, space) > 1 && last_extent(d, space) < enough &&
           last_extent(d, space) % width != 0 && !d->failed)
        draft_merge_last(d, space);
    kernel_space *form = &s->out->spaces[space].form;
    form->vector = true;
    s->out->vector_axes |= last_axis_set(d, space);
    /* A flat array always has a tail, so that every length shares one program. */
    bool flat =
        draft_plain_axes(d, 0) + (space > 0 ? draft_plain_axes(d, space) : d->space_count - 1) == 1;
    form->exact = !flat && last_extent(d, space) % width == 0;
}

static void space_spread(scheduler *s, int space, int neighbours)
{
    kernel_space *form = &s->out->spaces[space].form;
    int64_t spread = least(neighbours, WARP), block = spread * s->out->width;
    bool fills =
        last_extent(s->d, space) >= 2 * block || (draft_plain_axes(s->d, space) == 1 && space > 0);
    if (s->limits->gpu_form && form->vector && !s->profiles[space].scans && fills &&
        form->tile_axis == 0 && s->d->chunk % block == 0 && !space_is_mostly_aligned(s, space)) {
        form->spread = (uint8_t)spread;
        form->exact &= spread == 1;
    }
}

static void space_count_steps(scheduler *s, int space)
{
    const draft *d = s->d;
    const axis_list *list = &d->spaces[space].list;
    space_schedule *out = &s->out->spaces[space];
    int64_t spread = out->form.spread, lanes = out->form.vector ? s->out->width : 1;
    out->steps = 1;
    for (int i = 0; i < list->count; i++) {
        int64_t count = d->extents[list->axes[i]];
        if (i == list->count - 1)
            count = divide_up(count, lanes * spread) * spread;
        if (out->form.tile_axis > 0 && i == list->count - 1)
            count = divide_up(count, TILE_STEPS);
        else if (out->form.tile_axis == i + 1)
            count = divide_up(count, TILE_ROWS);
        out->counts[i] = count;
        out->steps *= count;
    }
    if (out->form.tile_axis > 0)
        out->steps *= (int64_t)TILE_ROWS * TILE_STEPS;
    out->span = out->steps;
    if (space == 1 && d->parts > 0)
        out->span =
            d->chunk > 0 ? d->chunk / lanes : round_up(divide_up(out->steps, d->parts), spread);
}

/* ---- Teams ---- */

static int largest_team(const scheduler *s)
{
    return (int)least(power_above(s->limits->max_local_size + 1) / 2, 1024);
}

/* A team for rows. One that reads a row more than once tries to hold it in registers. */
static int row_team_choose(const scheduler *s)
{
    int64_t steps = 1;
    bool repeats = false;
    for (int space = 1; space < s->d->space_count; space++) {
        if (s->d->spaces[space].depth == 1) {
            steps = greatest(steps, s->out->spaces[space].span);
            repeats |= s->profiles[space].repeats;
        }
    }
    int64_t team = steps <= 2 ? 1 : steps <= 8 ? 4 : steps <= 32 ? 8 : WARP;
    if (repeats && steps > 4 * WARP)
        team = power_above(divide_up(steps, 4));
    else if (steps >= 1024 ||
             (steps > 4 * WARP && s->out->spaces[0].steps < 8 * (int64_t)s->limits->compute_units))
        team = GROUP;
    return (int)least(team, largest_team(s));
}

/* A team for columns, if they are too few to fill the device by themselves. */
static int column_team_choose(const scheduler *s)
{
    const space_schedule *outer = &s->out->spaces[0];
    int64_t group = least(GROUP, largest_team(s));
    if (s->scans || s->longest <= 2 * SHORT_LOOP ||
        outer->steps >= 2048 * (int64_t)s->limits->compute_units)
        return 1;
    int64_t across = outer->steps / greatest(s->d->parts, 1);
    return (int)greatest(1, group / (across == 1 ? 1 : across <= 8 ? 4 : WARP));
}

static void loop_shape(scheduler *s, int space)
{
    const draft *d = s->d;
    const space_profile *profile = &s->profiles[space];
    space_schedule *out = &s->out->spaces[space];
    kernel_space *form = &out->form;
    bool top = d->spaces[space].depth == 1, split = top && d->parts > 0;
    int64_t team = top ? s->out->team : 1, own_steps = divide_up(out->span, team);
    out->literal = team == 1 && !split && !form->vector && d->spaces[space].list.count == 1 &&
                   out->steps <= SHORT_LOOP && profile->cost * out->steps <= UNROLL_COST;
    if (s->limits->gpu_form && top && !out->literal && !profile->nests) {
        int64_t most = profile->cost * s->out->width * 4 <= UNROLL_COST ? 4 : 1;
        if (profile->repeats && form->vector && own_steps <= 8)
            most = 8;
        form->unroll = (uint8_t)least(most, power_above(own_steps));
        form->single = own_steps <= form->unroll;
        form->resident = profile->repeats && form->single;
    } else if (top && form->vector) {
        form->resident = !s->limits->gpu_form && profile->repeats && !split && !profile->nests &&
                         out->steps <= RESIDENT_STEPS;
    }
    if (profile->sums && own_steps > BLOCK_STEPS)
        form->levels =
            s->limits->gpu_form && own_steps <= (int64_t)BLOCK_STEPS * BLOCK_STEPS ? 2 : 4;
}

static void groups_choose(scheduler *s)
{
    schedule *out = s->out;
    space_schedule *outer = &out->spaces[0];
    if (s->limits->gpu_form) {
        out->local_size = (int)greatest(out->team, least(GROUP, largest_team(s)));
        out->groups = divide_up(outer->steps, out->local_size / out->team);
        return;
    }
    /* Each work-item takes one contiguous run of steps, and there are a few for each core. */
    int64_t work = (s->profiles[0].cost + 1) * (outer->form.vector ? out->width : 1);
    outer->span = greatest(divide_up(ITEM_WORK, work),
                           divide_up(outer->steps, 16 * (int64_t)s->limits->compute_units));
    out->local_size = 1;
    out->groups = divide_up(outer->steps, outer->span);
}

/* ---- Index width and streaming ---- */

static double value_magnitude(const value *v)
{
    return (double)greatest(v->high, -v->low);
}

static bool indices_are_wide(const scheduler *s)
{
    const draft *d = s->d;
    for (int space = 0; space < d->space_count; space++)
        if (space_length(d, space) > NARROW_LIMIT ||
            s->out->spaces[space].steps + s->out->spaces[space].span > NARROW_LIMIT)
            return true;
    EACH_VALUE(d, v)
    {
        if (v->kind != INSTRUCTION_SUM && v->kind != INSTRUCTION_QUOTIENT)
            continue;
        double reach = v->number < 0 ? -(double)v->number : (double)v->number;
        for (uint32_t i = 0; i < v->term_count; i++) {
            double coefficient = (double)draft_terms(d, v)[i].coefficient;
            reach += (coefficient < 0 ? -coefficient : coefficient) *
                     value_magnitude(draft_value(d, draft_terms(d, v)[i].value));
        }
        if (reach > NARROW_LIMIT)
            return true;
    }
    return false;
}

/* Results bypass a CPU's cache once the kernel's arrays would push them out of it anyway. */
static bool stores_should_stream(const scheduler *s)
{
    double bytes = 0;
    EACH_VALUE(s->d, v)
    {
        if (value_is_access(v))
            bytes += access_bytes(s->d, v);
    }
    return !s->limits->gpu_form && !s->d->partial &&
           bytes > (double)greatest(least(s->limits->cache_bytes, 32 << 20), 8 << 20);
}

void schedule_choose(draft *d, const device_limits *limits, schedule *chosen)
{
    *chosen = (schedule){.team = 1};
    scheduler s = {.d = d, .limits = limits, .out = chosen};
    draft_order(d);
    draft_merge_axes(d);
    if (d->failed)
        return;
    scheduler_profile(&s);
    chosen->width = width_choose(&s);
    bool rows = vectors_go_in_loops(&s);
    for (int space = 0; space < d->space_count; space++) {
        kernel_space *form = &chosen->spaces[space].form;
        form->spread = form->unroll = form->levels = 1;
        if (d->spaces[space].depth == rows)
            space_vectorise(&s, space);
        if (space == 0 && form->vector)
            form->tile_axis = (uint8_t)(tile_axis_choose(&s) + 1);
        space_count_steps(&s, space);
    }
    if (limits->gpu_form && d->space_count > 1)
        chosen->team = rows ? row_team_choose(&s) : column_team_choose(&s);
    int across = (int)greatest(1, least(GROUP, largest_team(&s)) / chosen->team);
    for (int space = 0; space < d->space_count; space++) {
        space_spread(&s, space, rows ? chosen->team : across);
        space_count_steps(&s, space);
        if (space > 0)
            loop_shape(&s, space);
    }
    chosen->rows = rows;
    groups_choose(&s);
    chosen->wide = indices_are_wide(&s);
    chosen->streaming = stores_should_stream(&s);
}
