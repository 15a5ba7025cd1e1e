/* Directives and macros. The driver's own macros are all undefined. */
#include "interpreter/translator.h"

enum {
    MOST_CONDITIONS = 32,
    MOST_TOKENS = 1 << 24 /* that expansions may make in all */
};

typedef struct macro {
    symbol_list parameters, body;
    bool takes_arguments, is_active;
} macro;

typedef struct token_range {
    symbol *const *start, *const *end;
} token_range;

typedef struct preprocessor {
    translator *t;
    symbol_list waiting, out;
    size_t tokens;
    int depth;
    struct {
        bool holds, is_decided;
    } conditions[MOST_CONDITIONS + 1];
} preprocessor;

static token_range range_of(const symbol_list *list)
{
    return (token_range){list->items, list->items ? list->items + list->count : NULL};
}

static void token_put(preprocessor *p, symbol_list *out, symbol *token)
{
    if (++p->tokens > MOST_TOKENS)
        refuse(p->t, "code of more than %d tokens", MOST_TOKENS);
    append(p->t, out, token);
}

/* ---- Expansion ---- */

static void range_expand(preprocessor *p, token_range in, symbol_list *out);

/* Takes the arguments from the start of the range, which is their bracket. */
static token_range *arguments_take(translator *t, const macro *m, token_range *in)
{
    size_t wanted = m->parameters.count, count = 0;
    token_range *arguments = translator_allocate(t, wanted + 1, sizeof *arguments);
    arguments[0].start = ++in->start;
    for (int open = 1; open > 0; in->start++) {
        if (in->start == in->end)
            refuse(t, "a macro whose arguments do not end");
        open += symbol_is(*in->start, "(") - symbol_is(*in->start, ")");
        arguments[count].end = in->start;
        if (open == 1 && symbol_is(*in->start, ",")) {
            if (++count >= wanted)
                refuse(t, "a macro with too many arguments");
            arguments[count].start = in->start + 1;
        }
    }
    return arguments;
}

static symbol *tokens_paste(translator *t, const symbol *left, const symbol *right)
{
    char *joined = translator_allocate(t, left->length + right->length + 1, 1);
    memcpy(joined, left->text, left->length);
    memcpy(joined + left->length, right->text, right->length);
    return symbol_of(t, joined);
}

static symbol_list body_substitute(preprocessor *p, const macro *m, const token_range *arguments)
{
    symbol_list out = {0};
    size_t run_start = 0; /* of what ## joins, any of which may be empty */
    for (size_t i = 0; i < m->body.count; i++) {
        symbol *const *token = &m->body.items[i];
        if (symbol_is(*token, "##"))
            continue;
        bool joins_left = i > 0 && symbol_is(token[-1], "##"),
             joins_right = i + 1 < m->body.count && symbol_is(token[1], "##");
        token_range piece = {token, token + 1};
        for (size_t k = 0; arguments && k < m->parameters.count; k++)
            if (m->parameters.items[k] == *token)
                piece = arguments[k];
        run_start = joins_left ? run_start : out.count;
        if (piece.start != token && !joins_left && !joins_right) {
            range_expand(p, piece, &out);
            continue;
        }
        if (out.count > run_start && piece.start != piece.end)
            list_last(&out) = tokens_paste(p->t, list_last(&out), *piece.start++);
        while (piece.start != piece.end)
            token_put(p, &out, *piece.start++);
    }
    return out;
}

/* An expansion may end with the name of a macro whose arguments follow it. */
static void range_expand(preprocessor *p, token_range in, symbol_list *out)
{
    nesting_enter(p->t);
    for (symbol *token = NULL; token || in.start != in.end;) {
        token = token ? token : *in.start++;
        macro *m = token->macro;
        if (!m || (m->takes_arguments && !(in.start != in.end && symbol_is(*in.start, "(")))) {
            token_put(p, out, token);
            token = NULL;
            continue;
        }
        if (m->is_active)
            refuse(p->t, "the macro '%s', which names itself", token->text);
        symbol_list body =
            body_substitute(p, m, m->takes_arguments ? arguments_take(p->t, m, &in) : NULL);
        size_t before = out->count;
        m->is_active = true;
        range_expand(p, range_of(&body), out);
        m->is_active = false;
        token = out->count > before && list_last(out)->macro ? out->items[--out->count] : NULL;
    }
    nesting_leave(p->t);
}

/* ---- Directives ---- */

static symbol_list line_read(translator *t, c_token *token)
{
    symbol_list line = {0};
    while (token->directive_place > 1)
        append(t, &line, symbol_read(t, token));
    return line;
}

static void macro_define(translator *t, c_token *token)
{
    macro *m = translator_allocate(t, 1, sizeof *m);
    m->takes_arguments = token->start[token->length] == '(';
    symbol_read(t, token)->macro = m;
    while (m->takes_arguments && token->directive_place > 1) {
        symbol *next = symbol_read(t, token);
        if (symbol_is(next, ")"))
            break;
        if (next->kind == C_WORD)
            append(t, &m->parameters, next);
        else if (!symbol_among(next, "( ,"))
            refuse(t, "a macro with '%s' among its parameters", next->text);
    }
    m->body = line_read(t, token);
}

