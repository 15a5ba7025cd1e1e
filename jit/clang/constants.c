#include "jit/clang/constants.h"

#include <string.h>

enum {
    DEEPEST = 64,
    MOST_STEPS = 1 << 16 /* since variables that name each other twice double the paths */
};

typedef struct collector {
    const libclang *clang;
    clang_cursor unit;
    string_set *found;
    int depth, steps;
} collector;

/* ---- Literals ---- */

/* Takes what follows a backslash in libclang's spelling, where every number has three digits. */
static char escape_take(const char **at)
{
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    const char *start = *at, *letter = strchr(letters, *start);
    if (strspn(start, "01234567") < 3) {
        ++*at;
        return *(letter ? &meanings[letter - letters] : start);
    }
    *at += 3;
    return (char)((start[0] - '0') << 6 | (start[1] - '0') << 3 | (start[2] - '0'));
}

static void literal_add(collector *s, clang_cursor literal)
{
    text spelling = {0};
    const char *at = strchr(cursor_name(s->clang, literal, &spelling), '"');
    for (at = at ? at + 1 : ""; *at && *at != '"';) {
        char byte = *at++;
        if (byte == '\\' && *at)
            byte = escape_take(&at);
        if (byte == '\0')
            break;
        text_append(&s->found->strings, &byte, 1);
    }
    text_append(&s->found->strings, "", 1);
    s->found->strings.failed |= spelling.failed;
    s->found->count++;
    text_free(&spelling);
}

/* ---- Variables ---- */

typedef struct watch {
    const libclang *clang;
    clang_cursor variable;
    bool changed;
} watch;

/* An operator that only reads a variable has it inside a conversion to its value. */
static enum visit_result use_visit(clang_cursor cursor, clang_cursor parent, void *data)
{
    watch *w = data;
    if (cursor.kind < CURSOR_IMPLICIT && w->clang->in_system_header(w->clang->location(cursor)))
        return VISIT_NEXT;
    bool uses = parent.kind == CURSOR_UNARY || parent.kind == CURSOR_BINARY ||
                parent.kind == CURSOR_COMPOUND_ASSIGNMENT;
    while (uses && cursor.kind == CURSOR_PARENTHESES)
        cursor = cursor_last_expression(w->clang, cursor);
    /* An item of a table is changed through the table's name. */
    if (uses && cursor.kind == CURSOR_SUBSCRIPT)
        cursor = cursor_expression(w->clang, cursor_expression(w->clang, cursor, 0), 0);
    w->changed = uses && cursor.kind == CURSOR_REFERENCE &&
                 w->clang->same(w->clang->definition(cursor), w->variable);
    return w->changed ? VISIT_STOP : VISIT_INSIDE;
}

static bool variable_is_constant(const collector *s, clang_cursor variable)
{
    const libclang *clang = s->clang;
    clang_type type = clang->canonical(clang->type(variable));
    bool constant = clang->is_const(type);
    while (type.kind == TYPE_ARRAY) {
        type = clang->element_type(type);
        constant |= clang->is_const(type) != 0;
    }
    /* Characters that are not const may be changed by any function that is given them. */
    if (constant || type.kind != TYPE_POINTER || clang->linkage(variable) == LINKAGE_EXTERNAL)
        return constant;
    watch w = {clang, variable, false};
    clang->visit(s->unit, use_visit, &w);
    return !w.changed;
}

/* ---- Expressions ---- */

static void expression_collect(collector *s, clang_cursor cursor);

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST */
static enum visit_result item_visit(clang_cursor cursor, clang_cursor parent, void *s)
{
    (void)parent;
    expression_collect(s, cursor);
    return VISIT_NEXT;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST */
static void expression_collect(collector *s, clang_cursor cursor)
{
    const libclang *clang = s->clang;
    int kind = ++s->depth > DEEPEST || ++s->steps > MOST_STEPS ? 0 : cursor.kind;
    if (kind == CURSOR_REFERENCE) {
        cursor = clang->definition(cursor);
        kind =
            cursor.kind == CURSOR_VARIABLE && variable_is_constant(s, cursor) ? CURSOR_VARIABLE : 0;
    }
    if (kind == CURSOR_STRING) {
        literal_add(s, cursor);
    } else if (kind == CURSOR_IMPLICIT || kind == CURSOR_PARENTHESES || kind == CURSOR_CAST ||
               kind == CURSOR_VARIABLE) {
        expression_collect(s, cursor_last_expression(clang, cursor));
    } else if (kind == CURSOR_SUBSCRIPT) {
        expression_collect(s, cursor_expression(clang, cursor, 0));
    } else if (kind == CURSOR_CONDITIONAL) {
        expression_collect(s, cursor_expression(clang, cursor, 1));
        expression_collect(s, cursor_expression(clang, cursor, 2));
    } else if (kind == CURSOR_INITIALISERS) {
        clang->visit(cursor, item_visit, s);
    } else if (kind != CURSOR_INTEGER) { /* the NULL that ends a table */
        s->found->open = true;
    }
    s->depth--;
}

void strings_collect(const libclang *clang, clang_cursor unit, clang_cursor expression,
                     string_set *found)
{
    collector s = {.clang = clang, .unit = unit, .found = found};
    expression_collect(&s, expression);
    found->open |= found->count == 0;
}
