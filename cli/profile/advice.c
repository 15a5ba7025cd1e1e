/* Advice, where the records support it. docs/profiling.md gives each rule. */
#include "cli/profile/records.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOOP_READS = 8,        /* from one call, to count as a loop */
    LAUNCHES_PER_READ = 8, /* with this many between two reads, the device has work to go on with */
    MANY_REBUILDS = 3
};

/* A transposed read goes through tiles, and is only worth a word if that did not make up for it. */
static const double slow_share = 0.6;

/* One piece of each kind for each site, however many kernels or lanes draw it. */
__attribute__((format(printf, 4, 5))) static void
advice_add(records *all, const char *kind, const char *site, const char *format, ...)
{
    EACH_ITEM(given, all->advice)
    {
        if (strcmp(json_string(given, "kind"), kind) == 0 &&
            strcmp(json_string(given, "site"), site) == 0)
            return;
    }
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json *advice = json_add(&all->owner, all->advice, NULL, JSON_OBJECT);
    json_set_string(&all->owner, advice, "kind", kind);
    json_set_string(&all->owner, advice, "site", site);
    json_set_string(&all->owner, advice, "text", text);
}

/* How often `lazuli profile --repeat` ran the program: that loop is not the user's. */
static double record_rounds(const records *all, const json *record)
{
    return fmax(json_number(record_lane(all, record), "rounds"), 1);
}

static void reads_advise(records *all, const json *transfer)
{
    double count = json_number(transfer, "count"), launches = json_number(transfer, "launches");
    if (strcmp(json_string(transfer, "kind"), "read") != 0 ||
        strcmp(json_string(transfer, "operation"), "read_async") == 0 ||
        count < LOOP_READS * record_rounds(all, transfer) || launches >= LAUNCHES_PER_READ * count)
        return;
    advice_add(all, "read_in_loop", json_string(transfer, "site"),
               "A read inside a loop: %.40s waited for the device %.0f times, %.1f ms in all. Each "
               "read stops fusion and empties the queue. Keep the value in an array and read it "
               "once, or only every so many rounds.",
               json_string(transfer, "operation"), count, json_number(transfer, "wait_ms"));
}

static void repeats_advise(records *all, const json *kernel)
{
    double repeats = json_number(kernel, "repeats");
    if (repeats < record_rounds(all, kernel))
        return;
    advice_add(all, "computed_twice", json_string(kernel, "repeated_site"),
               "A value computed twice: this was worked out %.0f more time%s from the same inputs. "
               "Compute it once and hold it with lz_eval or lz_keep, or evaluate all that uses it "
               "in one lz_eval.",
               repeats, repeats == 1 ? "" : "s");
}

static void strides_advise(records *all, const json *kernel)
{
    double stride = json_number(kernel, "stride"), share = json_number(kernel, "ceiling_share");
    const char *site = json_string(kernel, "strided_site");
    if (stride > 1 && !json_count(kernel, "transposed"))
        advice_add(all, "strided_access", site,
                   "A strided access: the kernel takes one element in every %.0f, and memory is "
                   "moved in whole cache lines. Store the array with this axis last, or evaluate "
                   "the slice once if it is used often.",
                   stride);
    else if (stride > 1 && share > 0 && share < slow_share)
        advice_add(all, "strided_access", site,
                   "A strided access: the array is read transposed, %.0f elements apart, and the "
                   "kernel reaches %.0f%% of the ceiling. Store it in the order in which it is "
                   "used.",
                   stride, 100 * share);
}

static void widening_advise(records *all, const json *kernel)
{
    const char *from = json_string(kernel, "widened_from");
    if (from[0] == '\0')
        return;
    bool floats = strncmp(from, "float", 5) == 0 || strncmp(from, "complex", 7) == 0;
    advice_add(all, "accidental_float64", json_string(kernel, "widened_site"),
               "float64 by accident? This operation promotes %.16s to double precision, which "
               "takes twice the memory of float32 and at least twice the time. %s If it is meant, "
               "say so with astype.",
               from,
               floats ? "Its other operand is float64 or a wide integer: make that float32."
                      : "Cast the integers to float32 first.");
}

