#include "toolbox/task.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* Making a handle finds out whether the caller has a scope, before the task's own hides that. */
static bool task_enter(task *t, lz_array probe)
{
    t->failure = probe;
    t->status = lz_status_of(probe);
    if (t->status != LZ_OK)
        return false;
    t->context = lz_context_of(probe);
    lz_drop(probe);
    t->scope = lz_enter(t->context);
    t->entered = true;
    return true;
}

/* Counting what a mask selects can fail, and operations take it that a sound array has a shape. */
static bool task_measure(task *t, lz_array x)
{
    return lz_size(x) >= 0 || task_check(t, lz_last_status());
}

bool task_begin_unmeasured(task *t, lz_site site, const char *name, lz_array x)
{
    *t = (task){.site = site, .name = name};
    return task_enter(t, lz_ref(x));
}

bool task_begin(task *t, lz_site site, const char *name, lz_array x)
{
    return task_begin_unmeasured(t, site, name, x) && task_measure(t, x);
}

bool task_begin_in(task *t, lz_site site, const char *name, lz_context *context)
{
    *t = (task){.site = site, .name = name};
    return task_enter(t, lz_scalar(context, LZ_BOOL, false));
}

bool task_begin_with_effect(task *t, lz_site site, const char *name, lz_array x)
{
    *t = (task){.site = site, .name = name, .context = lz_context_of(x)};
    if (!task_accepts(t, x))
        return false;
    t->scope = lz_enter(t->context);
    t->entered = true;
    return true;
}

void task_end(task *t)
{
    if (t->entered)
        lz_leave(t->scope);
    t->entered = false;
}

bool task_accepts(task *t, lz_array x)
{
    if (lz_status_of(x) != LZ_OK) {
        t->failure = x;
        t->status = lz_last_status();
        return false;
    }
    return lz_context_of(x) == t->context
               ? task_measure(t, x)
               : task_refuse(t, LZ_ERROR_HANDLE, "the arrays belong to different contexts");
}

bool task_refuse(task *t, lz_status status, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    t->status = status;
    t->failure = lz_failure(t->context, t->name, status, message);
    return false;
}

bool task_check(task *t, lz_status status)
{
    return status == LZ_OK || task_refuse(t, status, "%s", lz_last_error());
}

lz_array task_hand_over(task *t, lz_array result)
{
    return t->entered ? lz_escape(t->scope, result) : result;
}

lz_array task_finish(task *t, lz_array result)
{
    result = task_hand_over(t, result);
    task_end(t);
    return result;
}

/* ---- Types ---- */

bool task_has_doubles(task *t)
{
    return lz_status_of(lz_scalar(t->context, LZ_FLOAT64, 0)) == LZ_OK;
}

lz_dtype working_dtype(task *t, lz_dtype dtype)
{
    lz_dtype working = lz_promote_types(dtype, LZ_FLOAT32);
    return working == LZ_FLOAT64 && !task_has_doubles(t) ? LZ_FLOAT32 : working;
}

lz_dtype floating_dtype(task *t, lz_dtype dtype)
{
    return dtype_is_short_float(dtype) ? dtype : working_dtype(t, dtype);
}

lz_dtype numeric_dtype(task *t, lz_dtype dtype)
{
    return working_dtype(t, dtype_is_inexact(dtype) ? dtype : LZ_FLOAT64);
}

lz_array working_copy(task *t, lz_array x)
{
    return lz_astype(x, working_dtype(t, lz_dtype_of(x)));
}

lz_array rounded_to(task *t, lz_array x, lz_dtype dtype)
{
    if (dtype_is_inexact(dtype) || !dtype_is_inexact(lz_dtype_of(x)))
        return lz_astype(x, dtype);
    return dtype == LZ_BOOL ? lz_greater(x, 0.5) : lz_astype(lz_rint(x), dtype);
}

bool real_check(task *t, lz_array x)
{
    return !dtype_is_complex(lz_dtype_of(x)) ||
           task_refuse(t, LZ_ERROR_TYPE, "it takes real numbers, not %s",
                       lz_dtype_name(lz_dtype_of(x)));
}

