/* The separator is the one that splits the first rows into numbers. */
#include "toolbox/csv/cells.h"
#include "toolbox/csv/layout.h"

#include <string.h>

enum {
    SAMPLE_ROWS = 200
};

static const char candidates[] = SEPARATORS;

typedef struct poll {
    size_t rows, votes;
} poll;

/* A single column has no separator, and goes to one that its numbers do not hold. */
static bool row_vote(sheet *s, const row *r, void *data)
{
    poll *p = data;
    bool decimal_comma = s->options.decimal == ',', number = false, comma = false, digit = false;
    for (size_t i = r->first; i < r->end; i++) {
        number = number || cell_classify(r->cells[i].text) == CELL_NUMBER;
        comma = comma || strchr(r->cells[i].text, ',');
        digit = digit || strpbrk(r->cells[i].text, "0123456789");
    }
    bool alone = r->count == 1 && (r->cells[0].quoted || !strchr(r->cells[0].text, ' '));
    bool fits = r->count > 1 || (alone && s->options.separator == (decimal_comma ? ';' : ','));
    if (decimal_comma && s->options.separator == ',')
        fits = fits && comma;
    p->votes += number && fits && !r->comment;
    p->rows += digit && !r->comment;
    return p->rows < SAMPLE_ROWS;
}

/* Excel takes a first line such as sep=; for the separator. */
static void statement_read(sheet *s)
{
    const char *text = s->text + (*s->text == '"');
    if (strncmp(text, "sep=", 4) != 0 || !strchr(candidates, text[4]))
        return;
    s->top = 2;
    if (!s->options.separator)
        s->options.separator = text[4];
}

bool separator_find(sheet *s)
{
    statement_read(s);
    if (s->options.separator)
        return true;
    s->separator_is_guessed = true;
    poll polls[sizeof candidates] = {0};
    size_t most = 0, winner = 0;
    sheet trial = *s;
    trial.forgiving = true;
    for (size_t i = 0; candidates[i]; i++) {
        trial.options.separator = candidates[i];
        if (!rows_scan(&trial, s->options.start, row_vote, &polls[i]))
            return false;
        most = polls[i].votes > most ? polls[i].votes : most;
    }
    while (most > 0 && 2 * polls[winner].votes <= most)
        winner++;
    s->options.separator = (char)(most > 0 ? candidates[winner] : ',');
    return true;
}
