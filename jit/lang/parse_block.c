/* Compound statements, and the indentation that delimits them. Outside every block, indentation
 * means nothing, so a text may be indented as a whole, or unevenly. */
#include "jit/lang/parser.h"

/* ---- Closing ---- */

static bool loop_finish(parser *p, const block *closed)
{
    program_loop *loop = &p->program->loops.items[closed->number];
    loop->after = parser_here(p);
    if (closed->kind == BLOCK_LOOP_ELSE)
        return true;
    loop->end = loop->after;
    for (size_t i = 0; i < p->blocks.count; i++)
        if (p->blocks.items[i].kind == BLOCK_LOOP || p->blocks.items[i].kind == BLOCK_FUNCTION)
            return true;
    return parser_emit(p, STEP_RECALL, p->last_stored, &closed->keyword);
}

static void branches_finish(parser *p, const block *closed)
{
    if (closed->kind == BLOCK_IF)
        parser_land(p, closed->number);
    for (uint32_t jump = closed->exits, earlier = 0; jump > 0; jump = earlier) {
        earlier = p->program->steps.items[jump].argument;
        parser_land(p, jump);
    }
}

static bool block_close(parser *p)
{
    block closed = p->blocks.items[--p->blocks.count];
    if (closed.kind == BLOCK_FUNCTION)
        return definition_finish(p, &closed);
    if (closed.kind == BLOCK_LOOP || closed.kind == BLOCK_LOOP_ELSE)
        return loop_finish(p, &closed);
    branches_finish(p, &closed);
    return true;
}

static bool body_refuse(parser *p, const block *open, const token *at)
{
    return parser_fail(p, at, "expected an indented block after the '%.*s' of line %u",
                       SPAN_PARTS(parser_spelling(p, &open->keyword)), open->keyword.where.line);
}

bool blocks_finish(parser *p)
{
    if (p->blocks.count > 0 && !list_last(&p->blocks).has_body)
        return body_refuse(p, &list_last(&p->blocks), &list_last(&p->blocks).keyword);
    while (p->blocks.count > 0)
        if (!block_close(p))
            return false;
    return true;
}

/* ---- Indentation ---- */

