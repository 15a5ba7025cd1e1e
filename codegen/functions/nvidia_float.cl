/* Stand-ins for built-ins on float, on NVIDIA's GPUs: see codegen/spell_template.h.
 *
 * The driver's own branch on the size of each element, which keeps an item's elements from
 * overlapping. That shows where few items run at once, as in the epilogue of a matrix product. */

/* The polynomial is a minimax fit below 9/16, where 1 - 2 / (exp(2x) + 1) would cancel. */
static INLINE ELEMENT lz_tanh_ELEMENT(ELEMENT x)
{
    ELEMENT size = fabs(x), square = x * x, power, share;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(size * 0x1.715476p1));
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(share) : "f"(power + 1.0));
    ELEMENT p = fma(fma(0x1.09f5c6p-6, square, -0x1.ae9d0ap-5), square, 0x1.10c656p-3);
    ELEMENT small = fma(fma(p, square, -0x1.555422p-2) * square, size, size);
    return copysign(size < 0.5625 ? small : fma(share, -2.0, 1.0), x);
}
