/* Frames: fixed kernels that combine terms, with the code for those terms generated inside them. So
 * what feeds a frame fuses, though its loops are written by hand. See docs/internals.md. */
#ifndef JIT_IR_FRAME_H
#define JIT_IR_FRAME_H

#include "jit/ir/op_table.h"

/* All zeros for a kernel that is no frame. It is compared as bytes, and has no padding. */
typedef struct kernel_frame {
    uint8_t dtype, op; /* of the terms, and what combines them */
    /* Input 0 has three axes, and is computed `width` elements at a time, `spread` apart along
     * `lane_axis`. With a width of 0 there are no terms, and the kernel works in place. */
    uint8_t width, spread, lane_axis;
    bool wide; /* its own indices need 64 bits */
    /* Its last input is an IR_EMPTY that it may write, for a frame that follows it to read. */
    bool has_scratch;
    uint8_t unused;
} kernel_frame;

static inline bool frame_exists(const kernel_frame *frame)
{
    return frame->dtype != LZ_NO_DTYPE;
}

/* Whether its state is a significand and a 64-bit exponent, as in other products of floats. */
static inline bool frame_scales(const kernel_frame *frame)
{
    return frame->op == OP_MULTIPLY && dtype_is_inexact(frame->dtype);
}

static inline size_t frame_state_bytes(const kernel_frame *frame)
{
    size_t size = lz_dtype_size(frame->dtype);
    return !frame_scales(frame) ? size : size > 8 ? 2 * size : 16;
}

#endif
