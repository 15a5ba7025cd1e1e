#include "jit/graph/nodes.h"
#include "jit/graph/outputs.h"

#include "jit/base/numbers.h"
#include "jit/graph/graph.h"

#include <string.h>

enum {
    SLAB_ITEMS = 128,
    FIRST_BUCKETS = 256
};

static void *slab_add(node_store *store, size_t item_size)
{
    void *slab = malloc(SLAB_ITEMS * item_size);
    if (slab && list_push(&store->slabs, slab))
        return slab;
    free(slab);
    return NULL;
}

/* All but the shape, in pieces: compilers clear one this large with a slow string instruction. */
static void node_clear(node *n)
{
    memset(n, 0, offsetof(node, ancestry));
    n->ancestry = (ancestry){0};
    n->next = NULL;
    memset(n->operands, 0, sizeof n->operands);
    n->as.value = (scalar){{0, 0}};
}

node *node_allocate(node_store *store)
{
    if (!store->free_nodes) {
        node *slab = slab_add(store, sizeof *slab);
        if (!slab)
            return NULL;
        for (size_t i = 0; i < SLAB_ITEMS; i++)
            slab[i].next = i + 1 < SLAB_ITEMS ? &slab[i + 1] : NULL;
        store->free_nodes = slab;
    }

    node *fresh = store->free_nodes;
    store->free_nodes = fresh->next;
    node_clear(fresh);
    fresh->references = 1;
    fresh->shape.rank = 0;
    return fresh;
}

node *node_error(node_store *store, error *failure)
{
    node *carrier = node_allocate(store);
    if (carrier) {
        carrier->kind = NODE_ERROR;
        carrier->as.failure = error_retain(failure);
    }
    return carrier;
}

node_detail *node_detail_allocate(node_store *store)
{
    if (!store->free_details) {
        node_detail *slab = slab_add(store, sizeof *slab);
        if (!slab)
            return NULL;
        for (size_t i = 0; i < SLAB_ITEMS; i++)
            slab[i].next_free = i + 1 < SLAB_ITEMS ? &slab[i + 1] : NULL;
        store->free_details = slab;
    }
    node_detail *fresh = store->free_details;
    store->free_details = fresh->next_free;
    return memset(fresh, 0, sizeof *fresh);
}

/* ---- Equal nodes ---- */

static uint64_t node_signature(const node *n)
{
    return (uint64_t)n->kind | (uint64_t)n->dtype << 8 | (uint64_t)n->op << 16 |
           (uint64_t)n->axes << 24 | (uint64_t)n->component << 32 | (uint64_t)n->in_place << 40;
}

static uint32_t node_hash(const node *n)
{
    uint64_t hash = node_signature(n);
    for (int i = 0; i < n->operand_count; i++)
        hash = hash_step(hash, (uintptr_t)n->operands[i]);
    if (n->kind == IR_APPLY)
        return (uint32_t)hash;
    hash = hash_step(hash, node_word(n));
    for (int axis = 0; axis < n->shape.rank; axis++)
        hash = hash_step(hash, (uint64_t)n->shape.extents[axis]);
    /* Views of one array mostly differ in where they start. */
    for (int axis = 0; node_has_detail(n) && axis < n->operands[0]->shape.rank; axis++)
        hash = hash_step(hash, (uint64_t)(n->as.detail->map.offset[axis] ^
                                          n->as.detail->map.step[axis] * 65537));
    return (uint32_t)hash;
}

bool nodes_alike(const node *a, const node *b)
{
    return node_signature(a) == node_signature(b) && node_word(a) == node_word(b) &&
           shape_equal(&a->shape, &b->shape) &&
           (!node_has_detail(a) ||
            memcmp(&a->as.detail->map, &b->as.detail->map, sizeof(index_map)) == 0);
}

static bool node_equal(const node *a, const node *b)
{
    return a->hash == b->hash && memcmp(a->operands, b->operands, sizeof a->operands) == 0 &&
           nodes_alike(a, b);
}

static node **bucket_of(const node_store *store, const node *n)
{
    return &store->buckets[n->hash & (store->bucket_count - 1)];
}

/* If this fails the chains only grow longer. */
static void buckets_grow(node_store *store)
{
    node **old = store->buckets;
    size_t old_count = store->bucket_count, count = old ? 4 * old_count : FIRST_BUCKETS;
    node **buckets = calloc(count, sizeof(node *));
    if (!buckets)
        return;
    store->buckets = buckets;
    store->bucket_count = count;
    for (size_t i = 0; old && i < old_count; i++) {
        for (node *n = old[i], *next = NULL; n; n = next) {
            next = n->next;
            n->next = *bucket_of(store, n);
            *bucket_of(store, n) = n;
        }
    }
    free(old);
}

node *node_share(graph *g, node *fresh)
{
    node_store *store = &g->nodes;
    if (store->shared_count >= store->bucket_count)
        buckets_grow(store);
    if (!store->buckets)
        return fresh;
    fresh->hash = node_hash(fresh) + (fresh->kind == IR_VIEW ? store->era : 0);
    store->made++;
    store->odometer += hash_step(0, node_signature(fresh));
    node **bucket = bucket_of(store, fresh);
    for (node *n = *bucket; n; n = n->next) {
        if (node_equal(n, fresh)) {
            n->references++;
            node_release(g, fresh);
            return n;
        }
    }
    fresh->next = *bucket;
    fresh->shared = true;
    *bucket = fresh;
    store->shared_count++;
    return fresh;
}

