/* Statements, and lz_parse. An assignment's value is parsed before its targets, which is the order
 * in which they run. */
#include "jit/lang/builtin.h"
#include "jit/lang/parser.h"

#include <string.h>

static const char statement_end[] = "an operator or the end of the statement";

/* ---- Python that is not Lazuli ---- */

/* The rest of Python's reserved words. */
static const struct {
    const char *words, *advice;
} reserved[] = {
    {"lambda", "write a def; and a variable needs another name"},
    {"global nonlocal", "a function reads the names around it, and returns what it changes"},
    {"import from", "NumPy's names are built in, with or without 'np.'"},
    {"as assert async await class del except finally raise try with yield",
     "a program has assignments, expressions, if, for, while and def"},
};

static bool check_subset(parser *p)
{
    p->has_if = false;
    for (const token *t = p->next; t->kind != TOKEN_END; t++) {
        span word = parser_spelling(p, t);
        p->has_if = p->has_if || (t != p->next && parser_is_word(p, t, "if"));
        if (parser_is_mark(p, t, ':') && parser_is_mark(p, t + 1, '='))
            return parser_fail(p, t, "':=' is outside Lazuli's subset of Python");
        if (t->nesting > 0 && parser_is_word(p, t, "for"))
            return parser_fail(p, t,
                               "comprehensions are outside Lazuli's subset of Python: append to "
                               "a list in a loop");
        for (size_t i = 0; t->kind == TOKEN_NAME && i < COUNT_OF(reserved); i++)
            if (words_include(reserved[i].words, word.bytes, word.length))
                return parser_fail(p, t, "'%.*s' is outside Lazuli's subset of Python: %s",
                                   SPAN_PARTS(word), reserved[i].advice);
    }
    return true;
}

/* A docstring with backslashes in it: r"...". */
static bool is_raw_docstring(const parser *p)
{
    const token *t = p->next;
    return parser_is_word(p, t, "r") && t[1].kind == TOKEN_STRING &&
           t[1].where.offset == t->where.offset + 1 && t[2].kind == TOKEN_END;
}

