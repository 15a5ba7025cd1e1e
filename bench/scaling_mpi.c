/* A five-point stencil on one plate, by all the ranks against rank 0 alone:
 *
 *     LAZULI_DEVICE=cpu:1 mpirun -n 2 --bind-to core build/bench/scaling_mpi [SIDE]
 *
 * "Apart" is the same blocks with no exchange and no waiting, which is what the machine allows: the
 * ranks may share memory bandwidth. The ways take turns, so that a slow spell falls on all. */
#include "bench/support/timing.h"

#include <lazuli/mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    BATCHES = 9,
    STEPS = 40
};

typedef struct way {
    const char *name;
    lz_mpi *mpi; /* NULL on a rank that sits this out */
    lz_mpi_split *split;
    lz_array plate;
    bool exchanges;
    double seconds[BATCHES]; /* a step */
    uint64_t bytes;          /* that this rank sent in a step */
} way;

static lz_array diffuse(lz_array rows, int64_t first, void *data)
{
    (void)first, (void)data;
    return lz_expr(
        "u = pad(rows, ((0, 0), (1, 1)), mode='edge')\n"
        "0.2 * (u[1:-1, 1:-1] + u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])",
        rows);
}

static way way_create(const char *name, lz_mpi *mpi, int64_t side, bool exchanges)
{
    way made = {.name = name, .mpi = mpi, .exchanges = exchanges};
    if (!mpi)
        return made;
    lz_enter(mpi->context);
    made.split = lz_mpi_split_evenly(mpi, side);
    made.plate = lz_mpi_block(made.split,
                              lz_random_uniform(mpi->context, LZ_FLOAT32, LZ_SHAPE(side, side), 1));
    require(lz_mpi_eval(mpi, made.plate) == LZ_OK, lz_last_error());
    return made;
}

static void way_step(way *w)
{
    lz_scope round = lz_enter(w->mpi->context);
    lz_set(&w->plate, w->exchanges
                          ? lz_mpi_stencil(w->split, w->plate, diffuse, NULL, 1, LZ_PAD_EDGE)
                          : diffuse(lz_pad(w->plate, LZ_WIDTHS(1, 1, 0, 0), LZ_PAD_EDGE), 0, NULL));
    require(lz_eval(w->plate) == LZ_OK, lz_last_error());
    lz_leave(round);
}

/* An idle rank must leave the machine to the others. */
static void ranks_meet(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* The slowest rank's time counts. */
static double way_time(way *w)
{
    double seconds = 0;
    ranks_meet();
    if (w->mpi) {
        uint64_t sent = w->mpi->bytes_sent;
        double start = seconds_now();
        for (int step = 0; step < STEPS; step++)
            way_step(w);
        require(lz_sync(w->mpi->context) == LZ_OK, lz_last_error());
        seconds = (seconds_now() - start) / STEPS;
        w->bytes = (w->mpi->bytes_sent - sent) / STEPS;
    }
    ranks_meet();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

/* The plates of two ways that did the same steps must have one hottest point and one spread. */
static void way_summarise(const way *w, double summary[2])
{
    lz_array found[2];
    lz_mpi_reduce(w->split, found, LZ_MPI_MAX(w->plate), LZ_MPI_STD(w->plate));
    for (int k = 0; k < 2; k++)
        require(lz_item_double(found[k], &summary[k]) == LZ_OK, lz_last_error());
}

static void ways_report(way ways[4], int64_t side, uint64_t bytes)
{
    const lz_mpi *all = ways[2].mpi;
    printf("%lld x %lld float32 on %s, %d compute unit(s) a rank\n", (long long)side,
           (long long)side, lz_device_name(all->context), lz_device_units(all->context));
    for (int k = 0; k < 4; k++) {
        double median = seconds_median(ways[k].seconds, BATCHES);
        printf("%-24s %8.3f ms a step (%.3f to %.3f)\n", ways[k].name, 1e3 * median,
               1e3 * ways[k].seconds[0], 1e3 * ways[k].seconds[BATCHES - 1]);
    }
    double split = all->size * seconds_median(ways[2].seconds, BATCHES);
    printf("efficiency of %d ranks: %.1f%% against one rank, %.1f%% against no MPI\n", all->size,
           100 * seconds_median(ways[1].seconds, BATCHES) / split,
           100 * seconds_median(ways[0].seconds, BATCHES) / split);
    printf("efficiency of the ranks apart: %.1f%% against no MPI\n",
           100 * seconds_median(ways[0].seconds, BATCHES) /
               (all->size * seconds_median(ways[3].seconds, BATCHES)));
    printf("bytes exchanged a step, by all ranks: %llu\n", (unsigned long long)bytes);
}

int main(int argc, char **argv)
{
    int threading = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    int64_t side = argc > 1 ? strtoll(argv[1], NULL, 10) : 4096;
    lz_mpi *all = lz_mpi_open(MPI_COMM_WORLD, NULL);
    require(all != NULL, lz_last_error());
    require(side >= all->size, "the side must be at least the number of ranks");
    lz_mpi *alone = all->rank == 0 ? lz_mpi_open(MPI_COMM_SELF, NULL) : NULL;
    require(alone || all->rank != 0, lz_last_error());

    way ways[] = {way_create("one process, no MPI", alone, side, false),
                  way_create("one rank", alone, side, true),
                  way_create("all ranks", all, side, true),
                  way_create("all ranks, apart", all, side, false)};
    for (int k = 0; k < 4; k++)
        way_time(&ways[k]);
    for (int batch = 0; batch < BATCHES; batch++)
        for (int k = 0; k < 4; k++)
            ways[k].seconds[batch] = way_time(&ways[k]);

    double got[2], expected[2];
    uint64_t bytes = 0;
    way_summarise(&ways[2], got);
    MPI_Reduce(&ways[2].bytes, &bytes, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    if (alone) {
        way_summarise(&ways[0], expected);
        for (int k = 0; k < 2; k++)
            require(got[k] >= 0.9999 * expected[k] && got[k] <= 1.0001 * expected[k],
                    "the ranks' plate differs from that of one process");
        ways_report(ways, side, bytes);
    }
    lz_mpi_close(alone);
    lz_mpi_close(all);
    MPI_Finalize();
    return 0;
}
