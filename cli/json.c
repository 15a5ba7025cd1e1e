#include "cli/json.h"

#include "cli/quote.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEPTH = 32
};

/* ---- Values ---- */

static json *value_create(json_document *owner, json_kind kind)
{
    json *made = calloc(1, sizeof *made);
    owner->failed |= !made;
    if (made) {
        made->kind = kind;
        made->made_before = owner->latest;
        owner->latest = made;
    }
    return made;
}

void json_document_free(json_document *owner)
{
    while (owner->latest) {
        json *value = owner->latest;
        owner->latest = value->made_before;
        free(value->name);
        free(value->string);
        free(value->items);
        free(value);
    }
}

void json_append(json_document *owner, json *array, json *item)
{
    if (!array || !item)
        return;
    if (array->count == array->capacity) {
        size_t capacity = 2 * array->capacity + 10;
        json **items = realloc(array->items, capacity * sizeof(json *));
        owner->failed |= !items;
        if (!items)
            return;
        array->items = items;
        array->capacity = capacity;
    }
    array->items[array->count++] = item;
}

json *json_member(const json *object, const char *name)
{
    EACH_ITEM(member, object)
    {
        if (member->name && strcmp(member->name, name) == 0)
            return member;
    }
    return NULL;
}

double json_number(const json *object, const char *name)
{
    const json *member = json_member(object, name);
    return member ? member->number : 0;
}

uint64_t json_count(const json *object, const char *name)
{
    double number = json_number(object, name);
    return number <= 0 ? 0 : number < 0x1p64 ? (uint64_t)number : UINT64_MAX;
}

const char *json_string(const json *object, const char *name)
{
    const json *member = json_member(object, name);
    return member && member->string ? member->string : "";
}

json *json_add(json_document *owner, json *parent, const char *name, json_kind kind)
{
    json *value = name ? json_member(parent, name) : NULL;
    if (value) {
        free(value->string);
        value->string = NULL;
        value->number = 0;
        value->count = 0;
        value->kind = kind;
        return value;
    }
    value = value_create(owner, kind);
    if (value && name)
        value->name = strdup(name);
    owner->failed |= value && name && !value->name;
    json_append(owner, parent, value);
    return value;
}

void json_set_number(json_document *owner, json *object, const char *name, double number)
{
    json *value = json_add(owner, object, name, JSON_NUMBER);
    if (value)
        value->number = number;
}

void json_set_string(json_document *owner, json *object, const char *name, const char *string)
{
    char *copy = strdup(string);
    json *value = copy ? json_add(owner, object, name, JSON_STRING) : NULL;
    owner->failed |= !copy;
    if (value)
        value->string = copy;
    else
        free(copy);
}

/* ---- Reading ---- */

typedef struct parser {
    json_document *owner;
    const char *at;
} parser;

static bool parser_takes(parser *p, const char *token)
{
    p->at += strspn(p->at, " \t\r\n");
    bool found = strncmp(p->at, token, strlen(token)) == 0;
    p->at += found ? strlen(token) : 0;
    return found;
}

/* The number in \uXXXX, or -1. */
static long unit_read(const char *at)
{
    char digits[5] = "";
    for (int i = 0; i < 4; i++) {
        if (at[0] != '\\' || at[1] != 'u' || !isxdigit((unsigned char)at[2 + i]))
            return -1;
        digits[i] = at[2 + i];
    }
    return strtol(digits, NULL, 16);
}

/* Writes the character of an escape as UTF-8, and returns the end of that; or NULL. */
static char *escape_read(parser *p, char *out)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = p->at[1] ? strchr(letters, p->at[1]) : NULL;
    long point = letter ? meanings[letter - letters] : unit_read(p->at);
    if (point < 0)
        return NULL;
    p->at += letter ? 2 : 6;
    if (point >> 10 == 0x36 && unit_read(p->at) >= 0 && unit_read(p->at) >> 10 == 0x37) {
        point = 0x10000 + ((point & 0x3ff) << 10 | (unit_read(p->at) & 0x3ff));
        p->at += 6;
    }
    if (point == 0 || point >> 11 == 0x1b)
        point = 0xfffd;
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *out++ = (char)(more == 0 ? point : (0xff80 >> more | point >> 6 * more) & 0xff);
    while (more-- > 0)
        *out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    return out;
}

