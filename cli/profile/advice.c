/* Advice, where the records support it. docs/profiling.md gives each rule. */
#include "cli/profile/gains.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

enum {
    LOOP_ROUNDS = 8,       /* reads or evaluations by one call, to count as a loop */
    LAUNCHES_PER_READ = 8, /* with this many between two reads, the device has work to go on with */
    MANY_REBUILDS = 3,
    NOTABLE_PERCENT = 5 /* of a kernel's work */
};

/* A transposed read goes through tiles, and is only worth a word if that did not make up for it. */
static const double slow_share = 0.6;

/* What is no mistake in itself, such as ordinary memory or a loop on the host, must cost this share
 * of the time that it is part of, and this much in all. */
static const double worthy_share = 0.2, worthy_milliseconds = 1;

/* Where a piece of advice applies: a record of its lane, and a line, a loop or a transfer. */
typedef struct subject {
    const json_t *record, *line;
    const char *site;
} subject;

static subject transfer_subject(const json_t *transfer)
{
    return (subject){transfer, transfer, member_string(transfer, "site")};
}

/* The line of the kernel that its member of this name points at. */
static subject kernel_subject(const json_t *kernel, const char *name)
{
    subject found = {kernel, NULL, member_string(kernel, name)};
    EACH_ITEM(line, json_object_get(kernel, "lines"))
    {
        found.line = strcmp(member_string(line, "site"), found.site) == 0 ? line : found.line;
    }
    return found;
}

__attribute__((format(printf, 5, 6))) static void
advice_add(records *all, const char *kind, subject about, gain saved, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    bool *failed = &all->failed;
    json_t *advice = json_object();
    member_set_string(failed, advice, "kind", kind);
    member_set_string(failed, advice, "site", about.site);
    member_set_number(failed, advice, "lane", member_number(about.record, "lane"));
    if (saved.basis) {
        member_set_number(failed, advice, "gain_ms",
                          round(1e6 * fmax(saved.milliseconds, 0)) / 1e6);
        member_set_string(failed, advice, "basis", saved.basis);
    }
    member_set_string(failed, advice, "text", text);
    const char *quote = member_string(about.line, "text");
    if (*quote)
        member_set_string(failed, advice, "quote", quote + strspn(quote, " \t"));
    *failed |= json_array_append_new(all->advice, advice) != 0;
}

static bool gain_is_worthy(gain saved, double spent)
{
    return saved.milliseconds >= fmax(worthy_share * spent, worthy_milliseconds);
}

/* How often `lazuli profile --repeat` ran the program: that loop is not the user's. */
static double record_rounds(const records *all, const json_t *record)
{
    return fmax(member_number(record_lane(all, record), "rounds"), 1);
}

/* ---- Transfers ---- */

static void reads_advise(records *all, const json_t *transfer)
{
    const char *operation = member_string(transfer, "operation");
    double count = member_number(transfer, "count"), launches = member_number(transfer, "launches");
    /* The earliest profiles do not count stalls. */
    double stalls = json_object_get(transfer, "stalls")    ? member_number(transfer, "stalls")
                    : strcmp(operation, "read_async") != 0 ? count
                                                           : 0;
    if (strcmp(member_string(transfer, "kind"), "read") != 0 ||
        stalls < LOOP_ROUNDS * record_rounds(all, transfer) ||
        launches >= LAUNCHES_PER_READ * count)
        return;
    advice_add(all, "read_in_loop", transfer_subject(transfer), gain_of_reading_once(transfer),
               "A read inside a loop: %.40s waited for the device %.0f times, %.1f ms in all. Each "
               "read stops fusion and empties the queue. Keep the value in an array and read it "
               "once, or only every so many rounds.",
               operation, count, member_number(transfer, "wait_ms"));
}

/* Other calls, such as those on files, use memory that is not the caller's. */
static bool operation_takes_memory(const char *operation)
{
    static const char *const names[] = {"from_host", "write",      "wrap",
                                        "read",      "read_async", "eval_into"};
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
        if (strcmp(operation, names[i]) == 0)
            return true;
    return false;
}

static void pinning_advise(records *all, const json_t *transfer)
{
    const char *operation = member_string(transfer, "operation");
    double count = member_number(transfer, "unpinned_count"),
           spent = member_number(transfer, "unpinned_ms");
    gain saved = gain_of_pinning(all, transfer);
    bool is_the_commands = json_object_get(record_lane(all, transfer), "rounds");
    if (count < 2 || is_the_commands || !operation_takes_memory(operation) ||
        !gain_is_worthy(saved, spent))
        return;
    advice_add(
        all, "unpinned_transfer", transfer_subject(transfer), saved,
        "A transfer %s unpinned memory: %s ran %.0f times at %.1f GB/s, where pinned memory "
        "reaches %.1f. Take one block from lz_pinned_alloc, and use it each time.",
        strcmp(member_string(transfer, "kind"), "read") == 0 ? "to" : "from", operation, count,
        1e-6 * member_number(transfer, "unpinned_bytes") / spent,
        member_number(json_object_get(record_lane(all, transfer), "ceiling"), "pinned_gb_per_s"));
}

/* ---- Kernels ---- */

static void repeats_advise(records *all, const json_t *kernel)
{
    double repeats = member_number(kernel, "repeats");
    const json_t *percent = json_object_get(kernel, "repeated_percent");
    if (repeats < record_rounds(all, kernel) ||
        (percent && json_real_value(percent) < NOTABLE_PERCENT))
        return;
    advice_add(all, "computed_twice", kernel_subject(kernel, "repeated_site"),
               gain_of_computing_once(kernel),
               "A value computed twice: this was worked out %.0f more time%s from the same inputs. "
               "Compute it once and hold it with lz_eval or lz_keep, or evaluate all that uses it "
               "in one lz_eval.",
               repeats, repeats == 1 ? "" : "s");
}

