/* lazuli/toolbox/sampling.h in the language. */
#include "toolbox/language/bindings.h"

static lz_interpolation argument_method(lz_invocation *call, int argument)
{
    static const char *const methods[] = {"linear", "nearest",     "previous", "cosine",
                                          "cubic",  "sharp_cubic", NULL};
    return (lz_interpolation)lz_argument_choice(call, argument, methods);
}

/* Most signatures end alike, after three parameters of their own. */
#define SAMPLING "method='linear', border='constant', fill=0, axes=None)"
#define SAMPLING_OF(call)                                                             \
    argument_method(call, 3), argument_border(call, 4), lz_argument_operand(call, 5), \
        argument_axes(call, 6)

static void call_interpolate(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_interpolate(lz_argument_array(call, 0), lz_argument_array(call, 1),
                                   argument_method(call, 2), argument_border(call, 3),
                                   lz_argument_operand(call, 4), argument_int(call, 5)));
}

static void call_interpolate2(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_interpolate2(lz_argument_array(call, 0), lz_argument_array(call, 1),
                                    lz_argument_array(call, 2), SAMPLING_OF(call)));
}

static void call_resize(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_resize(lz_argument_array(call, 0), lz_argument_integers(call, 1),
                              argument_method(call, 2), argument_axes(call, 3)));
}

static void call_scale(lz_invocation *call, void *data)
{
    (void)data;
    int across = lz_argument_kind_of(call, 2) == LZ_ARGUMENT_NONE ? 1 : 2;
    lz_return(call, lz_scale(lz_argument_array(call, 0), lz_argument_real(call, 1),
                             lz_argument_real(call, across), argument_method(call, 3),
                             argument_axes(call, 4)));
}

static void call_rotate(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_rotate(lz_argument_array(call, 0), lz_argument_real(call, 1),
                              lz_argument_bool(call, 2), SAMPLING_OF(call)));
}

static void call_translate(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_translate(lz_argument_array(call, 0), lz_argument_real(call, 1),
                                 lz_argument_real(call, 2), SAMPLING_OF(call)));
}

static void call_skew(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_skew(lz_argument_array(call, 0), lz_argument_real(call, 1),
                            lz_argument_real(call, 2), SAMPLING_OF(call)));
}

static void call_transform(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_transform(lz_argument_array(call, 0), lz_argument_array(call, 1),
                                 lz_argument_integers(call, 2), SAMPLING_OF(call)));
}

static void call_transform_points(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_transform_points(lz_argument_array(call, 0), lz_argument_array(call, 1)));
}

const binding sampling_bindings[] = {
    {"transform_points(points, matrix)", .function = call_transform_points},
    {"interpolate(x, positions, method='linear', border='constant', fill=0, axis=0)",
     .function = call_interpolate},
    {"interpolate2(x, rows, columns, " SAMPLING, .function = call_interpolate2},
    {"resize(x, shape, method='linear', axes=None)", .function = call_resize},
    {"scale(x, down, across=None, method='linear', axes=None)", .function = call_scale},
    {"rotate(x, angle, expand=False, " SAMPLING, .function = call_rotate},
    {"translate(x, down=0, across=0, " SAMPLING, .function = call_translate},
    {"skew(x, down=0, across=0, " SAMPLING, .function = call_skew},
    {"transform(x, matrix, shape, " SAMPLING, .function = call_transform},
    {0}};
