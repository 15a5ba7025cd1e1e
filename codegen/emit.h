/* From a kernel's description to its OpenCL C. */
#ifndef CODEGEN_EMIT_H
#define CODEGEN_EMIT_H

#include "jit/base/text.h"
#include "jit/plan/kernel.h"

/* Appends the whole program. When memory runs out, `source` is marked as failed. */
void kernel_emit(const kernel *k, text *source);

/* The name of the kernel function in that program. */
const char *kernel_name(const kernel *k);

#endif
