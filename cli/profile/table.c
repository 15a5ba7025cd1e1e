/* The profile for a terminal. */
#include "cli/profile/records.h"

#include "cli/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROWS = 20,
    MOST_PLACES = 8,
    EXPRESSION_WIDTH = 94,
    ADVICE_WIDTH = 96
};

/* At most `width` characters, and none that a terminal would obey. */
static void plain_print(FILE *stream, const char *text, size_t width)
{
    size_t count = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if ((*at & 0xc0) != 0x80 && count++ == width) {
            fputs("...", stream);
            break;
        }
        bool wide_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        fputc(*at < ' ' || *at == 0x7f || wide_control ? '?' : *at, stream);
        at += wide_control;
    }
}

/* Three digits or more, and never an exponent; a dash for 0. */
static spelling figure_spell(double figure)
{
    spelling spelt = {"-"};
    int decimals = figure >= 99.95 ? 0 : figure >= 9.995 ? 1 : figure >= 0.9995 ? 2 : 3;
    if (figure > 0)
        snprintf(spelt.text, sizeof spelt.text, "%.*f", decimals, figure);
    return spelt;
}

static spelling share_spell(double share)
{
    spelling spelt = {"-"};
    if (share > 0)
        snprintf(spelt.text, sizeof spelt.text, share < 0.005 ? "<1%%" : "%.0f%%", 100 * share);
    return spelt;
}

static void lane_print(FILE *stream, const json *lane)
{
    const json *top = json_member(lane, "ceiling");
    plain_print(stream, json_string(lane, "label"), SIZE_MAX);
    fputs(" on ", stream);
    plain_print(stream, json_string(lane, "device"), SIZE_MAX);
    fprintf(stream, "\n  %s ms open, %s of memory at the peak",
            figure_spell(json_number(lane, "elapsed_ms")).text,
            bytes_spell(json_count(lane, "peak_device_bytes")).text);
    if (json_number(top, "gb_per_s") > 0)
        fprintf(stream, "; ceiling %s GB/s, %s GFLOP/s",
                figure_spell(json_number(top, "gb_per_s")).text,
                figure_spell(json_number(top, "gflop_per_s")).text);
    if (json_member(top, "float64_gflop_per_s"))
        fprintf(stream, " (%s in float64)",
                figure_spell(json_number(top, "float64_gflop_per_s")).text);
    fputc('\n', stream);
    if (!json_count(lane, "timed"))
        fputs("  No device times: the program's own queue lacks CL_QUEUE_PROFILING_ENABLE.\n",
              stream);
    if (json_count(lane, "events_dropped") > 0)
        fprintf(stream,
                "  The timeline leaves out the first %" PRIu64 " events; the totals count them.\n",
                json_count(lane, "events_dropped"));
}

static void lane_name_print(FILE *stream, const records *all, const json *record)
{
    if (all->lanes->count > 1) {
        fputs(" in ", stream);
        plain_print(stream, json_string(record_lane(all, record), "label"), SIZE_MAX);
    }
    fputc('\n', stream);
}

/* ---- Rows ---- */

static int place_compare(const json *a, const json *b)
{
    int order = strcmp(json_string(a, "file"), json_string(b, "file"));
    double after = json_number(a, "line") - json_number(b, "line");
    return order != 0 ? order : (after > 0) - (after < 0);
}

/* Each line once and in order: "heat.c:12, 14, util.c:3". */
static void places_print(FILE *stream, const json *lines)
{
    const json *shown = NULL;
    for (int count = 0; count <= MOST_PLACES; count++) {
        const json *next = NULL;
        EACH_ITEM(line, lines)
        {
            if (json_string(line, "site")[0] && (!shown || place_compare(line, shown) > 0) &&
                (!next || place_compare(line, next) < 0))
                next = line;
        }
        if (!next || count == MOST_PLACES) {
            fputs(next ? ", ..." : shown ? "" : "an unknown line", stream);
            break;
        }
        const char *file = json_string(next, "file");
        bool same = shown && strcmp(file, json_string(shown, "file")) == 0;
        fputs(shown ? ", " : "", stream);
        plain_print(stream, same ? "" : file, SIZE_MAX);
        if (json_count(next, "line") > 0)
            fprintf(stream, "%s%" PRIu64,
                    same    ? ""
                    : *file ? ":"
                            : "line ",
                    json_count(next, "line"));
        shown = next;
    }
}

static void kernel_print(FILE *stream, const records *all, const json *kernel)
{
    const char *limit = json_string(kernel, "limit");
    uint64_t saved = json_count(kernel, "saved_bytes");
    fputs("  ", stream);
    plain_print(stream, json_string(kernel, "expression"), EXPRESSION_WIDTH);
    fprintf(stream, "\n%8" PRIu64 " %9s %6s %8s %8s %8s  %-10s %9s  ",
            json_count(kernel, "launches"), figure_spell(json_number(kernel, "device_ms")).text,
            share_spell(json_number(kernel, "device_ms") / records_total(all->kernels, "device_ms"))
                .text,
            figure_spell(json_number(kernel, "gb_per_s")).text,
            figure_spell(json_number(kernel, "gflop_per_s")).text,
            share_spell(json_number(kernel, "ceiling_share")).text, *limit ? limit : "-",
            saved > 0 ? bytes_spell(saved).text : "-");
    places_print(stream, json_member(kernel, "lines"));
    lane_name_print(stream, all, kernel);
}

