/* UTF-8, the encoding of every text that Lazuli reads. */
#ifndef SUPPORT_UTF8_H
#define SUPPORT_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline bool utf8_is_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* The code point at the start of a terminated text, and its length; -1 and 1 for a stray byte.
 * mbrtowc would follow the locale. */
int32_t utf8_decode(const char *bytes, size_t *length);

/* The length of the byte-order mark that the bytes start with, or 0. */
size_t utf8_mark_length(const char *bytes, size_t length);

/* What to tell a user whose file has a wider encoding or a zero byte, or NULL. */
const char *utf8_complaint(const char *bytes, size_t length);

#endif
