/* Recipes: cache entries without a binary, which say all that it takes to build a kernel. */
#ifndef RUNTIME_CACHING_RECIPE_H
#define RUNTIME_CACHING_RECIPE_H

#include "cache/bundle.h"
#include "jit/plan/kernel.h"
#include "runtime/context/context.h"

/* Emits the source. The result is keyed for the context's device, if it has one. NULL if memory
 * runs out. These read only what never changes in a context, so they need no lock. */
cache_entry *recipe_of(const runtime *cx, const kernel *description);

/* The same kernel, keyed for the context's device. */
cache_entry *recipe_for_device(const runtime *cx, const cache_entry *recipe);

/* Whether the source was generated for the context's kind of device. */
bool recipe_suits(const runtime *cx, const cache_entry *recipe);

/* Sets the platform, device and driver. */
void fields_name_device(const runtime *cx, entry_fields *is);

/* Adds the kernel's recipe, unless the bundle has it. False if memory runs out. */
bool bundle_add_kernel(lz_bundle *bundle, const runtime *cx, const kernel *description);

typedef struct target_name {
    char text[80];
} target_name;

/* A device that differs in anything before the comma could not build the source, or would never ask
 * for it. One with other compute units only asks for it at other sizes. */
target_name target_of(const runtime *cx);

/* Whether two targets name one kind of device, perhaps with other numbers of compute units. */
bool targets_are_alike(const char *a, const char *b);

#endif
