#include "jit/user/outline.h"

#include "jit/base/c_tokens.h"
#include "jit/user/routines.h"

#include <string.h>

/* After a mistake it stays where it is, and gives placeholders. */
typedef struct outline_reader {
    definition *made;
    c_token next;
    text words; /* working memory */
    bool mistaken, exhausted;
} outline_reader;

static c_token token_take(outline_reader *r, c_token_kind kind)
{
    c_token taken = r->next;
    r->mistaken |= taken.kind != kind;
    if (!r->mistaken)
        r->next = c_token_after(taken);
    return taken;
}

static void token_expect(outline_reader *r, const char *spelling)
{
    r->mistaken |= !c_token_is(r->next, spelling);
    token_take(r, r->next.kind);
}

static int number_take(outline_reader *r)
{
    c_token digits = token_take(r, C_LITERAL);
    r->mistaken |= digits.length > 6 || strspn(digits.start, "0123456789") != digits.length;
    return r->mistaken ? 0 : (int)strtol(digits.start, NULL, 10);
}

static uint8_t dtype_take(outline_reader *r)
{
    c_token name = token_take(r, C_WORD);
    for (int dtype = LZ_BOOL; dtype <= LZ_COMPLEX128; dtype++)
        if (dtype != LZ_FLOAT16 && c_token_is(name, lz_dtype_name((lz_dtype)dtype)))
            return (uint8_t)dtype;
    r->mistaken = true;
    return LZ_NO_DTYPE;
}

static void word_copy(outline_reader *r)
{
    c_token word = token_take(r, C_WORD);
    text_append(&r->words, word.start, word.length);
}

static const char *string_keep(outline_reader *r, const char *string)
{
    char *copy = strdup(string);
    if (copy && list_push(&r->made->strings, copy))
        return copy;
    free(copy);
    r->exhausted = true;
    return "";
}

static const char *words_take(outline_reader *r, const char *heading, word_role role)
{
    token_expect(r, heading);
    text_clear(&r->words);
    while (!r->mistaken && r->next.kind == C_WORD) {
        text_put(&r->words, r->words.length > 0 ? " " : "");
        r->exhausted |= !words_add(&r->made->words, role, r->next);
        word_copy(r);
    }
    token_expect(r, ";");
    return string_keep(r, text_string(&r->words));
}

static bool token_skip(outline_reader *r, const char *spelling)
{
    bool found = !r->mistaken && c_token_is(r->next, spelling);
    if (found)
        token_expect(r, spelling);
    return found;
}

static const char *name_take(outline_reader *r)
{
    r->mistaken |= !words_have(&r->made->words, WORD_NAME, r->next);
    text_clear(&r->words);
    word_copy(r);
    return string_keep(r, text_string(&r->words));
}

static void result_take(outline_reader *r, user_function *function)
{
    r->mistaken |= function->result_count == LZ_MAX_RESULTS;
    if (!r->mistaken)
        function->results[function->result_count++] = dtype_take(r);
}

static void returned_take(outline_reader *r, user_function *function)
{
    function->is_tagged = token_skip(r, "struct");
    if (function->is_tagged || token_skip(r, "typedef")) {
        function->record = name_take(r);
        token_expect(r, "{");
        text_clear(&r->words);
        do {
            word_copy(r);
            text_put(&r->words, " ");
            result_take(r, function);
        } while (!r->mistaken && !token_skip(r, "}"));
        function->fields = string_keep(r, text_string(&r->words));
    } else if (!token_skip(r, "void")) {
        result_take(r, function);
    }
    function->returned_count = function->result_count;
}

static void parameters_take(outline_reader *r, user_function *function)
{
    text_clear(&r->words);
    text_print(&r->words, "%s(", function->name);
    for (int i = 0; i < LZ_MAX_PARAMETERS && !r->mistaken && !c_token_is(r->next, ";"); i++) {
        if (token_skip(r, "*")) {
            token_take(r, C_WORD);
            function->pointers |= 1U << i;
            result_take(r, function);
        } else {
            text_put(&r->words, function->parameter_count > 0 ? ", " : "");
            word_copy(r);
            function->parameters[function->parameter_count++] = dtype_take(r);
        }
    }
    token_expect(r, ";");
    text_put(&r->words, ")");
    function->signature = string_keep(r, text_string(&r->words));
}

static void function_take(outline_reader *r)
{
    user_function function = {.owner = r->made, .is_helper = token_skip(r, "helper")};
    if (!function.is_helper)
        token_expect(r, "function");
    function.name = name_take(r);
    returned_take(r, &function);
    function.cost = number_take(r);
    parameters_take(r, &function);
    r->mistaken |= function.result_count == 0;
    r->exhausted |= !list_push(&r->made->functions, function);
}

definition *outline_read(call *c, const char *code, const char *outline)
{
    definition *made = calloc(1, sizeof *made);
    outline_reader r = {.made = made, .next = c_token_first(outline), .exhausted = !made};
    if (made) {
        made->source = string_keep(&r, code);
        made->outline = string_keep(&r, outline);
        token_expect(&r, "version");
        int version = number_take(&r);
        r.mistaken |= version < 1 || version > OUTLINE_VERSION;
        token_expect(&r, ";");
        made->names = words_take(&r, "names", WORD_NAME);
        made->macros = words_take(&r, "macros", WORD_MACRO);
        words_take(&r, "fields", WORD_FIELD);
        token_expect(&r, "doubles");
        made->doubles = number_take(&r) != 0;
        token_expect(&r, ";");
        do
            function_take(&r);
        while (!r.mistaken && r.next.kind != C_END);
    }
    if (r.exhausted || r.words.failed)
        call_fail_with(c, error_out_of_memory());
    else if (r.mistaken)
        call_fail(c, LZ_ERROR_PROGRAM,
                  "the outline of the definition is damaged, or from another version of Lazuli");
    text_free(&r.words);
    if (!c->failure)
        return made;
    definition_free(made);
    return NULL;
}
