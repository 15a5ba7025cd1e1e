/* Time skewing, for a loop whose kernels reach only a few rows from their own.
 *
 * A *stage* is one member's turn in one round. Each core has a piece of the rows, and moves a front
 * through it, band by band. Every stage follows that front `slope` rows behind the stage before, so
 * it finds its inputs still in the cache, and overwrites nothing that is yet to be read. Each stage
 * also stays `slope` rows further from the ends of the piece, which makes that a trapezoid, and
 * independent of the others. A second launch fills in the wedges between them in the same way,
 * with one that wraps round from the last rows to the first. */
#include "jit/base/numbers.h"
#include "jit/plan/bodies.h"

enum {
    CORE_WORK = 1 << 18,          /* the least of a round that is worth a core of its own */
    NEAR_CACHE_BYTES = 512 << 10, /* that a core can count on having to itself */
    BAND_BYTES = 128 << 10,
    FEWEST_ROUNDS = 3,
    AMPLE_ROUNDS = 12, /* with more, little time goes to waiting for memory */
    MOST_ROUNDS = 32,
    PIECES_PER_CORE = 4
};

/* The rows at the ends of a range are shared with its neighbours, if steps run across rows. */
static int64_t member_overhang(const plan_step *step)
{
    const kernel *k = step->description;
    return k->spaces[0].axis_count > 1 ? 0 : divide_up(k->width, step->reach.row_elements);
}

/* Two stages meet in an element if one stores it, and the other loads or stores it. */
static int64_t members_slope(const composite *c)
{
    const row_reach *model = c->members[0].step ? &c->members[0].step->reach : NULL;
    int64_t accesses = 0, stores = 0;
    for (int i = 0; i < c->count; i++) {
        const plan_step *step = c->members[i].step;
        if (!model || !step || step->reach.rows == 0 || step->reach.rows != model->rows ||
            step->reach.row_length != model->row_length ||
            kernel_choice(step->description, CHOICE_STRIP, 0) ||
            kernel_choice(step->description, CHOICE_TRANSPOSE, 0) ||
            step->description->parts.parameter > 0)
            return -1;
        accesses = greatest(accesses, greatest(step->reach.loads, step->reach.stores) +
                                          member_overhang(step));
        stores = greatest(stores, step->reach.stores + member_overhang(step));
    }
    return accesses + stores;
}

/* As many as keep the rows between the front and the last stage in the cache. */
static int64_t rounds_cached(const device_limits *limits, int64_t row_bytes, int64_t band,
                             int64_t lag)
{
    int64_t near = (NEAR_CACHE_BYTES / row_bytes - band) / lag;
    int64_t far = (limits->cache_bytes / limits->compute_units / 2 / row_bytes - band) / lag;
    return least(greatest(near, least(far, AMPLE_ROUNDS)), MOST_ROUNDS);
}

int64_t skew_choose(composite *c, const plan *made)
{
    int64_t slope = members_slope(c), work = 0, bytes = 0;
    if (slope < 0 || c->rounds.loop->has_condition)
        return 0;
    for (int i = 0; i < c->count; i++)
        work += least(c->members[i].step->work, (int64_t)1 << 50);
    for (int i = 0; i < c->slot_count; i++)
        bytes += (int64_t)made->slots.items[c->slots[i]].bytes;
    if (work <= 2 * (int64_t)CORE_WORK)
        return 0;
    int64_t rows = c->members[0].step->reach.rows, row_bytes = bytes / rows + 1;
    int64_t lag = greatest(slope, 1) * c->count, band = divide_up(BAND_BYTES, row_bytes);
    int64_t cores = least(c->limits->compute_units, work / CORE_WORK);
    int64_t rounds = least(rounds_cached(c->limits, row_bytes, band, lag),
                           least(rows / cores / (2 * lag), launch_work_limit(c->limits) / work));
    if (rounds < FEWEST_ROUNDS)
        return 0;
    int32_t *skew = c->rounds.skew;
    skew[SKEW_ROWS] = (int32_t)rows;
    skew[SKEW_SLOPE] = (int32_t)slope;
    skew[SKEW_BAND] = (int32_t)least(band, rows);
    /* More pieces even out the cores' shares, but every wedge is fetched a second time. */
    skew[SKEW_PIECES] =
        (int32_t)(cores * clamped(rows / cores / (16 * lag * rounds), 1, PIECES_PER_CORE));
    return rounds;
}
