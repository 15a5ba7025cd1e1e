/* Expressions, by precedence climbing. A chain that groups to the left is a loop, so only nesting
 * recurses, and recursion_enter bounds that. */
#include "jit/lang/parser.h"

enum {
    /* Room for the deepest brackets, with a few operators waiting inside each. */
    MAX_RECURSION = 3 * MAX_NESTING
};

static bool parse_operators(parser *p, precedence least);

static bool at_closing(const parser *p)
{
    return p->next->kind == TOKEN_END || parser_is_mark(p, p->next, ')') ||
           parser_is_mark(p, p->next, ']');
}

/* One item or more. `listed` says whether there was a comma. */
static bool parse_items(parser *p, bool (*parse_item)(parser *), uint32_t *count, bool *listed)
{
    *count = 0;
    *listed = false;
    for (bool more = true; more; more = more && !at_closing(p)) {
        if (!parse_item(p))
            return false;
        ++*count;
        more = parser_accept(p, ',');
        *listed = *listed || more;
    }
    return true;
}

static bool parse_item_or_tuple(parser *p, bool (*parse_item)(parser *))
{
    const token *first = p->next;
    uint32_t count = 0;
    bool listed = false;
    return parse_items(p, parse_item, &count, &listed) &&
           (!listed || parser_emit(p, STEP_TUPLE, count, first));
}

bool parse_expressions(parser *p)
{
    return parse_item_or_tuple(p, parse_expression);
}

static bool parse_list(parser *p, const token *opening)
{
    uint32_t count = 0;
    bool listed = false;
    return (at_closing(p) || parse_items(p, parse_expression, &count, &listed)) &&
           parser_expect(p, ']', "an operator, ',' or ']'") &&
           parser_emit(p, STEP_LIST, count, opening);
}

static value string_value(span quoted)
{
    bool tripled = quoted.length >= 6 && quoted.bytes[1] == quoted.bytes[0];
    size_t quotes = tripled ? 3 : 1;
    return (value){VALUE_STRING, .string = {quoted.bytes + quotes, quoted.length - 2 * quotes}};
}

static bool parse_atom(parser *p)
{
    const token *first = p->next;
    value constant = {.kind = VALUE_NUMBER};
    if (parser_accept(p, '('))
        return (at_closing(p) ? parser_emit(p, STEP_TUPLE, 0, first) : parse_expressions(p)) &&
               parser_expect(p, ')', "an operator, ',' or ')'");
    if (parser_accept(p, '['))
        return parse_list(p, first);
    switch (first->kind) {
    case TOKEN_NAME:
        p->next++;
        return parser_constant_named(p, first, &constant) ? parser_emit_constant(p, constant, first)
                                                          : parser_load(p, first);
    case TOKEN_NUMBER:
        return lexer_number(&p->lexer, p->next++, &constant.operand) &&
               parser_emit_constant(p, constant, first);
    case TOKEN_STRING:
        return parser_emit_constant(p, string_value(parser_spelling(p, p->next++)), first);
    case TOKEN_ELLIPSIS:
        return parser_emit_constant(p, (value){.kind = VALUE_ELLIPSIS}, p->next++);
    default:
        return parser_refuse_next(p, "a value");
    }
}

static bool parse_bound(parser *p)
{
    bool absent =
        at_closing(p) || parser_is_mark(p, p->next, ':') || parser_is_mark(p, p->next, ',');
    return absent ? parser_emit_constant(p, (value){.kind = VALUE_NONE}, p->next)
                  : parse_expression(p);
}

static bool parse_subscript(parser *p)
{
    const token *first = p->next;
    if (!(parser_is_mark(p, first, ':') ? parse_bound(p) : parse_expression(p)))
        return false;
    if (!parser_accept(p, ':'))
        return true;
    return parse_bound(p) &&
           (parser_accept(p, ':')
                ? parse_bound(p)
                : parser_emit_constant(p, (value){.kind = VALUE_NONE}, p->next)) &&
           parser_emit(p, STEP_SLICE, 0, first);
}

bool parse_subscripts(parser *p)
{
    return parse_item_or_tuple(p, parse_subscript) &&
           parser_expect(p, ']', "an operator, ',' or ']'");
}

/* What follows a '('. */
static bool parse_call(parser *p, const token *function)
{
    uint32_t count = 0;
    bool keywords = false;
    while (!at_closing(p)) {
        const token *first = p->next;
        if (first->kind == TOKEN_NAME && parser_is_mark(p, first + 1, '=')) {
            if (!parser_emit_constant(
                    p, (value){VALUE_KEYWORD, .string = parser_spelling(p, first)}, first))
                return false;
            keywords = true;
            p->next += 2;
            count++;
        } else if (keywords) {
            return parser_fail(p, first, "an argument without a name follows one with a name");
        }
        if (!parse_expression(p))
            return false;
        count++;
        if (!parser_accept(p, ','))
            break;
    }
    return parser_expect(p, ')', "an operator, ',' or ')'") &&
           parser_emit(p, STEP_CALL, count, function);
}

/* What follows a '.'. */
static bool parse_attribute(parser *p)
{
    uint32_t name = 0;
    if (p->next->kind != TOKEN_NAME)
        return parser_refuse_next(p, "a name after '.'");
    return parser_symbol(p, p->next, &name) && parser_emit(p, STEP_ATTRIBUTE, name, p->next++);
}

static bool parse_primary(parser *p)
{
    bool fine = parse_atom(p);
    while (fine) {
        const token *mark = p->next;
        if (parser_accept(p, '('))
            fine = parse_call(p, mark[-1].kind == TOKEN_NAME ? mark - 1 : mark);
        else if (parser_accept(p, '['))
            fine = parse_subscripts(p) && parser_emit(p, STEP_INDEX, 0, mark);
        else if (parser_accept(p, '.'))
            fine = parse_attribute(p);
        else
            break;
    }
    return fine;
}

