/* Threads for drivers and their compilers, which expect a large stack and the default
 * floating-point environment, and take over the process's signals. */
#ifndef SUPPORT_DRIVER_CALL_H
#define SUPPORT_DRIVER_CALL_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* Blocks on this thread every signal but those that a faulty instruction raises, which it unblocks,
 * since they would otherwise end the process unhandled. */
void signals_block(sigset_t *before);

/* Starts a thread with that mask, and with a stack that is large whatever the default is. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *data);

/* Runs the function on such a thread and waits; or on this one, if none can be started. Then puts
 * back each signal's action that a driver or a compiler has replaced meanwhile. */
void driver_call(void (*run)(void *), void *data);

/* The same for a driver's start, when it installs handlers and starts threads of its own. Signals
 * for the caller wait until the host's handlers are back, and those threads get large stacks. */
void driver_call_starting(void (*run)(void *), void *data);

#endif
