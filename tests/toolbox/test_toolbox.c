/* The toolbox from C: optional arguments, scopes, errors and files. Its values are checked in
 * Python, through the language. */
#include "tests/helpers/support.h"

#include <lazuli/toolbox.h>

static lz_array blank(lz_shape shape)
{
    return lz_zeros(cx, LZ_UINT8, shape);
}

static void shape_expect(lz_array x, lz_dtype dtype, lz_shape want)
{
    assert_live(x);
    assert_int_equal(lz_dtype_of(x), dtype);
    assert_int_equal(lz_rank(x), want.rank);
    for (int axis = 0; axis < want.rank; axis++)
        assert_int_equal(lz_extent(x, axis), want.extents[axis]);
}

TEST(arguments_may_be_left_out)
{
    lz_shape size = LZ_SHAPE(20, 30, 3);
    lz_array photo = blank(size), mask = blank(LZ_SHAPE(3, 5)), line = blank(LZ_SHAPE(4));
    const lz_array alike[] = {
        lz_median_filter(photo, 3),   lz_minimum_filter(photo, LZ_SHAPE(2, 9), LZ_PAD_WRAP),
        lz_erode(photo, mask),        lz_maximum_filter(photo, 3, LZ_PAD_EDGE, -1),
        lz_gaussian_filter(photo, 2), lz_dilate(photo, mask, LZ_AXES(1, 0)),
        lz_mean_shift(photo, 2, 9),   lz_bilateral_filter(photo, 1, 9),
        lz_equalize_histogram(photo), lz_convert_color(photo, LZ_COLOR_RGB, LZ_COLOR_HSV),
        lz_rotate(photo, 1),          lz_translate(photo, 1, 2, LZ_CUBIC, LZ_PAD_CONSTANT, 255),
        lz_skew(photo, 0.1, 0),       lz_transform(photo, blank(LZ_SHAPE(2, 3)), LZ_SHAPE(20, 30))};
    for (size_t k = 0; k < sizeof alike / sizeof *alike; k++)
        shape_expect(alike[k], LZ_UINT8, size);
    const lz_array floating[] = {lz_sobel(photo, 1), lz_gradient(photo, 0), lz_fir(photo, line),
                                 lz_iir(photo, line, line, 0),
                                 lz_correlate(photo, mask, LZ_CONVOLVE_SAME)};
    for (size_t k = 0; k < sizeof floating / sizeof *floating; k++)
        shape_expect(floating[k], LZ_FLOAT32, size);
    shape_expect(lz_scale(lz_resize(photo, 7), 2, 0.5), LZ_UINT8, LZ_SHAPE(14, 15, 3));
    shape_expect(lz_convolve(photo, mask), LZ_FLOAT32, LZ_SHAPE(22, 34, 3));
    shape_expect(lz_convolve_separable(photo, line, line), LZ_FLOAT32, LZ_SHAPE(23, 33, 3));
    shape_expect(lz_interpolate(photo, line), LZ_FLOAT32, LZ_SHAPE(4, 30, 3));
    shape_expect(lz_interpolate2(photo, line, line), LZ_FLOAT32, LZ_SHAPE(4, 3));
    shape_expect(lz_match_template(photo, mask), LZ_FLOAT32, LZ_SHAPE(18, 26, 3));
    shape_expect(lz_nearest_neighbors(mask, mask), LZ_INT64, LZ_SHAPE(3, 1));
    shape_expect(lz_colormap(mask, LZ_COLORMAP_HEAT), LZ_FLOAT32, LZ_SHAPE(3, 5, 3));
    shape_expect(lz_label(mask), LZ_INT32, LZ_SHAPE(3, 5));
    shape_expect(lz_gaussian_kernel(cx, LZ_NO_DTYPE, 7, 1), LZ_FLOAT32, LZ_SHAPE(7));
}