static void transfer_print(FILE *stream, const records *all, const json *transfer)
{
    const char *kind = json_string(transfer, "kind");
    fprintf(stream, "%8" PRIu64 " %9s %9s %8s %9s  %-12s", json_count(transfer, "count"),
            figure_spell(json_number(transfer, "device_ms")).text,
            bytes_spell(json_count(transfer, "bytes")).text,
            figure_spell(json_number(transfer, "gb_per_s")).text,
            figure_spell(json_number(transfer, "wait_ms")).text,
            strcmp(kind, "read") == 0    ? "to host"
            : strcmp(kind, "write") == 0 ? "to device"
                                         : "on device");
    plain_print(stream, json_string(transfer, "operation"), SIZE_MAX);
    fputs(json_string(transfer, "site")[0] ? " at " : "", stream);
    plain_print(stream, json_string(transfer, "site"), SIZE_MAX);
    lane_name_print(stream, all, transfer);
}

static int time_compare(const void *a, const void *b)
{
    double more = json_number(*(const json *const *)b, "device_ms") -
                  json_number(*(const json *const *)a, "device_ms");
    return (more > 0) - (more < 0);
}

typedef struct section {
    const char *heading, *count_name;
    void (*row_print)(FILE *stream, const records *all, const json *record);
} section;

/* The records that were used at all, slowest first. */
static bool section_print(FILE *stream, const records *all, const json *list, section form)
{
    const json **rows = calloc(list->count + 1, sizeof(json *));
    size_t count = 0;
    if (!rows)
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (json_count(list->items[i], form.count_name) > 0)
            rows[count++] = list->items[i];
    qsort(rows, count, sizeof(json *), time_compare);
    if (count > 0)
        fputs(form.heading, stream);
    double rest = 0;
    for (size_t i = 0; i < count; i++) {
        if (i < MOST_ROWS)
            form.row_print(stream, all, rows[i]);
        else
            rest += json_number(rows[i], "device_ms");
    }
    if (count > MOST_ROWS)
        fprintf(stream, "  and %zu more, of %.3f ms in all, which --html and --json list\n",
                count - MOST_ROWS, rest);
    free(rows);
    return true;
}

/* ---- The rest ---- */

static void host_print(FILE *stream, const records *all)
{
    static const char *const levels[] = {"compiler", "disk", "bundle", "memory"};
    fprintf(stream,
            "\nOn the host: %.3f ms planning, %.3f emitting, %.3f building and %.3f loading\n"
            "Kernels by where their programs came from:",
            records_total(all->kernels, "plan_ms"), records_total(all->kernels, "emit_ms"),
            records_total(all->kernels, "build_ms"), records_total(all->kernels, "load_ms"));
    for (size_t level = 0; level < sizeof levels / sizeof levels[0]; level++) {
        size_t count = 0;
        EACH_ITEM(kernel, all->kernels)
        {
            bool foreign = json_count(kernel, "opaque") && !json_string(kernel, "source")[0];
            count += !foreign && strcmp(json_string(kernel, "cache_level"), levels[level]) == 0;
        }
        fprintf(stream, "%s %s %zu", level > 0 ? "," : "", levels[level], count);
    }
    fputc('\n', stream);
}

static void advice_print(FILE *stream, const json *advice)
{
    const char *site = json_string(advice, "site"), *text = json_string(advice, "text");
    fputs("  ", stream);
    plain_print(stream, *site ? site : "an unknown line", SIZE_MAX);
    while (*text) {
        char line[ADVICE_WIDTH + 1];
        snprintf(line, sizeof line, "%s", text);
        char *gap = strlen(text) > ADVICE_WIDTH ? strrchr(line, ' ') : NULL;
        if (gap)
            *gap = '\0';
        fputs("\n    ", stream);
        plain_print(stream, line, SIZE_MAX);
        text += strlen(line) + (gap != NULL);
    }
    fputc('\n', stream);
}

outcome table_print(FILE *stream, const records *all)
{
    static const section kernels = {
        "\nKernels\n   calls        ms   time     GB/s  GFLOP/s  ceiling  limit          saved  "
        "lines\n",
        "launches", kernel_print};
    static const section transfers = {
        "\nTransfers\n   calls        ms      size     GB/s   host ms  direction   call\n", "count",
        transfer_print};
    for (size_t i = 0; i < all->lanes->count && i < MOST_ROWS; i++)
        lane_print(stream, all->lanes->items[i]);
    if (all->lanes->count > MOST_ROWS)
        fprintf(stream, "and %zu more contexts\n", all->lanes->count - MOST_ROWS);
    if (records_total(all->kernels, "launches") == 0)
        fputs("\nNo kernel was launched.\n", stream);
    if (!section_print(stream, all, all->kernels, kernels) ||
        !section_print(stream, all, all->transfers, transfers))
        return report_no_memory();
    if (all->kernels->count > 0)
        host_print(stream, all);
    fputs(all->advice->count > 0 ? "\nAdvice\n" : "", stream);
    for (size_t i = 0; i < all->advice->count; i++)
        advice_print(stream, all->advice->items[i]);
    return output_flush();
}
