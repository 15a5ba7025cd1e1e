/* Arrays as text, the way NumPy's print() shows them with its default options. */
#include "jit/files/floats.h"
#include "jit/files/host.h"
#include "lazuli/files.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* NumPy's defaults. */
enum {
    LINE_WIDTH = 75,
    SUMMARY_THRESHOLD = 1000, /* larger arrays show only the edges of each axis */
    EDGE_ITEMS = 3
};

typedef struct printer {
    text *lines;
    const host_array *array;
    int64_t shown[LZ_MAX_RANK]; /* the positions that appear, on each axis */
    size_t shown_count, next;   /* elements that appear, and that have been written */
    int integer_width;
    float_layout parts[2];
    int column, owed_spaces; /* spaces wait for the next text, so that no line ends in one */
} printer;

/* ---- Elements ---- */

/* Part 0 is the real one and part 1 the imaginary. */
static double part_load(const unsigned char *element, lz_dtype dtype, size_t part)
{
    return number_from_element(element, dtype).as.parts[part];
}

/* Any element, with no regard for others. */
static cell element_alone(const unsigned char *element, lz_dtype dtype)
{
    cell out = {0};
    lz_dtype real = dtype_real(dtype);
    lz_operand number = number_from_element(element, dtype);
    if (number.kind == LZ_OPERAND_BOOL)
        cell_print(&out, number.as.integer ? "True" : "False");
    else if (number.kind == LZ_OPERAND_INT)
        cell_print(&out, "%" PRId64, number.as.integer);
    else if (number.kind == LZ_OPERAND_UINT)
        cell_print(&out, "%" PRIu64, number.as.natural);
    else if (number.kind == LZ_OPERAND_FLOAT)
        float_put_alone(&out, number.as.parts[0], real);
    else
        complex_put_alone(&out, number.as.parts[0], number.as.parts[1], real);
    return out;
}

static cell element_aligned(const printer *out, const unsigned char *element)
{
    cell written = {0};
    lz_dtype dtype = out->array->dtype;
    if (dtype_is_inexact(dtype)) {
        float_put_aligned(&written, &out->parts[0], part_load(element, dtype, 0), "");
        if (dtype_is_complex(dtype))
            float_put_aligned(&written, &out->parts[1], part_load(element, dtype, 1), "j");
    } else {
        cell alone = element_alone(element, dtype);
        cell_print(&written, "%*s", out->integer_width, alone.text);
    }
    return written;
}

/* ---- Choosing what to show, and how wide ---- */

static void shown_choose(printer *out)
{
    const host_array *array = out->array;
    bool summary = array->size / lz_dtype_size(array->dtype) > SUMMARY_THRESHOLD;
    out->shown_count = 1;
    for (int axis = 0; axis < array->shape.rank; axis++) {
        int64_t extent = array->shape.extents[axis];
        out->shown[axis] = summary && extent > 2 * EDGE_ITEMS ? 2 * EDGE_ITEMS : extent;
        out->shown_count *= (size_t)out->shown[axis];
    }
}

/* The elements that appear are numbered in the order of their appearance. */
static const unsigned char *shown_element(const printer *out, size_t number)
{
    const unsigned char *element = out->array->data;
    size_t stride = lz_dtype_size(out->array->dtype);
    for (int axis = out->array->shape.rank - 1; axis >= 0; axis--) {
        size_t shown = (size_t)out->shown[axis], extent = (size_t)out->array->shape.extents[axis];
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): an empty array never gets here */
        size_t position = number % shown;
        element += stride * (position < EDGE_ITEMS ? position : position + extent - shown);
        stride *= extent;
        number /= shown;
    }
    return element;
}

static void integers_measure(printer *out)
{
    out->integer_width = out->array->dtype == LZ_BOOL ? (int)strlen("False") : 0;
    for (size_t i = 0; i < out->shown_count; i++) {
        int length = element_alone(shown_element(out, i), out->array->dtype).length;
        if (length > out->integer_width)
            out->integer_width = length;
    }
}

