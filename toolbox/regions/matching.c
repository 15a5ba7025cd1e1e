/* Comparisons of patches with patterns, as reductions over broadcast views. */
#include "toolbox/window.h"

#include <math.h>

/* Patches and patterns that broadcast together, each along the last `count` axes. */
typedef struct comparison {
    lz_array patches, patterns;
    int count;
} comparison;

static lz_array total_of(task *t, const comparison *c, lz_array terms)
{
    return lz_sum(terms, axes_last(c->count), LZ_KEEPDIMS);
}

/* Subtracting the first element before the mean leaves exact zeros of a flat patch. */
static lz_array mean_remove(task *t, const comparison *c, lz_array x)
{
    lz_array first = x;
    for (int axis = -c->count; axis < 0; axis++)
        first = axis_narrow(t, first, axis, 0, 1);
    x = lz_sub(x, first);
    return lz_sub(x, lz_mean(x, axes_last(c->count), LZ_KEEPDIMS));
}

static lz_array ratio_or_zero(task *t, lz_array dividend, lz_array divisor)
{
    return lz_where(lz_equal(divisor, 0), 0, lz_div(dividend, divisor));
}

/* Counts in pairs of bits, then fours, then bytes, which one product adds up in the top byte. */
static lz_array bits_count(task *t, lz_array x)
{
    size_t bytes = lz_dtype_size(lz_dtype_of(x));
    uint64_t ones = bytes == 8 ? UINT64_MAX : UINT32_MAX;
    x = lz_astype(x, bytes == 8 ? LZ_UINT64 : LZ_UINT32);
    if (bytes == 1 || bytes == 2)
        x = lz_bitwise_and(x, (1U << 8 * bytes) - 1);
    x = lz_sub(x, lz_bitwise_and(lz_bitwise_right_shift(x, 1), ones / 3));
    x = lz_add(lz_bitwise_and(x, ones / 5), lz_bitwise_and(lz_bitwise_right_shift(x, 2), ones / 5));
    x = lz_bitwise_and(lz_add(x, lz_bitwise_right_shift(x, 4)), ones / 17);
    return lz_astype(lz_bitwise_right_shift(lz_mul(x, ones / 255), bytes == 8 ? 56 : 24), LZ_INT32);
}

static lz_array scores_of(task *t, const comparison *c, lz_match match)
{
    lz_array p = c->patches, q = c->patterns;
    if (match == LZ_MATCH_SHD)
        return total_of(t, c, bits_count(t, lz_bitwise_xor(p, q)));
    if (match == LZ_MATCH_ZSAD || match == LZ_MATCH_ZSSD || match == LZ_MATCH_ZNCC) {
        p = mean_remove(t, c, p);
        q = mean_remove(t, c, q);
    } else if (match == LZ_MATCH_LSAD || match == LZ_MATCH_LSSD) {
        q = lz_mul(q, ratio_or_zero(t, total_of(t, c, p), total_of(t, c, q)));
    }
    if (match == LZ_MATCH_NCC || match == LZ_MATCH_ZNCC) {
        lz_array lengths =
            lz_mul(lz_sqrt(total_of(t, c, lz_square(p))), lz_sqrt(total_of(t, c, lz_square(q))));
        return ratio_or_zero(t, total_of(t, c, lz_mul(p, q)), lengths);
    }
    return total_of(t, c, match <= LZ_MATCH_LSAD ? lz_abs(lz_sub(p, q)) : lz_square(lz_sub(p, q)));
}

static lz_array compare(task *t, comparison c, lz_match match)
{
    return lz_squeeze(scores_of(t, &c, match), axes_last(c.count));
}

/* Brings both to the type to compare in. `dtype` becomes that of the scores. */
static bool operands_prepare(task *t, lz_array *x, lz_array *patterns, lz_match match,
                             lz_dtype *dtype)
{
    if (!task_accepts(t, *patterns) || !real_check(t, *x) || !real_check(t, *patterns) ||
        !choice_check(t, "lz_match", (int)match, LZ_MATCH_SHD))
        return false;
    lz_dtype common = lz_promote_types(lz_dtype_of(*x), lz_dtype_of(*patterns));
    *dtype = match == LZ_MATCH_SHD ? LZ_INT64 : floating_dtype(t, lz_dtype_of(*x));
    if (match == LZ_MATCH_SHD && dtype_is_inexact(common))
        return task_refuse(t, LZ_ERROR_TYPE, "bits are compared in integers, not in %s and %s",
                           lz_dtype_name(lz_dtype_of(*x)), lz_dtype_name(lz_dtype_of(*patterns)));
    lz_dtype working = match == LZ_MATCH_SHD ? common : working_dtype(t, *dtype);
    *x = lz_astype(*x, working);
    *patterns = lz_astype(*patterns, working);
    return true;
}