static int order_of(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

/* Sets `order` to 1 if the current line is the deeper, to 0 or to -1. */
static bool indent_compare(parser *p, indentation other, int *order)
{
    *order = order_of(p->lexer.indent.columns, other.columns);
    return *order == order_of(p->lexer.indent.characters, other.characters) ||
           parser_fail(p, p->next,
                       "the depth of this line depends on the width of a tab: indent with only "
                       "tabs or only spaces");
}

static bool parser_at_alternative(const parser *p)
{
    return parser_is_word(p, p->next, "else") || parser_is_word(p, p->next, "elif");
}

static bool body_begin(parser *p, block *open)
{
    int order = 0;
    if (!indent_compare(p, open->header, &order))
        return false;
    open->body = p->lexer.indent;
    open->has_body = true;
    return (order > 0 && !p->lexer.follows_semicolon) || body_refuse(p, open, p->next);
}

/* It leaves open the block that an `else` or `elif` goes on with, without a body. */
bool blocks_align(parser *p)
{
    if (p->blocks.count > 0 && !list_last(&p->blocks).has_body)
        return body_begin(p, &list_last(&p->blocks));
    for (bool dedented = false; p->blocks.count > 0 && !p->lexer.follows_semicolon;
         dedented = true) {
        block *open = &list_last(&p->blocks);
        int to_header = 0, to_body = 1;
        if (!indent_compare(p, open->header, &to_header) ||
            (to_header > 0 && !open->is_inline && !indent_compare(p, open->body, &to_body)))
            return false;
        if (to_header > 0)
            return to_body == 0 ||
                   parser_fail(p, p->next, "%s",
                               to_body > 0 && !dedented
                                   ? "this line is indented, but starts no block"
                                   : "this line's indentation matches no block around it");
        if (to_header == 0 && parser_at_alternative(p)) {
            open->has_body = open->is_inline = false;
            break;
        }
        if (!block_close(p))
            return false;
    }
    return true;
}

/* ---- Headers ---- */

static bool parse_condition(parser *p, block *opened)
{
    opened->kind = BLOCK_IF;
    if (!parse_expression(p))
        return false;
    opened->number = parser_here(p);
    return parser_emit(p, STEP_JUMP_UNLESS, 0, &opened->keyword);
}

static bool loop_begin(parser *p, block *opened, step_kind kind, bool is_literal)
{
    opened->kind = BLOCK_LOOP;
    opened->number = (uint32_t)p->program->loops.count;
    p->last_stored = NO_SYMBOL;
    uint32_t start = parser_here(p) + 1;
    program_loop loop = {start, start, .is_literal = is_literal};
    return (list_push(&p->program->loops, loop) || report_memory(&p->report)) &&
           parser_emit(p, kind, opened->number, &opened->keyword);
}

static bool parse_while(parser *p, block *opened)
{
    if (!loop_begin(p, opened, STEP_WHILE, false) || !parse_expression(p))
        return false;
    p->program->loops.items[opened->number].body = parser_here(p);
    p->stacked--;
    return true;
}

/* Whether the rest of the header has no name, but for those that it calls. */
static bool rest_is_literal(const parser *p)
{
    for (const token *t = p->next; t->kind != TOKEN_END; t++)
        if (t->kind == TOKEN_NAME && !parser_is_mark(p, t + 1, '('))
            return false;
    return true;
}

static bool parse_for(parser *p, block *opened)
{
    const token *targets = p->next, *word = targets;
    while (word->kind != TOKEN_END && !parser_is_word(p, word, "in"))
        word++;
    p->next = word;
    if (word->nesting > 0 || !parser_accept_word(p, "in"))
        return parser_refuse_next(p, "'in', as in 'for i in range(n):'");
    bool is_literal = rest_is_literal(p);
    if (!parse_expressions(p) || !loop_begin(p, opened, STEP_FOR, is_literal))
        return false;
    const token *rest = p->next;
    p->next = targets;
    parser_retype(p, word, TOKEN_END);
    bool fine = parse_targets(p, false) && (p->next == word || parser_refuse_next(p, "'in'"));
    p->next = rest;
    return fine;
}

/* `open` is the block that it goes on with. */
static bool parse_alternative(parser *p, block *open)
{
    const token *word = p->next++;
    bool is_last = parser_is_word(p, word, "else");
    if (!open || (open->kind != BLOCK_IF && (open->kind != BLOCK_LOOP || !is_last)))
        return parser_fail(p, word, "this '%.*s' does not follow an 'if' of the same indentation",
                           SPAN_PARTS(parser_spelling(p, word)));
    open->keyword = *word;
    if (open->kind == BLOCK_LOOP) {
        open->kind = BLOCK_LOOP_ELSE;
        p->program->loops.items[open->number].end = parser_here(p);
        return true;
    }
    if (!parser_emit(p, STEP_JUMP, open->exits, word))
        return false;
    open->exits = parser_here(p) - 1;
    open->kind = BLOCK_ELSE;
    parser_land(p, open->number);
    return is_last || parse_condition(p, open);
}

static bool header_read(parser *p)
{
    bool is_inside = p->blocks.count > 0;
    if (parser_at_alternative(p))
        return parse_alternative(
            p, is_inside && !list_last(&p->blocks).has_body ? &list_last(&p->blocks) : NULL);
    if (is_inside && list_last(&p->blocks).is_inline)
        return parser_fail(p, p->next, "a block inside another starts on a line of its own");
    if (p->blocks.count == MAX_BLOCK_NESTING)
        return report_at(&p->report, LZ_ERROR_LIMIT, p->next->where,
                         "blocks are nested more than %d deep", MAX_BLOCK_NESTING);
    if (!list_push(&p->blocks, (block){.keyword = *p->next, .header = p->lexer.indent}))
        return report_memory(&p->report);
    block *opened = &list_last(&p->blocks);
    if (parser_accept_word(p, "def"))
        return parse_definition(p, opened);
    if (parser_accept_word(p, "for"))
        return parse_for(p, opened);
    if (parser_accept_word(p, "while"))
        return parse_while(p, opened);
    p->next++;
    return parse_condition(p, opened);
}

static bool parser_at_keyword(const parser *p, const char *words)
{
    span word = parser_spelling(p, p->next);
    return p->next->kind == TOKEN_KEYWORD && words_include(words, word.bytes, word.length);
}

bool parser_at_header(const parser *p)
{
    return parser_at_keyword(p, "def elif else for if while");
}

bool parse_header(parser *p)
{
    const token *colon = p->next;
    while (colon->kind != TOKEN_END && (colon->nesting > 0 || !parser_is_mark(p, colon, ':')))
        colon++;
    bool has_colon = parser_retype(p, colon, TOKEN_END) != TOKEN_END;
    if (!header_read(p))
        return false;
    if (parser_is_mark(p, p->next, '='))
        return parser_fail(p, p->next, "'=' assigns: to compare, write '=='");
    if (p->next != colon || !has_colon)
        return parser_refuse_next(p, "':'");
    block *opened = &list_last(&p->blocks);
    p->next++;
    opened->is_inline = opened->has_body = p->next->kind != TOKEN_END;
    return true;
}

/* ---- Jumps ---- */

bool parser_at_jump(const parser *p)
{
    return parser_at_keyword(p, "break continue pass return");
}

static bool parser_is_in_loop(const parser *p)
{
    for (size_t i = p->blocks.count; i-- > 0 && p->blocks.items[i].kind != BLOCK_FUNCTION;)
        if (p->blocks.items[i].kind == BLOCK_LOOP)
            return true;
    return false;
}

static bool parse_return(parser *p, const token *word)
{
    if (!p->function)
        return parser_fail(p, word,
                           "'return' is outside a function: a program's value is that of its last "
                           "statement");
    return (p->next->kind == TOKEN_END ? parser_emit_constant(p, (value){.kind = VALUE_NONE}, word)
                                       : parse_expressions(p)) &&
           parser_emit(p, STEP_RETURN, 0, word);
}

bool parse_jump(parser *p)
{
    const token *word = p->next++;
    bool fine = true;
    if (parser_is_word(p, word, "return"))
        fine = parse_return(p, word);
    else if (!parser_is_word(p, word, "pass"))
        fine = parser_is_in_loop(p)
                   ? parser_emit(p, parser_is_word(p, word, "break") ? STEP_BREAK : STEP_CONTINUE,
                                 0, word)
                   : parser_fail(p, word, "'%.*s' is outside a loop",
                                 SPAN_PARTS(parser_spelling(p, word)));
    return fine &&
           (p->next->kind == TOKEN_END || parser_refuse_next(p, "the end of the statement"));
}
