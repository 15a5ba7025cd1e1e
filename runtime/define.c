/* lz_define: an outline from the context, the cache or libclang, with no lock held meanwhile. */
#include "jit/clang/opencl.h"
#include "jit/lang/defined.h"
#include "jit/user/outline.h"
#include "lazuli/cache.h"
#include "runtime/system/process.h"

#include <string.h>

/* Publishes the text if the context knows it, or if there is an outline. False if it did not; a
 * failure is then in the report. */
static bool definition_offer(reporter *report, lz_context *context, const char *outline)
{
    const char *code = report->source->bytes;
    call c;
    call_begin(&c, report->site, "define", context);
    const definition *defined =
        outline ? definition_intern(&c, code, outline) : definition_find(&c, code);
    bool published = defined && definition_publish(&c, defined);
    /* The caller reports the failure, if it stands. */
    report->failure = c.failure;
    c.failure = NULL;
    call_finish_status(&c);
    return published;
}

static bool definition_load(reporter *report, lz_context *context)
{
    size_t size = 0;
    char *stored = lz_blob_load(context, LZ_BLOB_PORTABLE, OUTLINE_BLOB, report->source->bytes,
                                report->source->length, &size);
    bool published =
        stored && stored[size - 1] == '\0' && definition_offer(report, context, stored);
    free(stored);
    /* One that makes no sense is as good as none. */
    if (report->failure && error_status(report->failure) == LZ_ERROR_PROGRAM) {
        error_release(report->failure);
        report->failure = NULL;
    }
    return published;
}

static void definition_make(reporter *report, lz_context *context)
{
    text outline = {0};
    report->failure = process_claim_compilers();
    if (!report->failure && definition_examine(report, &outline) &&
        definition_offer(report, context, outline.bytes))
        lz_blob_save_at(report->site, context, LZ_BLOB_PORTABLE, OUTLINE_BLOB,
                        report->source->bytes, report->source->length, outline.bytes,
                        outline.length + 1);
    text_free(&outline);
}

lz_status lz_define_source_at(lz_site site, lz_context *context, const char *name,
                              const void *bytes, size_t length, lz_diagnostic *diagnostic)
{
    source whole = {0};
    reporter report = {.source = &whole, .site = site};
    bool known = source_load(&whole, &report, name, bytes, length) &&
                 definition_offer(&report, context, NULL);
    if (!known && !report.failure && !definition_load(&report, context) && !report.failure)
        definition_make(&report, context);
    report_diagnose(&report, diagnostic);
    source_free(&whole);
    return report.failure ? error_report(report.failure) : LZ_OK;
}

lz_status lz_define_at(lz_site site, lz_context *context, const char *code)
{
    return lz_define_source_at(site, context, NULL, code, code ? strlen(code) : 1, NULL);
}
