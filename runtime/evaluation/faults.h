/* Faults that kernels find, such as an index out of range.
 *
 * Each check of an evaluation gets a record in a table on the device, and each buffer knows which
 * records bear on its contents. The table is read only when such a buffer is read or the records
 * run out; a raised record then becomes an error on exactly the buffers that depend on it.
 *
 * A buffer has one bit for each record. An evaluation with more checks than that has the table to
 * itself, and its buffers name their positions on the tape instead.
 *
 * All linked kernels share one record, for work-groups that gave up waiting for each other. */
#ifndef RUNTIME_EVALUATION_FAULTS_H
#define RUNTIME_EVALUATION_FAULTS_H

#include "jit/graph/call.h"
#include "jit/plan/kernel.h"
#include "jit/plan/tape.h"

#include <CL/cl.h>

enum {
    FAULT_BITS = 64
};

typedef struct runtime runtime;

/* What is known against some contents. */
typedef struct doubt {
    uint64_t records; /* that would make them wrong: a bit for each, or a position plus one */
    error *fault;     /* why they are wrong */
} doubt;

typedef struct tape_doubt {
    doubt doubt;
    uint32_t record; /* of a check */
    uint32_t operands[NODE_MAX_OPERANDS];
    uint8_t operand_count;
    bool checks;
} tape_doubt;

typedef struct fault_record {
    uint32_t words[FAULT_WORDS];
} fault_record;

typedef struct fault_table {
    cl_mem memory;
    fault_record *records; /* the host's copy */
    size_t capacity;       /* of both */
    LIST(error *) origins; /* of the records in use; NULL for that of stalls */
    uint32_t stall_record; /* that one, while has_stall_record */
    bool has_stall_record;
    bool by_position;
    buffer *doubted;          /* the buffers with records or a fault */
    LIST(tape_doubt) on_tape; /* for each position; empty if there is no doubt at all */
} fault_table;

/* Gives the tape's checks their records, and works out the doubt on each position. If the plan has
 * linked kernels, every reduction and scan may stall. */
bool faults_prepare(call *c, const tape *t, bool linked);

/* Waits for the device, and turns raised records into errors. All records are then free. */
bool faults_settle(call *c);

void buffer_set_doubt(fault_table *faults, buffer *memory, doubt known);
void faults_free(fault_table *faults);

#endif
