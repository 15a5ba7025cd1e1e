/* Between the blocks and one rank. The root deals with one rank at a time, so it needs room for
 * one block only, and no count is limited to an int as MPI_Scatterv's are. */
#include "mpi/messages.h"
#include "mpi/split.h"

#include <stdlib.h>
#include <string.h>

typedef struct layout {
    lz_shape shape;
    lz_dtype dtype;
} layout;

static bool root_take(collective *c, int root, int lowest)
{
    if (root < lowest || root >= c->team->shown.size)
        return collective_refuse(c, LZ_ERROR_ARGUMENT, "the root is %d, and the ranks are 0 to %d",
                                 root, c->team->shown.size - 1);
    collective_describe(c, ", root %d", root);
    return true;
}

static size_t block_bytes(const lz_mpi_split *split, layout form, int rank)
{
    return (size_t)split_count_of(split, rank) * row_bytes_of(form.dtype, form.shape);
}

static void *largest_block_allocate(collective *c, const lz_mpi_split *split, layout form)
{
    size_t largest = 0;
    for (int rank = 0; rank < split->mpi->size; rank++)
        if (block_bytes(split, form, rank) > largest)
            largest = block_bytes(split, form, rank);
    return collective_allocate(c, largest, 1);
}

static lz_array rows_upload(collective *c, layout form, int64_t rows, const void *elements)
{
    lz_array made = {0};
    if (collective_is_sound(c)) {
        made = lz_from_host(c->context, form.dtype, shape_with_rows(form.shape, rows), elements);
        collective_check_array(c, made);
    }
    return made;
}

/* ---- Scatter ---- */

static lz_array block_of(collective *c, const lz_mpi_split *split, lz_array whole, int rank)
{
    return lz_index(whole, LZ_SLICE(split->starts[rank], split->starts[rank + 1]));
}

/* Once the others wait for their blocks, the root can no longer ask for kernels. */
static void blocks_prepare(collective *c, const lz_mpi_split *split, lz_array whole)
{
    for (int rank = 0; rank < split->mpi->size; rank++) {
        lz_array block = block_of(c, split, whole, rank);
        collective_prepare(c, 1, &block);
    }
}

/* The root's own comes last, and stays in `room`. After a failure the messages are empty. */
static void blocks_send(collective *c, const lz_mpi_split *split, lz_array whole, layout form,
                        void *room)
{
    const lz_mpi *mpi = split->mpi;
    for (int turn = 1; turn <= mpi->size && !c->settled; turn++) {
        int rank = (mpi->rank + turn) % mpi->size;
        size_t bytes = block_bytes(split, form, rank);
        lz_scope round = lz_enter(c->context);
        bool read = collective_is_sound(c) &&
                    collective_check(c, lz_read(block_of(c, split, whole, rank), room, bytes));
        lz_leave(round);
        if (rank != mpi->rank)
            bytes_send(c, room, read ? bytes : 0, rank, NULL);
    }
}

lz_array lz_mpi_scatter_at(lz_site site, const lz_mpi_split *split, lz_array whole, int root)
{
    collective c[1];
    layout form;
    memset(&form, 0, sizeof form);
    bool is_root = collective_begin_giving(c, site, "mpi_scatter", split) &&
                   root_take(c, root, 0) && root == split->mpi->rank;
    if (is_root && whole_check(c, split, whole)) {
        form.shape = lz_extents(whole);
        form.dtype = lz_dtype_of(whole);
        blocks_prepare(c, split, whole);
    }
    if (!collective_exchange(c, &form, sizeof form))
        return collective_finish(c, whole);
    memcpy(&form, collective_payload(c, root), sizeof form);
    size_t bytes = block_bytes(split, form, split->mpi->rank);
    void *room =
        is_root ? largest_block_allocate(c, split, form) : collective_allocate(c, bytes, 1);
    if (collective_confirm(c) && is_root)
        blocks_send(c, split, whole, form, room);
    else if (!c->settled)
        bytes_receive(c, room, bytes, root, NULL);
    lz_array block = rows_upload(c, form, split->count, room);
    free(room);
    collective_confirm(c);
    return collective_finish(c, block);
}

