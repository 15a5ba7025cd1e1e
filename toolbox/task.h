/* One call of the toolbox, and the checks that its operations share.
 *
 *     lz_array lz_halve_at(lz_site site, lz_array x)
 *     {
 *         task t[1];
 *         bool ready = task_begin(t, site, "halve", x) && real_check(t, x);
 *         return task_finish(t, ready ? lz_div(x, 2) : t->failure);
 *     }
 *
 * A task has a scope of its own, so that only its result is left in the caller's. After this header
 * the core's macros report the caller's site, and so need a task named `t`. */
#ifndef TOOLBOX_TASK_H
#define TOOLBOX_TASK_H

#include "support/shapes.h"

#include <lazuli/extend.h>
#include <lazuli/toolbox.h>

#undef LZ_HERE
#define LZ_HERE (t->site)

typedef struct task {
    lz_site site;
    const char *name;
    lz_context *context;
    lz_scope scope;
    bool entered;
    lz_array failure; /* these two are set by whatever here returned false */
    lz_status status;
} task;

/* False if x carries an error, or no scope is open. Either way task_finish must follow. */
bool task_begin(task *t, lz_site site, const char *name, lz_array x);
bool task_begin_in(task *t, lz_site site, const char *name, lz_context *context);

/* For an operation that never asks for x's shape, and so need not count what a mask selects. */
bool task_begin_unmeasured(task *t, lz_site site, const char *name, lz_array x);

/* For a call that gives no array, and so needs no scope of the caller's. task_end must follow. */
bool task_begin_with_effect(task *t, lz_site site, const char *name, lz_array x);
void task_end(task *t);

/* Whether an array is sound, and of the task's context. */
bool task_accepts(task *t, lz_array x);

/* Sets the failure, and returns false. */
bool task_refuse(task *t, lz_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same, for functions that return an array. */
#define task_fail(t, ...) (task_refuse(t, __VA_ARGS__), (t)->failure)

/* Whether a call that has just returned succeeded. If not, its failure is the task's. */
bool task_check(task *t, lz_status status);

/* Hands a result, or a failure, to the caller's scope. task_finish also ends the task. */
lz_array task_hand_over(task *t, lz_array result);
lz_array task_finish(task *t, lz_array result);

/* ---- Types ---- */

bool task_has_doubles(task *t);

/* The type to compute in: float32 where that holds every value, else float64 if there is one. */
lz_dtype working_dtype(task *t, lz_dtype dtype);

/* The same, except that a short float stays. */
lz_dtype floating_dtype(task *t, lz_dtype dtype);

/* NumPy's type for transforms and factorisations, which take all integers to float64. */
lz_dtype numeric_dtype(task *t, lz_dtype dtype);

lz_array working_copy(task *t, lz_array x);

/* Back from the working type: integers are rounded, and stop at the ends of their range. */
lz_array rounded_to(task *t, lz_array x, lz_dtype dtype);

bool real_check(task *t, lz_array x);

/* ---- Parameters ---- */

bool finite_check(task *t, const char *name, double value);
bool positive_check(task *t, const char *name, double value);
bool range_check(task *t, const char *name, int64_t value, int64_t least, int64_t most);

/* Whether the value is one of an enum's, which run from 0 to `last`. */
bool choice_check(task *t, const char *type, int value, int last);

/* ---- Axes ---- */

/* Makes `axes` a list of `count` distinct axes of x, counted from 0: by default, its first. */
bool axes_choose(task *t, lz_axes *axes, int count, lz_array x);

lz_axes axes_last(int count);
lz_shape extents_last(lz_array x, int count);

/* Operations move their axes to the end, work there, and move them back. Both moves are views. */
lz_array axes_to_end(task *t, lz_array x, lz_axes axes);
lz_array axes_from_end(task *t, lz_array x, lz_axes axes);

/* x with axes of extent 1 put in: `count` of them, before its last `behind` axes. */
lz_array axes_insert(task *t, lz_array x, int count, int behind);

/* x[..., start:start + count, ...] on one axis. */
lz_array axis_narrow(task *t, lz_array x, int axis, int64_t start, int64_t count);

/* 0 to count - 1, with `behind` axes of extent 1 after it. */
lz_array axis_positions(task *t, lz_dtype dtype, int64_t count, int behind);

#endif
