/* Paying for compilation early, and once: builds in the background, bundles that ship with a
 * program, and the upkeep of the disk cache.
 *
 * A kernel is looked for in memory, in the context's bundles and in the disk cache, in that order,
 * and only then compiled. With LAZULI_NO_COMPILE that last step is LZ_ERROR_FORBIDDEN, with a
 * message that says why nothing matched. */
#ifndef LAZULI_CACHE_H
#define LAZULI_CACHE_H

#include "context.h"

LZ_BEGIN_DECLARATIONS_

/* ---- Building in the background ----
 *
 *     lz_array y = model(x);
 *     lz_precompile(y);        // returns at once
 *     load_the_rest();
 *     lz_read(y, out, bytes);  // interprets or awaits the rest; nothing builds twice */

/* Starts to load or build the kernels that evaluating the arrays together would launch. The arrays
 * stay pending. A build that fails is reported by lz_precompile_wait, or by the evaluation.
 * lz_close and the end of the process wait for builds that have begun, and drop the others. A
 * foreign call is left out: it builds what it needs when it runs. */
LZ_API lz_status lz_precompile_at(lz_site site, size_t count, const lz_array *arrays);
#define lz_precompile(...) \
    lz_precompile_at(LZ_HERE, LZ_COUNT_(__VA_ARGS__), LZ_LIST_(lz_array, __VA_ARGS__))
#define lz_precompile_all(count, arrays) lz_precompile_at(LZ_HERE, count, arrays)

/* Whether evaluating the arrays together would first have to load or build a kernel that has not
 * been started on. False too if the evaluation would fail before that. */
LZ_API bool lz_precompile_needed_at(lz_site site, size_t count, const lz_array *arrays);
#define lz_precompile_needed(...) \
    lz_precompile_needed_at(LZ_HERE, LZ_COUNT_(__VA_ARGS__), LZ_LIST_(lz_array, __VA_ARGS__))

/* How many of the context's kernels are still being loaded or built. */
LZ_API size_t lz_precompile_pending(lz_context *context);

/* Waits until none is, and returns the first failure since the last wait. */
LZ_API lz_status lz_precompile_wait_at(lz_site site, lz_context *context);
#define lz_precompile_wait(context) lz_precompile_wait_at(LZ_HERE, context)

/* ---- Bundles ----
 *
 * A bundle is a set of kernels, each with its source and with binaries for any number of devices,
 * and of blobs. As a file or as bytes it can be moved anywhere. `lazuli warm --bundle` makes one,
 * and so does this:
 *
 *     lz_bundle *bundle = lz_bundle_new();
 *     lz_bundle_add_arrays(bundle, y);     // the sources of what y needs
 *     lz_bundle_fill(bundle, cx);          // their binaries for this device
 *     lz_bundle_update(bundle, "app.lzb"); // beside those of other devices in that file
 *     lz_bundle_free(bundle);
 *
 * A bundle holds code that will run, so treat one as you would a shared library. Threads may share
 * a bundle while none changes it. */
typedef struct lz_bundle lz_bundle;

/* These return NULL on failure: see lz_last_error. A missing or damaged bundle is LZ_ERROR_FILE.
 * The bytes are copied. */
LZ_API lz_bundle *lz_bundle_new(void);
LZ_API lz_bundle *lz_bundle_load_at(lz_site site, const char *path);
#define lz_bundle_load(path) lz_bundle_load_at(LZ_HERE, path)
LZ_API lz_bundle *lz_bundle_from_memory_at(lz_site site, const void *bytes, size_t size);
#define lz_bundle_from_memory(bytes, size) lz_bundle_from_memory_at(LZ_HERE, bytes, size)

/* NULL is ignored. */
LZ_API void lz_bundle_free(lz_bundle *bundle);

/* Lets the context load from the bundle, as if LAZULI_BUNDLES had named it. The context takes what
 * it needs, so the bundle may be freed at once. */
LZ_API lz_status lz_use_bundle_at(lz_site site, lz_context *context, const lz_bundle *bundle);
#define lz_use_bundle(context, bundle) lz_use_bundle_at(LZ_HERE, context, bundle)

/* What the bundle's file would hold, valid until the bundle is changed or freed. NULL on failure.
 */
LZ_API const void *lz_bundle_bytes_at(lz_site site, lz_bundle *bundle, size_t *size);
#define lz_bundle_bytes(bundle, size) lz_bundle_bytes_at(LZ_HERE, bundle, size)

/* Both replace the file atomically. lz_bundle_update also keeps what the old file had, and so
 * refuses one that is not a bundle. */
