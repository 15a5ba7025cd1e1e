/* One collective call, and how the ranks agree on its outcome.
 *
 *     collective c[1];
 *     if (collective_begin(c, site, "name", mpi))
 *         prepare(c);                  // local: describe the call, evaluate, allocate
 *     if (collective_agree(c))         // reached on every path
 *         communicate(c);              // now safe: all ranks are here, with matching arguments
 *     return collective_end(c);
 *
 * Nothing may fail between an agreement and the messages that rest on it. After this header the
 * core's macros report the caller's site, and so need a collective named `c`. */
#ifndef MPI_COLLECTIVE_H
#define MPI_COLLECTIVE_H

#include "mpi/team.h"
#include "support/shapes.h"

#undef LZ_HERE
#define LZ_HERE (c->site)

/* What a rank was asked to do, or why it failed. Only a fingerprint travels while all is well. */
typedef struct account {
    uint64_t name, types, shapes, arguments;
    lz_status status;
    char text[4096];
} account;

typedef struct collective {
    lz_site site;
    const char *name;
    team *team; /* NULL if this rank cannot take part */
    lz_context *context;
    lz_scope scope;
    bool entered;
    bool settled; /* the failure is known to all, or can never be: send nothing more */
    bool agreed;
    /* The call is new to the ranks, or one of them lacked a kernel, so that what is evaluated after
     * the agreement may lack some too. If anything is, another must follow. */
    bool novel;
    bool may_ask; /* for kernels, since the others are sure to come to another agreement */
    account own;
} collective;

/* ---- This rank alone (collective.c) ---- */

bool collective_begin(collective *c, lz_site site, const char *name, lz_mpi *mpi);
bool collective_begin_split(collective *c, lz_site site, const char *name,
                            const lz_mpi_split *split);

/* As collective_begin_split, and checks that the caller has a scope for the result. */
bool collective_begin_giving(collective *c, lz_site site, const char *name,
                             const lz_mpi_split *split);

/* The result, or else the failure, in the caller's scope. */
lz_array collective_hand_over(collective *c, lz_array result);

/* Makes a failure the thread's last error. collective_finish also hands over a result. */
lz_status collective_end(collective *c);
lz_array collective_finish(collective *c, lz_array result);

static inline bool collective_is_sound(const collective *c)
{
    return c->own.status == LZ_OK;
}

/* The first failure sticks. All of these return whether there is none. */
bool collective_refuse(collective *c, lz_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool collective_check(collective *c, lz_status status); /* of the core's last call */
bool collective_check_array(collective *c, lz_array array);

/* False if the code is an error, which leaves the ranks unable to go on. */
bool collective_check_mpi(collective *c, int code);

/* Zeroed memory, or NULL after any failure. */
void *collective_allocate(collective *c, size_t count, size_t size);

/* Adds to the account something that must be the same on every rank. */
void collective_describe(collective *c, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Checks that an array is this rank's block, and describes it. */
bool collective_take_block(collective *c, const lz_mpi_split *split, lz_array block);

/* ---- Agreements (agreement.c) ----
 *
 * These return the same on every rank, which on failure then has the same account. */

/* The first agreement of a call. It compares the accounts, and carries a payload from each rank
 * to all, in one collective unless that is larger than the ranks expect. */
bool collective_exchange(collective *c, const void *payload, size_t bytes);
const void *collective_payload(const collective *c, int rank); /* until the next agreement */

/* The same without a payload, or a later agreement that serves requests for kernels. */
bool collective_agree(collective *c);

/* A cheaper later agreement, when no rank can have asked for kernels. */
bool collective_confirm(collective *c);

/* What each rank sends in a round, ahead of its payload. */
typedef struct letter {
    uint64_t fingerprint; /* of the account, or of the sources */
    uint32_t bytes;       /* of the payload, or of the sources */
    enum {
        LETTER_READY,
        LETTER_FAILED,
        LETTER_ASKING
    } state;
} letter;

static inline const letter *letter_from(const team *t, int rank)
{
    return (const letter *)(t->letters + (size_t)rank * t->stride);
}

/* Makes room for a round. */
bool letters_reserve(collective *c, size_t payload_bytes);

/* Has the leader build a bundle of sources, in a round that the others take for their agreement. */
void collective_ask(collective *c, const void *sources, size_t bytes);

/* ---- Kernels (kernels.c) ---- */

/* Gets the kernels that evaluating the arrays together needs; the second also evaluates. */
bool collective_prepare(collective *c, size_t count, const lz_array *arrays);
bool collective_evaluate(collective *c, size_t count, const lz_array *arrays);

/* After a round in which some asked; `sources` is this rank's request, or NULL. */
void kernels_serve(collective *c, const void *sources);

/* Gives every context its leader's bundle, which may be NULL. All ranks call this. */
void bundle_spread(collective *c, lz_bundle *bundle);

/* ---- Blocks in host memory (collective.c) ---- */

lz_shape shape_with_rows(lz_shape shape, int64_t rows);
size_t row_bytes_of(lz_dtype dtype, lz_shape shape);

/* The block's elements, to be freed; NULL on failure. */
void *block_download(collective *c, lz_array block);

#endif
