/* Decides which entries are stored, and by which kernel. */
#include "jit/base/numbers.h"
#include "jit/plan/loops.h"
#include "jit/plan/position.h"
#include "jit/plan/products.h"

enum {
    REPEAT_BUDGET = 32,    /* work per element that is cheaper to repeat than to store and load */
    EXPANDED_BUDGET = 256, /* the cost up to which a value far larger than its inputs is redone */
    SAMPLE_RATIO = 8,      /* a demand for one element in this many, or fewer, is a sample */
    JOIN_WINDOW = 16 /* clusters to look through for a sibling, so that planning stays linear */
};

/* Whether the cluster has used `quarters` of a budget. */
static cut_reason cluster_fullness(const planner *p, const cluster *d, int64_t quarters)
{
    if (4 * d->argument_bytes > quarters * p->argument_budget)
        return CUT_ARGUMENTS;
    /* Pieces are straight code, which builds quickly, and a cut among them costs many arrays. */
    int64_t budget = d->join != 0 ? 3 * p->size_budget / 2 : p->size_budget;
    return 4 * d->size > quarters * budget ? CUT_KERNEL_SIZE : CUT_NONE;
}

/* ---- Whether to store ---- */

bool repeating_is_cheap(const entry *e, int64_t instances)
{
    if (instances <= 1 || entry_is_view(e))
        return true;
    if (e->reduced || e->dominates)
        return false;
    bool expanded = e->size / 4 >= e->footprint && e->cost <= EXPANDED_BUDGET;
    return expanded || (instances - 1) * e->cost <= REPEAT_BUDGET;
}

static cut_reason demand_obstacle(const planner *p, const entry *e, const demand *asked)
{
    cluster *d = p->clusters.items[asked->cluster];
    location place = demand_location(d, asked->value);
    if (d->loop != e->loop && !invariant_fuses(p, d, e, &place))
        return CUT_LOOP;
    if (e->in_rounds)
        return cluster_fullness(p, d, 4);
    if (e->joined && !join_spans_pieces(p, d, e, &place))
        return CUT_NONE;
    /* A view adds little, and its source may be much smaller than it is. */
    cut_reason full = cluster_fullness(p, d, entry_is_view(e) ? 5 : 4);
    if (full != CUT_NONE || e->kind == IR_RESHAPE)
        return full;
    return lower_obstacle(p, d, e, &place);
}

cut_reason entry_cut_reason(const planner *p, const entry *e)
{
    if (e->free || e->holed)
        return CUT_NONE;
    int64_t instances = 0, samples = 0;
    EACH_DEMAND(p, e, i)
    {
        const demand *asked = &p->demands.items[i];
        cut_reason reason = demand_obstacle(p, e, asked);
        if (reason != CUT_NONE)
            return reason;
        const cluster *d = p->clusters.items[asked->cluster];
        samples += cluster_count(d, cluster_value(d, asked->value)->axes) <= e->size / SAMPLE_RATIO;
        instances += demand_repeats(d, asked->value);
    }
    if (e->in_rounds)
        return CUT_NONE;
    /* A few elements beside the whole, such as the shift of a variance, are no second pass. */
    if (instances == 2 && samples == 1 && !e->reduced)
        return CUT_NONE;
    if (instances > 1)
        instances -= demands_excused(p, e, NO_ENTRY);
    return repeating_is_cheap(e, instances) ? CUT_NONE : CUT_RECOMPUTED;
}

/* ---- Where to store ---- */

uint32_t cluster_add(planner *p, uint32_t seed)
{
    cluster *d = cluster_create(p->clusters.count > 0 ? list_last(&p->clusters) : NULL);
    if (d && list_push(&p->clusters, d)) {
        d->seed = seed;
        d->loop = p->entries.items[seed].loop;
        return (uint32_t)p->clusters.count - 1;
    }
    cluster_destroy(d);
    p->failed = true;
    return NO_ENTRY;
}

/* Gives an empty cluster the axes of a shape. */
static location cluster_root(cluster *d, const lz_shape *shape)
{
    location place = {{0}};
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->extents[axis] > 1)
            place.at[axis] = position_of_axis(d, cluster_add_axis(d, 0, shape->extents[axis]));
    cluster_add_cover(d, &d->spaces[0].list);
    return place;
}

/* Whether the kernel passes through each element of the entry exactly once at this address. The
 * kernel's first loop `partitions` it, so that the address's axes become the outer ones. */
