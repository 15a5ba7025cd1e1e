#include "runtime/caching/crew.h"

#include "runtime/caching/builder.h"
#include "runtime/caching/compile.h"
#include "runtime/caching/levels.h"
#include "runtime/caching/will.h"
#include "runtime/context/log.h"
#include "runtime/system/clock.h"
#include "support/private_folder.h"

enum {
    MOST_FAILURES = 3, /* in a row, after which no more builders are started */
    /* A process's first build takes as long as so many more, and two take turns in this one. */
    BUILDS_WORTH_A_START = 5,
    WELL_BEGUN_NS = 200000000, /* of a builder's processor time */
    STARVED_SHARE = 10 /* one that gets less of a core than one in so many is not waited for */
};

static const uint64_t second = 1000000000;

typedef struct seat {
    enum {
        SEAT_EMPTY,
        SEAT_IDLE,
        SEAT_BUSY
    } state;
    builder_role role;
    builder hand;
    uint64_t idle_since;
} seat;

typedef struct crew {
    const runtime *cx;
    char *path;
    seat seats[MOST_WORKERS];
    int size, failures;
    size_t side_builds;   /* left to this process since a builder was last started for one */
    bool may_have_litter; /* the folder of a builder that was killed */
    will bequests;
    struct crew *next;
} crew;

/* One lock serves all crews, and is never held during a build. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static crew *all_crews;
static bool host_has_built;

/* ---- Hiring ---- */

static builder_role role_for(urgency need)
{
    return need == URGENCY_SAVE    ? ROLE_SAVER
           : need == URGENCY_LATER ? ROLE_BACKGROUND
                                   : ROLE_URGENT;
}

/* One that is about to end of itself could lose an order. */
static void seats_tidy(crew *team)
{
    for (seat *s = team->seats; s < team->seats + team->size; s++) {
        if (s->state == SEAT_IDLE && (clock_now() - s->idle_since > (IDLE_SECONDS - 1) * second ||
                                      builder_has_ended(&s->hand))) {
            builder_leave(&s->hand);
            s->state = SEAT_EMPTY;
        }
    }
}

static seat *seat_idle_in(crew *team, builder_role role)
{
    for (seat *s = team->seats; s < team->seats + team->size; s++)
        if (s->state == SEAT_IDLE && s->role == role)
            return s;
    return NULL;
}

/* An empty one; or else one whose builder is idle, the cheapest to replace first. */
static seat *seat_spare(crew *team)
{
    for (seat *s = team->seats; s < team->seats + team->size; s++)
        if (s->state == SEAT_EMPTY)
            return s;
    seat *found = seat_idle_in(team, ROLE_SAVER);
    found = found ? found : seat_idle_in(team, ROLE_URGENT);
    return found ? found : seat_idle_in(team, ROLE_BACKGROUND);
}

static int cores_taken(const crew *team)
{
    int count = 0;
    for (const seat *s = team->seats; s < team->seats + team->size; s++)
        count += s->state == SEAT_BUSY && s->role == ROLE_URGENT;
    return count;
}

/* Where a caller waits, a builder must repay its start and the making of a binary, and leave the
 * caller a core. */
static seat *seat_choose(crew *team, urgency need)
{
    if (need == URGENCY_CALLER ? host_has_built
                               : need == URGENCY_SIDE && cores_taken(team) + 1 >= team->size)
        return NULL;
    seat *found = seat_idle_in(team, role_for(need));
    if (!found && role_for(need) == ROLE_URGENT)
        found = seat_idle_in(team, ROLE_BACKGROUND);
    if (found || need == URGENCY_CALLER)
        return found;
    if (need == URGENCY_SIDE &&
        team->side_builds++ + workers_backlog(team->cx->workers) < BUILDS_WORTH_A_START)
        return NULL;
    if (need == URGENCY_SIDE)
        team->side_builds = 0;
    found = seat_spare(team);
    if (found && found->state == SEAT_IDLE)
        builder_leave(&found->hand);
    if (found)
        *found = (seat){.role = role_for(need)};
    return found;
}

/* Takes a seat, with or without a builder in it. */
static seat *seat_take(crew *team, urgency need, bool *is_empty, bool *may_wait)
{
    pthread_mutex_lock(&lock);
    seats_tidy(team);
    bool works = team->failures < MOST_FAILURES;
    seat *found = works ? seat_choose(team, need) : NULL;
    *may_wait = works && need > URGENCY_SIDE;
    *is_empty = found && found->state == SEAT_EMPTY;
    if (found)
        found->state = SEAT_BUSY;
    host_has_built |= !found && !*may_wait;
    pthread_mutex_unlock(&lock);
    return found;
}

static void seat_return(crew *team, seat *s, bool kept, bool failed)
{
    pthread_mutex_lock(&lock);
    s->state = kept ? SEAT_IDLE : SEAT_EMPTY;
    s->idle_since = clock_now();
    team->may_have_litter |= failed || s->role == ROLE_BACKGROUND;
    team->failures = kept ? 0 : team->failures + failed;
    pthread_mutex_unlock(&lock);
    if (failed)
        log_now(team->cx, LZ_LOG_WARNING, "the builder %s gave no answer; building here instead",
                team->path);
}

/* ---- Waiting for one ---- */

