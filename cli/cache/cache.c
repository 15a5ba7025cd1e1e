/* lazuli cache: what the disk cache and bundles hold, and the cache's upkeep. */
#include "cli/cache/entries.h"
#include "cli/request.h"
#include "cli/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: lazuli cache ACTION [ARGUMENT]... [OPTION]...\n"
    "\n"
    "Shows and maintains the cache of built kernels. Every action is safe while\n"
    "programs use the cache, and deletes no file but Lazuli's own.\n"
    "\n"
    "Actions:\n"
    "  list [BUNDLE]      list the entries, the most recently used first\n"
    "  show KEY [BUNDLE]  show one, with its source; the start of a key will do\n"
    "  stats [BUNDLE]     count them, and give their size\n"
    "  verify [BUNDLE]    check them, and name any that are damaged\n"
    "  prune              delete damaged entries, and the least recently used down\n"
    "                     to the size limit\n"
    "  clear              delete every entry\n"
    "  import BUNDLE...   copy bundles into the cache, building from their stored\n"
    "                     source what they lack for this driver\n"
    "Given a bundle, the first four look at it in place of the cache.\n"
    "\n"
    "Options:\n"
    "  --json           for list, show and stats: write JSON\n"
    "  --max SIZE       for prune: the size to keep, such as 200M\n"
    "  --device DEVICE  for import: gpu, cpu, an index, or part of a name\n"
    "\n"
    "Environment: LAZULI_CACHE_DIR, LAZULI_CACHE_MAX (default: 1G), LAZULI_DEVICE.\n"
    "Exit status: 0, 1 for a failure or damage that verify found, 2 for wrong usage.\n"
    "\n"
    "Examples:\n"
    "  lazuli cache prune --max 200M\n"
    "  lazuli cache import app.lzb\n";

typedef struct order {
    word_list words; /* after the action */
    const char *max;
    bool json;
    lz_context *context;
} order;

static const char *plural(size_t count, const char *one, const char *many)
{
    return count == 1 ? one : many;
}

/* ---- Looking ---- */

/* Keeps a version of the kernels, and stops at this one. */
static bool version_note(const lz_cache_entry *entry, void *data)
{
    const char **version = data;
    if (!entry->is_blob)
        *version = entry->version;
    return !*version || strcmp(*version, lz_version()) != 0;
}

static lz_bundle *bundle_open(const char *path)
{
    lz_bundle *bundle = lz_bundle_load_at(NULL, path);
    const char *version = NULL;
    if (bundle && lz_bundle_visit_at(NULL, bundle, version_note, (void *)&version) == LZ_OK &&
        version && strcmp(version, lz_version()) != 0)
        report(
            "warning: %s was warmed by Lazuli %s, and this is %s, whose kernels may differ; warm "
            "it again",
            path, version, lz_version());
    return bundle;
}

/* Visits the bundle that this word names, or the cache if there are not so many words. */
static outcome entries_visit(const order *asked, size_t word, lz_cache_visitor *visitor, void *data)
{
    if (word >= asked->words.count)
        return status_report(lz_cache_visit_at(NULL, asked->context, visitor, data));
    lz_bundle *bundle = bundle_open(asked->words.words[word]);
    outcome result =
        status_report(bundle ? lz_bundle_visit_at(NULL, bundle, visitor, data) : lz_last_status());
    lz_bundle_free(bundle);
    return result;
}

static outcome list_perform(const order *asked)
{
    tally counts = {.json = asked->json};
    outcome result = entries_visit(asked, 0, entry_list, &counts);
    if (result == DONE)
        list_finish(&counts);
    return result;
}

typedef struct lookup {
    const order *asked;
    size_t matches;
    bool prints;
} lookup;

static bool entry_match(const lz_cache_entry *entry, void *data)
{
    lookup *wanted = data;
    const char *start = wanted->asked->words.words[0];
    if (strncmp(entry->key, start, strlen(start)) != 0)
        return true;
    wanted->matches++;
    if (wanted->prints)
        entry_print(entry, wanted->asked->json);
    return !wanted->prints;
}

