#include "jit/lang/parser.h"

#include "jit/lang/builtin.h"

span parser_spelling(const parser *p, const token *t)
{
    return (span){p->lexer.bytes + t->where.offset, t->length};
}

bool parser_is_mark(const parser *p, const token *t, char mark)
{
    return t->kind == TOKEN_MARK && p->lexer.bytes[t->where.offset] == mark;
}

bool parser_accept(parser *p, char mark)
{
    bool found = parser_is_mark(p, p->next, mark);
    p->next += found;
    return found;
}

bool parser_refuse_next(parser *p, const char *wanted)
{
    if (p->next->kind == TOKEN_END)
        return parser_fail(p, p->next, "expected %s, but the statement ends here", wanted);
    if (p->next->kind == TOKEN_STRING)
        return parser_fail(p, p->next, "expected %s, not a string", wanted);
    return parser_fail(p, p->next, "expected %s, not '%.*s'", wanted,
                       SPAN_PARTS(parser_spelling(p, p->next)));
}

bool parser_expect(parser *p, char mark, const char *wanted)
{
    return parser_accept(p, mark) || parser_refuse_next(p, wanted);
}

static size_t stack_after(size_t before, step_kind kind, uint32_t argument)
{
    switch (kind) {
    case STEP_CONSTANT:
    case STEP_LOAD:
    case STEP_COPY:
        return before + 1;
    case STEP_BINARY:
    case STEP_AUGMENT:
    case STEP_INDEX:
    case STEP_STORE:
    case STEP_FINISH:
        return before - 1;
    case STEP_SLICE:
        return before - 2;
    case STEP_STORE_ITEM:
        return before - 3;
    case STEP_TUPLE:
    case STEP_LIST:
        return before - argument + 1;
    case STEP_CALL:
    case STEP_UPDATE:
        return before - argument;
    case STEP_UNPACK:
        return before - 1 + argument;
    default:
        return before;
    }
}

bool parser_emit(parser *p, step_kind kind, uint32_t argument, const token *at)
{
    p->stacked = stack_after(p->stacked, kind, argument);
    if (p->stacked > p->program->stack_size)
        p->program->stack_size = p->stacked;
    return list_push(&p->program->steps, (step){kind, argument, at->where}) ||
           report_memory(&p->report);
}

bool parser_symbol(parser *p, const token *name, uint32_t *number)
{
    *number = program_intern(p->program, parser_spelling(p, name));
    return *number != NO_SYMBOL || report_memory(&p->report);
}

bool parser_constant_named(const parser *p, const token *name, value *constant)
{
    span word = parser_spelling(p, name);
    *constant = span_is(word, "None")    ? (value){.kind = VALUE_NONE}
                : span_is(word, "True")  ? value_of_operand(lz_operand_bool(true))
                : span_is(word, "False") ? value_of_operand(lz_operand_bool(false))
                                         : NO_VALUE;
    return constant->kind != VALUE_UNSET;
}

bool parser_add_input(parser *p, const program_input *input)
{
    symbol *named = &p->program->symbols.items[input->symbol];
    named->outside = named->is_input = true;
    return list_push(&p->program->inputs, *input) || report_memory(&p->report);
}

/* No input can be called, so an unknown function is not one; nor is the `linalg` of linalg.solve(),
 * since arrays have no such method. The context may know both. */
static bool name_starts_call(const parser *p, const token *name)
{
    const token *next = name + 1;
    if (parser_is_mark(p, next, '.') && next[1].kind == TOKEN_NAME &&
        builtin_method(parser_spelling(p, next + 1)))
        return false;
    while (parser_is_mark(p, next, '.') && next[1].kind == TOKEN_NAME)
        next += 2;
    return parser_is_mark(p, next, '(');
}

bool parser_load(parser *p, const token *name)
{
    program_input input = {.shape.rank = -1};
    if (!parser_symbol(p, name, &input.symbol))
        return false;
    symbol *named = &p->program->symbols.items[input.symbol];
    if (named->assigned.line == 0 && !named->is_extent && !named->is_input) {
        named->outside = true;
        bool needed = named->builtin.kind == VALUE_UNSET && !name_starts_call(p, name);
        if (needed && !parser_add_input(p, &input))
            return false;
    }
    return parser_emit(p, STEP_LOAD, input.symbol, name);
}
