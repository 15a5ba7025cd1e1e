#include "toolbox/signal/sequences.h"

#include "toolbox/signal/convolution.h"

static bool sequence_check(task *t, lz_array x, bool correlates)
{
    if (!task_accepts(t, x))
        return false;
    if (lz_rank(x) > 1 || (correlates && lz_rank(x) == 0))
        return task_refuse(t, LZ_ERROR_SHAPE,
                           "it takes 1-D arrays, not %s; without 'np.' it takes 1 to 3 axes",
                           shape_spell(lz_extents(x)).text);
    return lz_size(x) > 0 || task_refuse(t, LZ_ERROR_SHAPE, "neither array may be empty");
}

static lz_array sequences_combine(task *t, lz_array a, lz_array v, lz_convolution_mode mode,
                                  bool correlates)
{
    lz_dtype dtype = lz_promote_types(lz_dtype_of(a), lz_dtype_of(v));
    /* The low bits of an int64 sum are those of any narrower one, and bools are counted. */
    lz_dtype working = dtype_is_inexact(dtype) ? lz_promote_types(dtype, LZ_FLOAT32) : LZ_INT64;
    a = lz_astype(lz_ravel(a), working);
    v = lz_astype(lz_ravel(v), working);
    if (correlates && dtype_is_complex(dtype))
        v = lz_conj(v);
    bool swapped = lz_size(v) > lz_size(a);
    convolution c = {.x = swapped ? v : a, .weights = swapped ? a : v, .correlates = correlates};
    c.size = lz_extents(c.weights);
    if (!task_accepts(t, a) || !task_accepts(t, v) || !margins_choose(t, &c, mode))
        return t->failure;
    lz_array result = lz_astype(convolution_compute(t, &c, LZ_CONVOLVE_AUTO), dtype);
    return swapped && correlates ? lz_flip(result) : result;
}

lz_array sequences_convolve(lz_site site, lz_array a, lz_array v, lz_convolution_mode mode,
                            bool correlates)
{
    task t[1];
    bool ready = task_begin(t, site, correlates ? "np.correlate" : "np.convolve", a) &&
                 sequence_check(t, a, correlates) && sequence_check(t, v, correlates);
    return task_finish(t, ready ? sequences_combine(t, a, v, mode, correlates) : t->failure);
}
