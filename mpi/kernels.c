/* One rank for each kind of device builds or loads kernels. The others send it sources, and get
 * binaries back. Each asks for its own, since blocks of different sizes may select
 * different ones. */
#include "mpi/messages.h"

#include <lazuli/opencl.h>

#include <limits.h>
#include <stdlib.h>

/* ---- Asking ---- */

static void kernels_request(collective *c, size_t count, const lz_array *arrays)
{
    size_t size = 0;
    lz_bundle *wanted = lz_bundle_new();
    bool listed = wanted && lz_bundle_add_arrays_at(c->site, wanted, count, arrays) == LZ_OK;
    const void *sources = listed ? lz_bundle_bytes(wanted, &size) : NULL;
    if (!sources)
        collective_check(c, lz_last_status());
    else if (size > INT_MAX)
        collective_refuse(c, LZ_ERROR_LIMIT, "the sources of the kernels take over 2 GiB");
    else
        collective_ask(c, sources, size);
    lz_bundle_free(wanted);
}

bool collective_prepare(collective *c, size_t count, const lz_array *arrays)
{
    if (!collective_is_sound(c))
        return false;
    if (!c->may_ask || c->team->kind_size == 1 || !lz_precompile_needed_at(c->site, count, arrays))
        return true;
    kernels_request(c, count, arrays);
    return collective_is_sound(c) && collective_check(c, lz_precompile_at(c->site, count, arrays));
}

bool collective_evaluate(collective *c, size_t count, const lz_array *arrays)
{
    return collective_prepare(c, count, arrays) && collective_check(c, lz_eval_all(count, arrays));
}

lz_status lz_mpi_eval_at(lz_site site, lz_mpi *mpi, size_t count, const lz_array *arrays)
{
    collective c[1];
    if (collective_begin(c, site, "mpi_eval", mpi) && count > 0 && !arrays)
        collective_refuse(c, LZ_ERROR_ARGUMENT, "the list of arrays is NULL");
    for (size_t i = 0; arrays && i < count && collective_is_sound(c); i++)
        collective_check_array(c, arrays[i]);
    collective_evaluate(c, count, arrays);
    /* Asking for its buffer is the way to hear of an array's faults without reading it. */
    cl_mem memory = NULL;
    for (size_t i = 0; arrays && i < count && collective_is_sound(c); i++)
        collective_check(c, lz_opencl_buffer(arrays[i], &memory));
    collective_agree(c);
    return collective_end(c);
}

/* ---- Serving ---- */

/* Of the ranks of this kind that want the same, only the first sends its sources. */
static bool rank_sends(const team *t, int rank)
{
    const letter *own = letter_from(t, rank);
    if (own->state != LETTER_ASKING || t->leaders[rank] != t->shown.leader)
        return false;
    for (int earlier = t->shown.leader; earlier < rank; earlier++) {
        const letter *other = letter_from(t, earlier);
        if (t->leaders[earlier] == t->shown.leader && other->state == LETTER_ASKING &&
            other->fingerprint == own->fingerprint)
            return false;
    }
    return true;
}

static void *inbox_allocate(collective *c)
{
    size_t largest = 0;
    for (int rank = 0; rank < c->team->shown.size; rank++)
        if (letter_from(c->team, rank)->bytes > largest)
            largest = letter_from(c->team, rank)->bytes;
    return collective_allocate(c, largest, 1);
}

/* It goes on receiving after a failure, since the senders wait. NULL if none of this kind asked. */
static lz_bundle *requests_collect(collective *c, const void *own, void *inbox)
{
    const team *t = c->team;
    lz_bundle *all = NULL;
    for (int rank = 0; rank < t->shown.size; rank++) {
        size_t size = letter_from(t, rank)->bytes;
        bool is_own = rank == t->shown.rank;
        if (!rank_sends(t, rank) || (!is_own && !bytes_receive(c, inbox, size, rank, NULL)))
            continue;
        lz_bundle *wanted = lz_bundle_from_memory(is_own ? own : inbox, size);
        if (!wanted) {
            collective_check(c, lz_last_status());
        } else if (all) {
            collective_check(c, lz_bundle_merge(all, wanted));
            lz_bundle_free(wanted);
        } else {
            all = wanted;
        }
    }
    return all;
}

void kernels_serve(collective *c, const void *sources)
{
    const lz_mpi *mpi = &c->team->shown;
    bool leads = mpi->rank == mpi->leader;
    void *inbox = leads ? inbox_allocate(c) : NULL;
    lz_bundle *bundle = NULL;
    if (collective_confirm(c)) {
        if (leads)
            bundle = requests_collect(c, sources, inbox);
        else if (rank_sends(c->team, mpi->rank))
            bytes_send(c, sources, letter_from(c->team, mpi->rank)->bytes, mpi->leader, NULL);
        if (bundle && collective_is_sound(c))
            collective_check(c, lz_bundle_fill(bundle, c->context));
        bundle_spread(c, bundle);
    }
    lz_bundle_free(bundle);
    free(inbox);
}

static void bundle_adopt(collective *c, const void *bytes, size_t size)
{
    lz_bundle *bundle = lz_bundle_from_memory(bytes, size);
    collective_check(c, bundle ? lz_use_bundle(c->context, bundle) : lz_last_status());
    lz_bundle_free(bundle);
}

void bundle_spread(collective *c, lz_bundle *bundle)
{
    size_t size = 0;
    void *bytes = bundle ? (void *)lz_bundle_bytes(bundle, &size) : NULL;
    if (bundle && !bytes)
        collective_check(c, lz_last_status());
    if (c->settled || !ranks_await(c) || !bytes_broadcast(c, &size, sizeof size, c->team->kind))
        return;
    void *received = bundle ? NULL : collective_allocate(c, size, 1);
    bytes = bundle ? bytes : received;
    if (collective_confirm(c) && size > 0 && bytes_broadcast(c, bytes, size, c->team->kind))
        bundle_adopt(c, bytes, size);
    free(received);
}
