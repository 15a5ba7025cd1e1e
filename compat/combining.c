#include "compat/combining.h"

#include "compat/creation.h"

#include <math.h>

static bool combining_orders(combining how)
{
    return how == COMBINE_MIN || how == COMBINE_MAX;
}

lz_array term_neutral(frame *f, combining how, lz_dtype dtype)
{
    if (!combining_orders(how) || f->code)
        return lz_scalar(f->cx, dtype, how == COMBINE_PRODUCT || how == COMBINE_ALL);
    if (dtype_is_complex(dtype) || dtype == LZ_BOOL)
        return lz_scalar(f->cx, dtype, how == COMBINE_MIN ? HUGE_VAL : 0);
    if (dtype_is_inexact(dtype))
        return lz_scalar(f->cx, dtype, how == COMBINE_MIN ? HUGE_VAL : -HUGE_VAL);
    uint64_t lowest = type_is_signed_integer(dtype) ? 1ULL << (8 * lz_dtype_size(dtype) - 1) : 0;
    return lz_scalar(f->cx, dtype,
                     number_for(dtype, lz_operand_uint(lowest - (how == COMBINE_MIN))));
}

lz_array terms_of(frame *f, combining how, lz_array x, const double *nan)
{
    lz_dtype dtype = lz_dtype_of(x);
    if (nan && dtype_is_inexact(dtype))
        x = lz_where(lz_isnan(x), *nan, x);
    if (how == COMBINE_SUM || (how == COMBINE_PRODUCT && dtype != LZ_BOOL))
        return lz_astype(x, type_summed(dtype));
    if (how == COMBINE_COUNT)
        return lz_astype(lz_astype(x, LZ_BOOL), LZ_UINT32);
    if (!combining_orders(how))
        return lz_astype(x, LZ_BOOL);
    if (!dtype_is_inexact(dtype))
        return x;
    lz_array neutral = term_neutral(f, how, dtype);
    if (dtype_is_complex(dtype))
        return lz_where(lz_isnan(x), neutral, x);
    return how == COMBINE_MIN ? lz_fmin(x, neutral) : lz_fmax(x, neutral);
}

static lz_reduction along(int axis)
{
    return (lz_reduction){axis == EVERY_AXIS ? LZ_ALL_AXES : LZ_AXES(axis), .keepdims = true};
}

int64_t terms_count(lz_array terms, int axis)
{
    return axis == EVERY_AXIS ? lz_size(terms) : lz_extent(terms, axis);
}

lz_array terms_locate(combining how, lz_array terms, int axis)
{
    lz_array keys = dtype_is_complex(lz_dtype_of(terms)) ? lz_abs(terms) : terms;
    return how == COMBINE_MIN ? lz_argmin(keys, along(axis)) : lz_argmax(keys, along(axis));
}

lz_array terms_pick(lz_array terms, lz_array places, int axis)
{
    return axis == EVERY_AXIS ? lz_take(terms, places) : lz_take_along_axis(terms, places, axis);
}

lz_array terms_reduce(combining how, lz_array terms, int axis)
{
    lz_dtype dtype = lz_dtype_of(terms);
    if (combining_orders(how) && dtype_is_complex(dtype))
        return terms_pick(terms, terms_locate(how, terms, axis), axis);
    switch (how) {
    case COMBINE_MIN:
        return lz_min(terms, along(axis));
    case COMBINE_MAX:
        return lz_max(terms, along(axis));
    case COMBINE_ANY:
        return lz_any(terms, along(axis));
    case COMBINE_ALL:
        return lz_all(terms, along(axis));
    case COMBINE_PRODUCT:
        return lz_prod(terms, along(axis), LZ_DTYPE(dtype));
    default:
        return lz_sum(terms, along(axis), LZ_DTYPE(dtype));
    }
}

/* ---- Scans that start again ----
 *
 * Subtracting one running total from another would lose a small run's digits to a large one, and
 * serves sums only. So a line is cut into blocks, each element combines those of its own block and
 * run that come before it, and the blocks' last results are scanned in the same way, as a line
 * BLOCK times shorter. */

