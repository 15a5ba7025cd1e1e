/* The lines that divide a text into graphs: lz.recording(format=1) and lz.graph(math="strict"). */
#include "jit/lang/parser.h"
#include "jit/lang/recording.h"

bool parser_begin_graph(parser *p)
{
    lz_program *next = calloc(1, sizeof *next);
    if (!next || !list_push(&p->whole->graphs, next)) {
        free(next);
        return report_memory(&p->report);
    }
    next->source = p->whole->source;
    next->borrows_source = true;
    next->line = p->next->where.line;
    next->run = p->recordings;
    p->program = next;
    return true;
}

bool parser_at_heading(const parser *p)
{
    const token *t = p->next;
    return parser_is_word(p, t, "lz") && parser_is_mark(p, t + 1, '.') &&
           (parser_is_word(p, t + 2, "graph") || parser_is_word(p, t + 2, "recording"));
}

static bool parser_accept_keyword(parser *p, const char *word)
{
    bool found = parser_is_word(p, p->next, word) && parser_is_mark(p, p->next + 1, '=');
    p->next += found ? 2 : 0;
    return found;
}

static bool parse_format(parser *p)
{
    lz_operand format;
    if (!parser_accept_keyword(p, "format") || p->next->kind != TOKEN_NUMBER)
        return parser_refuse_next(p, "the format, as in format=1");
    const token *number = p->next++;
    if (!lexer_number(&p->lexer, number, &format))
        return false;
    if (format.kind != LZ_OPERAND_INT || format.as.integer != RECORDING_FORMAT)
        return parser_fail(p, number,
                           "this Lazuli reads recordings of format %d; use the one that wrote "
                           "this, or record again",
                           RECORDING_FORMAT);
    p->recordings++;
    return true;
}

static bool parse_math(parser *p)
{
    span quoted = parser_spelling(p, p->next);
    for (int mode = 0; p->next->kind == TOKEN_STRING && math_names[mode]; mode++) {
        if (span_is((span){quoted.bytes + 1, quoted.length - 2}, math_names[mode])) {
            p->program->states_math = true;
            p->program->math = (lz_math)mode;
            p->next++;
            return true;
        }
    }
    return parser_fail(p, p->next, "math must be 'default', 'strict' or 'fast'");
}

/* The id's value matters only to the recorder, which looks for it to avoid writing a
 * graph twice. */
static bool parse_graph_options(parser *p)
{
    while (!parser_is_mark(p, p->next, ')')) {
        if (parser_accept_keyword(p, "math")) {
            if (!parse_math(p))
                return false;
        } else if (parser_accept_keyword(p, "id") && p->next->kind == TOKEN_STRING) {
            p->program->is_recorded = true;
            p->next++;
        } else {
            return parser_refuse_next(p, "id=\"...\" or math=\"...\"");
        }
        if (!parser_accept(p, ','))
            break;
    }
    return true;
}

bool parse_heading(parser *p)
{
    bool starts_graph = parser_is_word(p, p->next + 2, "graph");
    if (starts_graph && !parser_begin_graph(p))
        return false;
    p->next += 3;
    return parser_expect(p, '(', "'('") &&
           (starts_graph ? parse_graph_options(p) : parse_format(p)) &&
           parser_expect(p, ')', "')'") &&
           (p->next->kind == TOKEN_END || parser_refuse_next(p, "the end of the statement"));
}

lz_program *parser_take_program(parser *p)
{
    lz_program *whole = p->whole;
    whole->line = 1;
    for (size_t i = 0; i < whole->graphs.count; i++)
        program_find_loads(whole->graphs.items[i]);
    if (whole->graphs.count != 1) {
        whole->is_collection = whole->graphs.count > 0 || p->recordings > 0;
        return whole;
    }
    lz_program *only = whole->graphs.items[0];
    only->borrows_source = false;
    list_free(&whole->graphs);
    free(whole);
    return only;
}
