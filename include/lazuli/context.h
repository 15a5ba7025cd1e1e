/* Contexts, and the scopes that own arrays. */
#ifndef LAZULI_CONTEXT_H
#define LAZULI_CONTEXT_H

#include "types.h"

LZ_BEGIN_DECLARATIONS_

typedef enum lz_math {
    /* Each operation is rounded by itself, so a value has the same bits however the graph is fused.
     * On real types, + - * / and sqrt equal NumPy's bit for bit. */
    LZ_MATH_DEFAULT = 0,
    /* Another name for the default. */
    LZ_MATH_STRICT = 1,
    /* Multiply-add may contract, small powers become products, float16 stays in float between
     * casts, scattered sums take any order, and the device's native approximations are allowed. */
    LZ_MATH_FAST = 2
} lz_math;

typedef enum lz_log_level {
    LZ_LOG_WARNING = 1, /* something is amiss and Lazuli goes on, such as a cache it cannot use */
    LZ_LOG_INFO = 2     /* something slow, such as a build */
} lz_log_level;

/* Gets one line, without a newline, on any thread and with no lock held. It may be called in the
 * middle of a build, so on that context it must not evaluate, wait for builds or close. */
typedef void lz_log_function(lz_log_level level, const char *message, void *data);

/* Start from LZ_OPTIONS_INIT. A field left at zero takes its environment variable, if it has one
 * and that is set, and then its default. */
typedef struct lz_options {
    size_t size; /* sizeof(lz_options), so that the struct can grow */
    /* LAZULI_DEVICE: "gpu", "cpu", an index, or part of a device's or platform's name; with ":N"
     * after it, only N of its compute units. "none" opens a context that builds graphs and cannot
     * evaluate them. Default: the best GPU, else a CPU device. */
    const char *device;
    /* LAZULI_CACHE_DIR: the kernel cache. Default: lazuli under XDG_CACHE_HOME or ~/.cache. */
    const char *cache_dir;
    /* LAZULI_KERNEL_FORM: "gpu" or "cpu", to shape kernels for that kind of device whatever the
     * device is. It lets tests run either form anywhere. */
    const char *kernel_form;
    lz_math math;
    /* Evaluations make their plans and run nothing, and every array is a placeholder: for warming
     * and explaining programs of any size. See lazuli/warm.h. */
    bool plan_only;
    /* LAZULI_NO_COMPILE=1: a kernel that is in no bundle or cache is an error. */
    bool no_compile;
    /* LAZULI_NO_DISK_CACHE=1: the cache folder is neither read nor written. */
    bool no_disk_cache;
    bool
        reserved_; /* zero; in place of padding, where a later option could not be told from junk */
    /* LAZULI_CACHE_MAX: the size of the disk cache in bytes; the variable also takes K, M and G.
     * Default: 1G. */
    uint64_t cache_max;
    /* LAZULI_BUNDLES: bundle files to take kernels from, with colons between them. A colon in the
     * path of a file that exists is part of that path. */
    const char *bundles;
    /* LAZULI_RECORD: a file to add each distinct graph to. */
    const char *record;
    /* LAZULI_PROFILE: a file or folder to write a profile to. See lazuli/profile.h. */
    const char *profile;
    /* The most device memory to hold, in bytes, the pool included. Default: all of it. */
    uint64_t memory_limit;
    /* The most operations on elements that one evaluation may take. Default: no limit. */
    uint64_t work_limit;
    /* The most programs to keep loaded. Default: 1024. */
    uint64_t max_programs;
    lz_log_function *log;
    void *log_data;
    /* LAZULI_TIER: "compiled" builds each kernel before it runs, and "interpreted" builds none. The
     * default, "auto", interprets while that is quicker, and builds in the background what will
     * repay it. They give the same bits. */
    const char *tier;
} lz_options;

#define LZ_OPTIONS_INIT                                                                       \
    {                                                                                         \
        sizeof(lz_options), NULL, NULL, NULL, LZ_MATH_DEFAULT, false, false, false, false, 0, \
            NULL, NULL, NULL, 0, 0, 0, NULL, NULL, NULL                                       \
    }

/* Opens a context; options may be NULL. Returns NULL on failure: see lz_last_error. */
LZ_API lz_context *lz_open(const lz_options *options);

/* Waits for queued work, finishes writing the kernel cache and releases every array of the
 * context. NULL, or a context that is already closed, is ignored. */
LZ_API void lz_close(lz_context *context);

/* Waits until the device has finished all the work queued so far. */
LZ_API lz_status lz_sync_at(lz_site site, lz_context *context);
#define lz_sync(context) lz_sync_at(LZ_HERE, context)

/* The device's name, valid until lz_close; "" if there is no device or no such context. */
LZ_API const char *lz_device_name(lz_context *context);

/* Whether the device is a GPU. */
LZ_API bool lz_device_is_gpu(lz_context *context);

/* What a context has done since it was opened. */
typedef enum lz_counter {
    LZ_KERNEL_LAUNCHES = 0,
    LZ_SOURCE_BUILDS = 1,         /* programs compiled from OpenCL C */
    LZ_BINARY_LOADS = 2,          /* programs loaded from a bundle or the disk cache */
    LZ_PLANS_MADE = 3,            /* evaluations that found no remembered plan */
    LZ_DEVICE_ALLOCATIONS = 4,    /* buffers that the pool could not supply */
    LZ_BUFFER_COPIES = 5,         /* copies on the device, as before an update */
    LZ_DEVICE_BYTES = 6,          /* held by arrays now, not counting the pool */
    LZ_PEAK_DEVICE_BYTES = 7,     /* the most that LZ_DEVICE_BYTES has been */
    LZ_DEVICE_BUFFERS = 8,        /* that hold LZ_DEVICE_BYTES */
    LZ_POOLED_BYTES = 9,          /* kept for reuse now */
    LZ_POOLED_BUFFERS = 10,       /* that hold those */
    LZ_INTERPRETED_LAUNCHES = 11, /* those of LZ_KERNEL_LAUNCHES that the interpreter ran */
    LZ_INTERPRETER_BUILDS = 12    /* of the interpreter itself, which the others leave out */
} lz_counter;

