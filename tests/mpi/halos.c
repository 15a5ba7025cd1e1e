#include "tests/mpi/ranks.h"

enum {
    WIDEST = 2 * ROWS + 30,
    FILL = -7
};

/* By bouncing between the ends, one at a time. */
static float padded_at(int64_t row, int64_t column, lz_pad_mode mode)
{
    while (row < 0 || row >= ROWS) {
        if (mode == LZ_PAD_CONSTANT)
            return FILL;
        if (mode == LZ_PAD_EDGE)
            row = row < 0 ? 0 : ROWS - 1;
        else if (mode == LZ_PAD_WRAP)
            row += row < 0 ? ROWS : -ROWS;
        else if (mode == LZ_PAD_REFLECT)
            row = row < 0 ? -row : 2 * (ROWS - 1) - row;
        else
            row = row < 0 ? -row - 1 : 2 * ROWS - 1 - row;
    }
    return element_at(row, column);
}

static float got[ROWS + 2 * WIDEST][COLUMNS];

static void got_read(lz_array x, int64_t rows)
{
    expect_ok(lz_mpi_eval(mpi, x));
    expect(lz_extent(x, 0) == rows);
    expect_ok(lz_read(x, &got[0][0], (size_t)rows * sizeof *got));
}

static lz_operand fill_for(lz_pad_mode mode)
{
    return LZ_OPERAND(mode == LZ_PAD_CONSTANT ? FILL : 0);
}

static void check_halo(const lz_mpi_split *split, int64_t width, lz_pad_mode mode)
{
    int64_t rows = split->count + 2 * width;
    got_read(lz_mpi_halo(split, block_create(split), width, mode, fill_for(mode)), rows);
    for (int64_t row = 0; row < rows; row++)
        for (int column = 0; column < COLUMNS; column++)
            expect(got[row][column] == padded_at(split->first - width + row, column, mode));
}

lz_array neighbours_weigh(lz_array rows, int64_t first, void *width)
{
    return lz_expr("k = rows.shape[0] - 2 * w\n"
                   "place = arange(first, first + k, dtype=float32)[:, None]\n"
                   "2 * rows[:k] + rows[w:w + k] + 4 * rows[2 * w:] + place",
                   rows, first, LZ_AS("w", *(const int64_t *)width));
}

static void check_stencil(const lz_mpi_split *split, int64_t width, lz_pad_mode mode)
{
    got_read(lz_mpi_stencil(split, block_create(split), neighbours_weigh, &width, width, mode,
                            fill_for(mode)),
             split->count);
    for (int64_t row = split->first; row < split->first + split->count; row++)
        for (int column = 0; column < COLUMNS; column++)
            expect(got[row - split->first][column] ==
                   2 * padded_at(row - width, column, mode) + element_at(row, column) +
                       4 * padded_at(row + width, column, mode) + (float)row);
}

static uint64_t launches_at_exchange;

/* By the time that a rank posts its messages, its device must have the interior. */
__attribute__((visibility("default"))) int MPI_Isend(const void *buf, int count,
                                                     MPI_Datatype datatype, int dest, int tag,
                                                     MPI_Comm comm, MPI_Request *request)
{
    launches_at_exchange = lz_counter_value(cx, LZ_KERNEL_LAUNCHES);
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

/* A step is the block's ends, the interior, and two edges written in place. A frozen context proves
 * that it builds and allocates nothing. */
static void check_steps(void)
{
    int64_t width = 2;
    lz_array u = block_create(even);
    for (int step = 0; step < 8; step++) {
        lz_scope round = lz_enter(cx);
        uint64_t launches = lz_counter_value(cx, LZ_KERNEL_LAUNCHES), sent = mpi->bytes_sent;
        uint64_t copies = lz_counter_value(cx, LZ_BUFFER_COPIES);
        int before = collectives;
        expect_ok(lz_set(&u, lz_mpi_stencil(even, u, neighbours_weigh, &width, 2, LZ_PAD_WRAP)));
        expect(mpi->size == 1 || launches_at_exchange - launches == 2);
        expect(lz_counter_value(cx, LZ_KERNEL_LAUNCHES) - launches <= 4);
        expect(lz_counter_value(cx, LZ_BUFFER_COPIES) == copies);
        expect(step < 4 || (collectives - before == 2 && mpi->bytes_sent - sent < 2048));
        lz_leave(round);
        if (step == 4)
            lz_freeze(cx);
    }
    lz_thaw(cx);
}

/* Functions whose rows have no elements, so that nothing is built. The first slices a local array,
 * and the second cannot give no rows. */
static lz_array coefficients_apply(lz_array rows, int64_t first, void *local)
{
    int64_t offset = first - ragged->first;
    return lz_mul(lz_index(rows, LZ_SLICE(1, -1)),
                  lz_index(*(lz_array *)local, LZ_SLICE(offset, offset + lz_extent(rows, 0) - 2)));
}

static lz_array windows_add(lz_array rows, int64_t first, void *data)
{
    (void)first, (void)data;
    return lz_sum(lz_sliding_window_view(rows, 3, 0), -1, LZ_DTYPE(LZ_INT32));
}

static void check_empty_ranks(void)
{
    lz_array x = lz_zeros(cx, LZ_FLOAT32, LZ_SHAPE(ragged->count, 0));
    expect(lz_extent(lz_mpi_stencil(ragged, x, coefficients_apply, &x, 1), 0) == ragged->count);
    lz_array sums = lz_mpi_stencil(ragged, x, windows_add, NULL, 1);
    expect(lz_extent(sums, 0) == ragged->count && lz_dtype_of(sums) == LZ_INT32);
}

void check_halos(void)
{
    static const int64_t widths[] = {0, 2, 90, WIDEST};
    for (lz_pad_mode mode = LZ_PAD_CONSTANT; mode <= LZ_PAD_WRAP; mode++) {
        for (size_t k = 0; k < sizeof widths / sizeof *widths; k++) {
            check_halo(even, widths[k], mode);
            check_halo(ragged, widths[k], mode);
        }
        check_stencil(even, 2, mode);
        check_stencil(ragged, 2, mode);
        check_stencil(even, 110, mode);
    }
    check_empty_ranks();
    check_steps();
}
