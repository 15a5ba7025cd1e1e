/* Faults that kernels find, such as an index out of range.
 *
 * Each check of an evaluation gets a record in a table on the device, and each buffer knows which
 * records bear on its contents. The table is read only when such a buffer is read or the records
 * run out; a raised record then becomes an error on exactly the buffers that depend on it. */
#ifndef RUNTIME_FAULTS_H
#define RUNTIME_FAULTS_H

#include "jit/graph/call.h"
#include "jit/plan/tape.h"

#include <CL/cl.h>

/* An evaluation with more checks than this shares records among them. */
enum {
    FAULT_RECORDS = 64
};

typedef struct runtime runtime;

/* What is known against some contents. */
typedef struct doubt {
    uint64_t records; /* one bit for each that would make them wrong */
    error *fault;     /* why they are wrong */
} doubt;

typedef struct tape_doubt {
    doubt doubt;
    uint32_t record; /* of a check */
} tape_doubt;

typedef struct fault_table {
    cl_mem memory;
    error *origins[FAULT_RECORDS];
    unsigned used;
    buffer *doubted;          /* the buffers with records or a fault */
    LIST(tape_doubt) on_tape; /* for each position; empty if there is no doubt at all */
} fault_table;

/* Gives the tape's checks their records, and works out the doubt on each position. */
bool faults_prepare(call *c, const tape *t);

/* Waits for the device, and turns raised records into errors. All records are then free. */
bool faults_settle(call *c);

void buffer_set_doubt(fault_table *faults, buffer *memory, doubt known);
void faults_free(fault_table *faults);

#endif
