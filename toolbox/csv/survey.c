/* The extent of a table, and how its numbers are written.
 *
 * 1,234 and 1.234 are numbers with either decimal mark. Other numbers of the file must then show
 * which it has, and before such a one is read as thousands, that it marks thousands at all. */
#include "toolbox/csv/cells.h"
#include "toolbox/csv/layout.h"

#include <string.h>

/* The first cell of some sort. A line of 0 stands for none. */
typedef struct witness {
    size_t line, column;
    quotation text;
} witness;

enum {
    POINT,
    COMMA
};

typedef struct survey {
    layout *table;
    witness decimal[2];   /* by the mark: it can only be the decimal one there */
    witness undecided[2]; /* it could be either */
    bool grouped;         /* a mark has surely stood between thousands */
    witness joined;       /* a row that is a single number if its separator is none */
    bool all_joined;
} survey;

/* Programs that write a single column mark a missing value by quotes, to tell it from no row. */
bool row_counts(const row *r)
{
    return !row_is_blank(r) || (r->count == 1 && r->cells[0].quoted);
}

static void witness_call(witness *w, const row *r, size_t column, const char *text)
{
    if (w->line == 0)
        *w = (witness){r->line, column, text_quote(text)};
}

static void marks_note(survey *in, const row *r, size_t column)
{
    const char *text = row_text(r, column), *mark = strpbrk(text, ".,");
    numeral as[2];
    if (!mark)
        return;
    bool point = numeral_parse(text, '.', &as[POINT]), comma = numeral_parse(text, ',', &as[COMMA]);
    if (point && comma) {
        witness_call(&in->undecided[*mark == ','], r, column, text);
    } else if (point || comma) {
        witness_call(&in->decimal[comma], r, column, text);
        in->grouped |= as[comma].grouped;
    }
}

/* 1,5 and 1 500 may be two columns, or one. */
static void joining_note(const sheet *s, survey *in, const row *r)
{
    char text[64];
    numeral unused;
    size_t used = 0;
    for (size_t i = 0; i < r->count && used < sizeof text; i++)
        used += (size_t)snprintf(text + used, sizeof text - used, "%s%c", r->cells[i].text,
                                 i + 1 < r->count ? s->options.separator : '\0');
    in->all_joined = used < sizeof text &&
                     (numeral_parse(text, ',', &unused) || numeral_parse(text, '.', &unused));
    if (in->all_joined && r->count > 1)
        witness_call(&in->joined, r, 0, text);
}

static bool row_survey(sheet *s, const row *r, void *data)
{
    survey *in = data;
    layout *table = in->table;
    if (!row_counts(r))
        return true;
    table->rows++;
    if (r->end > table->widest.end)
        table->widest = (outline){r->line, r->count, r->first, r->end};
    if (r->end > 0 && r->first < table->first)
        table->first = r->first;
    if (in->all_joined)
        joining_note(s, in, r);
    size_t count = table->chosen ? s->options.column_count : r->end;
    for (size_t i = 0; !s->options.decimal && i < count; i++)
        marks_note(in, r, table->chosen ? table->chosen[i] : i);
    return true;
}

static bool witness_refuse(sheet *s, const witness *w, const char *cause)
{
    return cell_refuse(s, w->line, w->column, "%s %s", w->text.text, cause);
}

/* Between commas, spaces or tabs, a point is decimal unless something says otherwise. */
static bool decimal_choose(sheet *s, const survey *in)
{
    const witness *point = &in->decimal[POINT], *comma = &in->decimal[COMMA];
    if (point->line > 0 && comma->line > 0)
        return cell_refuse(s, comma->line, comma->column,
                           "%s has a decimal comma, but %s on line %zu a decimal point",
                           comma->text.text, point->text.text, point->line);
    s->options.decimal = comma->line > 0 ? ',' : '.';
    const witness *doubt = &in->undecided[comma->line > 0 ? POINT : COMMA];
    if (doubt->line == 0 && point->line + comma->line == 0 && s->options.separator == ';')
        doubt = &in->undecided[POINT];
    return doubt->line == 0 || in->grouped ||
           witness_refuse(s, doubt,
                          "may have thousands or decimals; give the decimal mark as the option "
                          "decimal");
}

/* Rows such as 1,5 are two columns, unless what stands above them has one. */
static bool joining_check(sheet *s, const survey *in)
{
    if (!in->all_joined || in->joined.line == 0)
        return true;
    if (s->options.separator == ' ')
        return witness_refuse(s, &in->joined,
                              "may be one number or several; give the option separator");
    return in->table->header.count != 1 || s->options.decimal ||
           witness_refuse(s, &in->joined,
                          "may be one number or several; give the option decimal or separator");
}

bool table_survey(sheet *s, layout *table)
{
    survey in = {.table = table, .all_joined = s->separator_is_guessed};
    table->first = table->named ? table->header.first : SIZE_MAX;
    if (!rows_scan(s, table->start, row_survey, &in))
        return false;
    if (table->widest.end == 0)
        return task_refuse(s->t, LZ_ERROR_FILE, "%s: there are no numbers in it", s->name);
    if (table->named && table->header.end >= table->widest.end)
        table->widest = table->header;
    table->columns = table->chosen ? s->options.column_count : table->widest.end - table->first;
    return joining_check(s, &in) && (s->options.decimal || decimal_choose(s, &in));
}