/* ---- Parameters ---- */

bool finite_check(task *t, const char *name, double value)
{
    return isfinite(value) || task_refuse(t, LZ_ERROR_ARGUMENT, "%s must be finite", name);
}

bool positive_check(task *t, const char *name, double value)
{
    return (value > 0 && isfinite(value)) ||
           task_refuse(t, LZ_ERROR_ARGUMENT, "%s must be positive and finite", name);
}

bool range_check(task *t, const char *name, int64_t value, int64_t least, int64_t most)
{
    return (value >= least && value <= most) ||
           task_refuse(t, LZ_ERROR_ARGUMENT,
                       "%s must be from %" PRId64 " to %" PRId64 ", and is %" PRId64, name, least,
                       most, value);
}

bool choice_check(task *t, const char *type, int value, int last)
{
    return (value >= 0 && value <= last) ||
           task_refuse(t, LZ_ERROR_ARGUMENT, "%d is not an %s", value, type);
}

/* ---- Axes ---- */

bool axes_choose(task *t, lz_axes *axes, int count, lz_array x)
{
    int rank = lz_rank(x);
    if (count > rank)
        return task_refuse(t, LZ_ERROR_SHAPE, "it works on %d %s, and the shape is %s", count,
                           count == 1 ? "axis" : "axes", shape_spell(lz_extents(x)).text);
    if (axes->listed && axes->count != count)
        return task_refuse(t, LZ_ERROR_SHAPE, "it works on %d %s, not %d", count,
                           count == 1 ? "axis" : "axes", axes->count);
    unsigned seen = 0;
    for (int k = 0; k < count; k++) {
        int axis = axes->listed ? axes->items[k] : k;
        if (axis < -rank || axis >= rank)
            return task_refuse(t, LZ_ERROR_SHAPE, "there is no axis %d in the shape %s", axis,
                               shape_spell(lz_extents(x)).text);
        axes->items[k] = axis < 0 ? axis + rank : axis;
        if (seen >> axes->items[k] & 1)
            return task_refuse(t, LZ_ERROR_SHAPE, "axis %d is named twice", axes->items[k]);
        seen |= 1U << axes->items[k];
    }
    axes->listed = true;
    axes->count = count;
    return true;
}

lz_axes axes_last(int count)
{
    lz_axes axes = {.listed = true, .count = count};
    for (int k = 0; k < count; k++)
        axes.items[k] = k - count;
    return axes;
}

lz_shape extents_last(lz_array x, int count)
{
    lz_shape shape = lz_extents(x);
    return shape.rank < count ? (lz_shape){.rank = count}
                              : lz_shape_of(count, shape.extents + shape.rank - count);
}

lz_array axes_to_end(task *t, lz_array x, lz_axes axes)
{
    return lz_moveaxis(x, axes, axes_last(axes.count));
}

lz_array axes_from_end(task *t, lz_array x, lz_axes axes)
{
    return lz_moveaxis(x, axes_last(axes.count), axes);
}

lz_array axes_insert(task *t, lz_array x, int count, int behind)
{
    lz_axes places = axes_last(count);
    for (int k = 0; k < count; k++)
        places.items[k] -= behind;
    return lz_expand_dims(x, places);
}

lz_array axis_narrow(task *t, lz_array x, int axis, int64_t start, int64_t count)
{
    lz_subscript subscripts[LZ_MAX_RANK];
    int before = axis < 0 ? axis + lz_rank(x) : axis;
    if (before < 0)
        return x; /* which carries an error */
    for (int k = 0; k < before; k++)
        subscripts[k] = LZ_ALL;
    subscripts[before] = LZ_SLICE(start, start + count);
    return lz_index_all(x, (size_t)before + 1, subscripts);
}

lz_array axis_positions(task *t, lz_dtype dtype, int64_t count, int behind)
{
    lz_array whole = lz_arange(t->context, position_dtype(count), count);
    return axes_insert(t, lz_astype(whole, dtype), behind, 0);
}
