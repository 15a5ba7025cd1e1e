/* Reads the facts off the clusters, after fusion and before scheduling rearranges their axes. */
#include "jit/plan/summary.h"

#include "jit/base/numbers.h"
#include "jit/ir/fixed.h"
#include "jit/plan/products.h"

#include <string.h>

typedef struct summariser {
    const planner *p;
    const uint32_t *slots;
    step_summary *summaries;
    bool failed;
} summariser;

static const entry *entry_at(const summariser *s, int64_t index)
{
    return &s->p->entries.items[index];
}

static step_summary *summary_of(const summariser *s, size_t cluster_id)
{
    return &s->summaries[s->p->clusters.count - 1 - cluster_id];
}

/* The survey adds stages just before the entry that they serve. */
static uint32_t entry_position(const entry *e)
{
    while (!e->instruction)
        e++;
    return e->position;
}

static uint64_t entry_bytes(const entry *e, int64_t elements)
{
    return (uint64_t)elements * lz_dtype_size(e->dtype);
}

static void total_add(uint64_t *total, uint64_t count, uint64_t each)
{
    uint64_t product = 0;
    if (__builtin_mul_overflow(count, each, &product) ||
        __builtin_add_overflow(*total, product, total))
        *total = UINT64_MAX;
}

/* Their entries follow the launch's. */
static size_t launched_outputs(const entry *e)
{
    return e->kind == IR_LAUNCH ? e->instruction->as.launch->output_count : 0;
}

/* ---- Operations ---- */

/* What a kernel of its own would read of an operand: a view costs no more than its source. */
static uint64_t operand_bytes(const summariser *s, const entry *e)
{
    int64_t elements = e->size;
    for (; entry_is_view(e); e = entry_at(s, e->operands[0]))
        elements = least(elements, entry_at(s, e->operands[0])->size);
    return e->kind == IR_SCALAR || e->kind == IR_CONSTANT ? 0 : entry_bytes(e, elements);
}

/* Of `part`, which is that operand of an opaque entry, or for -1 a result. */
static uint64_t opaque_bytes(const entry *e, int operand, const entry *part)
{
    return entry_bytes(part, e->kind == IR_KERNEL
                                 ? fixed_touched(e->instruction->as.kernel, operand, part->size)
                                 : part->size);
}

static uint64_t entry_unfused_bytes(const summariser *s, const entry *e)
{
    if (e->kind == IR_UPDATE || e->kind == IR_SPLICE)
        return 2 * entry_bytes(e, entry_at(s, e->operands[1])->size);
    if (entry_is_view(e) || e->kind == IR_SLICE || e->kind == IR_CHECK || e->kind == IR_EMPTY)
        return 0;
    uint64_t bytes = e->kind == IR_LAUNCH ? 0 : opaque_bytes(e, -1, e);
    for (size_t i = 1; i <= launched_outputs(e); i++)
        bytes += entry_bytes(e + i, e[i].size);
    uint32_t operands[MAX_LISTED_OPERANDS];
    int count = entry_operands(&s->p->entries, e, operands);
    for (int i = 0; i < count; i++) {
        bool sampled = e->kind == IR_GATHER && i == 0;
        const entry *operand = entry_at(s, operands[i]);
        if (i == 0 || operands[i] != operands[i - 1])
            bytes += sampled                ? entry_bytes(e, e->size)
                     : e->kind == IR_KERNEL ? opaque_bytes(e, i, operand)
                                            : operand_bytes(s, operand);
    }
    return bytes;
}

/* Notes that a cluster computes so many elements of the entry. */
static void work_add(summariser *s, size_t cluster_id, const entry *e, int64_t elements)
{
    step_summary *summary = summary_of(s, cluster_id);
    uint32_t position = entry_position(e);
    if (summary->positions.count == 0 || list_last(&summary->positions) != position)
        s->failed |= !list_push(&summary->positions, position);
    if (e->kind == IR_TILED) {
        uint64_t each = (uint64_t)product_tiling(e)->operations;
        total_add(&summary->operations, (uint64_t)elements, each);
        total_add(&summary->cost, (uint64_t)elements, each);
        summary->doubles |= dtype_needs_doubles(e->dtype);
    }
    if (e->kind != IR_APPLY && e->kind != IR_CALL && e->kind != IR_ELIMINATE && !entry_has_loop(e))
        return;
    /* A kernel with rounds is summarised for one of them. */
    if (s->p->clusters.items[cluster_id]->rounds && !e->in_rounds)
        return;
    const entry *operand = entry_at(s, e->operands[0]);
    if (e->kind == IR_REDUCE)
        elements = elements == e->size ? operand->size : elements * (operand->size / e->size);
    int cost = entry_own_cost(e);
    total_add(&summary->operations, (uint64_t)elements, e->kind != IR_APPLY || e->op != OP_CAST);
    total_add(&summary->cost, (uint64_t)elements, (uint64_t)cost);
    summary->doubles |= dtype_needs_doubles(e->dtype) || dtype_needs_doubles(operand->dtype);
}

