/* Reductions and scans. Their signatures differ, so the handlers find arguments by name. */
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"
#include "jit/ops/reduction.h"

/* NULL if the function lacks the parameter or it is None; else `room`, filled in. */
static const lz_operand *option_find(machine *m, const value *a, const char *name, lz_operand *room)
{
    const value *given = builtin_argument(m, a, name);
    if (!given || given->kind == VALUE_NONE)
        return NULL;
    *room = as_operand(m, given, name);
    return room;
}

static value call_reduction(machine *m, const value *a)
{
    const reduction_kind *kind = m->function->reduction;
    const value *dtype = builtin_argument(m, a, "dtype"), *ddof = builtin_argument(m, a, "ddof");
    lz_dtype asked = dtype ? as_dtype(m, dtype, LZ_NO_DTYPE) : LZ_NO_DTYPE;
    bool converts = !(kind->traits & TAKES_DTYPE);
    lz_array x = as_array_of(m, &a[0], converts ? asked : LZ_NO_DTYPE, "a");
    lz_reduction how = {as_axes(m, &a[1], "axis"), .dtype = converts ? LZ_NO_DTYPE : asked};
    how.keepdims = as_flag(m, builtin_argument(m, a, "keepdims"), "keepdims");
    how.ddof = ddof ? as_real(m, ddof, "ddof") : 0;
    lz_operand where, initial, mean;
    reduction_extras extras = {.where = option_find(m, a, "where", &where)};
    if (extras.where && where.kind == LZ_OPERAND_BOOL && where.as.integer)
        extras.where = NULL;
    extras.initial = option_find(m, a, "initial", &initial);
    extras.mean = option_find(m, a, "mean", &mean);
    return machine_array(m, reduction_call(machine_site(m), kind, x, &how, &extras));
}

/* max(a, b) is a common slip, which would otherwise be a puzzling complaint about an axis. */
static value call_extreme(machine *m, const value *a)
{
    bool is_float = a[1].kind == VALUE_NUMBER && a[1].operand.kind == LZ_OPERAND_FLOAT;
    if (is_float || a[1].kind == VALUE_ARRAY ||
        (a[0].kind == VALUE_NUMBER && a[1].kind == VALUE_NUMBER))
        return machine_fail(m, LZ_ERROR_PROGRAM,
                            "the second argument is an axis; to compare two values, write %s(a, b)",
                            m->function->reduction == &max_reduction ? "maximum" : "minimum");
    return call_reduction(m, a);
}

static value call_scan(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "a");
    lz_reduction how = {as_axes(m, &a[1], "axis"), .dtype = as_dtype(m, &a[2], LZ_NO_DTYPE)};
    return machine_array(m, m->function->scan(machine_site(m), x, how));
}

static value call_running_extreme(machine *m, const value *a)
{
    lz_array x = as_array_of(m, &a[0], as_dtype(m, &a[2], LZ_NO_DTYPE), "a");
    lz_reduction how = {.axes = as_axes(m, &a[1], "axis")};
    return machine_array(m, m->function->scan(machine_site(m), x, how));
}

static value call_cumulative(machine *m, const value *a)
{
    value running = call_scan(m, a);
    if (!as_flag(m, &a[4], "include_initial") || !machine_is_fine(m))
        return running;
    lz_array x = running.operand.as.array;
    int rank = lz_rank(x), axis = a[1].kind == VALUE_NONE ? 0 : as_axes(m, &a[1], "axis").items[0];
    lz_widths widths = {.count = 2 * rank};
    widths.items[2 * (axis < 0 ? axis + rank : axis)] = 1;
    lz_operand start = lz_operand_int(m->function->scan == lz_cumprod_at);
    return machine_array(m, lz_pad_at(machine_site(m), x, widths, LZ_PAD_CONSTANT, start));
}

#define TOTAL "(a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True)"
#define MEAN "(a, axis=None, dtype=None, out=None, keepdims=False, *, where=True)"
#define EXTREME "(a, axis=None, out=None, keepdims=False, initial=None, where=True)"
#define POSITION "(a, axis=None, out=None, *, keepdims=False)"
#define TRUTH "(a, axis=None, out=None, keepdims=False, *, where=True)"
#define SPREAD                                                                                \
    "(a, axis=None, dtype=None, out=None, ddof|correction=0, keepdims=False, *, where=True, " \
    "mean=None)"
