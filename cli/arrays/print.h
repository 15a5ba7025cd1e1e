/* Arrays as text, the way NumPy's print() shows them with its default options. */
#ifndef CLI_ARRAYS_PRINT_H
#define CLI_ARRAYS_PRINT_H

#include "cli/arrays/host.h"

#include <stdio.h>

/* Adds no final newline. Fails if memory runs out; errors in writing stay with the stream. */
bool array_print(FILE *file, const host_array *array);

#endif
