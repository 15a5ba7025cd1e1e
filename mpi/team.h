/* What is behind an lz_mpi and an lz_mpi_split. */
#ifndef MPI_TEAM_H
#define MPI_TEAM_H

#include <lazuli.h>
#include <lazuli/mpi.h>

enum {
    HISTORY_LENGTH = 64,
    FAMILIAR_CALLS = 256
};

typedef struct team_split {
    lz_mpi_split shown;
    struct team_split *next;
    uint64_t fingerprint;
    int64_t starts[];
} team_split;

typedef struct team {
    lz_mpi shown;
    MPI_Comm everyone;
    MPI_Comm kind; /* the ranks with this kind of device; their leader is its rank 0 */
    int kind_size;
    int *leaders; /* of each rank */
    team_split *splits;
    bool busy;   /* in a call, so that a callback cannot start another */
    bool broken; /* MPI has failed, and the ranks may be out of step */

    unsigned char *letters; /* the latest round's, one from each rank, `stride` bytes apart */
    size_t stride, letters_room;
    void *pinned; /* for halos */
    size_t pinned_room;

    /* These change only when all ranks agree, and so are the same on all. */
    uint32_t history[HISTORY_LENGTH];  /* the payloads of the latest calls, the newest first */
    uint64_t familiar[FAMILIAR_CALLS]; /* fingerprints of calls */
    size_t familiar_count;
} team;

static inline team *team_of(lz_mpi *mpi)
{
    return (team *)mpi;
}

static inline int64_t split_count_of(const lz_mpi_split *split, int rank)
{
    return split->starts[rank + 1] - split->starts[rank];
}

/* FNV-1a, going on from an earlier fingerprint, or from 0. */
static inline uint64_t fingerprint_add(uint64_t earlier, const void *bytes, size_t count)
{
    uint64_t hash = earlier ^ 0xcbf29ce484222325;
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash;
}

#endif
