/* The driver's part in making programs. Each step may take long, and none needs the context's lock.
 * The entries are keyed for the context's device. */
#ifndef RUNTIME_CACHING_COMPILE_H
#define RUNTIME_CACHING_COMPILE_H

#include "cache/entry.h"
#include "runtime/caching/orders.h"
#include "runtime/context/context.h"

enum {
    LARGE_GRID = 1 << 16 /* work-items, from about which on PoCL uses other code */
};

/* NULL if the driver refuses the binary. The second also gives its kernel. */
cl_program binary_load(const runtime *cx, const cache_entry *stored);
cl_program kernel_load(const runtime *cx, const cache_entry *stored, cl_kernel *entry);

/* Builds the source, unless the context may not compile. Returns NULL, or why it failed. */
error *source_build(const runtime *cx, const cache_entry *recipe, cl_program *built);

/* Whether the driver compiles more at a kernel's first launch, as PoCL does. */
bool driver_compiles_at_launch(const runtime *cx);

/* Whether that is so, and this kernel can be launched on no elements to bring it about. */
bool recipe_can_warm(const runtime *cx, const cache_entry *recipe);

/* Does that, on a queue of its own: for small grids, and with `all_grids` for large ones too. */
cl_int program_warm(const runtime *cx, const cache_entry *recipe, cl_program built, bool all_grids);

/* Gives the recipe with the program's binary, or NULL. A driver may have none without failing. */
cl_int binary_fetch(const runtime *cx, const cache_entry *recipe, cl_program built, bool warmed,
                    cache_entry **stored);

/* Builds, warms if it can, and fetches. Returns NULL, or why there is no entry. */
error *binary_build(const runtime *cx, const cache_entry *recipe, warming grids,
                    cache_entry **stored);

#endif
