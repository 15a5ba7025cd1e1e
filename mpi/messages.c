#include "mpi/messages.h"

#include <limits.h>
#include <sched.h>
#include <time.h>

enum {
    CHUNK_BYTES = 1 << 30,
    TAG = 0 /* messages between two ranks keep their order, and the communicator is our own */
};

typedef struct span {
    int count;
    MPI_Datatype type;
} span;

/* A failure here leaves a null type, which the call that gets it reports. */
static span span_create(size_t bytes)
{
    if (bytes <= INT_MAX)
        return (span){(int)bytes, MPI_BYTE};
    span made = {1, MPI_DATATYPE_NULL};
    int counts[] = {(int)(bytes / CHUNK_BYTES), (int)(bytes % CHUNK_BYTES)};
    MPI_Aint places[] = {0, (MPI_Aint)(bytes - bytes % CHUNK_BYTES)};
    MPI_Datatype types[] = {MPI_DATATYPE_NULL, MPI_BYTE};
    if (MPI_Type_contiguous(CHUNK_BYTES, MPI_BYTE, &types[0]) != MPI_SUCCESS)
        return made;
    if (MPI_Type_create_struct(2, counts, places, types, &made.type) == MPI_SUCCESS)
        MPI_Type_commit(&made.type);
    MPI_Type_free(&types[0]);
    return made;
}

/* MPI keeps a type for as long as a request needs it. */
static bool span_finish(collective *c, span used, int code)
{
    if (used.type != MPI_BYTE && used.type != MPI_DATATYPE_NULL)
        MPI_Type_free(&used.type);
    return collective_check_mpi(c, code);
}

bool bytes_send(collective *c, const void *data, size_t bytes, int rank, MPI_Request *request)
{
    span s = span_create(bytes);
    MPI_Comm among = c->team->everyone;
    c->team->shown.bytes_sent += bytes;
    return span_finish(c, s,
                       request ? MPI_Isend(data, s.count, s.type, rank, TAG, among, request)
                               : MPI_Send(data, s.count, s.type, rank, TAG, among));
}

bool bytes_receive(collective *c, void *data, size_t bytes, int rank, MPI_Request *request)
{
    span s = span_create(bytes);
    MPI_Comm among = c->team->everyone;
    return span_finish(c, s,
                       request
                           ? MPI_Irecv(data, s.count, s.type, rank, TAG, among, request)
                           : MPI_Recv(data, s.count, s.type, rank, TAG, among, MPI_STATUS_IGNORE));
}

bool bytes_broadcast(collective *c, void *data, size_t bytes, MPI_Comm among)
{
    span s = span_create(bytes);
    int rank = 0;
    MPI_Comm_rank(among, &rank);
    c->team->shown.bytes_sent += rank == 0 ? bytes : 0;
    return span_finish(c, s, MPI_Bcast(data, s.count, s.type, 0, among));
}

bool bytes_transpose(collective *c, const void *pieces, void *received, size_t bytes)
{
    span s = span_create(bytes);
    c->team->shown.bytes_sent += bytes * (size_t)c->team->shown.size;
    return span_finish(
        c, s, MPI_Alltoall(pieces, s.count, s.type, received, s.count, s.type, c->team->everyone));
}

bool bytes_gather(collective *c, const void *piece, void *received, size_t bytes)
{
    span s = span_create(bytes);
    c->team->shown.bytes_sent += bytes;
    return span_finish(
        c, s, MPI_Allgather(piece, s.count, s.type, received, s.count, s.type, c->team->everyone));
}

bool requests_await(collective *c, int code, int count, MPI_Request *requests)
{
    for (int done = 0; code == MPI_SUCCESS && !done;) {
        code = MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE);
        if (!done)
            sched_yield();
    }
    return collective_check_mpi(c, code);
}

bool ranks_await(collective *c)
{
    MPI_Request request = MPI_REQUEST_NULL;
    int done = 0, code = MPI_Ibarrier(c->team->everyone, &request);
    while (code == MPI_SUCCESS && !done) {
        code = MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (!done)
            nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    }
    return collective_check_mpi(c, code);
}
