#include "jit/lang/parser.h"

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

bool parser_is_word(const parser *p, const token *t, const char *word)
{
    return (t->kind == TOKEN_NAME || t->kind == TOKEN_KEYWORD) &&
           span_is(parser_spelling(p, t), word);
}

bool parser_accept_word(parser *p, const char *word)
{
    bool found = parser_is_word(p, p->next, word);
    p->next += found;
    return found;
}

token_kind parser_retype(parser *p, const token *t, token_kind kind)
{
    token_kind before = t->kind;
    p->lexer.tokens.items[t - p->lexer.tokens.items].kind = kind;
    return before;
}

bool parser_refuse_next(parser *p, const char *wanted)
{
    if (p->next->kind == TOKEN_END && p->next->length == 0)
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
    case STEP_STORE_AUGMENTED:
    case STEP_STORE_UPDATED:
    case STEP_FINISH:
    case STEP_JUMP_UNLESS:
    case STEP_AND:
    case STEP_OR:
    case STEP_RETURN:
        return before - 1;
    case STEP_SLICE:
    case STEP_APPEND:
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

bool parser_emit_constant(parser *p, value constant, const token *at)
{
    if (!list_push(&p->program->constants, constant))
        return report_memory(&p->report);
    return parser_emit(p, STEP_CONSTANT, (uint32_t)p->program->constants.count - 1, at);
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

bool parse_variable(parser *p, const char *wanted, uint32_t *number)
{
    value constant;
    if (p->next->kind != TOKEN_NAME || parser_constant_named(p, p->next, &constant))
        return parser_refuse_next(p, wanted);
    return parser_symbol(p, p->next++, number);
}
