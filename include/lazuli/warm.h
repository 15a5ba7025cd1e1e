/* Planning without data, to find the kernels that a program will need. See docs/warming.md. */
#ifndef LAZULI_WARM_H
#define LAZULI_WARM_H

#include "cache.h"
#include "language.h"

LZ_BEGIN_DECLARATIONS_

/* An array with a type and a shape, of any size, that takes no memory and has no values. What is
 * built on it can be explained and compiled. Evaluating that is an error, except on a context with
 * the option `plan_only`, where it gives more placeholders. */
LZ_API lz_array lz_placeholder_at(lz_site site, lz_context *context, lz_dtype dtype,
                                  lz_shape shape);
#define lz_placeholder(context, dtype, shape) lz_placeholder_at(LZ_HERE, context, dtype, shape)

/* ---- Every kernel of a program ----
 *
 *     lz_options options = LZ_OPTIONS_INIT;
 *     options.plan_only = true;
 *     lz_context *cx = lz_open(&options);
 *     lz_program *program = lz_parse("x: float32[n, 768]; x / sum(x, axis=0)", NULL);
 *     lz_bundle *bundle = lz_bundle_new();
 *     lz_bundle_add_program(bundle, cx, program, NULL, NULL);    // the sources, for any n
 *     lz_bundle_fill(bundle, cx);                                // and their binaries
 */

/* The values that a named extent or an input declared as `int` takes, both ends included. */
typedef struct lz_size_range {
    const char *name;
    int64_t least, most;
} lz_size_range;

/* Start from LZ_SIZES_INIT, which means any size that the device can hold. */
typedef struct lz_sizes {
    size_t size; /* sizeof(lz_sizes), so that the struct can grow */
    size_t range_count;
    const lz_size_range *ranges; /* one for a name that the program lacks is ignored */
    uint64_t flags;
} lz_sizes;

/* Stop at the first sizes at which the program has a kernel: enough to check it. */
#define LZ_SIZES_FIRST 1U

#define LZ_SIZES_INIT                \
    {                                \
        sizeof(lz_sizes), 0, NULL, 0 \
    }

/* Adds the source of each kernel that the program could launch on the context's device: for its
 * last value, or for what it states with `evaluate`, and for each graph of a recording. Every input
 * must be declared. The context needs the option `plan_only`, and no other thread may use it
 * meanwhile. `sizes` and `diagnostic` may be NULL.
 *
 * Sizes at which the program fails are passed over; if it fails at all of them, so does this. More
 * than 10,000 kernels for one graph are LZ_ERROR_LIMIT. */
LZ_API lz_status lz_bundle_add_program_at(lz_site site, lz_bundle *bundle, lz_context *context,
                                          const lz_program *program, const lz_sizes *sizes,
                                          lz_diagnostic *diagnostic);
#define lz_bundle_add_program(...) lz_bundle_add_program_at(LZ_HERE, __VA_ARGS__)

LZ_END_DECLARATIONS_

#endif
