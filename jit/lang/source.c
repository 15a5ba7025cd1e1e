#include "jit/lang/source.h"

#include <stdlib.h>
#include <string.h>

enum {
    EXCERPT_REACH = 60 /* bytes shown on either side of the caret */
};

/* Why the bytes cannot be a program, or NULL. */
static const char *encoding_complaint(const char *bytes, size_t length)
{
    static const char npy_magic[] = "\x93NUMPY";
    if (length >= strlen(npy_magic) && memcmp(bytes, npy_magic, strlen(npy_magic)) == 0)
        return "this is a .npy array, not the text of a program";
    return utf8_complaint(bytes, length);
}

bool source_load(source *self, reporter *report, const char *name, const char *bytes, size_t length)
{
    const place nowhere = {0};
    if (name && !(self->name = strdup(name)))
        return report_memory(report);
    if (!bytes && length > 0)
        return report_at(report, LZ_ERROR_ARGUMENT, nowhere, "the program's text is NULL");
    if (length > SOURCE_MAX_BYTES)
        return report_at(report, LZ_ERROR_LIMIT, nowhere,
                         "the program has %zu bytes, and the limit is %d", length,
                         SOURCE_MAX_BYTES);
    const char *complaint = encoding_complaint(bytes, length);
    if (complaint)
        return report_at(report, LZ_ERROR_PROGRAM, nowhere, "%s", complaint);
    size_t skipped = utf8_mark_length(bytes, length);
    self->length = length - skipped;
    self->bytes = calloc(self->length + 1, 1);
    if (!self->bytes)
        return report_memory(report);
    if (length > 0)
        memcpy(self->bytes, bytes + skipped, self->length);
    return true;
}

void source_free(source *self)
{
    free(self->name);
    free(self->bytes);
}

/* By hand, because every operation of a run is given its place, and printf would double
 * its cost. */
static char *put_labelled(char *out, const char *label, uint32_t number)
{
    char digits[10];
    size_t count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    out = stpcpy(out, label);
    while (count > 0)
        *out++ = digits[--count];
    *out = '\0';
    return out;
}

void place_spell(const source *self, place where, char *out)
{
    out = put_labelled(out, self->name ? "" : "line ", where.line);
    put_labelled(out, self->name ? ":" : ", column ", where.column);
}

static bool ends_line(char byte)
{
    return byte == '\n' || byte == '\r' || byte == '\0';
}

/* Appends the bytes as valid, printable UTF-8, and returns the number of characters. */
static int put_printable(text *out, const char *bytes, size_t from, size_t to)
{
    int count = 0;
    for (size_t length = 0; from < to; from += length, count++) {
        int32_t point = utf8_decode(bytes + from, &length);
        if (point < ' ' || (point >= 0x7f && point < 0xa0))
            text_put(out, point == '\t' ? " " : "?");
        else
            text_append(out, bytes + from, length);
    }
    return count;
}

static void put_excerpt(text *out, const char *bytes, size_t offset)
{
    size_t first = offset;
    size_t last = offset;
    while (first > 0 && !ends_line(bytes[first - 1]) && offset - first < EXCERPT_REACH)
        first--;
    while (first < offset && utf8_is_continuation(bytes[first]))
        first++;
    while (!ends_line(bytes[last]) && last - offset < EXCERPT_REACH)
        last++;
    const char *opening = first > 0 && !ends_line(bytes[first - 1]) ? "..." : "";
    text_print(out, "\n    %s", opening);
    int indent = (int)strlen(opening) + put_printable(out, bytes, first, offset);
    put_printable(out, bytes, offset, last);
    text_print(out, "%s\n    %*s^", ends_line(bytes[last]) ? "" : "...", indent, "");
}

/* Takes over the text. */
static bool report_text(reporter *report, lz_status status, place where, text *message)
{
    if (!report->failure) {
        if (where.line > 0)
            put_excerpt(message, report->source->bytes, where.offset);
        report->where = where;
        report->failure =
            message->failed ? error_out_of_memory() : error_new(status, "%s", text_string(message));
    }
    text_free(message);
    return false;
}

bool report_at(reporter *report, lz_status status, place where, const char *format, ...)
{
    text message = {0};
    if (report->site)
        text_print(&message, "%s: ", report->site);
    if (report->source->name)
        text_print(&message, "%s:%s", report->source->name, where.line > 0 ? "" : " ");
    if (where.line > 0) {
        char spelling[PLACE_MAX_SPELLING];
        place_spell(report->source, where, spelling);
        text_print(&message, "%s: ", spelling);
    }
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&message, format, arguments);
    va_end(arguments);
    return report_text(report, status, where, &message);
}

bool report_taking(reporter *report, place where, text *message)
{
    if (message->failed)
        report_memory(report);
    report_at(report, LZ_ERROR_PROGRAM, where, "%s", text_string(message));
    text_free(message);
    return false;
}

bool report_headed(reporter *report, lz_status status, place where, const char *message)
{
    text copy = {0};
    text_put(&copy, message);
    return report_text(report, status, where, &copy);
}

bool report_memory(reporter *report)
{
    if (!report->failure)
        report->failure = error_out_of_memory();
    return false;
}

void report_diagnose(const reporter *report, lz_diagnostic *diagnostic)
{
    if (diagnostic && diagnostic->size >= offsetof(lz_diagnostic, column) + sizeof(size_t)) {
        diagnostic->line = report->where.line;
        diagnostic->column = report->where.column;
    }
}