LZ_API lz_status lz_bundle_save_at(lz_site site, const lz_bundle *bundle, const char *path);
#define lz_bundle_save(bundle, path) lz_bundle_save_at(LZ_HERE, bundle, path)
LZ_API lz_status lz_bundle_update_at(lz_site site, const lz_bundle *bundle, const char *path);
#define lz_bundle_update(bundle, path) lz_bundle_update_at(LZ_HERE, bundle, path)

/* Adds what `other` has. Here and below, nothing is ever added twice. */
LZ_API lz_status lz_bundle_merge_at(lz_site site, lz_bundle *bundle, const lz_bundle *other);
#define lz_bundle_merge(bundle, other) lz_bundle_merge_at(LZ_HERE, bundle, other)

/* Adds the sources of the kernels that evaluating the arrays together would launch. Unlike
 * lz_bundle_add_program, it prepares no foreign call. */
LZ_API lz_status lz_bundle_add_arrays_at(lz_site site, lz_bundle *bundle, size_t count,
                                         const lz_array *arrays);
#define lz_bundle_add_arrays(bundle, ...)                            \
    lz_bundle_add_arrays_at(LZ_HERE, bundle, LZ_COUNT_(__VA_ARGS__), \
                            LZ_LIST_(lz_array, __VA_ARGS__))

/* Adds the source of the interpreter for the context's device. With its binary, a program whose
 * tier is "interpreted" runs any expression without a compiler. */
LZ_API lz_status lz_bundle_add_interpreter_at(lz_site site, lz_bundle *bundle, lz_context *context);
#define lz_bundle_add_interpreter(bundle, context) \
    lz_bundle_add_interpreter_at(LZ_HERE, bundle, context)

/* Adds the programs that the context holds, with their binaries, and every blob that it has loaded
 * or saved. It compiles only those that the automatic tier has interpreted so far. */
LZ_API lz_status lz_bundle_add_used_at(lz_site site, lz_bundle *bundle, lz_context *context);
#define lz_bundle_add_used(bundle, context) lz_bundle_add_used_at(LZ_HERE, bundle, context)

/* The kernels keep the order in which they were added, in files too. The texts last as long as the
 * bundle, and are NULL for an index past the end. */
LZ_API size_t lz_bundle_count(const lz_bundle *bundle);
LZ_API const char *lz_bundle_name(const lz_bundle *bundle, size_t index);
LZ_API const char *lz_bundle_source(const lz_bundle *bundle, size_t index);

/* Whether the kernel was generated for the context's kind of device. */
LZ_API bool lz_bundle_suits(const lz_bundle *bundle, lz_context *context, size_t index);

/* Whether the disk cache has the kernel's binary for this device, as lz_bundle_build leaves it. */
LZ_API bool lz_bundle_is_cached(const lz_bundle *bundle, lz_context *context, size_t index);

/* Sees to it that the bundle, and the disk cache if that can be written, have the kernel's binary
 * for this device. Unless one is at hand, this builds the source and launches it on no elements, so
 * that the binary also holds the code which the driver makes at a launch. */
LZ_API lz_status lz_bundle_build_at(lz_site site, lz_bundle *bundle, lz_context *context,
                                    size_t index);
#define lz_bundle_build(bundle, context, index) lz_bundle_build_at(LZ_HERE, bundle, context, index)

/* lz_bundle_build for every kernel that suits the device. */
LZ_API lz_status lz_bundle_fill_at(lz_site site, lz_bundle *bundle, lz_context *context);
#define lz_bundle_fill(bundle, context) lz_bundle_fill_at(LZ_HERE, bundle, context)

/* ---- Blobs ----
 *
 * A library on top of Lazuli can keep what is slow to make in the same cache and bundles:
 *
 *     void *plan = lz_blob_load(cx, LZ_BLOB_DEVICE, "fft-1", &sizes, sizeof sizes, &size);
 *     if (!plan && lz_permit_build(cx, "an FFT plan") == LZ_OK) {
 *         plan = build_plan(&sizes, &size);
 *         lz_blob_save(cx, LZ_BLOB_DEVICE, "fft-1", &sizes, sizeof sizes, plan, size);
 *     }
 *
 * A blob is found by its name and the bytes of its key. Put a version in the name. */
typedef enum lz_blob_kind {
    LZ_BLOB_PORTABLE = 0, /* the same for every device, and for a context without one */
    LZ_BLOB_DEVICE = 1    /* for this device and driver alone */
} lz_blob_kind;