/* The imports that a program needs in order to run in Python too. */
static bool is_numpy_import(const parser *p)
{
    static const char *const forms[][5] = {
        {"import", "numpy", "as", "np", ""},
        {"import", "numpy", ""},
        {"from", "numpy", "import", "*", ""},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        for (size_t k = 0; span_is(parser_spelling(p, p->next + k), forms[i][k]); k++)
            if (p->next[k].kind == TOKEN_END)
                return true;
    return false;
}

/* To Python, "x * 0,5" is a tuple. Unless it is unpacked at once, it is more likely a slip. */
static bool check_decimal_comma(parser *p)
{
    for (const token *t = p->next; t->kind != TOKEN_END; t++)
        if (t->kind == TOKEN_NUMBER && t->nesting == 0 && parser_is_mark(p, t + 1, ',') &&
            t[2].kind == TOKEN_NUMBER && t[2].where.offset == t->where.offset + t->length + 1)
            return parser_fail(p, t + 1,
                               "this looks like a decimal comma: write a point, or a "
                               "space after the comma for a tuple");
    return true;
}

/* ---- Declarations ---- */

static bool parse_extent(parser *p, program_input *input)
{
    const token *first = p->next;
    if (input->shape.rank == LZ_MAX_RANK)
        return parser_fail(p, first, "an array has at most %d axes", LZ_MAX_RANK);
    int axis = input->shape.rank++;
    input->shape.extents[axis] = -1;
    input->extent_symbols[axis] = NO_SYMBOL;
    if (first->kind == TOKEN_NUMBER) {
        lz_operand extent;
        if (!lexer_number(&p->lexer, p->next++, &extent))
            return false;
        input->shape.extents[axis] = extent.as.integer;
        return extent.kind == LZ_OPERAND_INT ||
               parser_fail(p, first, "an extent is a name, or an integer below 2 ** 63");
    }
    if (!parse_variable(p, "an extent, which is an integer or a name",
                        &input->extent_symbols[axis]))
        return false;
    symbol *named = &p->program->symbols.items[input->extent_symbols[axis]];
    named->is_extent = true;
    named->outside = named->outside || named->assigned.line == 0;
    return true;
}

/* What follows the '['. */
static bool parse_extents(parser *p, program_input *input)
{
    input->shape.rank = 0;
    if (parser_accept(p, '('))
        return parser_expect(p, ')', "')'") && parser_expect(p, ']', "']'");
    while (!parser_is_mark(p, p->next, ']')) {
        if (!parse_extent(p, input))
            return false;
        if (!parser_accept(p, ','))
            break;
    }
    return parser_expect(p, ']', "',' or ']'");
}

static bool parse_type_name(parser *p, program_input *input)
{
    value type = NO_VALUE;
    if (p->next->kind == TOKEN_NAME && parser_is_mark(p, p->next + 1, '.') &&
        builtin_is_numpy(parser_spelling(p, p->next)))
        p->next += 2;
    if (p->next->kind == TOKEN_NAME)
        type = builtin_named(parser_spelling(p, p->next));
    if (type.kind != VALUE_DTYPE && type.kind != VALUE_PLAIN_TYPE)
        return parser_refuse_next(p, "a type, such as float32");
    p->next++;
    input->dtype = type.dtype;
    input->plain = type.kind == VALUE_PLAIN_TYPE;
    return true;
}

static bool parse_type(parser *p, program_input *input)
{
    if (!span_is(parser_spelling(p, p->next), "scalar"))
        return parse_type_name(p, input) && (!parser_accept(p, '[') || parse_extents(p, input));
    p->next++;
    input->scalar = true;
    input->shape.rank = 0;
    return parser_expect(p, '[', "a type in brackets, as in scalar[float32]") &&
           parse_type_name(p, input) && parser_expect(p, ']', "']'");
}

static bool parse_declaration(parser *p)
{
    const token *name = p->next;
    program_input input = {.shape.rank = -1};
    if (p->blocks.count > 0)
        return parser_fail(p, name,
                           "a declaration describes an input, so it stands outside blocks");
    if (!parse_variable(p, "the name of an input", &input.symbol))
        return false;
    const symbol *named = &p->program->symbols.items[input.symbol];
    if (named->outside || named->assigned.line > 0)
        return parser_fail(p, name, "'%s' must be declared once, before any use", named->name);
    p->next++;
    if (!parse_type(p, &input))
        return false;
    if (parser_is_mark(p, p->next, '='))
        return parser_fail(p, p->next, "a declaration describes an input, and takes no value");
    return (p->next->kind == TOKEN_END || parser_refuse_next(p, "the end of the declaration")) &&
           parser_add_input(p, &input) &&
           parser_emit(p, STEP_DECLARE, (uint32_t)p->program->inputs.count - 1, name);
}

/* ---- Assignments ---- */

/* A name, and any subscripts, whose steps it emits. */
static bool parse_place(parser *p, uint32_t *number, bool *indexed)
{
    if (!parse_variable(p, "a name to assign to", number))
        return false;
    *indexed = parser_accept(p, '[');
    if (*indexed && !parse_subscripts(p))
        return false;
    if (parser_is_mark(p, p->next, '['))
        return parser_fail(p, p->next, "an assignment takes one pair of brackets: write x[i, j]");
    if (parser_is_mark(p, p->next, '.') || parser_is_mark(p, p->next, '('))
        return parser_fail(p, p->next,
                           "only a name, or a part of one in brackets, can be assigned");
    return true;
}

/* The number of targets from here to the end of their list, or 0 if there is no comma. */
static uint32_t count_targets(const parser *p)
{
    uint32_t commas = 0;
    const token *t = p->next;
    for (; t->kind != TOKEN_END && t->nesting >= p->next->nesting; t++) {
        if (t->nesting == 0 && parser_is_mark(p, t, '='))
            break;
        commas += t->nesting == p->next->nesting && parser_is_mark(p, t, ',');
    }
    return commas == 0 || parser_is_mark(p, t - 1, ',') ? commas : commas + 1;
}

/* These two recurse as deep as the brackets, which the lexer bounds. */

static bool parse_target(parser *p)
{
    const token *name = p->next;
    uint32_t number = 0;
    bool indexed = false;
    if (parser_accept(p, '('))
        return parse_targets(p, false) && parser_expect(p, ')', "',' or ')'");
    if (parser_accept(p, '['))
        return parse_targets(p, true) && parser_expect(p, ']', "',' or ']'");
    if (!parse_place(p, &number, &indexed))
        return false;
    return indexed ? parser_load(p, name) && parser_store(p, STEP_STORE_ITEM, number, name + 1)
                   : parser_store(p, STEP_STORE, number, name);
}

bool parse_targets(parser *p, bool always_unpacks)
{
    const token *first = p->next;
    uint32_t count = count_targets(p);
    if (count == 0 && !always_unpacks)
        return parse_target(p);
    count += count == 0;
    if (!parser_emit(p, STEP_COPY, 0, first) || !parser_emit(p, STEP_UNPACK, count, first))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!parse_target(p) || (!parser_accept(p, ',') && i + 1 < count))
            return parser_refuse_next(p, "','");
    return parser_emit(p, STEP_FINISH, 0, first);
}

