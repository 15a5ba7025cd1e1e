#include <lazuli/mpi.h>

static lz_mpi *team;
static lz_mpi_split *split;
static lz_array y;

static void team_close(void)
{
    lz_mpi_close(team);
    MPI_Finalize();
}

static void page_prepare(void)
{
    int threading;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    team = lz_mpi_open(MPI_COMM_WORLD, NULL);
    atexit(team_close);
    lz_enter(team->context);
    split = lz_mpi_split_evenly(team, 2);
    x = y = lz_mpi_block(split, lz_copy_to(team->context, x));
}