static outcome show_perform(const order *asked)
{
    lookup wanted = {.asked = asked};
    outcome result = entries_visit(asked, 1, entry_match, &wanted);
    if (result != DONE)
        return result;
    if (wanted.matches == 0)
        return report_failure("no key starts with '%s'; see 'lazuli cache list'",
                              asked->words.words[0]);
    if (wanted.matches > 1)
        return report_failure("%zu keys start with '%s'", wanted.matches, asked->words.words[0]);
    wanted.prints = true;
    return entries_visit(asked, 1, entry_match, &wanted);
}

static outcome stats_perform(const order *asked)
{
    tally counts = {.json = asked->json};
    outcome result = entries_visit(asked, 0, entry_count, &counts);
    if (result == DONE && asked->words.count > 0)
        tally_print(&counts, asked->words.words[0], 0);
    else if (result == DONE)
        tally_print(&counts, lz_cache_dir(asked->context), lz_cache_max(asked->context));
    return result;
}

static outcome verify_perform(const order *asked)
{
    tally counts = {0};
    outcome result = entries_visit(asked, 0, entry_verify, &counts);
    if (result != DONE)
        return result;
    printf("%zu %s checked, %zu damaged\n", counts.entries,
           plural(counts.entries, "entry", "entries"), counts.damaged);
    if (counts.damaged == 0 || output_flush() != DONE)
        return counts.damaged == 0 ? DONE : FAILED;
    return report_failure("a damaged entry is never loaded; 'lazuli cache prune' deletes it");
}

/* ---- Deleting ---- */

typedef struct sweep {
    lz_context *context;
    tally counts;
    lz_status status;
} sweep;

static bool entry_sweep(const lz_cache_entry *entry, void *data)
{
    sweep *before = data;
    if (*entry->damage)
        before->status = lz_cache_remove_at(NULL, before->context, entry->key);
    return entry_count(entry, &before->counts) && before->status == LZ_OK;
}

static outcome cache_shrink(const order *asked, uint64_t bytes)
{
    sweep before = {.context = asked->context};
    tally after = {0};
    if (lz_cache_visit_at(NULL, asked->context, entry_sweep, &before) != LZ_OK ||
        before.status != LZ_OK || lz_cache_prune_at(NULL, asked->context, bytes) != LZ_OK ||
        lz_cache_visit_at(NULL, asked->context, entry_count, &after) != LZ_OK)
        return report_last_error();
    /* Other processes may have added some meanwhile. */
    size_t gone = before.counts.entries > after.entries ? before.counts.entries - after.entries : 0;
    printf("deleted %zu %s; %zu left, %s\n", gone, plural(gone, "entry", "entries"), after.entries,
           bytes_spell(after.bytes).text);
    return DONE;
}

static outcome prune_perform(const order *asked)
{
    return cache_shrink(asked, lz_cache_max(asked->context));
}

static outcome clear_perform(const order *asked)
{
    return cache_shrink(asked, 0);
}

/* ---- Importing ---- */

static outcome bundle_import(lz_context *context, const lz_bundle *bundle, const char *path)
{
    size_t count = lz_bundle_count(bundle), suiting = 0;
    for (size_t i = 0; i < count; i++)
        suiting += lz_bundle_suits(bundle, context, i);
    if (count > 0 && suiting == 0)
        return report_failure("%s has only kernels for other kinds of device than %s; use 'lazuli "
                              "warm' on this one",
                              path, lz_device_name(context));
    uint64_t builds = lz_counter_value(context, LZ_SOURCE_BUILDS);
    if (lz_cache_import_at(NULL, context, bundle) != LZ_OK)
        return report_last_error();
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        kept += lz_bundle_suits(bundle, context, i) && lz_bundle_is_cached(bundle, context, i);
    if (kept < suiting)
        return report_failure("the cache kept only %zu of the %zu kernels of %s; raise "
                              "LAZULI_CACHE_MAX",
                              kept, suiting, path);
    printf("%s: imported %zu %s, %zu built from source", path, suiting,
           plural(suiting, "kernel", "kernels"),
           (size_t)(lz_counter_value(context, LZ_SOURCE_BUILDS) - builds));
    if (suiting < count)
        printf("; left out %zu for other kinds of device", count - suiting);
    putchar('\n');
    return DONE;
}

