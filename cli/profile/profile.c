/* lazuli profile: gets records from a program, a command or files, and shows them. */
#include "cli/paths.h"
#include "cli/profile/run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char help[] =
    "Usage: lazuli profile PROGRAM [NAME=VALUE]... [OPTION]...\n"
    "       lazuli profile [OPTION]... -- COMMAND [ARGUMENT]...\n"
    "       lazuli profile SAVED... [OPTION]...\n"
    "\n"
    "Shows where the time went: each kernel's expression, lines, speed, share of the\n"
    "device's ceiling and limit, the transfers and builds, and the three changes that\n"
    "would save most.\n"
    "\n"
    "PROGRAM and its inputs are as for lazuli run; it is warmed up first. COMMAND is\n"
    "any program that uses Lazuli, unchanged. SAVED is a file or folder that --json\n"
    "or LAZULI_PROFILE wrote; several merge, with a lane for each context.\n"
    "\n"
    "Options:\n"
    "  --json FILE             write the records\n"
    "  --trace FILE            write the timeline as trace events, for Perfetto\n"
    "  --html FILE             write one page: timeline, roofline, table and sources\n"
    "  --ceiling GBPS,GFLOPS   take these rates, or with 'none' no rates, in place of\n"
    "                          measuring the device\n"
    "  --sources FOLDER        look for source files there too\n"
    "  --device DEVICE         gpu, cpu, an index, or part of a name\n"
    "  --repeat N              record N runs of PROGRAM (default: 1)\n"
    "PROGRAM also takes the other options of lazuli run. A FILE of - is standard\n"
    "output, in place of the table.\n"
    "\n"
    "Exit status: 0, 1 for a failure, COMMAND's included, 2 for wrong usage or a\n"
    "wrong program.\n"
    "\n"
    "Examples:\n"
    "  lazuli profile 'exp(x - max(x))' 'x=float32[4000000]'\n"
    "  lazuli profile --html solver.html -- ./solver 512\n";

enum {
    VIEW_COUNT = 3
};

typedef struct wishes {
    const char *views[VIEW_COUNT]; /* paths */
    const char *ceiling_text, *repeat_text, *sources;
    ceiling rates;
    long rounds;
    request asked;
    word_list command, saved;
} wishes;

/* ---- The command line ---- */

static outcome numbers_parse(wishes *w)
{
    char *end = NULL;
    w->rounds = w->repeat_text ? strtol(w->repeat_text, &end, 10) : 1;
    if (end && (*end != '\0' || w->rounds < 1 || w->rounds > 1000000000))
        return report_misuse("--repeat is a count from 1 to 1000000000, not '%s'", w->repeat_text);
    if (!w->ceiling_text || strcmp(w->ceiling_text, "none") == 0)
        return DONE;
    w->rates.gb_per_s = strtod(w->ceiling_text, &end);
    w->rates.gflop_per_s = *end == ',' ? strtod(end + 1, &end) : 0;
    if (*end != '\0' || !(w->rates.gb_per_s > 0 && w->rates.gflop_per_s > 0) ||
        !isfinite(w->rates.gb_per_s + w->rates.gflop_per_s))
        return report_misuse("--ceiling is GB/s and GFLOP/s, as in 900,15000, or none; not '%s'",
                             w->ceiling_text);
    return DONE;
}

/* A word that is both a file's name and a program, such as x, is a program if it has inputs. */
static bool words_are_saved(const word_list *given)
{
    struct stat found;
    const char *first = given->words[0];
    if (word_has_extension(first, ".json"))
        return true;
    for (size_t i = 1; i < given->count; i++)
        if (strchr(given->words[i], '='))
            return false;
    return !word_has_extension(first, ".lz") && stat(first, &found) == 0;
}

