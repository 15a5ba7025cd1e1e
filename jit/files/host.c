#include "jit/files/host.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Linux may grant more than there is, and then kill the process that fills it. */
void *host_allocate(call *c, uint64_t bytes, size_t alignment)
{
    long pages = sysconf(_SC_PHYS_PAGES);
    bool fits = pages <= 0 || bytes / (uint64_t)sysconf(_SC_PAGESIZE) <= (uint64_t)pages;
    void *data = NULL;
    if (fits && bytes < PTRDIFF_MAX && posix_memalign(&data, alignment, (size_t)bytes + 1) == 0)
        return data;
    return call_fail(c, LZ_ERROR_MEMORY, "an array of %" PRIu64 " bytes does not fit in memory",
                     bytes);
}

lz_status host_fetch(lz_site site, const char *name, lz_array array, host_array *host)
{
    call c;
    node *source = call_begin_on(&c, site, name, array);
    *host = (host_array){0};
    if (source && call_evaluate(&c, 1, &source)) {
        uint64_t bytes = shape_bytes(&source->shape, source->dtype);
        *host = (host_array){source->dtype, source->shape, (size_t)bytes,
                             host_allocate(&c, bytes, sizeof(scalar))};
        if (!call_read(&c, source, host->data))
            free(host->data);
    }
    return call_finish_status(&c);
}

bool call_fail_errno(call *c)
{
    int cause = errno;
    char description[128] = "unknown error";
    (void)strerror_r(cause, description, sizeof description);
    return call_fail(c, cause == ENOMEM ? LZ_ERROR_MEMORY : LZ_ERROR_FILE, "%s", description);
}

lz_status errno_report(lz_site site, const char *name)
{
    int cause = errno;
    call c = {.site = site, .name = name};
    call_fail_errno(&c);
    lz_status status = call_finish_status(&c);
    errno = cause;
    return status;
}

lz_status null_report(lz_site site, const char *name, const char *argument)
{
    call c = {.site = site, .name = name};
    call_fail(&c, LZ_ERROR_ARGUMENT, "the %s is NULL", argument);
    return call_finish_status(&c);
}
