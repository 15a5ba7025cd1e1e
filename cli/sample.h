/* Made-up data, for trying a program without files.
 *
 * It is made on the host and uploaded as a file's would be, so it adds no kernel to those that the
 * program itself needs. */
#ifndef CLI_SAMPLE_H
#define CLI_SAMPLE_H

#include "cli/arrays/host.h"

/* Floats in (0, 1], integers from 0 to 99, or bools. The same name gives the same values. */
void sample_fill(host_array *array, const char *name);

#endif