static bool demand_is_loaded(const cluster *d, const value *asked, uint32_t index)
{
    const value *answer = cluster_value(d, asked->operands[0]);
    return answer->kind == INSTRUCTION_LOAD && answer->number == index;
}

/* `writer` is the cluster that stores it, plus one. */
static void entry_summarise(summariser *s, uint32_t index, uint32_t writer)
{
    const entry *e = entry_at(s, index);
    uint32_t first = writer;
    /* These are no work, unless they are to be stored. */
    bool given = entry_is_given(e) || e->kind == IR_SCALAR || e->kind == IR_CONSTANT ||
                 e->kind == IR_COUNTER;
    for (uint32_t i = e->first_demand; i != NO_ENTRY && !given; i = s->p->demands.items[i].next) {
        const demand *asked = &s->p->demands.items[i];
        const cluster *d = s->p->clusters.items[asked->cluster];
        const value *v = cluster_value(d, asked->value);
        if (demand_is_loaded(d, v, index))
            continue;
        work_add(s, asked->cluster, e, least(e->size, cluster_count(d, v->axes)));
        first = (uint32_t)greatest(first, asked->cluster + 1);
        writer = writer == asked->cluster + 1 ? 0 : writer;
    }
    for (uint32_t i = e->first_folded; i != NO_ENTRY; i = s->p->demands.items[i].next) {
        const demand *note = &s->p->demands.items[i];
        const cluster *d = s->p->clusters.items[note->cluster];
        work_add(s, note->cluster, e,
                 least(e->size, cluster_count(d, cluster_value(d, note->value)->axes)));
        first = (uint32_t)greatest(first, note->cluster + 1);
    }
    /* Partial results, writes in place and fixed kernels are stored without a demand. */
    if (writer > 0)
        work_add(s, writer - 1, e, e->size);
    if (first > 0)
        total_add(&summary_of(s, first - 1)->unfused_bytes, entry_unfused_bytes(s, e), 1);
}

/* ---- Arrays ---- */

static step_access access_of(const summariser *s, int64_t index)
{
    const entry *e = entry_at(s, index);
    return (step_access){.slot = s->slots[index],
                         .position = entry_position(e),
                         .stage = !e->instruction,
                         .dtype = (lz_dtype)e->dtype,
                         .shape = e->shape,
                         .bytes = entry_bytes(e, e->size),
                         .stride = 1};
}

static int64_t term_stride(const term *t)
{
    return t->coefficient < 0 ? -t->coefficient : t->coefficient;
}

/* The term of an address with the smallest stride, or NULL if the address is fixed. */
static const term *address_fastest(const cluster *d, const value *address)
{
    const term *terms = cluster_terms(d, address), *fastest = NULL;
    for (uint32_t i = 0; i < address->term_count; i++)
        if (!fastest || term_stride(&terms[i]) < term_stride(fastest))
            fastest = &terms[i];
    return fastest;
}

/* The load's stride along the rows that are written, if it has its own rows across them. */
static int64_t transposed_stride(const cluster *d, const value *address)
{
    const value *written = cluster_value(d, cluster_value(d, d->stores.items[0])->operands[0]);
    const term *along = address_fastest(d, written), *own = address_fastest(d, address);
    if (!along || !own || own->value == along->value ||
        cluster_value(d, own->value)->kind != INSTRUCTION_AXIS ||
        !(cluster_value(d, own->value)->axes & written->axes))
        return 0;
    for (uint32_t i = 0; i < address->term_count; i++)
        if (cluster_terms(d, address)[i].value == along->value)
            return term_stride(&cluster_terms(d, address)[i]);
    return 0;
}

