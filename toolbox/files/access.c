#include "toolbox/files/access.h"

#include "support/utf8.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int letter_lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool text_is(const char *text, const char *other)
{
    while (*other != '\0' && letter_lower(*text) == letter_lower(*other)) {
        text++;
        other++;
    }
    return *text == '\0' && *other == '\0';
}

bool extension_is(const char *path, const char *extension)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && text_is(dot + 1, extension);
}

bool pointer_check(task *t, const void *pointer, const char *what)
{
    if (!pointer)
        task_refuse(t, LZ_ERROR_ARGUMENT, "the %s is NULL", what);
    return pointer != NULL;
}

bool system_refuse(task *t, const char *name)
{
    int cause = errno;
    char text[128] = "";
    (void)strerror_r(cause, text, sizeof text);
    task_refuse(t, cause == ENOMEM ? LZ_ERROR_MEMORY : LZ_ERROR_FILE, "%s: %s", name, text);
    errno = cause;
    return false;
}

bool memory_refuse(task *t)
{
    return task_refuse(t, LZ_ERROR_MEMORY, "out of memory");
}

FILE *file_open(task *t, const char *path)
{
    FILE *stream = pointer_check(t, path, "path") ? fopen(path, "rbe") : NULL;
    if (path && !stream)
        system_refuse(t, path);
    return stream;
}

quotation text_quote(const char *text)
{
    quotation quoted = {"'"};
    size_t used = 1, length;
    for (; *text != '\0' && used + 4 + sizeof "...'" <= sizeof quoted.text; text += length) {
        int32_t point = utf8_decode(text, &length);
        bool printable = point >= ' ' && (point < 0x7f || point >= 0xa0);
        memcpy(quoted.text + used, printable ? text : "?", printable ? length : 1);
        used += printable ? length : 1;
    }
    (void)snprintf(quoted.text + used, sizeof quoted.text - used, *text != '\0' ? "...'" : "'");
    return quoted;
}

void *elements_fetch(task *t, lz_array x, size_t *bytes)
{
    /* An array that is too large to store is refused before the host is asked for as much. */
    t->status = lz_eval(x);
    if (t->status != LZ_OK)
        return NULL;
    *bytes = (size_t)lz_size(x) * lz_dtype_size(lz_dtype_of(x));
    void *elements = malloc(*bytes + 1);
    if (!elements)
        memory_refuse(t);
    else
        t->status = lz_read(x, elements, *bytes);
    if (t->status == LZ_OK)
        return elements;
    free(elements);
    return NULL;
}

bool contents_write(task *t, FILE *stream, const char *path, file_writer *writer, const void *data)
{
    if (stream ? writer(stream, data) && fflush(stream) == 0 : file_replace(path, writer, data))
        return true;
    return t->status == LZ_OK && system_refuse(t, stream ? "the stream" : path);
}

lz_status writing_end(task *t)
{
    int cause = errno;
    task_end(t);
    errno = cause;
    return t->status;
}