static void strides_advise(records *all, const json_t *kernel, double kernels_ms)
{
    double stride = member_number(kernel, "stride"), share = member_number(kernel, "ceiling_share");
    subject about = kernel_subject(kernel, "strided_site");
    gain saved = gain_of_dense_access(all, kernel);
    /* Tiles make up for much of a transposed read, and one pass that picks a slice out may be the
     * very remedy. */
    bool transposed = member_count(kernel, "transposed");
    bool excused = transposed || member_number(kernel, "launches") <= record_rounds(all, kernel);
    if (stride <= 1 || (excused && saved.basis && saved.milliseconds < worthy_share * kernels_ms))
        return;
    if (!transposed)
        advice_add(all, "strided_access", about, saved,
                   "A strided access: the kernel takes one element in every %.0f, and memory is "
                   "moved in whole cache lines. Store the array with this axis last, or evaluate "
                   "the slice once if it is used often.",
                   stride);
    else if (share > 0 && share < slow_share)
        advice_add(all, "strided_access", about, saved,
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
    advice_add(all, "accidental_float64", kernel_subject(kernel, "widened_site"),
               gain_of_float32(all, kernel),
               "float64 by accident? This operation promotes %.16s to double precision, which "
               "takes twice the memory of float32 and at least twice the time. %s If it is meant, "
               "say so with astype.",
               from,
               floats ? "Its other operand is float64 or a wide integer: make that float32."
                      : "Cast the integers to float32 first.");
}

/* ---- Lines with several kernels ---- */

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

/* The last kernel that was rebuilt speaks for them all. */
static void rebuilds_advise(records *all, const json_t *kernels)
{
    gain saved = {0};
    const json_t *last = NULL;
    EACH_ITEM(kernel, kernels)
    {
        if (member_count(kernel, "rebuilds") == 0)
            continue;
        gain own = gain_of_one_program(kernel);
        saved = (gain){saved.milliseconds + own.milliseconds, own.basis};
        last = kernel;
    }
    double rebuilds = records_total(kernels, "rebuilds");
    if (last && rebuilds >= MANY_REBUILDS)
        advice_add(all, "repeated_builds", kernel_subject(last, "site"), saved,
                   "Repeated builds: this line needed a new program %.0f more times, because %s.",
                   rebuilds, cause_explain(member_string(last, "rebuild_cause")));
}

static void loop_advise(records *all, const json_t *kernels)
{
    double rounds = 0, host = 0, idle = 0;
    EACH_ITEM(kernel, kernels)
    {
        const json_t *loop = json_object_get(kernel, "loop");
        rounds += member_number(loop, "rounds");
        host += member_number(loop, "host_ms");
        idle += member_number(loop, "idle_ms");
    }
    const json_t *first = json_array_get(kernels, 0), *loop = json_object_get(first, "loop");
    subject about = {first, loop, member_string(loop, "site")};
    gain saved = gain_of_graph_loop(host, idle);
    if (rounds < LOOP_ROUNDS * record_rounds(all, first) ||
        !gain_is_worthy(saved, saved.milliseconds + records_total(kernels, "device_ms")))
        return;
    bool in_text = json_object_get(loop, "excerpt");
    advice_add(
        all, "host_loop", about, saved,
        "A loop that could be a graph loop: this went on from its own result %.0f times, and "
        "the host made the same graph for each. %s",
        rounds,
        in_text ? "Choose with where in place of an if on the counter or the state, and read "
                  "no number from an array."
                : "Unless a round must print or decide in C, write it once with lz_for or "
                  "lz_while.");
}

/* A member of the groups for this lane and line, which is made if it is missing. The column in a
 * text without a file does not count, since a caller that writes the text moves it. */
static json_t *group_find(records *all, json_t *groups, const json_t *record, const char *site)
{
    const char *column = strstr(site, ", column ");
    json_t *key = json_sprintf("%.0f %.*s", member_number(record, "lane"),
                               (int)(column ? (size_t)(column - site) : strlen(site)), site);
    json_t *group = key ? json_object_get(groups, json_string_value(key)) : NULL;
    if (!group)
        group = member_set(&all->failed, key ? groups : NULL, json_string_value(key), json_array());
    json_decref(key);
    return group;
}

/* Applies the rule to the kernels of each line: of their loops if `by_loop`. */
static void groups_advise(records *all, bool by_loop, void (*rule)(records *, const json_t *))
{
    json_t *groups = json_object();
    EACH_ITEM(kernel, all->kernels)
    {
        const json_t *holder = by_loop ? json_object_get(kernel, "loop") : kernel;
        if (holder)
            all->failed |=
                json_array_append(group_find(all, groups, kernel, member_string(holder, "site")),
                                  kernel) != 0;
    }
    for (void *at = json_object_iter(groups); at && !all->failed;
         at = json_object_iter_next(groups, at))
        rule(all, json_object_iter_value(at));
    json_decref(groups);
}

void advice_draw(records *all)
{
    double kernels_ms = records_total(all->kernels, "device_ms");
    EACH_ITEM(transfer, all->transfers)
    {
        reads_advise(all, transfer);
        pinning_advise(all, transfer);
    }
    EACH_ITEM(kernel, all->kernels)
    {
        repeats_advise(all, kernel);
        strides_advise(all, kernel, kernels_ms);
        widening_advise(all, kernel);
    }
    groups_advise(all, false, rebuilds_advise);
    groups_advise(all, true, loop_advise);
    advice_rank(all);
}
