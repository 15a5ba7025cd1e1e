/* def. Its steps are the defaults, a STEP_DEFINE, the body, and a store to the name. */
#include "jit/lang/parser.h"

enum {
    MAX_DEFINED_PARAMETERS = 255
};

/* As in Python, an annotation changes nothing. */
static void annotation_skip(parser *p)
{
    uint32_t nesting = p->next->nesting;
    while (p->next->kind != TOKEN_END && p->next->nesting >= nesting &&
           (p->next->nesting > nesting ||
            !(parser_is_mark(p, p->next, ',') || parser_is_mark(p, p->next, '='))))
        p->next++;
}

static bool parser_accept_operator(parser *p, op_id op)
{
    bool found = p->next->kind == TOKEN_OPERATOR && p->next->row->binary == op;
    p->next += found;
    return found;
}

static bool parse_parameter(parser *p, const block *opened, bool is_positional, uint32_t *defaults)
{
    const token *name = p->next;
    bound_name added = {0};
    if (name->kind == TOKEN_OPERATOR && name->row->binary == OP_POW)
        return parser_fail(p, name, "'**' parameters are outside Lazuli's subset of Python");
    if (!parse_variable(p, "the name of a parameter", &added.symbol))
        return false;
    if (p->bound.count - opened->first_name == MAX_DEFINED_PARAMETERS)
        return report_at(&p->report, LZ_ERROR_LIMIT, name->where,
                         "a function has at most %d parameters", MAX_DEFINED_PARAMETERS);
    for (size_t i = opened->first_name; i < p->bound.count; i++)
        if (p->bound.items[i].symbol == added.symbol)
            return parser_fail(p, name, "two parameters have this name");
    if (parser_accept(p, ':'))
        annotation_skip(p);
    added.has_default = parser_accept(p, '=');
    if (!added.has_default && is_positional && *defaults > 0)
        return parser_fail(p, name, "a parameter without a default follows one with a default");
    *defaults += added.has_default;
    return (!added.has_default || parse_expression(p)) &&
           (list_push(&p->bound, added) || report_memory(&p->report));
}

/* What follows the '('. It leaves the tuple of the defaults on the stack. */
static bool parse_parameters(parser *p, const block *opened, program_function *function)
{
    uint32_t defaults = 0;
    bool is_positional = true;
    while (!parser_is_mark(p, p->next, ')')) {
        if (is_positional && parser_accept_operator(p, OP_MULTIPLY)) {
            is_positional = false;
            if (!parser_is_mark(p, p->next, ','))
                return parser_fail(p, p->next - 1,
                                   "'*' parameters are outside Lazuli's subset of Python: pass a "
                                   "tuple");
        } else if (parse_parameter(p, opened, is_positional, &defaults)) {
            function->parameter_count++;
            function->positional_count += is_positional;
        } else {
            return false;
        }
        if (!parser_accept(p, ','))
            break;
    }
    return parser_expect(p, ')', "',' or ')'") &&
           parser_emit(p, STEP_TUPLE, defaults, &opened->keyword);
}

bool parse_definition(parser *p, block *opened)
{
    program_function function = {.outer = p->function};
    opened->kind = BLOCK_FUNCTION;
    opened->number = (uint32_t)p->program->functions.count;
    opened->first_name = p->bound.count;
    if (!parse_variable(p, "the name of the function", &function.name) ||
        !parser_expect(p, '(', "'('") || !parse_parameters(p, opened, &function))
        return false;
    if (parser_accept_operator(p, OP_SUBTRACT)) {
        if (!parser_accept_operator(p, OP_GREATER))
            return parser_refuse_next(p, "the '>' of '->'");
        annotation_skip(p);
    }
    function.body = parser_here(p) + 1;
    p->function = opened->number + 1;
    return (list_push(&p->program->functions, function) || report_memory(&p->report)) &&
           parser_emit(p, STEP_DEFINE, opened->number, &opened->keyword);
}

bool definition_finish(parser *p, const block *closed)
{
    if (!parser_emit_constant(p, (value){.kind = VALUE_NONE}, &closed->keyword) ||
        !parser_emit(p, STEP_RETURN, 0, &closed->keyword))
        return false;
    program_function *function = &p->program->functions.items[closed->number];
    function->end = parser_here(p);
    p->function = function->outer;
    if (!p->function) {
        symbol *named = &p->program->symbols.items[function->name];
        function->earlier = named->unvisited;
        named->unvisited = closed->number + 1;
    }
    return parser_localize(p, closed) &&
           parser_store(p, STEP_STORE, function->name, &closed->keyword);
}
