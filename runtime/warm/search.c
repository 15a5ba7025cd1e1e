#include "runtime/warm/search.h"

#include "jit/base/hash_set.h"
#include "jit/base/list.h"
#include "jit/base/numbers.h"

#include <string.h>

enum {
    SHORT_SIZES = 20,      /* a walk tries each of these */
    NEAR = 18,             /* and these on both sides of an edge, if the search is simple */
    WALK_SIGNATURES = 256, /* that one walk remembers */
    PATIENCE = 4000,       /* the fewest fruitless tries at the end, for each variable */
    LONE_PATIENCE = 1000,  /* if one at most has a wide range, so walks leave little to find */
    PATIENCE_FACTOR = 3,
    USUAL_EFFORT = 256, /* of one try. What passes that is limited too. */
    PATIENT_EFFORT = 1 << 22,
    EFFORT_FACTOR = 2,
    /* A plan may grow with its sizes, as that of a solve does. Effort past so many times the first
     * plan's is limited for each order of magnitude, so that the large leave time for the small. */
    USUAL_GROWTH = 8,
    MAGNITUDE_EFFORT = 1 << 20,
    MAGNITUDES = 64,
    NARROW_RANGE = 512,
    REMEMBERED_POINTS = 1 << 14
};

typedef struct tried_point {
    uint64_t hash, signature;
} tried_point;

typedef struct searcher {
    const search_space *space;
    LIST(int64_t) found; /* a point for each signature, end to end */
    hash_set signatures;
    tried_point *remembered;            /* by the low bits of their hashes */
    size_t walked;                      /* of those points */
    size_t live[SEARCH_VARIABLES];      /* the variables that are worth changing */
    int64_t divisors[SEARCH_VARIABLES]; /* common to all of a variable's valid values but 1 */
    size_t live_count;
    uint64_t first_effort, excesses[MAGNITUDES];
    uint64_t random, tries, tries_at_news, effort, effort_at_news;
    bool stopped, failed;
} searcher;

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b != 0) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static size_t found_count(const searcher *s)
{
    return s->signatures.count;
}

static void found_copy(const searcher *s, size_t number, int64_t *point)
{
    memcpy(point, s->found.items + number * s->space->count, s->space->count * sizeof *point);
}

static bool search_is_simple(const searcher *s)
{
    size_t wide = 0;
    for (size_t i = 0; i < s->live_count; i++) {
        const search_variable *range = &s->space->variables[s->live[i]];
        wide += range->most - range->least >= NARROW_RANGE;
    }
    return wide <= 1;
}

/* By its largest variable. */
static uint64_t *excess_at(searcher *s, const int64_t *point)
{
    int64_t most = 1;
    for (size_t i = 0; i < s->space->count; i++)
        most = greatest(most, point[i]);
    return &s->excesses[__builtin_ctzll((uint64_t)power_above(most))];
}

static void effort_count(searcher *s, const int64_t *point, uint64_t effort)
{
    s->first_effort = s->first_effort == 0 ? effort : s->first_effort;
    uint64_t usual = USUAL_GROWTH * (s->first_effort + USUAL_EFFORT);
    uint64_t excess = effort > usual ? effort - usual : 0;
    *excess_at(s, point) += excess;
    s->effort += effort > USUAL_EFFORT ? effort - excess - USUAL_EFFORT : 0;
}

static uint64_t point_try(searcher *s, const int64_t *point)
{
    if (s->stopped)
        return SIGNATURE_INVALID;
    uint64_t hash = 0;
    for (size_t i = 0; i < s->space->count; i++)
        hash = hash_step(hash, (uint64_t)point[i]);
    hash |= (uint64_t)1 << 63; /* as no empty cell has it */
    tried_point *known = &s->remembered[hash % REMEMBERED_POINTS];
    if (known->hash == hash)
        return known->signature;
    if (*excess_at(s, point) > MAGNITUDE_EFFORT)
        return SIGNATURE_INVALID;
    search_finding finding = s->space->probe(s->space->data, point);
    *known = (tried_point){hash, finding.signature};
    effort_count(s, point, finding.effort);
    if (finding.news) {
        s->tries_at_news = s->tries;
        s->effort_at_news = s->effort;
    }
    bool valid = finding.signature > SIGNATURE_TOO_LARGE;
    bool fresh = valid && !hash_set_has(&s->signatures, finding.signature);
    for (size_t i = 0; valid && i < s->space->count; i++) {
        if (point[i] > 1)
            s->divisors[i] = common_divisor(point[i], s->divisors[i]);
        s->failed |= fresh && !list_push(&s->found, point[i]);
    }
    s->failed = s->failed || (fresh && !hash_set_add(&s->signatures, finding.signature));
    s->stopped =
        finding.stop || s->failed || s->effort > PATIENT_EFFORT + EFFORT_FACTOR * s->effort_at_news;
    return finding.signature;
}