static bool parse_value(parser *p, bool unpacked)
{
    return (unpacked || check_decimal_comma(p)) && parse_expressions(p) &&
           (p->next->kind == TOKEN_END || parser_refuse_next(p, statement_end));
}

static bool parse_assignment(parser *p, const token *last_sign)
{
    const token *first = p->next;
    bool unpacked = count_targets(p) > 0 || first->kind == TOKEN_MARK;
    p->next = last_sign + 1;
    if (!parse_value(p, unpacked))
        return false;
    for (p->next = first; p->next <= last_sign;) {
        const token *sign = p->next;
        while (sign->nesting > 0 || !parser_is_mark(p, sign, '='))
            sign++;
        if ((sign != last_sign && !parser_emit(p, STEP_COPY, 0, sign)) ||
            !parse_targets(p, false) || !parser_expect(p, '=', "'=' after the name to assign to"))
            return false;
    }
    return true;
}

static bool parse_augmented(parser *p, const token *sign)
{
    const token *name = p->next;
    uint32_t number = 0;
    bool indexed = false;
    if (!parse_place(p, &number, &indexed) || !parser_load(p, name))
        return false;
    if (p->next != sign)
        return parser_refuse_next(p, "an assignment after the name");
    if (indexed && !(parser_emit(p, STEP_COPY, 1, name) && parser_emit(p, STEP_INDEX, 0, name + 1)))
        return false;
    p->next++;
    if (!parse_value(p, false) || !parser_emit(p, STEP_AUGMENT, sign->row->binary, sign))
        return false;
    if (!indexed)
        return parser_store(p, STEP_STORE_AUGMENTED, number, name);
    return parser_emit(p, STEP_SWAP, 0, name) && parser_load(p, name) &&
           parser_store(p, STEP_STORE_ITEM, number, name + 1);
}

static bool call_ends_statement(const token *opening)
{
    const token *closing = opening + 1;
    while (closing->nesting > 0)
        closing++;
    return closing[1].kind == TOKEN_END;
}

static bool meaning_updates(value meaning)
{
    return meaning.kind == VALUE_FUNCTION && meaning.function->use == USE_UPDATE;
}

/* The y of a statement that is one call such as add.at(y, ...), put(y, ...) or y.sort(), which
 * assigns to it; else NULL. */
static const token *updated_name(const parser *p)
{
    const token *first = p->next, *t = first;
    while (t->kind == TOKEN_NAME && parser_is_mark(p, t + 1, '.'))
        t += 2;
    if (t->kind != TOKEN_NAME || !parser_is_mark(p, t + 1, '(') || !call_ends_statement(t + 1))
        return NULL;
    span name = parser_spelling(p, t);
    bool in_numpy = builtin_is_numpy(parser_spelling(p, first));
    const builtin *method = t == first + 2 && !in_numpy ? builtin_method(name) : NULL;
    if (method)
        return method->use == USE_UPDATE ? first : NULL;
    uint32_t own = t == first ? program_find(p->program, name) : NO_SYMBOL;
    bool is_hidden = own != NO_SYMBOL && p->program->symbols.items[own].assigned.line > 0;
    bool updates = t > first && span_is(name, "at");
    if (!updates && (t == first || in_numpy) && !is_hidden)
        updates = meaning_updates(builtin_named(name));
    return updates && t[2].kind == TOKEN_NAME && parser_is_mark(p, t + 3, ',') ? t + 2 : NULL;
}

