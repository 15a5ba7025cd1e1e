#include "jit/graph/sweep.h"

#include "jit/graph/capture.h"
#include "jit/graph/graph.h"
#include "jit/graph/masked.h"

enum {
    /* A sweep is due at this many buffers with this many bytes together, or at two large ones. */
    DUE_BUFFERS = 5,
    DUE_BYTES = 8 << 20,
    LARGE_BYTES = 1 << 30,
    LIMIT_SHARE = 4,
    BYTES_PER_VISIT = 1024, /* of a handle or a node, so that a sweep is cheap beside the work */
    LEAST_FREED = 4096,     /* that is worth a launch */
    FREED_PER_STORED = 2
};

bool sweep_is_due(graph *g)
{
    if (history_is_kept(&g->nodes.history))
        return false;
    stranded_tally *tally = &g->nodes.stranded;
    tally->swept_buffers = least(tally->swept_buffers, tally->buffers);
    tally->swept_bytes = least(tally->swept_bytes, tally->bytes);
    int64_t buffers = tally->buffers - tally->swept_buffers;
    int64_t bytes = tally->bytes - tally->swept_bytes;
    bool large = bytes >= least(LARGE_BYTES, (int64_t)(g->memory_limit / LIMIT_SHARE));
    return (large ? buffers >= 2 : buffers >= DUE_BUFFERS && bytes >= DUE_BYTES) &&
           bytes / BYTES_PER_VISIT >= (int64_t)g->handles.slots.count + tally->swept_nodes;
}

/* ---- The values that handles stand for ---- */

typedef struct ranked_node {
    uint64_t rank;
    node *value;
} ranked_node;

typedef LIST(ranked_node) ranked_list;

static int rank_compare(const void *left, const void *right)
{
    const ranked_node *a = left, *b = right;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static void ranked_sort(ranked_list *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof(ranked_node), rank_compare);
}

/* Oldest handle first: the order of the slots changes from one round of a loop to the next. */
static bool pending_record(const handle_table *table, capture *t)
{
    ranked_list pending = {0};
    bool listed = true;
    for (size_t i = 0; i < table->slots.count && listed; i++) {
        const handle_slot *slot = &table->slots.items[i];
        if (slot->target && slot->target->operand_count > 0 && slot->target->loops == 0)
            listed = list_push(
                &pending, (ranked_node){(uint32_t)(slot->serial - table->serials), slot->target});
    }
    ranked_sort(&pending);
    node **values = listed && pending.count > 0 ? malloc(pending.count * sizeof(node *)) : NULL;
    for (size_t i = 0; values && i < pending.count; i++)
        values[i] = pending.items[i].value;
    bool recorded = values && capture_record(t, pending.count, values);
    free(values);
    list_free(&pending);
    return recorded;
}

/* ---- Groups ----
 *
 * A buffer is freed only once all the nearest values above it that have handles are evaluated. A
 * group is such buffers and values, and the nodes between, as a disjoint set of
 * capture positions. */

typedef struct member {
    uint32_t parent;
    bool grouped;
    double freed, stored; /* bytes, at the root; their sums may pass any integer's range */
} member;

static uint32_t group_find(member *members, uint32_t position)
{
    while (members[position].parent != position)
        position = members[position].parent = members[members[position].parent].parent;
    return position;
}

static void groups_join(member *members, uint32_t a, uint32_t b)
{
    a = group_find(members, a);
    b = group_find(members, b);
    if (a == b)
        return;
    members[b].parent = a;
    members[a].freed += members[b].freed;
    members[a].stored += members[b].stored;
}

static void groups_form(const capture *t, member *members)
{
    const captured *items = t->items.items;
    for (uint32_t i = 0; i < t->items.count; i++) {
        const node *n = items[i].source;
        double bytes = (double)shape_bytes(&n->shape, n->dtype);
        members[i] = (member){i, n->stranded, n->stranded * bytes, items[i].requested * bytes};
        for (int k = 0; k < n->operand_count; k++) {
            uint32_t operand = items[i].operands[k];
            if (members[operand].grouped && !items[operand].requested) {
                members[i].grouped = true;
                groups_join(members, operand, i);
            }
        }
    }
}

/* Lists the values of the groups that are worth evaluating, group by group. */
static bool groups_choose(const capture *t, ranked_list *chosen)
{
    member *members = calloc(t->items.count, sizeof *members);
    bool listed = members != NULL;
    if (listed)
        groups_form(t, members);
    for (uint32_t i = 0; listed && i < t->items.count; i++) {
        uint32_t root = group_find(members, i);
        if (t->items.items[i].requested && members[root].freed >= LEAST_FREED &&
            members[root].freed >= FREED_PER_STORED * members[root].stored)
            listed = list_push(chosen,
                               (ranked_node){(uint64_t)root << 32 | i, t->items.items[i].source});
    }
    free(members);
    ranked_sort(chosen);
    return listed;
}

/* One at a time, so that like groups share their kernels however many there are. */
static void groups_evaluate(const call *c, const ranked_list *chosen)
{
    call aside;
    call_begin_aside(&aside, c);
    for (size_t i = 0; i < chosen->count; i++) {
        chosen->items[i].value->references++;
        call_hold(&aside, chosen->items[i].value);
    }
    bool held = !aside.failure;
    unsigned interrupts = c->graph->backend.interrupts();
    for (size_t first = 0, end = 0; held && first < chosen->count; first = end) {
        if (c->graph->backend.interrupts() != interrupts)
            break;
        while (end < chosen->count &&
               chosen->items[end].rank >> 32 == chosen->items[first].rank >> 32)
            end++;
        call one;
        call_begin_aside(&one, c);
        call_evaluate(&one, end - first, aside.held + first);
        error_release(call_finish_aside(&one));
    }
    error_release(call_finish_aside(&aside));
}

void sweep_run(const call *c)
{
    stranded_tally *tally = &c->graph->nodes.stranded;
    /* Their pending forms may be what keeps the buffers alive. */
    while (c->graph->nodes.checkpoints.oldest)
        checkpoint_confirm(c->graph, c->graph->nodes.checkpoints.oldest);
    /* What a mask selects may be far smaller than the buffers that it keeps. */
    handles_compact(c);
    capture t = {0};
    ranked_list chosen = {0};
    bool found = pending_record(&c->graph->handles, &t) && groups_choose(&t, &chosen);
    tally->swept_nodes = (int64_t)t.items.count;
    capture_free(&t);
    if (found)
        groups_evaluate(c, &chosen);
    list_free(&chosen);
    tally->swept_buffers = tally->buffers;
    tally->swept_bytes = tally->bytes;
}
