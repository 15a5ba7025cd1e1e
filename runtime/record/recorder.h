/* LAZULI_RECORD: adds each distinct graph that a context evaluates to a file. */
#ifndef RUNTIME_RECORD_RECORDER_H
#define RUNTIME_RECORD_RECORDER_H

#include "jit/graph/call.h"

typedef struct recorder recorder;

/* Creates the file, or checks that it is a recording that can be added to. Returns why not. */
error *recorder_open(const char *path, recorder **opened);

/* Records the evaluation of these outputs, which is about to start, or fails the call. */
void recorder_note(recorder *self, call *c, size_t count, node *const *outputs);

/* NULL is ignored. */
void recorder_close(recorder *self);

#endif
