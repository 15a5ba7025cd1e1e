/* Mean-shift filtering, with a work-item for each pixel of CHANNELS values. */
#pragma OPENCL FP_CONTRACT OFF

kernel void mean_shift(global OUT0_T *out, global const OUT0_T *x, uint count, int rows,
                       int columns, int radius, OUT0_T reach_squared, int iterations)
{
    const uint item = get_global_id(0);
    if (item >= count)
        return;
    const uint line = item / columns;
    int row = line % rows, column = item - line * columns;
    global const OUT0_T *image = x + (long)(line - row) * columns * CHANNELS;
    OUT0_T color[CHANNELS];
    for (int c = 0; c < CHANNELS; c++)
        color[c] = x[(long)item * CHANNELS + c];

    for (int round = 0; round < iterations; round++) {
        OUT0_T pull[CHANNELS] = {0};
        long row_total = 0, column_total = 0, members = 0;
        const int last_row = row + min(radius, rows - 1 - row);
        const int last_column = column + min(radius, columns - 1 - column);
        for (int i = max(row - radius, 0); i <= last_row; i++) {
            for (int j = max(column - radius, 0); j <= last_column; j++) {
                OUT0_T offset[CHANNELS], distance_squared = 0;
                for (int c = 0; c < CHANNELS; c++) {
                    offset[c] = image[((long)i * columns + j) * CHANNELS + c] - color[c];
                    distance_squared = fma(offset[c], offset[c], distance_squared);
                }
                if (distance_squared <= reach_squared) {
                    for (int c = 0; c < CHANNELS; c++)
                        pull[c] += offset[c];
                    row_total += i;
                    column_total += j;
                    members++;
                }
            }
        }
        if (members == 0)
            break;
        for (int c = 0; c < CHANNELS; c++)
            color[c] += pull[c] / members;
        const int next_row = (2 * row_total + members) / (2 * members);
        const int next_column = (2 * column_total + members) / (2 * members);
        if (next_row == row && next_column == column)
            break;
        row = next_row;
        column = next_column;
    }
    for (int c = 0; c < CHANNELS; c++)
        out[(long)item * CHANNELS + c] = color[c];
}
