/* The checks that every rank runs. Expected values come from loops on the host. The arrays have few
 * shapes and types, since each new one is a kernel to build. */
#ifndef TESTS_MPI_RANKS_H
#define TESTS_MPI_RANKS_H

#include <lazuli.h>
#include <lazuli/extend.h>
#include <lazuli/mpi.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROWS = 211,
    COLUMNS = 32
};

extern lz_mpi *mpi;
extern lz_context *cx;
extern lz_mpi_split *even,
    *ragged;            /* of ROWS rows; among several ranks, the second has an empty one */
extern int collectives; /* that MPI has been asked for */

/* Ends all the ranks. */
_Noreturn void give_up(const char *site, const char *claim);
#define expect(claim) ((claim) ? (void)0 : give_up(LZ_HERE, #claim))
#define expect_ok(status) expect((status) == LZ_OK)

/* With the same message on every rank, which has the words. */
void expect_failure_at(const char *site, lz_status got, lz_status wanted, const char *words);
#define expect_failure(got, wanted, words) expect_failure_at(LZ_HERE, got, wanted, words)
#define expect_error(array, wanted, words) expect_failure(lz_status_of(array), wanted, words)

/* An element of the whole array that most checks use: a different whole number for each. */
float element_at(int64_t row, int64_t column);
lz_array block_create(const lz_mpi_split *split);

/* Whether the array has `count` rows of that, from `first`. */
bool holds_rows(lz_array x, int64_t first, int64_t count);

/* A path in the test's folder, until the next call. */
const char *path_of(const char *name);

/* The sum of a row and those `*width` rows before and after it, which are weighted. */
lz_array neighbours_weigh(lz_array rows, int64_t first, void *width);

void check_reductions(void);
void check_halos(void);
void check_moving(void);
void check_errors(void);
void check_leaving_early(void);

/* These build many kernels, or take much memory, and so run on one number of ranks. */
void check_every_type(void);
void check_wide_reductions(void);
void check_large_counts(void);

#endif
