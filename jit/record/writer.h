/* An evaluation as a program in the language. See docs/recording.md. */
#ifndef JIT_RECORD_WRITER_H
#define JIT_RECORD_WRITER_H

#include "jit/plan/tape.h"

/* Appends the declarations, the statements and the line `evaluate(...)` that repeat the evaluation
 * of these outputs, whose tape this is. The text depends neither on the device nor on any value. */
void graph_write(text *out, const tape *t, size_t count, node *const *outputs);

#endif
