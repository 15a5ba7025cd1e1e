/* lz_find_programs: the calls of lz_expr and its kin in a C file. */
#include "jit/base/list.h"
#include "jit/clang/constants.h"
#include "jit/clang/database.h"
#include "jit/lang/apply.h"
#include "lazuli/extend.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_ERRORS = 5
};

/* The functions under the macros, and which argument is the text. */
static const struct {
    const char *name;
    lz_found_kind kind;
    unsigned text;
} takers[] = {{"lz_expr_at", LZ_FOUND_EXPR, 2},
              {"lz_parse_at", LZ_FOUND_PARSE, 1},
              {"lz_parse_source_at", LZ_FOUND_PARSE, 2},
              {"lz_define_at", LZ_FOUND_DEFINE, 2},
              {"lz_define_source_at", LZ_FOUND_DEFINE, 3}};

typedef struct finder {
    const libclang *clang;
    reporter *report;
    clang_cursor unit;
    lz_found_visitor *visit;
    void *data;
    text name;            /* working memory */
    const char *spelling; /* what is left of the current macro's arguments */
    LIST(lz_found_input) inputs;
} finder;

/* ---- The inputs of lz_expr ---- */

typedef struct descent {
    finder *f;
    int kind;
    const char *name; /* or NULL for any */
    clang_cursor found;
} descent;

static enum visit_result descent_visit(clang_cursor cursor, clang_cursor parent, void *data)
{
    (void)parent;
    descent *d = data;
    if (cursor.kind != d->kind ||
        (d->name && strcmp(cursor_name(d->f->clang, cursor, &d->f->name), d->name) != 0))
        return VISIT_INSIDE;
    d->found = cursor;
    return VISIT_STOP;
}

/* The cursor itself, or the first below it, of that kind; of kind 0 if there is none. */
static clang_cursor cursor_find(finder *f, clang_cursor top, int kind, const char *name)
{
    descent d = {f, kind, name, {0}};
    if (top.kind != 0 && descent_visit(top, top, &d) != VISIT_STOP)
        f->clang->visit(top, descent_visit, &d);
    return d.found;
}

/* What the user wrote, inside one of our macros: C binds it to a variable, and C++ passes it on. */
static clang_cursor subject_of(finder *f, clang_cursor expansion, const char *overload)
{
    clang_cursor passed = cursor_find(f, expansion, CURSOR_CALL, overload);
    return passed.kind != 0 ? f->clang->argument(passed, 0)
                            : cursor_find(f, expansion, CURSOR_VARIABLE, NULL);
}

static bool type_is_named(finder *f, clang_type type, const char *name)
{
    return strcmp(cursor_name(f->clang, f->clang->type_declaration(type), &f->name), name) == 0;
}

static void kind_note(finder *f, clang_cursor subject, lz_found_input *input)
{
    const libclang *clang = f->clang;
    clang_type type = clang->canonical(clang->type(subject));
    if (type.kind == TYPE_ENUM)
        type = clang->canonical(clang->enum_integer_type(clang->type_declaration(type)));
    input->kind_is_known = true;
    if (type.kind == TYPE_BOOL)
        input->kind = LZ_OPERAND_BOOL;
    else if (type.kind >= TYPE_UCHAR && type.kind <= TYPE_ULONG_LONG)
        input->kind = LZ_OPERAND_UINT;
    else if (type.kind >= TYPE_PLAIN_UNSIGNED_CHAR && type.kind <= TYPE_LONG_LONG)
        input->kind = LZ_OPERAND_INT;
    else if (type.kind >= TYPE_FLOAT && type.kind <= TYPE_LONG_DOUBLE)
        input->kind = LZ_OPERAND_FLOAT;
    else if (type.kind == TYPE_COMPLEX || type_is_named(f, type, "complex"))
        input->kind = LZ_OPERAND_COMPLEX;
    else
        input->kind_is_known = type_is_named(f, type, "lz_array");
}

