#include "jit/clang/nesting.h"

enum {
    LONGEST_STATEMENT = 4096,
    MOST_PREFIXES = 256,
    MOST_ELSES = 2048
};

static bool token_is_prefix(c_token t)
{
    return c_token_among(t, "+ - ! ~ * & sizeof vec_step _Alignof __alignof__ __extension__");
}

static void operand_end(nesting *n)
{
    bool inside = n->brackets > 0 && n->brackets <= CLANG_BRACKET_DEPTH;
    n->prefixes = inside ? n->outside[n->brackets - 1] : 0;
}

/* A cast is known by a built-in type, or by the bracket that follows it. */
static void bracket_close(nesting *n, c_token t)
{
    operand_end(n);
    n->brackets -= n->brackets > 0;
    if (n->after_type || c_token_is(c_token_after(t), "("))
        n->prefixes++;
    else
        operand_end(n);
}

static void prefixes_count(nesting *n, c_token t)
{
    if (token_is_prefix(t)) {
        n->prefixes++;
    } else if (c_token_among(t, "( [")) {
        if (n->brackets < CLANG_BRACKET_DEPTH)
            n->outside[n->brackets] = n->prefixes;
        n->brackets++;
    } else if (c_token_among(t, ") ]")) {
        bracket_close(n, t);
    } else {
        operand_end(n);
    }
}

const char *nesting_step(nesting *n, c_token t)
{
    bool in_table = c_token_is(t, ",") && (n->kind_before == C_LITERAL || n->after_group);
    bool starts = in_table || t.directive_place == 1 || c_token_among(t, "; {");
    n->length = starts ? 0 : n->length + 1;
    prefixes_count(n, t);
    n->braces += c_token_is(t, "{") - (c_token_is(t, "}") && n->braces > 0);
    n->elses = n->braces > 0 ? n->elses + c_token_is(t, "else") : 0;

    n->kind_before = t.kind;
    n->after_group = c_token_among(t, ") }");
    n->after_type = c_token_among(t, "bool char uchar short ushort int uint unsigned long ulong "
                                     "half float double float2 double2");
    if (n->prefixes > MOST_PREFIXES || n->length > LONGEST_STATEMENT)
        return "the expression is too long: split it into statements";
    return n->elses > MOST_ELSES
               ? "the function has too many branches with else: use a switch or a table"
               : NULL;
}
