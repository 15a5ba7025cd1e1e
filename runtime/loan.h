/* Buffers over the caller's memory. They have no room to spare, are never pooled, and are not
 * counted as device memory. */
#ifndef RUNTIME_LOAN_H
#define RUNTIME_LOAN_H

#include "lazuli/memory.h"
#include "runtime/pool.h"

typedef struct loan_terms {
    void *data;
    uint64_t bytes;
    bool writable;
    lz_release_function *release; /* may be NULL */
    void *owner;
} loan_terms;

/* Kernels in the GPU form read past the end of a buffer and rely on its alignment, so they cannot
 * borrow, whatever the device. */
bool context_can_borrow(const runtime *cx);

/* A buffer with one reference. Or NULL with the call failed, and nothing released. */
buffer *loan_create(call *c, loan_terms terms);

/* For a buffer that has lost its last reference. Once this thread has unlocked the context, it
 * waits for the device and releases the memory. */
void loan_end(runtime *cx, buffer *memory);

/* Whether a buffer is over any of these bytes. */
bool loans_overlap(const runtime *cx, const void *data, uint64_t bytes);

#endif
