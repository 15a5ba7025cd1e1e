/* The profiler's state, which its own files share. The context's lock guards it. */
#ifndef RUNTIME_PROFILE_PROFILER_H
#define RUNTIME_PROFILE_PROFILER_H

#include "jit/graph/origins.h"
#include "jit/plan/summary.h"
#include "runtime/profile/probe.h"

#include <stdatomic.h>
#include <sys/types.h>
#include <xxhash.h>

enum {
    TIMELINE_EVENTS = 16384,
    PENDING_COMMANDS = 2048, /* more than the host is ever let run ahead by */
    MOST_KERNELS = 4096,
    SEEN_VALUES = 8192,
    TRACED_RESULTS = 1024
};

/* Memory that is written once and then only read, so that copies of the records can share it. */
typedef struct archive {
    atomic_uint references;
    origin_table origins;
    LIST(void *) blocks;
    size_t bytes;
} archive;

typedef struct kernel_record {
    table_link link;
    XXH128_hash_t key; /* of its program and its lines */
    lz_profile_kernel totals;
    uint32_t index;
    /* Hashes that tell why a program was needed: of the lines that ask for it (0 if they are not
     * known), of its operations, and of their types. */
    uint64_t family, structure, types;
    uint64_t made_in;    /* the evaluation that last needed a new program for it, or 0 */
    bool awaits_program; /* that one had yet to be built when the record last saw it */
} kernel_record;

typedef struct transfer_record {
    table_link link;
    uint64_t key; /* its origin and its kind */
    lz_profile_transfer totals;
    uint32_t index;
} transfer_record;

/* What one launch adds to a kernel's totals. */
typedef struct launch_facts {
    kernel_record *kernel; /* NULL for a step that launches nothing */
    uint64_t bytes_read, bytes_written, unfused_bytes, operations, cost;
} launch_facts;

struct profiled_plan {
    table_link link;
    XXH128_hash_t key; /* of the capture, its origins and the limit on groups */
    uint32_t references;
    size_t bytes, step_count;
    uint64_t latest;            /* the evaluation that last ran it */
    bool loops;                 /* that one was a round of a loop on the host */
    launch_facts **computed_by; /* by position in the function: its first step, or NULL */
    launch_facts steps[];
};

/* A command whose times are not known yet. */
typedef struct pending_command {
    probe taken;
    uint64_t returned; /* on the host's clock */
    lz_profile_event event;
    launch_facts launch;
    bool loops;  /* a launch in a round of a loop on the host */
    bool stalls; /* a read that counts among its record's stalls */
} pending_command;

typedef struct seen_value {
    uint64_t hash, evaluation;
    uint32_t origin;
} seen_value;

/* Of one position in the function. */
typedef struct value_trace {
    uint64_t hash;
    double work;
} value_trace;

/* The latest read that stalled, until the device has work again. Times are the timeline's. */
typedef struct stall {
    lz_profile_transfer *totals; /* or NULL */
    int64_t returned, waited;
} stall;

/* Which evaluations a result comes from: bit k stands for the one k before its own. */
typedef struct lineage {
    uint32_t serial;
    uint64_t evaluation, ancestors;
} lineage;

/* What tells the rounds of a loop on the host from other evaluations. */
typedef struct loop_watch {
    lineage results[TRACED_RESULTS];
    uint64_t ancestors; /* of the latest evaluation */
    uint32_t serials;   /* given to buffers before that ran */
    uint64_t
        exchanged; /* the latest evaluation before which an array came from or went to the host */
    bool fed;      /* an evaluation has taken a new array from the host since the latest read */
} loop_watch;

struct profiler {
    archive *kept;
    const char *label;
    bool timed;
    uint64_t opened, opened_unix;
    pid_t process;
    char *path; /* absolute; NULL to write nothing */
    int file;   /* once it has been written; otherwise -1 */

    LIST(kernel_record *) kernels;
    LIST(transfer_record *) transfers;
    table kernel_table, transfer_table, plans;
    size_t plan_bytes;
    uint64_t evaluations, launches_unread;

    /* Rings, each with the count of all that have entered it. */
    pending_command pending[PENDING_COMMANDS];
    uint64_t commands_queued, commands_collected;
    lz_profile_event timeline[TIMELINE_EVENTS];
    uint64_t event_count, events_lost;
    int64_t clock_offset; /* the host's less the device's */
    uint64_t device_free; /* when the latest command ended */
    stall stalled;
    loop_watch loops;

    seen_value seen[SEEN_VALUES];
    LIST(value_trace) traces; /* working memory */
};

/* ---- profiler.c ---- */

/* Zeroed memory, and a copy of a string, that last as long as the archive; or NULL. */
void *archive_allocate(archive *kept, size_t size);
const char *archive_text(archive *kept, const char *string);
void archive_release(archive *kept);

/* A lasting copy of the origin's excerpt, which is empty if there is none or no room. */
const char *archive_excerpt(archive *kept, const origin *from);

/* ---- timeline.c ---- */

/* Adds work that the host did for a kernel, and moves *at, on the host's clock, to its end. */
void timeline_add_host(profiler *self, lz_profile_kind kind, const kernel_record *owner,
                       uint64_t *at, uint64_t duration);

/* Takes the times of all commands that have finished. */
void timeline_collect(profiler *self);

/* Forgets launches, reads and copies. */
void timeline_restart(profiler *self);

/* ---- evaluations.c ---- */

/* Counts a program that has been built since the launch's evaluation began. */
void program_count_late(runtime *cx, kernel_record *record, struct program *made, uint64_t began);

/* Forgets plans, oldest first, until at most `bytes` remain. */
void profiled_plans_trim(profiler *self, size_t bytes);

/* ---- caption.c ---- */

/* What a step computes, on one line. */
void caption_write(text *out, const capture *t, const ir_function *f, const step_summary *summary,
                   const origin_table *origins);

/* ---- kernels.c ---- */

/* The record for a step of the plan of the context's capture, or NULL if memory runs out. */
kernel_record *kernel_record_for(call *c, const ir_function *f, const plan_step *step,
                                 const step_summary *summary);

/* ---- repeats.c ---- */

/* The position of the costliest value that was computed before, or PLAN_NONE. */
uint32_t repeat_find(profiler *self, const capture *t, const ir_function *f);

/* The part of the function's work that the value takes, by the latest repeat_find. */
uint64_t repeat_percent(const profiler *self, const ir_function *f, uint32_t position);

/* ---- host_loops.c ---- */

/* Counts the evaluation if it is a round. Its inputs have their serial numbers by now. */
void round_note(const call *c, const ir_function *f, profiled_plan *profiled, uint64_t began);

/* Returns whether the read is a stream's: an array, computed from one that is new. */
bool read_note(profiler *self, uint64_t bytes);

/* ---- snapshot.c ---- */

/* NULL if memory runs out. */
lz_profile *snapshot_take(const runtime *cx);

/* ---- report.c ---- */

/* What the JSON says of a context, beyond its records. */
typedef struct lane {
    int process, device_index, device_units;
} lane;

void report_write(text *out, const lz_profile *profile, const lane *where);

/* ---- output.c ---- */

/* Takes the path from the options, and checks that it can be written. */
error *output_prepare(runtime *cx);

/* Writes the profile of a context that is closing. */
void output_finish(runtime *cx);

#endif
