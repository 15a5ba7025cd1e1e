/* From a stream to an array: the text, its layout, and then the numbers. */
#include "support/plain_locale.h"
#include "support/utf8.h"
#include "toolbox/csv/cells.h"
#include "toolbox/csv/layout.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Numbers ---- */

typedef struct filling {
    const layout *table;
    char *values;
    size_t count, room; /* in elements */
} filling;

static bool cell_complain(sheet *s, const filling *out, const row *r, size_t column)
{
    const char *text = row_text(r, column);
    cell_kind kind = cell_classify(text);
    bool first_row = out->count < out->table->columns && s->options.start == 0;
    if (kind == CELL_NUMBER)
        return cell_refuse(s, r->line, column, "%s is not a number with a decimal %s",
                           text_quote(text).text, s->options.decimal == ',' ? "comma" : "point");
    if (kind == CELL_EMPTY || kind == CELL_MISSING)
        return cell_refuse(
            s, r->line, column, "the value is missing%s",
            s->options.dtype == LZ_INT64 ? "" : "; write nan there, or give the option missing");
    return cell_refuse(s, r->line, column, "%s is not a number%s", text_quote(text).text,
                       first_row ? "; choose columns by their names, or if the numbers start "
                                   "below, give their line as the option start"
                                 : "");
}

/* Rounding a count, a key or a time in nanoseconds would go unnoticed. */
static bool numeral_survives(const numeral *number, double value)
{
    if (!number->whole || fabs(value) < 0x1p53 || fabs(value) > 0x1p64)
        return true;
    errno = 0;
    uint64_t magnitude = strtoull(number->text + (value < 0), NULL, 10);
    return errno != 0 || (fabs(value) < 0x1p64 && (uint64_t)fabs(value) == magnitude);
}

/* Returns what is wrong with the number, or NULL. */
static const char *numeral_store(const numeral *number, lz_dtype dtype, void *place)
{
    errno = 0;
    if (dtype == LZ_INT64) {
        *(int64_t *)place = strtoll(number->text, NULL, 10);
        return !number->whole ? "is not a whole number" : errno ? "is too large for int64" : NULL;
    }
    if (dtype == LZ_FLOAT32) {
        *(float *)place = strtof(number->text, NULL);
        return errno && isinf(*(float *)place) ? "is too large for float32" : NULL;
    }
    double value = *(double *)place = strtod(number->text, NULL);
    if (errno && isinf(value))
        return "is too large for float64";
    return numeral_survives(number, value)
               ? NULL
               : "has more digits than float64 holds; give int64 as the option dtype, or write a "
                 "decimal mark after it";
}

static bool cell_read(sheet *s, filling *out, const row *r, size_t column)
{
    const char *text = row_text(r, column);
    numeral number;
    if (!numeral_parse(text, s->options.decimal, &number)) {
        bool absent = *text == '\0' || cell_classify(text) == CELL_MISSING;
        if (!absent || !s->options.missing || s->options.dtype == LZ_INT64)
            return cell_complain(s, out, r, column);
        numeral_parse("nan", '.', &number);
    }
    void *place = out->values + out->count++ * lz_dtype_size(s->options.dtype);
    const char *fault = numeral_store(&number, s->options.dtype, place);
    return !fault || cell_refuse(s, r->line, column, "%s %s", text_quote(text).text, fault);
}

/* ---- Rows ---- */

/* A row of another length has its values in the wrong columns, as after a stray separator. */
static bool width_check(sheet *s, const layout *table, const row *r)
{
    const outline *model = table->named ? &table->header : &table->widest;
    bool longer = r->end > model->end && r->count != model->count;
    if (!longer && r->count >= model->end)
        return true;
    size_t count = longer ? r->end : r->count;
    bool commas = s->options.separator == ',' && s->options.decimal != ',' && model->end <= 2;
    return cell_refuse(
        s, r->line, count < model->end ? count : model->end,
        "the row has %zu value%s, but %sline %zu has %zu%s", count, count == 1 ? "" : "s",
        table->named ? "the header on " : "", model->line, model->end,
        commas ? "; if the comma is a decimal mark, give it as the option decimal" : "");
}

