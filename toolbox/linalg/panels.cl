/* What the kernels of blocked.c share. A team is a work-group, and on a CPU has one work-item. */
typedef OUT0_T T;

#define PANEL 32 /* also in blocked.c */
#define TEAM LZ_GROUP_0
#define MEMBER ((int)get_local_id(0))
#define EACH(i, start, stop) for (int i = (start) + MEMBER; i < (stop); i += TEAM)

/* A GPU keeps an array in registers only if the loops over it are unrolled. */
#if LZ_GPU_FORM
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED
#endif
#define FOR(i, count) UNROLLED for (int i = 0; i < (count); i++)

/* PoCL loses a kernel's local arrays in a helper that is left out of line. */
#define HELPER __attribute__((always_inline)) static inline

/* ---- Numbers ---- */

#if OUT0_KIND != 4
typedef T real;
#define of_real(x) ((T)(x))
#define real_part(x) (x)
#define conjugate(x) (x)
#define magnitude(x) fabs(x)
#define less_product(x, a, b) fma(-(a), b, x)
#define quotient(a, b) ((a) / (b))
#else
#if OUT0_BYTES == 8
typedef float real;
#else
typedef double real;
#endif
#define of_real(x) ((T)((real)(x), (real)0))
#define real_part(z) ((z).s0)
#define conjugate(z) ((z) * (T)(1, -1))
#define magnitude(z) (fabs((z).s0) + fabs((z).s1)) /* as LAPACK chooses pivots */

static inline T less_product(T x, T a, T b)
{
    return fma((T)(a.s1, -a.s1), b.s10, fma(-a.s00, b, x));
}

/* Smith's method, which squares nothing and so does not overflow early. */
static inline T quotient(T a, T b)
{
    if (fabs(b.s0) < fabs(b.s1)) {
        a = (T)(a.s1, -a.s0);
        b = (T)(b.s1, -b.s0);
    }
    const real ratio = b.s1 / b.s0;
    return (a + ratio * (T)(a.s1, -a.s0)) / (b.s0 + ratio * b.s1);
}
#endif

/* A divisor for many quotients, which then have no branch and overlap. A tiny one is scaled, so that
 * its reciprocal is finite. */
typedef struct divisor {
    T scaled, reciprocal;
    real scale;
} divisor;

static inline void divisor_set(divisor *by, T value)
{
    by->scale = magnitude(value) < 0x1p-60f ? 0x1p60f : 1;
    by->scaled = value * by->scale;
    by->reciprocal = quotient(of_real(1), by->scaled);
}

/* A step of Newton's method undoes the reciprocal's rounding, so that equal real rows cancel. */
static inline T divide(T a, const divisor *by)
{
    a *= by->scale;
    const T first = less_product(of_real(0), -a, by->reciprocal);
    return less_product(first, -less_product(a, first, by->scaled), by->reciprocal);
}

/* ---- Tiles of PANEL by PANEL ---- */

#define ACROSS (TEAM < PANEL ? PANEL / TEAM : 1) /* neighbours in a row that a member has */
#define DOWN (TEAM > PANEL ? TEAM / PANEL : 1)   /* rows that the team takes at once */
#define CELLS (PANEL * PANEL / TEAM)

/* The member's cells, each with its row, its column and a number below CELLS. */
#define EACH_CELL(i, c, cell)                                                                  \
    UNROLLED for (int p = 0, i = MEMBER / PANEL; p < PANEL / DOWN; p++, i += DOWN)             \
        for (int s = 0, c = MEMBER % PANEL, cell = p * ACROSS; s < ACROSS; s++, c++, cell++)

#define PACKED(i, j) ((i) * ((i) + 1) / 2 + (j)) /* in a lower triangle */

/* From the transpose of one in global memory. */
HELPER void triangle_load(local T *triangle, global const T *from, long pitch, int rows, bool adjoint)
{
    T loaded[CELLS];
    EACH_CELL(k, i, cell)
        loaded[cell] = k <= i && i < rows ? from[k * pitch + i] : of_real(0);
    EACH_CELL(k, i, cell)
        if (k <= i)
            triangle[PACKED(i, k)] = adjoint ? conjugate(loaded[cell]) : loaded[cell];
}

HELPER void tile_load(local T *tile, global const T *from, long pitch, int rows, int columns)
{
    T loaded[CELLS];
    EACH_CELL(i, c, cell)
        loaded[cell] = i < rows && c < columns ? from[i * pitch + c] : of_real(0);
    EACH_CELL(i, c, cell)
        tile[i * PANEL + c] = loaded[cell];
}

HELPER void tile_store(global T *to, long pitch, int rows, int columns, local const T *tile)
{
    EACH_CELL(i, c, cell)
        if (i < rows && c < columns)
            to[i * pitch + c] = tile[i * PANEL + c];
}

/* Solves for the tile's columns in place. The triangle's diagonal is real, or with `unit` ones. */
HELPER void tile_substitute(local T *tile, int rows, local const T *triangle, bool unit)
{
    local T *own = tile + MEMBER * ACROSS;
    for (int i = 0; i < rows && MEMBER < PANEL; i++) {
        T x[ACROSS];
        FOR(s, ACROSS)
            x[s] = own[i * PANEL + s];
#pragma unroll 4
        for (int k = 0; k < i; k++)
            FOR(s, ACROSS)
                x[s] = less_product(x[s], triangle[PACKED(i, k)], own[k * PANEL + s]);
        FOR(s, ACROSS)
            own[i * PANEL + s] = unit ? x[s] : x[s] / real_part(triangle[PACKED(i, i)]);
    }
}
