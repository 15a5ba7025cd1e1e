#include "toolbox/csv/cells.h"

#include "support/utf8.h"
#include "toolbox/files/access.h"

#include <string.h>

#define DIGITS "0123456789"
#define MINUS_SIGN "\xe2\x88\x92"

static const char *const non_finite[] = {"nan", "inf", "infinity", NULL};
static const char *const missing[] = {"na", "n/a", "#n/a", "<na>", "null", "none", NULL};
/* A space, the no-break, narrow and thin ones, and the Swiss apostrophes. */
static const char *const gaps[] = {
    " ", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89", "'", "\xe2\x80\x99", NULL};

static bool text_is_among(const char *text, const char *const *words)
{
    while (*words && !text_is(text, *words))
        words++;
    return *words != NULL;
}

/* ---- Numbers ---- */

typedef struct copier {
    const char *from;
    char *to;
} copier;

static bool copier_skip(copier *c, const char *token)
{
    bool found = strncmp(c->from, token, strlen(token)) == 0;
    c->from += found ? strlen(token) : 0;
    return found;
}

static void sign_copy(copier *c)
{
    if (copier_skip(c, "-") || copier_skip(c, MINUS_SIGN))
        *c->to++ = '-';
    else
        copier_skip(c, "+");
}

static size_t digits_copy(copier *c)
{
    const char *start = c->from;
    while (*c->from >= '0' && *c->from <= '9')
        *c->to++ = *c->from++;
    return (size_t)(c->from - start);
}

/* Copies groups of three digits with that text before each, and returns whether there were any. */
static bool groups_copy(copier *c, const char *between)
{
    const char *start = c->from;
    size_t length = strlen(between);
    while (strncmp(c->from, between, length) == 0 && strspn(c->from + length, DIGITS) == 3) {
        c->from += length;
        digits_copy(c);
    }
    return c->from > start;
}

bool numeral_parse(const char *text, char decimal, numeral *out)
{
    copier c = {text, out->text};
    out->whole = out->grouped = false;
    if (strlen(text) >= sizeof out->text)
        return false;
    sign_copy(&c);
    if (*c.from > '9' && text_is_among(c.from, non_finite)) {
        memcpy(c.to, c.from, strlen(c.from) + 1);
        return true;
    }
    bool starts_group = *c.from != '0';
    size_t digits = digits_copy(&c);
    if (starts_group && digits >= 1 && digits <= 3 && *c.from != decimal && *c.from != '\0') {
        out->grouped = groups_copy(&c, decimal == '.' ? "," : ".");
        for (const char *const *gap = gaps; !out->grouped && *gap && !groups_copy(&c, *gap);)
            gap++;
    }
    out->whole = *c.from == '\0';
    /* "1," is more likely a number and a stray separator. */
    if (*c.from == decimal && (decimal == '.' || strspn(c.from + 1, DIGITS) > 0)) {
        c.from++;
        *c.to++ = '.';
        digits += digits_copy(&c);
    }
    if (*c.from == 'e' || *c.from == 'E') {
        *c.to++ = *c.from++;
        sign_copy(&c);
        if (digits_copy(&c) == 0)
            return false;
    }
    *c.to = '\0';
    return digits > 0 && *c.from == '\0';
}

/* ---- Kinds ---- */

/* Beyond ASCII, all but the blocks of signs and currencies. A stray byte is taken for Latin-1. */
static bool point_is_letter(int32_t point)
{
    if (point < 0x80)
        return (point | 0x20) >= 'a' && (point | 0x20) <= 'z';
    return point >= 0xc0 && (point < 0x2000 || point >= 0x2c00) &&
           (point < 0xff00 || point > 0xff20);
}

static bool text_is_word(const char *text)
{
    if (text[0] == '#' && strchr("!?", text[strlen(text) - 1]))
        return false; /* a spreadsheet's error */
    for (size_t length; *text != '\0' && (*text < '0' || *text > '9'); text += length) {
        int32_t point = utf8_decode(text, &length);
        if (point_is_letter(point >= 0 ? point : (unsigned char)*text))
            return true;
    }
    return false;
}

cell_kind cell_classify(const char *text)
{
    numeral unused;
    if (*text == '\0')
        return CELL_EMPTY;
    if (numeral_parse(text, '.', &unused) || numeral_parse(text, ',', &unused))
        return CELL_NUMBER;
    if (text_is_among(text, missing))
        return CELL_MISSING;
    return text_is_word(text) ? CELL_WORD : CELL_OTHER;
}
