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
        if (strcmp(member_string(given, "kind"), kind) == 0 &&
            strcmp(member_string(given, "site"), site) == 0)
            return;
    }
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_t *advice = json_object();
    member_set_string(&all->failed, advice, "kind", kind);
    member_set_string(&all->failed, advice, "site", site);
    member_set_string(&all->failed, advice, "text", text);
    all->failed |= json_array_append_new(all->advice, advice) != 0;
}

/* How often `lazuli profile --repeat` ran the program: that loop is not the user's. */
static double record_rounds(const records *all, const json_t *record)
{
    return fmax(member_number(record_lane(all, record), "rounds"), 1);
}

static void reads_advise(records *all, const json_t *transfer)
{
    double count = member_number(transfer, "count"), launches = member_number(transfer, "launches");
    if (strcmp(member_string(transfer, "kind"), "read") != 0 ||
        strcmp(member_string(transfer, "operation"), "read_async") == 0 ||
        count < LOOP_READS * record_rounds(all, transfer) || launches >= LAUNCHES_PER_READ * count)
        return;
    advice_add(all, "read_in_loop", member_string(transfer, "site"),
               "A read inside a loop: %.40s waited for the device %.0f times, %.1f ms in all. Each "
               "read stops fusion and empties the queue. Keep the value in an array and read it "
               "once, or only every so many rounds.",
               member_string(transfer, "operation"), count, member_number(transfer, "wait_ms"));
}

static void repeats_advise(records *all, const json_t *kernel)
{
    double repeats = member_number(kernel, "repeats");
    if (repeats < record_rounds(all, kernel))
        return;
    advice_add(all, "computed_twice", member_string(kernel, "repeated_site"),
               "A value computed twice: this was worked out %.0f more time%s from the same inputs. "
               "Compute it once and hold it with lz_eval or lz_keep, or evaluate all that uses it "
               "in one lz_eval.",
               repeats, repeats == 1 ? "" : "s");
}

static void strides_advise(records *all, const json_t *kernel)
{
    double stride = member_number(kernel, "stride"), share = member_number(kernel, "ceiling_share");
    const char *site = member_string(kernel, "strided_site");
    if (stride > 1 && !member_count(kernel, "transposed"))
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

static void widening_advise(records *all, const json_t *kernel)
{
    const char *from = member_string(kernel, "widened_from");
    if (from[0] == '\0')
        return;
    bool floats = strncmp(from, "float", 5) == 0 || strncmp(from, "complex", 7) == 0;
    advice_add(all, "accidental_float64", member_string(kernel, "widened_site"),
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
static int lines_compare(const json_t *a, const json_t *b)
{
    const char *a_site = member_string(a, "site"), *b_site = member_string(b, "site");
    size_t a_length = caller_length(a_site), b_length = caller_length(b_site);
    if (member_count(a, "lane") != member_count(b, "lane"))
        return member_count(a, "lane") < member_count(b, "lane") ? -1 : 1;
    if (a_length != b_length)
        return a_length < b_length ? -1 : 1;
    return strncmp(a_site, b_site, a_length);
}

/* A kernel's place in the list, whose order those of one line keep. */
typedef struct place {
    const json_t *kernel;
    size_t index;
} place;

static int places_compare(const void *left, const void *right)
{
    const place *a = left, *b = right;
    int order = lines_compare(a->kernel, b->kernel);
    return order != 0 ? order : (a->index > b->index) - (a->index < b->index);
}

/* For the kernels of the first line among these, whose number it returns. The last one that was
 * rebuilt speaks for them all. */
static size_t line_advise(records *all, const place *places, size_t count)
{
    double rebuilds = 0, milliseconds = 0;
    const json_t *last = NULL;
    size_t taken = 0;
    for (; taken < count && lines_compare(places[0].kernel, places[taken].kernel) == 0; taken++) {
        const json_t *kernel = places[taken].kernel;
        last = member_count(kernel, "rebuilds") > 0 ? kernel : last;
        rebuilds += member_number(kernel, "rebuilds");
        milliseconds += member_number(kernel, "emit_ms") + member_number(kernel, "build_ms") +
                        member_number(kernel, "load_ms");
    }
    if (last && rebuilds >= MANY_REBUILDS)
        advice_add(all, "repeated_builds", member_string(last, "site"),
                   "Repeated builds: this line needed a new program %.0f more times, and %.0f ms "
                   "went into building and loading, because %s.",
                   rebuilds, milliseconds, cause_explain(member_string(last, "rebuild_cause")));
    return taken;
}

static void rebuilds_advise(records *all)
{
    size_t count = json_array_size(all->kernels);
    place *places = calloc(count + 1, sizeof *places);
    all->failed |= !places;
    if (!places)
        return;
    for (size_t i = 0; i < count; i++)
        places[i] = (place){json_array_get(all->kernels, i), i};
    qsort(places, count, sizeof *places, places_compare);
    for (size_t i = 0; i < count;)
        i += line_advise(all, places + i, count - i);
    free(places);
}

void advice_draw(records *all)
{
    static void (*const rules[])(records *, const json_t *) = {repeats_advise, strides_advise,
                                                               widening_advise};
    for (size_t i = 0; i < json_array_size(all->transfers); i++)
        reads_advise(all, json_array_get(all->transfers, i));
    for (size_t rule = 0; rule < sizeof rules / sizeof rules[0]; rule++)
        for (size_t i = 0; i < json_array_size(all->kernels); i++)
            rules[rule](all, json_array_get(all->kernels, i));
    rebuilds_advise(all);
}