bool address_covers(const cluster *d, value_id address, int64_t size, bool partitions)
{
    const value *v = cluster_value(d, address);
    bool visited = partitions;
    for (int i = 0; i < d->cover_count; i++)
        visited |= axis_list_set(&d->covers[i]) == v->axes;
    int64_t stride = 1;
    for (uint32_t round = 0; visited && round < v->term_count; round++) {
        visited = false;
        for (uint32_t i = 0; i < v->term_count && !visited; i++) {
            const value *atom = cluster_value(d, cluster_terms(d, v)[i].value);
            visited =
                atom->kind == INSTRUCTION_AXIS && cluster_terms(d, v)[i].coefficient == stride;
            if (visited)
                stride *= d->extents[atom->number];
        }
    }
    return visited && v->number == 0 && stride == size;
}

static bool store_as_sibling(planner *p, uint32_t index, uint32_t cluster_id);

/* Stores the entry from the earliest kernel that needs it, where that computes it anyway. */
static bool store_where_demanded(planner *p, uint32_t index, uint32_t cluster_id)
{
    const entry *e = &p->entries.items[index];
    cluster *d = p->clusters.items[cluster_id];
    if (d->loop != e->loop)
        return false;
    int64_t instances = 0;
    value_id covering = 0, address = 0;
    bool partitions = d->space_count == 1 && e->kind == IR_REDUCE &&
                      p->entries.items[e->operands[0]].size > e->size;
    EACH_DEMAND(p, e, i)
    {
        const demand *asked = &p->demands.items[i];
        if (asked->cluster != cluster_id)
            continue;
        if (demand_obstacle(p, e, asked) != CUT_NONE)
            return false;
        instances++;
        location place = demand_location(d, asked->value);
        value_id candidate = location_address(d, &e->shape, &place);
        if (address_covers(d, candidate, e->size, partitions)) {
            covering = asked->value;
            address = candidate;
        }
    }
    instances -= demands_excused(p, e, cluster_id);
    /* A kernel that needs only the entry's borders can compute the rest beside its own work, as it
     * can all of a cheap update. One that needs it piece by piece can store it so. */
    if (covering == 0)
        return (instances <= (join_for_sibling(p, d, e) != 0) ||
                (e->kind == IR_UPDATE && repeating_is_cheap(e, instances + 1))) &&
               store_as_sibling(p, index, cluster_id);
    if (!repeating_is_cheap(e, instances))
        return false;
    cluster_store(d, index, e->dtype, address, covering);
    return true;
}

/* The entry's location as the kernel passes through a cover, if that suits the entry's shape. */
static bool cover_location(cluster *d, const axis_list *cover, const entry *e, location *place)
{
    if (cluster_count(d, axis_list_set(cover)) != e->size)
        return false;
    lz_shape shape = {.rank = cover->count};
    int rank = 0;
    bool same = true;
    for (int axis = 0; axis < e->shape.rank; axis++) {
        if (e->shape.extents[axis] > 1) {
            same &= rank < cover->count && d->extents[cover->axes[rank]] == e->shape.extents[axis];
            rank++;
        }
    }
    /* A flat array goes with any shape of its size at no cost; two other shapes would divide. */
    if (!same && rank > 1)
        return false;
    location own = {{0}};
    for (int i = 0; i < cover->count; i++) {
        shape.extents[i] = d->extents[cover->axes[i]];
        own.at[i] = position_of_axis(d, cover->axes[i]);
    }
    *place = location_reshape(d, &shape, &own, &e->shape);
    return true;
}

static void store_at(planner *p, uint32_t index, uint32_t cluster_id, const location *place)
{
    const entry *e = &p->entries.items[index];
    cluster *d = p->clusters.items[cluster_id];
    value_id address = location_address(d, &e->shape, place);
    cluster_store(d, index, e->dtype, address, lower_demand(p, cluster_id, index, place));
}

/* Stores the entry from a kernel that does not need it, but walks the same shape. */
static bool store_as_sibling(planner *p, uint32_t index, uint32_t cluster_id)
{
    const entry *e = &p->entries.items[index];
    cluster *d = p->clusters.items[cluster_id];
    if (d->opaque != NO_ENTRY || d->updated != NO_ENTRY || d->loop != e->loop || d->rounds ||
        d->tiling || cluster_fullness(p, d, 3) != CUT_NONE)
        return false;
    if (entry_is_partial(e)) {
        if (!lower_partial_fits(p, d, e))
            return false;
        lower_partial(p, cluster_id, index);
        return true;
    }
    uint32_t join = join_for_sibling(p, d, e);
    if (join != 0) {
        pieces_store(p, cluster_id, index, join);
        return true;
    }
    for (int i = 0; i < d->cover_count; i++) {
        location place;
        /* Inside a loop, a reduction of the entry's own would have to nest. */
        bool nests = e->reduced && !entry_has_loop(e) && i > 0 &&
                     axis_list_set(&d->covers[i]) != cluster_path(d, 0);
        if (!nests && cover_location(d, &d->covers[i], e, &place) &&
            lower_obstacle(p, d, e, &place) == CUT_NONE) {
            store_at(p, index, cluster_id, &place);
            return true;
        }
    }
    return false;
}

