/* Lowers an update that is not written in place: a choice between its new value and its base.
 *
 * A new value that reads the base, as in p[0] = -p[1], would double the demands with each update of
 * a chain. Inside the region the base's own element is not needed, so one demand at a selected
 * position serves both. */
#include "jit/plan/planner.h"
#include "jit/plan/position.h"

enum {
    PATH_LENGTH = 6
};

/* Entries from a new value down to a view of the base, each an operand of the one before. */
typedef struct read_path {
    int count;
    uint32_t entries[PATH_LENGTH];
} read_path;

/* NOLINTNEXTLINE(misc-no-recursion): at most PATH_LENGTH deep */
static bool path_find(const planner *p, uint32_t index, uint32_t base, bool applies,
                      read_path *path)
{
    const entry *e = &p->entries.items[index];
    if (index <= base)
        return index == base;
    bool private_work = applies && e->kind == IR_APPLY && e->consumers == 1 && !e->stored;
    if (path->count == PATH_LENGTH || !(entry_is_view(e) || private_work))
        return false;
    path->entries[path->count++] = index;
    for (int i = 0; i < e->operand_count; i++)
        if (path_find(p, e->operands[i], base, applies, path))
            return true;
    path->count--;
    return false;
}

/* Where the region is, for one location of the base. */
typedef struct region_test {
    location nearest; /* in the new value */
    value_id inside;  /* 0 if it always is */
} region_test;

static bool region_is_missed(const cluster *d, const entry *e, const location *place)
{
    for (int target = 0; target < e->shape.rank; target++) {
        const value *position = cluster_value(d, place->at[target]);
        place_range region = region_span(e->instruction, target);
        if (position->high < region.low || position->low > region.high)
            return true;
    }
    return false;
}

/* A location is inside if it is the very place of the nearest element of the new value. */
static region_test region_test_of(cluster *d, const entry *e, const lz_shape *shape,
                                  const location *place)
{
    const index_map *region = e->instruction->as.map;
    region_test test = {{{0}}, 0};
    for (int target = 0; target < e->shape.rank; target++) {
        sum miss = sum_of(-region->offset[target]);
        sum_add(d, &miss, place->at[target], 1);
        for (int axis = 0; axis < shape->rank; axis++) {
            if (!(region->moves[axis] >> target & 1) || shape->extents[axis] == 1)
                continue;
            int64_t step = region->step[axis];
            value_id along = position_affine(d, sum_finish(d, &miss), step < 0 ? -1 : 1, 0);
            along = position_quotient(d, along, step < 0 ? -step : step);
            test.nearest.at[axis] = position_bound(d, along, shape->extents[axis], BOUNDARY_EDGE);
            sum_add(d, &miss, test.nearest.at[axis], -step);
        }
        value_id distance = sum_finish(d, &miss);
        if (distance == 0)
            continue;
        size_t known = d->values.count;
        value_id hit = cluster_apply(d, OP_EQUAL, LZ_BOOL, 2, (value_id[]){distance, 0});
        test.inside = test.inside == 0 ? hit
                                       : cluster_apply(d, OP_LOGICAL_AND, LZ_BOOL, 2,
                                                       (value_id[]){test.inside, hit});
        if (d->values.count > known) {
            d->size += 3;
            d->argument_bytes += 8;
        }
    }
    return test;
}

/* A demand that only elements inside the update's region use. */
static value_id region_demand(planner *p, uint32_t cluster_id, const entry *e, uint32_t index,
                              const location *place)
{
    cluster *d = p->clusters.items[cluster_id];
    bool rare = d->rare;
    d->rare |= e->border;
    value_id demanded = lower_demand(p, cluster_id, index, place);
    d->rare = rare;
    return demanded;
}

