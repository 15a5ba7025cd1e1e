/* lz_bundle_tune: rehearses each graph to find its functions, and holds a contest for each. */
#include "jit/base/hash_set.h"
#include "runtime/caching/recipe.h"
#include "runtime/caching/tunings.h"
#include "runtime/system/clock.h"
#include "runtime/warm/contest.h"
#include "runtime/warm/lending.h"
#include "runtime/warm/unknowns.h"

#include <xxhash.h>

#define MOST_SECONDS 1e9

typedef struct tuner {
    plan_observer observer; /* first, so that it leads to the tuner */
    lz_site site;
    lz_context *context;
    lz_bundle *bundle;
    lz_tuned_callback *tell;
    void *data;
    size_t graph; /* being rehearsed */
    hash_set seen;
    LIST(contest) contests;
} tuner;

/* ---- Finding the functions ---- */

static void function_collect(plan_observer *observer, call *c, const capture *t, const plan *made)
{
    (void)made;
    tuner *self = (tuner *)observer;
    uint64_t hash = XXH3_64bits(t->key.items, t->key.count * sizeof(uint64_t));
    hash = hash_step(hash, call_math(c));
    if (hash_set_has(&self->seen, hash))
        return;
    error *failure = NULL;
    bool room =
        hash_set_add(&self->seen, hash) && list_reserve(&self->contests, self->contests.count + 1);
    const ir_function *f = room ? capture_function(t, &failure) : NULL;
    if (!f) {
        call_fail_for(c, room ? failure : error_out_of_memory());
        return;
    }
    contest *added = &self->contests.items[self->contests.count++];
    contest_prepare(c, added, f);
    added->report.graph = self->graph;
}

static void graph_skip(const tuner *self, const char *extent)
{
    text why = {0};
    text_print(&why, "the extent '%s' has more than one size", extent);
    if (self->tell)
        self->tell(&(lz_tuned){.graph = self->graph, .skipped = text_string(&why), .schedules = ""},
                   self->data);
    text_free(&why);
}

static lz_status graph_collect(tuner *self, const lz_program *part, const lz_sizes *sizes)
{
    unknowns u;
    error *failure = unknowns_find(&u, part, sizes);
    lz_status status = failure ? error_report(failure) : LZ_OK;
    int64_t point[SEARCH_VARIABLES];
    const char *open = NULL;
    for (size_t i = 0; i < u.space.count; i++) {
        const search_variable *variable = &u.space.variables[i];
        point[i] = variable->typical;
        open = variable->is_extent && variable->least < variable->most ? u.names[i] : open;
    }
    if (status == LZ_OK && open) {
        graph_skip(self, open);
    } else if (status == LZ_OK) {
        lz_math usual = context_lend(self->context, NULL, LZ_MATH_DEFAULT);
        context_lend(self->context, &self->observer, lz_program_math(part, usual));
        status = unknowns_rehearse(&u, self->site, self->context, point, NULL);
        context_lend(self->context, NULL, usual);
    }
    unknowns_free(&u);
    return status;
}

/* ---- Their contests ---- */

/* A tuning without winners is stored too, since it must replace an older one. */
static bool champion_store(lz_bundle *bundle, const runtime *cx, const contest *held)
{
    const plan *made = held->champion->made;
    cache_entry *stored =
        tuning_entry_create(cx, held->rig.f, held->rig.math, text_string(&held->winners));
    bool added = stored != NULL;
    for (size_t i = 0; added && i < made->steps.count; i++)
        added = !made->steps.items[i].description ||
                bundle_add_kernel(bundle, cx, made->steps.items[i].description);
    added = added && bundle_put(bundle, stored);
    entry_release(stored);
    return added;
}

static lz_status contest_settle(tuner *self, contest *held, uint64_t deadline)
{
    call c;
    if (call_begin(&c, self->site, "bundle_tune", self->context)) {
        contest_hold(&c, held, deadline);
        if (!c.failure && held->report.tried > 0 &&
            !champion_store(self->bundle, runtime_of(c.graph), held))
            call_fail_with(&c, error_out_of_memory());
    }
    lz_status status = call_finish_status(&c);
    if (status == LZ_OK && self->tell && held->report.rivals > 0)
        self->tell(&held->report, self->data);
    return status;
}

static double contest_weight(const contest *held)
{
    return held->report.rivals > 0 && rig_suits(held->rig.f) ? held->work : 0;
}

static int contest_compare(const void *left, const void *right)
{
    double a = contest_weight(left), b = contest_weight(right);
    return (a < b) - (a > b);
}

/* The largest goes first, and each has its share of the time that is left. */
static lz_status contests_hold(tuner *self, uint64_t deadline)
{
    contest *all = self->contests.items;
    size_t count = self->contests.count;
    if (count > 1)
        qsort(all, count, sizeof *all, contest_compare);
    double left = 0;
    for (size_t i = 0; i < count; i++)
        left += contest_weight(&all[i]);
    lz_status status = LZ_OK;
    for (size_t i = 0; i < count && status == LZ_OK; i++) {
        uint64_t now = clock_now();
        double weight = contest_weight(&all[i]),
               time = now < deadline ? (double)(deadline - now) : 0;
        status = contest_settle(self, &all[i],
                                now + (uint64_t)(weight < left ? time * weight / left : time));
        left -= weight;
    }
    return status;
}

static void tuner_free(tuner *self)
{
    graph *g = graph_lock(token_of(self->context));
    for (size_t i = 0; g && i < self->contests.count; i++)
        contest_free(runtime_of(g), &self->contests.items[i]);
    if (g)
        graph_unlock(g);
    list_free(&self->contests);
    hash_set_free(&self->seen);
}

lz_status lz_bundle_tune_at(lz_site site, lz_bundle *bundle, lz_context *context,
                            const lz_program *program, const lz_sizes *sizes, double seconds,
                            lz_tuned_callback *tell, void *data)
{
    call c;
    lz_sizes own = call_begin_warming(&c, site, "bundle_tune", context, bundle, program, sizes);
    if (!(seconds > 0 && seconds <= MOST_SECONDS))
        call_fail(&c, LZ_ERROR_ARGUMENT, "the time must be over 0 seconds, and at most 1e9");
    if (!c.failure)
        call_check_device(&c);
    lz_status status = call_finish_status(&c);
    if (status != LZ_OK)
        return status;
    uint64_t deadline = clock_now() + (uint64_t)(seconds * 1e9);
    tuner self = {{function_collect}, site, context, bundle, tell, .data = data};
    for (; status == LZ_OK && self.graph < lz_program_graph_count(program); self.graph++)
        status = graph_collect(&self, lz_program_graph(program, self.graph), &own);
    if (status == LZ_OK)
        status = contests_hold(&self, deadline);
    tuner_free(&self);
    return status;
}
