/* Between streams and pixels in host memory. */
#ifndef TOOLBOX_FILES_CODEC_H
#define TOOLBOX_FILES_CODEC_H

#include <lazuli/types.h>

#include <stdio.h>

/* Rows without gaps, in the machine's byte order. The caller frees `pixels`, even on failure. */
typedef struct picture {
    size_t rows, columns, channels, sample_bytes;
    double file_bytes; /* of what is being read; infinite for a pipe */
    bool luma_only;    /* asked of a reader, whose format may not store that apart */
    unsigned char *pixels;
    char complaint[256]; /* why a codec failed */
} picture;

static inline size_t picture_row_bytes(const picture *p)
{
    return p->columns * p->channels * p->sample_bytes;
}

/* Whether the file can hold the pixels that it claims, if each takes so many bits at the least. If
 * not, it complains. */
bool picture_is_plausible(picture *p, double pixel_bits);

/* For the extents that are set. On failure it complains, and the status is LZ_ERROR_MEMORY. */
bool picture_allocate(picture *p);

/* The functions are NULL if the library was absent. */
typedef struct codec {
    const char *name, *library;
    int first_byte;
    size_t largest_extent;
    lz_status (*decode)(FILE *stream, picture *p);
    lz_status (*encode)(FILE *stream, picture *p, int quality);
} codec;

extern const codec png_codec, jpeg_codec;

#endif
