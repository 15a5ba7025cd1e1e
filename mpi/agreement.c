/* Every call starts with the same MPI_Iallgather of letters, so even ranks that make different
 * calls meet there. MPI wants the same count from all, and a rank that has failed cannot know the
 * size of the others' payload. So the count never comes from the arguments: the ranks predict it
 * from the calls that they have agreed on, and a payload that does not fit follows in a second
 * round. */
#include "mpi/collective.h"
#include "mpi/messages.h"

#include <stdlib.h>
#include <string.h>

/* ---- Predicting ---- */

/* What followed when the calls last went as they are going now, which soon makes a loop exact. */
static size_t payload_predict(const team *t)
{
    const uint32_t *history = t->history;
    size_t longest = 0, predicted = 0;
    for (size_t back = 1; back + longest < HISTORY_LENGTH; back++) {
        size_t length = 0;
        while (back + length < HISTORY_LENGTH && history[back + length] == history[length])
            length++;
        if (length > longest) {
            longest = length;
            predicted = history[back - 1];
        }
    }
    return predicted > history[0] ? predicted : history[0];
}

static size_t stride_for(size_t payload_bytes)
{
    return sizeof(letter) + (payload_bytes + 15) / 16 * 16;
}

/* Among few ranks a longer letter costs next to nothing. */
static size_t stride_predict(const team *t)
{
    size_t spare = t->shown.size <= 8 ? 1008 : t->shown.size <= 64 ? 240 : 48;
    size_t predicted = payload_predict(t);
    return stride_for(predicted > spare ? predicted : spare);
}

/* The room never shrinks, so whatever the history predicts has room. */
bool letters_reserve(collective *c, size_t payload_bytes)
{
    team *t = c->team;
    size_t stride = stride_for(payload_bytes), predicted = stride_predict(t);
    stride = stride > predicted ? stride : predicted;
    if (stride * (size_t)t->shown.size <= t->letters_room)
        return true;
    unsigned char *letters = collective_allocate(c, (size_t)t->shown.size, stride);
    if (!letters)
        return false;
    free(t->letters);
    t->letters = letters;
    t->letters_room = stride * (size_t)t->shown.size;
    return true;
}

static void call_remember(collective *c, uint64_t fingerprint, size_t payload_bytes)
{
    team *t = c->team;
    memmove(t->history + 1, t->history, sizeof t->history - sizeof *t->history);
    t->history[0] = (uint32_t)payload_bytes;
    for (size_t i = 0; i < FAMILIAR_CALLS; i++)
        if (t->familiar[i] == fingerprint)
            return;
    t->familiar[t->familiar_count++ % FAMILIAR_CALLS] = fingerprint;
    c->novel = true;
}

/* ---- Telling all what went wrong ---- */

static bool account_fetch(collective *c, int rank, account *told)
{
    *told = c->own;
    return collective_check_mpi(c,
                                MPI_Bcast(told, sizeof *told, MPI_BYTE, rank, c->team->everyone));
}

static bool failure_spread(collective *c, int rank)
{
    account told;
    if (!account_fetch(c, rank, &told))
        return false;
    c->settled = true;
    c->own.status = LZ_OK;
    return collective_refuse(c, told.status, "on rank %d: %s", rank, told.text);
}

static bool mismatch_spread(collective *c, int rank)
{
    account first, other;
    if (!account_fetch(c, 0, &first) || !account_fetch(c, rank, &other))
        return false;
    lz_status status = first.name != other.name       ? LZ_ERROR_ARGUMENT
                       : first.types != other.types   ? LZ_ERROR_TYPE
                       : first.shapes != other.shapes ? LZ_ERROR_SHAPE
                                                      : LZ_ERROR_ARGUMENT;
    c->settled = true;
    return collective_refuse(c, status,
                             "the ranks disagree: rank 0 called %.2000s; rank %d called %s",
                             first.text, rank, other.text);
}

bool collective_confirm(collective *c)
{
    if (c->settled)
        return false;
    lz_mpi *mpi = &c->team->shown;
    int own = collective_is_sound(c) ? mpi->size : mpi->rank, first = 0;
    mpi->bytes_sent += sizeof own;
    MPI_Request request;
    int code = MPI_Iallreduce(&own, &first, 1, MPI_INT, MPI_MIN, c->team->everyone, &request);
    if (!requests_await(c, code, 1, &request))
        return false;
    return first == mpi->size || failure_spread(c, first);
}

/* ---- Rounds ---- */

static bool letters_swap(collective *c, letter own, const void *payload, size_t stride)
{
    team *t = c->team;
    unsigned char *place = t->letters + (size_t)t->shown.rank * stride;
    memcpy(place, &own, sizeof own);
    if (payload && own.state == LETTER_READY && stride_for(own.bytes) <= stride)
        memcpy(place + sizeof own, payload, own.bytes);
    t->stride = stride;
    t->shown.bytes_sent += stride;
    MPI_Request request;
    int code = MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, t->letters, (int)stride, MPI_BYTE,
                              t->everyone, &request);
    return requests_await(c, code, 1, &request);
}

/* Returns whether every rank is ready. If not, a failure has been spread or kernels served. */
static bool round_run(collective *c, letter own, const void *contents)
{
    team *t = c->team;
    if (!collective_is_sound(c))
        own.state = LETTER_FAILED;
    if (!letters_swap(c, own, contents, stride_predict(t)))
        return false;
    bool asked = false;
    for (int rank = 0; rank < t->shown.size; rank++) {
        if (letter_from(t, rank)->state == LETTER_FAILED)
            return failure_spread(c, rank);
        asked |= letter_from(t, rank)->state == LETTER_ASKING;
    }
    if (asked) {
        c->novel = true;
        kernels_serve(c, own.state == LETTER_ASKING ? contents : NULL);
    }
    return !asked;
}

void collective_ask(collective *c, const void *sources, size_t bytes)
{
    round_run(c, (letter){fingerprint_add(0, sources, bytes), (uint32_t)bytes, LETTER_ASKING},
              sources);
}

bool collective_exchange(collective *c, const void *payload, size_t bytes)
{
    if (c->settled)
        return false;
    team *t = c->team;
    letters_reserve(c, bytes);
    letter own = {c->own.arguments, (uint32_t)bytes, LETTER_READY};
    while (!round_run(c, own, payload))
        if (c->settled)
            return false;
    for (int rank = 1; rank < t->shown.size; rank++)
        if (memcmp(letter_from(t, rank), letter_from(t, 0), sizeof own) != 0)
            return mismatch_spread(c, rank);
    if (stride_for(bytes) > t->stride && !letters_swap(c, own, payload, stride_for(bytes)))
        return false;
    if (!c->agreed)
        call_remember(c, own.fingerprint, bytes);
    c->agreed = true;
    c->may_ask = c->novel;
    return true;
}

const void *collective_payload(const collective *c, int rank)
{
    return letter_from(c->team, rank) + 1;
}

bool collective_agree(collective *c)
{
    return collective_exchange(c, NULL, 0);
}

lz_status lz_mpi_check_at(lz_site site, lz_mpi *mpi, lz_status status)
{
    collective c[1];
    if (collective_begin(c, site, "mpi_check", mpi))
        collective_check(c, status);
    collective_agree(c);
    return collective_end(c);
}
