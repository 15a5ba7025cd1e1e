/* The buffer through which the groups of a linked kernel write to each other (see codegen/join.c).
 */
#ifndef RUNTIME_EVALUATION_MAIL_H
#define RUNTIME_EVALUATION_MAIL_H

#include "jit/graph/call.h"

#include <CL/cl.h>

typedef struct mailbox {
    cl_mem memory;
    uint64_t bytes;
    uint32_t epoch; /* of the latest launch; no cell holds a later one */
} mailbox;

/* Makes room for a launch, and gives it an epoch of its own. */
bool mail_prepare(call *c, uint64_t bytes);

void mail_free(mailbox *mail);

#endif
