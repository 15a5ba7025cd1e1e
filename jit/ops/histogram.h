/* Histograms, for a range whose ends may have types. Each begins and finishes a call. */
#ifndef JIT_OPS_HISTOGRAM_H
#define JIT_OPS_HISTOGRAM_H

#include "jit/ops/typed_number.h"
#include "lazuli/scatter.h"

/* lz_histogram, which also stores the edges unless `edges` is NULL. A range is two real numbers. */
lz_array histogram_count(lz_site site, lz_array x, const lz_array *weights, lz_operand bins,
                         const typed_number *range, lz_array *edges);

lz_array histogram_edges(lz_site site, lz_array x, lz_operand bins, const typed_number *range);

#endif
