/* What goes with a Fourier transform: its frequencies, their order, and lengths that suit it. */
#include "toolbox/task.h"

#include <inttypes.h>

/* The least even multiple of `odd` by a power of two that reaches `least`. */
static int64_t doubled_to(int64_t odd, int64_t least)
{
    do
        odd *= 2;
    while (odd < least);
    return odd;
}

int64_t lz_fft_fast_length(int64_t least)
{
    if (least < 2 || least > (int64_t)1 << 56)
        return least < 2 ? 1 : least;
    int64_t best = doubled_to(1, least);
    for (int64_t sevens = 1; sevens < best; sevens *= 7)
        for (int64_t fives = sevens; fives < best; fives *= 5)
            for (int64_t odd = fives; odd < best; odd *= 3) {
                int64_t length = doubled_to(odd, least);
                best = length < best ? length : best;
            }
    return best;
}

static lz_array halves_swap(lz_site site, const char *name, lz_array x, lz_axes axes, int direction)
{
    task t[1];
    if (!task_begin(t, site, name, x) ||
        !axes_choose(t, &axes, axes.listed ? axes.count : lz_rank(x), x))
        return task_finish(t, t->failure);
    lz_shape shifts = {.rank = axes.count};
    for (int k = 0; k < axes.count; k++)
        shifts.extents[k] = direction * (lz_extent(x, axes.items[k]) / 2);
    return task_finish(t, axes.count == 0 ? x : lz_roll(x, shifts, axes));
}

lz_array lz_fftshift_at(lz_site site, lz_array x, lz_axes axes)
{
    return halves_swap(site, "fftshift", x, axes, 1);
}

lz_array lz_ifftshift_at(lz_site site, lz_array x, lz_axes axes)
{
    return halves_swap(site, "ifftshift", x, axes, -1);
}

static lz_array frequencies_make(task *t, lz_dtype dtype, int64_t length, double spacing, bool half)
{
    dtype = dtype == LZ_NO_DTYPE ? numeric_dtype(t, LZ_INT64) : dtype;
    if (!dtype_is_inexact(dtype) || lz_dtype_size(dtype) == 0)
        return task_fail(t, LZ_ERROR_TYPE, "frequencies cannot be %s", lz_dtype_name(dtype));
    if (length < 1)
        return task_fail(t, LZ_ERROR_SHAPE, "the length must be positive, not %" PRId64, length);
    if (!finite_check(t, "1 / spacing", 1 / spacing))
        return t->failure;
    lz_array cycles = lz_arange(t->context, LZ_INT64, half ? length / 2 + 1 : length);
    if (!half)
        cycles = lz_where(lz_greater(cycles, (length - 1) / 2), lz_sub(cycles, length), cycles);
    cycles = lz_astype(cycles, working_dtype(t, dtype));
    return lz_astype(lz_mul(cycles, 1 / ((double)length * spacing)), dtype);
}

lz_array lz_fftfreq_at(lz_site site, lz_context *context, lz_dtype dtype, int64_t length,
                       double spacing)
{
    task t[1];
    bool ready = task_begin_in(t, site, "fftfreq", context);
    return task_finish(t, ready ? frequencies_make(t, dtype, length, spacing, false) : t->failure);
}

lz_array lz_rfftfreq_at(lz_site site, lz_context *context, lz_dtype dtype, int64_t length,
                        double spacing)
{
    task t[1];
    bool ready = task_begin_in(t, site, "rfftfreq", context);
    return task_finish(t, ready ? frequencies_make(t, dtype, length, spacing, true) : t->failure);
}