static outcome import_perform(const order *asked)
{
    outcome result = DONE;
    for (size_t i = 0; i < asked->words.count && result == DONE; i++) {
        lz_bundle *bundle = bundle_open(asked->words.words[i]);
        result = bundle ? bundle_import(asked->context, bundle, asked->words.words[i])
                        : report_last_error();
        lz_bundle_free(bundle);
    }
    return result;
}

/* ---- The command ---- */

typedef struct action {
    const char *name;
    outcome (*perform)(const order *asked);
    const char *flag;   /* the one that it takes, or "" */
    const char *needed; /* the word that it cannot do without, or NULL */
    size_t most_words;
} action;

static const action actions[] = {
    {"list", list_perform, "--json", NULL, 1},
    {"show", show_perform, "--json", "a key", 2},
    {"stats", stats_perform, "--json", NULL, 1},
    {"verify", verify_perform, "", NULL, 1},
    {"prune", prune_perform, "--max", NULL, 0},
    {"clear", clear_perform, "", NULL, 0},
    {"import", import_perform, "--device", "a bundle", SIZE_MAX},
};

static outcome order_check(const order *asked, const request *common, const action *chosen)
{
    const char *given[] = {asked->json ? "--json" : NULL,
                           asked->max ? "--max" : NULL,
                           common->options.device ? "--device" : NULL,
                           common->options.math != LZ_MATH_DEFAULT ? "--math" : NULL,
                           common->define_count > 0 ? "--define" : NULL,
                           common->stats_path ? "--stats" : NULL,
                           common->output_count > 0 ? "--output" : NULL};
    for (size_t i = 0; i < sizeof given / sizeof given[0]; i++)
        if (given[i] && strcmp(given[i], chosen->flag) != 0)
            return report_misuse("cache %s has no option %s; see --help", chosen->name, given[i]);
    if (chosen->needed && asked->words.count == 0)
        return report_misuse("cache %s needs %s; see --help", chosen->name, chosen->needed);
    if (asked->words.count > chosen->most_words)
        return report_misuse("cache %s does not take '%s'; see --help", chosen->name,
                             asked->words.words[chosen->most_words]);
    return DONE;
}

static outcome order_open(order *asked, lz_options options, const action *chosen)
{
    environment_clear_deployment();
    unsetenv("LAZULI_NO_DISK_CACHE");
    /* The library reads the size, so that it is spelt the same way in both places. */
    if (asked->max && setenv("LAZULI_CACHE_MAX", asked->max, 1) != 0)
        return report_no_memory();
    if (chosen->perform != import_perform)
        options.device = "none";
    options.log = NULL; /* what would be a warning elsewhere is this command's result */
    asked->context = lz_open(&options);
    if (!asked->context && asked->max && strstr(lz_last_error(), "LAZULI_CACHE_MAX"))
        return report_misuse("--max is a size above zero, such as 200M, not '%s'", asked->max);
    return asked->context ? DONE : report_last_error();
}

/* Takes the action off the words. */
static outcome action_take(word_list *words, const action **chosen)
{
    for (size_t i = 0; words->count > 0 && i < sizeof actions / sizeof actions[0]; i++) {
        if (strcmp(words->words[0], actions[i].name) == 0) {
            *chosen = &actions[i];
            memmove((void *)words->words, (const void *)(words->words + 1),
                    words->count-- * sizeof *words->words);
            return DONE;
        }
    }
    return report_misuse("cache needs an action: list, show, stats, verify, prune, clear or "
                         "import; see 'lazuli cache --help'");
}

static outcome cache_perform(int count, char **arguments)
{
    const action *chosen = NULL;
    order asked = {0};
    const flag own_flags[] = {{.name = "", .list = &asked.words},
                              {.name = "--max", .value = &asked.max},
                              {.name = "--json", .given = &asked.json},
                              {0}};
    request common;
    outcome result = request_parse(&common, own_flags, count, arguments);
    if (result == DONE)
        result = action_take(&asked.words, &chosen);
    if (result == DONE)
        result = order_check(&asked, &common, chosen);
    if (result == DONE)
        result = order_open(&asked, common.options, chosen);
    if (result == DONE)
        result = chosen->perform(&asked);
    lz_close(asked.context);
    request_free(&common);
    free((void *)asked.words.words);
    return result == DONE ? output_flush() : result;
}

const command cache_command = {"cache", "list, verify, prune and fill the cache of built kernels",
                               help, cache_perform};
