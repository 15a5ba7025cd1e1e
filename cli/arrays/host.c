#include "cli/arrays/host.h"

#include <stdlib.h>
#include <unistd.h>

bool host_measure(host_array *array)
{
    uint64_t size = lz_dtype_size(array->dtype);
    bool empty = false;
    for (int axis = 0; axis < array->shape.rank; axis++) {
        uint64_t extent = (uint64_t)array->shape.extents[axis];
        if (extent == 0)
            empty = true;
        else if (size > PTRDIFF_MAX / extent)
            return false;
        else
            size *= extent;
    }
    array->size = empty ? 0 : (size_t)size;
    return true;
}

bool host_allocate(host_array *array)
{
    /* Linux may grant more than there is, and then kill the process that fills it. */
    long pages = sysconf(_SC_PHYS_PAGES), page_size = sysconf(_SC_PAGESIZE);
    if (!host_measure(array) || (pages > 0 && array->size / (size_t)page_size > (size_t)pages))
        return false;
    array->data = malloc(array->size > 0 ? array->size : 1);
    return array->data != NULL;
}

char dtype_kind(lz_dtype dtype)
{
    return lz_dtype_name(dtype)[0];
}

size_t dtype_part_size(lz_dtype dtype)
{
    return lz_dtype_size(dtype) / (dtype_kind(dtype) == 'c' ? 2 : 1);
}
