/* An array in host memory, which is what files and printing work on. */
#ifndef JIT_FILES_HOST_H
#define JIT_FILES_HOST_H

#include "jit/graph/call.h"

/* Row-major, in the machine's byte order. The owner frees `data`. */
typedef struct host_array {
    lz_dtype dtype;
    lz_shape shape;
    size_t size; /* in bytes */
    unsigned char *data;
} host_array;

/* Memory to be freed, or NULL with the call failed. */
void *host_allocate(call *c, uint64_t bytes, size_t alignment);

/* Evaluates the array and copies it, in a call of its own. On failure there is nothing to free. */
lz_status host_fetch(lz_site site, const char *name, lz_array array, host_array *host);

/* Reports LZ_ERROR_FILE, or LZ_ERROR_MEMORY, for errno, which is kept. */
lz_status errno_report(lz_site site, const char *name);

/* Fails a call, which needs no context, in the same way. Returns false. */
bool call_fail_errno(call *c);

/* Reports an argument that is NULL. */
lz_status null_report(lz_site site, const char *name, const char *argument);

/* NumPy's letter for the kind of type: b, i, u, f or c. It saves a bfloat16 as raw bytes, V. */
static inline char dtype_letter(lz_dtype dtype)
{
    return dtype == LZ_BFLOAT16 ? 'V' : lz_dtype_name(dtype)[0];
}

#endif
