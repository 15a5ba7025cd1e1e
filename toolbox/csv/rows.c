#include "toolbox/csv/rows.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool cell_refuse(sheet *s, size_t line, size_t column, const char *format, ...)
{
    char cause[768];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return task_refuse(s->t, LZ_ERROR_FILE, "%s: line %zu, column %zu: %s", s->name, line,
                       column + 1, cause);
}

#ifdef HAVE_CSV

#include <csv.h>

/* libcsv counts no lines, so it is fed one at a time. */
typedef struct scanner {
    sheet *s;
    struct csv_parser parser;
    row row;
    bool in_row; /* a quoted cell may span lines */
    cell *cells;
    size_t cell_room;
    char *texts; /* of the cells, each with its terminator */
    size_t text_bytes, text_room;
    bool out_of_memory;
} scanner;

static void *room_make(void *items, size_t *room, size_t needed, size_t size)
{
    if (needed <= *room)
        return items;
    void *grown = realloc(items, 2 * needed * size);
    *room = grown ? 2 * needed : *room;
    return grown;
}

/* `bytes` is NULL for an empty cell without quotes. */
static void cell_add(void *bytes, size_t length, void *data)
{
    scanner *in = data;
    if (!bytes && in->s->options.separator == ' ')
        return;
    const char *text = bytes ? bytes : "";
    for (; length > 0 && (*text == ' ' || *text == '\t'); length--)
        text++;
    while (length > 0 && (text[length - 1] == ' ' || text[length - 1] == '\t'))
        length--;
    cell *cells = room_make(in->cells, &in->cell_room, in->row.count + 1, sizeof *cells);
    in->cells = cells ? cells : in->cells;
    char *texts = room_make(in->texts, &in->text_room, in->text_bytes + length + 1, 1);
    in->texts = texts ? texts : in->texts;
    in->out_of_memory |= !cells || !texts;
    if (!cells || !texts)
        return;
    memcpy(texts + in->text_bytes, text, length);
    texts[in->text_bytes + length] = '\0';
    in->text_bytes += length + 1;
    cells[in->row.count++].quoted = in->parser.quoted;
    if (length > 0) {
        in->row.first = in->row.end > 0 ? in->row.first : in->row.count - 1;
        in->row.end = in->row.count;
    }
}

static void row_end(int terminator, void *data)
{
    (void)terminator;
    ((scanner *)data)->in_row = false;
}

/* A comment is split too, since NumPy writes the header as one; but not if it has quotes, which
 * need not pair up there. */
static bool line_feed(scanner *in, size_t line, const char *text, size_t length)
{
    if (!in->in_row) {
        bool comment = text[0] == '#' && (length == 1 || text[1] == ' ');
        in->row = (row){.line = line, .comment = comment};
        in->text_bytes = 0;
        in->in_row = true;
        text += comment;
        length = comment && memchr(text, '"', length - 1) ? 0 : length - comment;
    }
    in->row.next_line = line + 1;
    /* By itself, libcsv would grow its buffer by a constant, and take quadratic time. */
    csv_set_blk_size(&in->parser, csv_get_buffer_size(&in->parser) + 128);
    bool parsed = csv_parse(&in->parser, text, length, cell_add, row_end, in) == length &&
                  csv_parse(&in->parser, "\n", 1, cell_add, row_end, in) == 1;
    if (in->out_of_memory || (!parsed && csv_error(&in->parser) != CSV_EPARSE))
        return memory_refuse(in->s->t);
    return parsed || cell_refuse(in->s, line, in->row.count,
                                 "a quote is out of place; if the numbers start below, give their "
                                 "line as the option start");
}

static const row *row_finish(scanner *in)
{
    const char *text = in->texts;
    for (size_t i = 0; i < in->row.count; i++, text += strlen(text) + 1)
        in->cells[i].text = text;
    in->row.cells = in->cells;
    return &in->row;
}

bool rows_scan(sheet *s, size_t line, row_visitor *visit, void *data)
{
    scanner in = {.s = s};
    csv_init(&in.parser, CSV_REPALL_NL | CSV_EMPTY_IS_NULL | (s->forgiving ? 0 : CSV_STRICT));
    csv_set_delim(&in.parser, (unsigned char)s->options.separator);
    bool going = true;
    size_t number = 1;
    for (const char *at = s->text; going && *at != '\0'; number++) {
        size_t length = strcspn(at, "\r\n");
        if (number >= line && number >= s->top)
            going = line_feed(&in, number, at, length) &&
                    (in.in_row || visit(s, row_finish(&in), data));
        at += length;
        at += *at == '\r';
        at += *at == '\n';
    }
    if (going && in.in_row && !s->forgiving)
        cell_refuse(s, in.row.line, in.row.count, "a quote is never closed");
    csv_free(&in.parser);
    free(in.cells);
    free(in.texts);
    return s->t->status == LZ_OK;
}

#else

bool rows_scan(sheet *s, size_t line, row_visitor *visit, void *data)
{
    (void)line, (void)visit, (void)data;
    return task_refuse(s->t, LZ_ERROR_UNSUPPORTED,
                       "CSV files need libcsv, and this build was without it");
}

#endif
