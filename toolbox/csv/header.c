/* Where the numbers start.
 *
 * Whatever could be a row of data with a mistake in it must be read as one, and so be refused. So a
 * row is passed over only if it is all words and stands where a title or a header would, or if a
 * header follows it. */
#include "toolbox/csv/cells.h"
#include "toolbox/csv/layout.h"

#include <stdlib.h>
#include <string.h>

typedef struct census {
    size_t of[CELL_KINDS], filled;
} census;

static census census_take(const row *r)
{
    census found = {0};
    for (size_t i = r->first; i < r->end; i++)
        found.of[cell_classify(r->cells[i].text)]++;
    found.filled = r->end - r->first - found.of[CELL_EMPTY];
    return found;
}

static outline row_outline(const row *r)
{
    return (outline){r->line, r->count, r->first, r->end};
}

/* As in [m],[s] or (m),(s). Without brackets, units cannot be told from values that are wrong. */
static bool row_is_units(const row *r)
{
    for (size_t i = r->first; i < r->end; i++) {
        const char *text = r->cells[i].text;
        if (*text != '\0' && (!strchr("[(", *text) || !strchr("])", text[strlen(text) - 1])))
            return false;
    }
    return census_take(r).of[CELL_WORD] > 0;
}

/* ---- By the look of the rows ---- */

typedef struct search {
    layout *table;
    size_t header_cells;  /* that are filled */
    size_t second_title;  /* the line of a lone word right below another, which in one column is a
                             value */
    size_t doubtful;      /* of the first row that only a header can excuse */
    size_t doubtful_most; /* cells in any such row that does not start with a word */
    size_t data_cells;    /* of the first row of numbers */
    bool apart;           /* an empty row has come since the header */
} search;

static void heading_consider(search *in, const row *r, size_t filled)
{
    bool fresh = in->table->header.line == 0 || in->apart;
    bool titles = !fresh && filled == 1 && in->header_cells == 1;
    if (!fresh && !in->doubtful && row_is_units(r)) {
        in->table->start = r->next_line;
    } else if (fresh || titles || filled > in->header_cells) {
        in->second_title = !titles ? 0 : in->second_title ? in->second_title : r->line;
        in->table->header = row_outline(r);
        in->header_cells = filled;
        in->table->start = r->next_line;
        in->apart = false;
        if (filled > 1 && filled > in->doubtful_most)
            in->doubtful = in->doubtful_most = 0;
    } else if (!in->doubtful) {
        in->doubtful = r->line;
    }
}

static bool row_consider(sheet *s, const row *r, void *data)
{
    (void)s;
    search *in = data;
    in->apart |= r->end == 0;
    if (row_is_blank(r))
        return true;
    census found = census_take(r);
    if (found.of[CELL_WORD] + found.of[CELL_OTHER] == 0) {
        in->data_cells = r->end - r->first;
        return false;
    }
    if (found.of[CELL_WORD] > 0 && found.of[CELL_NUMBER] == 0) {
        heading_consider(in, r, found.filled);
        return true;
    }
    in->doubtful = in->doubtful ? in->doubtful : r->line;
    if (cell_classify(r->cells[r->first].text) != CELL_WORD && found.filled > in->doubtful_most)
        in->doubtful_most = found.filled;
    return true;
}

static bool start_guess(sheet *s, layout *table)
{
    search in = {.table = table};
    if (!rows_scan(s, 1, row_consider, &in))
        return false;
    table->named = in.header_cells > 1;
    if (in.data_cells == 1 && in.second_title)
        table->start = in.second_title;
    if (in.doubtful && in.doubtful < table->start) {
        table->start = in.doubtful;
        table->named = false;
    }
    return true;
}

/* ---- By the names of columns ---- */

typedef struct lookup {
    layout *table;
    size_t best_count, absent; /* of the row that has the most names, and one that it lacks */
} lookup;

static size_t name_seek(const row *r, size_t column, const char *name, bool exact)
{
    while (column < r->end && !(exact ? strcmp(r->cells[column].text, name) == 0
                                      : text_is(r->cells[column].text, name)))
        column++;
    return column;
}

/* Returns how many names the row has. Case counts only where it tells two columns apart. */
static size_t names_match(sheet *s, const row *r, lookup *in)
{
    size_t count = 0, absent = 0, *chosen = in->table->chosen;
    for (size_t i = s->options.column_count; i-- > 0;) {
        chosen[i] = name_seek(r, r->first, s->options.columns[i], true);
        if (chosen[i] == r->end)
            chosen[i] = name_seek(r, r->first, s->options.columns[i], false);
        count += chosen[i] < r->end;
        absent = chosen[i] < r->end ? absent : i;
    }
    if (count > in->best_count)
        *in = (lookup){in->table, count, absent};
    return count;
}

static bool names_check(sheet *s, const row *r, const size_t *chosen)
{
    for (size_t i = 0; i < s->options.column_count; i++) {
        const char *name = s->options.columns[i];
        size_t other = name_seek(r, chosen[i] + 1, name, strcmp(row_text(r, chosen[i]), name) == 0);
        if (other < r->end)
            return cell_refuse(s, r->line, other, "a second column is named %s",
                               text_quote(name).text);
    }
    return true;
}

/* A title may be the very name that is wanted. */
static bool row_replaces_title(const sheet *s, const row *r, const outline *title)
{
    return s->options.column_count == 1 && title->end - title->first == 1 &&
           r->end - r->first > 1 && name_seek(r, r->first, s->options.columns[0], false) < r->end;
}

static bool row_look_up(sheet *s, const row *r, void *data)
{
    lookup *in = data;
    layout *table = in->table;
    if (s->options.start > 0 && r->line >= s->options.start)
        return false;
    if (table->named && r->end == 0)
        return true;
    if (table->named && !row_replaces_title(s, r, &table->header)) {
        table->start = row_is_units(r) ? r->next_line : r->line;
        return false;
    }
    if (names_match(s, r, in) < s->options.column_count)
        return true;
    table->header = row_outline(r);
    table->named = true;
    table->start = r->next_line;
    return names_check(s, r, table->chosen);
}

static bool names_find(sheet *s, layout *table)
{
    lookup in = {.table = table};
    table->chosen = calloc(s->options.column_count, sizeof *table->chosen);
    if (!table->chosen)
        return memory_refuse(s->t);
    if (!rows_scan(s, 1, row_look_up, &in))
        return false;
    return table->named || task_refuse(s->t, LZ_ERROR_FILE, "%s: no column is named %s", s->name,
                                       text_quote(s->options.columns[in.absent]).text);
}

bool header_find(sheet *s, layout *table)
{
    bool found = s->options.column_count > 0 ? names_find(s, table)
                                             : s->options.start > 0 || start_guess(s, table);
    if (s->options.start > 0)
        table->start = s->options.start;
    return found;
}