static bool parser_at_append(const parser *p)
{
    const token *t = p->next;
    return t->kind == TOKEN_NAME && !builtin_is_numpy(parser_spelling(p, t)) &&
           parser_is_mark(p, t + 1, '.') && parser_is_word(p, t + 2, "append") &&
           parser_is_mark(p, t + 3, '(') && call_ends_statement(t + 3);
}

static bool parse_append(parser *p)
{
    const token *name = p->next;
    uint32_t number = 0;
    if (!parse_variable(p, "the name of a list", &number))
        return false;
    p->next += 3;
    if (!parse_expression(p))
        return false;
    parser_accept(p, ',');
    return parser_expect(p, ')', "')', since append takes one item") && parser_load(p, name) &&
           parser_store(p, STEP_APPEND, number, name + 2);
}

static bool parse_bare_value(parser *p)
{
    const token *first = p->next;
    const token *updated = updated_name(p);
    uint32_t number = 0;
    if (!parse_value(p, false))
        return false;
    if (!updated)
        return parser_emit(p, STEP_FINISH, 0, first);
    list_last(&p->program->steps).kind = STEP_UPDATE;
    p->next = updated;
    return parse_variable(p, "a name to assign to", &number) &&
           parser_store(p, STEP_STORE_UPDATED, number, updated);
}

/* ---- Programs ---- */

static bool parse_simple_statement(parser *p)
{
    if (parser_at_jump(p))
        return parse_jump(p);
    if (parser_is_mark(p, p->next + 1, ':') && p->next->kind == TOKEN_NAME)
        return parse_declaration(p);
    const token *last_sign = NULL;
    for (const token *t = p->next; t->kind != TOKEN_END; t++) {
        if (t->nesting == 0 && t->kind == TOKEN_AUGMENTED)
            return parse_augmented(p, t);
        if (t->nesting == 0 && parser_is_mark(p, t, '='))
            last_sign = t;
    }
    if (last_sign)
        return parse_assignment(p, last_sign);
    return parser_at_append(p) ? parse_append(p) : parse_bare_value(p);
}

static bool parse_statement(parser *p)
{
    p->next = p->lexer.tokens.items;
    if (p->next->kind == TOKEN_END)
        return true;
    if (!blocks_align(p))
        return false;
    if (is_numpy_import(p))
        return true;
    if (parser_at_heading(p))
        return p->blocks.count == 0 ? parse_heading(p)
                                    : parser_fail(p, p->next, "a heading stands outside blocks");
    if (!check_subset(p) || (!p->program && !parser_begin_graph(p)))
        return false;
    while (parser_at_header(p))
        if (!parse_header(p))
            return false;
    return p->next->kind == TOKEN_END || is_raw_docstring(p) || parse_simple_statement(p);
}

static bool parse_program(parser *p, const char *name, const char *bytes, size_t length)
{
    p->whole = calloc(1, sizeof *p->whole);
    if (!p->whole)
        return report_memory(&p->report);
    p->report.source = &p->whole->source;
    if (!source_load(&p->whole->source, &p->report, name, bytes, length))
        return false;
    p->lexer.report = &p->report;
    p->lexer.bytes = p->whole->source.bytes;
    p->lexer.next = (place){0, 1, 1};
    while (!lexer_is_done(&p->lexer))
        if (!lexer_read_statement(&p->lexer) || !parse_statement(p))
            return false;
    return blocks_finish(p);
}

lz_program *program_parse(reporter *report, const char *name, const char *bytes, size_t length)
{
    parser p = {.report = *report};
    bool fine = parse_program(&p, name, bytes, length);
    list_free(&p.lexer.tokens);
    list_free(&p.blocks);
    list_free(&p.bound);
    report->failure = p.report.failure;
    report->where = p.report.where;
    if (fine)
        return parser_take_program(&p);
    lz_program_free(p.whole);
    return NULL;
}

lz_program *lz_parse_source_at(lz_site site, const char *name, const void *bytes, size_t length,
                               lz_diagnostic *diagnostic)
{
    reporter report = {.site = site};
    lz_program *program = program_parse(&report, name, bytes, length);
    report_diagnose(&report, diagnostic);
    if (!program)
        error_report(report.failure);
    return program;
}

lz_program *lz_parse_at(lz_site site, const char *code, lz_diagnostic *diagnostic)
{
    /* With a length, a NULL text is refused instead of being the empty program. */
    return lz_parse_source_at(site, NULL, code, code ? strlen(code) : 1, diagnostic);
}
