#include "jit/lang/lexer.h"

#include <string.h>

/* Characters that word processors and web pages put in place of Python's. */
static const struct {
    int32_t first, last;
    const char *name, *advice;
} lookalikes[] = {
    {0x2212, 0x2212, "a typographic minus", "write '-'"},
    {0x2010, 0x2015, "a typographic dash", "write '-'"},
    {0x2018, 0x201f, "a typographic quotation mark", "write ' or \""},
    {0x00d7, 0x00d7, "a multiplication sign", "write '*'"},
    {0x00b7, 0x00b7, "a middle dot", "write '*'"},
    {0x22c5, 0x22c5, "a dot operator", "write '*'"},
    {0x00f7, 0x00f7, "a division sign", "write '/'"},
    {0x00b2, 0x00b3, "a superscript", "write a power with '**'"},
    {0x2026, 0x2026, "a typographic ellipsis", "write '...'"},
    {0x2260, 0x2260, "a not-equal sign", "write '!='"},
    {0x2264, 0x2265, "a comparison sign", "write '<=' or '>='"},
    {0x00a0, 0x00a0, "a no-break space", "write a plain space"},
    {0x202f, 0x202f, "a no-break space", "write a plain space"},
    {0x2000, 0x200a, "a typographic space", "write a plain space"},
    {0x3000, 0x3000, "a full-width space", "write a plain space"},
    {0x200b, 0x200f, "an invisible character", "delete it"},
    {0xfeff, 0xfeff, "a byte-order mark inside the text", "delete it"},
    {0xff01, 0xff5e, "a full-width character", "write its ASCII form"},
    {0x001b, 0x001b, "an escape character", "remove the terminal's colour codes"},
    {'{', '{', "a brace", "dictionaries and sets are outside Lazuli's subset of Python"},
    {'!', '!', "'!'", "write '~' to negate a mask"},
    {'?', '?', "'?'", "write where(condition, a, b) to choose"},
};

static const char keywords[] =
    "and break continue def elif else for if in is not or pass return while";

static bool is_digit(int32_t point)
{
    return point >= '0' && point <= '9';
}

