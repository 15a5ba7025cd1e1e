/* The steps that open and close a plan's loops. */
#ifndef RUNTIME_EVALUATION_ROUNDS_H
#define RUNTIME_EVALUATION_ROUNDS_H

#include "runtime/evaluation/execute.h"

/* Runs such a step, and returns the number of the next to run. It may fail the call. */
size_t rounds_step(execution *e, size_t number);

/* How often lz_interrupt has been called. */
unsigned interrupts_count(void);

#endif
