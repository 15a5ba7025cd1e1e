/* Substitution with one block on the diagonal of a triangular matrix. It follows panels.cl. */

#define SIDES (LZ_GPU_FORM ? 8 : 256 / OUT0_BYTES) /* columns for one team: also in blocked.c */
#define MOST_ROWS 256
#define RUN (OUT0_BYTES > 8 ? 4 : 8)
#define RUN_ROW(d) (MEMBER / RUN + (d) * (TEAM / RUN))

/* The member's share of RUN columns from `first` on, below the diagonal. */
HELPER void run_load(T *share, global const T *corner, long n, int step, int rows, int first)
{
    const int j = first + MEMBER % RUN;
    FOR(d, RUN)
        share[d] = RUN_ROW(d) > j && RUN_ROW(d) < rows ? corner[step * (RUN_ROW(d) * n + j)] : of_real(0);
}

/* The rows of x from `start` on are solved for in place. `stride` is 0 if one matrix serves the
 * whole stack. An upper triangle is a lower one that is walked from its last element. */
kernel void substitute(global OUT0_T *solutions, global const OUT0_T *matrices, long stride, int n,
                       long sides, int start, int rows, int upper, int unit)
{
    const long strips = (sides - 1) / SIDES + 1, matrix = get_group_id(0) / strips;
    const long skipped = get_group_id(0) % strips * SIDES, first = upper ? start + rows - 1 : start;
    const int columns = min((long)SIDES, sides - skipped), step = upper ? -1 : 1;
    global const T *corner = matrices + matrix * stride + first * n + first;
    global T *top = solutions + (matrix * n + first) * sides + skipped;
#if LZ_GPU_FORM
    /* Each member has a row. The team loads the factors together, along the rows and a run of
     * columns ahead of their turns. */
    local T solved[2][SIDES], staged[TEAM][RUN + 1];
    const int i = MEMBER < rows ? MEMBER : -1;
    global T *own = top + step * max(i, 0) * sides;
    T x[SIDES], factors[RUN], next[RUN];
    FOR(c, SIDES)
        x[c] = i >= 0 && c < columns ? own[c] : of_real(0);
    run_load(next, corner, n, step, rows, 0);
    divisor diagonal;
    divisor_set(&diagonal, unit || i < 0 ? of_real(1) : corner[step * i * (n + 1L)]);
    for (int j = 0; j < rows; j += RUN) {
        FOR(d, RUN)
            staged[RUN_ROW(d)][MEMBER % RUN] = next[d];
        run_load(next, corner, n, step, rows, j + RUN);
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR(d, RUN)
            factors[d] = staged[MEMBER][d];
        FOR(d, RUN) {
            if (i == j + d)
                FOR(c, SIDES)
                    solved[d % 2][c] = x[c] = unit ? x[c] : divide(x[c], &diagonal);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (i > j + d)
                FOR(c, SIDES)
                    x[c] = less_product(x[c], factors[d], solved[d % 2][c]);
        }
    }
    FOR(c, SIDES)
        if (i >= 0 && c < columns)
            own[c] = x[c];
#else
    /* A strip is packed, so that a row of it stays in registers. A lone column needs no padding. */
    T solved[MOST_ROWS][SIDES];
    for (long i = 0; i < rows; i++) {
        global const T *row = corner + step * i * n;
        global T *own = top + step * i * sides;
        T x[SIDES];
        if (columns == 1) {
            T lone = *own;
            for (long j = 0; j < i; j++)
                lone = less_product(lone, row[step * j], solved[j][0]);
            *own = solved[i][0] = unit ? lone : quotient(lone, row[step * i]);
            continue;
        }
        for (int c = 0; c < SIDES; c++)
            x[c] = c < columns ? own[c] : of_real(0);
        for (long j = 0; j < i; j++)
            for (int c = 0; c < SIDES; c++)
                x[c] = less_product(x[c], row[step * j], solved[j][c]);
        for (int c = 0; c < SIDES; c++)
            solved[i][c] = unit ? x[c] : quotient(x[c], row[step * i]);
        for (int c = 0; c < columns; c++)
            own[c] = solved[i][c];
    }
#endif
}
