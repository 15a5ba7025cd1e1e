/* What the kernels of blocked.c share. A team is a work-group, and on a CPU has one work-item. */
typedef OUT0_T T;

#define PANEL 32 /* also in blocked.c */
#define TEAM LZ_GROUP_0
#define MEMBER ((int)get_local_id(0))
#define EACH(i, start, stop) for (int i = (start) + MEMBER; i < (stop); i += TEAM)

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

/* Smith's method, which squares nothing and so does not overflow early. Equal rows must cancel. */
static inline T quotient(T a, T b)
{
    if (fabs(b.s0) < fabs(b.s1)) {
        a = (T)(a.s1, -a.s0);
        b = (T)(b.s1, -b.s0);
    }
    const real ratio = b.s1 / b.s0;
    return all(a == b) ? of_real(1) : (a + ratio * (T)(a.s1, -a.s0)) / (b.s0 + ratio * b.s1);
}
#endif

/* ---- A panel's rows, to its right ---- */

#define SHARE (TEAM < PANEL ? PANEL / TEAM : 1)
#define PACKED(i, j) ((i) * ((i) + 1) / 2 + (j)) /* in a lower triangle */

/* Solves for a strip of up to PANEL columns, in place. Each member reads only its own columns of
 * the tile. PoCL loses the kernel's local arrays in a helper that is left out of line. */
__attribute__((always_inline)) static inline void
strip_substitute(global T *strip, long pitch, int rows, int columns, local const T *triangle,
                 bool unit, local T *tile)
{
    const int own = MEMBER * SHARE;
    for (int i = 0; i < rows; i++)
        for (int c = own; c < own + SHARE; c++)
            tile[i * PANEL + c] = c < columns ? strip[i * pitch + c] : of_real(0);
    for (int i = 0; i < rows; i++) {
        T x[SHARE];
        for (int r = 0; r < SHARE; r++)
            x[r] = tile[i * PANEL + own + r];
#pragma unroll 4
        for (int k = 0; k < i; k++)
            for (int r = 0; r < SHARE; r++)
                x[r] = less_product(x[r], triangle[PACKED(i, k)], tile[k * PANEL + own + r]);
        const real diagonal = unit ? 1 : real_part(triangle[PACKED(i, i)]);
        for (int r = 0; r < SHARE; r++)
            tile[i * PANEL + own + r] = unit ? x[r] : x[r] / diagonal;
        for (int c = own; c < min(own + SHARE, columns); c++)
            strip[i * pitch + c] = tile[i * PANEL + c];
    }
}