/* ---- Gather ---- */

typedef struct gathering {
    const lz_mpi_split *split;
    layout form;
    void *own;
} gathering;

static bool gathering_start(collective *c, gathering *g, lz_array block)
{
    if (!collective_take_block(c, g->split, block))
        return false;
    g->form = (layout){lz_extents(block), lz_dtype_of(block)};
    g->own = block_download(c, block);
    return g->own != NULL;
}

static void own_block_send(collective *c, const gathering *g, int root)
{
    bytes_send(c, g->own, block_bytes(g->split, g->form, g->split->mpi->rank), root, NULL);
}

static bool block_receive(collective *c, const gathering *g, int rank, void *room)
{
    size_t bytes = block_bytes(g->split, g->form, rank);
    if (rank != g->split->mpi->rank)
        return !c->settled && bytes_receive(c, room, bytes, rank, NULL);
    if (room && g->own)
        memcpy(room, g->own, bytes);
    return true;
}

lz_array lz_mpi_gather_at(lz_site site, const lz_mpi_split *split, lz_array block, int root)
{
    collective c[1];
    gathering g = {.split = split};
    bool started = collective_begin_giving(c, site, "mpi_gather", split) &&
                   root_take(c, root, LZ_MPI_EVERY_RANK) && gathering_start(c, &g, block);
    bool to_all = root == LZ_MPI_EVERY_RANK;
    size_t rows = started && (to_all || root == split->mpi->rank) ? (size_t)split->rows : 0;
    size_t row_bytes = row_bytes_of(g.form.dtype, g.form.shape);
    unsigned char *whole = collective_allocate(c, rows, row_bytes);
    if (collective_agree(c)) {
        int collector = to_all ? 0 : root;
        if (split->mpi->rank != collector)
            own_block_send(c, &g, collector);
        for (int rank = 0; split->mpi->rank == collector && rank < split->mpi->size; rank++)
            block_receive(c, &g, rank, whole + (size_t)split->starts[rank] * row_bytes);
        if (to_all && !c->settled)
            bytes_broadcast(c, whole, rows * row_bytes, c->team->everyone);
    }
    free(g.own);
    lz_array result = rows_upload(c, g.form, (int64_t)rows, whole);
    free(whole);
    collective_confirm(c);
    return collective_finish(c, result);
}

/* It goes on receiving after a failure, since the senders wait. */
static void blocks_visit(collective *c, const gathering *g, void *room,
                         lz_mpi_block_visitor *visitor, void *data)
{
    for (int rank = 0; rank < g->split->mpi->size && block_receive(c, g, rank, room); rank++) {
        int64_t rows = split_count_of(g->split, rank);
        lz_scope round = lz_enter(c->context);
        lz_array block = rows_upload(c, g->form, rows, room);
        if (rows > 0 && collective_is_sound(c))
            collective_check(c, visitor(block, g->split->starts[rank], data));
        lz_leave(round);
    }
}

lz_status lz_mpi_gather_each_at(lz_site site, const lz_mpi_split *split, lz_array block, int root,
                                lz_mpi_block_visitor *visitor, void *data)
{
    collective c[1];
    gathering g = {.split = split};
    bool is_root = collective_begin_split(c, site, "mpi_gather_each", split) &&
                   root_take(c, root, 0) && gathering_start(c, &g, block) &&
                   root == split->mpi->rank;
    if (is_root && !visitor)
        collective_refuse(c, LZ_ERROR_ARGUMENT, "the visitor is NULL");
    void *room = is_root ? largest_block_allocate(c, split, g.form) : NULL;
    if (collective_agree(c) && is_root && visitor)
        blocks_visit(c, &g, room, visitor, data);
    else if (!c->settled)
        own_block_send(c, &g, root);
    free(g.own);
    free(room);
    collective_confirm(c);
    return collective_end(c);
}
