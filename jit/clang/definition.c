/* From a text for lz_define to its outline: see jit/user/outline.h. */
#include "jit/clang/examiner.h"
#include "jit/user/outline.h"
#include "support/driver_call.h"

#include <inttypes.h>
#include <string.h>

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

static bool type_refuse(examiner *x, clang_cursor cursor, clang_type type)
{
    text spelling = {0};
    clang_string_move(x->clang, x->clang->type_spelling(type), &spelling);
    examiner_refuse(x, cursor,
                    "'%s' %s '%s', but a scalar function takes and returns numbers: bool, an "
                    "integer type, float, double, or float2 or double2 for a complex one",
                    cursor_name(x->clang, cursor, &x->name),
                    cursor.kind == CURSOR_FUNCTION ? "returns" : "has the type",
                    text_string(&spelling));
    text_free(&spelling);
    return false;
}

/* Whether arrays can be given to the function. A helper need not be so; any other is refused. */
static bool function_is_scalar(examiner *x, const examined_function *function)
{
    const libclang *clang = x->clang;
    int count = clang->argument_count(function->cursor);
    for (int i = 0; i < count; i++) {
        clang_cursor parameter = clang->argument(function->cursor, (unsigned)i);
        if (dtype_of(clang, clang->type(parameter)) == LZ_NO_DTYPE)
            return !function->called && type_refuse(x, parameter, clang->type(parameter));
    }
    clang_type result = clang->result_type(function->cursor);
    if (dtype_of(clang, result) == LZ_NO_DTYPE)
        return !function->called && type_refuse(x, function->cursor, result);
    if (count > LZ_MAX_PARAMETERS)
        return !function->called &&
               examiner_refuse(x, function->cursor, "a function may have %d parameters at most",
                               LZ_MAX_PARAMETERS);
    return true;
}

static bool function_is_overloaded(examiner *x, const examined_function *function)
{
    text own = {0};
    cursor_name(x->clang, function->cursor, &own);
    size_t namesakes = 0;
    for (size_t i = 0; i < x->functions.count; i++)
        namesakes += strcmp(cursor_name(x->clang, x->functions.items[i].cursor, &x->name),
                            text_string(&own)) == 0;
    if (own.failed)
        report_memory(x->unit.report);
    else if (namesakes > 1 && !function->called)
        examiner_refuse(x, function->cursor, "'%s' is overloaded, which only a helper may be",
                        text_string(&own));
    text_free(&own);
    return namesakes > 1;
}

static void function_outline(examiner *x, const examined_function *function, text *outline)
{
    const libclang *clang = x->clang;
    text_print(outline, " function %s %s %" PRId64, cursor_name(clang, function->cursor, &x->name),
               lz_dtype_name(dtype_of(clang, clang->result_type(function->cursor))),
               function->cost);
    for (int i = 0; i < clang->argument_count(function->cursor); i++) {
        clang_cursor parameter = clang->argument(function->cursor, (unsigned)i);
        if (*cursor_name(clang, parameter, &x->name) == '\0')
            text_print(&x->name, "_%d", i);
        text_print(outline, " %s %s", text_string(&x->name),
                   lz_dtype_name(dtype_of(clang, clang->type(parameter))));
    }
    text_put(outline, ";");
}

static void outline_write(examiner *x, text *outline)
{
    text_print(outline, "version %d; names%s; macros%s; fields%s; doubles %d;", OUTLINE_VERSION,
               text_string(&x->names), text_string(&x->macros), text_string(&x->fields),
               x->doubles);
    size_t offered = 0;
    for (size_t i = 0; i < x->functions.count && !x->unit.report->failure; i++) {
        const examined_function *function = &x->functions.items[i];
        bool hidden = function->called && x->clang->linkage(function->cursor) == LINKAGE_INTERNAL;
        if (!hidden && function_is_scalar(x, function) && !function_is_overloaded(x, function)) {
            function_outline(x, function, outline);
            offered++;
        }
    }
    if (offered == 0)
        report_at(x->unit.report, LZ_ERROR_PROGRAM, (place){0}, "the text defines no function");
}

typedef struct examination {
    reporter *report;
    text *outline;
} examination;

static void examination_run(void *argument)
{
    reporter *report = ((examination *)argument)->report;
    text *outline = ((examination *)argument)->outline;
    examiner x = {0};
    if (purity_check_tokens(report) && opencl_parse(&x.unit, report)) {
        x.clang = x.unit.clang;
        if (purity_check(&x))
            outline_write(&x, outline);
    }
    opencl_close(&x.unit);
    text *texts[] = {&x.names, &x.macros, &x.fields, &x.name};
    bool failed = outline->failed;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        failed |= texts[i]->failed;
        text_free(texts[i]);
    }
    hash_set_free(&x.words);
    list_free(&x.functions);
    list_free(&x.calls);
    if (failed) {
        /* Whatever was reported may only be a consequence. */
        error_release(report->failure);
        report->failure = error_out_of_memory();
    }
}

/* clang parses on a stack of its own, but recurses on the caller's when it is asked questions. */
bool definition_examine(reporter *report, text *outline)
{
    driver_call(examination_run, &(examination){report, outline});
    return !report->failure;
}
