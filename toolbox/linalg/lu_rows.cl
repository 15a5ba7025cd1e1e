/* What follows the factorisation of a panel, outside it. It follows panels.cl. */

/* Copies some rows of a panel, which is stored by columns. */
HELPER void panel_return(global T *to, long n, global const T *panel, long pitch, int width,
                         long start, long stop)
{
    for (long first = start; first < stop; first += PANEL) {
        T loaded[CELLS];
        EACH_CELL(i, c, cell)
            loaded[cell] = first + i < stop && c < width ? panel[c * pitch + first + i] : of_real(0);
        EACH_CELL(i, c, cell)
            if (first + i < stop && c < width)
                to[(first + i) * n + c] = loaded[cell];
    }
}

/* Only the panel's top rows and those of its pivots move. For each, undoing the exchanges finds
 * where it comes from, and then all can be loaded at once. */
HELPER void sources_find(local int *sources, local const int *pivots, int start, int width)
{
    EACH(e, 0, 2 * width) {
        int row = e < width ? start + e : pivots[e - width];
        for (int j = width - 1; j >= 0; j--)
            row = row == start + j ? pivots[j] : row == pivots[j] ? start + j : row;
        sources[e] = row;
    }
}

/* Puts a factorised panel back, exchanges rows outside it, and solves for its top rows up to column
 * `stop`. Each team has a strip of columns, and a share of the panel. */
kernel void lu_rows(global OUT0_T *matrices, global const OUT0_T *panels, int m, int n, int start,
                    int width, int stop)
{
    local T triangle[PACKED(PANEL, 0)], tile[PANEL * PANEL];
    local int pivots[PANEL], sources[2 * PANEL];
    const int strips = (n - 1) / PANEL + 1, strip = get_group_id(0) % strips;
    const long pitch = m + 1 - start, matrix = get_group_id(0) / strips;
    global const T *panel = panels + matrix * width * pitch;
    global T *a = matrices + matrix * (m + 1) * n;
    const int first = strip * PANEL == start ? start + width : strip * PANEL;
    const int columns = min(n - first, strip * PANEL - first + PANEL);
    const bool solves = first > start && first < stop && columns > 0;
    const long share = (pitch - 1) / strips + 1;
    EACH(j, 0, width)
        pivots[j] = (int)real_part(panel[j * pitch + pitch - 1]);
    if (solves)
        triangle_load(triangle, panel, pitch, width, false);
    panel_return(a + (long)start * n + start, n, panel, pitch, width, strip * share,
                 min((strip + 1) * share, pitch));
    barrier(CLK_LOCAL_MEM_FENCE);
    sources_find(sources, pivots, start, width);
    barrier(CLK_LOCAL_MEM_FENCE);
    T raised[CELLS], lowered[CELLS];
    EACH_CELL(i, c, cell) {
        const bool real_cell = i < width && c < columns;
        raised[cell] = real_cell ? a[(long)sources[i] * n + first + c] : of_real(0);
        lowered[cell] = real_cell ? a[(long)sources[width + i] * n + first + c] : of_real(0);
    }
    EACH_CELL(i, c, cell)
        tile[i * PANEL + c] = raised[cell];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    EACH_CELL(i, c, cell)
        if (i < width && c < columns && pivots[i] >= start + width)
            a[(long)pivots[i] * n + first + c] = lowered[cell];
    if (solves)
        tile_substitute(tile, width, triangle, true);
    barrier(CLK_LOCAL_MEM_FENCE);
    tile_store(a + (long)start * n + first, n, width, columns, tile);
}
