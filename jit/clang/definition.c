/* From a text for lz_define to its outline: see jit/user/outline.h. */
#include "jit/base/numbers.h"
#include "jit/clang/prototype.h"
#include "support/driver_call.h"

#include <string.h>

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

static void outline_write(examiner *x, text *outline)
{
    text functions = {0};
    int version = 0;
    for (size_t i = 0; i < x->functions.count && !x->unit.report->failure; i++) {
        const examined_function *function = &x->functions.items[i];
        bool hidden = function->called && x->clang->linkage(function->cursor) == LINKAGE_INTERNAL;
        if (!hidden && function_is_scalar(x, function) && !function_is_overloaded(x, function))
            version = (int)greatest(version, function_outline(x, function, &functions));
    }
    if (version == 0)
        report_at(x->unit.report, LZ_ERROR_PROGRAM, (place){0}, "the text defines no function");
    text_print(outline, "version %d; names%s; macros%s; fields%s; doubles %d;%s", version,
               text_string(&x->names), text_string(&x->macros), text_string(&x->fields), x->doubles,
               text_string(&functions));
    outline->failed |= functions.failed;
    text_free(&functions);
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
