#include "cli/json.h"

#include "cli/quote.h"

#include <math.h>

double member_number(const json_t *object, const char *name)
{
    const json_t *member = json_object_get(object, name);
    return json_is_true(member) ? 1 : json_number_value(member);
}

uint64_t member_count(const json_t *object, const char *name)
{
    double number = member_number(object, name);
    return number <= 0 ? 0 : number < 0x1p64 ? (uint64_t)number : UINT64_MAX;
}

const char *member_string(const json_t *object, const char *name)
{
    const char *string = json_string_value(json_object_get(object, name));
    return string ? string : "";
}

json_t *member_set(bool *failed, json_t *object, const char *name, json_t *value)
{
    bool set = json_object_set_new(object, name, value) == 0;
    *failed |= !set;
    return set ? value : NULL;
}

void member_set_number(bool *failed, json_t *object, const char *name, double number)
{
    member_set(failed, object, name, isfinite(number) ? json_real(number) : json_null());
}

void member_set_string(bool *failed, json_t *object, const char *name, const char *string)
{
    member_set(failed, object, name, json_string_nocheck(string));
}

/* ---- Writing ---- */

static void value_write(FILE *stream, json_t *value, int depth);

/* NOLINTNEXTLINE(misc-no-recursion): Jansson's parser bounds the depth */
static void items_write(FILE *stream, json_t *parent, int depth)
{
    size_t count = json_array_size(parent) + json_object_size(parent);
    bool lines = depth < 2 && count > 0;
    void *member = json_object_iter(parent);
    fputc(json_is_object(parent) ? '{' : '[', stream);
    for (size_t i = 0; i < count; i++, member = json_object_iter_next(parent, member)) {
        fprintf(stream, "%s%s%*s", i > 0 ? "," : "", lines ? "\n" : "", lines ? depth + 1 : i > 0,
                "");
        if (member) {
            string_quote(stream, json_object_iter_key(member));
            fputs(": ", stream);
        }
        value_write(stream, member ? json_object_iter_value(member) : json_array_get(parent, i),
                    depth + 1);
    }
    fprintf(stream, "%s%*s%c", lines ? "\n" : "", lines ? depth : 0, "",
            json_is_object(parent) ? '}' : ']');
}

/* NOLINTNEXTLINE(misc-no-recursion): as above */
static void value_write(FILE *stream, json_t *value, int depth)
{
    double number = json_number_value(value);
    if (json_is_string(value))
        string_quote(stream, json_string_value(value));
    else if (json_is_number(value))
        fprintf(stream, number == floor(number) ? "%.0f" : "%.15g", number);
    else if (json_is_array(value) || json_is_object(value))
        items_write(stream, value, depth);
    else
        fputs(json_is_true(value) ? "true" : json_is_false(value) ? "false" : "null", stream);
}

void document_write(FILE *stream, json_t *root)
{
    value_write(stream, root, 0);
    fputc('\n', stream);
}
