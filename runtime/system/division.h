/* Integer division in kernels on PoCL. */
#ifndef RUNTIME_SYSTEM_DIVISION_H
#define RUNTIME_SYSTEM_DIVISION_H

/* OpenCL gives a division by zero an unspecified value and no trap, but on x86-64 PoCL's kernels
 * raise SIGFPE, and its own handler skips the host's divisions too. This puts a handler before the
 * present action that skips only a kernel's. It does nothing if that handler is in place. */
void division_guard(void);

#endif