static outcome wishes_parse(wishes *w, int count, char **arguments)
{
    const flag own[] = {{"", .list = &w->saved},
                        {"--", .list = &w->command},
                        {"--json", .value = &w->views[0]},
                        {"--trace", .value = &w->views[1]},
                        {"--html", .value = &w->views[2]},
                        {"--ceiling", .value = &w->ceiling_text},
                        {"--repeat", .value = &w->repeat_text},
                        {"--sources", .value = &w->sources},
                        {0}};
    const request *asked = &w->asked;
    outcome result = request_parse(&w->asked, own, count, arguments);
    if (result != DONE)
        return result;
    if ((w->saved.count > 0) == (w->command.count > 0))
        return report_misuse("give a PROGRAM, saved profiles, or a COMMAND after --; see --help");
    if (w->saved.count > 0 && !words_are_saved(&w->saved)) {
        /* Again without the two lists, so that the words are a program and its inputs. */
        request_free(&w->asked);
        result = request_parse(&w->asked, own + 2, count, arguments);
    } else if (asked->output_count > 0 || asked->stats_path || w->repeat_text ||
               asked->define_count > 0 || asked->options.math != LZ_MATH_DEFAULT) {
        return report_misuse("-o, --stats, --define, --math and --repeat need a PROGRAM");
    }
    return result == DONE ? numbers_parse(w) : result;
}

/* ---- The work ---- */

/* A wrong path is found now, not after the work is done. The views come first in the set. */
static outcome paths_add(const wishes *w, file_set *files, size_t *view_count)
{
    static const output_format formats[VIEW_COUNT] = {FORMAT_JSON, FORMAT_JSON, FORMAT_HTML};
    outcome result = DONE;
    for (int i = 0; result == DONE && i < VIEW_COUNT; i++)
        result = w->views[i] ? files_add(files, w->views[i], formats[i]) : DONE;
    *view_count = files->count;
    for (size_t i = 0; result == DONE && i < w->asked.output_count; i++)
        result = files_add(files, w->asked.outputs[i].value, FORMAT_ARRAY);
    return result == DONE && w->asked.stats_path
               ? files_add(files, w->asked.stats_path, FORMAT_JSON)
               : result;
}

static outcome saved_add(records *all, const char **paths)
{
    for (; *paths; paths++) {
        size_t lanes = json_array_size(all->lanes);
        if (records_add_path(all, *paths) != DONE)
            return FAILED;
        if (json_array_size(all->lanes) == lanes)
            return report_failure("%s holds no profile", *paths);
    }
    return DONE;
}

static outcome records_show(records *all, const wishes *w, file_set *files)
{
    static file_writer *const writers[VIEW_COUNT] = {records_write, trace_write, page_write};
    lanes_prune(all);
    lines_annotate(all, w->sources);
    ceilings_find(all, w->ceiling_text ? &w->rates : NULL);
    kernels_judge(all);
    advice_draw(all);
    outcome result = all->failed ? report_no_memory() : DONE;
    bool table = true;
    for (size_t i = 0, index = 0; result == DONE && i < VIEW_COUNT; i++)
        result = w->views[i] ? files_write(files, index++, writers[i], all) : DONE;
    for (size_t i = 0; i < files->count; i++)
        table &= files->files[i].standard != stdout;
    if (result == DONE)
        result = files_commit(files);
    return result == DONE && table ? table_print(stdout, all) : result;
}

static outcome profile_perform(int count, char **arguments)
{
    wishes w = {0};
    records all = {0};
    file_set files = {0};
    size_t view_count = 0;
    bool succeeded = true;
    outcome result = wishes_parse(&w, count, arguments);
    if (result == DONE)
        result = paths_add(&w, &files, &view_count);
    if (result == DONE)
        result = records_start(&all);
    if (result == DONE && w.asked.program)
        result = program_profile(&all, &w.asked, w.rounds, &files, view_count);
    else if (result == DONE && w.command.count > 0)
        result =
            command_profile(&all, (char **)w.command.words, w.asked.options.device, &succeeded);
    else if (result == DONE)
        result = saved_add(&all, w.saved.words);
    if (result == DONE)
        result = records_show(&all, &w, &files);
    files_free(&files);
    records_free(&all);
    request_free(&w.asked);
    free((void *)w.saved.words);
    free((void *)w.command.words);
    return result == DONE && !succeeded ? FAILED : result;
}

const command profile_command = {"profile", "show where the time went, and which lines caused it",
                                 help, profile_perform};
