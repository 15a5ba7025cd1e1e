/* Sends tables of a run's scalars to the device, without waiting for it. */
#ifndef RUNTIME_EVALUATION_TABLES_H
#define RUNTIME_EVALUATION_TABLES_H

#include "runtime/evaluation/execute.h"

/* Memory to fill and send; or NULL, with the call failed. The second takes it back, and frees it
 * once that event is complete, or at once if there is none. */
void *sending_begin(call *c, size_t bytes);
void sending_end(runtime *cx, void *elements, cl_event arrival);

/* Queues the elements of an IR_TABLE for its buffer. It may fail the call. */
void table_send(execution *e, const ir_instruction *in, const buffer *memory);

/* The queue has finished. */
void tables_free(runtime *cx);

#endif
