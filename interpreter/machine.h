/* The kernel that interprets bytecode, and how to launch it in another's place. */
#ifndef INTERPRETER_MACHINE_H
#define INTERPRETER_MACHINE_H

#include "interpreter/bytecode.h"
#include "jit/ir/work_range.h"
#include "jit/plan/kernel.h"

#define MACHINE_NAME "interpret"

enum {
    MACHINE_ARGUMENTS = 2 + MACHINE_BUFFERS,
    MACHINE_GPU_GROUP = 256
};

/* Its description. The arguments are working memory, the message, and then the other kernel's
 * buffers. */
typedef struct machine_kernel {
    kernel head;
    uint8_t buffer_types[MACHINE_ARGUMENTS];
} machine_kernel;

void machine_describe(const device_limits *limits, machine_kernel *described);

bool kernel_is_machine(const kernel *k);

/* A range as the machine takes it on. */
typedef struct machine_launch {
    work_range range; /* with all three dimensions, and a local size */
    uint64_t items;   /* in one of its groups */
    uint64_t groups;  /* of the machine's own */
    uint64_t group_bytes;
} machine_launch;

machine_launch machine_launch_of(const bytecode *code, work_range range,
                                 const device_limits *limits);

/* Copies the code's words, and fills in the sizes. */
void message_write(vm_word *message, const bytecode *code, const machine_launch *launch);

#endif