/* Beyond ASCII: the letters of the Latin, Greek, Cyrillic, Chinese, Japanese and Korean scripts. */
static bool is_letter(int32_t point)
{
    static const int32_t ranges[][2] = {
        {'a', 'z'},     {'A', 'Z'},       {'_', '_'},       {0xb5, 0xb5},     {0xc0, 0xd6},
        {0xd8, 0xf6},   {0xf8, 0x24f},    {0x388, 0x3f5},   {0x400, 0x481},   {0x1e00, 0x1eff},
        {0x48a, 0x52f}, {0x3041, 0x30ff}, {0x4e00, 0x9fff}, {0xac00, 0xd7a3},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (point >= ranges[i][0] && point <= ranges[i][1])
            return true;
    return false;
}

static const char *lexer_rest(const lexer *self)
{
    return self->bytes + self->next.offset;
}

bool lexer_is_done(const lexer *self)
{
    return *lexer_rest(self) == '\0';
}

static void lexer_skip(lexer *self, size_t bytes)
{
    for (size_t length = 0; bytes > 0; bytes -= length) {
        const char *at = lexer_rest(self);
        utf8_decode(at, &length);
        bool ends_line = at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
        self->next.offset += (uint32_t)length;
        self->next.line += ends_line;
        self->next.column = ends_line ? 1 : self->next.column + 1;
    }
}

static bool lexer_fail(const lexer *self, place where, const char *message)
{
    return report_at(self->report, LZ_ERROR_PROGRAM, where, "%s", message);
}

/* Skips spaces, comments, and the ends of lines that do not end the statement. */
static bool lexer_skip_blanks(lexer *self)
{
    for (;;) {
        lexer_skip(self, strspn(lexer_rest(self), self->nesting > 0 ? " \t\f\r\n" : " \t\f"));
        const char *at = lexer_rest(self);
        if (*at == '#') {
            lexer_skip(self, strcspn(at, "\r\n"));
        } else if (*at == '\\') {
            size_t length = 1 + strspn(at + 1, " \t");
            if (at[length] != '\r' && at[length] != '\n')
                return lexer_fail(self, self->next,
                                  "a backslash must be the last thing on its line");
            lexer_skip(self, length + (strncmp(at + length, "\r\n", 2) == 0 ? 2 : 1));
        } else {
            return true;
        }
    }
}

static size_t name_length(const char *start)
{
    for (size_t total = 0, length = 0;; total += length) {
        int32_t point = utf8_decode(start + total, &length);
        if (!is_letter(point) && !is_digit(point))
            return total;
    }
}

/* Takes in the letters that follow a number too, so that "2x" is refused as a whole. */
static size_t number_length(const char *start)
{
    bool hexadecimal = start[0] == '0' && (start[1] | 0x20) == 'x';
    size_t length = strspn(start, "0123456789_");
    if (start[length] == '.')
        length++;
    length += name_length(start + length);
    if (!hexadecimal && (start[length - 1] | 0x20) == 'e' &&
        (start[length] == '+' || start[length] == '-'))
        length += 1 + name_length(start + length + 1);
    return length;
}

/* With its quotes; 0 if it is never closed. */
static size_t string_length(const char *start)
{
    size_t quotes = start[1] == start[0] && start[2] == start[0] ? 3 : 1;
    for (size_t at = quotes; start[at]; at++) {
        if (strncmp(start + at, start, quotes) == 0)
            return at + quotes;
        if (quotes == 1 && (start[at] == '\n' || start[at] == '\r'))
            break;
        if (start[at] == '\\' && start[at + 1])
            at++;
    }
    return 0;
}

bool lookalike_describe(int32_t point, text *out)
{
    for (size_t i = 0; i < COUNT_OF(lookalikes); i++) {
        if (point >= lookalikes[i].first && point <= lookalikes[i].last) {
            text_print(out, "found %s (U+%04X): %s", lookalikes[i].name, (unsigned)point,
                       lookalikes[i].advice);
            return true;
        }
    }
    return false;
}

static bool lexer_refuse_character(const lexer *self)
{
    size_t length = 0;
    const char *at = lexer_rest(self);
    int32_t point = utf8_decode(at, &length);
    if (point < 0)
        return report_at(self->report, LZ_ERROR_PROGRAM, self->next,
                         "the byte 0x%02X is not UTF-8: save the text as UTF-8",
                         (unsigned char)*at);
    text message = {0};
    if (!lookalike_describe(point, &message))
        text_print(&message, "the character U+%04X has no meaning here", (unsigned)point);
    return report_taking(self->report, self->next, &message);
}

static bool lexer_track_bracket(lexer *self, token *next, char mark)
{
    if (mark == '(' || mark == '[') {
        if (self->nesting == MAX_NESTING)
            return report_at(self->report, LZ_ERROR_LIMIT, next->where,
                             "brackets are nested more than %d deep", MAX_NESTING);
        self->opened[self->nesting++] = next->where;
    } else if (mark == ')' || mark == ']') {
        if (self->nesting == 0)
            return report_at(self->report, LZ_ERROR_PROGRAM, next->where, "'%c' closes nothing",
                             mark);
        place opening = self->opened[--self->nesting];
        if (self->bytes[opening.offset] != (mark == ')' ? '(' : '['))
            return report_at(self->report, LZ_ERROR_PROGRAM, next->where,
                             "'%c' does not match the '%c' at line %u, column %u", mark,
                             self->bytes[opening.offset], opening.line, opening.column);
        next->nesting = self->nesting;
    }
    return true;
}

/* Fills in the kind, and returns the length; 0 after a failure. */
static size_t lexer_scan(lexer *self, token *next)
{
    const char *at = lexer_rest(self);
    size_t length = 0;
    if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]))) {
        next->kind = TOKEN_NUMBER;
        return number_length(at);
    }
    if ((length = name_length(at)) > 0) {
        next->kind = words_include(keywords, at, length) ? TOKEN_KEYWORD : TOKEN_NAME;
        return length;
    }
    if (*at == '"' || *at == '\'') {
        next->kind = TOKEN_STRING;
        length = string_length(at);
        return length > 0 ? length : lexer_fail(self, next->where, "this string is never closed");
    }
    if (strncmp(at, "...", 3) == 0) {
        next->kind = TOKEN_ELLIPSIS;
        return 3;
    }
    next->row = operator_at(at);
    if (next->row) {
        length = strlen(next->row->symbol);
        bool augments = at[length] == '=' && next->row->precedence > PRECEDENCE_COMPARISON;
        next->kind = augments ? TOKEN_AUGMENTED : TOKEN_OPERATOR;
        return length + augments;
    }
    next->kind = TOKEN_MARK;
    return strchr("()[],:.=", *at) ? lexer_track_bracket(self, next, *at)
                                   : lexer_refuse_character(self);
}

static indentation indentation_measure(const char *line)
{
    indentation found = {0};
    for (; *line == ' ' || *line == '\t' || *line == '\f'; line++) {
        found.columns += *line == '\t' ? 8 - found.columns % 8 : 1;
        found.characters++;
        if (*line == '\f')
            found = (indentation){0};
    }
    return found;
}

bool lexer_read_statement(lexer *self)
{
    self->tokens.count = 0;
    self->follows_semicolon = self->next.offset > 0 && lexer_rest(self)[-1] == ';';
    if (!self->follows_semicolon)
        self->indent = indentation_measure(lexer_rest(self));
    while (lexer_skip_blanks(self)) {
        token next = {.kind = TOKEN_END, .where = self->next, .nesting = self->nesting};
        bool ends = lexer_is_done(self) || strchr(";\r\n", *lexer_rest(self));
        if (ends && self->nesting > 0) {
            place opening = self->opened[self->nesting - 1];
            return report_at(self->report, LZ_ERROR_PROGRAM, opening, "this '%c' is never closed",
                             self->bytes[opening.offset]);
        }
        if (!ends && (next.length = (uint32_t)lexer_scan(self, &next)) == 0)
            return false;
        if (!list_push(&self->tokens, next))
            return report_memory(self->report);
        lexer_skip(self, ends ? !lexer_is_done(self) : next.length);
        if (ends)
            return true;
    }
    return false;
}
