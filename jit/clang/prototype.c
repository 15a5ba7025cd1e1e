#include "jit/clang/prototype.h"

#include "jit/base/c_tokens.h"
#include "jit/user/outline.h"

#include <inttypes.h>
#include <string.h>

/* ---- Types ---- */

/* LZ_NO_DTYPE unless the type is one number. */
static lz_dtype dtype_of(const libclang *clang, clang_type type)
{
    static const uint8_t dtypes[] = {
        [TYPE_BOOL] = LZ_BOOL,    [TYPE_PLAIN_CHAR] = LZ_INT8, [TYPE_SIGNED_CHAR] = LZ_INT8,
        [TYPE_SHORT] = LZ_INT16,  [TYPE_INT] = LZ_INT32,       [TYPE_LONG] = LZ_INT64,
        [TYPE_UCHAR] = LZ_UINT8,  [TYPE_USHORT] = LZ_UINT16,   [TYPE_UINT] = LZ_UINT32,
        [TYPE_ULONG] = LZ_UINT64, [TYPE_FLOAT] = LZ_FLOAT32,   [TYPE_DOUBLE] = LZ_FLOAT64};
    type = clang->canonical(type);
    if (type.kind == TYPE_VECTOR && clang->element_count(type) == 2) {
        int part = clang->canonical(clang->element_type(type)).kind;
        return part == TYPE_FLOAT    ? LZ_COMPLEX64
               : part == TYPE_DOUBLE ? LZ_COMPLEX128
                                     : LZ_NO_DTYPE;
    }
    return (size_t)type.kind < COUNT_OF(dtypes) ? dtypes[type.kind] : LZ_NO_DTYPE;
}

/* LZ_NO_DTYPE unless the type points to one number that a function may write. */
static lz_dtype pointee_dtype(examiner *x, clang_type type)
{
    const libclang *clang = x->clang;
    type = clang->canonical(type);
    if (type.kind != TYPE_POINTER || clang->is_const(clang->pointee(type)))
        return LZ_NO_DTYPE;
    text_clear(&x->name);
    clang_string_move(clang, clang->type_spelling(type), &x->name);
    return strstr(text_string(&x->name), "__constant") ? LZ_NO_DTYPE
                                                       : dtype_of(clang, clang->pointee(type));
}

static bool type_is_struct(const libclang *clang, clang_type type)
{
    return clang->type_declaration(clang->canonical(type)).kind == CURSOR_STRUCT;
}

/* Whether a word and nothing else, which a struct without a tag is not. */
static bool name_is_word(const char *name)
{
    c_token word = c_token_first(name);
    return word.kind == C_WORD && word.length == strlen(name);
}

/* ---- Whether a function can be called on arrays ---- */

typedef struct inspection {
    examiner *x;
    const examined_function *function;
    int results;
    bool unfit;
} inspection;

static void type_reject(inspection *s, clang_cursor cursor, clang_type type)
{
    examiner *x = s->x;
    if (!s->unfit && !s->function->called) {
        text spelling = {0};
        clang_string_move(x->clang, x->clang->type_spelling(type), &spelling);
        examiner_refuse(x, cursor,
                        "'%s' %s '%s', but a scalar function takes and returns numbers: bool, an "
                        "integer type, float, double, or float2 or double2 for a complex one. For "
                        "several results, return a struct of them or add pointers to them",
                        cursor_name(x->clang, cursor, &x->name),
                        cursor.kind == CURSOR_FUNCTION ? "returns" : "has the type",
                        text_string(&spelling));
        text_free(&spelling);
    }
    s->unfit = true;
}

static enum visit_result field_inspect(clang_cursor field, void *data)
{
    inspection *s = data;
    if (dtype_of(s->x->clang, s->x->clang->type(field)) == LZ_NO_DTYPE)
        type_reject(s, field, s->x->clang->type(field));
    s->results++;
    return VISIT_NEXT;
}

static void returned_inspect(inspection *s)
{
    const libclang *clang = s->x->clang;
    clang_type type = clang->result_type(s->function->cursor);
    if (dtype_of(clang, type) != LZ_NO_DTYPE) {
        s->results++;
    } else if (type_is_struct(clang, type) &&
               name_is_word(cursor_name(clang, clang->type_declaration(type), &s->x->name))) {
        int before = s->results;
        clang->visit_fields(clang->canonical(type), field_inspect, s);
        if (s->results == before)
            type_reject(s, s->function->cursor, type);
    } else if (clang->canonical(type).kind != TYPE_VOID || s->results == 0) {
        type_reject(s, s->function->cursor, type);
    }
}

