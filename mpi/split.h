/* Making splits. */
#ifndef MPI_SPLIT_H
#define MPI_SPLIT_H

#include "mpi/collective.h"

/* To be called before the agreement. NULL on failure. */
team_split *split_allocate(collective *c);

void split_share_evenly(team_split *made, int64_t rows);

/* Ends the call, and gives the team the split, whose starts are set; or frees it on failure. */
lz_mpi_split *split_finish(collective *c, team_split *made);

/* Whether an array has all the rows of the split. */
bool whole_check(collective *c, const lz_mpi_split *split, lz_array whole);

#endif