static bool parse_signed(parser *p)
{
    const token *sign = p->next;
    if (sign->kind != TOKEN_OPERATOR)
        return parse_primary(p);
    if (sign->row->unary != OP_COUNT) {
        p->next++;
        return parse_operators(p, PRECEDENCE_POWER) &&
               parser_emit(p, STEP_UNARY, sign->row->unary, sign);
    }
    op_id op = sign->row->binary;
    if ((op == OP_BITWISE_AND || op == OP_BITWISE_OR) && sign != p->lexer.tokens.items &&
        sign[-1].row == sign->row)
        return parser_fail(p, sign - 1, "write one '%s', with comparisons in parentheses",
                           sign->row->symbol);
    if ((op == OP_MULTIPLY || op == OP_POW) && sign != p->lexer.tokens.items &&
        (parser_is_mark(p, sign - 1, '(') || parser_is_mark(p, sign - 1, ',')))
        return parser_fail(p, sign,
                           "expected a value; unpacking with '%s' is outside Lazuli's "
                           "subset of Python",
                           sign->row->symbol);
    return parser_refuse_next(p, "a value");
}

static bool recursion_enter(parser *p)
{
    return ++p->recursion <= MAX_RECURSION ||
           report_at(&p->report, LZ_ERROR_LIMIT, p->next->where,
                     "operators are nested more than %d deep", MAX_RECURSION);
}

/* Operands joined by operators that bind at least this tightly. */
static bool parse_operators(parser *p, precedence least)
{
    bool fine = recursion_enter(p) && parse_signed(p);
    bool compared = false;
    while (fine && p->next->kind == TOKEN_OPERATOR && p->next->row->precedence >= least) {
        const token *infix = p->next++;
        precedence level = infix->row->precedence;
        if (compared)
            return parser_fail(p, infix,
                               "comparisons do not chain: write (a < b) & (b < c), "
                               "with the parentheses");
        compared = level == PRECEDENCE_COMPARISON;
        fine = parse_operators(p, level == PRECEDENCE_POWER ? level : level + 1) &&
               parser_emit(p, STEP_BINARY, infix->row->binary, infix);
    }
    p->recursion--;
    return fine;
}

/* ---- Conditions ---- */

static bool parse_comparison(parser *p)
{
    if (!parse_operators(p, PRECEDENCE_COMPARISON))
        return false;
    const token *word = p->next;
    if (word->kind != TOKEN_KEYWORD)
        return true;
    if (parser_is_word(p, word + parser_is_word(p, word, "not"), "in"))
        return parser_fail(p, word, "'in' belongs to 'for': to test, compare with '==' and 'or'");
    if (!parser_accept_word(p, "is"))
        return true;
    bool negated = parser_accept_word(p, "not");
    if (!parser_accept_word(p, "None"))
        return parser_fail(p, word, "'is' compares only with None: write '=='");
    return parser_emit(p, STEP_IS_NONE, 0, word) && (!negated || parser_emit(p, STEP_NOT, 0, word));
}

static bool parse_negation(parser *p)
{
    const token *first = p->next;
    while (parser_is_word(p, p->next, "not"))
        p->next++;
    const token *word = p->next;
    bool fine = parse_comparison(p);
    while (fine && word > first)
        fine = parser_emit(p, STEP_NOT, 0, --word);
    return fine;
}

static bool parse_chain(parser *p, const char *word, step_kind kind, bool (*parse_part)(parser *))
{
    bool fine = parse_part(p);
    while (fine && parser_accept_word(p, word)) {
        uint32_t jump = parser_here(p);
        fine = parser_emit(p, kind, 0, p->next - 1) && parse_part(p);
        if (fine)
            parser_land(p, jump);
    }
    return fine;
}

static bool parse_conjunction(parser *p)
{
    return parse_chain(p, "and", STEP_AND, parse_negation);
}

static bool parse_disjunction(parser *p)
{
    return parse_chain(p, "or", STEP_OR, parse_conjunction);
}

/* The `if` of `a if c else b`, where a starts at the next token; or NULL. */
static const token *choice_ahead(const parser *p)
{
    uint32_t nesting = p->next->nesting;
    for (const token *t = p->next; p->has_if && t->kind != TOKEN_END && t->nesting >= nesting;
         t++) {
        if (t->nesting > nesting)
            continue;
        if (parser_is_mark(p, t, ',') || parser_is_mark(p, t, ':'))
            break;
        if (parser_is_word(p, t, "if"))
            return t;
    }
    return NULL;
}

/* The condition runs first, so it is parsed first. */
static bool parse_choice(parser *p, const token *word)
{
    const token *first = p->next;
    p->next = word + 1;
    if (!parse_disjunction(p))
        return false;
    if (!parser_accept_word(p, "else"))
        return parser_refuse_next(p, "'else'");
    const token *second = p->next;
    uint32_t unless = parser_here(p);
    p->next = first;
    if (!parser_emit(p, STEP_JUMP_UNLESS, 0, word) || !parse_disjunction(p))
        return false;
    if (p->next != word)
        return parser_refuse_next(p, "an operator");
    uint32_t over = parser_here(p);
    if (!parser_emit(p, STEP_JUMP, 0, word))
        return false;
    parser_land(p, unless);
    p->stacked--;
    p->next = second;
    bool fine = recursion_enter(p) && parse_expression(p);
    p->recursion--;
    parser_land(p, over);
    return fine;
}

bool parse_expression(parser *p)
{
    const token *word = choice_ahead(p);
    return word ? parse_choice(p, word) : parse_disjunction(p);
}
