/* Functions that sort, search, count, scatter and select. */
#include "jit/graph/context.h"
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"

static value tuple_of_arrays(machine *m, size_t count, const lz_array *arrays)
{
    value items[LZ_MAX_RANK];
    for (size_t i = 0; i < count; i++)
        items[i] = machine_array(m, arrays[i]);
    return machine_sequence(m, VALUE_TUPLE, count, items);
}

/* An axis of None flattens the array. */
static int axis_or_flat(machine *m, const value *axis, lz_array *x)
{
    if (axis->kind != VALUE_NONE)
        return as_int(m, axis, "axis");
    *x = lz_ravel_at(machine_site(m), *x);
    return 0;
}

/* Every sort is stable, which satisfies any `kind`. */
static value call_sort(machine *m, const value *a)
{
    static const char *const kinds[] = {"stable", "quicksort", "mergesort", "heapsort", NULL};
    lz_array x = as_array(m, &a[0], "a");
    int axis = axis_or_flat(m, &a[1], &x);
    if (a[2].kind != VALUE_NONE)
        as_choice(m, &a[2], "kind", kinds);
    lz_order order = as_flag(m, &a[4], "descending") ? LZ_DESCENDING : LZ_ASCENDING;
    return machine_array(m, m->function->sort(machine_site(m), x, axis, order));
}

static value call_top_k(machine *m, const value *a)
{
    static const char *const modes[] = {
        [LZ_ASCENDING] = "smallest", [LZ_DESCENDING] = "largest", NULL};
    lz_array x = as_array(m, &a[0], "a");
    int64_t k = as_integer(m, &a[1], "k");
    int axis = axis_or_flat(m, &a[2], &x);
    lz_order order = (lz_order)as_choice(m, &a[3], "mode", modes);
    lz_array both[] = {lz_top_k_at(machine_site(m), x, k, axis, order),
                       lz_arg_top_k_at(machine_site(m), x, k, axis, order)};
    return tuple_of_arrays(m, 2, both);
}

static value call_unique(machine *m, const value *a)
{
    static const char *const flags[] = {"return_index", "return_inverse", "return_counts"};
    lz_array x = as_array(m, &a[0], "ar");
    lz_array results[4] = {{0}};
    lz_array *wanted[3];
    size_t count = 1;
    for (size_t i = 0; i < 3; i++)
        wanted[i] = as_flag(m, &a[1 + i], flags[i]) ? &results[count++] : NULL;
    results[0] = lz_unique_at(machine_site(m), x, wanted[0], wanted[1], wanted[2]);
    return count == 1 ? machine_array(m, results[0]) : tuple_of_arrays(m, count, results);
}

static value call_searchsorted(machine *m, const value *a)
{
    static const char *const sides[] = {[LZ_LEFT] = "left", [LZ_RIGHT] = "right", NULL};
    lz_array sorted = as_array(m, &a[0], "a");
    lz_operand values = as_operand(m, &a[1], "v");
    lz_side side = (lz_side)as_choice(m, &a[2], "side", sides);
    return machine_array(m, lz_searchsorted_at(machine_site(m), sorted, values, side));
}

static value call_scatter(machine *m, const value *a)
{
    lz_array base = as_array(m, &a[0], "base");
    lz_array indices = as_array(m, &a[1], "indices");
    lz_operand values = as_operand(m, &a[2], "values");
    int axis = as_int(m, &a[3], "axis");
    return machine_array(m, m->function->scatter(machine_site(m), base, indices, values, axis));
}

static value call_add_at(machine *m, const value *a)
{
    return machine_assign(m, lz_assign_add_at, &a[0], &a[1], &a[2]);
}

/* NULL for None, else `room`, filled in. */
static const lz_array *as_weights(machine *m, const value *v, lz_array *room)
{
    if (v->kind == VALUE_NONE)
        return NULL;
    *room = as_array(m, v, "weights");
    return room;
}

static const double *as_range(machine *m, const value *v, double *room)
{
    if (value_is_sequence(v) && v->count == 2) {
        room[0] = as_real(m, &v->items[0], "each end of range");
        room[1] = as_real(m, &v->items[1], "each end of range");
        return room;
    }
    if (v->kind != VALUE_NONE)
        machine_fail(m, LZ_ERROR_PROGRAM, "range must be a pair, (low, high)");
    return NULL;
}

