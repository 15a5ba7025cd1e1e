/* The user's own OpenCL C in the graph: scalar functions, which fuse, and whole kernels, which do
 * not. See docs/extending.md. */
#ifndef LAZULI_DEFINE_H
#define LAZULI_DEFINE_H

#include "language.h"

LZ_BEGIN_DECLARATIONS_

/* ---- Functions that fuse ----
 *
 *     lz_define(cx, "float smooth(float x, float k) { return x / (k + fabs(x)); }");
 *     lz_array y = lz_call("smooth", x, 0.5);
 *     lz_array total = lz_expr("sum(smooth(x, 0.5))", x);    // one pass over x
 */

#define LZ_MAX_PARAMETERS 31
#define LZ_MAX_RESULTS 32

/* Adds the functions in a text of OpenCL C 1.2 to the context. Their parameters and results are
 * numbers: bool, the integer types, float, double, or float2 and double2 for complex numbers. The
 * text may also hold helpers, macros, types and `constant` tables, which no other text sees.
 *
 * A name that was defined before, or is built in, means the new function from now on; arrays that
 * exist keep the old one. A mistake in the text, or anything that is not a pure function of its
 * arguments, is LZ_ERROR_PROGRAM, with the line and a caret.
 *
 * The first sight of a text needs libclang; after that the cache or a bundle stands in for it. */
LZ_API lz_status lz_define_at(lz_site site, lz_context *context, const char *code);
#define lz_define(context, code) lz_define_at(LZ_HERE, context, code)

/* The same for the contents of a file, which need no terminator. Messages then start with
 * "name:line:column". `name` and `diagnostic` may be NULL. */
LZ_API lz_status lz_define_source_at(lz_site site, lz_context *context, const char *name,
                                     const void *bytes, size_t length, lz_diagnostic *diagnostic);
#define lz_define_source(...) lz_define_source_at(LZ_HERE, __VA_ARGS__)

/* lz_call(name, arguments...) applies a defined function to each element of arrays and C numbers,
 * which broadcast. Each is converted to its parameter's type, unless that would drop a fraction or
 * an imaginary part, or turn a number into a bool. */
LZ_API lz_array lz_call_at(lz_site site, const char *name, size_t count,
                           const lz_operand *arguments);
#define lz_call(...) LZ_CALL_(LZ_COUNT_(__VA_ARGS__), __VA_ARGS__, 0)

/* lz_call_results(result_count, results, name, arguments...) does the same for a function with
 * several results: the number or the fields of the struct that it returns, and then what it writes
 * through its pointer parameters. Those take no argument, and what they point to starts as zero.
 *
 *     lz_define(cx, "float polar(float x, float y, float *angle)"
 *                   "{ *angle = atan2(y, x); return hypot(x, y); }");
 *     lz_array both[2];
 *     lz_call_results(2, both, "polar", x, y);
 *
 * Results that are evaluated together share one call for each element. On failure every result
 * carries the error. */
LZ_API lz_status lz_call_results_at(lz_site site, size_t result_count, lz_array *results,
                                    const char *name, size_t count, const lz_operand *arguments);
#define lz_call_results(result_count, results, ...) \
    LZ_CALL_RESULTS_(result_count, results, LZ_COUNT_(__VA_ARGS__), __VA_ARGS__, 0)

/* ---- Whole kernels ----
 *
 *     lz_kernel blur = LZ_KERNEL_INIT;
 *     blur.name = "blur";
 *     blur.source = "kernel void blur(global const float *x, global float *y, int n) { ... }";
 *     blur.work.size[0] = n;
 *     lz_array y = lz_launch(&blur, LZ_FLOAT32, LZ_SHAPE(n), x, n);
 *
 * A launch is as lazy as any operation, and needs no libclang. The kernel's parameter list says
 * what goes where, so it must be written out, with no directive inside:
 *
 *     global T *                        the next output
 *     global const T *, constant T *    the next argument, an array
 *     int, float, IN0_C, ...            the next argument, a number, converted to that type
 *
 * Arrays arrive in row-major order, and one without elements as a null pointer. These macros are
 * defined before the source, for each output OUT0, OUT1, ... and array argument IN0, IN1, ...:
 *
 *     IN0_T        the type in memory: uchar for bool, half for float16, ushort for bfloat16,
 *                  float2 for complex64
 *     IN0_C        the type to compute in: float for float16 and bfloat16, and otherwise the same
 *     IN0_BYTES    the size of an element
 *     IN0_KIND     0 bool, 1 signed, 2 unsigned, 3 float, 4 complex
 *     IN0_LOAD(pointer, index), OUT0_STORE(pointer, index, value)    between the two types
 *     LZ_GPU_FORM, LZ_DOUBLES    1 or 0: whether kernels are shaped for a GPU, and may use double
 *     LZ_GROUP_0, LZ_GROUP_1, LZ_GROUP_2    the size of a work-group, if one was given */

