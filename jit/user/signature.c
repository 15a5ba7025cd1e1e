#include "jit/user/signature.h"

#include "jit/base/c_tokens.h"

#include <string.h>

/* What the tokens of one parameter have said so far. */
typedef struct declarator {
    bool pointer, constant, global, without_sign;
    c_token type, name;
} declarator;

/* The token after the group that opens at `t`, or after `t` if none does. */
static c_token group_skip(c_token t)
{
    for (int depth = 0; t.kind != C_END;) {
        depth +=
            (c_token_is(t, "(") || c_token_is(t, "[")) - (c_token_is(t, ")") || c_token_is(t, "]"));
        t = c_token_after(t);
        if (depth <= 0)
            break;
    }
    return t;
}

static c_token attributes_skip(c_token t)
{
    while (c_token_is(t, "__attribute__"))
        t = group_skip(c_token_after(t));
    return t;
}

/* The parenthesis after the name in the kernel's definition, or the end. */
static c_token definition_find(user_kernel *whole)
{
    bool is_kernel = false;
    c_token t = c_token_first(whole->source);
    for (; t.kind != C_END; t = c_token_after(t)) {
        if (t.directive_place > 0)
            continue;
        is_kernel = c_token_among(t, "kernel __kernel") || (is_kernel && !c_token_among(t, "; {"));
        if (!is_kernel || !c_token_is(t, whole->name) || !c_token_is(c_token_after(t), "("))
            continue;
        c_token brace = attributes_skip(group_skip(c_token_after(t)));
        if (c_token_is(brace, "{")) {
            whole->body = (size_t)(brace.start + 1 - whole->source);
            return c_token_after(t);
        }
    }
    return t;
}

/* The type of a built-in scalar, or of a vector's lanes, whose number goes to *lanes. */
static lz_dtype lane_type(const declarator *d, long *lanes)
{
    static const char *const names[] = {
        [LZ_INT8] = "char",     [LZ_INT16] = "short",   [LZ_INT32] = "int",
        [LZ_INT64] = "long",    [LZ_UINT8] = "uchar",   [LZ_UINT16] = "ushort",
        [LZ_UINT32] = "uint",   [LZ_UINT64] = "ulong",  [LZ_FLOAT16] = "half",
        [LZ_FLOAT32] = "float", [LZ_FLOAT64] = "double"};
    *lanes = 1;
    if (d->type.kind == C_END)
        return d->without_sign ? LZ_UINT32 : LZ_NO_DTYPE;
    c_token stem = d->type;
    while (strchr("0123456789", stem.start[stem.length - 1]))
        stem.length--;
    if (stem.length < d->type.length)
        *lanes = strtol(stem.start + stem.length, NULL, 10);
    for (int dtype = LZ_INT8; dtype <= LZ_FLOAT64; dtype++)
        if (c_token_is(stem, names[dtype]))
            return (lz_dtype)(dtype +
                              (d->without_sign && dtype <= LZ_INT64 ? LZ_UINT8 - LZ_INT8 : 0));
    return LZ_NO_DTYPE;
}

/* Whether the type is one of our macros, such as IN0_C. */
static bool likeness_read(c_token type, user_parameter *parameter)
{
    if (type.kind == C_END)
        return false;
    parameter->like_output = strncmp(type.start, "OUT", 3) == 0;
    if (!parameter->like_output && strncmp(type.start, "IN", 2) != 0)
        return false;
    const char *digits = type.start + 2 + parameter->like_output;
    size_t count = strspn(digits, "0123456789");
    c_token rest = {C_WORD, digits + count, type.length - (size_t)(digits + count - type.start), 0};
    if (count < 1 || count > 2 || !c_token_among(rest, "_T _C"))
        return false;
    parameter->like = (uint8_t)strtol(digits, NULL, 10);
    return true;
}

/* Why the parameter cannot be passed, or NULL. */
static const char *parameter_settle(const declarator *d, user_parameter *parameter)
{
    long lanes = 1;
    lz_dtype dtype = lane_type(d, &lanes);
    *parameter = (user_parameter){.passing = !d->pointer   ? PASS_NUMBER
                                             : d->constant ? PASS_INPUT
                                                           : PASS_OUTPUT,
                                  .dtype = (uint8_t)dtype,
                                  .name = d->name.start,
                                  .name_length = d->name.length};
    if (d->pointer)
        return d->global ? NULL
                         : "must point to global or constant memory, in those words; declare "
                           "local arrays inside the kernel";
    if (lanes == 2 && (dtype == LZ_FLOAT32 || dtype == LZ_FLOAT64))
        parameter->dtype = dtype == LZ_FLOAT32 ? LZ_COMPLEX64 : LZ_COMPLEX128;
    else if (lanes != 1 || dtype == LZ_FLOAT16 ||
             (dtype == LZ_NO_DTYPE && !likeness_read(d->type, parameter)))
        return "must be a pointer, or a number whose type is written as a built-in integer type, "
               "float, double, float2, double2, or a macro such as IN0_C";
    return NULL;
}

static void declarator_take(declarator *d, c_token t)
{
    if (c_token_among(t, "* [")) {
        d->pointer = true;
    } else if (c_token_is(t, "const")) {
        d->constant |= !d->pointer;
    } else if (c_token_among(t, "constant __constant")) {
        d->constant = d->global = true;
    } else if (c_token_among(t, "global __global")) {
        d->global = true;
    } else if (c_token_is(t, "unsigned")) {
        d->without_sign = true;
    } else if (t.kind == C_WORD &&
               !c_token_among(t, "volatile restrict __restrict __restrict__ private __private "
                                 "local __local signed")) {
        /* The last word is the name. The "int" of "long int" adds nothing. */
        if (d->type.kind == C_END || c_token_is(d->type, "int"))
            d->type = d->name.kind == C_END ? d->type : d->name;
        d->name = t;
    }
}

static bool parameter_add(call *c, user_kernel *whole, const declarator *d)
{
    if (d->name.kind == C_END || (c_token_is(d->name, "void") && !d->pointer))
        return true;
    if (whole->parameter_count == LZ_MAX_LAUNCH_OPERANDS)
        return call_fail(c, LZ_ERROR_LIMIT, "the kernel '%s' has more than %d parameters",
                         whole->name, LZ_MAX_LAUNCH_OPERANDS);
    user_parameter *parameter = &whole->parameters[whole->parameter_count++];
    const char *complaint = parameter_settle(d, parameter);
    if (complaint)
        return call_fail(c, LZ_ERROR_PROGRAM, "the parameter '%.*s' of the kernel '%s' %s",
                         (int)d->name.length, d->name.start, whole->name, complaint);
    whole->output_count += parameter->passing == PASS_OUTPUT;
    return true;
}

bool signature_read(call *c, user_kernel *whole)
{
    c_token t = definition_find(whole);
    if (t.kind == C_END)
        return call_fail(c, LZ_ERROR_PROGRAM,
                         "the source has no 'kernel void %s(...) {' outside a macro", whole->name);
    declarator d = {0};
    for (t = attributes_skip(c_token_after(t)); t.kind != C_END;
         t = attributes_skip(group_skip(t))) {
        if (t.directive_place > 0 || c_token_is(t, "("))
            return call_fail(c, LZ_ERROR_PROGRAM,
                             "the parameters of the kernel '%s' must be written out, without "
                             "directives or parentheses",
                             whole->name);
        if (!c_token_among(t, ", )")) {
            declarator_take(&d, t);
            continue;
        }
        if (!parameter_add(c, whole, &d) || c_token_is(t, ")"))
            break;
        d = (declarator){0};
    }
    return !c->failure;
}