/* Memory grows with the rows that prove to be whole, since one wide row does not make all so. */
static bool row_read(sheet *s, const row *r, void *data)
{
    filling *out = data;
    const layout *table = out->table;
    if (!row_counts(r))
        return true;
    if (out->room - out->count < table->columns) {
        size_t room = 2 * out->count + table->columns, most = table->rows * table->columns;
        out->room = room < most ? room : most;
        char *grown = realloc(out->values, out->room * lz_dtype_size(s->options.dtype));
        if (!grown)
            return memory_refuse(s->t);
        out->values = grown;
    }
    /* A wrong value says more than a wrong length, which a title or a total has too. */
    size_t i = 0;
    for (; i < table->columns && layout_column(table, i) < r->count; i++)
        if (!cell_read(s, out, r, layout_column(table, i)))
            return false;
    return width_check(s, table, r) &&
           (i == table->columns || cell_complain(s, out, r, layout_column(table, i)));
}

static lz_array sheet_read(task *t, sheet *s)
{
    layout table = {0};
    filling out = {.table = &table};
    locale_loan locale = plain_locale_enter();
    bool read = (locale.plain || memory_refuse(t)) && separator_find(s) && header_find(s, &table) &&
                table_survey(s, &table) && rows_scan(s, table.start, row_read, &out);
    plain_locale_leave(locale);
    lz_shape shape = LZ_SHAPE(table.rows, table.columns);
    shape.rank -= table.columns == 1;
    lz_array array =
        read ? lz_from_host(t->context, s->options.dtype, shape, out.values) : t->failure;
    free(out.values);
    free(table.chosen);
    return array;
}

/* ---- Calls ---- */

static bool options_take(task *t, lz_csv_options *own, const lz_csv_options *given)
{
    if (given && given->size < sizeof *given)
        return task_refuse(t, LZ_ERROR_ARGUMENT, "start the options from LZ_CSV_OPTIONS_INIT");
    *own = given ? *given : (lz_csv_options)LZ_CSV_OPTIONS_INIT;
    if (own->dtype == LZ_NO_DTYPE)
        own->dtype = task_has_doubles(t) ? LZ_FLOAT64 : LZ_FLOAT32;
    if (own->dtype != LZ_FLOAT64 && own->dtype != LZ_FLOAT32 && own->dtype != LZ_INT64)
        return task_refuse(t, LZ_ERROR_TYPE, "a table is read as float64, float32 or int64, not %s",
                           lz_dtype_name(own->dtype));
    if (!strchr(SEPARATORS, own->separator))
        return task_refuse(t, LZ_ERROR_ARGUMENT, SEPARATORS_IN_WORDS);
    if (!strchr(".,", own->decimal))
        return task_refuse(t, LZ_ERROR_ARGUMENT, "the decimal mark is a point or a comma");
    for (size_t i = 0; i < own->column_count; i++)
        if (!pointer_check(t, own->columns ? own->columns[i] : NULL, "name of a column"))
            return false;
    return true;
}

/* Reading stops at a zero byte, so a binary file is refused without being read through. */
static lz_array table_read(task *t, FILE *stream, const char *name, const lz_csv_options *options)
{
    sheet s = {.t = t, .name = name};
    if (!options_take(t, &s.options, options))
        return t->failure;
    char *text = NULL;
    size_t room = 0;
    ssize_t length = getdelim(&text, &room, '\0', stream);
    bool failed = ferror(stream) || (length < 0 && !feof(stream));
    const char *complaint = length < 0 ? "it is empty" : utf8_complaint(text, (size_t)length);
    if (length >= 4 && memcmp(text, "PK\3\4", 4) == 0)
        complaint = "it is a zip file, as a spreadsheet is; save that as CSV";
    if (failed)
        system_refuse(t, name);
    else if (complaint)
        task_refuse(t, LZ_ERROR_FILE, "%s: %s", name, complaint);
    else
        s.text = text + utf8_mark_length(text, (size_t)length);
    lz_array array = s.text ? sheet_read(t, &s) : t->failure;
    free(text);
    return array;
}

lz_array lz_csv_read_at(lz_site site, lz_context *context, FILE *stream,
                        const lz_csv_options *options)
{
    task t[1];
    bool ready = task_begin_in(t, site, "csv_read", context) && pointer_check(t, stream, "stream");
    return task_finish(t, ready ? table_read(t, stream, "the stream", options) : t->failure);
}

lz_array lz_csv_load_at(lz_site site, lz_context *context, const char *path,
                        const lz_csv_options *options)
{
    task t[1];
    FILE *stream = task_begin_in(t, site, "csv_load", context) ? file_open(t, path) : NULL;
    lz_array array = stream ? table_read(t, stream, path, options) : t->failure;
    if (stream)
        (void)fclose(stream);
    return task_finish(t, array);
}
