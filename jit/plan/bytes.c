#include "jit/plan/bytes.h"

enum {
    WORD = 4,
    RESIDENT_GROUPS = 8 /* on one compute unit */
};

static bool dtype_is_byte(lz_dtype dtype)
{
    return dtype == LZ_INT8 || dtype == LZ_UINT8;
}

static bool value_sums_bytes(const cluster *d, const value *sum)
{
    const value *cast = cluster_value(d, sum->operands[0]);
    return sum->kind == INSTRUCTION_REDUCE && sum->op == COMBINE_SUM &&
           dtype_is_integer(sum->dtype) && cast->kind == INSTRUCTION_APPLY && cast->op == OP_CAST &&
           dtype_is_byte(cluster_value(d, cast->operands[0])->dtype);
}

static bool scheduler_sums_bytes(const scheduler *s)
{
    for (size_t place = 0; place < s->d->order.count; place++)
        if (value_sums_bytes(s->d, ordered_value(s->d, place)))
            return true;
    return false;
}

static bool scheduler_reduces_more(const scheduler *s)
{
    for (size_t place = 0; place < s->d->order.count; place++) {
        const value *v = ordered_value(s->d, place);
        if (v->kind == INSTRUCTION_REDUCE && !value_sums_bytes(s->d, v))
            return true;
    }
    return false;
}

int64_t byte_parts_limit(const scheduler *s, int64_t parts)
{
    int64_t groups = RESIDENT_GROUPS * (int64_t)s->limits->compute_units;
    return scheduler_sums_bytes(s) ? least(parts, greatest(2, groups / s->out->spaces[0].steps))
                                   : parts;
}

int byte_team_limit(const scheduler *s, int team)
{
    int64_t items = (int64_t)RESIDENT_GROUPS * GROUP * s->limits->compute_units;
    bool parted = s->d->partial && scheduler_sums_bytes(s);
    while (parted && team > WARP && s->out->spaces[0].steps * team > items)
        team /= 2;
    return team;
}

int64_t byte_width_limit(const scheduler *s, bool rows, int64_t width)
{
    if (s->d->space_count != 2 || !scheduler_sums_bytes(s))
        return width;
    /* Each column has a total of its own to join. */
    if (!rows && !scheduler_reduces_more(s))
        return least(width, WORD);
    int64_t extent = rows ? space_length(s->d, 1) : last_extent(s->d, 0);
    return least(width, greatest(WORD, power_above(extent)));
}

bool byte_rows_are_short(const scheduler *s)
{
    return walks_rows(s) && s->out->width == WORD && s->longest <= WORD && scheduler_sums_bytes(s);
}

bool byte_tiles_should_double(const scheduler *s, int64_t rows, int64_t cells)
{
    return s->out->width == s->limits->vector_bytes && rows >= WARP &&
           s->limits->local_bytes >= 3 * cells &&
           space_length(s->d, 0) / (2 * cells) >=
               (int64_t)RESIDENT_GROUPS * s->limits->compute_units;
}
