/* Images between the device and files. */
#include "support/number_text.h"
#include "toolbox/files/access.h"
#include "toolbox/files/codec.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#define MOST_PIXELS 0x1p32

/* How far a float may lie outside 0 to 1, as after a sharpening filter, and be clipped. */
#define MOST_OVERSHOOT 0.5

static const codec *codec_of(lz_image_format format)
{
    return format == LZ_IMAGE_PNG ? &png_codec : format == LZ_IMAGE_JPEG ? &jpeg_codec : NULL;
}

lz_image_format lz_image_format_of(const char *path)
{
    if (extension_is(path, "png"))
        return LZ_IMAGE_PNG;
    bool jpeg = extension_is(path, "jpg") || extension_is(path, "jpeg");
    return jpeg ? LZ_IMAGE_JPEG : LZ_NO_IMAGE_FORMAT;
}

bool lz_has_image_format(lz_image_format format)
{
    return codec_of(format) && codec_of(format)->decode;
}

bool picture_is_plausible(picture *p, double pixel_bits)
{
    bool plausible = (double)p->rows * (double)p->columns * pixel_bits / 8 <= p->file_bytes;
    if (!plausible)
        (void)snprintf(p->complaint, sizeof p->complaint,
                       "it claims %zu by %zu pixels, too many for its %.0f bytes", p->rows,
                       p->columns, p->file_bytes);
    return plausible;
}

bool picture_allocate(picture *p)
{
    if ((double)p->rows * (double)p->columns <= MOST_PIXELS)
        p->pixels = calloc(p->rows, picture_row_bytes(p));
    if (!p->pixels)
        (void)snprintf(p->complaint, sizeof p->complaint,
                       "%zu by %zu pixels are too many to hold in memory", p->rows, p->columns);
    return p->pixels != NULL;
}

static bool codec_check(task *t, const codec *format)
{
    return format->decode ||
           task_refuse(t, LZ_ERROR_UNSUPPORTED, "%s files need %s, and this build was without it",
                       format->name, format->library);
}

/* ---- Reading ---- */

static lz_array image_read(task *t, FILE *stream, const char *name, bool luma_only)
{
    int first = getc(stream);
    if (ferror(stream) && !system_refuse(t, name))
        return t->failure;
    const codec *format = first == png_codec.first_byte ? &png_codec : &jpeg_codec;
    if (first != format->first_byte || ungetc(first, stream) == EOF)
        return task_fail(t, LZ_ERROR_FILE, "%s is not a PNG or JPEG image", name);
    if (!codec_check(t, format))
        return t->failure;
    struct stat found;
    bool measured = fstat(fileno(stream), &found) == 0 && S_ISREG(found.st_mode);
    picture p = {.file_bytes = measured ? (double)found.st_size : HUGE_VAL,
                 .luma_only = luma_only,
                 .complaint = "out of memory"};
    lz_status status = format->decode(stream, &p);
    lz_shape shape = LZ_SHAPE(p.rows, p.columns, p.channels);
    shape.rank -= p.channels == 1;
    lz_array image =
        status == LZ_OK
            ? lz_from_host(t->context, p.sample_bytes == 2 ? LZ_UINT16 : LZ_UINT8, shape,
                           (const void *)p.pixels)
            : task_fail(t, status, "%s cannot be read as %s: %s", name, format->name, p.complaint);
    free(p.pixels);
    return image;
}

lz_array lz_image_read_at(lz_site site, lz_context *context, FILE *stream)
{
    task t[1];
    bool ready =
        task_begin_in(t, site, "image_read", context) && pointer_check(t, stream, "stream");
    return task_finish(t, ready ? image_read(t, stream, "the stream", false) : t->failure);
}

static lz_array image_load(lz_site site, const char *name, lz_context *context, const char *path,
                           bool luma_only)
{
    task t[1];
    FILE *stream = task_begin_in(t, site, name, context) ? file_open(t, path) : NULL;
    if (!stream)
        return task_finish(t, t->failure);
    lz_array image = image_read(t, stream, path, luma_only);
    (void)fclose(stream);
    return task_finish(t, image);
}

lz_array lz_image_load_at(lz_site site, lz_context *context, const char *path)
{
    return image_load(site, "image_load", context, path, false);
}

lz_array lz_image_load_luma_at(lz_site site, lz_context *context, const char *path)
{
    return image_load(site, "image_load_luma", context, path, true);
}

/* ---- Writing ---- */

static bool picture_measure(task *t, picture *p, lz_array image, const codec *format)
{
    lz_shape shape = lz_extents(image);
    lz_dtype dtype = lz_dtype_of(image);
    if (shape.rank < 2 || shape.rank > 3 || lz_size(image) == 0 ||
        (shape.rank == 3 && shape.extents[2] > 4))
        return task_refuse(t, LZ_ERROR_SHAPE,
                           "an image is [rows, columns] or [rows, columns, 1 to 4], not %s",
                           shape_spell(shape).text);
    if (dtype != LZ_BOOL && dtype != LZ_UINT8 && dtype != LZ_UINT16 &&
        (!dtype_is_inexact(dtype) || dtype_is_complex(dtype)))
        return task_refuse(t, LZ_ERROR_TYPE,
                           "an image is uint8, uint16, bool or floats from 0 to 1, not %s",
                           lz_dtype_name(dtype));
    p->rows = (size_t)shape.extents[0];
    p->columns = (size_t)shape.extents[1];
    p->channels = shape.rank == 3 ? (size_t)shape.extents[2] : 1;
    p->sample_bytes = dtype == LZ_UINT16 && format == &png_codec ? 2 : 1;
    if (p->rows > format->largest_extent || p->columns > format->largest_extent)
        return task_refuse(t, LZ_ERROR_LIMIT, "a %s image has at most %zu pixels a side",
                           format->name, format->largest_extent);
    return format == &png_codec || p->channels % 2 == 1 ||
           task_refuse(t, LZ_ERROR_SHAPE, "JPEG has no alpha channel: drop it, or write PNG");
}

