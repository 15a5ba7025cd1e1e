/* What precedes the data in a .npy file: the magic, a version, a length, and the dictionary. */
#ifndef JIT_FILES_NPY_HEADER_H
#define JIT_FILES_NPY_HEADER_H

#include "jit/files/npy_dictionary.h"

/* As lz_npy_parse_header, on a call that needs no context. */
bool npy_parse_header(call *c, const char *bytes, size_t count, lz_npy_header *header);

/* For a valid type and shape. Returns the length. */
size_t npy_format_header(lz_dtype dtype, const lz_shape *shape, char bytes[LZ_NPY_HEADER_BYTES]);

#endif