static bool floats_measure(printer *out, size_t part_count)
{
    lz_dtype dtype = out->array->dtype;
    double *values = calloc(out->shown_count, sizeof *values);
    if (!values)
        return false;
    for (size_t part = 0; part < part_count; part++) {
        for (size_t i = 0; i < out->shown_count; i++)
            values[i] = part_load(shown_element(out, i), dtype, part);
        out->parts[part] = float_layout_for(values, out->shown_count, dtype_real(dtype), part == 1);
    }
    free(values);
    return true;
}

/* ---- Lines and brackets ---- */

static void line_put(printer *out, const char *piece)
{
    int length = (int)strlen(piece), visible = length;
    while (visible > 0 && piece[visible - 1] == ' ')
        visible--;
    text_print(out->lines, "%*s%.*s", out->owed_spaces, "", visible, piece);
    out->column += out->owed_spaces + visible;
    out->owed_spaces = length - visible;
}

static void line_break(printer *out, int newlines, int indent)
{
    for (int i = 0; i < newlines; i++)
        text_put(out->lines, "\n");
    out->column = 0;
    out->owed_spaces = indent;
}

/* Moves on from one item of an axis to the next, which is `length` characters long. */
static void item_separate(printer *out, int axis, int length)
{
    int rank = out->array->shape.rank;
    if (axis < rank - 1)
        line_break(out, rank - 1 - axis, axis + 1);
    else if (out->column + out->owed_spaces + 1 + length + rank > LINE_WIDTH)
        line_break(out, 1, rank); /* every line leaves room for all the closing brackets */
    else
        out->owed_spaces++;
}

/* Recurses once for each axis, so at most LZ_MAX_RANK deep. */
static void axis_put(printer *out, int axis)
{
    const lz_shape *shape = &out->array->shape;
    bool innermost = axis == shape->rank - 1;
    line_put(out, "[");
    for (int64_t position = 0; position < out->shown[axis]; position++) {
        if (position == EDGE_ITEMS && out->shown[axis] < shape->extents[axis]) {
            item_separate(out, axis, 3);
            line_put(out, "...");
        }
        cell written =
            innermost ? element_aligned(out, shown_element(out, out->next++)) : (cell){0};
        if (position > 0)
            item_separate(out, axis, written.length);
        if (innermost)
            line_put(out, written.text);
        else
            axis_put(out, axis + 1);
    }
    line_put(out, "]");
}

static bool host_format(text *lines, const host_array *array)
{
    if (array->size == 0 || array->shape.rank == 0) {
        cell whole = array->size == 0 ? (cell){"[]", 2} : element_alone(array->data, array->dtype);
        text_put(lines, whole.text);
        return true;
    }
    printer out = {.lines = lines, .array = array};
    shown_choose(&out);
    if (!dtype_is_inexact(array->dtype))
        integers_measure(&out);
    else if (!floats_measure(&out, dtype_is_complex(array->dtype) ? 2 : 1))
        return false;
    axis_put(&out, 0);
    return true;
}

char *lz_format_at(lz_site site, lz_array array)
{
    host_array host;
    if (host_fetch(site, "print", array, &host) != LZ_OK)
        return NULL;
    text lines = {0};
    if (!host_format(&lines, &host) || lines.failed) {
        text_free(&lines);
        error_report(error_out_of_memory());
    }
    free(host.data);
    return lines.bytes;
}

lz_status lz_print_at(lz_site site, lz_array array, FILE *stream)
{
    if (!stream)
        return null_report(site, "print", "stream");
    char *lines = lz_format_at(site, array);
    if (!lines)
        return lz_last_status();
    lz_status status = fprintf(stream, "%s\n", lines) >= 0 ? LZ_OK : errno_report(site, "print");
    free(lines);
    return status;
}
