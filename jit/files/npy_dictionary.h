/* The Python literal in the header of a .npy file:
 *
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
 */
#ifndef JIT_FILES_NPY_DICTIONARY_H
#define JIT_FILES_NPY_DICTIONARY_H

#include "jit/files/host.h"
#include "lazuli/files.h"

/* Fills in the type, shape and orders. source[length] must be a terminator. The call needs no
 * context. */
bool npy_parse_dictionary(call *c, const char *source, size_t length, lz_npy_header *header);

static inline char machine_byte_order(void)
{
    const uint16_t one = 1;
    return *(const unsigned char *)&one ? '<' : '>';
}

/* Fails the call and gives false. */
#define npy_refuse(c, ...) (call_fail(c, LZ_ERROR_FILE, __VA_ARGS__), false)

#endif
