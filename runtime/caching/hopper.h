/* Hopper's own instructions, which NVIDIA's OpenCL takes in a binary but not in a source. A kernel
 * has them as comments in its inline PTX, each on a line that starts with HOPPER_MARK. */
#ifndef RUNTIME_CACHING_HOPPER_H
#define RUNTIME_CACHING_HOPPER_H

#include "jit/base/text.h"

#define HOPPER_MARK "//hopper "

/* Writes the PTX with those lines uncovered, for the target that has them. False if it is not PTX
 * for Hopper, or memory ran out. */
bool hopper_uncover(text *out, const char *ptx);

#endif
