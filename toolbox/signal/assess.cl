/* What checked.c works out once for each member of a batch. OUT0_T is the transforms' real type. */
#pragma OPENCL FP_CONTRACT OFF

typedef OUT0_T real;

#if OUT0_BYTES == 8
#define EPSILON DBL_EPSILON
#define MOST_EXPONENT 1000
#else
#define EPSILON FLT_EPSILON
#define MOST_EXPONENT 120
#endif

/* The magnitude above which a value is an outlier: a power of two, `headroom` binades above the
 * geometric mean of the largest finite magnitudes in `classes` interleaved samples. A value must be
 * in most of the samples to raise it much. */
kernel void limit_choose(global OUT0_T *limits, global const OUT0_T *peaks, uint members,
                         int classes, int headroom)
{
    const uint member = get_global_id(0);
    if (member >= members)
        return;
    int total = 0, count = 0;
    for (int k = 0; k < classes; k++) {
        const real peak = peaks[(long)member * classes + k];
        total += peak > 0 ? ilogb(peak) : 0;
        count += peak > 0;
    }
    const int exponent = total / max(count, 1) + headroom;
    limits[member] = ldexp((real)1, clamp(exponent, -MOST_EXPONENT, MOST_EXPONENT));
}

/* Of the values that were transformed, which are in units of their limit. `tone` is the peak of
 * their spectrum, and `fraction` the furthest that any lay from an integer. */
typedef struct statistics {
    real limit, peak, sum, squares, tone, fraction, peak_place;
} statistics;

/* Says how check.cl is to read the transforms' results, as its `verdict`.
 *
 * `bound` exceeds the error of every result by a wide margin. Where it is small enough, rounding to
 * a grain of more than twice that removes the noise: from integers, and from float32 that was
 * transformed in doubles. Otherwise the error is estimated as that of independent roundings, and
 * compared with what a direct sum of `taps` terms makes. */
kernel void error_assess(global OUT0_T *verdicts, global const OUT0_T *x_statistics,
                         global const OUT0_T *weight_statistics, global const OUT0_T *result_peaks,
                         uint members, uint x_step, uint weight_step, long taps, long points,
                         int widened, int integers)
{
    const uint member = get_global_id(0);
    if (member >= members)
        return;
    const statistics x = ((global const statistics *)x_statistics)[member * x_step];
    const statistics w = ((global const statistics *)weight_statistics)[member * weight_step];
    const int exponent = ilogb(x.limit) + ilogb(w.limit);
    const real x_length = sqrt(x.squares), w_length = sqrt(w.squares);
    const real underflow = 0x1p-56f; /* covers what is lost when the squares underflow */

    const real largest = min(min(x.peak * w.sum, w.peak * x.sum), x_length * w_length);
    const real bound = 16 * EPSILON * (largest + underflow);
    real grain = ldexp((real)1, ilogb(bound) + 2), needed;
    const bool whole = x.fraction == 0 && w.fraction == 0;
    if (whole && ilogb(grain) + exponent <= 0) {
        needed = 0;
    } else if (integers) {
        needed = INFINITY;
    } else if (widened) {
        needed = ldexp(grain, exponent + FLT_MANT_DIG);
    } else {
        const real spread = min(x.peak * w_length, w.peak * x_length);
        const real leak = x.tone / points * w.tone; /* one's rounding at the other's frequency */
        const real noise = 2 * (result_peaks[member] + spread + leak + underflow);
        const real allowed = min(4 * sqrt((real)taps), (real)(OUT0_BYTES == 8 ? 8192 : 256));
        needed = ldexp(noise / allowed, exponent);
        /* A direct sum of integers is exact so far. */
        needed = whole && OUT0_BYTES == 8 ? max(needed, (real)0x1p53f) : needed;
        grain = 0;
    }
    global real *verdict = verdicts + 7 * (long)member;
    verdict[0] = x.limit;
    verdict[1] = w.limit;
    verdict[2] = ldexp((real)1, exponent / 2);
    verdict[3] = ldexp((real)1, exponent - exponent / 2);
    verdict[4] = grain;
    verdict[5] = needed;
    verdict[6] = w.peak_place;
}
