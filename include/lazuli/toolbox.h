/* The toolbox: files, images, signals and linear algebra. Link with -llazuli-toolbox -llazuli.
 *
 *     lz_array photo = lz_image_load(cx, "photo.jpg");                 // uint8[rows, columns, 3]
 *     lz_array gray = lz_convert_color(photo, LZ_COLOR_RGB, LZ_COLOR_GRAY);
 *     lz_image_save(lz_resize(lz_median_filter(gray, 3), LZ_SHAPE(480, 640)), "small.png");
 *
 * Its operations are as lazy as the core's, and pass errors on in the same way. Above each is its
 * macro's form, with optional arguments in brackets. See docs/toolbox.md. */
#ifndef LAZULI_TOOLBOX_H
#define LAZULI_TOOLBOX_H

#include "../lazuli.h"
#include "toolbox/archives.h"
#include "toolbox/color.h"
#include "toolbox/convolution.h"
#include "toolbox/csv.h"
#include "toolbox/features.h"
#include "toolbox/fft.h"
#include "toolbox/figures.h"
#include "toolbox/filters.h"
#include "toolbox/image_files.h"
#include "toolbox/layers.h"
#include "toolbox/linalg.h"
#include "toolbox/matching.h"
#include "toolbox/mersenne.h"
#include "toolbox/restoration.h"
#include "toolbox/sampling.h"
#include "toolbox/segmentation.h"
#include "toolbox/sparse.h"

LZ_BEGIN_DECLARATIONS_

/* Adds the toolbox's functions to the language of a context. The C calls work without it. */
LZ_API lz_status lz_register_toolbox_at(lz_site site, lz_context *context);
#define lz_register_toolbox(context) lz_register_toolbox_at(LZ_HERE, context)

LZ_END_DECLARATIONS_

#endif