static lz_array match_template(task *t, lz_array x, lz_array pattern, lz_match match, lz_axes axes)
{
    lz_dtype dtype = LZ_NO_DTYPE;
    lz_shape size = lz_extents(pattern);
    if (!operands_prepare(t, &x, &pattern, match, &dtype) || !window_check(t, size) ||
        !axes_choose(t, &axes, size.rank, x))
        return t->failure;
    lz_array patches = tap_pixels(t, &(tap){.size = size, .all = true}, axes_to_end(t, x, axes));
    if (!task_accepts(t, patches) ||
        !window_cost_check(t, size, pattern, (double)lz_size(patches) / window_taps(size)))
        return t->failure;
    /* As in window_fold, the loop is to run down the window. */
    comparison c = {lz_swapaxes(patches, -1, -size.rank), lz_swapaxes(pattern, -1, 0), size.rank};
    return axes_from_end(t, lz_astype(compare(t, c, match), dtype), axes);
}

lz_array lz_match_template_at(lz_site site, lz_array x, lz_array pattern, lz_match match,
                              lz_axes axes)
{
    task t[1];
    bool ready = task_begin(t, site, "match_template", x);
    return task_finish(t, ready ? match_template(t, x, pattern, match, axes) : t->failure);
}

static bool points_check(task *t, lz_array queries, lz_array points, int64_t count)
{
    if (lz_rank(points) != 2 || lz_rank(queries) < 1 ||
        lz_extent(queries, -1) != lz_extent(points, 1) || lz_extent(points, 1) == 0)
        return task_refuse(
            t, LZ_ERROR_SHAPE, "queries must be [..., d] and points [n, d], not %s and %s",
            shape_spell(lz_extents(queries)).text, shape_spell(lz_extents(points)).text);
    return (count >= 1 && count <= lz_extent(points, 0)) ||
           task_refuse(t, LZ_ERROR_ARGUMENT, "the count must be from 1 to the number of points");
}

/* The places and values of the least scores along the last axis. NaN comes after infinity. */
static lz_array least_find(task *t, lz_array scores, int64_t count, lz_array *least)
{
    if (count > 1) {
        *least = lz_top_k(scores, count, -1, LZ_ASCENDING);
        return lz_arg_top_k(scores, count, -1, LZ_ASCENDING);
    }
    bool floating = dtype_is_inexact(lz_dtype_of(scores));
    lz_array numbers = floating ? lz_fmin(scores, INFINITY) : scores;
    lz_array place = lz_argmin(numbers, -1, LZ_KEEPDIMS);
    *least = lz_min(numbers, -1, LZ_KEEPDIMS);
    if (!floating)
        return place;
    /* Where the least is infinite, NaNs have tied with it. */
    int64_t none = lz_extent(scores, -1);
    lz_array places =
        lz_where(lz_isnan(scores), none, axis_positions(t, position_dtype(none), none, 0));
    lz_array first = lz_min(places, -1, LZ_KEEPDIMS), found = lz_less(first, none);
    place = lz_where(lz_logical_and(found, lz_equal(*least, INFINITY)), first, place);
    *least = lz_where(found, *least, NAN);
    return place;
}

lz_array lz_nearest_neighbors_at(lz_site site, lz_array queries, lz_array points, int64_t count,
                                 lz_match match, lz_array *scores)
{
    task t[1];
    lz_dtype dtype = LZ_NO_DTYPE;
    bool ready = task_begin(t, site, "nearest_neighbors", queries) &&
                 operands_prepare(t, &queries, &points, match, &dtype) &&
                 points_check(t, queries, points, count);
    lz_array rows = t->failure, best = t->failure;
    if (ready) {
        lz_array all = compare(t, (comparison){lz_expand_dims(queries, -2), points, 1}, match);
        /* Negated, the best is the least here too, and NaN still sorts last. */
        bool greatest = match == LZ_MATCH_NCC || match == LZ_MATCH_ZNCC;
        rows = least_find(t, greatest ? lz_negative(all) : all, count, &best);
        best = lz_astype(greatest ? lz_negative(best) : best, dtype);
    }
    if (scores)
        *scores = task_hand_over(t, best);
    return task_finish(t, rows);
}
