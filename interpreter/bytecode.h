/* Kernels as the interpreter runs them.
 *
 * Bytecode is translated from the OpenCL C that the driver would have compiled. So the two tiers
 * round, and order their sums, alike by construction, and a new kind of kernel needs nothing here.
 * A translation takes about a thousandth of the time of a build. */
#ifndef INTERPRETER_BYTECODE_H
#define INTERPRETER_BYTECODE_H

#include "interpreter/encoding.h"
#include "jit/base/error.h"
#include "jit/base/limits.h"

/* Where in the message one of the kernel's numbers goes. A buffer has no bytes. */
typedef struct bytecode_argument {
    uint32_t offset, bytes;
} bytecode_argument;

typedef struct bytecode {
    bool is_exact; /* no built-in's last bits could differ from those of the compiled kernel */
    bool polls;    /* its groups may wait for each other */
    size_t operation_count, argument_count, word_count;
    const bytecode_argument *arguments;
    vm_word words[]; /* the message, but for the sizes of a launch and the numbers */
} bytecode;

/* Translates the kernel of that name, for a machine built with those limits. The result is one
 * allocation; or NULL, with LZ_ERROR_UNSUPPORTED if the source uses what the machine lacks. It is
 * taken to be valid OpenCL C: not every mistake is found. */
bytecode *bytecode_translate(const char *source, const char *name, const device_limits *limits,
                             error **failure);

#endif
