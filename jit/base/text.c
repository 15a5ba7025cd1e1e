#include "jit/base/text.h"

#include "jit/base/list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool text_reserve(text *out, size_t more)
{
    if (!out->failed && !list_grow(&out->bytes, &out->capacity, out->length + more + 1, 1))
        out->failed = true;
    return !out->failed;
}

void text_append(text *out, const char *bytes, size_t length)
{
    if (!text_reserve(out, length))
        return;
    if (length > 0)
        memcpy(out->bytes + out->length, bytes, length);
    out->length += length;
    out->bytes[out->length] = '\0';
}

void text_put(text *out, const char *string)
{
    text_append(out, string, strlen(string));
}

void text_print_list(text *out, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        out->failed = true;
    else if (text_reserve(out, (size_t)length))
        out->length +=
            (size_t)vsnprintf(out->bytes + out->length, (size_t)length + 1, format, arguments);
}

void text_print(text *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_print_list(out, format, arguments);
    va_end(arguments);
}

const char *text_string(const text *out)
{
    return out->length > 0 ? out->bytes : "";
}

void text_clear(text *out)
{
    out->length = 0;
}

void text_free(text *out)
{
    free(out->bytes);
    *out = (text){0};
}

bool words_include(const char *words, const char *word, size_t length)
{
    while (words && *words) {
        size_t own = strcspn(words, " ");
        if (own == length && memcmp(words, word, length) == 0)
            return true;
        words += own + (words[own] == ' ');
    }
    return false;
}
