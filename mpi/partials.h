/* The mathematics of a reduction over ranks: what each computes of its block, and how those parts
 * merge. Both are graphs for the device. */
#ifndef MPI_PARTIALS_H
#define MPI_PARTIALS_H

#include "mpi/collective.h"

enum {
    MAX_PARTS = 3
};

typedef struct partials {
    lz_mpi_reduction wanted;
    /* The reduction of a placeholder for the whole array, which has the result's type and shape. If
     * that array has no elements, there are no parts, and this is the result. */
    lz_array model;
    int64_t row_terms; /* how many elements of one row go into each result */
    int count;
    lz_array parts[MAX_PARTS]; /* flat, and as long as the result; placeholders on an empty rank */
} partials;

/* "mpi_sum" and so on. */
const char *operation_name(lz_mpi_operation operation);

/* Checks the reduction, describes it, and builds its parts. */
bool partials_build(collective *c, const lz_mpi_split *split, lz_mpi_reduction wanted, partials *p);

bool partials_need_rows(const partials *p);

/* Each of `stacks` is one part, or some columns of it, with a row for each rank that holds any.
 * `rows` is a column of how many they hold, if that is needed. The result is flat. */
lz_array partials_merge(collective *c, const lz_mpi_split *split, const partials *p,
                        const lz_array *stacks, lz_array rows);

#endif
