/* The last rank goes wrong in each way, in each call, and all must hear of it and go on. */
#include "tests/mpi/ranks.h"

#include <sys/stat.h>

static bool is_culprit(void)
{
    return mpi->rank == mpi->size - 1;
}

static lz_status block_ignore(lz_array block, int64_t first, void *status)
{
    (void)block, (void)first;
    return *(const lz_status *)status;
}

/* `words` are in the message of every call that takes a block. */
static void expect_all_fail(lz_array bad, lz_status status, const char *words)
{
    lz_array x = is_culprit() ? bad : block_create(even);
    lz_status fine = LZ_OK;
    int64_t width = 2;
    expect_error(lz_mpi_sum(even, x), status, words);
    expect_error(lz_mpi_halo(even, x, 2, LZ_PAD_WRAP), status, words);
    expect_error(lz_mpi_stencil(even, x, neighbours_weigh, &width, 2, LZ_PAD_WRAP), status, words);
    expect_error(lz_mpi_gather(even, x, 0), status, words);
    expect_failure(lz_mpi_gather_each(even, x, 0, block_ignore, &fine), status, words);
    expect_failure(lz_mpi_npy_save(even, x, path_of("saved.npy")), status, words);
}

static lz_array uploaded_zeros(lz_dtype dtype, int64_t rows, int64_t columns)
{
    static const int64_t zeros[ROWS * 2 * COLUMNS];
    return lz_from_host(cx, dtype, LZ_SHAPE(rows, columns), (const void *)zeros);
}

/* The kernel finds that an index is out of range. */
static lz_array faulty(int64_t rows)
{
    int32_t indices[ROWS] = {[20] = 999};
    lz_array x = lz_index(uploaded_zeros(LZ_FLOAT32, rows, COLUMNS),
                          lz_from_host(cx, LZ_INT32, LZ_SHAPE(rows), indices));
    expect_failure(lz_mpi_eval(mpi, is_culprit() ? x : block_create(even)), LZ_ERROR_INDEX, "999");
    return x;
}

static void check_bad_blocks(void)
{
    char who[1024];
    (void)snprintf(who, sizeof who, "on rank %d: %s:", mpi->size - 1, __FILE__);
    lz_array x = block_create(even);
    expect_all_fail(lz_add(x, lz_zeros(cx, LZ_FLOAT32, LZ_SHAPE(5))), LZ_ERROR_SHAPE, who);
    expect_all_fail((lz_array){0}, LZ_ERROR_HANDLE, "zeroed handle");
    expect_all_fail(lz_index(x, LZ_FROM(1)), LZ_ERROR_SHAPE, "but the split gives it");
    expect_all_fail(faulty(even->count), LZ_ERROR_INDEX, "999");
    expect_error(lz_mpi_scatter(even, faulty(ROWS), mpi->size - 1), LZ_ERROR_INDEX, "999");
    expect_error(lz_mpi_scatter(even, lz_index(x, 0), 0), LZ_ERROR_SHAPE, "the whole array has");
    expect_error(lz_mpi_block(even, lz_index(x, 0)), LZ_ERROR_SHAPE, "the whole array has");
    if (mpi->size == 1)
        return;
    expect_all_fail(uploaded_zeros(LZ_INT32, even->count, COLUMNS), LZ_ERROR_TYPE,
                    "int32[211, 32]");
    expect_all_fail(uploaded_zeros(LZ_FLOAT32, even->count, 2 * COLUMNS), LZ_ERROR_SHAPE,
                    "float32[211, 64]");
}

static void check_disagreements(void)
{
    lz_array x = block_create(even);
    bool odd = is_culprit();
    expect_error(lz_mpi_halo(even, x, odd ? 90 : 2), LZ_ERROR_ARGUMENT, "width 90");
    expect_error(lz_mpi_halo(even, x, 2, odd ? LZ_PAD_WRAP : LZ_PAD_EDGE), LZ_ERROR_ARGUMENT,
                 "mode wrap");
    expect_error(odd ? lz_mpi_halo(even, x, 2) : lz_mpi_sum(even, x), LZ_ERROR_ARGUMENT,
                 "called mpi_halo");
    expect_error(lz_mpi_gather(even, x, odd), LZ_ERROR_ARGUMENT, "root 1");
    expect_error(lz_mpi_gather(odd ? ragged : even, odd ? block_create(ragged) : x, 0),
                 LZ_ERROR_ARGUMENT, "the ranks disagree");
    expect_error(lz_mpi_sum(lz_mpi_split_evenly(mpi, odd ? 5 : 6), x), LZ_ERROR_SHAPE, "of 5 rows");
}

