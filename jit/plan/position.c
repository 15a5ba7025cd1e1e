#include "jit/plan/position.h"

#include "jit/base/numbers.h"
#include "jit/ir/op_table.h"

#include <string.h>

/* Ranges saturate here, far beyond any real position, so that adding two cannot overflow. */
#define RANGE_LIMIT ((int64_t)1 << 61)

static int64_t range_step(int64_t bound, int64_t value_bound, int64_t coefficient)
{
    int64_t product = 0;
    if (__builtin_mul_overflow(value_bound, coefficient, &product))
        product = (value_bound < 0) == (coefficient < 0) ? RANGE_LIMIT : -RANGE_LIMIT;
    product = clamped(product, -RANGE_LIMIT, RANGE_LIMIT);
    return clamped(bound + product, -RANGE_LIMIT, RANGE_LIMIT);
}

/* Wraps, as the kernel's own arithmetic does: terms that overflow cancel in the end. */
static int64_t multiply_add(int64_t a, int64_t b, int64_t addend)
{
    return (int64_t)((uint64_t)a * (uint64_t)b + (uint64_t)addend);
}

sum sum_of(int64_t offset)
{
    sum s;
    s.offset = s.low = s.high = offset;
    s.count = 0;
    return s;
}

static void sum_add_term(sum *s, value_id atom, int64_t coefficient, int64_t scale)
{
    uint32_t i = 0;
    while (i < s->count && s->terms[i].value < atom)
        i++;
    if (i == s->count || s->terms[i].value != atom) {
        memmove(s->terms + i + 1, s->terms + i, (s->count++ - i) * sizeof(term));
        s->terms[i] = (term){atom, 0};
    }
    s->terms[i].coefficient = multiply_add(coefficient, scale, s->terms[i].coefficient);
    if (s->terms[i].coefficient == 0)
        memmove(s->terms + i, s->terms + i + 1, (--s->count - i) * sizeof(term));
}

/* Makes room in a full sum by turning all of it into one atom. */
static void sum_collapse(cluster *d, sum *s)
{
    s->terms[0] = (term){sum_finish(d, s), 1};
    s->count = 1;
    s->offset = 0;
}

void sum_add(cluster *d, sum *s, value_id addend, int64_t coefficient)
{
    if (s->count == SUM_MAX_TERMS)
        sum_collapse(d, s);
    const value *v = cluster_value(d, addend);
    s->low = range_step(s->low, coefficient < 0 ? v->high : v->low, coefficient);
    s->high = range_step(s->high, coefficient < 0 ? v->low : v->high, coefficient);
    /* A sum that is too long to merge stays whole, as one atom. Room is left for one atom from each
     * axis of an array. */
    if (v->kind != INSTRUCTION_SUM ||
        (v->term_count > 1 && s->count + v->term_count > SUM_MAX_TERMS - LZ_MAX_RANK)) {
        sum_add_term(s, addend, 1, coefficient);
        return;
    }
    s->offset = multiply_add(v->number, coefficient, s->offset);
    for (uint32_t i = 0; i < v->term_count; i++)
        sum_add_term(s, cluster_terms(d, v)[i].value, cluster_terms(d, v)[i].coefficient,
                     coefficient);
}

/* Records something more that is known about a value's range. */
static value_id value_within(cluster *d, value_id id, int64_t low, int64_t high)
{
    value *v = cluster_value(d, id);
    if (!d->failed) {
        v->low = greatest(v->low, low);
        v->high = least(v->high, high);
    }
    return id;
}

value_id sum_finish(cluster *d, const sum *s)
{
    value model = {.kind = INSTRUCTION_SUM, .number = s->offset, .term_count = s->count};
    model.low = model.high = s->offset;
    for (uint32_t i = 0; i < s->count; i++) {
        const value *atom = cluster_value(d, s->terms[i].value);
        int64_t coefficient = s->terms[i].coefficient;
        model.low = range_step(model.low, coefficient < 0 ? atom->high : atom->low, coefficient);
        model.high = range_step(model.high, coefficient < 0 ? atom->low : atom->high, coefficient);
    }
    return value_within(d, cluster_intern(d, model, s->terms), s->low, s->high);
}

value_id position_affine(cluster *d, value_id position, int64_t scale, int64_t offset)
{
    sum s = sum_of(offset);
    sum_add(d, &s, position, scale);
    return sum_finish(d, &s);
}

