/* One panel of an LU factorisation with partial pivoting. It follows panels.cl. */

typedef struct candidate {
    real size;
    int row;
} candidate;

/* Of equals the first row wins, and NaN never does. */
static inline void candidate_offer(candidate *best, real size, int row)
{
    const bool wins = size > best->size || (size == best->size && row < best->row);
    best->size = wins ? size : best->size;
    best->row = wins ? row : best->row;
}

/* Under a pivot of zero there are only zeros, which stay. */
static inline T divisor_of(T pivot)
{
    return magnitude(pivot) == 0 ? of_real(1) : pivot;
}

/* From row j down, this divides column j - 1 by its pivot and brings column j up to date. `u` is
 * column j of the upper factor. Each of the member's rows is offered as the pivot. */
#if LZ_GPU_FORM
#define ROWS (TEAM > 32 ? 4 : 1) /* at a time, so that their loads overlap */

__attribute__((always_inline)) static inline void
column_update(global T *a, long pitch, int height, int j, local const T *u, T pivot,
              candidate *best)
{
    global T *column = a + j * pitch, *before = a + max(j - 1, 0) * pitch;
    for (int first = j + MEMBER; first < height; first += ROWS * TEAM) {
        T x[ROWS], last[ROWS];
#define EACH_ROW \
    _Pragma("unroll") for (int r = 0, i = first; r < ROWS; r++, i += TEAM)
        EACH_ROW {
            x[r] = i < height ? column[i] : of_real(0);
            last[r] = i < height ? before[i] : of_real(0);
        }
#pragma unroll 4
        for (int k = 0; k < j - 1; k++)
            EACH_ROW
                x[r] = less_product(x[r], i < height ? a[k * pitch + i] : of_real(0), u[k]);
        EACH_ROW {
            if (i >= height)
                continue;
            if (j > 0) {
                before[i] = last[r] = quotient(last[r], pivot);
                column[i] = x[r] = less_product(x[r], last[r], u[j - 1]);
            }
            candidate_offer(best, magnitude(x[r]), i);
        }
    }
}
#else
__attribute__((always_inline)) static inline void
column_update(global T *a, long pitch, int height, int j, local const T *u, T pivot,
              candidate *best)
{
    global T *column = a + j * pitch;
    for (int i = j; j > 0 && i < height; i++)
        column[i - pitch] = quotient(column[i - pitch], pivot);
    for (int k = 0; k < j; k++) {
        const T factor = u[k];
        for (int i = j; i < height; i++)
            column[i] = less_product(column[i], a[k * pitch + i], factor);
    }
    for (int i = j; i < height; i++)
        if (magnitude(column[i]) > best->size)
            candidate_offer(best, magnitude(column[i]), i);
}
#endif

#define FAN (TEAM > 32 ? 16 : TEAM > 1 ? 4 : 1)

/* Leaves the team's best with the members that have a column. */
__attribute__((always_inline)) static inline void pivot_agree(candidate *best,
                                                              local candidate *votes)
{
    votes[MEMBER] = *best;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (MEMBER < FAN) {
        for (int k = 1; k < TEAM / FAN; k++)
            candidate_offer(best, votes[MEMBER + k * FAN].size, votes[MEMBER + k * FAN].row);
        votes[MEMBER] = *best;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (MEMBER < PANEL)
        for (int k = 0; k < FAN; k++)
            candidate_offer(best, votes[k].size, votes[k].row);
}

/* A team factorises a panel, by Crout's method, which writes each element once. The panel is stored
 * by columns, and under each is a place for the row of its pivot, counted from `start`. */
kernel void lu_panel(global OUT0_T *panels, int height, int width, int start)
{
    local T upper[PANEL][PANEL + 1], row[PANEL]; /* `upper` is by columns too */
    local candidate votes[TEAM];
    const long pitch = height + 1;
    global T *a = panels + get_group_id(0) * width * pitch;
    T pivot = of_real(1);
    for (int j = 0; j < width; j++) {
        candidate best = {-1, j};
        column_update(a, pitch, height, j, upper[j], pivot, &best);
        pivot_agree(&best, votes);
        EACH(c, 0, width) {
            const T raised = a[c * pitch + best.row], lowered = a[c * pitch + j];
            row[c] = raised;
            a[c * pitch + best.row] = lowered;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH(c, 0, width) {
            T x = row[c];
#pragma unroll 4
            for (int k = 0; k < (c > j ? j : 0); k++)
                x = less_product(x, row[k], upper[c][k]);
            a[c * pitch + j] = upper[c][j] = x;
        }
        if (MEMBER == 0)
            a[j * pitch + height] = of_real(start + best.row);
        pivot = divisor_of(row[j]);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    EACH(i, width, height)
        a[(width - 1) * pitch + i] = quotient(a[(width - 1) * pitch + i], pivot);
}

/* Puts a factorised panel back, exchanges rows outside it, and solves for its rows up to column
 * `stop`. Each team has a strip of columns, and a share of the panel. */
kernel void lu_rows(global OUT0_T *matrices, global const OUT0_T *panels, int m, int n, int start,
                    int width, int stop)
{
    local T triangle[PACKED(PANEL, 0)], tile[PANEL * PANEL];
    local int pivots[PANEL];
    const int strips = (n - 1) / PANEL + 1, strip = get_group_id(0) % strips;
    const long pitch = m + 1 - start, matrix = get_group_id(0) / strips;
    global const T *panel = panels + matrix * width * pitch;
    global T *a = matrices + matrix * (m + 1) * n;
    const int first = strip * PANEL == start ? start + width : strip * PANEL;
    const int columns = min(n - first, (strip + 1) * PANEL - first);
    const bool solves = first > start && first < stop && columns > 0;
    EACH(c, 0, width) {
        pivots[c] = (int)real_part(panel[c * pitch + pitch - 1]);
        for (int i = c; solves && i < width; i++)
            triangle[PACKED(i, c)] = panel[c * pitch + i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const int share = (pitch - 1) / strips + 1;
    for (long i = (long)strip * share; i < min((long)(strip + 1) * share, pitch); i++)
        EACH(c, 0, width)
            a[(start + i) * n + start + c] = panel[c * pitch + i];
    for (int j = 0; j < width; j++) {
        global T *high = a + (long)(start + j) * n + first, *low = a + (long)pivots[j] * n + first;
        EACH(c, 0, high == low ? 0 : columns) {
            const T raised = low[c];
            low[c] = high[c];
            high[c] = raised;
        }
    }
    if (solves)
        strip_substitute(a + (long)start * n + first, n, width, columns, triangle, true, tile);
}
