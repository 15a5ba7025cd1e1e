/* Arrays split over the ranks of an MPI communicator. Link with -llazuli-mpi; see docs/mpi.md.
 *
 *     lz_mpi *mpi = lz_mpi_open(MPI_COMM_WORLD, NULL);
 *     lz_enter(mpi->context);
 *     lz_mpi_split *split = lz_mpi_split_evenly(mpi, n);
 *     lz_array x = lz_from_host(mpi->context, LZ_FLOAT32, LZ_SHAPE(split->count, 3), my_rows);
 *     lz_array centred = lz_sub(x, lz_mpi_mean(split, x, 0));
 *     if (lz_mpi_npy_save(split, centred, "centred.npy") != LZ_OK)
 *         fprintf(stderr, "%s\n", lz_last_error());
 *     lz_mpi_close(mpi);
 *
 * A rank's block is an ordinary array, so work on it stays lazy and fused. A split says which rows
 * of the whole array those are.
 *
 * Every call here is collective unless it says otherwise: all ranks make it, in the same order, on
 * one thread at a time. If it fails on one rank, or the ranks disagree about a type, a shape or the
 * call itself, it fails on all of them with one status and message, and they can go on. */
#ifndef LAZULI_MPI_H
#define LAZULI_MPI_H

#include "array.h"
#include "context.h"
#include "reductions.h"
#include "views.h"

#include <mpi.h>

LZ_BEGIN_DECLARATIONS_

/* ---- Ranks and their devices ---- */

/* The library allocates this, and later versions may add fields at its end. Only read them. */
typedef struct lz_mpi {
    lz_context *context;
    int rank, size;
    int leader;          /* the rank that builds and loads kernels for this kind of device */
    uint64_t bytes_sent; /* all that this rank has given MPI to send */
} lz_mpi;

/* Opens a context on each rank. The communicator is duplicated, so your own messages are safe.
 * `options` may be NULL. The ranks of a node take turns over the devices like the one that lz_open
 * would choose, and divide a CPU's cores; a device that is given by its index is taken as it is.
 *
 * Only leaders use the disk cache. They read LAZULI_BUNDLES, and broadcast it. Returns NULL on
 * failure: see lz_last_error. */
LZ_API lz_mpi *lz_mpi_open_at(lz_site site, MPI_Comm communicator, const lz_options *options);
#define lz_mpi_open(communicator, options) lz_mpi_open_at(LZ_HERE, communicator, options)

/* Closes the context and frees the splits. A rank may come here early, such as after an error of
 * its own: the calls of the others then fail, until they come too. NULL is ignored. */
LZ_API void lz_mpi_close(lz_mpi *mpi);

/* LZ_OK if every rank passes that, and otherwise the first other status, with the lz_last_error of
 * its rank: lz_mpi_check(mpi, lz_read(x, data, bytes)). */
LZ_API lz_status lz_mpi_check_at(lz_site site, lz_mpi *mpi, lz_status status);
#define lz_mpi_check(mpi, status) lz_mpi_check_at(LZ_HERE, mpi, status)

/* lz_eval, with the kernels from the leaders, as in every call here. It also reports a fault that a
 * kernel finds, and waits for the device only if there could be one. The arrays, and their number,
 * may differ from rank to rank. */
LZ_API lz_status lz_mpi_eval_at(lz_site site, lz_mpi *mpi, size_t count, const lz_array *arrays);
#define lz_mpi_eval(mpi, ...) \
    lz_mpi_eval_at(LZ_HERE, mpi, LZ_COUNT_(__VA_ARGS__), LZ_LIST_(lz_array, __VA_ARGS__))
#define lz_mpi_eval_all(mpi, count, arrays) lz_mpi_eval_at(LZ_HERE, mpi, count, arrays)

/* ---- Splits ----
 *
 * A row is one position of the first axis. Ranks hold consecutive rows in their order, and may hold
 * none. One split serves all arrays with that many rows. These return NULL on failure, and a call
 * that gets NULL fails in turn. */

/* The library allocates this, and later versions may add fields at its end. Only read them. */
typedef struct lz_mpi_split {
    lz_mpi *mpi;
    int64_t rows;          /* of the whole array */
    int64_t first, count;  /* this rank's block is whole[first:first + count] */
    const int64_t *starts; /* every rank's `first`, and then `rows` */
} lz_mpi_split;

