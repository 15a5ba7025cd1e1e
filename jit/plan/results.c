/* The results of one call of a user's function are separate entries. Within a kernel they share the
 * call; here they are fused together, so that they also end up in one kernel. */
#include "jit/base/numbers.h"
#include "jit/plan/planner.h"
#include "jit/plan/position.h"

#include <stdlib.h>
#include <string.h>

/* ---- Finding the results of each call ---- */

static int calls_compare(const entry *a, const entry *b)
{
    const ir_instruction *x = a->instruction, *y = b->instruction;
    if (x->as.function != y->as.function)
        return (uintptr_t)x->as.function < (uintptr_t)y->as.function ? -1 : 1;
    for (int i = 0; i < x->operand_count; i++)
        if (x->operands[i] != y->operands[i])
            return x->operands[i]->position < y->operands[i]->position ? -1 : 1;
    return 0;
}

static int results_compare(const void *first, const void *second)
{
    const entry *a = *(entry *const *)first, *b = *(entry *const *)second;
    int order = calls_compare(a, b);
    return order != 0 ? order : (a > b) - (a < b);
}

void results_link(planner *p)
{
    LIST(entry *) results = {0};
    for (size_t i = 0; i < p->entries.count; i++) {
        entry *e = &p->entries.items[i];
        if (e->kind == IR_CALL && e->instruction->as.function->result_count > 1)
            p->failed |= !list_push(&results, e);
    }
    if (results.count > 1)
        qsort((void *)results.items, results.count, sizeof(entry *), results_compare);
    for (size_t i = 1; i < results.count; i++) {
        entry *e = results.items[i];
        e->follows_result = calls_compare(results.items[i - 1], e) == 0;
        if (e->follows_result)
            results.items[i - 1]->next_result = (uint32_t)(e - p->entries.items);
    }
    list_free(&results);
}

/* ---- Fusing them ---- */

#define EACH_RESULT(p, first, index)                           \
    for (uint32_t index = (first); (index) != NO_ENTRY;        \
         (index) = (p)->entries.items[index].next_result > 0   \
                       ? (p)->entries.items[index].next_result \
                       : NO_ENTRY)

/* What is asked of all the results of a call. */
typedef struct call_uses {
    uint32_t cluster;  /* that needs one first, or NO_ENTRY */
    location place;    /* of a demand there */
    bool one_place;    /* all its demands have that location */
    int64_t elsewhere; /* other demands, and stores */
    uint32_t earliest; /* the first cluster that could store every result */
    bool obstructed;
} call_uses;

static void demand_note(const planner *p, const demand *asked, call_uses *uses)
{
    location place = demand_location(p->clusters.items[asked->cluster], asked->value);
    if (uses->cluster == NO_ENTRY) {
        uses->cluster = asked->cluster;
        uses->place = place;
    }
    bool same = asked->cluster == uses->cluster && memcmp(&place, &uses->place, sizeof place) == 0;
    uses->elsewhere += !same;
    if (asked->cluster > uses->cluster) {
        uses->cluster = asked->cluster;
        uses->place = place;
        uses->one_place = true;
    } else if (asked->cluster == uses->cluster) {
        uses->one_place &= same;
    }
}

static call_uses uses_of(const planner *p, uint32_t first)
{
    call_uses uses = {.cluster = NO_ENTRY, .one_place = true};
    EACH_RESULT(p, first, index)
    {
        const entry *e = &p->entries.items[index];
        cut_reason reason = entry_cut_reason(p, e);
        uses.obstructed |= reason != CUT_NONE && reason != CUT_RECOMPUTED;
        uses.elsewhere += e->stored || reason != CUT_NONE;
        uses.earliest = (uint32_t)greatest(uses.earliest, e->earliest_cluster);
        EACH_DEMAND(p, e, i)
        {
            demand_note(p, &p->demands.items[i], &uses);
        }
    }
    return uses;
}

/* Whether the first kernel that needs a result can store the others as it goes. */
static bool demander_can_store(const planner *p, const entry *e, const call_uses *uses)
{
    if (uses->cluster == NO_ENTRY || uses->cluster < uses->earliest || !uses->one_place ||
        uses->obstructed)
        return false;
    cluster *d = p->clusters.items[uses->cluster];
    return address_covers(d, location_address(d, &e->shape, &uses->place), e->size, false);
}

/* Arranges for every result that is needed outside one kernel to be stored by it. */
static void results_require(planner *p, uint32_t first, const call_uses *uses)
{
    bool by_demander = demander_can_store(p, &p->entries.items[first], uses);
    uint32_t earliest = by_demander ? uses->cluster
                        : uses->cluster == NO_ENTRY
                            ? uses->earliest
                            : (uint32_t)greatest(uses->earliest, uses->cluster + 1);
    EACH_RESULT(p, first, index)
    {
        entry *e = &p->entries.items[index];
        bool leaves = e->stored || !by_demander;
        EACH_DEMAND(p, e, i)
        {
            leaves |= p->demands.items[i].cluster != uses->cluster;
        }
        if (!leaves || (!e->stored && e->first_demand == NO_ENTRY))
            continue;
        if (!e->stored) {
            cut_reason own = entry_cut_reason(p, e);
            e->cut = (uint8_t)(own != CUT_NONE ? own : CUT_RECOMPUTED);
        }
        entry_require(p, index, earliest);
        if (by_demander)
            lower_demand(p, uses->cluster, index, &uses->place);
    }
}

void results_fuse(planner *p, uint32_t first)
{
    const entry *e = &p->entries.items[first];
    if (e->follows_result)
        return;
    call_uses uses = uses_of(p, first);
    int64_t instances = uses.elsewhere + (uses.cluster != NO_ENTRY);
    if (uses.obstructed || (instances > 1 && !repeating_is_cheap(e, instances)))
        results_require(p, first, &uses);
    EACH_RESULT(p, first, index)
    {
        if (uses.elsewhere > 0) {
            entry_fuse(p, index);
            continue;
        }
        /* The first result may fill the kernel, but the others add nothing to it. */
        EACH_DEMAND(p, &p->entries.items[index], i)
        {
            lower_compute(p, uses.cluster, index, p->demands.items[i].value);
        }
    }
}