void entry_require(planner *p, uint32_t index, uint32_t earliest_cluster)
{
    entry *e = &p->entries.items[index];
    e->stored = e->required = true;
    e->earliest_cluster = (uint32_t)greatest(e->earliest_cluster, earliest_cluster);
}

static void store_in_place(planner *p, uint32_t index, uint32_t cluster_id)
{
    const entry *e = &p->entries.items[index];
    const lz_shape *shape = &p->entries.items[e->operands[1]].shape;
    cluster *d = p->clusters.items[cluster_id];
    location own = cluster_root(d, shape);
    location target = e->kind == IR_SPLICE
                          ? window_move(p, cluster_id, e, &own, 1)
                          : location_map(d, shape, &own, &e->shape, e->instruction->as.map);
    value_id address = location_address(d, &e->shape, &target);
    cluster_store(d, index, e->dtype, address, lower_demand(p, cluster_id, e->operands[1], &own));
    entry_require(p, e->operands[0], cluster_id + 1);
    /* Storing the new value from this kernel would leave it reading what it overwrites. */
    for (int i = 1; i < e->operand_count; i++)
        if (p->entries.items[e->operands[i]].stored)
            entry_require(p, e->operands[i], cluster_id + 1);
}

static uint32_t store_alone(planner *p, uint32_t index, cut_reason apart)
{
    const entry *e = &p->entries.items[index];
    uint32_t cluster_id = cluster_add(p, index);
    if (cluster_id == NO_ENTRY)
        return cluster_id;
    cluster *d = p->clusters.items[cluster_id];
    d->apart = (uint8_t)(cluster_id > 0 ? apart : CUT_NONE);
    if (e->in_place)
        d->updated = index;
    if (e->is_filled || e->kind == IR_TABLE) {
        d->opaque = index;
    } else if (e->kind == IR_KERNEL || e->kind == IR_EMPTY) {
        d->opaque = index;
        for (int i = lower_frame(p, cluster_id, index); i < e->operand_count; i++)
            entry_require(p, e->operands[i], cluster_id + 1);
    } else if (e->in_place) {
        store_in_place(p, index, cluster_id);
    } else if (entry_is_partial(e)) {
        lower_partial(p, cluster_id, index);
    } else if (join_is_walked(p, e->join)) {
        lz_shape piece = join_piece_shape(p, e->join);
        cluster_root(d, &piece);
        pieces_store(p, cluster_id, index, e->join);
    } else {
        location place = cluster_root(d, &e->shape);
        store_at(p, index, cluster_id, &place);
    }
    return cluster_id;
}

/* Why the cluster was no sibling for the entry. */
static cut_reason sibling_obstacle(const planner *p, const cluster *d, const entry *e)
{
    if (d->loop != e->loop || cluster_marks_loop(p, d))
        return CUT_LOOP;
    if (d->opaque != NO_ENTRY || d->updated != NO_ENTRY)
        return CUT_OPAQUE;
    if (d->tiling || e->dominates)
        return CUT_PRODUCT;
    bool as_large = false;
    for (int i = 0; i < d->cover_count; i++)
        as_large |= cluster_count(d, axis_list_set(&d->covers[i])) == e->size;
    cut_reason full = cluster_fullness(p, d, 3);
    return !as_large ? CUT_SHAPES : full != CUT_NONE ? full : e->reduced ? CUT_LOOPS : CUT_SHAPES;
}

/* Why the entry needs a cluster of its own. Those from `first_free` on would have run in time. */
static cut_reason entry_apart_reason(const planner *p, const entry *e, uint32_t first_free,
                                     bool demanded)
{
    uint32_t count = (uint32_t)p->clusters.count;
    if (entry_is_partial(e) || entry_is_cut(e))
        return entry_is_partial(e) ? CUT_SPLIT : CUT_KERNEL_SIZE;
    cut_reason reason = entry_cut_reason(p, e);
    if (reason != CUT_NONE || demanded)
        return reason != CUT_NONE ? reason : e->instruction ? CUT_PARTLY_READ : CUT_SPLIT;
    if (e->cut != CUT_NONE)
        return e->cut;
    reason = CUT_OPAQUE;
    for (uint32_t cluster_id = count;
         cluster_id-- > first_free && count - cluster_id <= JOIN_WINDOW;) {
        cut_reason own = sibling_obstacle(p, p->clusters.items[cluster_id], e);
        if (reason == CUT_OPAQUE || (reason == CUT_SHAPES && own != CUT_OPAQUE))
            reason = own;
    }
    return reason;
}

