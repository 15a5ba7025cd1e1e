/* Functions that count into bins. */
#include "jit/graph/context.h"
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"
#include "jit/ops/histogram.h"

/* NULL for None, else `room`, filled in. */
static const lz_array *as_weights(machine *m, const value *v, lz_array *room)
{
    if (v->kind == VALUE_NONE)
        return NULL;
    *room = as_array(m, v, "weights");
    return room;
}

static const typed_number *as_range(machine *m, const value *v, typed_number *room)
{
    if (v->kind == VALUE_NONE)
        return NULL;
    if ((!value_is_sequence(v) && v->kind != VALUE_ARRAY) || as_length(m, v) != 2)
        machine_fail(m, LZ_ERROR_PROGRAM, "range must be a pair, (low, high)");
    for (int side = 0; side < 2; side++) {
        value position = value_of_integer(side), end = machine_index(m, v, &position);
        room[side] = as_typed_number(m, &end, "each end of range");
        if (room[side].number.kind == LZ_OPERAND_COMPLEX)
            machine_fail(m, LZ_ERROR_PROGRAM, "each end of range must be real");
    }
    return room;
}

/* A 0-d array is a number of bins. */
static lz_operand as_bins(machine *m, const value *v)
{
    bool is_count = v->kind == VALUE_ARRAY && lz_rank(v->operand.as.array) == 0;
    return is_count ? as_number(m, v, "bins") : as_operand(m, v, "bins");
}

static value call_bincount(machine *m, const value *a)
{
    lz_array room;
    lz_array x = as_indices(m, &a[0], "x");
    const lz_array *weights = as_weights(m, &a[1], &room);
    int64_t length = as_integer(m, &a[2], "minlength");
    return machine_array(m, lz_bincount_at(machine_site(m), x, weights, length));
}

static value call_bin_edges(machine *m, const value *a)
{
    typed_number ends[2];
    lz_array x = as_array(m, &a[0], "a");
    lz_operand bins = as_bins(m, &a[1]);
    const typed_number *range = as_range(m, &a[2], ends);
    return machine_array(m, histogram_edges(machine_site(m), x, bins, range));
}

static lz_array density_of(machine *m, lz_array counts, lz_array edges)
{
    lz_site site = machine_site(m);
    lz_dtype dtype = context_lacks_doubles(m->context) ? LZ_FLOAT32 : LZ_FLOAT64;
    lz_array widths = lz_astype_at(site, LZ_OPERAND(lz_diff_at(site, edges, 1, 0)), dtype);
    /* Beside float32, integers would promote to float64. */
    if (!dtype_is_inexact(lz_dtype_of(counts)) && dtype == LZ_FLOAT32)
        counts = lz_astype_at(site, LZ_OPERAND(counts), dtype);
    lz_array heights = lz_div_at(site, LZ_OPERAND(counts), LZ_OPERAND(widths));
    lz_array total = lz_sum_at(site, counts, (lz_reduction){.keepdims = false});
    return lz_div_at(site, LZ_OPERAND(heights), LZ_OPERAND(total));
}

static value call_histogram(machine *m, const value *a)
{
    typed_number ends[2];
    lz_array room;
    lz_array x = as_array(m, &a[0], "a");
    lz_operand bins = as_bins(m, &a[1]);
    const typed_number *range = as_range(m, &a[2], ends);
    bool density = a[3].kind != VALUE_NONE && as_flag(m, &a[3], "density");
    const lz_array *weights = as_weights(m, &a[4], &room);
    lz_array edges, counts = histogram_count(machine_site(m), x, weights, bins, range, &edges);
    value both[2] = {machine_array(m, density ? density_of(m, counts, edges) : counts)};
    both[1] = machine_array(m, edges);
    return machine_sequence(m, VALUE_TUPLE, 2, both);
}

const builtin counting_builtins[] = {
    {"bincount(x, weights=None, minlength=0)", .call = call_bincount},
    {"histogram(a, bins=10, range=None, density=None, weights=None)", .call = call_histogram},
    {"histogram_bin_edges(a, bins=10, range=None, weights=None)", .call = call_bin_edges},
    {0},
};
