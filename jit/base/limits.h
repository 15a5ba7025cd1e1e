/* What the compiler may know about a device. */
#ifndef JIT_BASE_LIMITS_H
#define JIT_BASE_LIMITS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct device_limits {
    bool gpu_form;       /* many small work-items that cooperate, not a few long ones */
    bool doubles;        /* float64 and complex128 */
    bool long_atomics;   /* cl_khr_int64_base_atomics */
    bool inline_ptx;     /* NVIDIA's compiler, for compute capability 7 or later */
    bool borrows_stacks; /* a host's thread that waits may run work-items, on a stack of any size */
    /* NVIDIA's major compute capability from 8 on, which has mma.sync and cp.async; else 0. */
    int tensor_cores;
    int vector_bytes; /* of the widest load worth making */
    int compute_units;
    int max_local_size; /* lowered if the driver refuses it to one of Lazuli's kernels */
    int local_bytes;
    int parameter_bytes;   /* of all of one kernel's arguments */
    int64_t cache_bytes;   /* of the last level of cache */
    int stated_local_size; /* what max_local_size was, once that is lowered; else 0 */
} device_limits;

/* What every device of OpenCL's full profile has, and twice what a generated kernel needs. */
enum {
    AMPLE_LOCAL_BYTES = 32768
};

/* The simple operations that one launch of a loop may take: some 10 ms on a large GPU, and well
 * inside a display's watchdog on a small one. */
static inline int64_t launch_work_limit(const device_limits *limits)
{
    return (int64_t)limits->compute_units << (limits->gpu_form ? 31 : 33);
}

#endif