typedef struct vigil {
    patience base; /* first, so that it leads to its vigil */
    const runtime *cx;
    const job *task;
    urgency need;
    const builder *hand;
    uint64_t since, time_then; /* when it was last looked at, and its processor time then */
    bool dropped, starved;
} vigil;

static bool vigil_drops(vigil *v)
{
    v->dropped = v->need == URGENCY_LATER && workers_are_ending(v->cx->workers);
    return v->dropped;
}

/* A priority cannot be raised again, so on a busy machine a builder may hardly run. */
static bool vigil_lasts(patience *base)
{
    vigil *v = (vigil *)base;
    if (vigil_drops(v))
        return false;
    uint64_t now = clock_now();
    if (now - v->since < second / 2 || !job_is_awaited(v->cx->workers, v->task))
        return true;
    uint64_t time = builder_time(v->hand);
    v->starved = v->since > 0 && time != UINT64_MAX &&
                 (time - v->time_then) * STARVED_SHARE < now - v->since;
    v->since = now;
    v->time_then = time;
    return !v->starved;
}

static seat *seat_await(crew *team, vigil *v)
{
    bool is_empty = false, may_wait = true;
    seat *s = NULL;
    while (!vigil_drops(v) && !(s = seat_take(team, v->need, &is_empty, &may_wait)) && may_wait &&
           !job_is_awaited(v->cx->workers, v->task))
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    if (!is_empty || builder_start(&s->hand, v->cx, team->path, s->role))
        return s;
    seat_return(team, s, false, true);
    return NULL;
}

bool crew_takes_work(const runtime *cx)
{
    return cx->crew && driver_compiles_at_launch(cx);
}

cache_entry *crew_build(const runtime *cx, const job *task, const cache_entry *recipe, urgency need,
                        warming grids, bool *dropped)
{
    vigil v = {.base.lasts = vigil_lasts, .cx = cx, .task = task, .need = need};
    seat *s = crew_takes_work(cx) ? seat_await(cx->crew, &v) : NULL;
    cache_entry *stored = NULL;
    bool saved = false;
    if (s) {
        v.hand = &s->hand;
        uint64_t before = builder_time(&s->hand);
        bool ordered = builder_order(&s->hand, recipe, grids, &v.base);
        bool heard = ordered && builder_hear(&s->hand, &stored, &saved, &v.base);
        /* An heir takes over what has hardly begun. Heirs take turns, where a row of short
         * processes would leave a crowd of builders. */
        bool goes_on = ordered && !heard && v.dropped && levels_store(cx) &&
                       builder_time(&s->hand) - before >= WELL_BEGUN_NS;
        if (heard || goes_on)
            crew_revoke(cx, recipe);
        if (goes_on)
            builder_leave(&s->hand);
        else if (!heard)
            builder_stop(&s->hand);
        seat_return(cx->crew, s, heard, !heard && !v.dropped && !v.starved);
    }
    if (stored && !saved)
        levels_save(cx, stored);
    *dropped = !stored && vigil_drops(&v);
    return stored;
}

/* ---- Bequests ---- */

void crew_bequeath(const runtime *cx, cache_entry *recipe)
{
    if (!cx->crew || !levels_store(cx))
        return;
    pthread_mutex_lock(&lock);
    will_add(&cx->crew->bequests, recipe);
    pthread_mutex_unlock(&lock);
}

void crew_revoke(const runtime *cx, const cache_entry *recipe)
{
    if (!cx->crew)
        return;
    pthread_mutex_lock(&lock);
    will_strike(&cx->crew->bequests, recipe);
    pthread_mutex_unlock(&lock);
}

/* ---- Opening and closing ---- */

static void crew_disband(crew *team)
{
    for (seat *s = team->seats; s < team->seats + team->size; s++) {
        if (s->state == SEAT_IDLE) {
            builder_dismiss(&s->hand);
            s->state = SEAT_EMPTY;
        }
    }
    private_folder sweeper = {0}; /* making one deletes those that nobody holds */
    if (team->may_have_litter && private_folder_create(&sweeper, true))
        private_folder_end(&sweeper);
    team->may_have_litter = false;
    builder_spawn(team->cx, team->path, ROLE_HEIR, will_write_out(&team->bequests));
}

static void crews_disband(void)
{
    workers_wait();
    pthread_mutex_lock(&lock);
    for (crew *team = all_crews; team; team = team->next)
        crew_disband(team);
    pthread_mutex_unlock(&lock);
}

void crew_open(runtime *cx)
{
    char *path = cx->options.no_compile ? NULL : builder_locate();
    crew *team = path && exit_guard(crews_disband) ? calloc(1, sizeof *team) : NULL;
    if (!team) {
        free(path);
        return;
    }
    pthread_mutex_lock(&lock);
    *team = (crew){.cx = cx, .path = path, .size = cores_usable(), .next = all_crews};
    cx->crew = all_crews = team;
    pthread_mutex_unlock(&lock);
}

void crew_close(runtime *cx)
{
    crew *team = cx->crew;
    if (!team)
        return;
    pthread_mutex_lock(&lock);
    crew_disband(team);
    crew **place = &all_crews;
    while (*place != team)
        place = &(*place)->next;
    *place = team->next;
    pthread_mutex_unlock(&lock);
    free(team->path);
    free(team);
    cx->crew = NULL;
}