TEST(so_may_those_of_segmentation_restoration_and_layers)
{
    lz_shape size = LZ_SHAPE(20, 30);
    lz_array gray = blank(size), pairs = blank(LZ_SHAPE(3, 2)), batch = blank(LZ_SHAPE(2, 2, 5, 5));
    const lz_array masks[] = {lz_canny(gray, 1, lz_threshold_otsu(gray)),
                              lz_binary_propagation(gray, gray),
                              lz_confidence_connected(gray, pairs)};
    for (size_t k = 0; k < sizeof masks / sizeof *masks; k++)
        shape_expect(masks[k], LZ_BOOL, size);
    const lz_array floating[] = {lz_thin_edges(gray), lz_anisotropic_diffusion(gray, 2),
                                 lz_tikhonov(gray, pairs, 0.1), lz_landweber(gray, pairs, 2),
                                 lz_richardson_lucy(gray, pairs, 2)};
    for (size_t k = 0; k < sizeof floating / sizeof *floating; k++)
        shape_expect(floating[k], LZ_FLOAT32, size);
    shape_expect(lz_image_moments(gray), LZ_FLOAT32, LZ_SHAPE(2, 2));
    shape_expect(lz_fold(lz_unfold(gray, 3), size), LZ_UINT8, size);
    lz_array outer = lz_conv2d(batch, batch, 2, LZ_SHAPE(0, 1));
    shape_expect(outer, LZ_UINT8, LZ_SHAPE(2, 2, 1, 2));
    shape_expect(lz_conv2d_input_gradient(outer, batch, LZ_SHAPE(5, 6)), LZ_UINT8,
                 LZ_SHAPE(2, 2, 5, 6));
    shape_expect(lz_conv2d_weight_gradient(outer, batch, LZ_SHAPE(5, 4)), LZ_UINT8,
                 LZ_SHAPE(2, 2, 5, 4));
}

TEST(detectors_hand_over_both_results)
{
    lz_array gray = blank(LZ_SHAPE(0, 9)), second;
    shape_expect(lz_orb(gray, NULL), LZ_FLOAT32, LZ_SHAPE(0, 5));
    shape_expect(lz_gloh(gray, &second), LZ_FLOAT32, LZ_SHAPE(0, 5));
    shape_expect(second, LZ_FLOAT32, LZ_SHAPE(0, 272));
    lz_sift_options options = {.layers = 3};
    assert_carries(lz_sift(gray, &second, &options), LZ_ERROR_ARGUMENT, "LZ_SIFT_OPTIONS_INIT");
    assert_carries(second, LZ_ERROR_ARGUMENT, "LZ_SIFT_OPTIONS_INIT");
    const lz_array refused[] = {lz_fast_corners(second), lz_harris_corners(second),
                                lz_susan_corners(second), lz_mersenne_twister(second, 1)};
    for (size_t k = 0; k < sizeof refused / sizeof *refused; k++)
        assert_carries(refused[k], LZ_ERROR_ARGUMENT, "sift:");
    lz_array points = blank(LZ_SHAPE(6, 2));
    shape_expect(lz_homography(points, points, &second), LZ_FLOAT32, LZ_SHAPE(3, 3));
    shape_expect(second, LZ_BOOL, LZ_SHAPE(6));
}

TEST(errors_name_the_caller_and_pass_on)
{
    lz_array x = blank(LZ_SHAPE(4, 4)), scores;
    lz_array wrong = lz_label(x, 5);
    assert_carries(wrong, LZ_ERROR_ARGUMENT, "test_toolbox.c:");
    assert_carries(lz_resize(x, LZ_SHAPE(1LL << 40, 1LL << 40)), LZ_ERROR_LIMIT, "test_toolbox.c:");
    assert_carries(lz_sobel(wrong, 0), LZ_ERROR_ARGUMENT, "label: the connectivity");
    assert_carries(lz_convolve(x, wrong), LZ_ERROR_ARGUMENT, "label:");
    assert_carries(lz_nearest_neighbors(x, wrong, 1, LZ_MATCH_SAD, &scores), LZ_ERROR_ARGUMENT,
                   "label:");
    assert_carries(scores, LZ_ERROR_ARGUMENT, "label:");
    assert_fails(lz_image_save(wrong, "unused.png"), LZ_ERROR_ARGUMENT, "label:");
    assert_carries(lz_label((lz_array){0}), LZ_ERROR_HANDLE, "");
    assert_carries(lz_image_load(NULL, "unused.png"), LZ_ERROR_HANDLE, "");

    assert_carries(lz_resize(x, 2, (lz_interpolation)6), LZ_ERROR_ARGUMENT, "lz_interpolation");
    assert_carries(lz_sobel(x, 0, 3, (lz_pad_mode)-1), LZ_ERROR_ARGUMENT, "lz_pad_mode");
    assert_carries(lz_colormap(x, (lz_color_ramp)8), LZ_ERROR_ARGUMENT, "lz_color_ramp");
    assert_carries(lz_convolve(x, x, (lz_convolution_mode)3), LZ_ERROR_ARGUMENT, "mode");
    assert_carries(lz_resize(x, lz_shape_of(99, NULL)), LZ_ERROR_SHAPE, "extents");
    assert_carries(lz_erode(x, x, lz_axes_of(99, NULL)), LZ_ERROR_SHAPE, "2 axes");

    lz_context *other = context_on("none");
    lz_scope scope = lz_enter(other);
    lz_array foreign = lz_keep(lz_ones(other, LZ_FLOAT32, LZ_SHAPE(2, 2)));
    assert_carries(lz_convolve(x, foreign), LZ_ERROR_HANDLE, "contexts");
    assert_ok(lz_leave(scope));
    assert_carries(lz_label(foreign), LZ_ERROR_SCOPE, "scope");
    lz_close(other);
}

