/* The arguments of a step's kernel, for the driver or for the interpreter. */
#ifndef RUNTIME_EVALUATION_ARGUMENTS_H
#define RUNTIME_EVALUATION_ARGUMENTS_H

#include "interpreter/bytecode.h"
#include "runtime/evaluation/execute.h"

/* Where they go. With `code`, the entry is the interpreter's: it takes only the buffers, and the
 * numbers go into the message. */
typedef struct argument_sink {
    cl_kernel entry;
    cl_uint next; /* of the entry's arguments */
    const bytecode *code;
    vm_word *message;
    size_t given;
    cl_int status;
} argument_sink;

cl_int arguments_give(const execution *e, const plan_step *step, argument_sink *sink);

#endif
