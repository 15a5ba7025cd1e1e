/* The translator's memory, tokens and scopes. */
#include "interpreter/translator.h"

enum {
    MOST_DEPTH = 96
};

void refuse(translator *t, const char *format, ...)
{
    text cause = {0};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&cause, format, arguments);
    va_end(arguments);
    t->failure =
        error_new(LZ_ERROR_UNSUPPORTED, "the interpreter cannot run %s", text_string(&cause));
    text_free(&cause);
    longjmp(t->escape, 1);
}

static void *memory_take(translator *t, size_t count, size_t size)
{
    void *memory = arena_allocate(&t->memory, count, size);
    if (!memory) {
        t->failure = error_out_of_memory();
        longjmp(t->escape, 1);
    }
    return memory;
}

void *translator_allocate(translator *t, size_t count, size_t size)
{
    return memset(memory_take(t, count, size), 0, count * size);
}

void translator_grow(translator *t, void *items_address, size_t *capacity, size_t item_size)
{
    size_t grown = *capacity > 0 ? 4 * *capacity : 8;
    void *old, *items = memory_take(t, grown, item_size);
    memcpy(&old, items_address, sizeof old);
    if (old)
        memcpy(items, old, *capacity * item_size);
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
}

void nesting_enter(translator *t)
{
    if (++t->depth > MOST_DEPTH)
        refuse(t, "code that is nested more than %d deep", MOST_DEPTH);
}

void nesting_leave(translator *t)
{
    t->depth--;
}

/* ---- Tokens ---- */

static symbol *symbol_intern(translator *t, c_token_kind kind, const char *start, size_t length)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 31 + (unsigned char)start[i];
    symbol **bucket = &t->symbols[hash % SYMBOL_BUCKETS];
    for (symbol *s = *bucket; s; s = s->chain)
        if (s->length == length && memcmp(s->text, start, length) == 0)
            return s;
    symbol *made = translator_allocate(t, 1, sizeof *made + length + 1);
    made->chain = *bucket;
    made->kind = kind;
    made->length = length;
    memcpy(made->text, start, length);
    return *bucket = made;
}

symbol *symbol_of(translator *t, const char *spelling)
{
    return symbol_intern(t, c_token_first(spelling).kind, spelling, strlen(spelling));
}

static size_t operator_length(const char *at)
{
    if (!strchr("<>+-&|*/%^=!", at[0]))
        return 1;
    if (at[1] == at[0] && strchr("<>+-&|", at[0]))
        return at[2] == '=' && strchr("<>", at[0]) ? 3 : 2;
    return at[1] == '=' ? 2 : 1;
}

symbol *symbol_read(translator *t, c_token *token)
{
    if (token->kind == C_MARK && token->length == 1)
        token->length = operator_length(token->start);
    symbol *read = symbol_intern(t, token->kind, token->start, token->length);
    *token = c_token_after(*token);
    return read;
}

symbol *const *symbols_of(translator *t, const char *source)
{
    symbol_list list = {0};
    c_token token = c_token_first(source);
    do
        append(t, &list, symbol_read(t, &token));
    while (list_last(&list)->kind != C_END);
    return list.items;
}

bool next_accept(translator *t, const char *spelling)
{
    bool found = next_is(t, spelling);
    t->next += found;
    return found;
}

void next_expect(translator *t, const char *spelling)
{
    if (!next_accept(t, spelling))
        refuse(t, "code with '%s' where it expects '%s'", (*t->next)->text, spelling);
}

symbol *next_name(translator *t)
{
    if ((*t->next)->kind != C_WORD)
        refuse(t, "code with '%s' where it expects a name", (*t->next)->text);
    return *t->next++;
}

symbol *const *group_skip(translator *t, symbol *const *opening)
{
    int open = 0;
    do {
        if ((*opening)->kind == C_END)
            refuse(t, "code with a bracket that is never closed");
        char mark = (*opening++)->text[0];
        open += (mark == '(' || mark == '[' || mark == '{') -
                (mark == ')' || mark == ']' || mark == '}');
    } while (open > 0);
    return opening;
}

/* ---- Scopes ---- */

meaning *meaning_add(translator *t, meaning **slot, meaning given)
{
    meaning *added = memory_take(t, 1, sizeof *added);
    *added = given;
    added->slot = slot;
    added->hidden = *slot;
    added->older = t->newest;
    return t->newest = *slot = added;
}

void name_bind(translator *t, symbol *name, c_value value)
{
    value.maker = 0;
    meaning_add(t, &name->meaning, (meaning){.kind = MEANS_VALUE, .value = value});
}

scope_mark scope_enter(const translator *t)
{
    return (scope_mark){t->newest, t->registers, t->private_bytes};
}

void scope_forget(translator *t, scope_mark mark)
{
    for (; t->newest != mark.newest; t->newest = t->newest->older)
        *t->newest->slot = t->newest->hidden;
}

void scope_leave(translator *t, scope_mark mark)
{
    scope_forget(t, mark);
    t->registers = mark.registers;
    t->private_bytes = mark.private_bytes;
}
