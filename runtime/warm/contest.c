#include "runtime/warm/contest.h"

#include "jit/base/numbers.h"
#include "runtime/caching/program.h"
#include "runtime/system/clock.h"

#include <string.h>

enum {
    PAIRS = 7,           /* of timings in one duel */
    MOST_LOST = 1,       /* of those, by a winner */
    SAMPLE_NS = 2000000, /* that one timing should take */
    MOST_RUNS = 256,     /* in one timing */
    LEAST_WORK = 1 << 16 /* less takes no longer than its launch */
};

/* A pair is won in this share of the other's time, or less. */
#define CLEAR_WIN 0.97

/* ---- Lines ---- */

static const char *line_next(const char *line)
{
    return strchr(line, '\n') + 1;
}

static bool lines_share_offer(const char *a, const char *b)
{
    return strncmp(a, b, strcspn(a, ":") + 1) == 0;
}

/* How many rivals of its own offer come before it. */
static size_t line_rank(const char *lines, const char *line)
{
    size_t rank = 0;
    for (; lines < line; lines = line_next(lines))
        rank += lines_share_offer(lines, line);
    return rank;
}

static text winners_with(const text *winners, const char *rival)
{
    text all = {0};
    for (const char *line = text_string(winners); *line; line = line_next(line))
        if (!lines_share_offer(line, rival))
            text_append(&all, line, (size_t)(line_next(line) - line));
    text_append(&all, rival, (size_t)(line_next(rival) - rival));
    return all;
}

void contest_prepare(call *c, contest *self, const ir_function *f)
{
    *self = (contest){.rig = {.f = f, .math = call_math(c)},
                      .report = {.skipped = "", .schedules = ""}};
    self->standard = rig_plan(c, &self->rig, &(tuning){.winners = "", .offers = &self->offers});
    if (self->offers.failed)
        call_fail_with(c, error_out_of_memory());
    if (c->failure)
        return;
    self->champion = self->standard;
    self->champion->references++;
    for (size_t i = 0; i < self->standard->made->steps.count; i++)
        self->work += (double)self->standard->made->steps.items[i].work;
    if (self->work < LEAST_WORK)
        return;
    for (const char *line = text_string(&self->offers); *line; line = line_next(line))
        self->report.rivals++;
}

/* ---- Duels ---- */

typedef struct duel {
    bool is_won;
    double holder_ns, rival_ns; /* the least of each */
} duel;

/* The two take turns, so that both meet the same clock speed and the same other load. */
static duel duel_fight(call *c, const rig *r, const ready_plan *holder, const ready_plan *rival,
                       uint64_t deadline)
{
    duel d = {.holder_ns = rig_time(c, r, holder, 1), .rival_ns = (double)UINT64_MAX};
    int runs = (int)clamped((int64_t)(SAMPLE_NS / (d.holder_ns + 1)), 1, MOST_RUNS);
    int pairs = 0, lost = 0;
    for (; pairs < PAIRS && lost <= MOST_LOST && !c->failure && clock_now() < deadline; pairs++) {
        double own = rig_time(c, r, rival, runs), other = rig_time(c, r, holder, runs);
        lost += own >= CLEAR_WIN * other;
        d.rival_ns = own < d.rival_ns ? own : d.rival_ns;
        d.holder_ns = other < d.holder_ns ? other : d.holder_ns;
    }
    d.is_won =
        pairs == PAIRS && lost <= MOST_LOST && !c->failure && d.rival_ns < CLEAR_WIN * d.holder_ns;
    return d;
}

static void champion_set(contest *self, ready_plan *ready, text winners)
{
    ready->references++;
    plan_release(self->champion);
    text_free(&self->winners);
    self->champion = ready;
    self->winners = winners;
}

static void rival_try(call *c, contest *self, const char *line, uint64_t results, uint64_t deadline)
{
    text winners = winners_with(&self->winners, line);
    if (winners.failed) {
        text_free(&winners);
        call_fail_with(c, error_out_of_memory());
        return;
    }
    call aside;
    call_begin_aside(&aside, c);
    ready_plan *rival = rig_plan(&aside, &self->rig, &(tuning){.winners = text_string(&winners)});
    bool agrees = rig_check(&aside, &self->rig, rival) == results && !aside.failure;
    bool wins = agrees && duel_fight(&aside, &self->rig, self->champion, rival, deadline).is_won;
    self->report.tried++;
    self->report.failed += aside.failure != NULL;
    self->report.differed += !agrees && !aside.failure;
    error_release(call_finish_aside(&aside));
    if (wins)
        champion_set(self, rival, winners);
    else
        text_free(&winners);
    plan_release(rival);
}

/* Each kernel's likeliest rival comes before any kernel's second. */
static void rivals_try(call *c, contest *self, uint64_t results, uint64_t deadline)
{
    const char *lines = text_string(&self->offers);
    for (size_t rank = 0; rank < MOST_RIVALS; rank++)
        for (const char *line = lines; *line && !c->failure && clock_now() < deadline;
             line = line_next(line))
            if (line_rank(lines, line) == rank)
                rival_try(c, self, line, results, deadline);
}

/* Among many rivals some win by luck, so the champion must beat the default once more. */
static void champion_confirm(call *c, contest *self)
{
    duel last = {0};
    if (self->champion != self->standard)
        last = duel_fight(c, &self->rig, self->standard, self->champion, UINT64_MAX);
    if (last.is_won) {
        self->report.default_seconds = last.holder_ns / 1e9;
        self->report.tuned_seconds = last.rival_ns / 1e9;
    } else {
        champion_set(self, self->standard, (text){0});
    }
}

void contest_hold(call *c, contest *self, uint64_t deadline)
{
    if (!rig_suits(self->rig.f))
        self->report.skipped = "it calls other code, which may need real data";
    if (*self->report.skipped || self->report.rivals == 0 || clock_now() >= deadline)
        return;
    runtime *cx = runtime_of(c->graph);
    call aside;
    call_begin_aside(&aside, c);
    rig_open(&aside, &self->rig);
    uint64_t results = rig_check(&aside, &self->rig, self->standard);
    if (rig_check(&aside, &self->rig, self->standard) != results)
        call_fail(&aside, LZ_ERROR_DEVICE, "two runs of the default gave different bits");
    if (!aside.failure)
        rivals_try(c, self, results, deadline);
    champion_confirm(&aside, self);
    self->obstacle = call_finish_aside(&aside);
    self->report.skipped = self->obstacle ? error_message(self->obstacle) : "";
    self->report.schedules = text_string(&self->winners);
    rig_close(cx, &self->rig);
}

/* The losers' programs go too, or a bundle of what the context used would have them. */
void contest_free(runtime *cx, contest *self)
{
    plan_release(self->standard);
    plan_release(self->champion);
    while (program_forget_unused(cx))
        continue;
    ir_release(self->rig.f);
    text_free(&self->offers);
    text_free(&self->winners);
    error_release(self->obstacle);
}
