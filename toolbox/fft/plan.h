/* What stands behind the foreign call that transforms one axis. plans.c chooses between VkFFT,
 * whose code is for one shape, and our own passes, which serve any. */
#ifndef TOOLBOX_FFT_PLAN_H
#define TOOLBOX_FFT_PLAN_H

#include <lazuli/extend.h>
#include <lazuli/opencl.h>

#define FFT_FOREIGN "fft"

/* The call's parameters. Types tell the rest: a real input or output has `length` elements along
 * the axis, and the other side half as many. */
typedef struct fft_request {
    uint8_t axis;
    uint8_t inverse;
    uint8_t divides; /* by the length; only for the inverse */
} fft_request;

lz_status fft_register(lz_site site, lz_context *context);

/* A transform along the middle axis of [outer, length, inner]. */
typedef struct fft_problem {
    uint64_t outer, length, inner;
    bool inverse, divides, real, doubles;
} fft_problem;

typedef struct vkfft vkfft;

/* A program that was built from source, and is yet to be stored. */
typedef struct fresh_program {
    struct fresh_program *next;
    cl_program program;
    char source[];
} fresh_program;

typedef struct fft_plan {
    struct fft_plan *older;
    fft_problem problem;
    lz_foreign_job *job; /* the one in progress */
    lz_status status;    /* its first failure, after which all that follows does nothing */
    bool on_cpu;
    uint64_t bytes;          /* of device memory */
    _Atomic uint64_t *total; /* the same for all the context's plans */
    fresh_program *fresh;

    vkfft *library;     /* NULL, or what does the transform */
    bool library_alone; /* else it does a complex one, between two steps of ours */

    cl_kernel step;  /* borrowed; NULL if library_alone */
    uint64_t padded; /* the length of the complex transforms */
    cl_mem scratch[2], roots, filter;
} fft_plan;

/* ---- resources.c ---- */

/* These return false, having failed the job unless it has failed already. */
bool plan_fail(fft_plan *plan, lz_status status, const char *message);
bool plan_check(fft_plan *plan, cl_int code, const char *action);

size_t plan_complex_bytes(const fft_plan *plan);
cl_mem plan_buffer(fft_plan *plan, cl_mem_flags flags, uint64_t bytes, void *contents);

/* For buffers that have been released. */
void plan_discount(fft_plan *plan, uint64_t bytes);

/* From the cache or a bundle, or else built if that is allowed. NULL on failure. */
cl_kernel plan_kernel(fft_plan *plan, const char *preamble, const char *source, const char *name);

/* Stores what was built. It follows the first launch, at which PoCL adds to a binary. */
void plan_store_programs(fft_plan *plan);

/* ---- passes.c ---- */

/* The kernel of fft_step.cl for the plan's precision, or NULL. */
cl_kernel passes_build(fft_plan *plan);

/* Makes the tables and buffers, around plan->library if there is one. */
bool passes_prepare(fft_plan *plan);
bool passes_run(fft_plan *plan, cl_mem input, cl_mem output);

/* ---- vkfft.c ---- */

/* NULL if VkFFT is absent, or cannot do this. The plan may then have failed. */
vkfft *vkfft_create(fft_plan *plan, fft_problem problem);
bool vkfft_run(fft_plan *plan, cl_mem input, cl_mem output);
void vkfft_destroy(vkfft *library);

#endif