static char *name_copy(finder *f, span name)
{
    char *copy = name.length > 0 ? strndup(name.bytes, name.length) : NULL;
    if (name.length > 0 && !copy)
        report_memory(f->report);
    return copy;
}

/* LZ_AS(name, value), if that is what the expression is. */
static void binding_read(finder *f, clang_cursor expression, lz_found_input *input)
{
    clang_cursor binding = cursor_find(f, expression, CURSOR_CALL, "lz_bind");
    if (binding.kind == 0)
        return;
    string_set names = {0};
    strings_collect(f->clang, f->unit, f->clang->argument(binding, 0), &names);
    if (names.strings.failed)
        report_memory(f->report);
    else if (names.count == 1 && !names.open)
        input->name = name_copy(f, span_of(names.strings.bytes));
    text_free(&names.strings);
    clang_cursor subject = subject_of(f, f->clang->argument(binding, 1), "lz_operand_of_");
    if (subject.kind != 0)
        kind_note(f, subject, input);
}

static enum visit_result input_visit(clang_cursor cursor, clang_cursor parent, void *data)
{
    (void)parent;
    finder *f = data;
    lz_found_input input = {0};
    /* The macro ends its list with a spare item, which the spelling lacks. */
    if (f->spelling && !*f->spelling)
        return VISIT_STOP;
    span word = f->spelling ? spelling_take_name(&f->spelling) : span_of("");
    clang_cursor subject = f->spelling ? subject_of(f, cursor, "lz_binding_of_") : cursor;
    if (subject.kind != 0 &&
        type_is_named(f, f->clang->canonical(f->clang->type(subject)), "lz_binding")) {
        binding_read(f, subject, &input);
    } else if (subject.kind != 0) {
        input.name = name_copy(f, word);
        kind_note(f, subject, &input);
    }
    if (list_push(&f->inputs, input))
        return VISIT_NEXT;
    free((char *)input.name);
    report_memory(f->report);
    return VISIT_STOP;
}

static void inputs_read(finder *f, clang_cursor call_cursor)
{
    string_set spellings = {0};
    strings_collect(f->clang, f->unit, f->clang->argument(call_cursor, 1), &spellings);
    f->spelling = spellings.count == 1 ? text_string(&spellings.strings) : NULL;
    if (f->spelling)
        spelling_take_name(&f->spelling); /* the text itself */
    clang_cursor list =
        cursor_find(f, f->clang->argument(call_cursor, 4), CURSOR_INITIALISERS, NULL);
    if (spellings.strings.failed)
        report_memory(f->report);
    else if (list.kind != 0)
        f->clang->visit(list, input_visit, f);
    text_free(&spellings.strings);
}

/* ---- Calls ---- */

static void call_report(finder *f, clang_cursor cursor, lz_found_kind kind, unsigned text_place)
{
    const libclang *clang = f->clang;
    string_set texts = {0};
    strings_collect(clang, f->unit, clang->argument(cursor, text_place), &texts);
    if (kind == LZ_FOUND_EXPR)
        inputs_read(f, cursor);
    void *file = NULL;
    unsigned line = 0, column = 0;
    clang->file_place(clang->location(cursor), &file, &line, &column, NULL);
    text_clear(&f->name);
    clang_string_move(clang, clang->file_name(file), &f->name);
    if (texts.strings.failed || f->name.failed)
        report_memory(f->report);
    lz_found found = {sizeof found, kind,   texts.strings.bytes, text_string(&f->name),
                      line,         column, f->inputs.count,     f->inputs.items};
    for (size_t i = 0; i < texts.count && !f->report->failure; i++) {
        f->visit(&found, f->data);
        found.text += strlen(found.text) + 1;
    }
    found.text = NULL;
    if (texts.open && !f->report->failure)
        f->visit(&found, f->data);
    while (f->inputs.count > 0)
        free((char *)f->inputs.items[--f->inputs.count].name);
    text_free(&texts.strings);
}

