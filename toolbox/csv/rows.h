/* The text of a CSV file, split into rows of cells by libcsv. Nothing is kept from row to row, so
 * each question about the file is a scan of its own. */
#ifndef TOOLBOX_CSV_ROWS_H
#define TOOLBOX_CSV_ROWS_H

#include "toolbox/files/access.h"

/* In order of precedence: numbers between the earlier ones may have the later ones in them. */
#define SEPARATORS "\t;|, "
#define SEPARATORS_IN_WORDS "the separator is a comma, a semicolon, a tab, a bar or a space"

typedef struct sheet {
    task *t;
    const char *name;       /* for messages */
    const char *text;       /* terminated, and with no other zero byte */
    lz_csv_options options; /* the separator and the decimal mark are filled in as they are found */
    size_t top;             /* the first line to read */
    bool separator_is_guessed;
    bool forgiving; /* a quote that is out of place is only text */
} sheet;

typedef struct cell {
    const char *text; /* without quotes, or spaces around it */
    bool quoted;
} cell;

typedef struct row {
    size_t line, next_line; /* where it starts and the next row does, counted from 1 */
    const cell *cells;
    size_t count;
    size_t first, end; /* the cells outside these are empty; both are 0 if all are */
    bool comment;      /* it came after "# " */
} row;

/* Returns whether to go on. */
typedef bool row_visitor(sheet *s, const row *r, void *data);

/* Visits the rows from a line on, the empty ones too. False if the task has failed. */
bool rows_scan(sheet *s, size_t line, row_visitor *visit, void *data);

static inline const char *row_text(const row *r, size_t column)
{
    return column < r->count ? r->cells[column].text : "";
}

static inline bool row_is_blank(const row *r)
{
    return r->end == 0 || r->comment;
}

/* Fails the task with LZ_ERROR_FILE and "name: line 3, column 1: ...", and returns false. The
 * column is counted from 0. */
bool cell_refuse(sheet *s, size_t line, size_t column, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
