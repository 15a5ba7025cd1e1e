/* y[n] = x[n] - a[0] y[n - 1] - a[1] y[n - 2] - ..., with a work-item for each line.
 *
 * ORDER is the number of coefficients if as many results fit in registers, and otherwise 0. */
#pragma OPENCL FP_CONTRACT OFF

#define BLOCK 8 /* elements loaded together, so that their waits overlap */

/* value - a * b */
OUT0_T product_subtract(OUT0_T value, OUT0_T a, OUT0_T b)
{
#if OUT0_KIND == 4
    return fma(-a.xx, b, fma((OUT0_T)(a.y, -a.y), b.yx, value));
#else
    return fma(-a, b, value);
#endif
}

kernel void recurse(global OUT0_T *restrict y, global const OUT0_T *restrict x,
                    global const OUT0_T *restrict a, uint lines, long length, long order,
                    long a_step)
{
    const uint line = get_global_id(0);
    if (line >= lines)
        return;
    y += line * length;
    x += line * length;
    a += line * a_step;
    /* The first results have fewer terms. Zeros in place of the rest could meet a NaN in `a`. */
    const long opening = ORDER > 0 ? min(order, length) : length;
    for (long n = 0; n < opening; n++) {
        OUT0_T value = x[n];
        for (long k = min(order, n) - 1; k >= 0; k--)
            value = product_subtract(value, a[k], y[n - 1 - k]);
        y[n] = value;
    }
#if ORDER > 0
    if (opening == length)
        return;
    OUT0_T weights[ORDER], past[ORDER];
#pragma unroll
    for (int k = 0; k < ORDER; k++) {
        weights[k] = a[k];
        past[k] = y[ORDER - 1 - k];
    }
    for (long start = ORDER; start < length; start += BLOCK) {
        OUT0_T block[BLOCK];
#pragma unroll
        for (int n = 0; n < BLOCK; n++)
            block[n] = x[min(start + n, length - 1)];
#pragma unroll
        for (int n = 0; n < BLOCK; n++) {
            /* The latest result comes last, so that only one step waits for it. */
#pragma unroll
            for (int k = ORDER - 1; k >= 0; k--) {
                block[n] = product_subtract(block[n], weights[k], past[k]);
                past[k] = k > 0 ? past[max(k - 1, 0)] : block[n];
            }
            if (start + n < length)
                y[start + n] = block[n];
        }
    }
#endif
}
