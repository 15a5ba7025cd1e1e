/* on_ranks FOLDER [types|wide|large|devices]: tests/mpi/test_mpi.py runs this. */
#include "tests/mpi/ranks.h"

#include <unistd.h>

lz_mpi *mpi;
lz_context *cx;
lz_mpi_split *even, *ragged;
int collectives;
static const char *folder;

/* ---- Counting collectives, through MPI's profiling interface ---- */

#define COUNTED(name, parameters, arguments)                   \
    __attribute__((visibility("default"))) int name parameters \
    {                                                          \
        collectives++;                                         \
        return P##name arguments;                              \
    }

COUNTED(MPI_Allgather,
        (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
         MPI_Datatype recvtype, MPI_Comm comm),
        (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm))
COUNTED(MPI_Alltoall,
        (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
         MPI_Datatype recvtype, MPI_Comm comm),
        (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm))
COUNTED(MPI_Iallgather,
        (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
         MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request),
        (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm, request))
COUNTED(MPI_Iallreduce,
        (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
         MPI_Comm comm, MPI_Request *request),
        (sendbuf, recvbuf, count, datatype, op, comm, request))
COUNTED(MPI_Bcast, (void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm),
        (buffer, count, datatype, root, comm))
COUNTED(MPI_Ibarrier, (MPI_Comm comm, MPI_Request *request), (comm, request))

/* ---- Support ---- */

void give_up(const char *site, const char *claim)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fprintf(stderr, "%s: rank %d expected %s\nthe last error: %s\n", site, rank, claim,
            lz_last_error());
    _exit(1);
}

void expect_failure_at(const char *site, lz_status got, lz_status wanted, const char *words)
{
    /* The ranks may have called from different lines. */
    const char *message = strchr(lz_last_error(), ' ');
    char own[1024] = "", first[1024];
    if (got != wanted || !message || !strstr(message, words))
        give_up(site, words);
    (void)snprintf(own, sizeof own, "%s", strchr(message + 1, ' '));
    memcpy(first, own, sizeof first);
    PMPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
    if (strcmp(own, first) != 0)
        give_up(site, first);
}

float element_at(int64_t row, int64_t column)
{
    return (float)((row * COLUMNS + column) * 37 % 8191);
}

lz_array block_create(const lz_mpi_split *split)
{
    static float rows[ROWS][COLUMNS];
    for (int64_t row = 0; row < split->count; row++)
        for (int column = 0; column < COLUMNS; column++)
            rows[row][column] = element_at(split->first + row, column);
    return lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(split->count, COLUMNS), &rows[0][0]);
}

bool holds_rows(lz_array x, int64_t first, int64_t count)
{
    static float rows[ROWS][COLUMNS];
    bool same = lz_rank(x) == 2 && lz_extent(x, 0) == count &&
                lz_read(x, &rows[0][0], (size_t)count * sizeof *rows) == LZ_OK;
    for (int64_t row = 0; row < count; row++)
        for (int column = 0; column < COLUMNS; column++)
            same &= rows[row][column] == element_at(first + row, column);
    return same;
}

const char *path_of(const char *name)
{
    static char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

/* ---- Opening ---- */

static void splits_create(void)
{
    static const int counts[4][4] = {{ROWS}, {0, ROWS}, {130, 0, 81}, {140, 1, 70, 0}};
    even = lz_mpi_split_evenly(mpi, ROWS);
    ragged = lz_mpi_split_blocks(mpi, counts[mpi->size - 1][mpi->rank]);
    expect(even && ragged && even->rows == ROWS && ragged->rows == ROWS);
    expect(even->count == ROWS / mpi->size + (mpi->rank < ROWS % mpi->size));
    expect(ragged->count == counts[mpi->size - 1][mpi->rank]);
    int64_t first = 0;
    for (int rank = 0; rank < mpi->rank; rank++)
        first += counts[mpi->size - 1][rank];
    expect(ragged->first == first && ragged->starts[mpi->rank] == first);
}

static void check_failing_to_open(bool is_last)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.device = is_last ? "no such device" : NULL;
    expect(!lz_mpi_open(MPI_COMM_WORLD, &options));
    expect_failure(lz_last_status(), LZ_ERROR_NO_DEVICE, "no such device");
    options = (lz_options)LZ_OPTIONS_INIT;
    options.bundles = path_of("missing.lzb");
    expect(!lz_mpi_open(MPI_COMM_WORLD, &options));
    expect_failure(lz_last_status(), LZ_ERROR_FILE, "on rank 0: ");
    expect(!lz_mpi_open(MPI_COMM_NULL, NULL) && lz_last_status() == LZ_ERROR_ARGUMENT);
}