/* A counter's value; 0 if there is no such context or counter. */
LZ_API uint64_t lz_counter_value(lz_context *context, lz_counter counter);

/* From lz_freeze until lz_thaw, whatever would build or load a program or allocate device memory
 * fails with LZ_ERROR_FORBIDDEN, and leaves its arrays pending. Run a loop for a few rounds and
 * then freeze, and every round that succeeds is proof that it did none of these. */
LZ_API lz_status lz_freeze_at(lz_site site, lz_context *context);
LZ_API lz_status lz_thaw_at(lz_site site, lz_context *context);
#define lz_freeze(context) lz_freeze_at(LZ_HERE, context)
#define lz_thaw(context) lz_thaw_at(LZ_HERE, context)

/* ---- Scopes ----
 *
 * Every new array belongs to the innermost scope that this thread has open on its context, and
 * having none open is an error. Operations borrow their arguments. */

typedef struct lz_scope {
    uint64_t context_;
    uint64_t serial_;
} lz_scope;

LZ_API lz_scope lz_enter_at(lz_site site, lz_context *context);
#define lz_enter(context) lz_enter_at(LZ_HERE, context)

/* Releases the arrays of the scope, and closes the context's scopes inside it. If a variable given
 * to lz_set has gathered much pending work, or if pending arrays keep many released ones alive,
 * this starts that work, so a loop needs no lz_eval. */
LZ_API lz_status lz_leave_at(lz_site site, lz_scope scope);
#define lz_leave(scope) lz_leave_at(LZ_HERE, scope)

/* A handle to the array that belongs to the parent of the scope. The scope stays open. */
LZ_API lz_array lz_escape_at(lz_site site, lz_scope scope, lz_array array);
#define lz_escape(scope, array) lz_escape_at(LZ_HERE, scope, array)

/* A handle that belongs to no scope. It lasts until lz_drop, on any thread, or lz_close. */
LZ_API lz_array lz_keep_at(lz_site site, lz_array array);
#define lz_keep(array) lz_keep_at(LZ_HERE, array)

/* As lz_keep, for a language binding, which needs a handle for every value that its user makes and
 * cannot tell state from temporaries. An evaluation that passes through a held value stores it only
 * if that saves work: a small reduction, the result of a sort or another whole kernel, or anything
 * that repeats what an earlier evaluation computed. Once the latest held values have gathered much
 * pending work, this starts it, so the user's loop needs no lz_eval. */
LZ_API lz_array lz_hold_at(lz_site site, lz_array array);
#define lz_hold(array) lz_hold_at(LZ_HERE, array)

/* What lz_adopt tells of an array, so that a binding need not ask. */
typedef struct lz_adoption {
    lz_context *context;
    lz_dtype dtype;
    int rank;
    bool is_masked; /* its length is that of what a mask selects, so using it may wait */
    bool is_due;    /* lz_start_due has work, which is seldom */
} lz_adoption;

/* The next three are lz_hold and lz_drop for a binding that must let go of an interpreter's lock
 * while it waits. The first two start nothing, and so never wait.
 *
 * This makes a handle of a scope a held one, and fails if the array carries an error. */
LZ_API lz_status lz_adopt_at(lz_site site, lz_array array, lz_adoption *adoption);
#define lz_adopt(array, adoption) lz_adopt_at(LZ_HERE, array, adoption)

LZ_API lz_status lz_drop_only_at(lz_site site, lz_array array);
#define lz_drop_only(array) lz_drop_only_at(LZ_HERE, array)

/* Starts what those two have left. */
LZ_API lz_status lz_start_due_at(lz_site site, lz_context *context);
#define lz_start_due(context) lz_start_due_at(LZ_HERE, context)

/* Releases a handle now: a kept or held one, or one of a scope before the scope ends. */
LZ_API lz_status lz_drop_at(lz_site site, lz_array array);
#define lz_drop(array) lz_drop_at(LZ_HERE, array)

/* Carries a value from one round of a loop to the next:
 *
 *     for (int step = 0; step < steps; step++) {
 *         lz_scope round = lz_enter(cx);
 *         lz_set(&u, lz_add(u, lz_mul(dt, slope(u))));
 *         lz_leave(round);
 *     }
 *
 * It stores in the variable a fresh handle to `next`, with the old handle's owner. The old handle
 * is released only if lz_set made it for this same variable, and not before the scope of the handle
 * that it was set from is left; plain C copies of it then go stale. A function's local variable
 * needs no clean-up: return lz_ref(u), and a later call releases its last handle. If `next` is an
 * error, the variable takes that error and its status is returned. */
LZ_API lz_status lz_set_at(lz_site site, lz_array *variable, lz_array next);
#define lz_set(variable, next) lz_set_at(LZ_HERE, variable, next)

/* A new handle to the array in the innermost scope: a snapshot that lz_set leaves alone. */
LZ_API lz_array lz_ref_at(lz_site site, lz_array array);
#define lz_ref(array) lz_ref_at(LZ_HERE, array)

LZ_END_DECLARATIONS_

#endif
