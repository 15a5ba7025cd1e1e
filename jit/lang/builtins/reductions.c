/* Reductions and scans. The handlers differ only in the parameters that their signatures have. */
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"

static value reduce(machine *m, const value *a, lz_reduction how)
{
    lz_array x = as_array(m, &a[0], "a");
    how.axes = as_axes(m, &a[1], "axis");
    return machine_array(m, m->function->reduce(machine_site(m), x, how));
}

static value call_plain(machine *m, const value *a)
{
    return reduce(m, a, (lz_reduction){.keepdims = as_flag(m, &a[2], "keepdims")});
}

/* max(a, b) is a common slip, which would otherwise be a puzzling complaint about an axis. */
static value call_extreme(machine *m, const value *a)
{
    bool is_float = a[1].kind == VALUE_NUMBER && a[1].operand.kind == LZ_OPERAND_FLOAT;
    if (is_float || a[1].kind == VALUE_ARRAY ||
        (a[0].kind == VALUE_NUMBER && a[1].kind == VALUE_NUMBER))
        return machine_fail(m, LZ_ERROR_PROGRAM,
                            "the second argument is an axis; to compare two values, write %s(a, b)",
                            m->function->reduce == lz_max_at ? "maximum" : "minimum");
    return call_plain(m, a);
}

static value call_typed(machine *m, const value *a)
{
    lz_reduction how = {.dtype = as_dtype(m, &a[2], LZ_NO_DTYPE)};
    how.keepdims = as_flag(m, &a[3], "keepdims");
    return reduce(m, a, how);
}

static value call_spread(machine *m, const value *a)
{
    lz_reduction how = {.dtype = as_dtype(m, &a[2], LZ_NO_DTYPE)};
    how.keepdims = as_flag(m, &a[3], "keepdims");
    how.ddof = as_real(m, &a[4], "ddof");
    return reduce(m, a, how);
}

static value call_scan(machine *m, const value *a)
{
    return reduce(m, a, (lz_reduction){.dtype = as_dtype(m, &a[2], LZ_NO_DTYPE)});
}

#define PLAIN "(a, axis=None, *, keepdims=False)"
#define TYPED "(a, axis=None, dtype=None, *, keepdims=False)"
#define SPREAD "(a, axis=None, dtype=None, *, keepdims=False, ddof|correction=0)"
#define SCAN "(a, axis=None, dtype=None)"
#define REDUCE ".reduce(array, axis=0, dtype=None, *, keepdims=False)"
#define ACCUMULATE ".accumulate(array, axis=0, dtype=None)"

const builtin reduction_builtins[] = {
    {"sum" TYPED, call_typed, USE_METHOD, .reduce = lz_sum_at},
    {"prod" TYPED, call_typed, USE_METHOD, .reduce = lz_prod_at},
    {"mean" TYPED, call_typed, USE_METHOD, .reduce = lz_mean_at},
    {"min" PLAIN, call_extreme, USE_METHOD, .reduce = lz_min_at},
    {"max" PLAIN, call_extreme, USE_METHOD, .reduce = lz_max_at},
    {"amin" PLAIN, call_extreme, .reduce = lz_min_at},
    {"amax" PLAIN, call_extreme, .reduce = lz_max_at},
    {"argmin" PLAIN, call_plain, USE_METHOD, .reduce = lz_argmin_at},
    {"argmax" PLAIN, call_plain, USE_METHOD, .reduce = lz_argmax_at},
    {"any" PLAIN, call_plain, USE_METHOD, .reduce = lz_any_at},
    {"all" PLAIN, call_plain, USE_METHOD, .reduce = lz_all_at},
    {"count_nonzero" PLAIN, call_plain, .reduce = lz_count_nonzero_at},
    {"var" SPREAD, call_spread, USE_METHOD, .reduce = lz_var_at},
    {"std" SPREAD, call_spread, USE_METHOD, .reduce = lz_std_at},
    {"median" PLAIN, call_plain, .reduce = lz_median_at},
    {"nansum" TYPED, call_typed, .reduce = lz_nansum_at},
    {"nanprod" TYPED, call_typed, .reduce = lz_nanprod_at},
    {"nanmean" TYPED, call_typed, .reduce = lz_nanmean_at},
    {"nanmin" PLAIN, call_plain, .reduce = lz_nanmin_at},
    {"nanmax" PLAIN, call_plain, .reduce = lz_nanmax_at},
    {"nanargmin" PLAIN, call_plain, .reduce = lz_nanargmin_at},
    {"nanargmax" PLAIN, call_plain, .reduce = lz_nanargmax_at},
    {"nanvar" SPREAD, call_spread, .reduce = lz_nanvar_at},
    {"nanstd" SPREAD, call_spread, .reduce = lz_nanstd_at},
    {"nanmedian" PLAIN, call_plain, .reduce = lz_nanmedian_at},
    {"cumsum" SCAN, call_scan, USE_METHOD, .reduce = lz_cumsum_at},
    {"cumprod" SCAN, call_scan, USE_METHOD, .reduce = lz_cumprod_at},
    {"cumulative_sum" SCAN, call_scan, .reduce = lz_cumsum_at},
    {"cumulative_prod" SCAN, call_scan, .reduce = lz_cumprod_at},
    {"cummin" SCAN, call_scan, .reduce = lz_cummin_at},
    {"cummax" SCAN, call_scan, .reduce = lz_cummax_at},
    {"nancumsum" SCAN, call_scan, .reduce = lz_nancumsum_at},
    {"nancumprod" SCAN, call_scan, .reduce = lz_nancumprod_at},
    {"add" REDUCE, call_typed, .reduce = lz_sum_at},
    {"multiply" REDUCE, call_typed, .reduce = lz_prod_at},
    {"minimum" REDUCE, call_typed, .reduce = lz_min_at},
    {"maximum" REDUCE, call_typed, .reduce = lz_max_at},
    {"add" ACCUMULATE, call_scan, .reduce = lz_cumsum_at},
    {"multiply" ACCUMULATE, call_scan, .reduce = lz_cumprod_at},
    {"minimum" ACCUMULATE, call_scan, .reduce = lz_cummin_at},
    {"maximum" ACCUMULATE, call_scan, .reduce = lz_cummax_at},
    {0},
};
