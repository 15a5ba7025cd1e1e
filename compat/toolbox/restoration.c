/* Diffusion and deconvolution. */
#include "compat/toolbox/images.h"

#include <math.h>

static bool iterations_check(frame *f, unsigned iterations)
{
    return frame_require(f, iterations > 0, AF_ERR_ARG, "the iterations must be positive");
}

af_err af_anisotropic_diffusion(af_array *out, af_array in, float timestep, float conductance,
                                unsigned iterations, af_flux_function fftype,
                                af_diffusion_eq diffusion_kind)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = floats_of(array_in(&f, in));
    if (!check_least_rank(&f, x, 2, AF_ERR_SIZE) || !iterations_check(&f, iterations) ||
        !frame_require(&f, (unsigned)fftype <= AF_FLUX_EXPONENTIAL, AF_ERR_ARG,
                       "%d is not an af_flux_function", (int)fftype) ||
        !frame_require(&f, (unsigned)diffusion_kind <= AF_DIFFUSION_MCDE, AF_ERR_ARG,
                       "%d is not an af_diffusion_eq", (int)diffusion_kind))
        return frame_finish(&f);
    lz_diffusion kind = diffusion_kind == AF_DIFFUSION_MCDE ? LZ_DIFFUSE_CURVATURE
                        : fftype == AF_FLUX_QUADRATIC       ? LZ_DIFFUSE_QUADRATIC
                                                            : LZ_DIFFUSE_EXPONENTIAL;
    return frame_return(
        &f, out,
        lz_anisotropic_diffusion(x, iterations, fabsf(conductance), timestep, kind, PLANE));
}

static lz_array plane_in(frame *f, af_array handle)
{
    lz_array x = floats_of(array_in(f, handle));
    dimensions dims = dimensions_of(x);
    (void)frame_require(f, dimensions_rank(dims) == 2, AF_ERR_SIZE,
                        "the array, %s, must have 2 dimensions", dimensions_spell(dims).text);
    return array_with_rank(f, x, 2);
}

af_err af_iterative_deconv(af_array *out, af_array in, af_array ker, unsigned iterations,
                           float relax_factor, af_iterative_deconv_algo algo)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = plane_in(&f, in), psf = plane_in(&f, ker);
    if (!iterations_check(&f, iterations) ||
        !frame_require(&f, relax_factor > 0 && isfinite(relax_factor), AF_ERR_ARG,
                       "relax_factor must be positive and finite") ||
        !frame_require(&f, (unsigned)algo <= AF_ITERATIVE_DECONV_RICHARDSONLUCY, AF_ERR_ARG,
                       "%d is not an af_iterative_deconv_algo", (int)algo))
        return frame_finish(&f);
    return frame_return(&f, out,
                        algo == AF_ITERATIVE_DECONV_RICHARDSONLUCY
                            ? lz_richardson_lucy(x, psf, iterations)
                            : lz_landweber(x, psf, iterations, relax_factor));
}

af_err af_inverse_deconv(af_array *out, af_array in, af_array psf, float gamma,
                         af_inverse_deconv_algo algo)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = plane_in(&f, in), spread = plane_in(&f, psf);
    (void)frame_require(&f, (unsigned)algo <= AF_INVERSE_DECONV_TIKHONOV, AF_ERR_ARG,
                        "%d is not an af_inverse_deconv_algo", (int)algo);
    return frame_return(&f, out, lz_tikhonov(x, spread, gamma));
}
