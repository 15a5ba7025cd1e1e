#include "support/descriptor.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

unsigned char *descriptor_read(int file, size_t size)
{
    unsigned char *bytes = malloc(size + 1);
    if (!bytes)
        errno = ENOMEM;
    for (size_t done = 0; bytes && done < size;) {
        ssize_t count = read(file, bytes + done, size - done);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            int cause = count == 0 ? EIO : errno;
            free(bytes);
            errno = cause;
            return NULL;
        }
    }
    return bytes;
}

static bool growth_is_allowed(int file, size_t size)
{
    struct rlimit limit;
    struct stat status;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ||
           fstat(file, &status) != 0 || !S_ISREG(status.st_mode) ||
           (rlim_t)status.st_size + size <= limit.rlim_cur;
}

bool descriptor_write(int file, const void *bytes, size_t size)
{
    if (size > 0 && !growth_is_allowed(file, size)) {
        errno = EFBIG;
        return false;
    }
    for (size_t done = 0; done < size;) {
        ssize_t count = write(file, (const char *)bytes + done, size - done);
        if (count == 0)
            errno = EIO;
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}
