#include "cli/stream.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

outcome text_read(const char *path, const char *what, int most_mebibytes, char **text, size_t *size)
{
    size_t most = (size_t)most_mebibytes << 20;
    struct stat found;
    FILE *file = fopen(path, "rb");
    bool too_large = file && fstat(fileno(file), &found) == 0 && found.st_size > (off_t)most;
    *text = file && !too_large ? stream_read(file, most + 1, size) : NULL;
    outcome result = DONE;
    if (too_large || (*text && *size > most)) {
        result = report_failure("%s: %s may have at most %d MiB", path, what, most_mebibytes);
        free(*text);
        *text = NULL;
    } else if (!*text) {
        result = report_failure("%s: %s", path, strerror(errno));
    }
    if (file)
        fclose(file);
    return result;
}
