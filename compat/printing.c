/* Arrays as text, in ArrayFire's layout. */
#include "compat/frame.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PRECISION = 100,
    MARGIN = 6 /* an element's width beyond its decimals */
};

typedef struct printer {
    FILE *stream;
    const char *data;
    lz_dtype dtype;
    int precision;
} printer;

static void integer_spell(char *text, size_t room, const char *data, lz_dtype dtype)
{
    union {
        uint8_t one;
        uint16_t two;
        uint32_t four;
        uint64_t eight;
    } whole = {0};
    size_t bytes = lz_dtype_size(dtype);
    memcpy(&whole, data, bytes);
    uintl bits = bytes == 1   ? whole.one
                 : bytes == 2 ? whole.two
                 : bytes == 4 ? whole.four
                              : whole.eight;
    uintl sign = type_is_signed_integer(dtype) ? bits & 1ULL << (8 * bytes - 1) : 0;
    snprintf(text, room, "%s%llu", sign ? "-" : "", sign ? 2 * sign - bits : bits);
}

static void element_write(const printer *p, dim_t place)
{
    char text[1024];
    size_t bytes = lz_dtype_size(p->dtype), half = bytes / 2;
    const char *data = p->data + (size_t)place * bytes;
    if (dtype_is_complex(p->dtype))
        snprintf(text, sizeof text, "(%.*f,%.*f)", p->precision, float_read(data, half),
                 p->precision, float_read(data + half, half));
    else if (dtype_is_inexact(p->dtype))
        snprintf(text, sizeof text, "%.*f", p->precision, float_read(data, bytes));
    else
        integer_spell(text, sizeof text, data, p->dtype);
    fprintf(p->stream, "%*s ", p->precision + MARGIN, text);
}

/* A line for each row, or without `transpose` for each column, and one more line's end wherever a
 * higher dimension ends. */
static void elements_write(const printer *p, dimensions dims, bool transpose)
{
    dimensions shown = dims;
    shown.n[0] = dims.n[transpose];
    shown.n[1] = dims.n[!transpose];
    int rank = dimensions_rank(shown);
    dim_t matrix = dims.n[0] * dims.n[1];
    for (dim_t i = 0; i < dimensions_elements(dims); i++) {
        dim_t line = i % matrix / shown.n[0], along = i % shown.n[0], period = 1;
        element_write(p, transpose ? i - i % matrix + along * dims.n[0] + line : i);
        for (int dim = 0; dim < rank && (i + 1) % (period *= shown.n[dim]) == 0; dim++)
            fputc('\n', p->stream);
    }
    if (rank == 0)
        fputs("<empty>\n", p->stream);
}

/* The text, to be freed, or NULL. */
static char *array_spell(frame *f, const char *title, af_array handle, int precision,
                         bool transpose)
{
    array_record a = array_in_record(f, handle);
    if (!frame_require(f, precision >= 0 && precision <= MAX_PRECISION, AF_ERR_ARG,
                       "the precision is %d, not from 0 to %d", precision, MAX_PRECISION))
        return NULL;
    char *text = NULL, *data = array_to_host(f, &a);
    size_t length = 0;
    locale_t plain = data ? newlocale(LC_ALL_MASK, "C", (locale_t)0) : (locale_t)0;
    printer p = {plain ? open_memstream(&text, &length) : NULL, data, a.dtype, precision};
    bool written = false;
    if (p.stream) {
        locale_t before = uselocale(plain);
        fprintf(p.stream, "%s\n%s\n", title ? title : "No Name Array",
                dimensions_spell(a.dims).text);
        elements_write(&p, a.dims, transpose);
        uselocale(before);
        written = !ferror(p.stream);
        written &= fclose(p.stream) == 0;
    }
    if (plain)
        freelocale(plain);
    free(data);
    if (frame_require(f, written && text, AF_ERR_NO_MEM, "out of memory"))
        return text;
    free(text);
    return NULL;
}

static af_err array_print(const char *name, const char *title, af_array handle, int precision)
{
    frame f;
    frame_begin_at(&f, name, handle);
    char *text = array_spell(&f, title, handle, precision, true);
    if (text && (fputs(text, stdout) == EOF || fflush(stdout) == EOF))
        frame_fail(&f, AF_ERR_RUNTIME, "cannot write to the standard output");
    free(text);
    return frame_finish(&f);
}

af_err af_print_array(af_array arr)
{
    return array_print(__func__, NULL, arr, 4);
}

af_err af_print_array_gen(const char *exp, af_array arr, int precision)
{
    return array_print(__func__, exp, arr, precision);
}

af_err af_array_to_string(char **output, const char *exp, af_array arr, int precision,
                          abi_bool transpose)
{
    frame f;
    frame_begin_at(&f, __func__, arr);
    if (check_pointer(&f, output, "the result"))
        *output = array_spell(&f, exp, arr, precision, flag_in(&transpose));
    return frame_finish(&f);
}
