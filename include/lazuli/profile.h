/* Where the time went: what a context launched, moved and built, and which lines caused it.
 *
 * A context keeps these records if it is opened with lz_options.profile or LAZULI_PROFILE. That
 * names a file or folder for them, which `lazuli profile` shows; or a program reads its own:
 *
 *     lz_options options = LZ_OPTIONS_INIT;
 *     options.profile = LZ_PROFILE_IN_MEMORY;
 *     lz_context *cx = lz_open(&options);
 *     ...
 *     lz_profile *profile = lz_profile_take(cx);
 *     for (size_t i = 0; profile && i < profile->kernel_count; i++) {
 *         const lz_profile_kernel *k = profile->kernels[i];
 *         printf("%s: %s: %.3f ms\n", k->site, k->expression, 1e-6 * (double)k->device_ns);
 *     }
 *     lz_profile_free(profile);
 *
 * The library allocates every struct here, and later versions may add fields at their ends. No
 * string is NULL: one that is unknown, or does not apply, is empty. See docs/profiling.md. */
#ifndef LAZULI_PROFILE_H
#define LAZULI_PROFILE_H

#include "context.h"

LZ_BEGIN_DECLARATIONS_

/* A value of lz_options.profile: keep the records, and write no file. */
#define LZ_PROFILE_IN_MEMORY ":memory:"

/* ---- Kernels ---- */

/* An operation that was fused into a kernel. */
typedef struct lz_profile_line {
    /* "main.c:12"; from text, "main.c:12: line 2, column 7" or "blur.lz:2:7" */
    const char *site;
    const char *operation; /* such as "add" */
    const char *excerpt;   /* for a site inside a text of several lines, that line */
} lz_profile_line;

/* Where a kernel's program came from. */
typedef enum lz_cache_level {
    LZ_FROM_MEMORY = 0, /* the context had it already, for other lines */
    LZ_FROM_BUNDLE = 1,
    LZ_FROM_DISK = 2,
    LZ_FROM_COMPILER = 3,
    LZ_FROM_NOWHERE = 4 /* it had none yet: only the interpreter has run it */
} lz_cache_level;

/* Why lines that had a program already needed another. */
typedef enum lz_rebuild_cause {
    LZ_REBUILD_NONE = 0,
    LZ_REBUILD_SIZES = 1,  /* the same operations, on shapes of another class */
    LZ_REBUILD_TYPES = 2,  /* the same operations, on other element types */
    LZ_REBUILD_GRAPH = 3,  /* other operations, or another number of them */
    LZ_REBUILD_EVICTED = 4 /* the same program, which lz_options.max_programs had pushed out */
} lz_rebuild_cause;

/* One program, as launched by one set of lines. Numbers are totals over all its launches. */
typedef struct lz_profile_kernel {
    const char *name;       /* of the kernel function, or of a foreign call */
    const char *expression; /* one line in Lazuli's language, cut short if it is long */
    const char *source;     /* its OpenCL C */
    const char *site;       /* of its last operation */
    size_t line_count;
    const lz_profile_line *const *lines; /* operands first */

    uint64_t launches;
    uint64_t device_ns;
    uint64_t bytes_read, bytes_written; /* each element that a launch touches counts once */
    uint64_t unfused_bytes;             /* both, if each operation were a kernel of its own */
    uint64_t operations;                /* one for each element of each operation */
    uint64_t cost; /* the same in simple instructions: an exp is 10 and a sin 25 */

    uint64_t global_size, local_size;    /* in work-items, at the latest launch */
    uint64_t local_bytes, private_bytes; /* of a group and of an item, as the driver tells them */

    uint64_t plan_ns; /* a plan of several kernels counts for its first */
    uint64_t emit_ns, build_ns, load_ns;
    uint64_t programs;          /* times that its program was built or loaded */
    uint64_t rebuilds;          /* times that it was needed by lines that had another */
    lz_cache_level cache_level; /* of the first; memory answers every later launch */
    lz_rebuild_cause rebuild_cause;

    /* A costly value that it computed, though the same had been computed before. */
    const char *repeated_site;
    uint64_t repeats;
    /* An access that skips elements, or is transposed, and the elements from one neighbour to the
     * next: 1 if there is no such access. */
    const char *strided_site;
    int64_t stride;
    /* An operation that promoted a narrower array to double precision without being asked to. */
    const char *widened_site;
    lz_dtype widened_from; /* or LZ_NO_DTYPE */
    bool transposed;       /* of the strided access */
    bool doubles;          /* it computes in double precision */
    /* A sort, scatter, whole kernel or foreign call: each of its arrays but a scatter's target
     * counts whole, and its operations are unknown. */
    bool opaque;

    /* The part of the totals above that the interpreter ran, which says nothing of the kernel's
     * speed. */
    uint64_t interpreted_launches, interpreted_ns;
    uint64_t interpreted_bytes, interpreted_operations, interpreted_cost;
    /* The host's wait for its plan and program, in the evaluations that count as its rebuilds. */
    uint64_t rebuild_ns;
    uint64_t repeated_percent; /* of its work, the part that its repeated value takes */
    uint64_t double_percent;   /* of its traffic, the part that is in double precision */

    /* A loop on the host: evaluations that went on from their own earlier result, with no array
     * passed to or from the host between. The rounds and the time that the host took to make their
     * nodes count for an evaluation's first kernel. */
    const char *loop_site, *loop_excerpt; /* of the call that evaluated */
    uint64_t loop_rounds, loop_host_ns;
    uint64_t loop_idle_ns; /* of the device, before this kernel's launches in those rounds */
} lz_profile_kernel;

