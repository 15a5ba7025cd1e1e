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

static void dense_write(frame *f, printer p, lz_array x, bool transpose)
{
    array_record a = {.value = x, .dims = dimensions_of(x), .dtype = lz_dtype_of(x)};
    char *data = array_to_host(f, &a);
    if (!data)
        return;
    p.data = data;
    p.dtype = a.dtype;
    fprintf(p.stream, "%s\n", dimensions_spell(a.dims).text);
    elements_write(&p, a.dims, transpose);
    free(data);
}

static void array_write(frame *f, printer p, const char *title, const array_record *a,
                        bool transpose)
{
    static const char *const storages[] = {"DENSE", "CSR", "CSC", "COO"};
    static const char *const names[] = {"Values", "RowIdx", "ColIdx"};
    if (!title)
        title = a->storage ? "No Name Sparse Array" : "No Name Array";
    fprintf(p.stream, "%s\n", title);
    if (a->storage == AF_STORAGE_DENSE) {
        dense_write(f, p, a->value, transpose);
        return;
    }
    fprintf(p.stream, "Storage Format : AF_STORAGE_%s\n%s\n", storages[a->storage],
            dimensions_spell(a->dims).text);
    lz_array parts[] = {a->value, a->rows, a->columns};
    for (int k = 0; k < 3; k++) {
        fprintf(p.stream, "%s: %s\n", title, names[k]);
        dense_write(f, p, parts[k], transpose);
    }
}

/* The text, to be freed, or NULL. */
static char *array_spell(frame *f, const char *title, af_array handle, int precision,
                         bool transpose)
{
    array_record a = array_in_any(f, handle);
    if (!frame_require(f, precision >= 0 && precision <= MAX_PRECISION, AF_ERR_ARG,
                       "the precision is %d, not from 0 to %d", precision, MAX_PRECISION))
        return NULL;
    char *text = NULL;
    size_t length = 0;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    printer p = {plain ? open_memstream(&text, &length) : NULL, .precision = precision};
    bool written = false;
    if (p.stream) {
        locale_t before = uselocale(plain);
        array_write(f, p, title, &a, transpose);
        uselocale(before);
        written = !ferror(p.stream);
        written &= fclose(p.stream) == 0;
    }
    if (plain)
        freelocale(plain);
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
