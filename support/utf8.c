#include "support/utf8.h"

#include <string.h>

int32_t utf8_decode(const char *bytes, size_t *length)
{
    static const int32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    int32_t lead = (unsigned char)bytes[0];
    *length = 1;
    if (lead < 0x80)
        return lead;
    if (lead < 0xc0 || lead > 0xf4)
        return -1;
    size_t count = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    int32_t point = lead & (0x7f >> count);
    for (size_t i = 1; i < count; i++) {
        if (!utf8_is_continuation(bytes[i]))
            return -1;
        point = point << 6 | (bytes[i] & 0x3f);
    }
    if (point < least[count] || point > 0x10ffff || (point >= 0xd800 && point < 0xe000))
        return -1;
    *length = count;
    return point;
}

static bool starts_with(const char *bytes, size_t length, const char *mark)
{
    return length >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

size_t utf8_mark_length(const char *bytes, size_t length)
{
    return starts_with(bytes, length, "\xef\xbb\xbf") ? 3 : 0;
}

const char *utf8_complaint(const char *bytes, size_t length)
{
    bool marked = starts_with(bytes, length, "\xff\xfe") || starts_with(bytes, length, "\xfe\xff");
    if (length >= 4 && (!(bytes[0] | bytes[1]) != !(bytes[2] | bytes[3])))
        return "the text looks like UTF-32: save it as UTF-8";
    if (marked || (length >= 4 && !bytes[0] != !bytes[1] && !bytes[2] != !bytes[3]))
        return "the text looks like UTF-16: save it as UTF-8";
    if (length > 0 && memchr(bytes, 0, length))
        return "the text has a zero byte: it must be plain UTF-8";
    return NULL;
}
