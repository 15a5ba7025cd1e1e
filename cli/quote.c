#include "cli/quote.h"

#include <stdbool.h>
#include <string.h>

/* The length of the well-formed UTF-8 sequence of several bytes that starts here, or 0. */
static size_t sequence_length(const unsigned char *at, size_t left)
{
    size_t length = at[0] < 0xC2 ? 0 : at[0] < 0xE0 ? 2 : at[0] < 0xF0 ? 3 : at[0] < 0xF5 ? 4 : 0;
    if (length == 0 || length > left)
        return 0;
    for (size_t i = 1; i < length; i++)
        if ((at[i] & 0xC0) != 0x80)
            return 0;
    bool overlong = (at[0] == 0xE0 && at[1] < 0xA0) || (at[0] == 0xF0 && at[1] < 0x90);
    bool no_character = (at[0] == 0xED && at[1] > 0x9F) || (at[0] == 0xF4 && at[1] > 0x8F);
    return overlong || no_character ? 0 : length;
}

void bytes_quote(FILE *stream, const char *text, size_t length)
{
    const unsigned char *at = (const unsigned char *)text, *end = at + length;
    fputc('"', stream);
    while (at < end) {
        size_t sequence = sequence_length(at, (size_t)(end - at));
        if (sequence > 0)
            fwrite(at, 1, sequence, stream);
        else if (*at == '"' || *at == '\\')
            fprintf(stream, "\\%c", *at);
        else
            fprintf(stream, *at >= ' ' && *at <= '~' && *at != '<' ? "%c" : "\\u%04x", *at);
        at += sequence > 0 ? sequence : 1;
    }
    fputc('"', stream);
}

void string_quote(FILE *stream, const char *text)
{
    bytes_quote(stream, text, strlen(text));
}
