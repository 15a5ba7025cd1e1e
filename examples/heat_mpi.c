/* Heat spreads over a plate whose rows are split among MPI ranks:
 *
 *     mpirun -n 4 build/examples/heat_mpi
 *
 * The plate starts as a sine wave, which keeps its shape and fades by a known factor each step.
 * Every point gets the same bits however the rows are split, so the last line is the
 * same for any number of ranks. */
#include <lazuli.h>
#include <lazuli/mpi.h>

#include <math.h>
#include <stdio.h>

enum {
    POINTS = 384, /* a side, between edges that are held at zero */
    STEPS = 300
};

static const double pi = 3.14159265358979323846;
static const double rate = 0.2; /* diffusivity * dt / dx^2, which is stable up to 0.25 */

/* One step for all the rows but the first and the last. */
static lz_array diffuse(lz_array rows, int64_t first, void *data)
{
    (void)first, (void)data;
    return lz_expr("u = pad(rows, ((0, 0), (1, 1)))\n"
                   "around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]\n"
                   "u[1:-1, 1:-1] + rate * (around - 4 * u[1:-1, 1:-1])",
                   rows, rate);
}

static int simulate(lz_mpi *mpi)
{
    lz_enter(mpi->context);
    lz_mpi_split *split = lz_mpi_split_evenly(mpi, POINTS);

    /* Every rank describes the whole plate, and computes only its own rows. */
    double phase = 3 * pi / (POINTS + 1);
    lz_array whole = lz_expr("wave = sin(phase * arange(1, n + 1, dtype=float32))\n"
                             "wave[:, None] * wave",
                             phase, LZ_AS("n", POINTS));
    lz_array start = lz_mpi_block(split, whole), plate = start;

    for (int step = 0; step < STEPS; step++) {
        lz_scope round = lz_enter(mpi->context);
        lz_set(&plate, lz_mpi_stencil(split, plate, diffuse, NULL, 1));
        lz_leave(round);
    }

    /* An error on any rank, in any step, comes out here on all of them. */
    double fade = pow(1 - 8 * rate * pow(sin(phase / 2), 2), STEPS), peak, error;
    lz_array found[2];
    lz_mpi_reduce(split, found, LZ_MPI_MAX(plate),
                  LZ_MPI_MAX(lz_expr("abs(plate - fade * start)", plate, fade, start)));
    if (lz_item_double(found[0], &peak) || lz_item_double(found[1], &error))
        return 2;
    if (mpi->rank == 0) {
        printf("%d rank(s); rank 0 has %d rows on %s\n", mpi->size, (int)split->count,
               lz_device_name(mpi->context));
        printf("%d steps: the peak faded to %.7f, with an error of %.1e\n", STEPS, peak, error);
    }
    return error < 1e-4 ? 0 : 1;
}

int main(int argc, char **argv)
{
    int threading, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    lz_mpi *mpi = lz_mpi_open(MPI_COMM_WORLD, NULL);
    int outcome = mpi ? simulate(mpi) : 2;
    if (outcome == 2 && rank == 0)
        fprintf(stderr, "%s\n", lz_last_error());
    lz_mpi_close(mpi);
    MPI_Finalize();
    return outcome;
}