#define LZ_MAX_LAUNCH_OPERANDS 64 /* outputs and arguments together */

/* Work-items in one to three dimensions; dimensions that are not used stay 0. With `group`, the
 * local size, `size` is rounded up to whole groups, and the kernel must ignore the extra items.
 * Without it the driver chooses. If there are no work-items, nothing is launched. */
typedef struct lz_work {
    int64_t size[3];
    int64_t group[3];
} lz_work;

/* A promise that every element of every output is written. Without it, an output that names no
 * initial values is cleared first, so that it never shows the data of a released array. */
#define LZ_WRITES_ALL 1

/* A promise that the source builds, and means the same to any driver: it tests none of their
 * macros, and asks for no contraction. The automatic tier may then interpret it instead of building
 * it. It judges by the sizes of the arrays, so give this to no kernel that takes hundreds of steps
 * for an element. */
#define LZ_INTERPRETABLE 2

/* Start from LZ_KERNEL_INIT. Everything is copied; each distinct text is kept until lz_close. */
typedef struct lz_kernel {
    size_t size;          /* sizeof(lz_kernel), so that the struct can grow */
    const char *name;     /* of the kernel function */
    const char *source;   /* OpenCL C 1.2 */
    const char *preamble; /* NULL, or lines to go before it, such as "#define RADIUS 2" */
    lz_work work;
    /* Unless it is all zero, this replaces `work` where LZ_GPU_FORM is 0. A launch that gives both
     * need not ask about the device, so a recording of it warms any other. */
    lz_work cpu_work;
    uint64_t flags; /* LZ_WRITES_ALL, LZ_INTERPRETABLE, both or 0 */
} lz_kernel;

#define LZ_KERNEL_INIT                                                                         \
    {                                                                                          \
        sizeof(lz_kernel), NULL, NULL, NULL, {{0, 0, 0}, {0, 0, 0}}, {{0, 0, 0}, {0, 0, 0}}, 0 \
    }

/* An array that a launch writes. Its contents start as zeros, unless `initial` points to an
 * array: then they start as its values, cast and broadcast. That array does not change. */
typedef struct lz_output {
    lz_dtype dtype;
    lz_shape shape;
    const lz_array *initial;
} lz_output;

/* lz_launch(kernel, dtype, shape, arguments...) is the output of a kernel that has one. The context
 * is that of the first array, else that of the thread's innermost scope. */
LZ_API lz_array lz_launch_at(lz_site site, const lz_kernel *kernel, lz_dtype dtype, lz_shape shape,
                             size_t count, const lz_operand *arguments);
#define lz_launch(kernel, dtype, ...) \
    LZ_LAUNCH_(kernel, dtype, LZ_COUNT_(__VA_ARGS__), __VA_ARGS__, 0)

/* Sets results[i] to the array for outputs[i]. Evaluating one gives all the others their values
 * too, from the same launch. On failure every result carries the error. */
LZ_API lz_status lz_launch_all_at(lz_site site, lz_context *context, const lz_kernel *kernel,
                                  size_t argument_count, const lz_operand *arguments,
                                  size_t output_count, const lz_output *outputs, lz_array *results);
#define lz_launch_all(...) lz_launch_all_at(LZ_HERE, __VA_ARGS__)

LZ_END_DECLARATIONS_

/* The arguments are followed by one spare 0, so that the list is never empty. */
#define LZ_CALL_(count, name, ...) \
    lz_call_at(LZ_HERE, name, (count)-1, LZ_LIST_(lz_operand, LZ_EACH_(LZ_OPERAND, __VA_ARGS__)))
#define LZ_CALL_RESULTS_(result_count, results, count, name, ...)       \
    lz_call_results_at(LZ_HERE, result_count, results, name, (count)-1, \
                       LZ_LIST_(lz_operand, LZ_EACH_(LZ_OPERAND, __VA_ARGS__)))
#define LZ_LAUNCH_(kernel, dtype, count, shape, ...)       \
    lz_launch_at(LZ_HERE, kernel, dtype, shape, (count)-1, \
                 LZ_LIST_(lz_operand, LZ_EACH_(LZ_OPERAND, __VA_ARGS__)))

#endif
