#include "cli/values.h"

#include "cli/inputs.h"
#include "cli/sample.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DIGITS "0123456789"

/* ---- Numbers ---- */

static bool text_is_integer(const char *text)
{
    text += text[0] == '-' || text[0] == '+';
    return text[0] != '\0' && text[strspn(text, DIGITS)] == '\0';
}

static bool text_is_hexadecimal(const char *text)
{
    text += text[0] == '-' || text[0] == '+';
    return text[0] == '0' && tolower((unsigned char)text[1]) == 'x' && text[2] != '\0' &&
           text[2 + strspn(text + 2, DIGITS "abcdefABCDEF")] == '\0';
}

static outcome integer_parse(const char *name, const char *text, int base, lz_operand *value)
{
    errno = 0;
    *value = lz_operand_int(strtoimax(text, NULL, base));
    if (errno != 0 && text[0] != '-') {
        errno = 0;
        *value = lz_operand_uint(strtoumax(text, NULL, base));
    }
    return errno == 0 ? DONE : report_misuse("%s: %s does not fit in 64 bits", name, text);
}

/* 1.5, 1e-3, inf, nan, 2j or 1-2j. The command never leaves the C locale. */
static bool inexact_parse(const char *text, lz_operand *value)
{
    char *end;
    double first = strtod(text, &end);
    if (end == text)
        return false;
    if (*end == '\0') {
        *value = lz_operand_float(first);
        return true;
    }
    if (*end == '+' || *end == '-')
        *value = lz_operand_complex(first, strtod(end, &end));
    else
        *value = lz_operand_complex(0, first);
    return strcmp(end, "j") == 0;
}

/* ---- Arrays ---- */

outcome value_sample(value_maker maker, const char *name, lz_dtype dtype, lz_shape shape,
                     lz_operand *value)
{
    void *data = maker.placeholders ? NULL : sample_create(dtype, &shape, name);
    if (!data && !maker.placeholders)
        return report_failure("%s: sample data of that shape does not fit in memory", name);
    lz_array array = data ? lz_from_host_at(NULL, maker.context, dtype, shape, data, LZ_NO_DTYPE)
                          : lz_placeholder_at(NULL, maker.context, dtype, shape);
    free(data);
    *value = lz_operand_array(array);
    return lz_status_of(array) == LZ_OK ? DONE : report_failure("%s: %s", name, lz_last_error());
}

/* `at` is what follows the opening bracket. */
static bool shape_parse(const char *at, lz_shape *shape)
{
    *shape = (lz_shape){0};
    for (at += strspn(at, " "); *at != ']'; at += strspn(at, " ")) {
        if (!isdigit((unsigned char)*at) || shape->rank == LZ_MAX_RANK)
            return false;
        char *end;
        errno = 0;
        shape->extents[shape->rank++] = strtoimax(at, &end, 10);
        at = end + strspn(end, " ");
        if (errno != 0 || (*at != ',' && *at != ']'))
            return false;
        at += *at == ',';
    }
    return at[1] == '\0';
}

static outcome sample_parse(value_maker maker, const char *name, const char *text,
                            lz_operand *value)
{
    char type[32];
    int length = (int)strcspn(text, "[");
    snprintf(type, sizeof type, "%.*s", length, text);
    lz_dtype dtype = lz_dtype_named(type);
    if (dtype == LZ_NO_DTYPE)
        return report_misuse("%s: '%s' is not a type, such as float32 or int64", name, type);
    lz_shape shape;
    if (!shape_parse(text + length + 1, &shape))
        return report_misuse("%s: the shape in '%s' should be up to %d whole numbers, as in "
                             "%s[4096,768]",
                             name, text, LZ_MAX_RANK, type);
    return value_sample(maker, name, dtype, shape, value);
}

static outcome file_load(value_maker maker, const char *name, const char *text, lz_operand *value)
{
    if (access(text, F_OK) != 0 && errno == ENOENT && !strchr(text, '/') && !input_is_file(text))
        return report_misuse("%s: '%s' is not a number, a type such as float32[3,4], or a file",
                             name, text);
    *value = lz_operand_array((lz_array){0});
    return input_load(maker, name, text, &value->as.array);
}

outcome value_load(value_maker maker, const char *name, const char *text, lz_operand *value)
{
    if (strcmp(text, "True") == 0 || strcmp(text, "False") == 0) {
        *value = lz_operand_bool(text[0] == 'T');
        return DONE;
    }
    if (text_is_integer(text) || text_is_hexadecimal(text))
        return integer_parse(name, text, text_is_integer(text) ? 10 : 16, value);
    if (inexact_parse(text, value))
        return DONE;
    bool bracket_first = text[strcspn(text, "[/.")] == '[';
    if (bracket_first && !input_is_file(text) && access(text, F_OK) != 0)
        return sample_parse(maker, name, text, value);
    return file_load(maker, name, text, value);
}
