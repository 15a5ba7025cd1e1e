/* Edges, grown regions and moments. */
#include "compat/toolbox/images.h"

#include <math.h>

enum {
    CANNY_TAPS = 5,
    OTSU_BINS = 256,
    LEAST_WHOLE_BINS = 16,
    MOST_WHOLE_BINS = 1 << 16
};

#define CANNY_SIGMA 1.4

/* ArrayFire has a bin for each whole length, and takes the best one's number as the threshold.
 * Images from 0 to 1 would have next to no bins, and get a fixed number. It waits. */
static lz_array otsu_threshold(frame *f, lz_array lengths)
{
    double longest = 0;
    frame_check(f, lz_eval(lengths));
    frame_check(f, lz_item_double(lz_max(lengths), &longest));
    if (!(longest >= LEAST_WHOLE_BINS && longest <= MOST_WHOLE_BINS))
        return lz_threshold_otsu(lengths, OTSU_BINS, PLANE);
    lz_array middle = lz_threshold_otsu(lengths, (int64_t)longest, PLANE);
    return lz_floor(lz_mul(middle, floor(longest) / longest));
}

af_err af_canny(af_array *out, af_array in, af_canny_threshold threshold_type,
                float low_threshold_ratio, float high_threshold_ratio, unsigned sobel_window,
                abi_bool is_fast)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in(&f, in);
    dimensions dims = dimensions_of(x);
    if (!frame_require(&f, dims.n[0] >= CANNY_TAPS && dims.n[1] >= CANNY_TAPS && lz_size(x) > 0,
                       AF_ERR_SIZE, "the image, %s, is smaller than 5 by 5",
                       dimensions_spell(dims).text) ||
        !frame_require(&f, sobel_window == 3, AF_ERR_ARG, "the Sobel window must be 3") ||
        !frame_require(&f, (unsigned)threshold_type <= AF_CANNY_THRESHOLD_AUTO_OTSU, AF_ERR_ARG,
                       "%d is not an af_canny_threshold", (int)threshold_type) ||
        !check_real(&f, x))
        return frame_finish(&f);
    lz_array blur = lz_gaussian_kernel(f.cx, LZ_FLOAT32, CANNY_TAPS, CANNY_SIGMA);
    lz_array smooth = lz_convolve_separable(lz_astype(x, LZ_FLOAT32), blur, blur, LZ_CONVOLVE_SAME,
                                            LZ_PAD_CONSTANT, PLANE);
    lz_array lengths = lz_thin_edges(smooth, flag_in(&is_fast), PLANE);
    bool otsu = threshold_type == AF_CANNY_THRESHOLD_AUTO_OTSU;
    lz_array unit = otsu ? lz_expand_dims(otsu_threshold(&f, lengths), PLANE) : lz_max(lengths);
    lz_array edge = lz_greater(lengths, 0);
    lz_array weak = lz_greater_equal(lengths, lz_mul(unit, low_threshold_ratio));
    lz_array strong = lz_greater_equal(lengths, lz_mul(unit, otsu ? 1 : high_threshold_ratio));
    return frame_return(
        &f, out,
        lz_binary_propagation(lz_logical_and(edge, strong), lz_logical_and(edge, weak), 8, PLANE));
}

af_err af_confidence_cc(af_array *out, af_array in, af_array seedx, af_array seedy, unsigned radius,
                        unsigned multiplier, int iter, double segmented_value)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in(&f, in), along = array_in(&f, seedx), across = array_in(&f, seedy);
    int rank = dimensions_rank(dimensions_of(x));
    if (!frame_require(&f, rank == 1 || rank == 2, AF_ERR_ARG, "it takes one gray image") ||
        !frame_require(&f,
                       dimensions_rank(dimensions_of(along)) == 1 &&
                           dimensions_equal(dimensions_of(along), dimensions_of(across)),
                       AF_ERR_ARG, "the seeds must be two columns of one length") ||
        !check_integer(&f, along, "the seeds") || !check_integer(&f, across, "the seeds"))
        return frame_finish(&f);
    lz_array seeds =
        lz_stack(1, lz_astype(lz_ravel(across), LZ_INT64), lz_astype(lz_ravel(along), LZ_INT64));
    lz_array region = lz_confidence_connected(floats_of(array_with_rank(&f, x, 2)), seeds, radius,
                                              multiplier, iter);
    return frame_return(&f, out, lz_astype(lz_where(region, segmented_value, 0), lz_dtype_of(x)));
}

/* The bits of af_moment_type count through the toolbox's table in its own order. */
static lz_array moments_of(frame *f, lz_array x, af_moment_type moment)
{
    if (!frame_require(f, moment > 0 && moment <= AF_MOMENT_FIRST_ORDER, AF_ERR_ARG,
                       "%d is not an af_moment_type", (int)moment))
        return x;
    lz_array table = lz_image_moments(floats_of(x), 1, PLANE), chosen[4];
    size_t count = 0;
    for (int bit = 0; bit < 4; bit++)
        if ((unsigned)moment >> bit & 1)
            chosen[count++] = lz_index(table, LZ_ELLIPSIS, bit / 2, bit % 2, LZ_NEWAXIS);
    return lz_astype(lz_stack_all(-1, count, chosen), LZ_FLOAT32);
}

af_err af_moments(af_array *out, af_array in, af_moment_type moment)
{
    frame f;
    frame_begin(&f, __func__);
    return frame_return(&f, out, moments_of(&f, array_in(&f, in), moment));
}

af_err af_moments_all(double *out, af_array in, af_moment_type moment)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in(&f, in);
    array_with_rank(&f, x, 2);
    lz_array moments = moments_of(&f, x, moment);
    float values[4];
    if (check_pointer(&f, out, "the result") && frame_check(&f, lz_status_of(moments)) &&
        frame_check(&f, lz_read(moments, values, (size_t)lz_size(moments) * sizeof *values)))
        for (int64_t k = 0; k < lz_size(moments); k++)
            out[k] = values[k];
    return frame_finish(&f);
}