#define MEDIAN "(a, axis=None, out=None, overwrite_input=False, keepdims=False)"
#define SCAN "(a, axis=None, dtype=None, out=None)"
#define CUMULATIVE "(a, axis=None, dtype=None, *, out=None, include_initial=False)"
#define REDUCE \
    ".reduce(array, axis=0, dtype=None, out=None, keepdims=False, initial=None, where=True)"
#define ACCUMULATE ".accumulate(array, axis=0, dtype=None, out=None)"

const builtin reduction_builtins[] = {
    {"sum" TOTAL, call_reduction, USE_METHOD, .reduction = &sum_reduction},
    {"prod" TOTAL, call_reduction, USE_METHOD, .reduction = &prod_reduction},
    {"nansum" TOTAL, call_reduction, .reduction = &nansum_reduction},
    {"nanprod" TOTAL, call_reduction, .reduction = &nanprod_reduction},
    {"mean" MEAN, call_reduction, USE_METHOD, .reduction = &mean_reduction},
    {"nanmean" MEAN, call_reduction, .reduction = &nanmean_reduction},
    {"min" EXTREME, call_extreme, USE_METHOD, .reduction = &min_reduction},
    {"max" EXTREME, call_extreme, USE_METHOD, .reduction = &max_reduction},
    {"amin" EXTREME, call_extreme, .reduction = &min_reduction},
    {"amax" EXTREME, call_extreme, .reduction = &max_reduction},
    {"nanmin" EXTREME, call_reduction, .reduction = &nanmin_reduction},
    {"nanmax" EXTREME, call_reduction, .reduction = &nanmax_reduction},
    {"argmin" POSITION, call_reduction, USE_METHOD, .reduction = &argmin_reduction},
    {"argmax" POSITION, call_reduction, USE_METHOD, .reduction = &argmax_reduction},
    {"nanargmin" POSITION, call_reduction, .reduction = &nanargmin_reduction},
    {"nanargmax" POSITION, call_reduction, .reduction = &nanargmax_reduction},
    {"any" TRUTH, call_reduction, USE_METHOD, .reduction = &any_reduction},
    {"all" TRUTH, call_reduction, USE_METHOD, .reduction = &all_reduction},
    {"count_nonzero"
     "(a, axis=None, *, keepdims=False)",
     call_reduction, .reduction = &count_nonzero_reduction},
    {"var" SPREAD, call_reduction, USE_METHOD, .reduction = &var_reduction},
    {"std" SPREAD, call_reduction, USE_METHOD, .reduction = &std_reduction},
    {"nanvar" SPREAD, call_reduction, .reduction = &nanvar_reduction},
    {"nanstd" SPREAD, call_reduction, .reduction = &nanstd_reduction},
    {"median" MEDIAN, call_reduction, .reduction = &median_reduction},
    {"nanmedian" MEDIAN, call_reduction, .reduction = &nanmedian_reduction},
    {"cumsum" SCAN, call_scan, USE_METHOD, .scan = lz_cumsum_at},
    {"cumprod" SCAN, call_scan, USE_METHOD, .scan = lz_cumprod_at},
    {"cumulative_sum" CUMULATIVE, call_cumulative, .scan = lz_cumsum_at},
    {"cumulative_prod" CUMULATIVE, call_cumulative, .scan = lz_cumprod_at},
    {"cummin" SCAN, call_running_extreme, .scan = lz_cummin_at},
    {"cummax" SCAN, call_running_extreme, .scan = lz_cummax_at},
    {"nancumsum" SCAN, call_scan, .scan = lz_nancumsum_at},
    {"nancumprod" SCAN, call_scan, .scan = lz_nancumprod_at},
    {"add" REDUCE, call_reduction, .reduction = &sum_reduction},
    {"multiply" REDUCE, call_reduction, .reduction = &prod_reduction},
    {"minimum" REDUCE, call_reduction, .reduction = &min_reduction},
    {"maximum" REDUCE, call_reduction, .reduction = &max_reduction},
    {"add" ACCUMULATE, call_scan, .scan = lz_cumsum_at},
    {"multiply" ACCUMULATE, call_scan, .scan = lz_cumprod_at},
    {"minimum" ACCUMULATE, call_running_extreme, .scan = lz_cummin_at},
    {"maximum" ACCUMULATE, call_running_extreme, .scan = lz_cummax_at},
    {0},
};
