/* The profile for a terminal. */
#include "cli/profile/records.h"

#include "cli/units.h"
#include "support/utf8.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROWS = 20,
    MOST_PLACES = 8,
    EXPRESSION_WIDTH = 94,
    MOST_CHANGES = 3,
    ADVICE_WIDTH = 95
};

/* At most `width` characters, and none that a terminal would obey. */
static void plain_print(FILE *stream, const char *text, size_t width)
{
    for (size_t count = 0, length = 0; *text && count < width; text += length, count++) {
        int32_t point = utf8_decode(text, &length);
        if (point < ' ' || (point >= 0x7f && point < 0xa0))
            fputc('?', stream);
        else
            fwrite(text, 1, length, stream);
    }
    fputs(*text ? "..." : "", stream);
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

static void lane_print(FILE *stream, const json_t *lane)
{
    const json_t *top = json_object_get(lane, "ceiling");
    plain_print(stream, member_string(lane, "label"), SIZE_MAX);
    fputs(" on ", stream);
    plain_print(stream, member_string(lane, "device"), SIZE_MAX);
    fprintf(stream, "\n  %s ms open, %s of memory at the peak",
            figure_spell(member_number(lane, "elapsed_ms")).text,
            bytes_spell(member_count(lane, "peak_device_bytes")).text);
    if (member_number(top, "gb_per_s") > 0)
        fprintf(stream, "; ceiling %s GB/s, %s GFLOP/s",
                figure_spell(member_number(top, "gb_per_s")).text,
                figure_spell(member_number(top, "gflop_per_s")).text);
    if (json_object_get(top, "float64_gflop_per_s"))
        fprintf(stream, " (%s in float64)",
                figure_spell(member_number(top, "float64_gflop_per_s")).text);
    fputc('\n', stream);
    if (!member_count(lane, "timed"))
        fputs("  No device times: the program's own queue lacks CL_QUEUE_PROFILING_ENABLE.\n",
              stream);
    if (member_count(lane, "events_dropped") > 0)
        fprintf(stream,
                "  The timeline leaves out the first %" PRIu64 " events; the totals count them.\n",
                member_count(lane, "events_dropped"));
}

static void lane_name_print(FILE *stream, const records *all, const json_t *record)
{
    if (json_array_size(all->lanes) > 1) {
        fputs(" in ", stream);
        plain_print(stream, member_string(record_lane(all, record), "label"), SIZE_MAX);
    }
    fputc('\n', stream);
}

/* ---- Rows ---- */

static int place_compare(const json_t *a, const json_t *b)
{
    int order = strcmp(member_string(a, "file"), member_string(b, "file"));
    double after = member_number(a, "line") - member_number(b, "line");
    after = after != 0 ? after : member_number(a, "text_line") - member_number(b, "text_line");
    return order != 0 ? order : (after > 0) - (after < 0);
}

/* Leaves out what it shares with the place before, which may be NULL. */
static void place_print(FILE *stream, const json_t *place, const json_t *before)
{
    const char *file = member_string(place, "file");
    uint64_t line = member_count(place, "line"), inner = member_count(place, "text_line");
    bool same = before && strcmp(file, member_string(before, "file")) == 0;
    bool same_text =
        same && member_count(before, "text_line") > 0 && member_count(before, "line") == line;
    plain_print(stream, same ? "" : file, SIZE_MAX);
    if (line > 0 && !same_text)
        fprintf(stream, "%s%" PRIu64, same ? "" : *file ? ":" : "line ", line);
    if (inner > 0)
        fprintf(stream, "%sline %" PRIu64, same_text ? "" : " ", inner);
}

/* Each line once and in order: "heat.c:12, 14, util.c:3"; and in a text that line 9 runs,
 * "main.c:9 line 2, line 3". */
static void places_print(FILE *stream, const json_t *lines)
{
    const json_t *shown = NULL;
    for (int count = 0; count <= MOST_PLACES; count++) {
        const json_t *next = NULL;
        EACH_ITEM(line, lines)
        {
            if (member_string(line, "site")[0] && (!shown || place_compare(line, shown) > 0) &&
                (!next || place_compare(line, next) < 0))
                next = line;
        }
        if (!next || count == MOST_PLACES) {
            fputs(next ? ", ..." : shown ? "" : "an unknown line", stream);
            break;
        }
        fputs(shown ? ", " : "", stream);
        place_print(stream, next, shown);
        shown = next;
    }
}

static void kernel_print(FILE *stream, const records *all, const json_t *kernel)
{
    const char *limit = member_string(kernel, "limit");
    uint64_t saved = member_count(kernel, "saved_bytes");
    fputs("  ", stream);
    plain_print(stream, member_string(kernel, "expression"), EXPRESSION_WIDTH);
    fprintf(
        stream, "\n%8" PRIu64 " %9s %6s %8s %8s %8s  %-10s %9s  ", member_count(kernel, "launches"),
        figure_spell(member_number(kernel, "device_ms")).text,
        share_spell(member_number(kernel, "device_ms") / records_total(all->kernels, "device_ms"))
            .text,
        figure_spell(member_number(kernel, "gb_per_s")).text,
        figure_spell(member_number(kernel, "gflop_per_s")).text,
        share_spell(member_number(kernel, "ceiling_share")).text, *limit ? limit : "-",
        saved > 0 ? bytes_spell(saved).text : "-");
    places_print(stream, json_object_get(kernel, "lines"));
    lane_name_print(stream, all, kernel);
    if (member_count(kernel, "interpreted_launches") > 0)
        fprintf(stream, "%8" PRIu64 " %9s  of these were interpreted, and count for no speed\n",
                member_count(kernel, "interpreted_launches"),
                figure_spell(member_number(kernel, "interpreted_ms")).text);
}

static void transfer_print(FILE *stream, const records *all, const json_t *transfer)
{
    const char *kind = member_string(transfer, "kind");
    fprintf(stream, "%8" PRIu64 " %9s %9s %8s %9s  %-12s", member_count(transfer, "count"),
            figure_spell(member_number(transfer, "device_ms")).text,
            bytes_spell(member_count(transfer, "bytes")).text,
            figure_spell(member_number(transfer, "gb_per_s")).text,
            figure_spell(member_number(transfer, "wait_ms")).text,
            strcmp(kind, "read") == 0    ? "to host"
            : strcmp(kind, "write") == 0 ? "to device"
                                         : "on device");
    plain_print(stream, member_string(transfer, "operation"), SIZE_MAX);
    fputs(member_string(transfer, "site")[0] ? " at " : "", stream);
    plain_print(stream, member_string(transfer, "site"), SIZE_MAX);
    lane_name_print(stream, all, transfer);
}

static int time_compare(const void *a, const void *b)
{
    double more = member_number(*(const json_t *const *)b, "device_ms") -
                  member_number(*(const json_t *const *)a, "device_ms");
    return (more > 0) - (more < 0);
}

typedef struct section {
    const char *heading, *count_name;
    void (*row_print)(FILE *stream, const records *all, const json_t *record);
} section;

/* The records that were used at all, slowest first. */
static bool section_print(FILE *stream, const records *all, const json_t *list, section form)
{
    const json_t **rows = calloc(json_array_size(list) + 1, sizeof(json_t *));
    size_t count = 0;
    if (!rows)
        return false;
    for (size_t i = 0; i < json_array_size(list); i++)
        if (member_count(json_array_get(list, i), form.count_name) > 0)
            rows[count++] = json_array_get(list, i);
    qsort(rows, count, sizeof(json_t *), time_compare);
    if (count > 0)
        fputs(form.heading, stream);
    double rest = 0;
    for (size_t i = 0; i < count; i++) {
        if (i < MOST_ROWS)
            form.row_print(stream, all, rows[i]);
        else
            rest += member_number(rows[i], "device_ms");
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
            bool foreign = member_count(kernel, "opaque") && !member_string(kernel, "source")[0];
            count += !foreign && strcmp(member_string(kernel, "cache_level"), levels[level]) == 0;
        }
        fprintf(stream, "%s %s %zu", level > 0 ? "," : "", levels[level], count);
    }
    double interpreted = records_total(all->kernels, "interpreted_launches");
    if (interpreted > 0)
        fprintf(stream,
                "\nThe interpreter ran %.0f of %.0f launches, in %.3f ms; "
                "LAZULI_TIER=compiled times their kernels",
                interpreted, records_total(all->kernels, "launches"),
                records_total(all->kernels, "interpreted_ms"));
    fputc('\n', stream);
}