/* ---- Walks along one variable ---- */

typedef struct walk {
    searcher *s;
    const search_variable *range;
    int64_t point[SEARCH_VARIABLES], *value;
    uint64_t seen[WALK_SIGNATURES];
    size_t seen_count;
    bool looks_near;
} walk;

typedef struct stop {
    int64_t value;
    uint64_t signature;
    bool first; /* of its signature on this walk */
} stop;

static stop walk_to(walk *w, int64_t value)
{
    *w->value = least(greatest(value, w->range->least), w->range->most);
    stop reached = {*w->value, point_try(w->s, w->point), w->seen_count < WALK_SIGNATURES};
    for (size_t i = 0; i < w->seen_count; i++)
        reached.first &= w->seen[i] != reached.signature;
    if (reached.first)
        w->seen[w->seen_count++] = reached.signature;
    return reached;
}

/* Steps are powers of two, so that divisibility changes as late as it can. Where it does, the
 * signatures alternate; only one that is new to the walk has both its sides followed. */
static void walk_bisect(walk *w, stop low, stop high)
{
    stop waiting[2 * WALK_SIGNATURES];
    size_t count = 0;
    for (;;) {
        while (high.value - low.value > 1 && low.signature != high.signature) {
            stop middle = walk_to(w, low.value + power_above(high.value - low.value) / 2);
            if (middle.first) {
                waiting[count++] = middle;
                waiting[count++] = high;
            }
            *(middle.signature == low.signature ? &low : &high) = middle;
        }
        for (int64_t i = -NEAR; w->looks_near && i <= NEAR; i++)
            walk_to(w, low.value + i);
        if (count == 0)
            return;
        high = waiting[--count];
        low = waiting[--count];
    }
}

/* Returns how many signatures it met. The rungs keep the low bits of the value that it
 * starts from. */
static size_t walk_along(searcher *s, size_t number, size_t variable)
{
    walk w = {.s = s, .range = &s->space->variables[variable], .looks_near = search_is_simple(s)};
    found_copy(s, number, w.point);
    w.value = &w.point[variable];
    int64_t start = *w.value;
    stop last = {0};
    for (int64_t i = 0; i < SHORT_SIZES && w.range->least + i <= w.range->most; i++)
        last = walk_to(&w, w.range->least + i);
    for (int64_t grain = 8; last.value < w.range->most && !s->stopped; grain *= 2) {
        for (int64_t rung = 2; rung <= 3; rung++) {
            int64_t value = rung * grain + (start + grain / 2) % grain - grain / 2;
            if (value <= last.value)
                continue;
            stop next = walk_to(&w, value);
            if (next.signature != last.signature)
                walk_bisect(&w, last, next);
            last = next;
        }
        if (last.signature == SIGNATURE_TOO_LARGE)
            break;
    }
    return w.seen_count;
}

/* ---- Jumps ---- */

static int64_t random_below(searcher *s, int64_t bound)
{
    s->random = s->random * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(hash_step(0, s->random >> 16) % (uint64_t)greatest(bound, 1));
}

/* Every magnitude is as likely as any other. */
static int64_t random_size(searcher *s, int64_t most)
{
    int64_t low = (int64_t)1 << random_below(s, __builtin_ctzll((uint64_t)power_above(most)) + 1);
    return low + random_below(s, low);
}

static int64_t random_landmark(searcher *s, const int64_t *point)
{
    const search_space *space = s->space;
    size_t pick = (size_t)random_below(s, (int64_t)(space->landmark_count + s->live_count));
    return pick < s->live_count ? point[s->live[pick]] : space->landmarks[pick - s->live_count];
}

static int64_t value_jump(searcher *s, const int64_t *point, size_t variable)
{
    int64_t value = greatest(point[variable], 1), most = s->space->variables[variable].most;
    int64_t landmark = greatest(random_landmark(s, point), 1);
    switch (random_below(s, 10)) {
    case 0:
        return random_below(s, 2 * (int64_t)SHORT_SIZES);
    case 1:
        return random_size(s, most);
    case 2:
        return value / 2 + random_below(s, 2 * value);
    case 3:
        return random_below(s, 2) ? value << random_below(s, 4) : value >> random_below(s, 4);
    case 4:
        return round_up(value, power_above(random_size(s, value)));
    case 5:
        return round_up(value, power_above(random_size(s, value))) + random_below(s, 9) - 4;
    case 6:
        return landmark + random_below(s, 2) * (random_below(s, 9) - 4);
    case 7:
        return round_up(value, landmark);
    case 8:
        return random_below(s, 2) ? value + landmark : value - landmark;
    default:
        return value + random_below(s, 2 * NEAR + 1) - NEAR;
    }
}

