/* PNG and JPEG files.
 *
 *     lz_array photo = lz_image_load(cx, "photo.jpg");
 *     if (lz_image_save(lz_flip(photo, 1), "mirrored.png") != LZ_OK)
 *         fprintf(stderr, "%s\n", lz_last_error());
 *
 * An image is [rows, columns] if it is gray, and otherwise [rows, columns, channels]: 2 for gray
 * and alpha, 3 for RGB, 4 for RGB and alpha. A file that is missing, damaged or of another kind,
 * or that cannot be written, is LZ_ERROR_FILE. */
#ifndef LAZULI_TOOLBOX_IMAGE_FILES_H
#define LAZULI_TOOLBOX_IMAGE_FILES_H

#include "defaults.h"

#include <stdio.h>

LZ_BEGIN_DECLARATIONS_

typedef enum lz_image_format {
    LZ_NO_IMAGE_FORMAT = 0,
    LZ_IMAGE_PNG = 1,
    LZ_IMAGE_JPEG = 2
} lz_image_format;

#define LZ_JPEG_QUALITY 90 /* the default */

/* The format that a name's ending stands for: .png, .jpg or .jpeg, in either case. */
LZ_API lz_image_format lz_image_format_of(const char *path);

/* Whether the toolbox was built with the format's library. Without it, the calls below give
 * LZ_ERROR_UNSUPPORTED. */
LZ_API bool lz_has_image_format(lz_image_format format);

/* The contents decide the format. The result is uint8, or uint16 for a PNG of 16 bits. Pixels come
 * as they are stored: gamma, colour profiles and orientation tags are not applied. */
LZ_API lz_array lz_image_load_at(lz_site site, lz_context *context, const char *path);
#define lz_image_load(context, path) lz_image_load_at(LZ_HERE, context, path)

/* The same, except that a colour JPEG gives the gray image that it stores beside its colours, which
 * are then not decoded. A file that stores RGB, as a PNG does, still gives that. */
LZ_API lz_array lz_image_load_luma_at(lz_site site, lz_context *context, const char *path);
#define lz_image_load_luma(context, path) lz_image_load_luma_at(LZ_HERE, context, path)

/* lz_image_save(image, path [, quality]). The name decides the format. uint8 and uint16 are written
 * as they are, and bool and floats from 0 to 1 as 8 bits. NaN, and floats outside -0.5 to 1.5, are
 * LZ_ERROR_ARGUMENT. JPEG has 8 bits and no alpha, and a quality from 1 to 100. An existing file is
 * replaced only once the new one is complete. */
LZ_API lz_status lz_image_save_at(lz_site site, lz_array image, const char *path, int quality);
#define lz_image_save(...) \
    LZ_DEFAULTS_(LZ_IMAGE_SAVE_, (LZ_NEEDED_, LZ_NEEDED_, LZ_JPEG_QUALITY, 0), __VA_ARGS__)

/* lz_image_read(cx, stream) and lz_image_write(image, stream, format [, quality]) do the same on a
 * stream, which need not be seekable; fmemopen and open_memstream make one of memory. When writing
 * fails with LZ_ERROR_FILE, errno has the cause too. */
LZ_API lz_array lz_image_read_at(lz_site site, lz_context *context, FILE *stream);
LZ_API lz_status lz_image_write_at(lz_site site, lz_array image, FILE *stream,
                                   lz_image_format format, int quality);
#define lz_image_read(context, stream) lz_image_read_at(LZ_HERE, context, stream)
#define lz_image_write(...)                                                                 \
    LZ_DEFAULTS_(LZ_IMAGE_WRITE_, (LZ_NEEDED_, LZ_NEEDED_, LZ_NEEDED_, LZ_JPEG_QUALITY, 0), \
                 __VA_ARGS__)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_IMAGE_SAVE_(image, path, quality, spare) lz_image_save_at(LZ_HERE, image, path, quality)
#define LZ_IMAGE_WRITE_(image, stream, format, quality, spare) \
    lz_image_write_at(LZ_HERE, image, stream, format, quality)

#endif
