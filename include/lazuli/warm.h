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

/* The values that a named extent or an input declared as `int` takes, both ends included. For
 * lz_bundle_add_other_sizes, the name is a recorded extent in decimal, such as "20". */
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

/* Add only the general kernels, which can stand in for their faster variants. */
#define LZ_SIZES_GENERAL 2U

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

/* Adds the kernels that recorded graphs would need at other sizes: where an extent has a range in
 * `sizes`, and where two runs show one graph at different sizes. The runs may be in one program or
 * in several. Sizes that follow from such an extent, as n - 1 or 3 * n do, vary with it. A graph
 * whose shapes then no longer fit is passed over, with a warning in the context's log.
 *
 * The arguments are as for lz_bundle_add_program, which adds the graphs as they are. */
LZ_API lz_status lz_bundle_add_other_sizes_at(lz_site site, lz_bundle *bundle, lz_context *context,
                                              size_t count, const lz_program *const *programs,
                                              const lz_sizes *sizes);
#define lz_bundle_add_other_sizes(...) lz_bundle_add_other_sizes_at(LZ_HERE, __VA_ARGS__)

/* ---- Tuning ---- */

/* What the search found for one evaluation. Later versions may add fields at the end. */
typedef struct lz_tuned {
    size_t graph;          /* of the program, from 0 */
    const char *skipped;   /* why it could not be tuned, or "" */
    const char *schedules; /* the winners, a line each; "" if the default stays */
    size_t rivals, tried;  /* other schedules that its kernels could have */
    /* Of those tried, how many were dropped for giving other bits, or for not building or running.
     */
    size_t differed, failed;
    double default_seconds, tuned_seconds; /* of one run, if there are winners */
} lz_tuned;

/* What it is given lasts until it returns. It must not use the context. */
typedef void lz_tuned_callback(const lz_tuned *tuned, void *data);

/* Times other schedules for the program's kernels on the device, with made-up data, and adds those
 * that clearly win to the bundle, with their sources. A context that has the bundle then uses them
 * for the same evaluation at the same sizes, and gets the same bits as without. So each named
 * extent needs one size in `sizes`. The arguments are as for lz_bundle_add_program, and
 * lz_bundle_fill should follow.
 *
 * It starts no rival after `seconds`. `tell` may be NULL, and hears of each evaluation that has
 * rivals. */
LZ_API lz_status lz_bundle_tune_at(lz_site site, lz_bundle *bundle, lz_context *context,
                                   const lz_program *program, const lz_sizes *sizes, double seconds,
                                   lz_tuned_callback *tell, void *data);
#define lz_bundle_tune(...) lz_bundle_tune_at(LZ_HERE, __VA_ARGS__)

LZ_END_DECLARATIONS_

#endif