static bool condition_holds(preprocessor *p, const symbol *directive, symbol_list line)
{
    translator *t = p->t;
    symbol *truths[] = {symbol_of(t, "0L"), symbol_of(t, "1L")};
    if (symbol_among(directive, "ifdef ifndef"))
        return (line.count > 0 && line.items[0]->macro) == symbol_is(directive, "ifdef");
    symbol_list decided = {0}, expanded = {0};
    for (size_t i = 0; i < line.count; i++) {
        symbol *token = line.items[i];
        if (symbol_is(token, "defined") && i + 1 < line.count) {
            bool bracketed = symbol_is(line.items[i + 1], "(") && i + 3 < line.count;
            token = truths[line.items[i + 1 + bracketed]->macro != NULL];
            i += bracketed ? 3 : 1;
        }
        append(t, &decided, token);
    }
    range_expand(p, range_of(&decided), &expanded);
    for (size_t i = 0; i < expanded.count; i++)
        if (expanded.items[i]->kind == C_WORD)
            expanded.items[i] = truths[symbol_is(expanded.items[i], "true")];
    append(t, &expanded, symbol_of(t, ""));
    t->next = expanded.items;
    return constant_translate(t) != 0;
}

static void condition_obey(preprocessor *p, const symbol *directive, symbol_list line)
{
    if (symbol_among(directive, "if ifdef ifndef")) {
        if (p->depth == MOST_CONDITIONS)
            refuse(p->t, "conditions that are nested more than %d deep", MOST_CONDITIONS);
        p->conditions[p->depth + 1].is_decided = !p->conditions[p->depth].holds;
        p->depth++;
    }
    if (p->depth == 0)
        refuse(p->t, "an #%s without an #if", directive->text);
    if (symbol_is(directive, "endif")) {
        p->depth--;
        return;
    }
    bool holds = !p->conditions[p->depth].is_decided &&
                 (symbol_is(directive, "else") || condition_holds(p, directive, line));
    p->conditions[p->depth].holds = holds;
    p->conditions[p->depth].is_decided |= holds;
}

static void directive_obey(preprocessor *p, c_token *token)
{
    translator *t = p->t;
    *token = c_token_after(*token);
    if (token->directive_place != 2)
        return;
    const symbol *directive = symbol_read(t, token);
    bool heeded = p->conditions[p->depth].holds;
    if (heeded && symbol_is(directive, "define") && token->directive_place > 1) {
        macro_define(t, token);
        return;
    }
    symbol_list line = line_read(t, token);
    if (symbol_among(directive, "if ifdef ifndef elif else endif"))
        condition_obey(p, directive, line);
    else if (heeded && symbol_is(directive, "undef") && line.count > 0)
        line.items[0]->macro = NULL;
    else if (heeded && !symbol_among(directive, "pragma line"))
        refuse(t, "code with #%s", directive->text);
}

/* ---- The whole ---- */

static void waiting_expand(preprocessor *p)
{
    range_expand(p, range_of(&p->waiting), &p->out);
    p->waiting.count = 0;
}

/* Whether the attribute, which is in its double brackets, could change a layout. */
static bool attribute_lays_out(translator *t, symbol *const *token, symbol *const *end)
{
    bool lays_out = false;
    for (token += 2; token + 2 < end; token = group_skip(t, token)) {
        lays_out |= symbol_among(*token, "packed aligned");
        if ((*token)->kind == C_WORD &&
            !symbol_among(*token, "packed aligned always_inline noinline unused vec_type_hint "
                                  "reqd_work_group_size work_group_size_hint opencl_unroll_hint"))
            refuse(t, "code with the attribute '%s'", (*token)->text);
    }
    return lays_out;
}

/* Drops the words that mean nothing to an interpreter. */
static void hints_drop(translator *t, symbol **tokens)
{
    const symbol *pragma = symbol_of(t, "_Pragma"), *attribute = symbol_of(t, "__attribute__");
    for (symbol *const *token = tokens; (*tokens = *token)->kind != C_END;) {
        bool is_hint = *token == pragma || *token == attribute;
        symbol *const *end = is_hint ? group_skip(t, token + 1) : token + 1;
        if (*token == attribute && attribute_lays_out(t, token + 1, end))
            *tokens++ = symbol_of(t, LAYOUT_MARK);
        tokens += !is_hint;
        token = end;
    }
}

symbol *const *sources_preprocess(translator *t, size_t count, const char *const *sources)
{
    preprocessor p = {.t = t, .conditions[0].holds = true};
    for (size_t i = 0; i < count; i++) {
        for (c_token token = c_token_first(sources[i]); token.kind != C_END;) {
            if (token.directive_place == 1) {
                waiting_expand(&p);
                directive_obey(&p, &token);
            } else if (p.conditions[p.depth].holds) {
                append(t, &p.waiting, symbol_read(t, &token));
            } else {
                token = c_token_after(token);
            }
        }
    }
    waiting_expand(&p);
    append(t, &p.out, symbol_of(t, ""));
    hints_drop(t, p.out.items);
    return p.out.items;
}
