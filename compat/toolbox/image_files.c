/* Image files. An image's dimensions are its rows, columns and channels: the toolbox's axes, and so
 * the reverse of an af_array's. */
#include "compat/toolbox/images.h"

af_err af_is_image_io_available(abi_bool *out)
{
    frame f;
    frame_begin(&f, __func__);
    if (check_pointer(&f, out, "out"))
        *out = lz_has_image_format(LZ_IMAGE_PNG) || lz_has_image_format(LZ_IMAGE_JPEG);
    return frame_finish(&f);
}

/* ArrayFire has a code of its own for a file whose kind it does not know. */
static void file_check(frame *f, lz_status status, const char *filename)
{
    bool foreign = status == LZ_ERROR_FILE || status == LZ_ERROR_ARGUMENT;
    if (!f->code && !frame_check(f, status) && foreign && filename &&
        lz_image_format_of(filename) == LZ_NO_IMAGE_FORMAT)
        f->code = AF_ERR_NOT_SUPPORTED;
}

/* As [channels, columns, rows]. */
static lz_array planes_load(frame *f, const char *filename)
{
    lz_array image = lz_image_load(f->cx, filename);
    file_check(f, lz_status_of(image), filename);
    return lz_transpose(lz_rank(image) == 2 ? lz_expand_dims(image, 2) : image);
}

af_err af_load_image_native(af_array *out, const char *filename)
{
    frame f;
    frame_begin(&f, __func__);
    return frame_return(&f, out, planes_load(&f, filename));
}

af_err af_load_image(af_array *out, const char *filename, abi_bool isColor)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array planes = lz_astype(planes_load(&f, filename), LZ_FLOAT32), first = lz_index(planes, 0);
    bool stored_gray = lz_extent(planes, 0) < 3;
    if (flag_in(&isColor))
        return frame_return(&f, out, stored_gray ? lz_tile(first, LZ_SHAPE(3, 1, 1)) : planes);
    if (stored_gray)
        return frame_return(&f, out, first);
    lz_array ycbcr = lz_convert_color(planes, LZ_COLOR_RGB, LZ_COLOR_YCBCR, 0);
    return frame_return(&f, out, lz_index(ycbcr, 0));
}

static af_err planes_save(frame *f, const char *filename, lz_array planes)
{
    lz_array image = lz_transpose(array_with_rank(f, planes, 3));
    if (f->code == AF_SUCCESS)
        file_check(f, lz_image_save(image, filename), filename);
    return frame_finish(f);
}

af_err af_save_image_native(const char *filename, af_array in)
{
    frame f;
    frame_begin(&f, __func__);
    return planes_save(&f, filename, array_in(&f, in));
}

/* The greatest value decides whether white is 1, 255 or 65535. No value is refused: NaN
 * is black. */
af_err af_save_image(const char *filename, af_array in)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in(&f, in);
    if (!check_real(&f, x))
        return frame_finish(&f);
    x = lz_astype(x, LZ_FLOAT32);
    lz_array top = lz_nanmax(x), one = lz_ones_like(top);
    lz_array white = lz_where(lz_less_equal(top, 1), one,
                              lz_where(lz_less(top, 256), lz_mul(one, 255), UINT16_MAX));
    return planes_save(&f, filename, lz_fmin(lz_fmax(lz_div(x, white), 0), 1));
}
