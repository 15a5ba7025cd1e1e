/* Threads for drivers and their compilers, which expect a large stack and the default
 * floating-point environment, and take over the process's signals. */
#ifndef SUPPORT_DRIVER_CALL_H
#define SUPPORT_DRIVER_CALL_H

#include <pthread.h>
#include <stdbool.h>

/* Starts a thread that takes no signals but those of a faulty instruction, with a stack that is
 * large whatever the default is. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *data);

/* Runs the function on such a thread and waits; or on this one, if none can be started. Then puts
 * back each signal's action that a driver or a compiler has replaced meanwhile. */
void driver_call(void (*run)(void *), void *data);

/* The same for a driver's start, when it installs handlers and starts threads of its own. Signals
 * for the caller wait until the host's handlers are back, and those threads get large stacks. */
void driver_call_starting(void (*run)(void *), void *data);

#endif
