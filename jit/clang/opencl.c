#include "jit/clang/opencl.h"

#include "jit/base/list.h"
#include "lazuli/extend.h"

#include <ctype.h>
#include <string.h>

static const char file_name[] = "lazuli-text.cl";

place place_at(const source *whole, size_t offset)
{
    place where = {0, 1, 1};
    for (; where.offset < offset && where.offset < whole->length; where.offset++) {
        const char *at = whole->bytes + where.offset;
        bool ends_line = at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
        where.line += ends_line;
        where.column = ends_line ? 1 : where.column + !utf8_is_continuation(*at);
    }
    return where;
}

bool opencl_has(const opencl_unit *unit, clang_location location)
{
    void *file = NULL;
    unit->clang->file_place(location, &file, NULL, NULL, NULL);
    return file && file == unit->file;
}

place opencl_place(const opencl_unit *unit, clang_location location)
{
    unsigned offset = 0;
    unit->clang->file_place(location, NULL, NULL, NULL, &offset);
    return opencl_has(unit, location) ? place_at(unit->report->source, offset) : (place){0};
}

/* To C, "x * 0,5" is 5, with a warning that the part before the comma is not used. */
static void comma_check(const opencl_unit *unit, void *warning, const char *message)
{
    if (!strstr(message, "comma operator") && !strstr(message, "result unused"))
        return;
    const source *whole = unit->report->source;
    place where = opencl_place(unit, unit->clang->diagnostic_location(warning));
    const char *comma = whole->bytes + where.offset;
    comma += strcspn(comma, ",;\r\n");
    if (where.offset > 0 && *comma == ',' && isdigit((unsigned char)comma[-1]) &&
        isdigit((unsigned char)comma[1]))
        report_at(unit->report, LZ_ERROR_PROGRAM, place_at(whole, (size_t)(comma - whole->bytes)),
                  "this looks like a decimal comma: write a point");
}

static void errors_report(const opencl_unit *unit)
{
    const libclang *clang = unit->clang;
    for (unsigned i = 0; !unit->report->failure && i < clang->diagnostic_count(unit->parsed); i++) {
        void *diagnostic = clang->diagnostic(unit->parsed, i);
        text message = {0};
        clang_string_move(clang, clang->diagnostic_spelling(diagnostic), &message);
        if (clang->diagnostic_severity(diagnostic) >= SEVERITY_ERROR)
            report_taking(unit->report, opencl_place(unit, clang->diagnostic_location(diagnostic)),
                          &message);
        else
            comma_check(unit, diagnostic, text_string(&message));
        text_free(&message);
        clang->diagnostic_free(diagnostic);
    }
}

bool opencl_parse(opencl_unit *unit, reporter *report)
{
    *unit = (opencl_unit){.clang = libclang_open(report), .report = report};
    const libclang *clang = unit->clang;
    if (!clang)
        return false;
    /* SPIR is the target that stands for no device in particular. */
    /* clang-format off */
    const char *const flags[] = {
        "-x", "cl", "-cl-std=CL1.2", "-target", "spir64", "-isystem", clang->headers,
        "-Xclang", "-finclude-default-header", "-Werror=return-type", "-Werror=int-conversion",
        "-Werror=implicit-int"};
    /* clang-format on */
    clang_unsaved contents = {file_name, report->source->bytes, report->source->length};
    int code = clang->parse(clang->index, file_name, flags, (int)COUNT_OF(flags), &contents, 1,
                            PARSE_RECORD_MACROS, &unit->parsed);
    if (code != 0)
        return report_at(report, LZ_ERROR_UNSUPPORTED, (place){0},
                         "libclang could not parse OpenCL C: its error is number %d", code);
    unit->file = clang->file(unit->parsed, file_name);
    errors_report(unit);
    return !report->failure;
}

void opencl_close(opencl_unit *unit)
{
    if (unit->parsed)
        unit->clang->unit_free(unit->parsed);
}

lz_status lz_check_opencl_at(lz_site site, const char *name, const char *code,
                             lz_diagnostic *diagnostic)
{
    source whole = {0};
    reporter report = {.source = &whole, .site = site};
    opencl_unit unit = {0};
    if (source_load(&whole, &report, name, code, code ? strlen(code) : 1))
        opencl_parse(&unit, &report);
    opencl_close(&unit);
    report_diagnose(&report, diagnostic);
    source_free(&whole);
    return report.failure ? error_report(report.failure) : LZ_OK;
}
