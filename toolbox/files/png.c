/* PNG, through libpng. */
#include "toolbox/files/codec.h"

#ifdef HAVE_PNG

#include <png.h>

enum {
    BEST_COMPRESSION = 1032 /* of deflate: 258 bytes in two bits */
};

static void failure_note(png_structp png, png_const_charp message)
{
    picture *p = png_get_error_ptr(png);
    (void)snprintf(p->complaint, sizeof p->complaint, "%s", message);
    png_longjmp(png, 1);
}

/* Warnings are about chunks that hold no pixels, and libpng would print them. */
static void warning_ignore(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void bytes_read(png_structp png, png_bytep bytes, size_t count)
{
    if (fread(bytes, 1, count, png_get_io_ptr(png)) != count)
        png_error(png, "it ends too soon");
}

static void byte_order_set(png_structp png)
{
    if (*(const unsigned char *)&(uint16_t){1} == 1)
        png_set_swap(png);
}

static lz_status pixels_decode(png_structp png, png_infop info, FILE *stream, picture *p)
{
    if (setjmp(png_jmpbuf(png)))
        return LZ_ERROR_FILE;
    png_set_read_fn(png, stream, bytes_read);
    png_read_info(png, info);
    p->rows = png_get_image_height(png, info);
    p->columns = png_get_image_width(png, info);
    double stored_bits = png_get_channels(png, info) * png_get_bit_depth(png, info);
    if (!picture_is_plausible(p, stored_bits / BEST_COMPRESSION))
        return LZ_ERROR_FILE;
    png_set_expand(png);
    byte_order_set(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    p->channels = png_get_channels(png, info);
    p->sample_bytes = png_get_bit_depth(png, info) / 8U;
    if (!picture_allocate(p))
        return LZ_ERROR_MEMORY;
    for (int pass = 0; pass < passes; pass++)
        for (size_t row = 0; row < p->rows; row++)
            png_read_row(png, p->pixels + row * picture_row_bytes(p), NULL);
    png_read_end(png, NULL);
    return LZ_OK;
}

static lz_status decode(FILE *stream, picture *p)
{
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, p, failure_note, warning_ignore);
    png_infop info = png_create_info_struct(png);
    lz_status status = info ? pixels_decode(png, info, stream, p) : LZ_ERROR_MEMORY;
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

static lz_status pixels_encode(png_structp png, png_infop info, FILE *stream, const picture *p)
{
    static const int kinds[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(png)))
        return LZ_ERROR_FILE;
    png_init_io(png, stream);
    png_set_IHDR(png, info, (png_uint_32)p->columns, (png_uint_32)p->rows, 8 * (int)p->sample_bytes,
                 kinds[p->channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    byte_order_set(png);
    for (size_t row = 0; row < p->rows; row++)
        png_write_row(png, p->pixels + row * picture_row_bytes(p));
    png_write_end(png, NULL);
    return LZ_OK;
}

static lz_status encode(FILE *stream, picture *p, int quality)
{
    (void)quality;
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, p, failure_note, warning_ignore);
    png_infop info = png_create_info_struct(png);
    lz_status status = info ? pixels_encode(png, info, stream, p) : LZ_ERROR_MEMORY;
    png_destroy_write_struct(&png, &info);
    return status;
}

#else
#define decode NULL
#define encode NULL
#endif

const codec png_codec = {"PNG", "libpng", 0x89, 1000000, decode, encode};