/* The base at `read` inside the region, and at `place` outside it. */
static value_id base_demand(planner *p, uint32_t cluster_id, const entry *e,
                            const region_test *test, location read, const location *place)
{
    cluster *d = p->clusters.items[cluster_id];
    location written = location_map(d, &operand_of(p, e, 1)->shape, &test->nearest, &e->shape,
                                    e->instruction->as.map);
    for (int axis = 0; axis < e->shape.rank; axis++)
        read.at[axis] =
            read.at[axis] == written.at[axis]
                ? place->at[axis]
                : position_select(d, test->inside, read.at[axis], place->at[axis], e->border);
    return lower_demand(p, cluster_id, e->operands[0], &read);
}

/* Computes the path here, since its values are right only inside the region and so cannot meet the
 * demands of others. */
static value_id path_lower(planner *p, uint32_t cluster_id, const entry *e, const read_path *path,
                           const region_test *test, const location *place)
{
    cluster *d = p->clusters.items[cluster_id];
    location places[PATH_LENGTH + 1] = {test->nearest};
    for (int i = 0; i < path->count; i++) {
        uint32_t below = i + 1 < path->count ? path->entries[i + 1] : e->operands[0];
        places[i + 1] = operand_location(d, &p->entries.items[path->entries[i]], &places[i],
                                         &p->entries.items[below].shape);
    }
    value_id base = base_demand(p, cluster_id, e, test, places[path->count], place), made = base;
    uint32_t below = e->operands[0];
    for (int i = path->count; i-- > 0; below = path->entries[i]) {
        const entry *step = &p->entries.items[path->entries[i]];
        lower_note_folded(p, cluster_id, path->entries[i], &places[i]);
        if (entry_is_view(step))
            continue;
        value_id operands[ENTRY_MAX_OPERANDS];
        for (int k = 0; k < step->operand_count; k++) {
            location own = operand_location(d, step, &places[i], &operand_of(p, step, k)->shape);
            operands[k] = step->operands[k] == below
                              ? made
                              : region_demand(p, cluster_id, e, step->operands[k], &own);
        }
        made = lower_apply(d, step, operands);
    }
    return made == base
               ? base
               : cluster_apply(d, OP_WHERE, e->dtype, 3, (value_id[]){test->inside, made, base});
}

value_id update_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    cluster *d = p->clusters.items[cluster_id];
    const entry *base = operand_of(p, e, 0), *part = operand_of(p, e, 1);
    if (region_is_missed(d, e, place))
        return lower_demand(p, cluster_id, e->operands[0], place);
    region_test test = region_test_of(d, e, &part->shape, place);
    if (test.inside == 0 || (e->joined && base->kind == IR_EMPTY))
        return lower_demand(p, cluster_id, e->operands[1], &test.nearest);
    /* A second load is cheaper than a selected position, and a sweep reads its base many times. */
    read_path path = {0};
    if (!base->stored && !base->free &&
        path_find(p, e->operands[1], e->operands[0], part->size <= e->size / 2, &path))
        return path_lower(p, cluster_id, e, &path, &test, place);
    value_id choices[] = {test.inside,
                          region_demand(p, cluster_id, e, e->operands[1], &test.nearest), 0};
    choices[2] = lower_demand(p, cluster_id, e->operands[0], place);
    d->size++;
    return cluster_apply(d, OP_WHERE, e->dtype, 3, choices);
}

static bool entry_is_needed(const entry *e)
{
    return e->required || e->first_demand != NO_ENTRY ||
           (e->instruction && (e->instruction->is_result || e->instruction->is_kept));
}

bool entry_is_overwritten(const planner *p, const entry *e)
{
    if (e->kind == IR_OUTPUT)
        e = operand_of(p, e, 0);
    if (e->kind != IR_LAUNCH)
        return e->stored && !e->wanted && !entry_is_given(e) && !entry_is_needed(e);
    for (size_t i = 1; i <= e->instruction->as.launch->output_count; i++)
        if (entry_is_needed(e + i))
            return false;
    return true;
}