/* A verified copy, to be released with free. NULL if there is none, which is no error. */
LZ_API void *lz_blob_load(lz_context *context, lz_blob_kind kind, const char *name, const void *key,
                          size_t key_size, size_t *size);

/* `size` is at least 1. A disk cache that cannot be written is no error. */
LZ_API lz_status lz_blob_save_at(lz_site site, lz_context *context, lz_blob_kind kind,
                                 const char *name, const void *key, size_t key_size,
                                 const void *data, size_t size);
#define lz_blob_save(context, kind, name, key, key_size, data, size) \
    lz_blob_save_at(LZ_HERE, context, kind, name, key, key_size, data, size)

/* Ask before compiling for the device. LZ_ERROR_FORBIDDEN, with `what` in the message, if the
 * context may not compile; otherwise this counts as one of its LZ_SOURCE_BUILDS. */
LZ_API lz_status lz_permit_build_at(lz_site site, lz_context *context, const char *what);
#define lz_permit_build(context, what) lz_permit_build_at(LZ_HERE, context, what)

/* ---- The disk cache ----
 *
 * Only lz_cache_import needs a context with a device. All of this is safe while other processes
 * use the cache, and touches no file that is not named like one of Lazuli's. */

/* The folder, valid until lz_close; "" if the context has no disk cache. It need not exist yet. */
LZ_API const char *lz_cache_dir(lz_context *context);

/* The size that the entries are kept under, in bytes. */
LZ_API uint64_t lz_cache_max(lz_context *context);

/* Evaluation goes on without a cache that it cannot use; this says why that is. LZ_ERROR_FORBIDDEN
 * for a folder that other users could write, and LZ_ERROR_FILE for one that cannot be opened or,
 * with `writing`, cannot be made or written. A context without a disk cache fails only then. */
LZ_API lz_status lz_cache_check_at(lz_site site, lz_context *context, bool writing);
#define lz_cache_check(context, writing) lz_cache_check_at(LZ_HERE, context, writing)

/* A binary, a kernel of a bundle that has none, or a blob. Later versions may add fields at the
 * end. No text is NULL, and of a damaged entry only the first four fields are known. */
typedef struct lz_cache_entry {
    const char *key;    /* 32 hexadecimal digits */
    const char *damage; /* what is wrong with it; "" if nothing is */
    uint64_t bytes;
    int64_t last_used; /* in seconds since 1970; 0 in a bundle */
    const char *name;  /* of the kernel function, or of the blob */
    const char *source, *options;
    const char *platform, *device, *driver;
    const char *version; /* of the Lazuli that made it */
    uint64_t binary_bytes;
    lz_math math;
    bool is_blob;
    bool is_warmed; /* it holds the driver's launch-time code for arrays of any size */
} lz_cache_entry;

/* The entry lasts until the visitor returns, with false to stop. It may use Lazuli, but
 * not close the context. */
typedef bool lz_cache_visitor(const lz_cache_entry *entry, void *data);

/* Reads and verifies each entry, the most recently used first. That does not count as a use. */
LZ_API lz_status lz_cache_visit_at(lz_site site, lz_context *context, lz_cache_visitor *visitor,
                                   void *data);
#define lz_cache_visit(context, visitor, data) lz_cache_visit_at(LZ_HERE, context, visitor, data)

/* The same for a bundle: its binaries and blobs, then the kernels that have only a source. */
LZ_API lz_status lz_bundle_visit_at(lz_site site, const lz_bundle *bundle,
                                    lz_cache_visitor *visitor, void *data);
#define lz_bundle_visit(bundle, visitor, data) lz_bundle_visit_at(LZ_HERE, bundle, visitor, data)

/* Deletes one entry; it is no error if it has gone already. */
LZ_API lz_status lz_cache_remove_at(lz_site site, lz_context *context, const char *key);
#define lz_cache_remove(context, key) lz_cache_remove_at(LZ_HERE, context, key)

/* Deletes the least recently used entries until the rest fit in `bytes`, and what writers left
 * unfinished over an hour ago. 0 deletes all of Lazuli's files. */
LZ_API lz_status lz_cache_prune_at(lz_site site, lz_context *context, uint64_t bytes);
#define lz_cache_prune(context, bytes) lz_cache_prune_at(LZ_HERE, context, bytes)

/* Puts the bundle's blobs, and its kernels that suit the device, in the disk cache. Those with no
 * binary for this driver are built from their stored source. */
LZ_API lz_status lz_cache_import_at(lz_site site, lz_context *context, const lz_bundle *bundle);
#define lz_cache_import(context, bundle) lz_cache_import_at(LZ_HERE, context, bundle)

LZ_END_DECLARATIONS_

#endif
