/* lz_expr: names from the spelling of the macro's arguments, and one result. */
#include "jit/graph/call.h"
#include "jit/graph/context.h"
#include "jit/lang/apply.h"
#include "jit/lang/recent.h"
#include "lazuli/array.h"

#include <string.h>

/* Bindings that all have names. The usual call needs no allocation. */
typedef struct named_inputs {
    lz_binding *bindings;
    void *allocation;
    lz_binding nearby[64];
} named_inputs;

/* The end of a string or character literal. */
static const char *literal_end(const char *opening)
{
    const char *at = opening + 1;
    while (*at && *at != *opening)
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

/* Takes one argument as the preprocessor does, for which only parentheses protect a comma. */
static span argument_take(const char **rest)
{
    const char *start = *rest + strspn(*rest, " ");
    const char *at = start;
    for (int depth = 0; *at && (*at != ',' || depth > 0);) {
        /* A quote after a digit separates the digits of a C++ number. */
        bool quotes = *at == '"' || (*at == '\'' && (at == start || !strchr("0123456789", at[-1])));
        depth += (*at == '(') - (*at == ')');
        at = quotes ? literal_end(at) : at + 1;
    }
    *rest = *at ? at + 1 : at;
    while (at > start && at[-1] == ' ')
        at--;
    return (span){start, (size_t)(at - start)};
}

static bool is_identifier(span word)
{
    for (size_t i = 0; i < word.length; i++) {
        unsigned char letter = (unsigned char)word.bytes[i];
        bool starts =
            letter == '_' || letter >= 0x80 || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
        if (!starts && (i == 0 || letter < '0' || letter > '9'))
            return false;
    }
    return word.length > 0;
}

span spelling_take_name(const char **rest)
{
    span word = argument_take(rest);
    return (span){word.bytes, is_identifier(word) ? word.length : 0};
}

static error *unnamed_error(lz_site site, size_t position, span spelling)
{
    if (spelling.length == 0)
        return error_at(LZ_ERROR_ARGUMENT, site, "expr",
                        "input %zu has no name: give it one with LZ_AS", position + 1);
    return error_at(LZ_ERROR_ARGUMENT, site, "expr",
                    "the input '%.*s' is not a plain identifier: write LZ_AS(\"name\", %.*s)",
                    SPAN_PARTS(spelling), SPAN_PARTS(spelling));
}

/* The names are copied to follow the bindings. Returns the failure, or NULL. */
static error *inputs_name(named_inputs *named, const application *request, const char *spelling)
{
    size_t count = request->input_count;
    size_t room = count + strlen(spelling) / sizeof(lz_binding) + 1;
    named->allocation = room > COUNT_OF(named->nearby) ? calloc(room, sizeof(lz_binding)) : NULL;
    named->bindings = room > COUNT_OF(named->nearby) ? named->allocation : named->nearby;
    if (!named->bindings)
        return error_out_of_memory();
    char *names = (char *)(named->bindings + count);
    for (size_t i = 0; i < count; i++) {
        span word = argument_take(&spelling);
        named->bindings[i] = request->inputs[i];
        if (named->bindings[i].name)
            continue;
        if (!is_identifier(word))
            return unnamed_error(request->site, i, word);
        named->bindings[i].name = memcpy(names, word.bytes, word.length);
        names[word.length] = '\0';
        names += word.length + 1;
    }
    return NULL;
}

/* That of the first array, else of the innermost scope. On failure, the result says why. */
static lz_context *context_among(const application *request)
{
    const lz_operand *first = NULL;
    for (size_t i = request->input_count; request->inputs && i-- > 0;)
        if (request->inputs[i].value.kind == LZ_OPERAND_ARRAY)
            first = &request->inputs[i].value;
    lz_context *context = first ? lz_context_of(first->as.array) : scope_innermost_context();
    if (!context) {
        call c;
        if (call_begin_among(&c, request->site, request->name, first != NULL, first) && first)
            call_node(&c, first->as.array);
        *request->results = call_finish(&c, NULL);
    }
    return context;
}

static void expression_run(application *request, const char *spelling, const char *code)
{
    named_inputs named;
    argument_take(&spelling);
    reporter report = {.site = request->site, .failure = inputs_name(&named, request, spelling)};
    shared_program *shared =
        report.failure ? NULL : recent_acquire(request->context, &report, code);
    if (shared) {
        application with_names = *request;
        with_names.inputs = named.bindings;
        application_run(&with_names, shared->program, NULL);
        recent_release(shared);
    } else {
        application_fail(request, report.failure);
    }
    free(named.allocation);
}

lz_array lz_expr_at(lz_site site, const char *spelling, const char *code, size_t count,
                    const lz_binding *inputs)
{
    lz_array result = {0};
    application request = {site, "expr", NULL, count, inputs, 1, NULL, &result, NULL};
    request.context = context_among(&request);
    if (!request.context)
        return result;
    if (!code || (!inputs && count > 0))
        application_refuse(&request, "the text or the list of inputs is NULL");
    else
        expression_run(&request, spelling ? spelling : "", code);
    return result;
}
