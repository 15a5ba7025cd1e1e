/* Patches, and convolution layers. A pair of numbers lists dimension 1 first, as Lazuli's axes do.
 */
#include "compat/subarrays.h"
#include "compat/toolbox/images.h"

/* ---- Patches ---- */

af_err af_unwrap(af_array *out, af_array in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px,
                 dim_t py, abi_bool is_column)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in(&f, in);
    dimensions dims = dimensions_of(x);
    if (!frame_require(&f, px >= 0 && py >= 0 && px < wx && py < wy, AF_ERR_ARG,
                       "the padding must be from 0 to less than the window") ||
        !frame_require(&f, wx - px - px <= dims.n[0] && wy - py - py <= dims.n[1], AF_ERR_ARG,
                       "the window is larger than the padded image"))
        return frame_finish(&f);
    lz_array patches = lz_unfold(x, LZ_SHAPE(wy, wx), LZ_SHAPE(sy, sx), LZ_SHAPE(py, px));
    if (!frame_check(&f, lz_status_of(patches)))
        return frame_finish(&f);
    dim_t count = lz_extent(patches, 2) * lz_extent(patches, 3);
    lz_array columns = lz_reshape(patches, LZ_SHAPE(dims.n[3], dims.n[2], count, wx * wy));
    return frame_return(&f, out, flag_in(&is_column) ? columns : lz_swapaxes(columns, -2, -1));
}

static lz_array wrapped(frame *f, af_array in, lz_shape image, lz_shape window, lz_shape stride,
                        lz_shape padding, bool is_column)
{
    lz_array x = array_in(f, in), columns = is_column ? x : lz_swapaxes(x, -2, -1);
    dimensions dims = dimensions_of(columns);
    dim_t count[2] = {0, 0};
    for (int k = 0; k < 2; k++) {
        int64_t sizes[] = {image.extents[k], window.extents[k], stride.extents[k],
                           padding.extents[k]};
        for (int i = 0; i < 4; i++)
            if (!frame_require(
                    f, sizes[i] >= (i == 1 || i == 2) && sizes[i] < INT32_MAX / 4,
                    i == 3 ? AF_ERR_SIZE : AF_ERR_ARG,
                    "windows and strides must be positive, no size negative, and all below 2^29"))
                return x;
        count[k] = (sizes[0] + 2 * sizes[3] - sizes[1]) / sizes[2] + 1;
    }
    dim_t taps = window.extents[0] * window.extents[1], patches = count[0] * count[1];
    if (!frame_require(f, dims.n[0] == taps && dims.n[1] == patches && count[0] > 0, AF_ERR_SIZE,
                       "the array, %s, does not hold %lld patches of %lld elements",
                       dimensions_spell(dimensions_of(x)).text, patches, taps))
        return x;
    lz_shape apart =
        LZ_SHAPE(dims.n[3], dims.n[2], count[0], count[1], window.extents[0], window.extents[1]);
    return lz_fold(lz_reshape(columns, apart), image, stride, padding);
}

af_err af_wrap(af_array *out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx,
               dim_t sy, dim_t px, dim_t py, abi_bool is_column)
{
    frame f;
    frame_begin(&f, __func__);
    return frame_return(&f, out,
                        wrapped(&f, in, LZ_SHAPE(oy, ox), LZ_SHAPE(wy, wx), LZ_SHAPE(sy, sx),
                                LZ_SHAPE(py, px), flag_in(&is_column)));
}

af_err af_wrap_v2(af_array *out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx,
                  dim_t sy, dim_t px, dim_t py, abi_bool is_column)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array image = wrapped(&f, in, LZ_SHAPE(oy, ox), LZ_SHAPE(wy, wx), LZ_SHAPE(sy, sx),
                             LZ_SHAPE(py, px), flag_in(&is_column));
    return frame_return_into(&f, out, image, NULL);
}

/* ---- Layers, whose filters ArrayFire mirrors ---- */

/* Clients list a pair as they list dimensions: without its final ones, and not at all if it is of
 * zeros. */
static lz_shape pair_in(frame *f, const char *what, unsigned count, const dim_t *numbers)
{
    lz_shape pair = LZ_SHAPE(count > 0, count > 0);
    for (unsigned dim = 0; dim < count && check_pointer(f, numbers, what); dim++) {
        if (dim < 2)
            pair.extents[1 - dim] = numbers[dim];
        else if (dim >= AF_MAX_DIMS || numbers[dim] > 1)
            frame_fail(f, AF_ERR_ARG, "%s has more than 2 dimensions", what);
    }
    return pair;
}

static lz_array layer_in(frame *f, af_array handle)
{
    lz_array x = array_in(f, handle);
    check_real(f, x);
    check_floating(f, x);
    return x;
}

af_err af_convolve2_nn(af_array *out, af_array signal, af_array filter, unsigned stride_dims,
                       const dim_t *strides, unsigned padding_dims, const dim_t *paddings,
                       unsigned dilation_dims, const dim_t *dilations)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = layer_in(&f, signal), weights = lz_astype(layer_in(&f, filter), lz_dtype_of(x));
    return frame_return(&f, out,
                        lz_conv2d(x, lz_flip(weights, PLANE),
                                  pair_in(&f, "the stride", stride_dims, strides),
                                  pair_in(&f, "the padding", padding_dims, paddings),
                                  pair_in(&f, "the dilation", dilation_dims, dilations)));
}

af_err af_convolve2_gradient_nn(af_array *out, af_array incoming_gradient, af_array original_signal,
                                af_array original_filter, af_array convolved_output,
                                unsigned stride_dims, const dim_t *strides, unsigned padding_dims,
                                const dim_t *paddings, unsigned dilation_dims,
                                const dim_t *dilations, af_conv_gradient_type grad_type)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array outer = layer_in(&f, incoming_gradient), x = layer_in(&f, original_signal);
    lz_array weights = layer_in(&f, original_filter);
    lz_shape stride = pair_in(&f, "the stride", stride_dims, strides);
    lz_shape padding = pair_in(&f, "the padding", padding_dims, paddings);
    lz_shape dilation = pair_in(&f, "the dilation", dilation_dims, dilations);
    lz_array forward = lz_conv2d(x, weights, stride, padding, dilation);
    if (!frame_check(&f, lz_status_of(forward)) || !check_same_dims(&f, outer, forward) ||
        !check_same_dims(&f, outer, array_in(&f, convolved_output)) ||
        !frame_require(&f, (unsigned)grad_type <= AF_CONV_GRADIENT_BIAS, AF_ERR_ARG,
                       "%d is not an af_conv_gradient_type", (int)grad_type))
        return frame_finish(&f);
    lz_array gradient;
    if (grad_type == AF_CONV_GRADIENT_BIAS)
        gradient = lz_sum(outer, LZ_AXES(0, 2, 3), LZ_KEEPDIMS);
    else if (grad_type == AF_CONV_GRADIENT_FILTER)
        gradient = lz_flip(lz_conv2d_weight_gradient(
                               outer, x, LZ_SHAPE(lz_extent(weights, 2), lz_extent(weights, 3)),
                               stride, padding, dilation),
                           PLANE);
    else
        gradient = lz_conv2d_input_gradient(outer, lz_flip(weights, PLANE),
                                            LZ_SHAPE(lz_extent(x, 2), lz_extent(x, 3)), stride,
                                            padding, dilation);
    return frame_return(&f, out, lz_astype(gradient, lz_dtype_of(outer)));
}