void node_unshare(node_store *store, node *n)
{
    if (!n->shared)
        return;
    node **link = bucket_of(store, n);
    while (*link != n)
        link = &(*link)->next;
    *link = n->next;
    n->shared = false;
    store->shared_count--;
}

/* ---- Release ---- */

__attribute__((noinline, cold)) void node_strand(node_store *store, node *n, bool stranded)
{
    /* A placeholder may be of any size, and the sum must not overflow. */
    const uint64_t most = (uint64_t)1 << 36, bytes = shape_bytes(&n->shape, n->dtype);
    int change = stranded - n->stranded;
    store->stranded.buffers += change;
    store->stranded.bytes += change * (int64_t)(bytes < most ? bytes : most);
    n->stranded = stranded;
}

static void node_drop(node_store *store, node *n, node **dying)
{
    if (--n->references > 0)
        return;
    node_unshare(store, n);
    n->next = *dying;
    *dying = n;
}

__attribute__((noinline, cold)) static void history_drop(node_store *store, node **dying)
{
    while (store->history.owners.count > 0)
        node_drop(store, history_unlist(&store->history, list_last(&store->history.owners)), dying);
}

__attribute__((noinline, cold)) static void given_drop(node_store *store, given_derivative *given,
                                                       node **dying)
{
    if (--given->references > 0)
        return;
    for (size_t i = 0; i < given->count; i++)
        node_drop(store, given->inputs[i], dying);
    free(given);
}

/* Lets go of everything that the node holds. */
static void node_strip(graph *g, node *n, node **dying)
{
    for (int i = 0; i < n->operand_count; i++)
        node_drop(&g->nodes, n->operands[i], dying);
    if (n->kind == IR_APPLY || n->kind == IR_SCALAR) /* most are, and hold nothing else */
        return;
    if (n->kind == NODE_BUFFER) {
        if (node_is_checkpoint(n))
            node_drop(&g->nodes, checkpoint_unlist(&g->nodes.checkpoints, n), dying);
        if (n->operands[HISTORY_FORM])
            node_drop(&g->nodes, history_unlist(&g->nodes.history, n), dying);
        if (n->stranded)
            node_strand(&g->nodes, n, false);
        g->backend.release(g, n->as.buffer);
    } else if (n->kind == NODE_ERROR) {
        error_release(n->as.failure);
    } else if (n->kind == NODE_MASKED) {
        for (int i = 0; n->operands[i]; i++)
            node_drop(&g->nodes, n->operands[i], dying);
    } else if (ir_kind_checks(n->kind)) {
        error_release(n->as.check.site);
    } else if (node_given(n)) {
        given_drop(&g->nodes, n->as.given, dying);
    } else if (n->keeps_history) {
        if (--g->nodes.history.keepers == 0)
            history_drop(&g->nodes, dying);
    } else if (n->kind == IR_LAUNCH) {
        free(n->as.launch);
    } else if (n->kind == IR_OUTPUT) {
        launch_nodes(n->operands[0]->as.launch)[n->component] = NULL;
    } else if (n->kind == IR_FINAL && n->operands[1]->kind == IR_CARRIED) {
        n->operands[1]->as.final = NULL;
    } else if (node_has_detail(n) && n->as.detail) {
        n->as.detail->next_free = g->nodes.free_details;
        g->nodes.free_details = n->as.detail;
    }
}

static void nodes_bury(graph *g, node *dying)
{
    while (dying) {
        node *n = dying;
        dying = n->next;
        node_strip(g, n, &dying);
        n->next = g->nodes.free_nodes;
        g->nodes.free_nodes = n;
    }
}

__attribute__((flatten)) void node_release(graph *g, node *n)
{
    node *dying = NULL;
    node_drop(&g->nodes, n, &dying);
    nodes_bury(g, dying);
}

__attribute__((flatten)) void node_settle(graph *g, node *n, buffer *memory)
{
    node *dying = NULL;
    node *form = history_is_kept(&g->nodes.history) ? history_copy(g, n) : NULL;
    node_unshare(&g->nodes, n);
    node_strip(g, n, &dying);
    *n = (node){.kind = NODE_BUFFER,
                .dtype = n->dtype,
                .references = n->references,
                .handles = n->handles,
                .pins = n->pins,
                .holds = n->holds,
                .promoted = n->promoted,
                .is_derivative = n->is_derivative,
                .is_compacted = n->is_compacted,
                .weight = BUFFER_WEIGHT,
                .ancestry = n->ancestry,
                .as.buffer = memory,
                .shape = n->shape};
    if (form)
        history_list(&g->nodes.history, n, form);
    if (n->handles == 0)
        node_strand(&g->nodes, n, true);
    nodes_bury(g, dying);
}

void nodes_free(node_store *store)
{
    for (size_t i = 0; i < store->slabs.count; i++)
        free(store->slabs.items[i]);
    list_free(&store->slabs);
    list_free(&store->history.owners);
    free(store->buckets);
}