enum {
    BLOCK = 16,
    MAX_LEVELS = 16
};

/* Lines, as [lines, blocks, BLOCK]. `behind` counts the elements of the run before each. */
typedef struct level {
    lz_array partial, behind;
    int64_t length;
} level;

static lz_array line_blocks(lz_array lines)
{
    int64_t length = lz_extent(lines, 1), blocks = (length + BLOCK - 1) / BLOCK;
    lz_array padded = lz_pad(lines, LZ_WIDTHS(0, 0, 0, blocks * BLOCK - length), LZ_PAD_EDGE);
    return lz_reshape(padded, LZ_SHAPE(-1, blocks, BLOCK));
}

static lz_array line_of_blocks(lz_array blocks, int64_t length)
{
    return lz_index(lz_reshape(blocks, LZ_SHAPE(lz_extent(blocks, 0), -1)), LZ_ALL, LZ_TO(length));
}

static level level_scan(frame *f, combining how, lz_array terms, lz_array behind)
{
    level made = {.behind = line_blocks(behind), .length = lz_extent(terms, 1)};
    lz_array places = lz_arange(f->cx, LZ_INT32, BLOCK);
    lz_array back = lz_sub(lz_expand_dims(places, 1), places);
    lz_array counts = lz_logical_and(lz_greater_equal(back, 0),
                                     lz_less_equal(back, lz_expand_dims(made.behind, 3)));
    lz_array neutral = term_neutral(f, how, lz_dtype_of(terms));
    lz_array chosen = lz_where(counts, lz_expand_dims(line_blocks(terms), 2), neutral);
    made.partial = lz_squeeze(terms_reduce(how, chosen, 3), 3);
    return made;
}

/* `totals` has the finished result at the end of each block. */
static lz_array level_finish(frame *f, combining how, const level *blocks, lz_array totals)
{
    lz_array before =
        lz_index(lz_pad(totals, LZ_WIDTHS(0, 0, 1, 0), LZ_PAD_EDGE), LZ_ALL, LZ_TO(-1), LZ_NEWAXIS);
    lz_array continues = lz_greater(blocks->behind, lz_arange(f->cx, LZ_INT32, BLOCK));
    lz_array both =
        lz_stack(3, lz_broadcast_to(before, lz_extents(blocks->partial)), blocks->partial);
    lz_array joined = lz_squeeze(terms_reduce(how, both, 3), 3);
    return line_of_blocks(lz_where(continues, joined, blocks->partial), blocks->length);
}

lz_array terms_scan_runs(frame *f, combining how, lz_array terms, lz_array heads, int axis)
{
    lz_array turned = lz_moveaxis(terms, axis, -1);
    int64_t length = lz_extent(turned, -1);
    if (lz_size(turned) <= 0)
        return terms;
    lz_array places = lz_arange(f->cx, position_dtype(length), length);
    lz_array starts = lz_reshape(lz_moveaxis(heads, axis, -1), LZ_SHAPE(-1, length));
    lz_array behind = lz_sub(places, lz_cummax(lz_where(starts, places, 0), 1));
    lz_array lines = lz_reshape(turned, LZ_SHAPE(-1, length));

    level levels[MAX_LEVELS];
    int top = 0;
    levels[0] = level_scan(f, how, lines, behind);
    for (; levels[top].length > BLOCK; top++) {
        lz_array ends = lz_index(levels[top].partial, LZ_ELLIPSIS, -1);
        behind = lz_floor_divide(lz_index(levels[top].behind, LZ_ELLIPSIS, -1), BLOCK);
        levels[top + 1] = level_scan(f, how, ends, behind);
    }
    lines = line_of_blocks(levels[top].partial, levels[top].length);
    while (top-- > 0)
        lines = level_finish(f, how, &levels[top], lines);
    return lz_moveaxis(lz_reshape(lines, lz_extents(turned)), -1, axis);
}
