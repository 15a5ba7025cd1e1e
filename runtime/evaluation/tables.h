/* Sends tables of a run's scalars to the device, without waiting for it. */
#ifndef RUNTIME_EVALUATION_TABLES_H
#define RUNTIME_EVALUATION_TABLES_H

#include "runtime/evaluation/execute.h"

/* Queues the elements of an IR_TABLE for its buffer. It may fail the call. */
void table_send(execution *e, const ir_instruction *in, const buffer *memory);

/* The queue has finished. */
void tables_free(runtime *cx);

#endif
