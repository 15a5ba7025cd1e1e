/* Taking noise and blur out of images.
 *
 *     lz_array calm = lz_anisotropic_diffusion(gray, 10);
 *     lz_array sharp = lz_richardson_lucy(blurred, psf, 30);
 *
 * They take real numbers, and give x's floating type. Iterations are a loop in the graph. */
#ifndef LAZULI_TOOLBOX_RESTORATION_H
#define LAZULI_TOOLBOX_RESTORATION_H

#include "defaults.h"

LZ_BEGIN_DECLARATIONS_

/* What flows between two pixels, where s is the squared gradient there over
 * 2 * conductance ** 2 * the mean squared gradient of all of x. */
typedef enum lz_diffusion {
    LZ_DIFFUSE_EXPONENTIAL = 0, /* Perona and Malik's: their difference times exp(-s) */
    LZ_DIFFUSE_QUADRATIC = 1,   /* their difference over 1 + s */
    LZ_DIFFUSE_CURVATURE = 2    /* Whitaker and Xue's modified curvature diffusion, with exp(-s) */
} lz_diffusion;

/* lz_anisotropic_diffusion(x, iterations [, conductance [, step [, kind [, axes]]]]) smooths two
 * axes, and less across steep edges. The defaults are 1, 0.125 and LZ_DIFFUSE_EXPONENTIAL. A step
 * above 0.25 is unstable. */
LZ_API lz_array lz_anisotropic_diffusion_at(lz_site site, lz_array x, int64_t iterations,
                                            double conductance, double step, lz_diffusion kind,
                                            lz_axes axes);
#define lz_anisotropic_diffusion(...)                                                          \
    LZ_DEFAULTS_(LZ_DIFFUSION_,                                                                \
                 (LZ_NEEDED_, LZ_NEEDED_, 1, 0.125, LZ_DIFFUSE_EXPONENTIAL, LZ_FIRST_AXES, 0), \
                 __VA_ARGS__)

/* ---- Deconvolution ----
 *
 * x is taken to be an image convolved with `psf`, the point spread function, which has two axes,
 * should sum to 1, and has its centre at element size / 2. Past its edges x repeats its outermost
 * pixels. */

/* lz_tikhonov(x, psf, damping [, axes]) multiplies x's spectrum by conj(P) / (abs(P) ** 2 +
 * damping), where P is that of the psf. */
LZ_API lz_array lz_tikhonov_at(lz_site site, lz_array x, lz_array psf, double damping,
                               lz_axes axes);
#define lz_tikhonov(...) LZ_DECONVOLVE_WITH_(lz_tikhonov_at, __VA_ARGS__)

/* lz_richardson_lucy(x, psf, iterations [, axes]) starts from x, which should not be negative. */
LZ_API lz_array lz_richardson_lucy_at(lz_site site, lz_array x, lz_array psf, int64_t iterations,
                                      lz_axes axes);
#define lz_richardson_lucy(...) LZ_DECONVOLVE_WITH_(lz_richardson_lucy_at, __VA_ARGS__)

/* lz_landweber(x, psf, iterations [, step [, axes]]) descends the squared error from x, by default
 * in steps of 1. */
LZ_API lz_array lz_landweber_at(lz_site site, lz_array x, lz_array psf, int64_t iterations,
                                double step, lz_axes axes);
#define lz_landweber(...)                                                                  \
    LZ_DEFAULTS_(LZ_LANDWEBER_, (LZ_NEEDED_, LZ_NEEDED_, LZ_NEEDED_, 1, LZ_FIRST_AXES, 0), \
                 __VA_ARGS__)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_DIFFUSION_(x, iterations, conductance, step, kind, axes, spare) \
    lz_anisotropic_diffusion_at(LZ_HERE, x, iterations, conductance, step, kind, LZ_AS_AXES_(axes))
#define LZ_DECONVOLVE_WITH_(f, ...)                                                      \
    LZ_DEFAULTS_(LZ_DECONVOLVE_, (LZ_NEEDED_, LZ_NEEDED_, LZ_NEEDED_, LZ_FIRST_AXES, f), \
                 __VA_ARGS__)
#define LZ_DECONVOLVE_(x, psf, amount, axes, f) f(LZ_HERE, x, psf, amount, LZ_AS_AXES_(axes))
#define LZ_LANDWEBER_(x, psf, iterations, step, axes, spare) \
    lz_landweber_at(LZ_HERE, x, psf, iterations, step, LZ_AS_AXES_(axes))

#endif
