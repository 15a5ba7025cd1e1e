/* Over a range of rows, each position is a multiple of the row plus an interval. Clamps, wraps and
 * choices keep that form as long as they go the same way in all those rows. Where one does not, the
 * range is halved, so only the rows near a boundary are looked at one by one. */
#include "jit/plan/rows.h"

#include "jit/plan/position.h"
#include "jit/plan/scheduler.h"

enum {
    FEWEST_ROWS = 16,
    MOST_RANGES = 1024,
    DEEPEST_SPLIT = 64
};

/* Beyond this the arithmetic here could overflow, and the kernel would have wide indices. */
#define MOST_POSITION ((int64_t)INT32_MAX)

/* slope * row + [low, high]. A truth value is an interval within [0, 1]. */
typedef struct estimate {
    int64_t slope, low, high;
    bool used; /* its value can matter to a store */
} estimate;

typedef struct row_range {
    int64_t first, last;
} row_range;

typedef struct estimator {
    const planner *p;
    const cluster *d;
    estimate *estimates; /* by value */
    row_range rows;
    bool mixed; /* some value goes different ways within the range */
    row_reach found;
} estimator;

static estimate estimate_level(const estimator *s, estimate e)
{
    int64_t a = e.slope * s->rows.first, b = e.slope * s->rows.last;
    return (estimate){.low = e.low + least(a, b), .high = e.high + greatest(a, b)};
}

static estimate estimate_gap(const estimator *s, estimate a, estimate b)
{
    return estimate_level(s, (estimate){a.slope - b.slope, a.low - b.high, a.high - b.low, false});
}

/* All that is known of a value whatever the row. */
static estimate value_anywhere(const value *v)
{
    bool position = v->dtype == INDEX_DTYPE;
    return (estimate){.low = position ? v->low : 0, .high = position ? v->high : 1};
}

static estimate value_undecided(estimator *s, const value *v)
{
    for (int i = 0; i < v->operand_count; i++)
        s->mixed |= s->estimates[v->operands[i]].slope != 0;
    return value_anywhere(v);
}

static estimate sum_estimate(const estimator *s, const value *v)
{
    estimate total = {.low = v->number, .high = v->number};
    for (uint32_t i = 0; i < v->term_count; i++) {
        const term *t = &cluster_terms(s->d, v)[i];
        estimate atom = s->estimates[t->value];
        total.slope += t->coefficient * atom.slope;
        total.low += t->coefficient * (t->coefficient < 0 ? atom.high : atom.low);
        total.high += t->coefficient * (t->coefficient < 0 ? atom.low : atom.high);
    }
    return total;
}

static estimate quotient_estimate(estimator *s, const value *v)
{
    estimate whole = s->estimates[v->operands[0]], level = estimate_level(s, whole);
    estimate own = {.low = divide_down(level.low, v->number),
                    .high = divide_down(level.high, v->number)};
    s->mixed |= whole.slope != 0 && own.low != own.high;
    return own;
}

static estimate truth_of(bool surely, bool possibly)
{
    return (estimate){.low = surely, .high = possibly};
}

static estimate equality_estimate(estimator *s, const value *v, estimate gap)
{
    estimate truth = truth_of(gap.low == 0 && gap.high == 0, gap.low <= 0 && gap.high >= 0);
    return truth.low == truth.high ? truth : value_undecided(s, v);
}

static estimate extreme_estimate(estimator *s, const value *v, estimate a, estimate b)
{
    estimate gap = estimate_gap(s, a, b);
    if (gap.high <= 0 || gap.low >= 0)
        return (gap.high <= 0) == (v->op == OP_MINIMUM) ? a : b;
    if (a.slope != b.slope)
        return value_undecided(s, v);
    int64_t (*pick)(int64_t, int64_t) = v->op == OP_MINIMUM ? least : greatest;
    return (estimate){a.slope, pick(a.low, b.low), pick(a.high, b.high), false};
}

static estimate choice_estimate(estimator *s, const value *v)
{
    estimate truth = s->estimates[v->operands[0]];
    estimate a = s->estimates[v->operands[1]], b = s->estimates[v->operands[2]];
    if (truth.low == truth.high)
        return truth.low ? a : b;
    if (a.slope != b.slope)
        return value_undecided(s, v);
    return (estimate){a.slope, least(a.low, b.low), greatest(a.high, b.high), false};
}

static estimate apply_estimate(estimator *s, const value *v)
{
    lz_dtype last = cluster_value(s->d, v->operands[v->operand_count - 1])->dtype;
    estimate a = s->estimates[v->operands[0]], b = s->estimates[v->operands[v->operand_count > 1]];
    if (last == LZ_BOOL && v->op == OP_LOGICAL_AND)
        return truth_of(a.low && b.low, a.high && b.high);
    if (last != (lz_dtype)INDEX_DTYPE)
        return value_anywhere(v);
    if (v->op == OP_EQUAL)
        return equality_estimate(s, v, estimate_gap(s, a, b));
    if (v->op == OP_MINIMUM || v->op == OP_MAXIMUM)
        return extreme_estimate(s, v, a, b);
    return v->op == OP_WHERE ? choice_estimate(s, v) : value_anywhere(v);
}