/* A pointer parameter gets one number, so an index or an offset would stray from it. */
static enum visit_result offset_seek(clang_cursor cursor, clang_cursor parent, void *data)
{
    (void)parent;
    inspection *s = data;
    const libclang *clang = s->x->clang;
    bool arithmetic = cursor.kind >= CURSOR_UNARY && cursor.kind <= CURSOR_COMPOUND_ASSIGNMENT &&
                      clang->canonical(clang->type(cursor)).kind == TYPE_POINTER;
    if (cursor.kind != CURSOR_SUBSCRIPT && !arithmetic)
        return VISIT_INSIDE;
    clang_cursor base = cursor_expression(clang, cursor, 0);
    while (base.kind == CURSOR_IMPLICIT || base.kind == CURSOR_PARENTHESES)
        base = cursor_expression(clang, base, 0);
    if (base.kind != CURSOR_REFERENCE || clang->referenced(base).kind != CURSOR_PARAMETER ||
        clang->canonical(clang->type(base)).kind != TYPE_POINTER)
        return VISIT_INSIDE;
    const char *name = cursor_name(clang, base, &s->x->name);
    if (!s->function->called)
        examiner_refuse(s->x, base, "'%s' points to one result, and not to an array: write *%s",
                        name, name);
    s->unfit = true;
    return VISIT_STOP;
}

bool function_is_scalar(examiner *x, const examined_function *function)
{
    const libclang *clang = x->clang;
    inspection s = {x, function, 0, false};
    int count = clang->argument_count(function->cursor);
    for (int i = 0; i < count; i++) {
        clang_cursor parameter = clang->argument(function->cursor, (unsigned)i);
        clang_type type = clang->type(parameter);
        s.results += pointee_dtype(x, type) != LZ_NO_DTYPE;
        /* If all are pointers, they were meant as inputs. */
        if (dtype_of(clang, type) == LZ_NO_DTYPE &&
            (pointee_dtype(x, type) == LZ_NO_DTYPE || s.results == count))
            type_reject(&s, parameter, type);
    }
    if (!s.unfit && s.results > 0)
        clang->visit(function->cursor, offset_seek, &s);
    returned_inspect(&s);
    if (!s.unfit && (count > LZ_MAX_PARAMETERS || s.results > LZ_MAX_RESULTS))
        return !function->called &&
               examiner_refuse(x, function->cursor,
                               "a function may have %d parameters at most, and %d results",
                               LZ_MAX_PARAMETERS, LZ_MAX_RESULTS);
    return !s.unfit;
}

/* ---- Its outline ---- */

typedef struct outliner {
    examiner *x;
    text *out;
} outliner;

static enum visit_result field_outline(clang_cursor field, void *data)
{
    outliner *o = data;
    const libclang *clang = o->x->clang;
    text_print(o->out, " %s %s", cursor_name(clang, field, &o->x->name),
               lz_dtype_name(dtype_of(clang, clang->type(field))));
    return VISIT_NEXT;
}

static void returned_outline(examiner *x, clang_type type, text *outline)
{
    const libclang *clang = x->clang;
    if (!type_is_struct(clang, type)) {
        lz_dtype dtype = dtype_of(clang, type);
        text_print(outline, " %s", dtype == LZ_NO_DTYPE ? "void" : lz_dtype_name(dtype));
        return;
    }
    clang_cursor declaration = clang->type_declaration(type);
    text_print(outline, " %s %s {", declaration.kind == CURSOR_STRUCT ? "struct" : "typedef",
               cursor_name(clang, declaration, &x->name));
    clang->visit_fields(clang->canonical(type), field_outline, &(outliner){x, outline});
    text_put(outline, " }");
}

static bool prototype_is_plain(examiner *x, clang_cursor function)
{
    const libclang *clang = x->clang;
    bool plain = dtype_of(clang, clang->result_type(function)) != LZ_NO_DTYPE;
    for (int i = 0; i < clang->argument_count(function); i++)
        plain &=
            dtype_of(clang, clang->type(clang->argument(function, (unsigned)i))) != LZ_NO_DTYPE;
    return plain;
}

int function_outline(examiner *x, const examined_function *function, text *outline)
{
    const libclang *clang = x->clang;
    bool plain = prototype_is_plain(x, function->cursor);
    text_print(outline, " %s %s", function->called && !plain ? "helper" : "function",
               cursor_name(clang, function->cursor, &x->name));
    returned_outline(x, clang->result_type(function->cursor), outline);
    text_print(outline, " %" PRId64, function->cost);
    for (int i = 0; i < clang->argument_count(function->cursor); i++) {
        clang_cursor parameter = clang->argument(function->cursor, (unsigned)i);
        lz_dtype pointee = pointee_dtype(x, clang->type(parameter));
        if (*cursor_name(clang, parameter, &x->name) == '\0')
            text_print(&x->name, "_%d", i);
        text_print(outline, " %s%s %s", pointee ? "*" : "", text_string(&x->name),
                   lz_dtype_name(pointee ? pointee : dtype_of(clang, clang->type(parameter))));
    }
    text_put(outline, ";");
    return plain ? 1 : OUTLINE_VERSION;
}
