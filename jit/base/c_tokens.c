#include "jit/base/c_tokens.h"

#include "jit/base/numbers.h"
#include "jit/base/text.h"

#include <string.h>

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_word_byte(char byte)
{
    return is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '_' ||
           byte == '$' || (unsigned char)byte > 127;
}

static bool ends_line(char byte)
{
    return byte == '\n' || byte == '\r';
}

/* Of a backslash that joins two lines, with the line's end; 0 if there is none here. */
static size_t splice_length(const char *at)
{
    if (at[0] != '\\')
        return 0;
    size_t length = 1 + strspn(at + 1, " \t");
    length += strncmp(at + length, "\r\n", 2) == 0;
    return ends_line(at[length]) ? length + 1 : 0;
}

static const char *line_end(const char *at)
{
    while (*at && !ends_line(*at))
        at += splice_length(at) > 0 ? splice_length(at) : 1;
    return at;
}

static const char *blanks_skip(const char *at, bool *new_line)
{
    for (;;) {
        if (*at && strchr(" \t\r\n\f\v", *at)) {
            *new_line |= ends_line(*at++);
        } else if (splice_length(at) > 0) {
            at += splice_length(at);
        } else if (at[0] == '/' && at[1] == '/') {
            at = line_end(at);
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

static size_t number_length(const char *start)
{
    size_t length = 1;
    while (is_word_byte(start[length]) || start[length] == '.' ||
           ((start[length] == '+' || start[length] == '-') && strchr("eEpP", start[length - 1])))
        length++;
    return length;
}

/* One that is never closed ends with its line. */
static size_t quoted_length(const char *start)
{
    size_t length = 1;
    while (start[length] && !ends_line(start[length]) && start[length] != start[0])
        length += splice_length(start + length) > 0            ? splice_length(start + length)
                  : start[length] == '\\' && start[length + 1] ? 2
                                                               : 1;
    return length + (start[length] == start[0]);
}

static c_token token_read(const char *at, bool new_line, int directive_place)
{
    at = blanks_skip(at, &new_line);
    c_token t = {C_MARK, at, 1, directive_place > 0 ? directive_place + 1 : 0};
    if (new_line || !*at)
        t.directive_place = *at == '#';
    if (!*at) {
        t.kind = C_END;
        t.length = 0;
    } else if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]))) {
        t.kind = C_LITERAL;
        t.length = number_length(at);
    } else if (*at == '"' || *at == '\'') {
        t.kind = C_LITERAL;
        t.length = quoted_length(at);
    } else if (is_word_byte(*at)) {
        t.kind = C_WORD;
        while (is_word_byte(at[t.length]))
            t.length++;
    } else if (strncmp(at, "->", 2) == 0 || strncmp(at, "##", 2) == 0) {
        t.length = 2;
    }
    return t;
}

c_token c_token_first(const char *source)
{
    return token_read(source, true, 0);
}

c_token c_token_after(c_token previous)
{
    return token_read(previous.start + previous.length, false, previous.directive_place);
}

bool c_token_is(c_token t, const char *spelling)
{
    return strncmp(t.start, spelling, t.length) == 0 && spelling[t.length] == '\0';
}

bool c_token_among(c_token t, const char *words)
{
    return words_include(words, t.start, t.length);
}

static uint64_t word_hash(word_role role, c_token t)
{
    uint64_t hash = hash_step(1, (uint64_t)t.length << 8 | role);
    for (size_t i = 0; i < t.length; i++)
        hash = hash_step(hash, (unsigned char)t.start[i]);
    return hash;
}

bool words_have(const hash_set *words, word_role role, c_token t)
{
    return hash_set_has(words, word_hash(role, t));
}

bool words_add(hash_set *words, word_role role, c_token t)
{
    return hash_set_add(words, word_hash(role, t));
}
