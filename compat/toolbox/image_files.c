/* Image files. An image's dimensions are its rows, columns and channels: the toolbox's axes, and so
 * the reverse of an af_array's. */
#include "compat/toolbox/images.h"

#include <stdlib.h>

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
static lz_array planes_of(lz_array image)
{
    return lz_transpose(lz_rank(image) == 2 ? lz_expand_dims(image, 2) : image);
}

static lz_array planes_load(frame *f, const char *filename, bool gray)
{
    lz_array image = (gray ? lz_image_load_luma_at : lz_image_load_at)(LZ_HERE, f->cx, filename);
    file_check(f, lz_status_of(image), filename);
    return planes_of(image);
}

af_err af_load_image_native(af_array *out, const char *filename)
{
    frame f;
    frame_begin(&f, __func__);
    return frame_return(&f, out, planes_load(&f, filename, false));
}

af_err af_load_image(af_array *out, const char *filename, abi_bool isColor)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array planes = lz_astype(planes_load(&f, filename, !flag_in(&isColor)), LZ_FLOAT32),
             first = lz_index(planes, 0);
    bool stored_gray = lz_extent(planes, 0) < 3;
    if (flag_in(&isColor))
        return frame_return(&f, out, stored_gray ? lz_tile(first, LZ_SHAPE(3, 1, 1)) : planes);
    if (stored_gray)
        return frame_return(&f, out, first);
    /* ArrayFire's weights come to 0.9999, so its white is just under 255. */
    lz_array sum = lz_add(lz_mul(first, 0.2989), lz_mul(lz_index(planes, 1), 0.587));
    return frame_return(&f, out, lz_add(sum, lz_mul(lz_index(planes, 2), 0.114)));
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

/* The greatest value decides whether white is 1, 255 or 65535, in which case the 8 bits are
 * rounded down. No value is refused: NaN is black. */
static lz_array brightness_of(frame *f, lz_array x)
{
    check_real(f, x);
    x = lz_astype(x, LZ_FLOAT32);
    lz_array top = lz_nanmax(x);
    lz_array bytes = lz_where(lz_less(top, 256), x, lz_floor(lz_div(x, UINT16_MAX / UINT8_MAX)));
    return lz_fmin(lz_fmax(lz_where(lz_less_equal(top, 1), x, lz_div(bytes, UINT8_MAX)), 0), 1);
}

af_err af_save_image(const char *filename, af_array in)
{
    frame f;
    frame_begin(&f, __func__);
    return planes_save(&f, filename, brightness_of(&f, array_in(&f, in)));
}

/* ---- In memory ----
 *
 * ArrayFire's pointer is to a private object of its image library. Here it is a handle. */

static af_err image_refuse(const char *name)
{
    return error_set(AF_ERR_ARG,
                     "%s: the image has been deleted, or af_save_image_memory did not make it",
                     name);
}

static bool image_encode(frame *f, lz_array image, lz_image_format format, image_record *file)
{
    FILE *stream = open_memstream(&file->bytes, &file->count);
    if (!stream)
        return frame_fail(f, AF_ERR_NO_MEM, "out of memory");
    frame_check(f, lz_image_write(image, stream, format));
    bool closed = fclose(stream) == 0;
    return frame_require(f, closed, AF_ERR_NO_MEM, "out of memory");
}

af_err af_save_image_memory(void **ptr, af_array in, af_image_format format)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array image = lz_transpose(array_with_rank(&f, brightness_of(&f, array_in(&f, in)), 3));
    if (!check_pointer(&f, ptr, "the result") ||
        !frame_require(&f, format == AF_FIF_PNG || format == AF_FIF_JPEG, AF_ERR_NOT_SUPPORTED,
                       "the format must be AF_FIF_PNG or AF_FIF_JPEG"))
        return frame_finish(&f);
    handle_record made = {.image = {0}};
    bool encoded =
        image_encode(&f, image, format == AF_FIF_PNG ? LZ_IMAGE_PNG : LZ_IMAGE_JPEG, &made.image);
    void *handle = encoded ? handle_create(HANDLE_IMAGE, &made) : NULL;
    if (frame_require(&f, handle, AF_ERR_NO_MEM, "there is no room for another handle"))
        *ptr = handle;
    else
        free(made.image.bytes);
    return frame_finish(&f);
}

/* A stream over a copy, since another thread may delete the image meanwhile. */
static FILE *image_open(frame *f, const void *handle)
{
    const handle_record *found = f->code ? NULL : handle_lock(handle, HANDLE_IMAGE);
    if (!found) {
        f->code = f->code ? f->code : image_refuse(f->name);
        return NULL;
    }
    FILE *stream = fmemopen(NULL, found->image.count + 1, "w+");
    bool copied = stream && fwrite(found->image.bytes, found->image.count, 1, stream) == 1;
    handles_unlock();
    if (frame_require(f, copied && fseek(stream, 0, SEEK_SET) == 0, AF_ERR_NO_MEM, "out of memory"))
        return stream;
    if (stream)
        (void)fclose(stream);
    return NULL;
}

af_err af_load_image_memory(af_array *out, const void *ptr)
{
    frame f;
    frame_begin(&f, __func__);
    FILE *stream = image_open(&f, ptr);
    if (!stream)
        return frame_finish(&f);
    lz_array image = lz_image_read(f.cx, stream);
    (void)fclose(stream);
    return frame_return(&f, out, lz_astype(planes_of(image), LZ_FLOAT32));
}

af_err af_delete_image_memory(void *ptr)
{
    handle_record last;
    if (!handle_destroy(ptr, HANDLE_IMAGE, &last))
        return image_refuse(__func__);
    free(last.image.bytes);
    return AF_SUCCESS;
}
