/* Which axes an operation works on.
 *
 * Wherever a macro takes `axes`, write one of
 *
 *     1                     one axis; a negative one counts from the end
 *     LZ_AXES(0, 2)         several
 *     lz_axes_of(n, list)   several, or none, known at run time
 *     LZ_ALL_AXES           NumPy's axis=None, which is also what leaving the argument out means */
#ifndef LAZULI_AXES_H
#define LAZULI_AXES_H

#include "types.h"

LZ_BEGIN_DECLARATIONS_

/* All zeros is LZ_ALL_AXES. */
typedef struct lz_axes {
    bool listed;
    int count;
    int items[LZ_MAX_RANK];
} lz_axes;

/* A count out of range is reported by the call that receives the axes. */
LZ_API lz_axes lz_axes_of(int count, const int *items);

static inline lz_axes lz_axes_all_(void)
{
    lz_axes axes = {false, 0, {0}};
    return axes;
}

static inline lz_axes lz_axes_one_(int axis)
{
    lz_axes axes = {true, 1, {axis}};
    return axes;
}

LZ_END_DECLARATIONS_

#define LZ_ALL_AXES lz_axes_all_()
#define LZ_AXIS_NUMBER_(x) LZ_CAST_(int, x)
#define LZ_AXES(...) \
    lz_axes_of(LZ_COUNT_(__VA_ARGS__), LZ_LIST_(int, LZ_EACH_(LZ_AXIS_NUMBER_, __VA_ARGS__)))

/* f(site, x [, axes]) and f(site, x, operand [, axes]) */
#define LZ_WITH_AXES_(f, ...) LZ_BY_COUNT_(LZ_WITH_AXES, __VA_ARGS__)(f, __VA_ARGS__)
#define LZ_WITH_AXES1_(f, x) f(LZ_HERE, x, LZ_ALL_AXES)
#define LZ_WITH_AXES2_(f, x, axes) f(LZ_HERE, x, LZ_AS_AXES_(axes))
#define LZ_WITH_OPERAND_(f, ...) LZ_BY_COUNT_(LZ_WITH_OPERAND, __VA_ARGS__)(f, __VA_ARGS__)
#define LZ_WITH_OPERAND2_(f, x, operand) f(LZ_HERE, x, LZ_OPERAND(operand), LZ_ALL_AXES)
#define LZ_WITH_OPERAND3_(f, x, operand, axes) f(LZ_HERE, x, LZ_OPERAND(operand), LZ_AS_AXES_(axes))

#ifdef __cplusplus
inline lz_axes lz_as_axes_(lz_axes axes)
{
    return axes;
}
inline lz_axes lz_as_axes_(int axis)
{
    return lz_axes_one_(axis);
}
#define LZ_AS_AXES_(x) lz_as_axes_(x)
#else
static inline lz_axes lz_axes_same_(lz_axes axes)
{
    return axes;
}
#define LZ_CHOOSE_AXES_(x) _Generic((x), lz_axes : lz_axes_same_, default : lz_axes_one_)
#define LZ_AS_AXES_(x) LZ_DISPATCH_(LZ_CHOOSE_AXES_, x)
#endif

#endif
