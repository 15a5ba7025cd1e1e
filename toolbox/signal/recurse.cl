/* y[n] = x[n] - a[0] y[n - 1] - a[1] y[n - 2] - ..., with a work-item for each line.
 *
 * ORDER is the number of coefficients if as many results fit in registers, and otherwise 0. */

#define BLOCK 8 /* elements loaded together, so that their waits overlap */

OUT0_T product(OUT0_T a, OUT0_T b)
{
#if OUT0_KIND == 4
    return (OUT0_T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
#else
    return a * b;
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
#if ORDER > 0
    OUT0_T weights[ORDER], past[ORDER];
#pragma unroll
    for (int k = 0; k < ORDER; k++) {
        weights[k] = a[k];
        past[k] = 0;
    }
    for (long start = 0; start < length; start += BLOCK) {
        OUT0_T block[BLOCK];
#pragma unroll
        for (int n = 0; n < BLOCK; n++)
            block[n] = x[min(start + n, length - 1)];
#pragma unroll
        for (int n = 0; n < BLOCK; n++) {
            /* The latest result comes last, so that only one step waits for it. */
#pragma unroll
            for (int k = ORDER - 1; k >= 0; k--) {
                block[n] -= product(weights[k], past[k]);
                past[k] = k > 0 ? past[max(k - 1, 0)] : block[n];
            }
            if (start + n < length)
                y[start + n] = block[n];
        }
    }
#else
    for (long n = 0; n < length; n++) {
        OUT0_T value = x[n];
        for (long k = min(order, n) - 1; k >= 0; k--)
            value -= product(a[k], y[n - 1 - k]);
        y[n] = value;
    }
#endif
}
