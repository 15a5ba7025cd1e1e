/* A growing string. A failed allocation is remembered, so a writer checks once, at the end. Unlike
 * a stream from open_memstream it costs nothing while empty, and can be read and cut as
 * it grows. */
#ifndef JIT_BASE_TEXT_H
#define JIT_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Zero is the empty text. */
typedef struct text {
    char *bytes;
    size_t length, capacity;
    bool failed;
} text;

void text_append(text *out, const char *bytes, size_t length);
void text_put(text *out, const char *string);
void text_print(text *out, const char *format, ...) PRINTF_LIKE(2, 3);
void text_print_list(text *out, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* The text so far, terminated; never NULL. */
const char *text_string(const text *out);

void text_clear(text *out);
void text_free(text *out);

/* Whether the word, which need not be terminated, is among words between spaces. They may
 * be NULL. */
bool words_include(const char *words, const char *word, size_t length);

#endif