/* Its outputs come just after it, so every cluster that loads them has been made, and
 * runs later. */
static void launch_cluster_add(planner *p, uint32_t index)
{
    const entry *e = &p->entries.items[index];
    uint32_t cluster_id = cluster_add(p, index), operands[MAX_LISTED_OPERANDS];
    if (cluster_id == NO_ENTRY)
        return;
    p->clusters.items[cluster_id]->opaque = index;
    int count = entry_operands(&p->entries, e, operands);
    for (int i = 0; i < count; i++)
        if (!launch_passes_number(e->instruction->as.launch, (size_t)i))
            entry_require(p, operands[i], cluster_id + 1);
}

/* Returns the cluster that stores the entry. */
static uint32_t entry_store(planner *p, uint32_t index)
{
    const entry *e = &p->entries.items[index];
    if (e->kind == IR_KERNEL || e->kind == IR_EMPTY || e->in_place || e->is_filled ||
        e->kind == IR_TABLE)
        return store_alone(p, index, CUT_OPAQUE);
    uint32_t first_free = e->earliest_cluster, demander = NO_ENTRY;
    EACH_DEMAND(p, e, i)
    {
        if (!e->free && p->demands.items[i].cluster >= first_free) {
            demander = p->demands.items[i].cluster;
            first_free = demander + 1;
        }
    }
    if (demander != NO_ENTRY && !entry_is_partial(e) && !entry_is_cut(e) &&
        store_where_demanded(p, index, demander))
        return demander;
    uint32_t count = (uint32_t)p->clusters.count;
    for (uint32_t cluster_id = count;
         cluster_id-- > first_free && count - cluster_id <= JOIN_WINDOW;)
        if (store_as_sibling(p, index, cluster_id))
            return cluster_id;
    return store_alone(p, index, entry_apart_reason(p, e, first_free, demander != NO_ENTRY));
}

/* ---- The pass ---- */

static void cut_note(planner *p, uint32_t index, cut_reason reason)
{
    const entry *e = &p->entries.items[index];
    bool unused = e->kind == IR_OUTPUT && e->instruction->kind == IR_LAUNCH;
    if (e->wanted || unused)
        return;
    if (entry_is_cut(e))
        reason = CUT_KERNEL_SIZE;
    if (reason == CUT_NONE)
        reason = e->cut != CUT_NONE ? e->cut : e->instruction ? CUT_OPAQUE : CUT_SPLIT;
    p->failed |=
        !list_push(&p->cuts, (plan_cut){e->instruction ? e->position : PLAN_NONE, index, reason});
}

void entry_fuse(planner *p, uint32_t index)
{
    entry *e = &p->entries.items[index];
    if (entry_is_overwritten(p, e)) {
        e->stored = e->wanted = false;
        return;
    }
    cut_reason reason = e->stored ? CUT_NONE : entry_cut_reason(p, e);
    e->stored |= reason != CUT_NONE;
    if (e->in_rounds && e->stored && e->kind != IR_CARRIED)
        loop_refuse(p, e);
    uint32_t storer = NO_ENTRY;
    /* A stored reshape is its operand's buffer under another shape. */
    bool aliased = e->stored && e->kind == IR_RESHAPE;
    if (aliased) {
        e->home = e->operands[0];
        entry_require(p, e->home, e->earliest_cluster);
        p->entries.items[e->home].cut = reason != CUT_NONE ? (uint8_t)reason : e->cut;
    } else if (e->stored && !entry_is_given(e)) {
        cut_note(p, index, reason);
        storer = e->kind == IR_OUTPUT ? NO_ENTRY : entry_store(p, index);
    } else if (e->kind == IR_LAUNCH) {
        launch_cluster_add(p, index);
    } else if (e->kind == IR_LOOP) {
        loop_end_fuse(p, index);
    }
    if (e->kind == IR_COUNTER)
        loop_start_fuse(p, index);
    bool loaded = entry_is_given(e) || (e->stored && !e->free && !aliased);
    EACH_DEMAND(p, e, i)
    {
        demand asked = p->demands.items[i];
        if (loaded && asked.cluster != storer)
            lower_load(p, asked.cluster, index, asked.value);
        else
            lower_compute(p, asked.cluster, index, asked.value);
        p->failed |= p->clusters.items[asked.cluster]->failed;
    }
}

void planner_fuse(planner *p)
{
    results_link(p);
    for (uint32_t index = (uint32_t)p->entries.count; index-- > 0 && !p->failed;) {
        const entry *e = &p->entries.items[index];
        (e->follows_result || e->next_result > 0 ? results_fuse : entry_fuse)(p, index);
    }
    for (size_t i = 0; i < p->clusters.count; i++)
        p->failed |= p->clusters.items[i]->failed;
}
