/* Collects the kernels that a graph's sizes can select. These return why they failed, or NULL. */
#ifndef RUNTIME_WARM_VARIANTS_H
#define RUNTIME_WARM_VARIANTS_H

#include "jit/base/error.h"
#include "lazuli/warm.h"
#include "runtime/warm/formulas.h"

error *variants_of_reading(lz_site site, lz_bundle *bundle, lz_context *context, const reading *r,
                           holding held);

#endif
