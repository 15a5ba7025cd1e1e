/* Buffers over the caller's memory or cl_mem. They have no room to spare, are never pooled, and are
 * not counted as device memory.
 *
 * A loan with a release function lasts as long as arrays need it. One without is a lease: it ends
 * with the handle that wrapping gave. A buffer that is still needed then, or whose memory is about
 * to be overwritten, moves to a copy. */
#ifndef RUNTIME_MEMORY_LOAN_H
#define RUNTIME_MEMORY_LOAN_H

#include "lazuli/memory.h"
#include "runtime/memory/intervals.h"
#include "runtime/memory/pool.h"

typedef struct loan_terms {
    cl_mem memory; /* the caller's; or NULL, to make one over `data` */
    void *data;    /* with a cl_mem, the host's memory behind it, if any */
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

/* Notes that the buffer's loan is the data of an array, which has this handle. */
void loan_bind(call *c, buffer *memory, lz_array array);

/* For a buffer that has lost its last reference. Once this thread has unlocked the context, it
 * waits for the device and releases the memory. */
void loan_end(runtime *cx, loan *ended);

/* Takes the reference of a handle that has gone. The call must go on to leases_settle. */
void lease_expire(graph *g, buffer *memory);
void leases_settle(call *c);

/* Makes the buffer last as long as this handle to it: a copy, if it is leased to another. */
bool lease_outlast(call *c, buffer *memory, lz_array array);

/* Around any use of a buffer's cl_mem while the context is unlocked, so that another thread cannot
 * repay it meanwhile. The first gives NULL for a buffer that is no loan, which the
 * second ignores. */
loan *loan_use(const buffer *memory);
void loan_use_end(loan *used);

/* Whether an array is over any of these bytes. */
bool loans_overlap(const runtime *cx, const void *data, uint64_t bytes);

/* Moves the arrays over memory that is about to be written to copies, so that they keep their
 * values. False with the call failed. */
bool loans_vacate(call *c, loan_terms written);

/* Computes a value that is bound for that memory, and leaves its node pending. Returns a reference
 * to a loan over the memory, if `direct` allows kernels to write it and they can, and otherwise to
 * a buffer to copy from. NULL if the call fails, or if the value is to be read from its node. */
buffer *loan_receive(call *c, node *source, loan_terms terms, bool direct);

/* Whether the buffer is over host memory that is less aligned than a driver's own buffers. */
bool loan_is_misaligned(const buffer *memory);

/* Whether the buffer is a cl_mem that the caller can write, and that no other buffer is over. */
bool loan_is_returnable(runtime *cx, const buffer *memory);

#endif