/* As evenly as can be; the first ranks take what is left over. */
LZ_API lz_mpi_split *lz_mpi_split_evenly_at(lz_site site, lz_mpi *mpi, int64_t rows);
#define lz_mpi_split_evenly(mpi, rows) lz_mpi_split_evenly_at(LZ_HERE, mpi, rows)

/* Each rank says how many rows it holds. */
LZ_API lz_mpi_split *lz_mpi_split_blocks_at(lz_site site, lz_mpi *mpi, int64_t count);
#define lz_mpi_split_blocks(mpi, count) lz_mpi_split_blocks_at(LZ_HERE, mpi, count)

/* An even split of the rows in a .npy file. */
LZ_API lz_mpi_split *lz_mpi_split_npy_at(lz_site site, lz_mpi *mpi, const char *path);
#define lz_mpi_split_npy(mpi, path) lz_mpi_split_npy_at(LZ_HERE, mpi, path)

/* Frees a split before lz_mpi_close does. Not collective. NULL is ignored. */
LZ_API void lz_mpi_split_free(lz_mpi_split *split);

/* This rank's rows of an array that every rank can describe. Not collective. Only those rows are
 * ever computed, so random arrays, ranges and grids of any size are the same for any split:
 *
 *     lz_mpi_block(split, lz_random_normal(cx, LZ_FLOAT32, LZ_SHAPE(split->rows, 64), key)) */
LZ_API lz_array lz_mpi_block_at(lz_site site, const lz_mpi_split *split, lz_array whole);
#define lz_mpi_block(split, whole) lz_mpi_block_at(LZ_HERE, split, whole)

/* ---- Reductions ----
 *
 *     lz_mpi_sum(split, x)                     of all the elements of all the blocks
 *     lz_mpi_argmax(split, x, 0)               for each column, a row of the whole array
 *     lz_mpi_var(split, x, 0, LZ_DDOF(1))
 *
 * Every rank gets what lz_sum and the others would give for the whole array, up to rounding. The
 * options are theirs, and the axes must include 0. Several share a pass and a collective:
 *
 *     lz_array found[3];
 *     lz_mpi_reduce(split, found, LZ_MPI_MIN(x), LZ_MPI_MAX(x), LZ_MPI_MEAN(y, 0)); */

typedef enum lz_mpi_operation {
    LZ_MPI_OP_SUM = 0,
    LZ_MPI_OP_PROD = 1,
    LZ_MPI_OP_MIN = 2,
    LZ_MPI_OP_MAX = 3,
    LZ_MPI_OP_ARGMIN = 4,
    LZ_MPI_OP_ARGMAX = 5,
    LZ_MPI_OP_ANY = 6,
    LZ_MPI_OP_ALL = 7,
    LZ_MPI_OP_MEAN = 8,
    LZ_MPI_OP_VAR = 9,
    LZ_MPI_OP_STD = 10
} lz_mpi_operation;

/* One reduction that is wanted. The macros take a block, and then axes and options. */
typedef struct lz_mpi_reduction {
    lz_mpi_operation operation;
    lz_array block;
    lz_reduction how;
} lz_mpi_reduction;

#define LZ_MPI_SUM(...) LZ_MPI_REDUCTION_(LZ_MPI_OP_SUM, __VA_ARGS__)
#define LZ_MPI_PROD(...) LZ_MPI_REDUCTION_(LZ_MPI_OP_PROD, __VA_ARGS__)
#define LZ_MPI_MIN(...) LZ_MPI_REDUCTION_(LZ_MPI_OP_MIN, __VA_ARGS__)
#define LZ_MPI_MAX(...) LZ_MPI_REDUCTION_(LZ_MPI_OP_MAX, __VA_ARGS__)
#define LZ_MPI_ARGMIN(...) LZ_MPI_REDUCTION_(LZ_MPI_OP_ARGMIN, __VA_ARGS__)
#define LZ_MPI_ARGMAX(...) LZ_MPI_REDUCTION_(LZ_MPI_OP_ARGMAX, __VA_ARGS__)
#define LZ_MPI_ANY(...) LZ_MPI_REDUCTION_(LZ_MPI_OP_ANY, __VA_ARGS__)
#define LZ_MPI_ALL(...) LZ_MPI_REDUCTION_(LZ_MPI_OP_ALL, __VA_ARGS__)
#define LZ_MPI_MEAN(...) LZ_MPI_REDUCTION_(LZ_MPI_OP_MEAN, __VA_ARGS__)
#define LZ_MPI_VAR(...) LZ_MPI_REDUCTION_(LZ_MPI_OP_VAR, __VA_ARGS__)
#define LZ_MPI_STD(...) LZ_MPI_REDUCTION_(LZ_MPI_OP_STD, __VA_ARGS__)

