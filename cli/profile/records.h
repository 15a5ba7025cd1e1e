/* The records of one or more contexts, as the JSON that docs/profiling.md describes. Each step of
 * `lazuli profile` adds to them, and every view is drawn from them alone. */
#ifndef CLI_PROFILE_RECORDS_H
#define CLI_PROFILE_RECORDS_H

#include "cli/command.h"
#include "cli/json.h"

/* The lists are arrays of objects, whose numbers of lanes, kernels and transfers are in range. */
typedef struct records {
    json_t *root, *lanes, *kernels, *transfers, *events, *advice;
    bool failed; /* memory ran out */
} records;

/* ---- records.c ---- */

/* The records must be freed whatever the outcome. */
outcome records_start(records *all);
void records_free(records *all);

/* These add lanes: of a text that `name` stands for in messages, or of a file or folder. */
outcome records_add_text(records *all, const char *name, const char *text);
outcome records_add_path(records *all, const char *path);

/* Drops each lane that has no records and the label of another, as a binding leaves by trying every
 * library that it finds. */
void lanes_prune(records *all);

json_t *record_lane(const records *all, const json_t *record);

/* The kernel or the transfer that an event belongs to. */
json_t *event_owner(const records *all, const json_t *event);

/* The sum of a member over a list. */
double records_total(const json_t *list, const char *name);

/* The part of a kernel's "launches", "device_ms", "bytes" or "cost" that its own program ran. */
double kernel_compiled(const json_t *kernel, const char *name);

/* Microseconds from the opening of the first context to that of this one. */
double lane_offset(const records *all, const json_t *lane);

/* ---- lines.c ---- */

/* Gives each transfer, and each line and loop of a kernel, its "file" and "line"; its "text" if it
 * has an excerpt or the file can be found, here or in `folder`, which may be NULL; and its
 * "text_line" if that line of the file runs a text of several. */
void lines_annotate(records *all, const char *folder);

/* ---- ceiling.c ---- */

typedef struct ceiling {
    double gb_per_s, gflop_per_s, float64_gflop_per_s; /* 0 if unknown */
    double pinned_gb_per_s,
        pinning_gb_per_s; /* of a transfer from pinned memory, and of allocating that */
} ceiling;

/* Gives every lane this ceiling; or without one, measures it for those that have none. */
void ceilings_find(records *all, const ceiling *given);

/* Gives each kernel its "saved_bytes", its "limit" and its "ceiling_share". */
void kernels_judge(records *all);

/* ---- advice.c ---- */

/* Lists the advice, the largest gain first. */
void advice_draw(records *all);

/* ---- ranking.c ---- */

void advice_rank(records *all);

/* ---- The views. Those for files are file_writers, and take the records. ---- */

outcome table_print(FILE *stream, const records *all);
bool records_write(FILE *stream, const void *all);
bool trace_write(FILE *stream, const void *all);
bool page_write(FILE *stream, const void *all);

#endif