/* `data` points to the row whose result fails. */
static lz_array fail_at(lz_array rows, int64_t first, void *data)
{
    if (first == *(const int64_t *)data)
        return lz_failure(cx, "model", LZ_ERROR_LIMIT, "it diverged");
    return neighbours_weigh(rows, first, &(int64_t){2});
}

static lz_array misbehave(lz_array rows, int64_t first, void *nests)
{
    (void)first;
    return nests ? lz_mpi_sum(even, rows) : rows;
}

static void check_callbacks(void)
{
    lz_array x = block_create(even);
    int64_t rows[] = {2, ROWS - 2}; /* of an interior, and of an edge */
    for (int k = 0; k < 2; k++)
        expect_error(lz_mpi_stencil(even, x, fail_at, &rows[k], 2, LZ_PAD_WRAP), LZ_ERROR_LIMIT,
                     "it diverged");
    expect_error(lz_mpi_stencil(even, x, misbehave, NULL, 2), LZ_ERROR_SHAPE, "must give");
    expect_error(lz_mpi_stencil(even, x, misbehave, &x, 2), LZ_ERROR_ARGUMENT, "a callback cannot");
    expect_error(lz_mpi_stencil(even, x, NULL, NULL, 2), LZ_ERROR_ARGUMENT, "function is NULL");
    lz_status status = LZ_ERROR_FILE;
    expect_failure(lz_mpi_gather_each(even, x, 0, block_ignore, &status), status, "on rank 0");
}

static void check_passing_on(void)
{
    lz_array x =
        is_culprit() ? lz_failure(cx, "input", LZ_ERROR_FILE, "no mesh") : block_create(even);
    for (int step = 0; step < 200; step++)
        x = lz_mpi_halo(even, x, 0);
    expect_error(x, LZ_ERROR_FILE, "no mesh");
    expect(strlen(lz_last_error()) < 3 * strlen(__FILE__) + 100);
}

static void check_bad_arguments(void)
{
    lz_array x = block_create(even);
    expect_error(lz_mpi_sum(even, x, 1), LZ_ERROR_ARGUMENT, "lz_sum reduces each block");
    expect_error(lz_mpi_sum(even, x, 2), LZ_ERROR_SHAPE, "axis");
    expect_error(lz_mpi_halo(even, x, is_culprit() ? -1 : 2), LZ_ERROR_ARGUMENT, "pad");
    expect_error(lz_mpi_gather(even, x, mpi->size), LZ_ERROR_ARGUMENT, "the root is");
    expect(!lz_mpi_split_blocks(mpi, is_culprit() ? -1 : 3));
    expect_failure(lz_last_status(), LZ_ERROR_SHAPE, "not -1");
    expect_failure(lz_mpi_check(mpi, is_culprit() ? lz_read(x, NULL, 1) : LZ_OK), LZ_ERROR_ARGUMENT,
                   "read");
}

static void check_bad_files(void)
{
    expect_error(lz_mpi_npy_load(even, path_of("missing.npy")), LZ_ERROR_FILE, "No such file");
    expect_error(lz_mpi_npy_load(even, path_of("short.npy")), LZ_ERROR_FILE, "shorter than");
    expect_error(lz_mpi_npy_load(even, path_of("text.npy")), LZ_ERROR_FILE, "text.npy");
    expect_error(lz_mpi_npy_load(lz_mpi_split_evenly(mpi, 5), path_of("plain.npy")), LZ_ERROR_SHAPE,
                 "[211, 32]");
    lz_array x = block_create(even);
    expect_failure(lz_mpi_npy_save(even, x, path_of("missing/x.npy")), LZ_ERROR_FILE,
                   "cannot write");
    expect_failure(lz_mpi_npy_save(even, x, path_of(".")), LZ_ERROR_FILE, "Is a directory");
    (void)mkfifo(path_of("pipe"), 0600); /* whichever rank comes first */
    expect_failure(lz_mpi_npy_save(even, x, path_of("pipe")), LZ_ERROR_FILE, "not a regular file");
}

void check_errors(void)
{
    check_bad_blocks();
    if (mpi->size > 1)
        check_disagreements();
    check_callbacks();
    check_passing_on();
    check_bad_arguments();
    check_bad_files();
    expect(holds_rows(lz_mpi_gather(even, block_create(even), LZ_MPI_EVERY_RANK), 0, ROWS));
}

void check_leaving_early(void)
{
    if (is_culprit())
        lz_failure(cx, "input", LZ_ERROR_FILE, "no mesh");
    for (int k = 0; k < 2 && !is_culprit(); k++) {
        expect(lz_mpi_check(mpi, LZ_OK) == LZ_ERROR_ARGUMENT);
        expect(strstr(lz_last_error(), "called mpi_close") && strstr(lz_last_error(), "no mesh"));
    }
    lz_mpi_close(mpi);
}