/* How many elements two addresses share, if one is the other moved along its axes; otherwise 0. */
static int64_t addresses_overlap(const cluster *d, const value *a, const value *b)
{
    const term *terms = cluster_terms(d, a), *others = cluster_terms(d, b);
    if (a->term_count != b->term_count || a->axes != b->axes)
        return 0;
    int64_t apart = a->number - b->number, shared = 1;
    axis_set left = a->axes;
    for (uint32_t round = 0; round < a->term_count; round++) {
        const term *widest = NULL;
        for (uint32_t i = 0; i < a->term_count; i++) {
            const value *axis = cluster_value(d, terms[i].value);
            if (axis->kind != INSTRUCTION_AXIS || terms[i].value != others[i].value ||
                terms[i].coefficient != others[i].coefficient)
                return 0;
            if ((axis->axes & left) && (!widest || term_stride(&terms[i]) > term_stride(widest)))
                widest = &terms[i];
        }
        if (!widest)
            return 0;
        axis_set along = cluster_value(d, widest->value)->axes;
        int64_t stride = term_stride(widest), steps = (llabs(apart) + stride / 2) / stride;
        apart = llabs(apart) - steps * stride;
        shared *= greatest(cluster_count(d, along) - steps, 0);
        left &= ~along;
    }
    return apart == 0 ? shared : 0;
}

/* The elements of a load or store, less the most that it shares with any one before it. */
static int64_t access_fresh(const cluster *d, const value *first, const value *access)
{
    const value *address = cluster_value(d, access->operands[0]);
    int64_t shared = 0;
    for (const value *v = first; v < access; v++)
        if (v->kind == first->kind && v->number == first->number)
            shared =
                greatest(shared, addresses_overlap(d, address, cluster_value(d, v->operands[0])));
    return greatest(cluster_count(d, address->axes) - shared, 0);
}

/* Gathers the loads or stores of one array, from its first. Those that are not a stencil's are
 * taken to touch different elements, until they fill the range that they span. */
static step_access access_gather(const summariser *s, const cluster *d, const value *first)
{
    const entry *e = entry_at(s, first->number);
    int64_t elements = 0, low = e->size, high = 0, stride = INT64_MAX, across = 0;
    for (const value *v = first; v < d->values.items + d->values.count; v++) {
        if (v->kind != first->kind || v->number != first->number)
            continue;
        const value *address = cluster_value(d, v->operands[0]);
        const term *fastest = address_fastest(d, address);
        elements = least(elements + access_fresh(d, first, v), e->size);
        low = least(low, greatest(address->low, 0));
        high = greatest(high, least(address->high, e->size - 1));
        stride = fastest ? least(stride, term_stride(fastest)) : stride;
        if (v->kind == INSTRUCTION_LOAD && e->instruction)
            across = greatest(across, transposed_stride(d, address));
    }
    step_access found = access_of(s, first->number);
    elements = least(elements, high - low + 1);
    found.bytes = entry_bytes(e, elements);
    bool skips = stride > 1 && stride < INT64_MAX && elements < high - low + 1;
    found.transposed = !skips && across > 1;
    found.stride = skips ? stride : found.transposed ? across : 1;
    return found;
}

static bool summary_reads(const step_summary *summary, uint32_t slot)
{
    for (size_t i = 0; i < summary->reads.count; i++)
        if (summary->reads.items[i].slot == slot)
            return true;
    return false;
}

static bool summary_writes(const step_summary *summary, uint32_t slot)
{
    /* The stores of one array are made together. */
    return summary->writes.count > 0 && list_last(&summary->writes).slot == slot;
}

static step_access access_opaque(const summariser *s, const entry *e, int operand, int64_t index)
{
    step_access found = access_of(s, index);
    found.bytes = opaque_bytes(e, operand, entry_at(s, index));
    return found;
}

