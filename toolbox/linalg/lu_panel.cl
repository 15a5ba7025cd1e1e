/* One panel of an LU factorisation with partial pivoting, by one team. It follows panels.cl.
 *
 * The panel is stored by columns, and under each is a place for the row of its pivot, counted from
 * `start`. */

/* Under a pivot of zero there are only zeros, which stay. */
static inline void pivot_set(divisor *by, T pivot)
{
    divisor_set(by, magnitude(pivot) == 0 ? of_real(1) : pivot);
}

/* ---- Panels of any height ---- */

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

/* From row j down, this divides column j - 1 by its pivot and brings column j up to date. `u` is
 * column j of the upper factor. Each of the member's rows is offered as the next pivot. */
#if LZ_GPU_FORM
#define ROWS 8 /* by TERMS columns: loads that are in flight together */
#define TERMS (OUT0_BYTES > 8 ? 2 : 4)

HELPER void column_update(global T *a, long pitch, int height, int j, local const T *u,
                          const divisor *pivot, candidate *best)
{
    for (int first = j + MEMBER; first < height; first += ROWS * TEAM) {
#define LOAD(c, r, wanted) \
    ((wanted) && first + (r) * TEAM < height ? a[(c) * pitch + first + (r) * TEAM] : of_real(0))
        T x[ROWS], last[ROWS], l[TERMS][ROWS];
        FOR(r, ROWS) {
            x[r] = LOAD(j, r, true);
            last[r] = LOAD(j - 1, r, j > 0);
        }
        for (int k = 0; k < j - 1; k += TERMS) {
            FOR(d, TERMS) FOR(r, ROWS)
                l[d][r] = LOAD(k + d, r, k + d < j - 1);
            FOR(d, TERMS) FOR(r, ROWS)
                x[r] = less_product(x[r], l[d][r], u[min(k + d, j - 1)]);
        }
        FOR(r, ROWS) {
            const int i = first + r * TEAM;
            if (j > 0 && i < height) {
                a[(j - 1) * pitch + i] = last[r] = divide(last[r], pivot);
                a[j * pitch + i] = x[r] = less_product(x[r], last[r], u[j - 1]);
            }
            candidate_offer(best, i < height ? magnitude(x[r]) : -2, i);
        }
    }
}
#else
HELPER void column_update(global T *a, long pitch, int height, int j, local const T *u,
                          const divisor *pivot, candidate *best)
{
    global T *column = a + j * pitch;
    for (int i = j; j > 0 && i < height; i++)
        column[i - pitch] = divide(column[i - pitch], pivot);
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

#define FAN (TEAM > 32 ? 16 : TEAM > 1 ? 8 : 1)

/* Leaves the team's best with the members that have a column. */
HELPER void pivot_agree(candidate *best, local candidate *votes)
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

/* By Crout's method, which writes each element once. `upper` is by columns too. */
HELPER void panel_stream(global T *a, int height, int width, int start, local T (*upper)[PANEL + 1],
                         local T *row, local candidate *votes)
{
    const long pitch = height + 1;
    divisor pivot;
    for (int j = 0; j < width; j++) {
        candidate best = {-1, j};
        column_update(a, pitch, height, j, upper[j], &pivot, &best);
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
        pivot_set(&pivot, row[j]);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    EACH(i, width, height)
        a[(width - 1) * pitch + i] = divide(a[(width - 1) * pitch + i], &pivot);
}

#define PANEL_OF(panels) ((panels) + get_group_id(0) * width * (height + 1L))

#define STREAM(panels)                         \
    local T upper[PANEL][PANEL + 1], row[PANEL]; \
    local candidate votes[TEAM];               \
    panel_stream(PANEL_OF(panels), height, width, start, upper, row, votes)

kernel void lu_tall_panel(global OUT0_T *panels, int height, int width, int start)
{
    STREAM(panels);
}

/* ---- Panels that a GPU's registers hold ----
 *
 * The team holds a slab of columns at a time. A member has HELD rows of it, TEAM apart, and so the
 * rows that become pivots are each some member's first. Those and the rows past the end are zeros. */

#if LZ_GPU_FORM
#define SLAB ((HELD > 4 ? 8 : 16) / (OUT0_BYTES > 8 ? 2 : 1))
#define EACH_HELD(r, i) UNROLLED for (int r = 0, i = MEMBER; r < HELD; r++, i += TEAM)

typedef struct meeting {
    T raised[2][SLAB], lowered[SLAB];
    real sizes[TEAM];
    int pivots[PANEL];
} meeting;

/* Zeros for the rows before `first`. */
HELPER void column_load(T *held, global const T *column, int first, int height)
{
    EACH_HELD(r, i)
        held[r] = i >= first && i < height ? column[i] : of_real(0);
}

/* Loads the slab from column `first` on, and repeats on it the eliminations so far. */
HELPER void slab_begin(T (*x)[HELD], global T *a, int height, int width, int first,
                       local meeting *met)
{
    const int pitch = height + 1;
    T l[HELD], next[HELD];
    FOR(c, SLAB)
        column_load(x[c], a + (first + c) * pitch, 0, first + c < width ? height : 0);
    column_load(next, a, 1, first > 0 ? height : 0);
    for (int k = 0; k < first; k++) {
        FOR(r, HELD)
            l[r] = next[r];
        column_load(next, a + (k + 1) * pitch, k + 2, k + 1 < first ? height : 0);
        if (MEMBER == k)
            FOR(c, SLAB) {
                met->raised[k % 2][c] = x[c][0];
                if (first + c < width)
                    a[(first + c) * pitch + k] = x[c][0];
                x[c][0] = of_real(0);
            }
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR(c, SLAB) FOR(r, HELD)
            x[c][r] = less_product(x[c][r], l[r], met->raised[k % 2][c]);
    }
}

/* Pair by pair, so that no comparison waits long for another. The terms are a circular queue, and
 * their count is a power of two. */
#define GREATEST(result, count, k, term)                 \
    do {                                                 \
        real terms[count];                               \
        FOR(k, count)                                    \
            terms[k] = term;                             \
        FOR(k, (count) - 1)                              \
            terms[k] = fmax(terms[2 * k % (count)], terms[(2 * k + 1) % (count)]); \
        result = terms[(count) > 1 ? (count) - 2 : 0];   \
    } while (0)

/* The first row from j on with the greatest element, or j if there is only NaN. */
HELPER int pivot_find(const T *column, int height, int j, local meeting *met)
{
    real greatest;
    GREATEST(greatest, HELD, r, magnitude(column[r]));
    met->sizes[MEMBER] = greatest;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (MEMBER < FAN)
        GREATEST(met->sizes[MEMBER], TEAM / FAN, k, met->sizes[k * FAN + MEMBER]);
    barrier(CLK_LOCAL_MEM_FENCE);
    GREATEST(greatest, FAN, k, met->sizes[k]);
    int row = height;
    EACH_HELD(r, i)
        row = magnitude(column[r]) == greatest && i >= j ? min(row, i) : row;
    if (row < height)
        atomic_min(&met->pivots[j], row);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return met->pivots[j] < height ? met->pivots[j] : j;
}

/* Leaves the pivot's row in the meeting, and row j in its place. */
HELPER void rows_exchange(T (*x)[HELD], int j, int chosen, local meeting *met)
{
    if (MEMBER == chosen % TEAM)
        EACH_HELD(r, i)
            if (i == chosen)
                FOR(c, SLAB)
                    met->raised[0][c] = x[c][r];
    if (MEMBER == j)
        FOR(c, SLAB) {
            met->lowered[c] = x[c][0];
            x[c][0] = of_real(0);
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (MEMBER == chosen % TEAM && chosen != j)
        EACH_HELD(r, i)
            if (i == chosen)
                FOR(c, SLAB)
                    x[c][r] = met->lowered[c];
}

/* The slab's columns move down by one, so that the next is always the first. */
HELPER void column_eliminate(T (*x)[HELD], global T *column, int height, int j,
                             local const meeting *met)
{
    divisor pivot;
    pivot_set(&pivot, met->raised[0][0]);
    EACH_HELD(r, i) {
        const T l = divide(x[0][r], &pivot);
        if (i > j && i < height)
            column[i] = l;
        FOR(c, SLAB - 1)
            x[c][r] = less_product(x[c + 1][r], l, met->raised[0][c + 1]);
    }
}

HELPER void panel_hold(global T *a, int height, int width, int start, local meeting *met)
{
    const int pitch = height + 1;
    global T *own = a + min(MEMBER, width - 1) * pitch;
    EACH(j, 0, PANEL)
        met->pivots[j] = height;
    for (int first = 0; first < width; first += SLAB) {
        T x[SLAB][HELD];
        slab_begin(x, a, height, width, first, met);
        for (int j = first; j < min(first + SLAB, width); j++) {
            const int chosen = pivot_find(x[0], height, j, met);
            /* The first members each exchange the rows of a column that is not held. Their loads
             * have the elimination's time to arrive. */
            const bool stored = MEMBER < j || (MEMBER >= first + SLAB && MEMBER < width);
            const T raised = stored ? own[chosen] : of_real(0);
            const T lowered = stored ? own[j] : of_real(0);
            rows_exchange(x, j, chosen, met);
            column_eliminate(x, a + j * pitch, height, j, met);
            if (stored)
                own[chosen] = lowered;
            if (MEMBER < width)
                own[j] = stored ? raised : met->raised[0][MEMBER - j];
            if (MEMBER == j)
                own[height] = of_real(start + chosen);
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
}
#endif

/* For up to HELD * TEAM rows. blocked.c defines HELD. */
kernel void lu_panel(global OUT0_T *panels, int height, int width, int start)
{
#if LZ_GPU_FORM
    local meeting met;
    panel_hold(PANEL_OF(panels), height, width, start, &met);
#else
    STREAM(panels);
#endif
}