value_id position_of_axis(cluster *d, int axis)
{
    return position_affine(d, d->axis_values[axis], 1, 0);
}

int position_axis(const cluster *d, value_id position)
{
    const value *v = cluster_value(d, position);
    if (v->term_count != 1 || v->number != 0 || cluster_terms(d, v)->coefficient != 1)
        return -1;
    const value *atom = cluster_value(d, cluster_terms(d, v)->value);
    return atom->kind == INSTRUCTION_AXIS ? (int)atom->number : -1;
}

int64_t position_coefficient(const cluster *d, value_id position, value_id atom)
{
    const value *v = cluster_value(d, position);
    for (uint32_t i = 0; i < v->term_count; i++)
        if (cluster_terms(d, v)[i].value == atom)
            return cluster_terms(d, v)[i].coefficient;
    return 0;
}

/* An atom that takes parameters of its own. */
static value_id atom_add(cluster *d, value model)
{
    size_t known = d->values.count;
    value_id atom = cluster_intern(d, model, NULL);
    if (d->values.count > known) {
        d->size += 2;
        d->argument_bytes += 12;
    }
    return atom;
}

value_id position_quotient(cluster *d, value_id position, int64_t by)
{
    if (by == 1)
        return position;
    const value whole = *cluster_value(d, position);
    sum quotient = sum_of(0), rest = sum_of(whole.number);
    for (uint32_t i = 0; i < whole.term_count; i++) {
        term t = cluster_terms(d, &whole)[i];
        bool divides = t.coefficient % by == 0;
        sum_add(d, divides ? &quotient : &rest, t.value,
                divides ? t.coefficient / by : t.coefficient);
    }
    value_id left = sum_finish(d, &rest);
    int64_t first = divide_down(cluster_value(d, left)->low, by);
    int64_t last = divide_down(cluster_value(d, left)->high, by);
    if (last > first) {
        value model = {.kind = INSTRUCTION_QUOTIENT,
                       .operand_count = 1,
                       .operands = {position_affine(d, left, 1, -first * by)},
                       .number = by,
                       .high = last - first};
        sum_add(d, &quotient, atom_add(d, model), 1);
    }
    value_id result = position_affine(d, sum_finish(d, &quotient), 1, first);
    return value_within(d, result, divide_down(whole.low, by), divide_down(whole.high, by));
}

static value_id position_remainder(cluster *d, value_id position, value_id quotient, int64_t by)
{
    sum s = sum_of(0);
    sum_add(d, &s, position, 1);
    sum_add(d, &s, quotient, -by);
    return value_within(d, sum_finish(d, &s), 0, by - 1);
}

/* The lesser or the greater of two positions. */
static value_id position_extreme(cluster *d, op_id op, value_id a, value_id b)
{
    const value x = *cluster_value(d, a), y = *cluster_value(d, b);
    if (x.high <= y.low || y.high <= x.low)
        return (x.high <= y.low) == (op == OP_MINIMUM) ? a : b;
    int64_t (*pick)(int64_t, int64_t) = op == OP_MINIMUM ? least : greatest;
    value model = {.kind = INSTRUCTION_APPLY,
                   .op = (uint8_t)op,
                   .operand_count = 2,
                   .operands = {a, b},
                   .low = pick(x.low, y.low),
                   .high = pick(x.high, y.high)};
    return position_affine(d, atom_add(d, model), 1, 0);
}

value_id position_bound(cluster *d, value_id position, int64_t extent, boundary mode)
{
    const value *v = cluster_value(d, position);
    if (extent == 1)
        return 0;
    if (mode == BOUNDARY_NONE || (v->low >= 0 && v->high < extent))
        return position;
    if (mode == BOUNDARY_EDGE)
        return position_extreme(d, OP_MINIMUM, position_extreme(d, OP_MAXIMUM, position, 0),
                                position_affine(d, 0, 0, extent - 1));
    int64_t period = mode == BOUNDARY_WRAP        ? extent
                     : mode == BOUNDARY_SYMMETRIC ? 2 * extent
                                                  : 2 * extent - 2;
    value_id phase =
        position_remainder(d, position, position_quotient(d, position, period), period);
    if (mode == BOUNDARY_WRAP)
        return phase;
    value_id mirrored = position_affine(d, phase, -1, period - (mode == BOUNDARY_SYMMETRIC));
    return value_within(d, position_extreme(d, OP_MINIMUM, phase, mirrored), 0, extent - 1);
}

