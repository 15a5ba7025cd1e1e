#include "cli/stream.h"

#include <errno.h>
#include <stdlib.h>

#define FIRST_CAPACITY ((size_t)1 << 16)

void *stream_read(FILE *file, size_t limit, size_t *size)
{
    char *bytes = NULL;
    size_t capacity = 0;
    *size = 0;
    do {
        size_t step = capacity > 0 ? capacity : FIRST_CAPACITY;
        capacity += step < limit - capacity ? step : limit - capacity;
        char *grown = realloc(bytes, capacity + 1);
        if (grown) {
            bytes = grown;
            *size += fread(bytes + *size, 1, capacity - *size, file);
        }
        if (!grown || ferror(file)) {
            int cause = errno;
            free(bytes);
            errno = cause;
            return NULL;
        }
    } while (*size == capacity && capacity < limit);
    bytes[*size] = '\0';
    return bytes;
}
