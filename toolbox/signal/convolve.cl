/* Direct convolution of a batch of volumes. It follows convolve_shared.cl and the two forms, which
 * define the results of a work-item: those in a `share` of one layer. */

kernel void convolve(global OUT0_T *restrict out, global const IN0_T *restrict x,
                     global const IN1_T *restrict weights, uint batch, long x_step,
                     long weight_step, int depth, int height, int width, int out_depth,
                     int out_height, int out_width, int taps_deep, int taps_down, int taps_across,
                     int front, int top, int left, int border, int direction)
{
#ifdef UNROLLED
    border = BORDER;
    direction = DIRECTION;
    taps_deep = FLAT ? 1 : taps_deep;
#endif
    const problem p = {depth,     height,      width, out_depth, out_height, out_width, taps_deep,
                       taps_down, taps_across, front, top,       left,       border,    direction};
    const uint across = SHARES_ACROSS(out_width), down = (out_height + ROWS - 1) / ROWS;
    const uint item = get_global_id(0), band = item / across, plane = band / down;
    const uint member = plane / out_depth;
    if (member >= batch)
        return;
    weights += member * weight_step + (direction < 0 ? taps_deep * taps_down * taps_across - 1 : 0);
    share_compute(out + (long)plane * out_height * out_width * CHANNELS, x + member * x_step,
                  weights, p, plane - member * out_depth, (band - plane * down) * ROWS,
                  item - band * across);
}
