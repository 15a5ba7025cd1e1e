/* The header of a .npy file, a Python literal:
 *
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
 */
#ifndef CLI_ARRAYS_NPY_HEADER_H
#define CLI_ARRAYS_NPY_HEADER_H

#include "cli/arrays/npy.h"

typedef struct npy_header {
    lz_dtype dtype;
    lz_shape shape;
    bool fortran_order;
    char byte_order; /* '<', '>', or '=' for the machine's */
} npy_header;

/* text[length] must be a terminator. */
bool npy_parse_header(const char *text, size_t length, npy_header *header, npy_fault *fault);

/* Fills in the fault and gives false. */
#define npy_refuse(fault, ...) \
    (snprintf((fault)->message, sizeof(fault)->message, __VA_ARGS__), false)

#endif
