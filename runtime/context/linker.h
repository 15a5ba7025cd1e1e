/* PoCL runs a linker and waits for it, at a launch and when it is asked for a binary. If the host
 * ignores SIGCHLD, the system discards the linker's status, and PoCL aborts. */
#ifndef RUNTIME_CONTEXT_LINKER_H
#define RUNTIME_CONTEXT_LINKER_H

#include "runtime/context/context.h"

/* Has the system keep children's statuses until the matching end. Returns whether that
 * was needed. */
bool linker_wait_begin(const runtime *cx);

/* Does nothing unless it was `needed`. It first waits for the queue, which may be NULL. */
void linker_wait_end(bool needed, cl_command_queue queue);

#endif
