/* What the calls that read or write files share. Those that return false have failed the task. */
#ifndef TOOLBOX_FILES_ACCESS_H
#define TOOLBOX_FILES_ACCESS_H

#include "support/replacement.h"
#include "toolbox/task.h"

/* But for the case of ASCII's letters. strcasecmp would depend on the locale. */
bool text_is(const char *text, const char *other);

/* `extension` has no dot. The path may be NULL. */
bool extension_is(const char *path, const char *extension);

bool pointer_check(task *t, const void *pointer, const char *what);

/* Reports errno, and leaves it as it is. */
bool system_refuse(task *t, const char *name);

bool memory_refuse(task *t);

/* For reading; or NULL. */
FILE *file_open(task *t, const char *path);

/* A file's own words, made short and safe to show, in quotes. */
typedef struct quotation {
    char text[128];
} quotation;

quotation text_quote(const char *text);

/* The elements of an array in row-major order, to be freed; or NULL. */
void *elements_fetch(task *t, lz_array x, size_t *bytes);

/* Runs a writer on the stream, or if that is NULL on a file that then takes the place of `path`.
 * The writer either fails the task or leaves the cause in errno. */
bool contents_write(task *t, FILE *stream, const char *path, file_writer *writer, const void *data);

/* Ends a task that writes, and keeps errno. */
lz_status writing_end(task *t);

#endif