static value call_bincount(machine *m, const value *a)
{
    lz_array room;
    lz_array x = as_array(m, &a[0], "x");
    const lz_array *weights = as_weights(m, &a[1], &room);
    int64_t length = as_integer(m, &a[2], "minlength");
    return machine_array(m, lz_bincount_at(machine_site(m), x, weights, length));
}

static value call_bin_edges(machine *m, const value *a)
{
    double ends[2];
    lz_array x = as_array(m, &a[0], "a");
    lz_operand bins = as_operand(m, &a[1], "bins");
    const double *range = as_range(m, &a[2], ends);
    return machine_array(m, lz_histogram_bin_edges_at(machine_site(m), x, bins, range));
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
    double ends[2];
    lz_array room;
    lz_array x = as_array(m, &a[0], "a");
    lz_operand bins = as_operand(m, &a[1], "bins");
    const double *range = as_range(m, &a[2], ends);
    bool density = a[3].kind != VALUE_NONE && as_flag(m, &a[3], "density");
    const lz_array *weights = as_weights(m, &a[4], &room);
    lz_site site = machine_site(m);
    lz_array both[] = {lz_histogram_at(site, x, weights, bins, range),
                       lz_histogram_bin_edges_at(site, x, bins, range)};
    if (density)
        both[0] = density_of(m, both[0], both[1]);
    return tuple_of_arrays(m, 2, both);
}

static value call_nonzero(machine *m, const value *a)
{
    lz_array x = as_array(m, a, "a");
    lz_array positions[LZ_MAX_RANK];
    size_t rank = machine_is_fine(m) ? (size_t)lz_rank(x) : 0;
    bool found = machine_check(m, lz_nonzero_at(machine_site(m), x, rank, positions));
    return found ? tuple_of_arrays(m, rank, positions) : NO_VALUE;
}

static value call_where(machine *m, const value *a)
{
    if (a[1].kind == VALUE_NONE && a[2].kind == VALUE_NONE)
        return call_nonzero(m, a);
    if (a[1].kind == VALUE_NONE || a[2].kind == VALUE_NONE)
        return machine_fail(m, LZ_ERROR_PROGRAM, "give both x and y, or neither");
    return machine_operation(m, OP_WHERE, a);
}

static value call_extract(machine *m, const value *a)
{
    lz_array mask = as_array(m, &a[0], "condition");
    return machine_array(m, lz_extract_at(machine_site(m), mask, as_array(m, &a[1], "arr")));
}

static value call_compress(machine *m, const value *a)
{
    lz_array mask = as_array(m, &a[0], "condition");
    lz_array x = as_array(m, &a[1], "a");
    int axis = axis_or_flat(m, &a[2], &x);
    return machine_array(m, lz_compress_at(machine_site(m), mask, x, axis));
}

#define SORT "(a, axis=-1, kind=None, *, stable=None, descending=False)"

const builtin sorting_builtins[] = {
    {"sort" SORT, call_sort, .sort = lz_sort_at},
    {"argsort" SORT, call_sort, USE_METHOD, .sort = lz_argsort_at},
    {"top_k(a, k, axis=-1, *, mode='largest')", .call = call_top_k},
    {"unique(ar, return_index=False, return_inverse=False, return_counts=False)",
     .call = call_unique},
    {"searchsorted(a, v, side='left')", call_searchsorted, .use = USE_METHOD},
    {"scatter(base, indices, values, axis=0)", call_scatter, .scatter = lz_scatter_at},
    {"scatter_add(base, indices, values, axis=0)", call_scatter, .scatter = lz_scatter_add_at},
    {"add.at(a, indices, b)", call_add_at, .use = USE_UPDATE},
    {"bincount(x, weights=None, minlength=0)", .call = call_bincount},
    {"histogram(a, bins=10, range=None, density=None, weights=None)", .call = call_histogram},
    {"histogram_bin_edges(a, bins=10, range=None)", .call = call_bin_edges},
    {"nonzero(a)", call_nonzero, .use = USE_METHOD},
    {"flatnonzero(a)", builtin_call_of_array, .of_array = lz_flatnonzero_at},
    {"argwhere(a)", builtin_call_of_array, .of_array = lz_argwhere_at},
    {"where(condition, x=None, y=None)", .call = call_where},
    {"extract(condition, arr)", .call = call_extract},
    {"compress(condition, a, axis=None)", .call = call_compress},
    {0},
};
