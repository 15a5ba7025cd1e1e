/* An array in host memory, which is what files and printing work on. */
#ifndef CLI_ARRAYS_HOST_H
#define CLI_ARRAYS_HOST_H

#include <lazuli.h>

/* Row-major, in the machine's byte order. The owner frees `data`. */
typedef struct host_array {
    lz_dtype dtype;
    lz_shape shape;
    size_t size; /* in bytes */
    unsigned char *data;
} host_array;

/* Sets `size` from the type and shape. Fails if no address space could hold such an array. */
bool host_measure(host_array *array);

/* Measures the array and allocates its data. Fails if this machine's memory cannot hold it. */
bool host_allocate(host_array *array);

/* NumPy's letter for the kind of type: b, i, u, f or c. */
char dtype_kind(lz_dtype dtype);

/* The bytes in one number; a complex element holds two. */
size_t dtype_part_size(lz_dtype dtype);

#endif
