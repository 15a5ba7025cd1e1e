/* Made-up data, for trying a program without files.
 *
 * It is made on the host and uploaded as a file's would be, so it adds no kernel to those that the
 * program itself needs. */
#ifndef CLI_SAMPLE_H
#define CLI_SAMPLE_H

#include <lazuli.h>

/* Floats in (0, 1], integers from 0 to 99, or bools. The same name gives the same values. The
 * caller frees them. NULL if this machine's memory cannot hold them. */
void *sample_create(lz_dtype dtype, const lz_shape *shape, const char *name);

#endif
