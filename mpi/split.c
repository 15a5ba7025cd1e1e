#include "mpi/split.h"

#include <inttypes.h>
#include <stdlib.h>

/* As many as an array can have, and few enough that sums of rows do not overflow. */
static const int64_t most_rows = (int64_t)1 << 56;

team_split *split_allocate(collective *c)
{
    size_t starts = ((size_t)c->team->shown.size + 1) * sizeof(int64_t);
    team_split *made = collective_allocate(c, 1, sizeof *made + starts);
    if (made)
        made->shown.mpi = &c->team->shown;
    return made;
}

void split_share_evenly(team_split *made, int64_t rows)
{
    int size = made->shown.mpi->size;
    for (int rank = 0; rank < size; rank++)
        made->starts[rank + 1] = made->starts[rank] + rows / size + (rank < rows % size);
}

lz_mpi_split *split_finish(collective *c, team_split *made)
{
    if (collective_end(c) != LZ_OK || !made) {
        free(made);
        return NULL;
    }
    lz_mpi_split *split = &made->shown;
    const lz_mpi *mpi = split->mpi;
    split->starts = made->starts;
    split->rows = made->starts[mpi->size];
    split->first = made->starts[mpi->rank];
    split->count = split_count_of(split, mpi->rank);
    made->fingerprint = fingerprint_add(0, made->starts, (size_t)mpi->size * sizeof(int64_t));
    made->next = c->team->splits;
    c->team->splits = made;
    return split;
}

static bool rows_check(collective *c, int64_t rows)
{
    return (rows >= 0 && rows <= most_rows) ||
           collective_refuse(c, LZ_ERROR_SHAPE, "there can be 0 to 2^56 rows, not %" PRId64, rows);
}

lz_mpi_split *lz_mpi_split_evenly_at(lz_site site, lz_mpi *mpi, int64_t rows)
{
    collective c[1];
    bool sound = collective_begin(c, site, "mpi_split_evenly", mpi) && rows_check(c, rows);
    team_split *made = sound ? split_allocate(c) : NULL;
    c->own.shapes = (uint64_t)rows;
    collective_describe(c, " of %" PRId64 " rows", rows);
    if (collective_agree(c) && made)
        split_share_evenly(made, rows);
    return split_finish(c, made);
}

lz_mpi_split *lz_mpi_split_blocks_at(lz_site site, lz_mpi *mpi, int64_t count)
{
    collective c[1];
    bool sound = collective_begin(c, site, "mpi_split_blocks", mpi) && rows_check(c, count);
    team_split *made = sound ? split_allocate(c) : NULL;
    sound = collective_exchange(c, &count, sizeof count) && made;
    for (int rank = 0; sound && rank < mpi->size; rank++) {
        made->starts[rank + 1] = made->starts[rank] + *(const int64_t *)collective_payload(c, rank);
        sound = rows_check(c, made->starts[rank + 1]);
    }
    return split_finish(c, made);
}

void lz_mpi_split_free(lz_mpi_split *split)
{
    if (!split)
        return;
    team_split **place = &team_of(split->mpi)->splits, *found = (team_split *)split;
    while (*place != found)
        place = &(*place)->next;
    *place = found->next;
    free(found);
}

bool whole_check(collective *c, const lz_mpi_split *split, lz_array whole)
{
    if (!collective_check_array(c, whole))
        return false;
    return (lz_rank(whole) > 0 && lz_extent(whole, 0) == split->rows) ||
           collective_refuse(c, LZ_ERROR_SHAPE,
                             "the whole array has shape %s, but the split has %" PRId64 " rows",
                             shape_spell(lz_extents(whole)).text, split->rows);
}

/* This takes no part in a collective, so it also serves in a callback. */
lz_array lz_mpi_block_at(lz_site site, const lz_mpi_split *split, lz_array whole)
{
    collective c[1] = {{.site = site, .name = "mpi_block"}};
    if (!split) {
        collective_begin_split(c, site, c->name, NULL);
        return collective_finish(c, whole);
    }
    c->context = split->mpi->context;
    if (!whole_check(c, split, whole))
        return collective_finish(c, whole);
    return lz_index(whole, LZ_SLICE(split->first, split->first + split->count));
}