/* ---- Transfers and the timeline ---- */

typedef enum lz_profile_kind {
    LZ_PROFILE_LAUNCH = 0,
    LZ_PROFILE_WRITE = 1, /* from the host to the device */
    LZ_PROFILE_READ = 2,  /* from the device to the host */
    LZ_PROFILE_COPY = 3,  /* on the device, such as before an update of a shared array */
    LZ_PROFILE_PLAN = 4,  /* this and the rest are the host's work for a kernel */
    LZ_PROFILE_EMIT = 5,
    LZ_PROFILE_BUILD = 6,
    LZ_PROFILE_LOAD = 7
} lz_profile_kind;

/* The transfers of one kind that one call made, in total. */
typedef struct lz_profile_transfer {
    const char *site, *operation;
    uint64_t count, bytes;
    uint64_t device_ns;
    uint64_t wait_ns;  /* on the host, the wait for earlier kernels included */
    uint64_t launches; /* for reads: kernels queued since the read before */
    lz_profile_kind kind;
    const char *excerpt; /* as of a kernel's line */
    /* Reads that the call waited for, but for the arrays that a stream gives for its new input. */
    uint64_t stalls;
    /* What those cost: their round trips, and the device's idle time after each, up to the time
     * that the host had waited for kernels. */
    uint64_t stall_ns;
    /* Those of 256 KiB or more that pinned memory might have made faster. */
    uint64_t unpinned_count, unpinned_bytes, unpinned_ns;
} lz_profile_transfer;

/* Times are OpenCL's four, moved to the host's clock and counted from lz_open. */
typedef struct lz_profile_event {
    lz_profile_kind kind;
    uint32_t index; /* in `transfers` for a write, read or copy, and otherwise in `kernels` */
    uint64_t queued_ns, submitted_ns, start_ns, end_ns;
    uint64_t bytes;
    uint64_t global_size;
    const char *command; /* such as "CL_COMMAND_READ_BUFFER"; empty for work on the host */
    bool interpreted;    /* a launch that the interpreter ran */
} lz_profile_event;

/* ---- The whole ---- */

/* Totals are exact however long a context lives. Memory is bounded all the same: the timeline keeps
 * the latest 16,384 events, and kernels beyond the first 4,096 share one entry, "(others)". */
typedef struct lz_profile {
    const char *label;  /* see lz_profile_label */
    const char *device; /* its name */
    size_t kernel_count;
    const lz_profile_kernel *const *kernels; /* in the order of their first use */
    size_t transfer_count;
    const lz_profile_transfer *const *transfers;
    size_t event_count;
    const lz_profile_event *const *events;
    uint64_t events_dropped; /* earlier ones, which the totals still count */
    uint64_t peak_device_bytes;
    uint64_t opened_unix_ns, elapsed_ns;
    /* False on the caller's own queue, if that lacks CL_QUEUE_PROFILING_ENABLE. Work on the device
     * then has a duration of zero, and the rest of the records is as usual. */
    bool timed;
} lz_profile;

/* Waits for queued work, and returns a copy of the records so far, which outlives the context.
 * NULL on failure, such as on a context that does not profile: see lz_last_error. */
LZ_API lz_profile *lz_profile_take_at(lz_site site, lz_context *context);
#define lz_profile_take(context) lz_profile_take_at(LZ_HERE, context)

/* The records as the JSON that LAZULI_PROFILE writes. The text lasts as long as the profile. NULL
 * on failure. */
LZ_API const char *lz_profile_json(lz_profile *profile);

/* NULL is ignored. */
LZ_API void lz_profile_free(lz_profile *profile);

/* Names the context's lane among merged profiles; the text is copied. The default is "rank N" under
 * an MPI launcher, and otherwise "process N". On a context that does not profile it does nothing.
 */
LZ_API lz_status lz_profile_label_at(lz_site site, lz_context *context, const char *label);
#define lz_profile_label(context, label) lz_profile_label_at(LZ_HERE, context, label)

/* Waits for queued work, and forgets the launches, reads and copies so far, such as those of a
 * warm-up. Builds and writes stay, since later launches rest on them. On a context that does not
 * profile it does nothing. */
LZ_API lz_status lz_profile_restart_at(lz_site site, lz_context *context);
#define lz_profile_restart(context) lz_profile_restart_at(LZ_HERE, context)

LZ_END_DECLARATIONS_

#endif
