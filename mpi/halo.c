/* Every rank can work out from the split which rows any other needs, so a halo takes no
 * negotiation: it is a list of runs of rows, each from one rank, and each run is a message. */
#include "mpi/halo.h"

#include "mpi/messages.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* ---- Runs ---- */

typedef struct run {
    int owner;   /* -1 for the constant */
    int64_t row; /* of the whole array, for the run's first place */
    int step;    /* to the next row: 1, -1 or 0 */
    int64_t length;
} run;

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int row_owner(const lz_mpi_split *split, int64_t row)
{
    int low = 0, high = split->mpi->size - 1;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (split->starts[middle + 1] > row)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* What padding puts at a position of the whole array, and for how long it goes on so. */
static run run_of_padding(lz_pad_mode mode, int64_t rows, int64_t position)
{
    if (position >= 0 && position < rows)
        return (run){0, position, 1, rows - position};
    int64_t outside = position < 0 ? -position : INT64_MAX;
    if (mode == LZ_PAD_CONSTANT)
        return (run){-1, 0, 0, outside};
    if (mode == LZ_PAD_EDGE || rows == 1)
        return (run){0, position < 0 ? 0 : rows - 1, 0, outside};
    int64_t rising = mode == LZ_PAD_REFLECT ? rows - 1 : rows;
    int64_t period = mode == LZ_PAD_WRAP ? rows : 2 * rising;
    int64_t phase = (position % period + period) % period;
    if (phase < rising)
        return (run){0, phase, 1, rising - phase};
    return (run){0, rows - 1 - (phase - rising), -1, period - phase};
}

/* The run at a place in a rank's halos, which has `width` places before the block and then as many
 * after it. */
static run run_at(const halo *h, int rank, int64_t place)
{
    const int64_t *starts = h->split->starts;
    int64_t start = place < h->width ? starts[rank] : starts[rank + 1];
    run r = run_of_padding(h->mode, h->split->rows, start + place - h->width);
    r.length = least(r.length, h->width - place % h->width);
    if (r.owner < 0)
        return r;
    r.owner = row_owner(h->split, r.row);
    if (r.step != 0)
        r.length =
            least(r.length, r.step > 0 ? starts[r.owner + 1] - r.row : r.row - starts[r.owner] + 1);
    return r;
}

/* A run travels in rising order, and a repeated row once. */
static size_t run_bytes(const halo *h, run r)
{
    return (size_t)(r.step == 0 ? 1 : r.length) * h->row_bytes;
}

static const unsigned char *run_source(const halo *h, run r)
{
    int64_t lowest = r.step < 0 ? r.row - r.length + 1 : r.row;
    int64_t row = r.owner < 0 ? h->split->count : lowest - h->split->first;
    return h->ends + (size_t)(row < h->depth ? row : row - h->skipped) * h->row_bytes;
}

static void run_unfold(const halo *h, run r, unsigned char *rows)
{
    size_t bytes = h->row_bytes, length = (size_t)r.length;
    for (size_t k = 1; r.step == 0 && k < length; k++)
        memcpy(rows + k * bytes, rows, bytes);
    for (size_t k = 0; r.step < 0 && k < length / 2; k++) {
        unsigned char *low = rows + k * bytes, *high = rows + (length - 1 - k) * bytes;
        for (size_t i = 0; i < bytes; i++) {
            unsigned char kept = low[i];
            low[i] = high[i];
            high[i] = kept;
        }
    }
}

/* ---- Messages ---- */

/* Rules out most of many ranks at a glance. */
static bool rank_may_need_ours(const halo *h, int rank)
{
    const lz_mpi_split *split = h->split;
    int64_t low = split->starts[rank] - h->width, high = split->starts[rank + 1] + h->width;
    return low < 0 || high > split->rows ||
           (low < split->first + split->count && high > split->first);
}

/* Counts the messages to and from this rank, and posts them if there are requests. */
static size_t messages_walk(collective *c, const halo *h, MPI_Request *requests)
{
    int own = h->split->mpi->rank;
    size_t count = 0;
    for (int rank = 0; rank < h->split->mpi->size; rank++) {
        run r = {0};
        int64_t places = rank == own || rank_may_need_ours(h, rank) ? 2 * h->width : 0;
        for (int64_t place = 0; place < places && !c->settled; place += r.length) {
            r = run_at(h, rank, place);
            if (r.owner < 0 || (rank == own) == (r.owner == own))
                continue;
            if (requests && rank == own)
                bytes_receive(c, h->received + (size_t)place * h->row_bytes, run_bytes(h, r),
                              r.owner, &requests[count]);
            else if (requests)
                bytes_send(c, run_source(h, r), run_bytes(h, r), rank, &requests[count]);
            count++;
        }
    }
    return count;
}

static void rows_exchange(collective *c, const halo *h)
{
    messages_walk(c, h, h->requests);
    if (c->settled || !requests_await(c, MPI_SUCCESS, h->request_count, h->requests))
        return;
    int own = h->split->mpi->rank;
    run r = {0};
    for (int64_t place = 0; place < 2 * h->width; place += r.length) {
        r = run_at(h, own, place);
        unsigned char *rows = h->received + (size_t)place * h->row_bytes;
        if (r.owner < 0 || r.owner == own)
            memcpy(rows, run_source(h, r), run_bytes(h, r));
        run_unfold(h, r, rows);
    }
}

/* ---- The exchange ---- */

static lz_array rows_pad(collective *c, const halo *h, lz_array x, int64_t before, int64_t after)
{
    lz_widths widths = {2 * lz_rank(h->block), {before, after}};
    return lz_pad(x, widths, h->mode, h->value);
}

/* Padding a placeholder for the whole array finds whatever lz_pad would refuse. */
static bool halo_describe(collective *c, const halo *h)
{
    static const char *const modes[] = {"constant", "edge", "symmetric", "reflect", "wrap"};
    if (!collective_take_block(c, h->split, h->block))
        return false;
    lz_array whole = lz_placeholder(c->context, lz_dtype_of(h->block),
                                    shape_with_rows(lz_extents(h->block), h->split->rows));
    if (!collective_check_array(c, rows_pad(c, h, whole, h->width, h->width)))
        return false;
    collective_describe(c, ", width %" PRId64 ", mode %s", h->width, modes[h->mode]);
    return true;
}

static bool halo_allocate(collective *c, halo *h, size_t end_bytes)
{
    team *t = c->team;
    size_t bytes = end_bytes + 2 * (size_t)h->width * h->row_bytes;
    if (bytes > t->pinned_room) {
        lz_pinned_free(c->context, t->pinned);
        t->pinned = lz_pinned_alloc(c->context, bytes);
        t->pinned_room = t->pinned ? bytes : 0;
        if (!t->pinned)
            return collective_check(c, lz_last_status());
    }
    h->ends = t->pinned;
    h->received = h->ends + end_bytes;
    size_t count = messages_walk(c, h, NULL);
    if (count > INT_MAX)
        return collective_refuse(c, LZ_ERROR_LIMIT, "the halo would take over 2^31 messages");
    h->request_count = (int)count;
    h->requests = collective_allocate(c, count, sizeof(MPI_Request));
    return collective_is_sound(c);
}

bool halo_start(collective *c, halo *h)
{
    if (!halo_describe(c, h) || !collective_evaluate(c, 1, &h->block))
        return false;
    h->row_bytes = row_bytes_of(lz_dtype_of(h->block), lz_extents(h->block));
    if (h->width == 0 || h->row_bytes == 0)
        return true;
    h->depth = h->width + (h->mode == LZ_PAD_REFLECT);
    h->skipped = h->split->count - least(h->split->count, 2 * h->depth);
    lz_array ends = h->block;
    if (h->skipped > 0)
        ends =
            lz_concatenate(0, lz_index(ends, LZ_TO(h->depth)), lz_index(ends, LZ_FROM(-h->depth)));
    if (h->mode == LZ_PAD_CONSTANT)
        ends = rows_pad(c, h, ends, 0, 1);
    if (!collective_evaluate(c, 1, &ends))
        return false;
    size_t bytes = (size_t)lz_extent(ends, 0) * h->row_bytes;
    h->is_reading = halo_allocate(c, h, bytes) &&
                    collective_check(c, lz_read_async(ends, (void *)h->ends, bytes, &h->reading));
    return h->is_reading;
}

bool halo_finish(collective *c, halo *h, lz_array *before, lz_array *after)
{
    if (h->is_reading)
        collective_check(c, lz_wait(h->reading));
    bool agreed = collective_agree(c);
    if (agreed && h->is_reading)
        rows_exchange(c, h);
    free(h->requests);
    if (!agreed)
        return false;
    lz_shape shape = shape_with_rows(lz_extents(h->block), 2 * h->width);
    lz_array both = lz_from_host(c->context, lz_dtype_of(h->block), shape, (void *)h->received);
    *before = lz_index(both, LZ_TO(h->width));
    *after = lz_index(both, LZ_FROM(h->width));
    return true;
}

lz_array lz_mpi_halo_at(lz_site site, const lz_mpi_split *split, lz_array block, int64_t width,
                        lz_pad_mode mode, lz_operand value)
{
    collective c[1];
    halo h = {.split = split, .block = block, .width = width, .mode = mode, .value = value};
    if (collective_begin_giving(c, site, "mpi_halo", split))
        halo_start(c, &h);
    lz_array before, after;
    if (halo_finish(c, &h, &before, &after)) {
        block = lz_concatenate(0, before, block, after);
        collective_check_array(c, block);
    }
    collective_confirm(c);
    return collective_finish(c, block);
}
