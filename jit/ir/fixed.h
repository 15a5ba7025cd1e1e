/* Fixed kernels: those written by hand, which expansions launch. Nothing fuses through one. */
#ifndef JIT_IR_FIXED_H
#define JIT_IR_FIXED_H

#include "jit/base/limits.h"
#include "jit/ir/builder.h"
#include "jit/ir/frame.h"

enum {
    FIXED_MAX_NUMBERS = 8,
    FIXED_MAX_INPUTS = 4,
    WIDEST_FIXED_GROUP = 256
};

/* One launch of a hand-written kernel. Its parameters are the output, each input, and each number
 * as a long. Inputs arrive as row-major buffers, and one without elements as a null pointer.
 * Launches are compared as bytes, and have no padding. */
typedef struct fixed_launch {
    const char *name;   /* of the kernel function; static */
    const char *source; /* static. See docs/internals.md for the macros defined before it. */
    /* Static, or NULL: texts that several sources share, which go before each. */
    const char *preludes[2];
    int64_t numbers[FIXED_MAX_NUMBERS];
    int64_t groups;     /* work-groups, in one dimension */
    int32_t local_size; /* the macro LOCAL_SIZE */
    int32_t variant;    /* the macro VARIANT */
    int32_t number_count;
    /* Non-zero if the output starts as the contents of input 0, which is then not a parameter. Its
     * buffer is reused when nothing else holds it. */
    int32_t in_place;
    /* The most elements that it reads or writes of the output and of each input, for a kernel that
     * takes less than the whole; otherwise 0, and -1 for none. */
    int64_t touched[1 + FIXED_MAX_INPUTS];
    kernel_frame frame;
} fixed_launch;

/* How many of its `size` elements the launch touches of an input, or for -1 of the output. */
int64_t fixed_touched(const fixed_launch *launch, int input, int64_t size);

/* A power of two, and 1 in the CPU form. Each work-item needs this much local memory. */
int fixed_local_size(const device_limits *limits, int local_bytes_each);

/* A launch that divides `count` tasks among the groups, giving each work-item `grain` or more where
 * it can. Its first two numbers are the count and one group's share. */
fixed_launch fixed_launch_over(const device_limits *limits, const char *source, const char *name,
                               int variant, int64_t count, int64_t grain);

/* fixed_append(&launch, numbers...) */
void fixed_append_all(fixed_launch *launch, size_t count, const int64_t *numbers);
#define fixed_append(launch, ...) \
    fixed_append_all(launch, LZ_COUNT_(__VA_ARGS__), (const int64_t[]){__VA_ARGS__})

/* The output of a launch. */
const ir_instruction *ir_kernel(ir_builder *b, lz_dtype dtype, const lz_shape *shape,
                                const fixed_launch *launch, int count,
                                const ir_instruction *const *inputs);

#endif
