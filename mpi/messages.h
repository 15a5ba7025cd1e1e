/* MPI's calls for any number of bytes, since its own counts are ints. They count what is sent, and
 * return false only if MPI fails. */
#ifndef MPI_MESSAGES_H
#define MPI_MESSAGES_H

#include "mpi/collective.h"

/* With a NULL request these wait. A message may be shorter than the room for it. */
bool bytes_send(collective *c, const void *data, size_t bytes, int rank, MPI_Request *request);
bool bytes_receive(collective *c, void *data, size_t bytes, int rank, MPI_Request *request);

/* From rank 0 of the communicator. */
bool bytes_broadcast(collective *c, void *data, size_t bytes, MPI_Comm among);

/* `bytes` go from each rank to each: a piece of its own for each, or the same for all. */
bool bytes_transpose(collective *c, const void *pieces, void *received, size_t bytes);
bool bytes_gather(collective *c, const void *piece, void *received, size_t bytes);

/* MPI_Waitall, but giving way to other threads: MPI spins, and a CPU device may be computing on
 * this rank's own core. `code` is that of the call that started the requests. */
bool requests_await(collective *c, int code, int count, MPI_Request *requests);

/* A barrier that sleeps, for waits as long as a compilation: MPI's own spin. */
bool ranks_await(collective *c);

#endif