/* Sets results[i] for each reduction. On failure they all carry the error. */
LZ_API lz_status lz_mpi_reduce_at(lz_site site, const lz_mpi_split *split, lz_array *results,
                                  size_t count, const lz_mpi_reduction *reductions);
#define lz_mpi_reduce(split, results, ...)                            \
    lz_mpi_reduce_at(LZ_HERE, split, results, LZ_COUNT_(__VA_ARGS__), \
                     LZ_LIST_(lz_mpi_reduction, __VA_ARGS__))
#define lz_mpi_reduce_all(split, results, count, reductions) \
    lz_mpi_reduce_at(LZ_HERE, split, results, count, reductions)

/* One reduction alone. */
LZ_API lz_array lz_mpi_reduce_one_at(lz_site site, const lz_mpi_split *split,
                                     lz_mpi_reduction reduction);
#define lz_mpi_sum(split, ...) lz_mpi_reduce_one_at(LZ_HERE, split, LZ_MPI_SUM(__VA_ARGS__))
#define lz_mpi_prod(split, ...) lz_mpi_reduce_one_at(LZ_HERE, split, LZ_MPI_PROD(__VA_ARGS__))
#define lz_mpi_min(split, ...) lz_mpi_reduce_one_at(LZ_HERE, split, LZ_MPI_MIN(__VA_ARGS__))
#define lz_mpi_max(split, ...) lz_mpi_reduce_one_at(LZ_HERE, split, LZ_MPI_MAX(__VA_ARGS__))
#define lz_mpi_argmin(split, ...) lz_mpi_reduce_one_at(LZ_HERE, split, LZ_MPI_ARGMIN(__VA_ARGS__))
#define lz_mpi_argmax(split, ...) lz_mpi_reduce_one_at(LZ_HERE, split, LZ_MPI_ARGMAX(__VA_ARGS__))
#define lz_mpi_any(split, ...) lz_mpi_reduce_one_at(LZ_HERE, split, LZ_MPI_ANY(__VA_ARGS__))
#define lz_mpi_all(split, ...) lz_mpi_reduce_one_at(LZ_HERE, split, LZ_MPI_ALL(__VA_ARGS__))
#define lz_mpi_mean(split, ...) lz_mpi_reduce_one_at(LZ_HERE, split, LZ_MPI_MEAN(__VA_ARGS__))
#define lz_mpi_var(split, ...) lz_mpi_reduce_one_at(LZ_HERE, split, LZ_MPI_VAR(__VA_ARGS__))
#define lz_mpi_std(split, ...) lz_mpi_reduce_one_at(LZ_HERE, split, LZ_MPI_STD(__VA_ARGS__))

/* ---- Halos and stencils ----
 *
 * A halo is the `width` rows before a block and after it, from however many ranks hold them. Past
 * the ends of the whole array they are as in lz_pad: zeros or `value` by default, periodic with
 * LZ_PAD_WRAP, and so on. Both calls evaluate the block. */

/* lz_mpi_halo(split, block, width [, mode [, value]]): the block between its halos. It is a view,
 * which copies nothing and fuses with what reads it. */
LZ_API lz_array lz_mpi_halo_at(lz_site site, const lz_mpi_split *split, lz_array block,
                               int64_t width, lz_pad_mode mode, lz_operand value);
#define lz_mpi_halo(split, block, ...) \
    lz_mpi_halo_at(LZ_HERE, split, block, LZ_MPI_HALO_(__VA_ARGS__))

/* Gives k rows of a result from k + 2 * width consecutive rows. `first` is the place of the first
 * of the k in the whole array. It only builds a graph, and makes no collective call. */
typedef lz_array lz_mpi_stencil_function(lz_array rows, int64_t first, void *data);

