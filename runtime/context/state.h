/* The parts of a context's state. The folders above this one have the functions that work
 * on them. */
#ifndef RUNTIME_CONTEXT_STATE_H
#define RUNTIME_CONTEXT_STATE_H

#include "jit/graph/call.h"
#include "jit/graph/capture.h"
#include "jit/plan/plan.h"

#include <CL/cl.h>

typedef struct runtime runtime;

/* ---- Faults: see runtime/memory/faults.h ---- */

/* What is known against some contents. */
typedef struct taint {
    uint64_t records; /* that would make them wrong: a bit for each, or a position plus one */
    error *fault;     /* why they are wrong */
} taint;

typedef struct value_taint {
    taint taint;
    uint32_t record; /* of a check */
    bool checks;
} value_taint;

typedef struct fault_record {
    uint32_t words[FAULT_WORDS];
} fault_record;

/* Of a check in one round of a repeat. Its source has that meaning for one evaluation's records. */
typedef struct round_site {
    size_t first_record, end_record;
    uint32_t source;
    error *site;
} round_site;

typedef struct fault_table {
    cl_mem memory;
    fault_record *records; /* the host's copy */
    size_t capacity;       /* of both */
    LIST(error *) sites;   /* of the records in use; NULL for that of stalls */
    uint32_t stall_record; /* that one, while has_stall_record */
    bool has_stall_record;
    bool has_urgent; /* a record in use is for the flaws of matrices */
    LIST(round_site) round_sites;
    const ir_function *by_position; /* held while it has the table to itself */
    buffer *tainted;                /* the buffers with records or a fault */
    LIST(value_taint) by_value;     /* for each position; empty if there is none at all */
} fault_table;

/* ---- Buffers: see runtime/memory/pool.h and loan.h ---- */

typedef struct loan loan;

struct buffer {
    cl_mem memory; /* NULL for a placeholder, or if a lease ended and no copy could be made */
    uint64_t capacity;
    uint32_t references;
    loan *loan;              /* if the memory is the caller's */
    loan *vacated;           /* if it was, and has moved to a copy: only the release is owed */
    taint taint;             /* holds its error */
    buffer *next, *previous; /* among the pooled buffers, newest first, or the suspected ones */
};

typedef struct buffer_pool {
    buffer *newest, *oldest;
} buffer_pool;

/* Zero is empty. */
typedef struct loan_table {
    struct interval *wrapped; /* the memory that arrays read */
    loan *expired; /* leases whose handles are gone, until their threads' calls settle them */
} loan_table;

/* ---- Reads: see runtime/memory/reads.h ---- */

typedef struct async_read async_read;

/* Zero is empty. */
typedef struct read_table {
    async_read *oldest, *newest; /* of those under way, which finish in that order */
    async_read *oldest_failed, *newest_failed;
    size_t count, failed_count;
    uint64_t serials;
    struct {
        uint64_t first, last;
        lz_status status; /* of the last */
    } forgotten;          /* the serials between which failures are no longer remembered */
} read_table;

/* ---- Evaluation: see runtime/evaluation/exchange.h and rehearsal.h ---- */

typedef struct exchange_buffer {
    cl_mem memory;
    uint64_t bytes;
    uint32_t epoch; /* of the latest launch; no cell holds a later one */
} exchange_buffer;

/* Told of each evaluation's plan while the capture's nodes are still pending. It may fail
 * the call. */
typedef struct plan_observer {
    void (*watch)(struct plan_observer *self, call *c, const capture *t, const plan *made);
} plan_observer;

typedef enum execution_tier {
    TIER_COMPILED,
    TIER_AUTO,
    TIER_INTERPRETED
} execution_tier;

typedef struct scratch_buffer {
    cl_mem memory;
    uint64_t bytes;
} scratch_buffer;

/* See runtime/evaluation/tiers.h and interpret.h. */
typedef struct interpreter_state {
    execution_tier tier;
    struct program *machine; /* once it has been asked for */
    scratch_buffer working, message;
    cl_uint clear_from; /* the machine's arguments from this one on are null; 0 if none is set */
} interpreter_state;

/* Scalars that the driver may still be reading: see runtime/evaluation/tables.h. */
typedef struct sent_table {
    void *elements;
    cl_event arrival;
} sent_table;

#endif