TEST(without_doubles_wide_integers_are_computed_in_floats)
{
    limits_of(cx)->doubles = false;
    lz_array x = lz_zeros(cx, LZ_INT64, LZ_SHAPE(70000, 9)), w = lz_index(x, LZ_TO(4));
    const lz_array floating[] = {lz_convolve(x, w),
                                 lz_convolve(x, x),
                                 lz_iir(x, lz_ravel(w), lz_ravel(w)),
                                 lz_interpolate2(x, w, w, LZ_COSINE),
                                 lz_sobel(x, 0),
                                 lz_match_template(x, w, LZ_MATCH_ZNCC),
                                 lz_colormap(x, LZ_COLORMAP_RED, 1, lz_max(x))};
    for (size_t k = 0; k < sizeof floating / sizeof *floating; k++)
        assert_int_equal(lz_dtype_of(floating[k]), LZ_FLOAT32);
    const lz_array kept[] = {lz_scale(x, 2, 2),        lz_rotate(x, 1),
                             lz_gaussian_filter(x, 3), lz_bilateral_filter(x, 1, 1),
                             lz_mean_shift(x, 1, 1),   lz_equalize_histogram(x),
                             lz_median_filter(x, 7)};
    for (size_t k = 0; k < sizeof kept / sizeof *kept; k++)
        assert_int_equal(lz_dtype_of(kept[k]), LZ_INT64);
}

TEST(only_the_result_stays_in_the_scope)
{
    lz_array x = counting(1000), smooth = lz_gaussian_filter(x, 1);
    assert_ok(lz_drop(x));
    assert_true(lz_counter_value(cx, LZ_DEVICE_BYTES) > 0);
    assert_ok(lz_drop(smooth));
    assert_int_equal(lz_counter_value(cx, LZ_DEVICE_BYTES), 0);
}

TEST(gathering_clamps)
{
    assert_holds(lz_gather(ints(7, 8, 9), ints(-1, 1, 3, INT32_MAX), 0), 7, 8, 9, 9);
    lz_array vast = lz_from_host(cx, LZ_UINT64, LZ_SHAPE(2), (uint64_t[]){UINT64_MAX, 1});
    assert_holds(lz_gather(ints(7, 8, 9), vast, 0), 9, 8);
    assert_carries(lz_gather(lz_index(vast, LZ_TO(0)), vast, 0), LZ_ERROR_INDEX, "");
}

TEST(images_go_through_streams_and_files)
{
    const uint16_t pixels[] = {1, 300, 65535, 4, 5, 6};
    uint16_t back[6];
    lz_array image = lz_from_host(cx, LZ_UINT16, LZ_SHAPE(2, 3), pixels);
    FILE *stream = tmpfile();
    assert_ok(lz_image_write(image, stream, LZ_IMAGE_PNG));
    rewind(stream);
    assert_ok(lz_read(lz_image_read(cx, stream), back, sizeof back));
    assert_memory_equal(back, pixels, sizeof pixels);
    assert_carries(lz_image_read(cx, stream), LZ_ERROR_FILE, "not a PNG or JPEG");
    assert_fails(lz_image_write(image, stream, LZ_IMAGE_JPEG, 0), LZ_ERROR_ARGUMENT, "quality");
    assert_fails(lz_image_write(image, stream, LZ_NO_IMAGE_FORMAT), LZ_ERROR_ARGUMENT, "format");
    assert_int_equal(fclose(stream), 0);

    char room[20];
    stream = fmemopen(room, sizeof room, "wb");
    assert_fails(lz_image_write(image, stream, LZ_IMAGE_PNG), LZ_ERROR_FILE, "the stream");
    (void)fclose(stream);
    assert_fails(lz_image_save(image, "no/such/folder.png"), LZ_ERROR_FILE, "no/such/folder.png");
    assert_carries(lz_image_load(cx, "."), LZ_ERROR_FILE, "directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITHOUT_DEVICE(arguments_may_be_left_out),
        WITHOUT_DEVICE(so_may_those_of_segmentation_restoration_and_layers),
        WITHOUT_DEVICE(without_doubles_wide_integers_are_computed_in_floats),
        WITHOUT_DEVICE(errors_name_the_caller_and_pass_on),
        ON_DEVICE(only_the_result_stays_in_the_scope),
        ON_DEVICE(detectors_hand_over_both_results),
        ON_DEVICE(gathering_clamps),
        ON_DEVICE(images_go_through_streams_and_files)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
