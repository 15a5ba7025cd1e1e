/* Connected regions of the last two axes. */
#ifndef TOOLBOX_REGIONS_LABEL_H
#define TOOLBOX_REGIONS_LABEL_H

#include "toolbox/window.h"

/* The regions of `open` that have a seed. Both are bool and of one shape, and seeds are open. */
lz_array regions_seeded(task *t, lz_array seeds, lz_array open, int connectivity);

#endif