static const char *cause_explain(const char *cause)
{
    if (strcmp(cause, "sizes") == 0)
        return "the shapes fall in different size classes. Pad the arrays to one size, or build "
               "every class beforehand with lazuli warm";
    if (strcmp(cause, "types") == 0)
        return "the element types change. Cast the inputs to one type";
    if (strcmp(cause, "evicted") == 0)
        return "the program is pushed out of memory and needed again. Raise "
               "lz_options.max_programs";
    return "the expression differs each time, as one does that grows in a loop. Carry such a value "
           "with lz_set, and pass what varies as a number or an array";
}

/* Of the site's file and line, without any place inside a text. */
static size_t caller_length(const char *site)
{
    const char *inner = strstr(site, ": line ");
    return inner ? (size_t)(inner - site) : strlen(site);
}

/* By lane, and then by the line that called. */
static int lines_compare(const json *a, const json *b)
{
    const char *a_site = json_string(a, "site"), *b_site = json_string(b, "site");
    size_t a_length = caller_length(a_site), b_length = caller_length(b_site);
    if (json_count(a, "lane") != json_count(b, "lane"))
        return json_count(a, "lane") < json_count(b, "lane") ? -1 : 1;
    if (a_length != b_length)
        return a_length < b_length ? -1 : 1;
    return strncmp(a_site, b_site, a_length);
}

/* Of places in the list of kernels, whose order those of one line keep. */
static int places_compare(const void *left, const void *right)
{
    json *const *a = *(json *const *const *)left, *const *b = *(json *const *const *)right;
    int order = lines_compare(*a, *b);
    return order != 0 ? order : (a > b) - (a < b);
}

/* For the kernels of the first line among these, whose number it returns. The last one that was
 * rebuilt speaks for them all. */
static size_t line_advise(records *all, json **const *places, size_t count)
{
    double rebuilds = 0, milliseconds = 0;
    const json *last = NULL;
    size_t taken = 0;
    for (; taken < count && lines_compare(*places[0], *places[taken]) == 0; taken++) {
        const json *kernel = *places[taken];
        last = json_count(kernel, "rebuilds") > 0 ? kernel : last;
        rebuilds += json_number(kernel, "rebuilds");
        milliseconds += json_number(kernel, "emit_ms") + json_number(kernel, "build_ms") +
                        json_number(kernel, "load_ms");
    }
    if (last && rebuilds >= MANY_REBUILDS)
        advice_add(all, "repeated_builds", json_string(last, "site"),
                   "Repeated builds: this line needed a new program %.0f more times, and %.0f ms "
                   "went into building and loading, because %s.",
                   rebuilds, milliseconds, cause_explain(json_string(last, "rebuild_cause")));
    return taken;
}

static void rebuilds_advise(records *all)
{
    size_t count = all->kernels->count;
    json ***places = calloc(count + 1, sizeof *places);
    all->owner.failed |= !places;
    if (!places)
        return;
    for (size_t i = 0; i < count; i++)
        places[i] = &all->kernels->items[i];
    qsort((void *)places, count, sizeof *places, places_compare);
    for (size_t i = 0; i < count;)
        i += line_advise(all, places + i, count - i);
    free((void *)places);
}

void advice_draw(records *all)
{
    static void (*const rules[])(records *, const json *) = {repeats_advise, strides_advise,
                                                             widening_advise};
    for (size_t i = 0; i < all->transfers->count; i++)
        reads_advise(all, all->transfers->items[i]);
    for (size_t rule = 0; rule < sizeof rules / sizeof rules[0]; rule++)
        for (size_t i = 0; i < all->kernels->count; i++)
            rules[rule](all, all->kernels->items[i]);
    rebuilds_advise(all);
}
