/* NVIDIA's binary is PTX, which its driver still has to compile. The machine code, a cubin, is kept
 * beside it as a blob. Nothing promises that OpenCL takes one, so the PTX stays.
 *
 * These take a kernel's entry with its binary, need no lock, and do nothing for other devices. */
#ifndef RUNTIME_CACHING_CUBIN_H
#define RUNTIME_CACHING_CUBIN_H

#include "cache/bundle.h"
#include "runtime/context/context.h"

/* A reference to the blob in the context's bundles or on disk; or NULL. */
cache_entry *cubin_find(const runtime *cx, const cache_entry *stored);

/* The same, but it looks in `own` too, which may be NULL; makes it if it can and may; and sees to
 * it that the disk cache has it. */
cache_entry *cubin_obtain(const runtime *cx, const cache_entry *stored, const lz_bundle *own);

/* Whether the disk cache lacks one that could be made. */
bool cubin_is_due(const runtime *cx, const cache_entry *stored);

/* The program from a stored cubin. NULL if there is none, or the driver refuses it. */
cl_program cubin_load(const runtime *cx, const cache_entry *stored, cl_kernel *entry);

#endif
