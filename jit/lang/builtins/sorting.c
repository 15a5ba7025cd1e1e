/* Functions that sort, search, scatter and select. */
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"
#include "jit/lang/prelude.h"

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
    if (m->function->sort == lz_argsort_at && lz_rank(x) == 0)
        x = lz_ravel_at(machine_site(m), x);
    int axis = axis_or_flat(m, &a[1], &x);
    if (a[2].kind != VALUE_NONE)
        as_choice(m, &a[2], "kind", kinds);
    if (a[3].kind != VALUE_NONE)
        return machine_fail(m, LZ_ERROR_PROGRAM, "order must be None, since arrays have no fields");
    lz_order order = as_flag(m, &a[5], "descending") ? LZ_DESCENDING : LZ_ASCENDING;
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

static bool is_only_axis(lz_array x, int axis)
{
    return lz_rank(x) == 1 && (axis == 0 || axis == -1);
}

static const char *const flags[] = {"return_index", "return_inverse", "return_counts"};

/* The prelude has the general case, in which NaNs differ. */
static value unique_compose(machine *m, const value *a, lz_array x)
{
    bool wanted[] = {true, as_flag(m, &a[1], flags[0]), as_flag(m, &a[2], flags[1]),
                     as_flag(m, &a[3], flags[2])};
    value function = prelude_private(span_of("_unique")), chosen[4];
    value all = machine_call(m, &function, 2, (value[]){machine_array(m, x), a[4]}, false);
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(chosen) && machine_is_fine(m); i++)
        if (wanted[i])
            chosen[count++] = all.items[i];
    return count == 1 ? chosen[0] : machine_sequence(m, VALUE_TUPLE, count, chosen);
}

static value call_unique(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "ar");
    bool of_slices = a[4].kind != VALUE_NONE && !is_only_axis(x, as_int(m, &a[4], "axis"));
    if (of_slices || (!as_flag(m, &a[5], "equal_nan") && dtype_is_inexact(lz_dtype_of(x))))
        return unique_compose(m, a, x);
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
    if (a[3].kind != VALUE_NONE)
        sorted = lz_take_along_axis_at(machine_site(m), sorted, as_indices(m, &a[3], "sorter"),
                                       LZ_AXES(0));
    lz_operand values = as_operand(m, &a[1], "v");
    lz_side side = (lz_side)as_choice(m, &a[2], "side", sides);
    return machine_array(m, lz_searchsorted_at(machine_site(m), sorted, values, side));
}

static value call_scatter(machine *m, const value *a)
{
    lz_array base = as_array(m, &a[0], "base");
    lz_array indices = as_indices(m, &a[1], "indices");
    lz_operand values = as_operand(m, &a[2], "values");
    int axis = as_int(m, &a[3], "axis");
    return machine_array(m, m->function->scatter(machine_site(m), base, indices, values, axis));
}

static value call_add_at(machine *m, const value *a)
{
    return machine_assign(m, lz_assign_add_at, &a[0], &a[1], &a[2]);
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
    lz_array mask = as_indices(m, builtin_argument(m, a, "condition"), "condition");
    lz_array x = as_array(m, builtin_argument(m, a, "a"), "a");
    if (lz_rank(x) == 0)
        x = lz_ravel_at(machine_site(m), x);
    int axis = axis_or_flat(m, &a[2], &x);
    return machine_array(m, lz_compress_at(machine_site(m), mask, x, axis));
}

#define SORT "(a, axis=-1, kind=None, order=None, *, stable=None, descending=False)"

const builtin sorting_builtins[] = {
    {"sort" SORT, call_sort, .sort = lz_sort_at},
    {"argsort" SORT, call_sort, USE_METHOD, .sort = lz_argsort_at},
    {"top_k(a, k, axis=-1, *, mode='largest')", .call = call_top_k},
    {"unique(ar, return_index=False, return_inverse=False, return_counts=False, axis=None, *, "
     "equal_nan=True, sorted=True)",
     .call = call_unique},
    {"searchsorted(a, v, side='left', sorter=None)", call_searchsorted, .use = USE_METHOD},
    {"scatter(base, indices, values, axis=0)", call_scatter, .scatter = lz_scatter_at},
    {"scatter_add(base, indices, values, axis=0)", call_scatter, .scatter = lz_scatter_add_at},
    {"add.at(a, indices, b)", call_add_at, .use = USE_UPDATE},
    {"nonzero(a)", call_nonzero, .use = USE_METHOD},
    {"flatnonzero(a)", builtin_call_of_array, .of_array = lz_flatnonzero_at},
    {"argwhere(a)", builtin_call_of_array, .of_array = lz_argwhere_at},
    {"where(condition, x=None, y=None)", .call = call_where},
    {"extract(condition, arr)", .call = call_extract},
    {"compress(condition, a, axis=None, out=None)", .call = call_compress},
    {".compress(a, condition, axis=None, out=None)", call_compress, .use = USE_METHOD},
    {0},
};
