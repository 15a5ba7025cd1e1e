/* Which of the demands for an entry repeat its work in name only. */
#include "jit/base/numbers.h"
#include "jit/plan/planner.h"

enum {
    COPIED_BUDGET = 320,  /* the cost of all the copies of a value, which must be built */
    LIGHT_COST = 16,      /* of a value that each piece of a join can compute for itself */
    SMALL_SIZE = 1 << 16, /* of one whose copies take less time than a launch */
    MOST_COMPARED = 8,
    MOST_VISITS = 256
};

/* A hash of what a position is away from the borders, where none of them selects another. */
/* NOLINTNEXTLINE(misc-no-recursion): it makes at most MOST_VISITS calls */
static uint64_t position_key(const cluster *d, value_id id, int *visits)
{
    const value *v = cluster_value(d, id);
    if (v->dtype != INDEX_DTYPE || ++*visits > MOST_VISITS)
        return hash_step(0, id + 1U);
    if (v->kind == INSTRUCTION_APPLY && v->rare)
        return position_key(d, v->operands[2], visits);
    uint64_t key = (uint64_t)v->number;
    if (v->kind != INSTRUCTION_SUM)
        key = hash_step((uint64_t)(v->kind << 8 | v->op) + 1, key);
    for (int i = 0; i < v->operand_count; i++)
        key = hash_step(key, position_key(d, v->operands[i], visits));
    for (uint32_t i = 0; i < v->term_count; i++)
        key += (uint64_t)cluster_terms(d, v)[i].coefficient *
               position_key(d, cluster_terms(d, v)[i].value, visits);
    return key;
}

typedef struct key_list {
    int count;
    uint64_t keys[MOST_COMPARED];
} key_list;

/* Whether the demand differs only on borders from one that is listed. If not, it is added. */
static bool demand_is_listed(const cluster *d, const demand *asked, key_list *list)
{
    if (!d->selects || list->count == MOST_COMPARED)
        return false;
    const value *v = cluster_value(d, asked->value);
    uint64_t key = asked->cluster;
    int visits = 0;
    for (uint32_t axis = 0; axis < v->term_count; axis++)
        key = hash_step(key, position_key(d, cluster_terms(d, v)[axis].value, &visits));
    for (int i = 0; i < list->count; i++)
        if (list->keys[i] == key)
            return true;
    list->keys[list->count++] = key;
    return false;
}

int64_t demands_excused(const planner *p, const entry *e, uint32_t cluster_id)
{
    int64_t count = 0, rare = 0, parts = 0;
    double elements = 0; /* in those parts */
    key_list seen = {0};
    EACH_DEMAND(p, e, i)
    {
        const demand *asked = &p->demands.items[i];
        const cluster *d = p->clusters.items[asked->cluster];
        const value *v = cluster_value(d, asked->value);
        if (cluster_id != NO_ENTRY && asked->cluster != cluster_id)
            continue;
        count++;
        if (v->rare || demand_is_listed(d, asked, &seen)) {
            rare++;
        } else if (join_takes_parts(d, e)) {
            parts++;
            elements += (double)least(cluster_count(d, v->axes), e->size);
        }
    }
    /* The update that ends a join has answered for the others. */
    if (e->joined && !e->ends_join)
        return count;
    if (e->reduced || e->dominates)
        return 0;
    bool few = count * e->cost <= COPIED_BUDGET;
    int64_t passes = (int64_t)((elements + (double)e->size - 1) / (double)e->size);
    if (e->cost <= LIGHT_COST ? count <= MOST_FUSED_UPDATES : few && e->size <= SMALL_SIZE)
        passes = least(passes, 1);
    return (few ? rare : 0) + parts - passes;
}