/* lz_mpi_stencil(split, block, function, data, width [, mode [, value]]) is the function of the
 * block between its halos, evaluated. The device does the interior while the halos travel, and
 * then writes the edges into the same buffer, so the function is called up to three times:
 *
 *     static lz_array smooth(lz_array u, int64_t first, void *data)
 *     {
 *         return lz_expr("(u[:-2] + u[1:-1] + u[2:]) / 3", u);
 *     }
 *
 *     lz_set(&u, lz_mpi_stencil(split, u, smooth, NULL, 1, LZ_PAD_WRAP)); */
LZ_API lz_array lz_mpi_stencil_at(lz_site site, const lz_mpi_split *split, lz_array block,
                                  lz_mpi_stencil_function *function, void *data, int64_t width,
                                  lz_pad_mode mode, lz_operand value);
#define lz_mpi_stencil(split, block, function, data, ...) \
    lz_mpi_stencil_at(LZ_HERE, split, block, function, data, LZ_MPI_HALO_(__VA_ARGS__))

/* ---- Scatter and gather ---- */

/* Each rank's block of the root's array; the others' `whole` is ignored. The root evaluates one
 * block at a time, so it never holds all of a pending array. */
LZ_API lz_array lz_mpi_scatter_at(lz_site site, const lz_mpi_split *split, lz_array whole,
                                  int root);
#define lz_mpi_scatter(split, whole, root) lz_mpi_scatter_at(LZ_HERE, split, whole, root)

/* The root of a gather that gives every rank the whole array. */
#define LZ_MPI_EVERY_RANK (-1)

/* The whole array on the root, and none of its rows on the others. */
LZ_API lz_array lz_mpi_gather_at(lz_site site, const lz_mpi_split *split, lz_array block, int root);
#define lz_mpi_gather(split, block, root) lz_mpi_gather_at(LZ_HERE, split, block, root)

/* Gets whole[first:first + its rows], in a scope that ends when it returns. Any status but LZ_OK
 * ends the visits, and fails the call. It makes no collective call. */
typedef lz_status lz_mpi_block_visitor(lz_array block, int64_t first, void *data);

/* Shows the root each block that has rows, in order, so that it holds only one at a time. */
LZ_API lz_status lz_mpi_gather_each_at(lz_site site, const lz_mpi_split *split, lz_array block,
                                       int root, lz_mpi_block_visitor *visitor, void *data);
#define lz_mpi_gather_each(split, block, root, visitor, data) \
    lz_mpi_gather_each_at(LZ_HERE, split, block, root, visitor, data)

/* ---- Files ----
 *
 * Each rank moves its own rows through MPI-IO, so all must see one file at the path. The formats
 * are those of lz_npy_load and lz_npy_save. */

/* The file must have the split's number of rows: see lz_mpi_split_npy. */
LZ_API lz_array lz_mpi_npy_load_at(lz_site site, const lz_mpi_split *split, const char *path);
#define lz_mpi_npy_load(split, path) lz_mpi_npy_load_at(LZ_HERE, split, path)

/* An existing file is replaced only once every rank has written its rows. */
LZ_API lz_status lz_mpi_npy_save_at(lz_site site, const lz_mpi_split *split, lz_array block,
                                    const char *path);
#define lz_mpi_npy_save(split, block, path) lz_mpi_npy_save_at(LZ_HERE, split, block, path)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

static inline lz_mpi_reduction lz_mpi_subject_(lz_site site, lz_array block, lz_reduction how)
{
    lz_mpi_reduction reduction = {LZ_MPI_OP_SUM, block, how};
    (void)site;
    return reduction;
}

static inline lz_mpi_reduction lz_mpi_reduction_(lz_mpi_operation operation,
                                                 lz_mpi_reduction subject)
{
    subject.operation = operation;
    return subject;
}

#define LZ_MPI_REDUCTION_(operation, ...) \
    lz_mpi_reduction_(operation, LZ_REDUCE_(lz_mpi_subject_, __VA_ARGS__))
#define LZ_MPI_HALO_(...) LZ_BY_COUNT_(LZ_MPI_HALO, __VA_ARGS__)(__VA_ARGS__)
#define LZ_MPI_HALO1_(width) LZ_MPI_HALO2_(width, LZ_PAD_CONSTANT)
#define LZ_MPI_HALO2_(width, mode) LZ_MPI_HALO3_(width, mode, 0)
#define LZ_MPI_HALO3_(width, mode, value) width, mode, LZ_OPERAND(value)

#endif
