/* One panel of a Cholesky factorisation, in the upper triangle. It follows panels.cl. */

/* A team factorises a block on the diagonal. The first place in the row under the matrix gets the
 * order of the first leading minor that is not positive. */
kernel void cholesky_block(global OUT0_T *matrices, int n, int start, int width)
{
    local T tile[PANEL][PANEL];
    local real squares[PANEL];
    global T *a = matrices + get_group_id(0) * (n + 1) * n, *block = a + (long)start * n + start;
    tile_load(tile[0], block, n, width, width);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int j = 0; j < width; j++) {
        EACH(c, j, width) {
            T x = tile[j][c];
#pragma unroll 4
            for (int k = 0; k < j; k++)
                x = less_product(x, conjugate(tile[k][j]), tile[k][c]);
            tile[j][c] = x;
            if (c == j)
                squares[j] = real_part(x);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        const real root = squares[j] > 0 ? sqrt(squares[j]) : 1;
        EACH(c, j, width)
            block[(long)j * n + c] = tile[j][c] = c == j ? of_real(root) : tile[j][c] / root;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    global T *failed_at = a + (long)n * n;
    int failed = 0;
    FOR(j, PANEL)
        failed = failed == 0 && j < width && !(squares[j] > 0) ? start + j + 1 : failed;
    if (MEMBER == 0 && failed > 0 && real_part(*failed_at) == 0)
        *failed_at = of_real(failed);
}

/* Solves for the rows of a whole block, to its right. Each team has a strip of columns. */
kernel void cholesky_rows(global OUT0_T *matrices, int n, int start)
{
    local T triangle[PACKED(PANEL, 0)], tile[PANEL * PANEL];
    const int strips = (n - start - 1) / PANEL;
    const int skipped = PANEL * (1 + get_group_id(0) % strips);
    global T *block = matrices + get_group_id(0) / strips * (n + 1) * n + (long)start * n + start;
    const int columns = min(PANEL, n - start - skipped);
    triangle_load(triangle, block, n, PANEL, true);
    tile_load(tile, block + skipped, n, PANEL, columns);
    barrier(CLK_LOCAL_MEM_FENCE);
    tile_substitute(tile, PANEL, triangle, false);
    barrier(CLK_LOCAL_MEM_FENCE);
    tile_store(block + skipped, n, PANEL, columns, tile);
}