static void accesses_list(summariser *s, const cluster *d, step_summary *summary)
{
    if (d->opaque != NO_ENTRY) {
        const entry *e = entry_at(s, d->opaque);
        summary->opaque = true;
        for (size_t i = e->kind == IR_LAUNCH; i <= launched_outputs(e); i++)
            s->failed |=
                !list_push(&summary->writes, access_opaque(s, e, -1, (int64_t)(d->opaque + i)));
        uint32_t operands[MAX_LISTED_OPERANDS];
        int count = entry_operands(&s->p->entries, e, operands);
        for (int i = 0; i < count; i++)
            if (entry_at(s, operands[i])->stored && !summary_reads(summary, s->slots[operands[i]]))
                s->failed |= !list_push(&summary->reads, access_opaque(s, e, i, operands[i]));
    }
    for (const value *v = d->values.items; v < d->values.items + d->values.count; v++) {
        if (v->kind == INSTRUCTION_STORE && !summary_writes(summary, s->slots[v->number]))
            s->failed |= !list_push(&summary->writes, access_gather(s, d, v));
        else if (v->kind == INSTRUCTION_LOAD && !summary_reads(summary, s->slots[v->number]))
            s->failed |= !list_push(&summary->reads, access_gather(s, d, v));
    }
    for (size_t i = 0; i < summary->reads.count; i++)
        total_add(&summary->bytes_read, summary->reads.items[i].bytes, 1);
    for (size_t i = 0; i < summary->writes.count; i++)
        total_add(&summary->bytes_written, summary->writes.items[i].bytes, 1);
}

/* ---- Steps that share a launch ---- */

static void summary_clear(step_summary *summary)
{
    list_free(&summary->positions);
    list_free(&summary->reads);
    list_free(&summary->writes);
    *summary = (step_summary){0};
}

/* They stay in order, each once. */
static bool position_insert(step_summary *summary, uint32_t position)
{
    size_t place = summary->positions.count;
    while (place > 0 && summary->positions.items[place - 1] > position)
        place--;
    if (place > 0 && summary->positions.items[place - 1] == position)
        return true;
    if (!list_push(&summary->positions, position))
        return false;
    uint32_t *at = summary->positions.items + place;
    memmove(at + 1, at, (summary->positions.count - 1 - place) * sizeof *at);
    *at = position;
    return true;
}

bool summary_absorb(step_summary *summary, step_summary *other)
{
    bool room = true;
    for (size_t i = 0; i < other->positions.count && room; i++)
        room = position_insert(summary, other->positions.items[i]);
    for (size_t i = 0; i < other->reads.count && room; i++)
        room = summary_reads(summary, other->reads.items[i].slot) ||
               list_push(&summary->reads, other->reads.items[i]);
    for (size_t i = 0; i < other->writes.count && room; i++)
        room = list_push(&summary->writes, other->writes.items[i]);
    total_add(&summary->bytes_read, other->bytes_read, 1);
    total_add(&summary->bytes_written, other->bytes_written, 1);
    total_add(&summary->unfused_bytes, other->unfused_bytes, 1);
    total_add(&summary->operations, other->operations, 1);
    total_add(&summary->cost, other->cost, 1);
    summary->doubles |= other->doubles;
    summary_clear(other);
    return room;
}

/* ---- The whole ---- */

step_summary *summaries_create(const planner *p, const uint32_t *slots)
{
    summariser s = {p, slots, calloc(p->clusters.count + 1, sizeof(step_summary)), false};
    uint32_t *writers = calloc(p->entries.count + 1, sizeof *writers);
    s.failed = !s.summaries || !writers;
    for (uint32_t cluster_id = 0; cluster_id < p->clusters.count && !s.failed; cluster_id++) {
        const cluster *d = p->clusters.items[cluster_id];
        if (cluster_marks_loop(p, d))
            continue;
        accesses_list(&s, d, summary_of(&s, cluster_id));
        if (d->opaque != NO_ENTRY)
            writers[d->opaque] = cluster_id + 1;
        for (size_t i = 0; i < d->stores.count; i++)
            writers[cluster_value(d, d->stores.items[i])->number] = cluster_id + 1;
    }
    for (uint32_t index = 0; index < p->entries.count && !s.failed; index++)
        entry_summarise(&s, index, writers[index]);
    free(writers);
    if (!s.failed)
        return s.summaries;
    summaries_destroy(s.summaries, p->clusters.count);
    return NULL;
}

void summaries_destroy(step_summary *summaries, size_t count)
{
    for (size_t i = 0; summaries && i < count; i++)
        summary_clear(&summaries[i]);
    free(summaries);
}
