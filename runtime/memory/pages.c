#define _DEFAULT_SOURCE /* NOLINT: the C library's own name for madvise */
#include "runtime/memory/pages.h"

#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
    /* Arrays that start alike within their pages would compete for the same sets of each cache. */
    STAGGER = 9 * 1024 + 256,
    STAGGERS = 13
};

/* At the start of its own pages. They do not come from malloc, whose heap keeps the holes that
 * large blocks of changing sizes leave. */
typedef struct mapping {
    size_t bytes;
} mapping;

static void CL_CALLBACK pages_free(cl_mem memory, void *pages)
{
    (void)memory;
    munmap(pages, ((mapping *)pages)->bytes);
}

static cl_mem huge_create(runtime *cx, uint64_t bytes)
{
    size_t start = cx->counters[LZ_DEVICE_ALLOCATIONS] % STAGGERS * STAGGER;
    size_t mapped = HUGE_PAGE + start + bytes;
    mapping *pages = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    pages->bytes = mapped;
    char *aligned = (char *)pages + HUGE_PAGE - (uintptr_t)pages % HUGE_PAGE;
#ifdef MADV_HUGEPAGE
    (void)madvise(aligned, (start + bytes) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#endif
    cl_mem memory = clCreateBuffer(cx->opencl, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes,
                                   aligned + start, NULL);
    if (memory && clSetMemObjectDestructorCallback(memory, pages_free, pages) == CL_SUCCESS)
        return memory;
    if (memory)
        clReleaseMemObject(memory);
    munmap(pages, mapped);
    return NULL;
}

cl_mem pages_create(runtime *cx, uint64_t bytes, cl_int *code)
{
    bool huge =
        (cx->device.type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == CL_DEVICE_TYPE_CPU &&
        bytes >= (uint64_t)2 * HUGE_PAGE;
    cl_mem memory = huge ? huge_create(cx, bytes) : NULL;
    *code = CL_SUCCESS;
    return memory ? memory : clCreateBuffer(cx->opencl, CL_MEM_READ_WRITE, bytes, NULL, code);
}