/* With two devices, the ranks take turns, and each device has a leader. */
static void check_devices(void)
{
    expect(lz_device_index(cx) == mpi->rank % 2 && mpi->leader == mpi->rank % 2);
    double largest = 0;
    expect_ok(lz_item_double(lz_mpi_max(even, block_create(even)), &largest));
    float expected = 0;
    for (int k = 0; k < ROWS * COLUMNS; k++)
        expected = fmaxf(expected, element_at(0, k));
    expect(largest == expected);
}

/* What the leader has used serves ranks that can neither compile nor find the file. */
static void check_bundles(void)
{
    lz_bundle *bundle = lz_bundle_new();
    double first = 0, second = 0;
    lz_array sum = lz_sum(block_create(even));
    expect_ok(lz_mpi_eval(mpi, sum));
    expect_ok(lz_item_double(sum, &first));
    lz_bundle_add_arrays(bundle, lz_sum(block_create(even)));
    if (mpi->rank == 0) {
        expect_ok(lz_bundle_fill(bundle, cx));
        expect_ok(lz_bundle_save(bundle, path_of("sum.lzb")));
    }
    lz_bundle_free(bundle);
    lz_options options = LZ_OPTIONS_INIT;
    options.no_compile = options.no_disk_cache = true;
    options.bundles = path_of(mpi->rank == 0 ? "sum.lzb" : "missing.lzb");
    lz_mpi *strict = lz_mpi_open(MPI_COMM_WORLD, &options);
    expect(strict);
    lz_enter(strict->context);
    lz_array x = lz_copy_to(strict->context, block_create(even));
    expect_ok(lz_item_double(lz_sum(x), &second));
    expect(first == second && lz_counter_value(strict->context, LZ_BINARY_LOADS) > 0);
    expect_failure(lz_mpi_eval(strict, lz_cbrt(x)), LZ_ERROR_FORBIDDEN, "on rank 0: ");
    lz_mpi_close(strict);
}

static void checks_run(const char *part)
{
    if (strcmp(part, "types") == 0) {
        check_every_type();
    } else if (strcmp(part, "wide") == 0) {
        check_wide_reductions();
    } else if (strcmp(part, "large") == 0) {
        check_large_counts();
    } else if (strcmp(part, "devices") == 0) {
        check_devices();
    } else {
        expect(mpi->leader == 0);
        check_failing_to_open(mpi->rank == mpi->size - 1);
        check_reductions();
        check_halos();
        check_moving();
        check_errors();
        check_bundles();
    }
}

int main(int argc, char **argv)
{
    int threading = 0;
    expect(argc > 1 && !lz_mpi_open(MPI_COMM_WORLD, NULL) && strstr(lz_last_error(), "MPI_Init"));
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    folder = argv[1];
    mpi = lz_mpi_open(MPI_COMM_WORLD, NULL);
    expect(mpi && mpi->size <= 4);
    cx = mpi->context;
    lz_enter(cx);
    splits_create();
    checks_run(argc > 2 ? argv[2] : "");

    /* In all of that, only leaders have compiled, or could have touched a cache. */
    uint64_t builds = lz_counter_value(cx, LZ_SOURCE_BUILDS);
    expect(mpi->rank == mpi->leader ? *lz_cache_dir(cx) : builds == 0 && !*lz_cache_dir(cx));
    if (mpi->rank == 0)
        printf("passed on %d ranks, with %d builds\n", mpi->size, (int)builds);
    check_leaving_early();
    MPI_Finalize();
    return 0;
}