static estimate value_estimate(estimator *s, const value *v)
{
    bool one_row = s->rows.first == s->rows.last;
    if (v->kind == INSTRUCTION_AXIS && v->number == s->d->spaces[0].list.axes[0])
        return one_row ? (estimate){.low = s->rows.first, .high = s->rows.first}
                       : (estimate){.slope = 1};
    if (v->kind == INSTRUCTION_SUM)
        return sum_estimate(s, v);
    if (v->kind == INSTRUCTION_QUOTIENT)
        return quotient_estimate(s, v);
    return v->kind == INSTRUCTION_APPLY ? apply_estimate(s, v) : value_anywhere(v);
}

/* A load in the arm that a choice does not take may race, since nothing comes of it. */
static void operands_mark(const estimator *s, const value *v)
{
    const estimate *truth = &s->estimates[v->operands[0]];
    bool decided = v->kind == INSTRUCTION_APPLY && v->op == OP_WHERE && truth->low == truth->high &&
                   cluster_value(s->d, v->operands[0])->dtype == LZ_BOOL;
    for (int i = 0; i < v->operand_count; i++)
        s->estimates[v->operands[i]].used |= !decided || i != (truth->low ? 2 : 1);
    for (uint32_t i = 0; i < v->term_count; i++)
        s->estimates[cluster_terms(s->d, v)[i].value].used = true;
}

static int64_t address_reach(const estimator *s, estimate address)
{
    int64_t length = s->found.row_length, plane = length * s->found.rows;
    estimate apart = estimate_gap(s, address, (estimate){.slope = length});
    int64_t planes = divide_down(apart.low + plane / 2, plane) * plane;
    return greatest(-divide_down(apart.low - planes, length),
                    divide_down(apart.high - planes, length));
}

static void accesses_measure(estimator *s)
{
    const cluster *d = s->d;
    const entry *entries = s->p->entries.items;
    for (size_t place = d->order.count; place-- > 0;) {
        const value *v = ordered_value(d, place);
        bool stores = v->kind == INSTRUCTION_STORE;
        /* Whatever a check or a user's function is given may have an effect. */
        bool acts = stores || v->kind == INSTRUCTION_CHECK || v->kind == INSTRUCTION_CALL;
        if (!acts && !s->estimates[d->order.items[place]].used)
            continue;
        operands_mark(s, v);
        int64_t *reach = stores ? &s->found.stores : &s->found.loads;
        if (value_is_access(v) && entries[v->number].loop == entries[d->seed].loop)
            *reach = greatest(*reach, address_reach(s, s->estimates[v->operands[0]]));
    }
}

/* False if it would take too many ranges. */
static bool ranges_measure(estimator *s)
{
    const cluster *d = s->d;
    row_range waiting[DEEPEST_SPLIT] = {{0, s->found.rows - 1}};
    int count = 1;
    for (int taken = 0; count > 0 && taken < MOST_RANGES; taken++) {
        s->rows = waiting[--count];
        s->mixed = false;
        for (size_t place = 0; place < d->order.count && !s->mixed; place++) {
            estimate *own = &s->estimates[d->order.items[place]];
            *own = value_estimate(s, ordered_value(d, place));
            own->used = false;
        }
        int64_t middle = (s->rows.first + s->rows.last) / 2;
        if (s->mixed) {
            waiting[count++] = (row_range){s->rows.first, middle};
            waiting[count++] = (row_range){middle + 1, s->rows.last};
        } else {
            accesses_measure(s);
        }
    }
    return count == 0;
}

static bool positions_are_narrow(const cluster *d)
{
    for (size_t place = 0; place < d->order.count; place++) {
        const value *v = ordered_value(d, place);
        int64_t largest = v->dtype == INDEX_DTYPE ? greatest(v->high, -v->low) : 0;
        for (uint32_t i = 0; v->kind == INSTRUCTION_SUM && i < v->term_count; i++)
            if (cluster_terms(d, v)[i].coefficient > MOST_POSITION ||
                cluster_terms(d, v)[i].coefficient < -MOST_POSITION)
                return false;
        if (largest > MOST_POSITION)
            return false;
    }
    return true;
}

row_reach cluster_row_reach(const planner *p, cluster *d)
{
    const axis_list *outer = &d->spaces[0].list;
    if (p->limits->gpu_form || p->entries.items[d->seed].loop == 0 || d->split.parts > 0 ||
        d->tiling || outer->count == 0 || d->extents[outer->axes[0]] < FEWEST_ROWS)
        return (row_reach){0};
    cluster_order(d);
    if (d->failed || !positions_are_narrow(d))
        return (row_reach){0};
    estimator s = {.p = p, .d = d, .estimates = calloc(d->values.count, sizeof(estimate))};
    d->failed = !s.estimates;
    s.found.rows = d->extents[outer->axes[0]];
    s.found.row_elements = space_length(d, 0) / s.found.rows;
    s.found.row_length = position_coefficient(d, cluster_value(d, d->stores.items[0])->operands[0],
                                              d->axis_values[outer->axes[0]]);
    bool known = !d->failed && s.found.row_length > 0 && ranges_measure(&s);
    free(s.estimates);
    return known ? s.found : (row_reach){0};
}
