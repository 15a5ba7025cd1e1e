#include "cli/quote.h"

#include "support/utf8.h"

#include <string.h>

void bytes_quote(FILE *stream, const char *text, size_t length)
{
    fputc('"', stream);
    for (size_t at = 0, sequence = 0; at < length; at += sequence) {
        int32_t point = utf8_decode(text + at, &sequence);
        if (point == '"' || point == '\\')
            fprintf(stream, "\\%c", text[at]);
        else if (point < ' ' || point == '<' || point == 0x7f)
            fprintf(stream, "\\u%04x", (unsigned char)text[at]);
        else
            fwrite(text + at, 1, sequence, stream);
    }
    fputc('"', stream);
}

void string_quote(FILE *stream, const char *text)
{
    bytes_quote(stream, text, strlen(text));
}
