/* Reductions over the split axis. Each rank reduces its block, the parts travel with the agreement,
 * and every rank merges them on its device, in the same order. MPI's own reductions would add on
 * the host, in an order of their choosing, and know neither short floats nor NumPy's rules for NaN.
 *
 * That gives each rank the parts of all. Where those would be too many, the columns are dealt out:
 * each rank merges a share of them, and the results are gathered. */
#include "mpi/messages.h"
#include "mpi/partials.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_GATHERED_BYTES = 4 << 20
};

/* A packet holds `columns` elements of each part of each reduction. */
typedef struct job {
    partials made;
    size_t columns;
    size_t offsets[MAX_PARTS];
} job;

typedef struct batch {
    const lz_mpi_split *split;
    size_t count;
    job *jobs;
    lz_array *arrays; /* room for every part */
    bool dealt;
    size_t packets; /* that this rank sends: one for all ranks, or one for each */
    size_t packet_bytes;
    unsigned char *outgoing, *incoming;
    unsigned char *staging; /* one part from every rank */
} batch;

static size_t element_bytes(lz_array array)
{
    return lz_dtype_size(lz_dtype_of(array));
}

/* Returns the most bytes that one part or result takes in a packet. */
static size_t packets_lay_out(batch *b, size_t packets)
{
    size_t largest = sizeof(int64_t);
    b->packets = packets;
    b->packet_bytes = 0;
    for (job *j = b->jobs; j < b->jobs + b->count; j++) {
        size_t start = b->packet_bytes;
        j->columns = ((size_t)lz_size(j->made.model) + packets - 1) / packets;
        for (int k = 0; k < j->made.count; k++) {
            j->offsets[k] = b->packet_bytes;
            b->packet_bytes += j->columns * element_bytes(j->made.parts[k]);
        }
        largest = b->packet_bytes - start > largest ? b->packet_bytes - start : largest;
    }
    return largest;
}

static bool batch_allocate(collective *c, batch *b)
{
    size_t ranks = (size_t)b->split->mpi->size, largest = packets_lay_out(b, 1);
    b->dealt = b->packet_bytes > MOST_GATHERED_BYTES / ranks;
    if (b->dealt)
        largest = packets_lay_out(b, ranks);
    b->outgoing = collective_allocate(c, b->packets, b->packet_bytes);
    b->incoming = collective_allocate(c, b->packets, b->packet_bytes);
    b->staging = collective_allocate(c, ranks, largest);
    return collective_is_sound(c);
}

static bool part_pack(collective *c, const batch *b, const job *j, int k)
{
    lz_array part = j->made.parts[k];
    size_t share = j->columns * element_bytes(part);
    memset(b->staging, 0, b->packets * share);
    if (!collective_check(
            c, lz_read(part, (void *)b->staging, (size_t)lz_size(part) * element_bytes(part))))
        return false;
    for (size_t packet = 0; packet < b->packets; packet++)
        memcpy(b->outgoing + packet * b->packet_bytes + j->offsets[k], b->staging + packet * share,
               share);
    return true;
}

static void batch_pack(collective *c, const batch *b)
{
    size_t count = 0;
    for (const job *j = b->jobs; j < b->jobs + b->count; j++)
        for (int k = 0; k < j->made.count; k++)
            b->arrays[count++] = j->made.parts[k];
    bool sound = collective_evaluate(c, count, b->arrays);
    for (const job *j = b->jobs; j < b->jobs + b->count; j++)
        for (int k = 0; sound && k < j->made.count; k++)
            sound = part_pack(c, b, j, k);
}

static bool batch_prepare(collective *c, batch *b, const lz_mpi_reduction *reductions)
{
    b->jobs = collective_allocate(c, b->count, sizeof *b->jobs);
    b->arrays = collective_allocate(c, b->count, MAX_PARTS * sizeof *b->arrays);
    for (size_t i = 0; i < b->count && collective_is_sound(c); i++)
        partials_build(c, b->split, reductions[i], &b->jobs[i].made);
    if (collective_is_sound(c) && batch_allocate(c, b) && b->split->count > 0)
        batch_pack(c, b);
    return b->jobs && b->arrays && collective_is_sound(c);
}

/* ---- Merging ---- */

/* The ranks that hold rows each give a row. Rank r's starts `stride` bytes after rank r - 1's. */
static lz_array stack_upload(collective *c, const batch *b, lz_dtype dtype, size_t columns,
                             const unsigned char *first, size_t stride)
{
    size_t holders = 0, bytes = columns * lz_dtype_size(dtype);
    for (int rank = 0; rank < b->split->mpi->size; rank++)
        if (split_count_of(b->split, rank) > 0)
            memcpy(b->staging + holders++ * bytes, first + (size_t)rank * stride, bytes);
    return lz_from_host(c->context, dtype, LZ_SHAPE(holders, columns), (void *)b->staging);
}

