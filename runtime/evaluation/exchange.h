/* The buffer through which a linked kernel's groups write to each other: see codegen/join.c. */
#ifndef RUNTIME_EVALUATION_EXCHANGE_H
#define RUNTIME_EVALUATION_EXCHANGE_H

#include "runtime/context/context.h"

/* Makes room for a launch, and gives it an epoch of its own. */
bool exchange_prepare(call *c, uint64_t bytes);

void exchange_free(exchange_buffer *exchange);

#endif
