/* NumPy's .npy format, versions 1 to 3. Streams need not be seekable. */
#ifndef CLI_ARRAYS_NPY_H
#define CLI_ARRAYS_NPY_H

#include "cli/arrays/host.h"

#include <stdio.h>

/* Why a file was refused, as a phrase to put after its name. */
typedef struct npy_fault {
    char message[200];
} npy_fault;

/* Reads one array. If the file is in Fortran order, sets *transposed: the result then has its axes
 * reversed, so that no element had to move. Memory grows with the bytes that really arrive, not
 * with what the header claims. */
bool npy_read(FILE *file, host_array *array, bool *transposed, npy_fault *fault);

/* Writes version 1, in row-major order. On failure see errno. */
bool npy_write(FILE *file, const host_array *array);

#endif