static enum visit_result call_visit(clang_cursor cursor, clang_cursor parent, void *data)
{
    (void)parent;
    finder *f = data;
    if (cursor.kind < CURSOR_IMPLICIT && f->clang->in_system_header(f->clang->location(cursor)))
        return VISIT_NEXT;
    for (size_t i = 0; cursor.kind == CURSOR_CALL && i < COUNT_OF(takers); i++)
        if (strcmp(cursor_name(f->clang, cursor, &f->name), takers[i].name) == 0 &&
            f->clang->argument_count(cursor) > (int)takers[i].text)
            call_report(f, cursor, takers[i].kind, takers[i].text);
    if (f->name.failed)
        report_memory(f->report);
    return f->report->failure ? VISIT_STOP : VISIT_INSIDE;
}

/* ---- The file ---- */

static bool errors_report(const finder *f, void *parsed)
{
    const libclang *clang = f->clang;
    text messages = {0};
    int count = 0;
    for (unsigned i = 0; count < MOST_ERRORS && i < clang->diagnostic_count(parsed); i++) {
        void *diagnostic = clang->diagnostic(parsed, i);
        if (clang->diagnostic_severity(diagnostic) >= SEVERITY_ERROR) {
            text_put(&messages, count++ > 0 ? "\n" : "");
            clang_string_move(clang, clang->diagnostic_format(diagnostic, DISPLAY_LINE_AND_COLUMN),
                              &messages);
        }
        clang->diagnostic_free(diagnostic);
    }
    if (count > 0)
        report_at(f->report, LZ_ERROR_PROGRAM, (place){0}, "%s", text_string(&messages));
    text_free(&messages);
    return count > 0;
}

static void file_parse(finder *f, const char *path, text *flags, const char *const *more)
{
    const libclang *clang = f->clang;
    LIST(const char *) words = {0};
    bool room = !flags->failed && list_push(&words, "-Wno-everything") &&
                list_push(&words, "-isystem") && list_push(&words, clang->headers);
    for (size_t at = 0; room && at < flags->length; at += strlen(flags->bytes + at) + 1)
        room = list_push(&words, flags->bytes + at);
    for (; room && more && *more; more++)
        room = list_push(&words, *more);
    void *parsed = NULL;
    if (!room) {
        report_memory(f->report);
    } else if (clang->parse(clang->index, path, words.items, (int)words.count, NULL, 0, 0,
                            &parsed)) {
        report_at(f->report, LZ_ERROR_PROGRAM, (place){0},
                  "%s: libclang cannot parse it; is it a C file, and are the flags right?", path);
    } else {
        f->unit = clang->unit_cursor(parsed);
        if (!errors_report(f, parsed))
            clang->visit(f->unit, call_visit, f);
        clang->unit_free(parsed);
    }
    list_free(&words);
}

lz_status lz_find_programs_at(lz_site site, const char *path, const char *database,
                              const char *const *flags, lz_found_visitor *visitor, void *data)
{
    reporter report = {.source = &(source){0}, .site = site};
    finder f = {.report = &report, .visit = visitor, .data = data};
    struct stat about;
    text stored_flags = {0};
    if (!path || !visitor)
        report_at(&report, LZ_ERROR_ARGUMENT, (place){0}, "the path or the visitor is NULL");
    else if (access(path, R_OK) != 0 || stat(path, &about) != 0)
        report_at(&report, LZ_ERROR_FILE, (place){0}, "%s: %s", path, strerror(errno));
    else if (!S_ISREG(about.st_mode))
        report_at(&report, LZ_ERROR_FILE, (place){0}, "%s is not a plain file", path);
    else if ((f.clang = libclang_open(&report)) &&
             database_flags(f.clang, &report, path, database, &stored_flags))
        file_parse(&f, path, &stored_flags, flags);
    text_free(&stored_flags);
    text_free(&f.name);
    list_free(&f.inputs);
    return report.failure ? error_report(report.failure) : LZ_OK;
}
