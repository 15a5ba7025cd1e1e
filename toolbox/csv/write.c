#include "support/elements.h"
#include "support/plain_locale.h"
#include "toolbox/csv/rows.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

char lz_csv_separator_of(const char *path)
{
    return (char)(extension_is(path, "csv") ? ',' : extension_is(path, "tsv") ? '\t' : '\0');
}

/* ---- Numbers ---- */

typedef union element {
    int8_t int8;
    int16_t int16;
    int32_t int32;
    int64_t int64;
    uint8_t uint8;
    uint16_t uint16;
    uint32_t uint32;
    uint64_t uint64;
    float float32;
    double float64;
} element;

/* A whole number ends in ".0", since the reader would not round one that has no mark. */
static void float_write(FILE *stream, double value, bool single)
{
    char text[32] = "nan";
    for (int digits = single ? FLT_DIG : DBL_DIG; !isnan(value); digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if ((single ? (double)strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    (void)fputs(text, stream);
    if (!strpbrk(text, ".en"))
        (void)fputs(".0", stream);
}

static void element_write(FILE *stream, lz_dtype dtype, element x)
{
    if (dtype == LZ_BFLOAT16)
        float_write(stream, (element){.uint32 = (uint32_t)x.uint16 << 16}.float32, true);
    else if (dtype == LZ_FLOAT16)
        float_write(stream, half_value(x.uint16), true);
    else if (dtype_is_inexact(dtype))
        float_write(stream, dtype == LZ_FLOAT32 ? x.float32 : x.float64, dtype == LZ_FLOAT32);
    else if (dtype == LZ_UINT64)
        (void)fprintf(stream, "%" PRIu64, x.uint64);
    else
        (void)fprintf(stream, "%" PRId64,
                      dtype == LZ_INT64    ? x.int64
                      : dtype == LZ_INT32  ? x.int32
                      : dtype == LZ_INT16  ? x.int16
                      : dtype == LZ_INT8   ? x.int8
                      : dtype == LZ_UINT32 ? (int64_t)x.uint32
                      : dtype == LZ_UINT16 ? x.uint16
                                           : x.uint8);
}

/* ---- Tables ---- */

typedef struct table {
    const char *elements;
    lz_dtype dtype;
    size_t count, columns;
    char separator;
} table;

static bool table_write(FILE *stream, const void *data)
{
    const table *from = data;
    size_t size = lz_dtype_size(from->dtype);
    locale_loan locale = plain_locale_enter();
    if (!locale.plain)
        return false;
    for (size_t i = 0; i < from->count && !ferror(stream); i++) {
        element x = {0};
        memcpy(&x, from->elements + i * size, size);
        element_write(stream, from->dtype, x);
        (void)putc((i + 1) % from->columns > 0 ? from->separator : '\n', stream);
    }
    plain_locale_leave(locale);
    return !ferror(stream);
}

/* To the stream, or else to the path. */
static void array_write(task *t, lz_array array, FILE *stream, const char *path, char separator)
{
    lz_shape shape = lz_extents(array);
    size_t bytes;
    if (dtype_is_complex(lz_dtype_of(array)))
        task_refuse(t, LZ_ERROR_TYPE,
                    "CSV has no complex numbers; save the real and the imaginary parts");
    else if (shape.rank > 2)
        task_refuse(t, LZ_ERROR_SHAPE, "a table has at most two axes, and this is %s",
                    shape_spell(shape).text);
    else if (separator == '\0' || !strchr(SEPARATORS, separator))
        task_refuse(t, LZ_ERROR_ARGUMENT, SEPARATORS_IN_WORDS);
    void *elements = t->status == LZ_OK ? elements_fetch(t, array, &bytes) : NULL;
    if (elements)
        contents_write(t, stream, path, table_write,
                       &(table){elements, lz_dtype_of(array), (size_t)lz_size(array),
                                shape.rank == 2 ? (size_t)shape.extents[1] : 1, separator});
    free(elements);
}

lz_status lz_csv_write_at(lz_site site, lz_array array, FILE *stream, char separator)
{
    task t[1];
    if (task_begin_with_effect(t, site, "csv_write", array) && pointer_check(t, stream, "stream"))
        array_write(t, array, stream, NULL, separator);
    return writing_end(t);
}

lz_status lz_csv_save_at(lz_site site, lz_array array, const char *path)
{
    task t[1];
    if (task_begin_with_effect(t, site, "csv_save", array) && pointer_check(t, path, "path"))
        array_write(t, array, NULL, path, (char)(extension_is(path, "tsv") ? '\t' : ','));
    return writing_end(t);
}
