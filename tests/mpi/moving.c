/* Scatter, gather, files and random arrays. */
#include "tests/mpi/ranks.h"

static lz_status block_visit(lz_array block, int64_t first, void *next)
{
    expect(first == *(int64_t *)next && lz_extent(block, 0) > 0);
    expect(holds_rows(block, first, lz_extent(block, 0)));
    *(int64_t *)next += lz_extent(block, 0);
    return LZ_OK;
}

static void check_scatter_and_gather(const lz_mpi_split *split)
{
    int root = mpi->size - 1;
    lz_array x = block_create(split), whole = lz_mpi_gather(split, x, root);
    expect(holds_rows(whole, 0, mpi->rank == root ? ROWS : 0));
    expect(holds_rows(lz_mpi_gather(split, x, LZ_MPI_EVERY_RANK), 0, ROWS));
    lz_array scattered = lz_mpi_scatter(split, mpi->rank == root ? whole : (lz_array){0}, root);
    expect(holds_rows(scattered, split->first, split->count));
    int64_t next = 0;
    expect_ok(lz_mpi_gather_each(split, x, root, block_visit, &next));
    expect(next == (mpi->rank == root ? ROWS : 0));
}

/* NumPy has written the files that this reads, and reads the one that it writes. */
static void check_files(const lz_mpi_split *split)
{
    static const char *const names[] = {"plain.npy", "swapped.npy", "column-major.npy"};
    for (int k = 0; k < 3; k++) {
        lz_array x = lz_mpi_npy_load(split, path_of(names[k]));
        expect_ok(lz_mpi_eval(mpi, x));
        expect(holds_rows(x, split->first, split->count));
    }
    expect_ok(lz_mpi_npy_save(split, block_create(split), path_of("saved.npy")));
    lz_mpi_split *found = lz_mpi_split_npy(mpi, path_of("saved.npy"));
    expect(found && found->rows == ROWS && found->first == even->first);
    expect(holds_rows(lz_mpi_npy_load(found, path_of("saved.npy")), even->first, even->count));
    lz_mpi_split_free(found);
}

static lz_array noise_create(int64_t rows)
{
    return lz_random_uniform(cx, LZ_FLOAT32, LZ_SHAPE(rows, COLUMNS), 7);
}

static void check_random(const lz_mpi_split *split)
{
    static float alone[ROWS][COLUMNS], joined[ROWS][COLUMNS];
    lz_array whole = noise_create(ROWS);
    lz_array gathered = lz_mpi_gather(split, lz_mpi_block(split, whole), LZ_MPI_EVERY_RANK);
    expect_ok(lz_mpi_eval(mpi, whole));
    expect_ok(lz_read(whole, &alone[0][0], sizeof alone));
    expect_ok(lz_read(gathered, &joined[0][0], sizeof joined));
    for (int k = 0; k < ROWS * COLUMNS; k++)
        expect(alone[k / COLUMNS][k % COLUMNS] == joined[k / COLUMNS][k % COLUMNS]);
}

/* Rank 0 claims 128 TiB, which no other computes, even to read its own at several places. */
static void check_random_is_local(void)
{
    lz_mpi_split *vast = lz_mpi_split_blocks(mpi, mpi->rank == 0 ? (int64_t)1 << 40 : 40);
    lz_array x = lz_mpi_block(vast, noise_create(vast->rows));
    lz_array y = lz_expr("x[:38] * x[1:39] + x[2:40]", x);
    float values[38 * COLUMNS];
    expect_ok(lz_mpi_eval(mpi, y));
    expect_ok(lz_read(y, values, sizeof values));
    expect(values[0] != values[1] && values[0] > 0 && values[0] < 2);
}

void check_moving(void)
{
    for (int k = 0; k < 2; k++) {
        check_scatter_and_gather(k ? ragged : even);
        check_files(k ? ragged : even);
        check_random(k ? ragged : even);
    }
    check_random_is_local();
}

static void expect_pattern(lz_array x, int64_t first, int64_t count)
{
    int64_t places[] = {0, count / 2, count - 1};
    expect(lz_size(x) == count);
    for (int k = 0; k < 3; k++) {
        int64_t value = 0;
        lz_array element = lz_index(x, places[k]);
        expect_ok(lz_mpi_eval(mpi, element));
        expect_ok(lz_item_int64(element, &value));
        expect(value == (first + places[k]) % 251);
    }
}

/* On two ranks: rank 0's block has over 2^31 bytes, and rank 1's lies beyond it in the file. */
void check_large_counts(void)
{
    lz_mpi_split *split = lz_mpi_split_blocks(mpi, mpi->rank == 0 ? ((int64_t)1 << 31) + 999 : 999);
    lz_array whole = lz_expr("(arange(n) % 251).astype(uint8)", LZ_AS("n", split->rows));
    lz_array x = lz_mpi_scatter(split, whole, 1);
    expect_ok(lz_mpi_npy_save(split, x, path_of("large.npy")));
    lz_drop(x);
    expect_pattern(lz_mpi_npy_load(split, path_of("large.npy")), split->first, split->count);
}
