/* Arrays to and from other libraries, by DLPack. This header only names DLPack's structs, so it
 * goes with any version of dlpack.h, or with none.
 *
 *     lz_array x = lz_from_dlpack(cx, theirs);
 *     struct DLManagedTensorVersioned *ours = lz_to_dlpack(lz_sqrt(x), LZ_DLPACK_HOST);
 *
 * The plain names are for DLPack 1; the _legacy ones are for the unversioned tensors before it. */
#ifndef LAZULI_DLPACK_H
#define LAZULI_DLPACK_H

#include "types.h"

LZ_BEGIN_DECLARATIONS_

struct DLManagedTensor;
struct DLManagedTensorVersioned;

/* Takes over a tensor in host memory, as lz_wrap_strided does, or one in a cl_mem of the context's,
 * as lz_opencl_wrap_strided does. Its deleter is the release function: it is called exactly once,
 * even if this fails, and the data must not change until then. */
LZ_API lz_array lz_from_dlpack_at(lz_site site, lz_context *context,
                                  struct DLManagedTensorVersioned *tensor);
LZ_API lz_array lz_from_dlpack_legacy_at(lz_site site, lz_context *context,
                                         struct DLManagedTensor *tensor);
#define lz_from_dlpack(context, tensor) lz_from_dlpack_at(LZ_HERE, context, tensor)
#define lz_from_dlpack_legacy(context, tensor) lz_from_dlpack_legacy_at(LZ_HERE, context, tensor)

/* Where an exported tensor lies. The values are DLPack's kDLCPU and kDLOpenCL. */
typedef enum lz_dlpack_place {
    /* Memory of its own, which may be changed and outlives the context. It is filled as by
     * lz_eval_into, so a CPU device computes a pending array straight into it. */
    LZ_DLPACK_HOST = 1,
    /* The array's own cl_mem, marked read-only, which lasts until the deleter or lz_close. A legacy
     * tensor cannot be marked, and gets a copy. */
    LZ_DLPACK_OPENCL = 4
} lz_dlpack_place;

/* Evaluates the array, waits, and gives a row-major tensor whose deleter must be called, on any
 * thread. NULL on failure: see lz_last_error. */
LZ_API struct DLManagedTensorVersioned *lz_to_dlpack_at(lz_site site, lz_array array,
                                                        lz_dlpack_place place);
LZ_API struct DLManagedTensor *lz_to_dlpack_legacy_at(lz_site site, lz_array array,
                                                      lz_dlpack_place place);
#define lz_to_dlpack(array, place) lz_to_dlpack_at(LZ_HERE, array, place)
#define lz_to_dlpack_legacy(array, place) lz_to_dlpack_legacy_at(LZ_HERE, array, place)

LZ_END_DECLARATIONS_

#endif
