/* Whole reads and writes, through interruptions and short counts. A failure sets errno. */
#ifndef SUPPORT_DESCRIPTOR_H
#define SUPPORT_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>

/* The next `size` bytes and room for one more, to be freed by the caller; or NULL. */
unsigned char *descriptor_read(int file, size_t size);

/* At the end of a file. Past the process's limit on file size this fails and writes nothing, where
 * a write would raise SIGXFSZ. */
bool descriptor_write(int file, const void *bytes, size_t size);

#endif
