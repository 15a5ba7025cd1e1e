/* lazuli/toolbox/segmentation.h and restoration.h in the language. */
#include "toolbox/language/bindings.h"

static void call_canny(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_canny(lz_argument_array(call, 0), lz_argument_operand(call, 1),
                             lz_argument_operand(call, 2), lz_argument_real(call, 3),
                             argument_axes(call, 4)));
}

static void call_thin_edges(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_thin_edges(lz_argument_array(call, 0), lz_argument_bool(call, 1),
                                  argument_axes(call, 2)));
}

static void call_binary_propagation(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_binary_propagation(lz_argument_array(call, 0), lz_argument_array(call, 1),
                                          argument_int(call, 2), argument_axes(call, 3)));
}

static void call_threshold_otsu(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_threshold_otsu(lz_argument_array(call, 0), lz_argument_integer(call, 1),
                                      argument_axes(call, 2)));
}

static void call_confidence_connected(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_confidence_connected(lz_argument_array(call, 0), lz_argument_array(call, 1),
                                            lz_argument_integer(call, 2), lz_argument_real(call, 3),
                                            lz_argument_integer(call, 4)));
}

static void call_image_moments(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_image_moments(lz_argument_array(call, 0), argument_int(call, 1),
                                     argument_axes(call, 2)));
}

static void call_anisotropic_diffusion(lz_invocation *call, void *data)
{
    (void)data;
    static const char *const kinds[] = {"exponential", "quadratic", "curvature", NULL};
    lz_diffusion kind = (lz_diffusion)lz_argument_choice(call, 4, kinds);
    lz_return(call,
              lz_anisotropic_diffusion(lz_argument_array(call, 0), lz_argument_integer(call, 1),
                                       lz_argument_real(call, 2), lz_argument_real(call, 3), kind,
                                       argument_axes(call, 5)));
}

static void call_tikhonov(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_tikhonov(lz_argument_array(call, 0), lz_argument_array(call, 1),
                                lz_argument_real(call, 2), argument_axes(call, 3)));
}

static void call_richardson_lucy(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_richardson_lucy(lz_argument_array(call, 0), lz_argument_array(call, 1),
                                       lz_argument_integer(call, 2), argument_axes(call, 3)));
}

static void call_landweber(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_landweber(lz_argument_array(call, 0), lz_argument_array(call, 1),
                                 lz_argument_integer(call, 2), lz_argument_real(call, 3),
                                 argument_axes(call, 4)));
}

const binding analysis_bindings[] = {
    {"canny(x, low, high, sigma=1, axes=None)", .function = call_canny},
    {"thin_edges(x, manhattan=False, axes=None)", .function = call_thin_edges},
    {"binary_propagation(seeds, mask, connectivity=4, axes=None)",
     .function = call_binary_propagation},
    {"threshold_otsu(x, bins=256, axes=None)", .function = call_threshold_otsu},
    {"confidence_connected(x, seeds, radius=1, multiplier=2.5, iterations=4)",
     .function = call_confidence_connected},
    {"image_moments(x, order=1, axes=None)", .function = call_image_moments},
    {"anisotropic_diffusion(x, iterations, conductance=1, step=0.125, kind='exponential', "
     "axes=None)",
     .function = call_anisotropic_diffusion},
    {"tikhonov(x, psf, damping, axes=None)", .function = call_tikhonov},
    {"richardson_lucy(x, psf, iterations, axes=None)", .function = call_richardson_lucy},
    {"landweber(x, psf, iterations, step=1, axes=None)", .function = call_landweber},
    {0}};
