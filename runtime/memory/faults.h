/* Faults that kernels find, such as an index out of range.
 *
 * Each check of an evaluation gets a record in a table on the device, and each buffer knows which
 * records bear on its contents. The table is read only when such a buffer is read, the records run
 * out, or an evaluation has checked matrices; a raised record then becomes an error on exactly the
 * buffers that depend on it.
 *
 * A buffer has one bit for each record. An evaluation with more checks than that has the table to
 * itself, and its buffers name their positions in its function instead.
 *
 * All linked kernels share one record, for work-groups that gave up waiting for each other. */
#ifndef RUNTIME_MEMORY_FAULTS_H
#define RUNTIME_MEMORY_FAULTS_H

#include "runtime/context/context.h"

enum {
    FAULT_BITS = 64
};

/* Gives the function's checks their records, and works out the taint of each value. If the plan
 * has linked kernels, every reduction and scan may stall. */
bool faults_prepare(call *c, const ir_function *f, const ir_argument *arguments, bool linked);

/* Waits for the device, and turns raised records into errors. All records are then free. */
bool faults_settle(call *c);

/* Whether a fault has spoilt the value at a position of the function that is running. This waits
 * for the device if one could have. */
bool faults_poll(call *c, uint32_t position);

/* For the end of an evaluation: fails it if any of its nodes rests on a matrix with a flaw. */
bool faults_report_urgent(call *c, size_t count, node *const *nodes);

void buffer_set_taint(fault_table *faults, buffer *memory, taint known);

/* For a buffer that is to hold the value at a position of the function that was prepared last. */
static inline void buffer_take_taint(fault_table *faults, buffer *memory, uint32_t position)
{
    if (faults->by_value.count == 0)
        return;
    taint known = faults->by_value.items[position].taint;
    if (faults->by_position && known.records != 0)
        known.records = position + 1;
    buffer_set_taint(faults, memory, known);
}

void faults_free(fault_table *faults);

#endif
