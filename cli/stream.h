/* Reading from a stream whose length cannot be known, or trusted, beforehand. */
#ifndef CLI_STREAM_H
#define CLI_STREAM_H

#include "cli/command.h"

#include <stdio.h>

/* Reads up to `limit` bytes, less than SIZE_MAX, into memory that the caller frees, and adds a
 * terminator. The memory grows as bytes arrive. Returns NULL on failure: see errno. */
void *stream_read(FILE *file, size_t limit, size_t *size);

/* Sets *text to all of a file, with a terminator, or else reports why not and sets it to NULL.
 * `what` is its kind, as in "a program". */
outcome text_read(const char *path, const char *what, int most_mebibytes, char **text,
                  size_t *size);

#endif