static lz_array rows_upload(collective *c, const batch *b)
{
    int64_t holders = 0, *counts = (int64_t *)b->staging;
    for (int rank = 0; rank < b->split->mpi->size; rank++)
        if (split_count_of(b->split, rank) > 0)
            counts[holders++] = split_count_of(b->split, rank);
    return lz_from_host(c->context, LZ_INT64, LZ_SHAPE(holders, 1), counts);
}

/* Leaves each job's merged columns in `arrays`, evaluated. */
static bool batch_merge(collective *c, const batch *b, const unsigned char *packets, size_t stride)
{
    for (size_t i = 0; i < b->count; i++) {
        const job *j = &b->jobs[i];
        lz_array stacks[MAX_PARTS], rows = {0};
        for (int k = 0; k < j->made.count; k++)
            stacks[k] = stack_upload(c, b, lz_dtype_of(j->made.parts[k]), j->columns,
                                     packets + j->offsets[k], stride);
        if (partials_need_rows(&j->made))
            rows = rows_upload(c, b);
        b->arrays[i] =
            j->made.count > 0 ? partials_merge(c, b->split, &j->made, stacks, rows) : j->made.model;
    }
    return collective_evaluate(c, b->count, b->arrays);
}

static void batch_gather(collective *c, const batch *b)
{
    if (!collective_exchange(c, b->outgoing, b->packet_bytes))
        return;
    batch_merge(c, b, collective_payload(c, 0), c->team->stride);
    if (c->novel)
        collective_agree(c);
}

/* A result is never larger than its parts, and so can take their place in the first packet. */
static void batch_deal(collective *c, const batch *b)
{
    if (!collective_agree(c) || !bytes_transpose(c, b->outgoing, b->incoming, b->packet_bytes))
        return;
    c->may_ask = true;
    batch_merge(c, b, b->incoming, b->packet_bytes);
    for (size_t i = 0; i < b->count && collective_is_sound(c); i++)
        if (b->jobs[i].made.count > 0)
            collective_check(c, lz_read(b->arrays[i], (void *)(b->outgoing + b->jobs[i].offsets[0]),
                                        b->jobs[i].columns * element_bytes(b->arrays[i])));
    collective_agree(c);
    for (size_t i = 0; i < b->count && !c->settled; i++) {
        const job *j = &b->jobs[i];
        lz_array model = j->made.model;
        if (j->made.count > 0 && bytes_gather(c, b->outgoing + j->offsets[0], b->staging,
                                              j->columns * element_bytes(model)))
            b->arrays[i] =
                lz_from_host(c->context, lz_dtype_of(model), lz_extents(model), (void *)b->staging);
        collective_check_array(c, b->arrays[i]);
    }
    collective_confirm(c);
}

/* ---- The calls ---- */

static lz_status reductions_run(lz_site site, const char *name, const lz_mpi_split *split,
                                lz_array *results, size_t count, const lz_mpi_reduction *reductions)
{
    collective c[1];
    batch b = {.split = split, .count = count};
    bool begun = collective_begin_giving(c, site, name, split);
    bool listed = count == 0 || (results && reductions);
    if (!listed)
        collective_refuse(c, LZ_ERROR_ARGUMENT, "the list of results or of reductions is NULL");
    bool prepared = begun && listed && batch_prepare(c, &b, reductions);
    if (!prepared)
        collective_agree(c);
    else if (b.dealt)
        batch_deal(c, &b);
    else
        batch_gather(c, &b);
    for (size_t i = 0; results && i < count; i++) {
        lz_array result = {0};
        if (prepared && collective_is_sound(c))
            result = lz_reshape(b.arrays[i], lz_extents(b.jobs[i].made.model));
        results[i] = collective_hand_over(c, result);
    }
    free(b.jobs);
    free(b.arrays);
    free(b.outgoing);
    free(b.incoming);
    free(b.staging);
    return collective_end(c);
}

lz_status lz_mpi_reduce_at(lz_site site, const lz_mpi_split *split, lz_array *results, size_t count,
                           const lz_mpi_reduction *reductions)
{
    return reductions_run(site, "mpi_reduce", split, results, count, reductions);
}

lz_array lz_mpi_reduce_one_at(lz_site site, const lz_mpi_split *split, lz_mpi_reduction reduction)
{
    lz_array result;
    reductions_run(site, operation_name(reduction.operation), split, &result, 1, &reduction);
    return result;
}