value_id position_select(cluster *d, value_id condition, value_id chosen, value_id otherwise,
                         bool rare)
{
    const value *a = cluster_value(d, chosen), *b = cluster_value(d, otherwise);
    value model = {.kind = INSTRUCTION_APPLY,
                   .op = OP_WHERE,
                   .operand_count = 3,
                   .operands = {condition, chosen, otherwise},
                   .rare = rare,
                   .low = least(a->low, b->low),
                   .high = greatest(a->high, b->high)};
    d->selects |= rare;
    return chosen == otherwise ? chosen : position_affine(d, atom_add(d, model), 1, 0);
}

value_id position_of_data(cluster *d, value_id data, lz_dtype dtype, int64_t extent)
{
    int64_t highest = dtype == LZ_INT32 ? least(extent - 1, INT32_MAX) : extent - 1;
    value_id limits[] = {0, position_affine(d, 0, 0, highest)};
    for (int i = 0; i < 2; i++) {
        value_id pair[] = {data, cluster_apply(d, OP_CAST, dtype, 1, &limits[i])};
        data = cluster_apply(d, i == 0 ? OP_MAXIMUM : OP_MINIMUM, dtype, 2, pair);
    }
    value model = {.kind = INSTRUCTION_APPLY,
                   .op = OP_CAST,
                   .operand_count = 1,
                   .operands = {data},
                   .high = highest};
    return position_affine(d, atom_add(d, model), 1, 0);
}

/* The row-major offset within axes `first` to `end` - 1. */
static value_id location_flatten(cluster *d, const lz_shape *shape, const location *place,
                                 int first, int end)
{
    sum s = sum_of(0);
    int64_t stride = 1;
    for (int axis = end; axis-- > first; stride *= shape->extents[axis])
        sum_add(d, &s, place->at[axis], stride);
    return sum_finish(d, &s);
}

axis_set location_axes(const cluster *d, const location *place)
{
    axis_set axes = 0;
    for (int axis = 0; axis < LZ_MAX_RANK; axis++)
        axes |= cluster_value(d, place->at[axis])->axes;
    return axes;
}

value_id location_address(cluster *d, const lz_shape *shape, const location *place)
{
    return location_flatten(d, shape, place, 0, shape->rank);
}

location location_broadcast(const lz_shape *shape, const location *place, const lz_shape *source)
{
    location result = {{0}};
    for (int axis = 0; axis < source->rank; axis++)
        if (source->extents[axis] > 1)
            result.at[axis] = place->at[axis + shape->rank - source->rank];
    return result;
}

location location_reshape(cluster *d, const lz_shape *shape, const location *place,
                          const lz_shape *source)
{
    location result = {{0}};
    /* Each round takes the fewest axes of both shapes that hold equally many elements. */
    for (int first = 0, source_first = 0; source_first < source->rank;) {
        int end = first, source_end = source_first;
        int64_t size = 1, source_size = source->extents[source_end++];
        while (size != source_size) {
            if (size < source_size)
                size *= shape->extents[end++];
            else
                source_size *= source->extents[source_end++];
        }
        value_id flat = location_flatten(d, shape, place, first, end), above = 0;
        for (int axis = source_first; axis < source_end; axis++) {
            int64_t extent = source->extents[axis];
            if (extent == 1)
                continue;
            size /= extent;
            value_id quotient = position_quotient(d, flat, size);
            result.at[axis] = position_remainder(d, quotient, above, extent);
            above = quotient;
        }
        first = end;
        source_first = source_end;
    }
    return result;
}

location location_map(cluster *d, const lz_shape *shape, const location *place,
                      const lz_shape *source, const index_map *map)
{
    location result = {{0}};
    for (int target = 0; target < source->rank; target++) {
        sum s = sum_of(map->offset[target]);
        for (int axis = 0; axis < shape->rank; axis++)
            if (map->moves[axis] >> target & 1)
                sum_add(d, &s, place->at[axis], map->step[axis]);
        result.at[target] =
            position_bound(d, sum_finish(d, &s), source->extents[target], map->boundary[target]);
    }
    return result;
}
