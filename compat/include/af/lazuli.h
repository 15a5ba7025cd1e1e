/* What Lazuli adds to ArrayFire's C ABI. */
#ifndef AF_LAZULI_H
#define AF_LAZULI_H

#include "graphics.h"

AF_BEGIN_DECLARATIONS_

/* Colours for the values from `low` to `high`, as f32 RGB along dimension 2. ArrayFire applies a
 * colormap only in a window. The maps are Lazuli's own, from AF_COLORMAP_DEFAULT, which is gray, to
 * AF_COLORMAP_BLUE. */
AFAPI af_err aflz_colormap(af_array *out, af_array in, af_colormap map, double low, double high);

/* What a window shows, drawn at any size, as u8 [height width 3] for af_save_image. It also works
 * with AF_DISABLE_GRAPHICS, and so without a display. */
AFAPI af_err aflz_window_image(af_array *out, af_window wind, int width, int height);

AF_END_DECLARATIONS_

#endif
