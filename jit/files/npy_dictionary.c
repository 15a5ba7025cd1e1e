#include "jit/files/npy_dictionary.h"

#include "jit/base/list.h"

#include <string.h>

typedef struct reader {
    const char *start, *at;
    lz_npy_header *header;
    call *c;
} reader;

typedef struct word {
    char text[32];
} word;

static bool reader_expected(reader *in, const char *what)
{
    return npy_refuse(in->c, "damaged header: expected %s at its byte %td", what,
                      in->at - in->start);
}

/* Skips white space, then `token` if that comes next. */
static bool reader_take(reader *in, const char *token)
{
    in->at += strspn(in->at, " \t\r\n");
    if (strncmp(in->at, token, strlen(token)) != 0)
        return false;
    in->at += strlen(token);
    return true;
}

/* Only short, printable strings occur in a valid header, and only those are fit to quote. */
static bool string_read(reader *in, word *string)
{
    if (!reader_take(in, "'") && !reader_take(in, "\""))
        return reader_expected(in, "a string");
    char quote = in->at[-1];
    *string = (word){0};
    for (size_t length = 0; *in->at != quote; length++) {
        if (*in->at < ' ' || *in->at > '~' || length + 1 == sizeof string->text)
            return reader_expected(in, "a closing quote");
        string->text[length] = *in->at++;
    }
    in->at++;
    return true;
}

static const char *code_describe(const char *code)
{
    if (code[0] == 'O')
        return "an object array, which holds pickled Python values";
    if (code[0] == 'U' || code[0] == 'S')
        return "an array of strings";
    if (code[0] == 'M' || code[0] == 'm')
        return "an array of dates or durations";
    if (code[0] == 'V')
        return "an array of raw bytes";
    if (!strcmp(code, "f12") || !strcmp(code, "f16") || !strcmp(code, "c24") ||
        !strcmp(code, "c32"))
        return "an array of long doubles";
    return "an array of an unknown type";
}

static bool descr_read(reader *in)
{
    if (reader_take(in, "[") || reader_take(in, "("))
        return npy_refuse(in->c, "a structured array; save each field as an array of its own");
    word descr;
    if (!string_read(in, &descr))
        return false;
    const char *code = descr.text;
    bool ordered = *code == '<' || *code == '>';
    in->header->swapped = ordered && *code != machine_byte_order();
    if (ordered || *code == '|' || *code == '=')
        code++;
    for (lz_dtype dtype = LZ_BOOL; lz_dtype_size(dtype) > 0; dtype++) {
        word known;
        snprintf(known.text, sizeof known.text, "%c%zu", dtype_letter(dtype), lz_dtype_size(dtype));
        /* Bytes that are only bytes have no order. */
        if (strcmp(code, known.text) == 0 && (ordered || dtype != LZ_BFLOAT16)) {
            in->header->dtype = dtype;
            return true;
        }
    }
    return npy_refuse(in->c,
                      "%s ('%s'); Lazuli reads bool, integers, float16 to float64, "
                      "bfloat16 ('<V2'), complex64 and complex128",
                      code_describe(code), descr.text);
}

static bool order_read(reader *in)
{
    in->header->column_major = reader_take(in, "True");
    return in->header->column_major || reader_take(in, "False") ||
           reader_expected(in, "True or False");
}

static bool extent_read(reader *in, int64_t *extent)
{
    if (reader_take(in, "-"))
        return npy_refuse(in->c, "damaged header: the shape has a negative extent");
    if (*in->at < '0' || *in->at > '9')
        return reader_expected(in, "an extent");
    for (*extent = 0; *in->at >= '0' && *in->at <= '9'; in->at++) {
        int digit = *in->at - '0';
        if (*extent > (INT64_MAX - digit) / 10)
            return npy_refuse(in->c, "damaged header: an extent is too large");
        *extent = *extent * 10 + digit;
    }
    reader_take(in, "L"); /* as Python 2 wrote its integers */
    return true;
}

static bool shape_read(reader *in)
{
    lz_shape *shape = &in->header->shape;
    if (!reader_take(in, "("))
        return reader_expected(in, "a tuple for the shape");
    for (shape->rank = 0; !reader_take(in, ")");) {
        int64_t extent;
        if (!extent_read(in, &extent))
            return false;
        if (shape->rank == LZ_MAX_RANK)
            return npy_refuse(in->c, "the array has more than %d axes", LZ_MAX_RANK);
        shape->extents[shape->rank++] = extent;
        if (!reader_take(in, ",") && *in->at != ')')
            return reader_expected(in, "',' or ')'");
    }
    return true;
}

static const struct {
    const char *key;
    bool (*read)(reader *in);
} fields[] = {{"descr", descr_read}, {"fortran_order", order_read}, {"shape", shape_read}};

enum {
    FIELD_COUNT = COUNT_OF(fields)
};

static bool field_read(reader *in, bool seen[FIELD_COUNT])
{
    word key;
    if (!string_read(in, &key))
        return false;
    if (!reader_take(in, ":"))
        return reader_expected(in, "':'");
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (strcmp(key.text, fields[i].key) == 0) {
            seen[i] = true;
            return fields[i].read(in);
        }
    }
    return npy_refuse(in->c, "damaged header: unknown key '%s'", key.text);
}

bool npy_parse_dictionary(call *c, const char *source, size_t length, lz_npy_header *header)
{
    reader in = {source, source, header, c};
    bool seen[FIELD_COUNT] = {false};
    if (!reader_take(&in, "{"))
        return reader_expected(&in, "'{'");
    while (!reader_take(&in, "}")) {
        if (!field_read(&in, seen))
            return false;
        if (!reader_take(&in, ",") && *in.at != '}')
            return reader_expected(&in, "',' or '}'");
    }
    reader_take(&in, "");
    if (in.at != source + length)
        return reader_expected(&in, "padding");
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (!seen[i])
            return npy_refuse(c, "damaged header: it has no '%s'", fields[i].key);
    return true;
}