static void point_set(const searcher *s, int64_t *point, size_t variable, int64_t value)
{
    const search_variable *range = &s->space->variables[variable];
    point[variable] = least(greatest(value, range->least), range->most);
}

/* Sometimes another variable follows, so that the two stay equal or their product stays. */
static void point_jump(searcher *s, int64_t *point)
{
    size_t variable = s->live[random_below(s, (int64_t)s->live_count)];
    size_t other = s->live[random_below(s, (int64_t)s->live_count)];
    int64_t old = point[variable], value = value_jump(s, point, variable);
    if (s->divisors[variable] > 1 && value > 1 && random_below(s, 4) > 0)
        value = round_up(value, s->divisors[variable]);
    point_set(s, point, variable, value);
    if (other == variable || random_below(s, 4) > 0)
        return;
    double balance = (double)point[other] * (double)old / (double)greatest(value, 1);
    if (point[other] == old)
        point_set(s, point, other, value);
    else if (balance < (double)s->space->variables[other].most)
        point_set(s, point, other, (int64_t)balance);
}

static void typical_copy(const searcher *s, int64_t *point)
{
    for (size_t i = 0; i < s->space->count; i++)
        point_set(s, point, i, s->space->variables[i].typical);
}

static void jump_once(searcher *s)
{
    int64_t point[SEARCH_VARIABLES];
    if (found_count(s) > 0)
        found_copy(s, (size_t)random_below(s, (int64_t)found_count(s)), point);
    else
        typical_copy(s, point);
    do
        point_jump(s, point);
    while (random_below(s, 2) == 0);
    s->tries++;
    point_try(s, point);
}

/* ---- The whole ---- */

static void idle_numbers_drop(searcher *s)
{
    size_t kept = 0;
    for (size_t i = 0; i < s->live_count; i++)
        if (s->space->variables[s->live[i]].is_extent || walk_along(s, 0, s->live[i]) > 1)
            s->live[kept++] = s->live[i];
    s->live_count = kept;
}

static double points_count(const searcher *s)
{
    double count = 1;
    for (size_t i = 0; i < s->live_count; i++) {
        const search_variable *range = &s->space->variables[s->live[i]];
        count *= (double)(range->most - range->least + 1);
    }
    return count;
}

static void points_sweep(searcher *s)
{
    int64_t point[SEARCH_VARIABLES];
    typical_copy(s, point);
    for (int64_t number = 0; (double)number < points_count(s) && !s->stopped; number++) {
        int64_t rest = number;
        for (size_t i = 0; i < s->live_count; i++) {
            const search_variable *range = &s->space->variables[s->live[i]];
            point[s->live[i]] = range->least + rest % (range->most - range->least + 1);
            rest /= range->most - range->least + 1;
        }
        point_try(s, point);
    }
}

static bool search_is_over(const searcher *s)
{
    uint64_t patience = (search_is_simple(s) ? LONE_PATIENCE : PATIENCE) * s->live_count;
    return s->stopped || s->live_count == 0 ||
           s->tries > patience + PATIENCE_FACTOR * s->tries_at_news;
}

bool search_run(const search_space *space)
{
    searcher s = {.space = space, .remembered = calloc(REMEMBERED_POINTS, sizeof(tried_point))};
    if (!s.remembered)
        return false;
    for (size_t i = 0; i < space->count; i++)
        if (space->variables[i].least < space->variables[i].most)
            s.live[s.live_count++] = i;
    int64_t point[SEARCH_VARIABLES];
    typical_copy(&s, point);
    point_try(&s, point);
    while (found_count(&s) == 0 && !search_is_over(&s))
        jump_once(&s);
    if (found_count(&s) > 0 && !s.stopped)
        idle_numbers_drop(&s);
    while (!search_is_over(&s)) {
        for (; s.walked < found_count(&s) && !s.stopped; s.walked++)
            for (size_t i = 0; i < s.live_count; i++)
                walk_along(&s, s.walked, s.live[i]);
        if (!s.stopped)
            jump_once(&s);
    }
    if (points_count(&s) <= PATIENCE)
        points_sweep(&s);
    free(s.remembered);
    list_free(&s.found);
    hash_set_free(&s.signatures);
    return !s.failed;
}