/* After the opening quote. No escape is shorter than its character. */
static char *string_read(parser *p)
{
    const char *end = p->at;
    while (*end && *end != '"')
        end += end[0] == '\\' && end[1] ? 2 : 1;
    char *string = calloc((size_t)(end - p->at) + 1, 1), *out = string;
    p->owner->failed |= !string;
    while (out && p->at < end) {
        if (*p->at == '\\')
            out = escape_read(p, out);
        else
            *out++ = *p->at++;
    }
    if (out && parser_takes(p, "\""))
        return string;
    free(string);
    return NULL;
}

static bool value_read(parser *p, json *value, int depth);

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it */
static bool items_read(parser *p, json *parent, const char *closing, int depth)
{
    if (parser_takes(p, closing))
        return true;
    do {
        json *item = json_add(p->owner, parent, NULL, JSON_NULL);
        if (item && parent->kind == JSON_OBJECT) {
            item->name = parser_takes(p, "\"") ? string_read(p) : NULL;
            if (!item->name || !parser_takes(p, ":"))
                return false;
        }
        if (!item || depth >= MAX_DEPTH || !value_read(p, item, depth + 1))
            return false;
    } while (parser_takes(p, ","));
    return parser_takes(p, closing);
}

static bool value_read(parser *p, json *value, int depth)
{
    if (parser_takes(p, "{") || parser_takes(p, "[")) {
        value->kind = p->at[-1] == '{' ? JSON_OBJECT : JSON_ARRAY;
        return items_read(p, value, value->kind == JSON_OBJECT ? "}" : "]", depth);
    }
    if (parser_takes(p, "\"")) {
        value->kind = JSON_STRING;
        value->string = string_read(p);
        return value->string != NULL;
    }
    if (parser_takes(p, "null"))
        return true;
    value->kind = JSON_BOOL;
    value->number = parser_takes(p, "true");
    if (value->number != 0 || parser_takes(p, "false"))
        return true;
    char *end = NULL;
    value->kind = JSON_NUMBER;
    value->number = strtod(p->at, &end);
    if (!isdigit((unsigned char)p->at[p->at[0] == '-']) || !isfinite(value->number))
        return false;
    p->at = end;
    return true;
}

json *json_parse(json_document *owner, const char *text, const char **stop)
{
    parser p = {owner, text};
    json *root = value_create(owner, JSON_NULL);
    bool sound = root && value_read(&p, root, 0) && parser_takes(&p, "") && *p.at == '\0';
    *stop = p.at;
    return sound && !owner->failed ? root : NULL;
}

/* ---- Writing ---- */

static void value_write(FILE *stream, const json *value, int depth)
{
    if (value->kind == JSON_STRING) {
        string_quote(stream, value->string);
    } else if (value->kind == JSON_BOOL) {
        fputs(value->number != 0 ? "true" : "false", stream);
    } else if (value->kind == JSON_NULL || !isfinite(value->number)) {
        fputs("null", stream);
    } else if (value->kind == JSON_NUMBER) {
        fprintf(stream, value->number == floor(value->number) ? "%.0f" : "%.15g", value->number);
    } else {
        bool lines = depth < 2 && value->count > 0;
        fputc(value->kind == JSON_OBJECT ? '{' : '[', stream);
        for (size_t i = 0; i < value->count; i++) {
            fprintf(stream, "%s%s%*s", i > 0 ? "," : "", lines ? "\n" : "",
                    lines ? depth + 1 : i > 0, "");
            if (value->kind == JSON_OBJECT) {
                string_quote(stream, value->items[i]->name);
                fputs(": ", stream);
            }
            value_write(stream, value->items[i], depth + 1);
        }
        fprintf(stream, "%s%*s%c", lines ? "\n" : "", lines ? depth : 0, "",
                value->kind == JSON_OBJECT ? '}' : ']');
    }
}

void json_write(FILE *stream, const json *value)
{
    value_write(stream, value, 0);
    fputc('\n', stream);
}
