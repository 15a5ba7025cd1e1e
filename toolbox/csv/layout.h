/* Finding a table in a sheet, in three steps. Each returns false if it has failed the task. */
#ifndef TOOLBOX_CSV_LAYOUT_H
#define TOOLBOX_CSV_LAYOUT_H

#include "toolbox/csv/rows.h"

/* Of a row, without its cells. A line of 0 stands for none. */
typedef struct outline {
    size_t line, count, first, end;
} outline;

typedef struct layout {
    size_t start;   /* from this line on, every row is blank or of the table */
    outline header; /* or else the title, or nothing */
    bool named;     /* it is a header, and so says how wide rows are */
    size_t *chosen; /* the columns that the options name, or NULL; the caller frees it */
    size_t first;   /* if none are chosen, they run from this one */
    size_t rows, columns;
    outline widest;
} layout;

static inline size_t layout_column(const layout *table, size_t index)
{
    return table->chosen ? table->chosen[index] : table->first + index;
}

/* Sets the sheet's separator, if it has none. */
bool separator_find(sheet *s);

/* Sets the layout's start, header and chosen columns. */
bool header_find(sheet *s, layout *table);

/* Sets the rest of the layout, and the sheet's decimal mark if it has none. */
bool table_survey(sheet *s, layout *table);

/* Whether a row from the start on is one of the table's. */
bool row_counts(const row *r);

#endif