static void paragraph_print(FILE *stream, const char *text)
{
    while (*text) {
        char line[ADVICE_WIDTH + 1];
        snprintf(line, sizeof line, "%s", text);
        char *gap = strlen(text) > ADVICE_WIDTH ? strrchr(line, ' ') : NULL;
        if (gap)
            *gap = '\0';
        fputs("     ", stream);
        plain_print(stream, line, SIZE_MAX);
        fputc('\n', stream);
        text += strlen(line) + (gap != NULL);
    }
}

static void change_print(FILE *stream, const records *all, size_t number)
{
    const json_t *advice = json_array_get(all->advice, number), *lane = record_lane(all, advice);
    const char *site = member_string(advice, "site"), *quote = member_string(advice, "quote");
    fprintf(stream, "  %zu. ", number + 1);
    plain_print(stream, *site ? site : "an unknown line", SIZE_MAX);
    lane_name_print(stream, all, advice);
    if (*quote) {
        fputs("     | ", stream);
        plain_print(stream, quote, ADVICE_WIDTH - 5);
        fputc('\n', stream);
    }
    paragraph_print(stream, member_string(advice, "text"));
    double saved = member_number(advice, "gain_ms"), open = member_number(lane, "elapsed_ms");
    char amount[96] = "under 0.001 ms", text[512] = "The records give no estimate of the gain.";
    /* The time that a program's context is open is mostly its warm-up. */
    if (saved >= 0.001)
        snprintf(amount, sizeof amount,
                 open > 0 && !json_object_get(lane, "rounds") ? "about %s ms, %s of the run"
                                                              : "about %s ms",
                 figure_spell(saved).text, share_spell(saved / open).text);
    if (json_object_get(advice, "basis"))
        snprintf(text, sizeof text, "Saves %s: %s.", amount, member_string(advice, "basis"));
    paragraph_print(stream, text);
}

static void advice_print(FILE *stream, const records *all)
{
    size_t count = json_array_size(all->advice);
    if (count > MOST_CHANGES)
        fprintf(
            stream,
            "\nAdvice\n  The %d of %zu changes that would save most; --html and --json list all.\n",
            MOST_CHANGES, count);
    else if (count > 0)
        fputs("\nAdvice\n", stream);
    for (size_t i = 0; i < count && i < MOST_CHANGES; i++)
        change_print(stream, all, i);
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
    for (size_t i = 0; i < json_array_size(all->lanes) && i < MOST_ROWS; i++)
        lane_print(stream, json_array_get(all->lanes, i));
    if (json_array_size(all->lanes) > MOST_ROWS)
        fprintf(stream, "and %zu more contexts\n", json_array_size(all->lanes) - MOST_ROWS);
    if (records_total(all->kernels, "launches") == 0)
        fputs("\nNo kernel was launched.\n", stream);
    if (!section_print(stream, all, all->kernels, kernels) ||
        !section_print(stream, all, all->transfers, transfers))
        return report_no_memory();
    if (json_array_size(all->kernels) > 0)
        host_print(stream, all);
    advice_print(stream, all);
    return output_flush();
}