/* A NaN, or a float out of range, picks an element that does not exist, which the read reports.
 * Unlike finding the range, that takes no launch of its own. */
static lz_array samples_guarded(task *t, lz_array samples, lz_array floats)
{
    lz_array outside = lz_logical_not(lz_logical_and(lz_greater_equal(floats, -MOST_OVERSHOOT),
                                                     lz_less_equal(floats, 1 + MOST_OVERSHOOT)));
    lz_array zero = lz_zeros(t->context, lz_dtype_of(samples), LZ_SHAPE(1));
    return lz_add(samples, lz_take(zero, lz_astype(outside, LZ_INT32)));
}

/* If the index at fault was the caller's, finding the range fails for the same cause. */
static bool range_refuse(task *t, lz_array floats)
{
    lz_array ends[] = {lz_nanmin(floats), lz_nanmax(floats)};
    double low = 0, high = 0;
    if (!task_check(t, lz_eval(ends[0], ends[1])) ||
        !task_check(t, lz_item_double(ends[0], &low)) ||
        !task_check(t, lz_item_double(ends[1], &high)))
        return false;
    if (!(low < -MOST_OVERSHOOT || high > 1 + MOST_OVERSHOOT))
        return task_refuse(t, LZ_ERROR_ARGUMENT,
                           "the image has NaN in it, which no pixel can hold; choose a value for "
                           "those, as with where(isnan(x), 0, x)");
    return task_refuse(t, LZ_ERROR_ARGUMENT,
                       "an image of floats runs from 0 to 1, but this one from %s to %s; divide it "
                       "by its white, such as 255, clip it to 0 to 1, or convert it to uint8",
                       number_spell(low).text, number_spell(high).text);
}

/* Everything that can fail before a file is touched. */
static bool picture_fetch(task *t, picture *p, lz_array image, const codec *format, int quality)
{
    if (!codec_check(t, format) || !picture_measure(t, p, image, format))
        return false;
    if (quality < 1 || quality > 100)
        return task_refuse(t, LZ_ERROR_ARGUMENT, "the quality is from 1 to 100, not %d", quality);
    lz_dtype dtype = lz_dtype_of(image), stored = p->sample_bytes == 2 ? LZ_UINT16 : LZ_UINT8;
    lz_array working = image;
    if (dtype != stored) {
        double scale = dtype == LZ_UINT16 ? 255.0 / UINT16_MAX : 255;
        working = working_copy(t, image);
        image = rounded_to(t, lz_mul(working, scale), stored);
    }
    if (dtype_is_inexact(dtype))
        image = samples_guarded(t, image, working);
    if (!picture_allocate(p))
        return task_refuse(t, LZ_ERROR_MEMORY, "%s", p->complaint);
    t->status = lz_read(image, (void *)p->pixels, p->rows * picture_row_bytes(p));
    if (t->status == LZ_ERROR_INDEX && dtype_is_inexact(dtype))
        return range_refuse(t, working);
    return t->status == LZ_OK;
}

typedef struct writing {
    task *t;
    picture *p;
    const codec *format;
    int quality;
    const char *name; /* for messages */
} writing;

static bool picture_write(FILE *stream, const void *data)
{
    const writing *w = data;
    (void)snprintf(w->p->complaint, sizeof w->p->complaint, "out of memory");
    lz_status status = w->format->encode(stream, w->p, w->quality);
    if (ferror(stream) || (status == LZ_OK && fflush(stream) != 0))
        return system_refuse(w->t, w->name);
    return status == LZ_OK || task_refuse(w->t, status, "%s: %s", w->name, w->p->complaint);
}

static lz_status writing_finish(task *t, picture *p)
{
    free(p->pixels);
    return writing_end(t);
}

lz_status lz_image_write_at(lz_site site, lz_array image, FILE *stream, lz_image_format format,
                            int quality)
{
    task t[1];
    picture p = {0};
    const codec *chosen = codec_of(format);
    if (!task_begin_with_effect(t, site, "image_write", image) ||
        !pointer_check(t, stream, "stream"))
        return writing_finish(t, &p);
    if (!chosen)
        task_refuse(t, LZ_ERROR_ARGUMENT, "%d is not an lz_image_format", (int)format);
    else if (picture_fetch(t, &p, image, chosen, quality))
        picture_write(stream, &(writing){t, &p, chosen, quality, "the stream"});
    return writing_finish(t, &p);
}

lz_status lz_image_save_at(lz_site site, lz_array image, const char *path, int quality)
{
    task t[1];
    picture p = {0};
    const codec *chosen = codec_of(lz_image_format_of(path));
    if (!task_begin_with_effect(t, site, "image_save", image) || !pointer_check(t, path, "path"))
        return writing_finish(t, &p);
    if (!chosen)
        task_refuse(t, LZ_ERROR_ARGUMENT, "%s must end in .png, .jpg or .jpeg", path);
    else if (picture_fetch(t, &p, image, chosen, quality))
        contents_write(t, NULL, path, picture_write, &(writing){t, &p, chosen, quality, path});
    return writing_finish(t, &p);
}
