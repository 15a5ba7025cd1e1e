/* Opening and closing. */
#include "mpi/placement.h"
#include "support/path.h"

#include <stdlib.h>
#include <string.h>

/* The caller's options may be of a later version, whose fields lz_open has to see. */
typedef union options_copy {
    lz_options known;
    char room[4096];
} options_copy;

static bool options_take(collective *c, const lz_options *given, options_copy *copy)
{
    memset(copy, 0, sizeof *copy);
    if (given && (given->size < sizeof given->size || given->size > sizeof *copy))
        return collective_refuse(c, LZ_ERROR_ARGUMENT,
                                 "the options have size %zu; start them from LZ_OPTIONS_INIT",
                                 given->size);
    if (given)
        memcpy(copy, given, given->size);
    if (copy->known.size < sizeof copy->known)
        copy->known.size = sizeof copy->known;
    return true;
}

static bool mpi_is_running(void)
{
    int started = 0, finished = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    return started && !finished;
}

static bool communicator_take(collective *c, MPI_Comm given)
{
    team *t = c->team;
    int joins_two = 0;
    if (!mpi_is_running())
        return collective_refuse(c, LZ_ERROR_ARGUMENT, "it is for use after MPI_Init");
    if (given == MPI_COMM_NULL || MPI_Comm_test_inter(given, &joins_two) != MPI_SUCCESS ||
        joins_two)
        return collective_refuse(c, LZ_ERROR_ARGUMENT, "it needs an intracommunicator");
    return collective_check_mpi(c, MPI_Comm_dup(given, &t->everyone)) &&
           collective_check_mpi(c, MPI_Comm_set_errhandler(t->everyone, MPI_ERRORS_RETURN)) &&
           collective_check_mpi(c, MPI_Comm_rank(t->everyone, &t->shown.rank)) &&
           collective_check_mpi(c, MPI_Comm_size(t->everyone, &t->shown.size));
}

static void device_place(collective *c, const lz_options *options, placement *chosen)
{
    MPI_Comm node = MPI_COMM_NULL;
    int rank = 0, size = 1;
    if (!collective_check_mpi(c, MPI_Comm_split_type(c->team->everyone, MPI_COMM_TYPE_SHARED, 0,
                                                     MPI_INFO_NULL, &node)))
        return;
    MPI_Comm_rank(node, &rank);
    MPI_Comm_size(node, &size);
    MPI_Comm_free(&node);
    if (collective_is_sound(c))
        placement_choose(c, options, rank, size, chosen);
}

/* The first rank with each kind of device leads it. */
static bool leaders_elect(collective *c, uint64_t kind)
{
    team *t = c->team;
    if (!collective_exchange(c, &kind, sizeof kind))
        return false;
    for (int rank = 0; rank < t->shown.size; rank++) {
        int first = 0;
        while (memcmp(collective_payload(c, first), collective_payload(c, rank), sizeof kind) != 0)
            first++;
        t->leaders[rank] = first;
    }
    t->shown.leader = t->leaders[t->shown.rank];
    return collective_check_mpi(c, MPI_Comm_split(t->everyone, t->shown.leader, 0, &t->kind)) &&
           collective_check_mpi(c, MPI_Comm_size(t->kind, &t->kind_size));
}

static lz_bundle *bundles_read(collective *c, const char *paths)
{
    if (!*paths)
        return NULL;
    lz_bundle *all = lz_bundle_new();
    collective_check(c, all ? LZ_OK : lz_last_status());
    for (char *path; collective_is_sound(c) && (path = path_list_take(&paths)) != NULL;
         free(path)) {
        lz_bundle *one = lz_bundle_load(path);
        collective_check(c, one ? lz_bundle_merge(all, one) : lz_last_status());
        lz_bundle_free(one);
    }
    if (paths && collective_is_sound(c))
        collective_refuse(c, LZ_ERROR_MEMORY, "out of memory");
    return all;
}

static void context_start(collective *c, lz_options *options)
{
    lz_mpi *mpi = &c->team->shown;
    bool leads = mpi->rank == mpi->leader;
    const char *paths = option_text(options->bundles, "LAZULI_BUNDLES");
    options->bundles = ":"; /* none, whatever the environment says */
    options->no_disk_cache |= !leads;
    c->context = mpi->context = lz_open(options);
    collective_check(c, c->context ? LZ_OK : lz_last_status());
    int world_rank = 0;
    char label[32];
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    (void)snprintf(label, sizeof label, "rank %d", world_rank);
    if (c->context)
        collective_check(c, lz_profile_label(c->context, label));
    lz_bundle *bundle = leads ? bundles_read(c, paths) : NULL;
    bundle_spread(c, bundle);
    lz_bundle_free(bundle);
}

static void team_clear(team *t)
{
    lz_close(t->shown.context);
    while (t->splits)
        lz_mpi_split_free(&t->splits->shown);
    if (t->kind != MPI_COMM_NULL && mpi_is_running())
        MPI_Comm_free(&t->kind);
    if (t->everyone != MPI_COMM_NULL && mpi_is_running())
        MPI_Comm_free(&t->everyone);
    free(t->leaders);
    free(t->letters);
}

/* The team starts on the stack, so that a rank without memory can still say so. */
lz_mpi *lz_mpi_open_at(lz_site site, MPI_Comm communicator, const lz_options *options)
{
    team start = {.everyone = MPI_COMM_NULL, .kind = MPI_COMM_NULL}, *made = NULL;
    collective c[1] = {{.site = site, .name = "mpi_open", .team = &start}};
    options_copy copy;
    placement chosen = {0};
    if (communicator_take(c, communicator)) {
        options_take(c, options, &copy);
        made = collective_allocate(c, 1, sizeof *made);
        start.leaders = collective_allocate(c, (size_t)start.shown.size, sizeof *start.leaders);
        letters_reserve(c, 0);
        device_place(c, &copy.known, &chosen);
        copy.known.device = chosen.device;
        if (collective_confirm(c) && leaders_elect(c, chosen.kind))
            context_start(c, &copy.known);
        collective_confirm(c);
    }
    if (collective_end(c) == LZ_OK && made) {
        *made = start;
        return &made->shown;
    }
    team_clear(&start);
    free(made);
    return NULL;
}

/* A rank that comes early answers the others' calls, each of which fails, until all are here. */
void lz_mpi_close(lz_mpi *mpi)
{
    team *t = team_of(mpi);
    if (!t)
        return;
    for (bool closed = !mpi_is_running(); !closed && !t->broken;) {
        collective c[1] = {{.name = "mpi_close", .team = t, .context = mpi->context}};
        (void)snprintf(
            c->own.text, sizeof c->own.text, "mpi_close%s%s",
            lz_last_status() == LZ_OK ? "" : ", and its last error was: ", lz_last_error());
        closed = collective_agree(c);
    }
    team_clear(t);
    free(t);
}
