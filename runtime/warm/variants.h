/* Collects the kernels that a graph's sizes can select. It returns why it failed, or NULL. */
#ifndef RUNTIME_WARM_VARIANTS_H
#define RUNTIME_WARM_VARIANTS_H

#include "jit/base/error.h"
#include "lazuli/warm.h"
#include "runtime/warm/formulas.h"

/* The flags are those of lz_sizes. */
error *variants_of_reading(lz_site site, lz_bundle *bundle, lz_context *context, const reading *r,
                           holding held, uint64_t flags);

#endif
