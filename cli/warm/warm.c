/* lazuli warm: builds every kernel that some programs could need. */
#include "cli/files.h"
#include "cli/graph.h"
#include "cli/units.h"
#include "cli/warm/sources.h"
#include "cli/warm/tune.h"
#include "cli/warm/workers.h"
#include "support/environment.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "Usage: lazuli warm INPUT... [--bundle FILE] [OPTION]... [-- COMPILER-FLAG...]\n"
    "\n"
    "Builds every kernel that the inputs could need into the cache, so that running\n"
    "them compiles nothing. A named extent stands for any size, as does a recorded\n"
    "one that differs between two runs.\n"
    "\n"
    "An INPUT is one of:\n"
    "  model.lz  a program whose inputs are declared, as in x: float32[n, 768]\n"
    "  app.lz    a recording, made by LAZULI_RECORD=app.lz ./app\n"
    "  main.c    a C source, for the programs that it gives to lz_expr and lz_parse\n"
    "  TEXT      a program itself\n"
    "\n"
    "Options:\n"
    "  --bundle FILE        also put the kernels in a file for LAZULI_BUNDLES; what\n"
    "                       it holds for other devices stays\n"
    "  --size NAME=LOW..HIGH  warm a named extent for these sizes alone, or NAME=N\n"
    "  --size 20=LOW..HIGH  vary the recorded extent 20, and those that follow from it\n"
    "  --exact              do not vary the extents that differ between runs\n"
    "  --general            build fewer kernels, which stand in for faster variants\n"
    "  --tune               time other schedules that give the same bits, and put the\n"
    "                       winners in the bundle; each extent needs one size\n"
    "  --tune-seconds N     stop that search after so long (default: 60)\n"
    "  --interpreter        build the interpreter, even with no INPUT or with\n"
    "                       LAZULI_TIER=compiled; otherwise it comes unasked\n"
    "  --dry-run            count the kernels, and build none\n"
    "  -j, --jobs N         worker processes (default: one for each core, up to 16)\n"
    "  -q, --quiet          show no progress and no summary\n"
    "  -p FOLDER            where compile_commands.json is (default: the nearest)\n"
    "  --device DEVICE      gpu, cpu, an index, or part of a name\n"
    "  --math MODE          default, strict or fast; a recording states its own\n"
    "  --define FILE.cl     functions in OpenCL C for the programs to call\n"
    "  --stats FILE         write the counts of kernels and builds as JSON\n"
    "\n"
    "Environment: LAZULI_DEVICE, LAZULI_CACHE_DIR, LAZULI_CACHE_MAX, LAZULI_TIER.\n"
    "Exit status: 0, 1 for a failure, 2 for wrong usage or a wrong program.\n"
    "\n"
    "Examples:\n"
    "  lazuli warm 'x: float32[n, 768]; x / sum(x, axis=1, keepdims=True)'\n"
    "  lazuli warm app.lz src/*.c --bundle app.lzb\n"
    "  lazuli warm app.lz --size 20=1..40000\n"
    "  lazuli warm app.lz --bundle app.lzb --tune\n";

enum {
    USUAL_JOBS = 16, /* each holds a compiler, and on a GPU a context */
    MOST_JOBS = 256,
    USUAL_TUNE_SECONDS = 60,
    MOST_TUNE_SECONDS = 1000000,
    GPU_KERNELS_PER_JOB =
        16 /* contexts open one at a time there, each as slowly as several builds */
};

typedef struct warming {
    request asked;
    sources found;
    word_list size_flags;
    const char *bundle_path, *jobs, *tune_time;
    bool dry_run, quiet, tune, exact, general;
    int64_t tune_seconds;
    lz_size_range *ranges; /* the names are owned */
    lz_sizes sizes;
    build_order order;
    lz_bundle *interpreter;
    size_t graphs, left_out;
} warming;

/* ---- Flags ---- */

/* Returns what follows the number, or NULL if there is none. */
static const char *integer_read(const char *text, int64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoimax(text, &end, 10);
    return end == text || errno != 0 ? NULL : end;
}

static outcome range_parse(lz_size_range *range, const char *text)
{
    size_t length = strcspn(text, "=");
    const char *rest = text[length] ? integer_read(text + length + 1, &range->least) : NULL;
    range->most = range->least;
    if (rest && strncmp(rest, "..", 2) == 0)
        rest = integer_read(rest + 2, &range->most);
    if (length == 0 || !rest || *rest || range->most < range->least)
        return report_misuse("--size takes NAME=LOW..HIGH or NAME=N, not '%s'", text);
    range->name = strndup(text, length);
    return range->name ? DONE : report_no_memory();
}

static outcome tune_flags_check(warming *w)
{
    w->tune_seconds = USUAL_TUNE_SECONDS;
    const char *rest = w->tune_time ? integer_read(w->tune_time, &w->tune_seconds) : "";
    if (!rest || *rest || w->tune_seconds < 1 || w->tune_seconds > MOST_TUNE_SECONDS)
        return report_misuse("--tune-seconds takes 1 to %d, not '%s'", MOST_TUNE_SECONDS,
                             w->tune_time);
    if (w->tune_time && !w->tune)
        return report_misuse("--tune-seconds needs --tune");
    if (w->tune && w->general)
        return report_misuse("--tune looks for faster variants, which --general leaves out");
    if (w->tune && !w->bundle_path)
        return report_misuse("--tune needs --bundle, which is where the winners go");
    return DONE;
}

static outcome flags_parse(warming *w, int count, char **arguments)
{
    const flag flags[] = {SOURCES_FLAGS(&w->found),
                          {"--bundle", .value = &w->bundle_path},
                          {"--size", .list = &w->size_flags},
                          {"--exact", .given = &w->exact},
                          {"--interpreter", .given = &w->found.may_be_empty},
                          {"--general", .given = &w->general},
                          {"--tune", .given = &w->tune},
                          {"--tune-seconds", .value = &w->tune_time},
                          {"--dry-run", .given = &w->dry_run},
                          {"-j", .value = &w->jobs},
                          {"--jobs", .value = &w->jobs},
                          {"-q", .given = &w->quiet},
                          {"--quiet", .given = &w->quiet},
                          {0}};
    outcome result = request_parse(&w->asked, flags, count, arguments);
    if (result == DONE)
        result = tune_flags_check(w);
    int64_t jobs = sysconf(_SC_NPROCESSORS_ONLN);
    jobs = jobs < 1 ? 1 : jobs > USUAL_JOBS ? USUAL_JOBS : jobs;
    const char *rest = w->jobs ? integer_read(w->jobs, &jobs) : "";
    if (result == DONE && (!rest || *rest || jobs < 1 || jobs > MOST_JOBS))
        return report_misuse("--jobs takes 1 to %d, not '%s'", MOST_JOBS, w->jobs);
    w->order.jobs = (size_t)jobs;
    w->sizes.flags = w->general ? LZ_SIZES_GENERAL : 0;
    w->sizes.ranges = w->ranges = calloc(w->size_flags.count + 1, sizeof *w->ranges);
    if (!w->ranges)
        return report_no_memory();
    while (result == DONE && w->sizes.range_count < w->size_flags.count) {
        size_t next = w->sizes.range_count++;
        result = range_parse(&w->ranges[next], w->size_flags.words[next]);
    }
    return result;
}

static bool graph_names_size(const lz_program *part, const char *name)
{
    for (size_t i = 0; i < lz_program_input_count(part); i++) {
        if (lz_program_input_is_number(part, i) &&
            strcmp(lz_program_input_name(part, i), name) == 0)
            return true;
        for (int axis = 0; axis < LZ_MAX_RANK; axis++) {
            const char *extent = lz_program_input_extent_name(part, i, axis);
            if (extent && strcmp(extent, name) == 0)
                return true;
        }
    }
    return false;
}

static outcome range_check(const warming *w, const char *name)
{
    const sources *found = &w->found;
    if (*name >= '0' && *name <= '9')
        return w->exact
                   ? report_misuse("--exact varies no recorded extent, but --size has %s", name)
                   : DONE;
    for (size_t i = 0; i < found->count; i++)
        for (size_t k = 0; k < lz_program_graph_count(found->programs[i].parsed); k++)
            if (graph_names_size(lz_program_graph(found->programs[i].parsed, k), name))
                return DONE;
    return report_misuse("--size: no input has an extent named '%s'", name);
}

/* ---- Listing the kernels ---- */

static void program_list(warming *w, const source_program *program)
{
    if (program_needs_recording(program)) {
        const char *undeclared = graph_undeclared(program->parsed);
        if (undeclared)
            printf("%s: needs a recording: '%s' has no declared type and shape\n", program->place,
                   undeclared);
        else
            printf("%s: needs a recording: its text is not a constant\n", program->place);
        w->left_out++;
        return;
    }
    sources_define_for(&w->found, program);
    size_t before = lz_bundle_count(w->order.bundle);
    if (lz_bundle_add_program_at(program->place, w->order.bundle, w->found.context, program->parsed,
                                 &w->sizes, NULL) != LZ_OK) {
        sources_note(&w->found, program_error_report());
        return;
    }
    w->graphs += lz_program_graph_count(program->parsed);
    size_t added = lz_bundle_count(w->order.bundle) - before;
    if (!w->quiet && w->found.count > 1)
        printf("%s: %zu %skernel%s\n", program->name, added, before > 0 ? "more " : "",
               added == 1 ? "" : "s");
    fflush(stdout);
}

static outcome other_sizes_list(const warming *w)
{
    const lz_program **programs = (const lz_program **)calloc(w->found.count + 1, sizeof(void *));
    if (!programs)
        return report_no_memory();
    size_t count = 0, before = lz_bundle_count(w->order.bundle);
    for (size_t i = 0; i < w->found.count; i++)
        if (!w->found.programs[i].place)
            programs[count++] = w->found.programs[i].parsed;
    lz_status status = count == 0
                           ? LZ_OK
                           : lz_bundle_add_other_sizes_at(NULL, w->order.bundle, w->found.context,
                                                          count, programs, &w->sizes);
    free((void *)programs);
    size_t added = lz_bundle_count(w->order.bundle) - before;
    if (status == LZ_OK && !w->quiet && added > 0)
        printf("Other sizes: %zu more kernel%s\n", added, added == 1 ? "" : "s");
    fflush(stdout);
    return status == LZ_OK ? DONE : program_error_report();
}

static outcome bundle_path_check(const char *path, const char *stats_path)
{
    if (strcmp(path, "-") == 0)
        return report_misuse("--bundle takes a file, not standard output");
    /* As in lz_bundle_update, an empty file is as good as none. */
    struct stat status;
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > 0)) {
        lz_bundle *old = lz_bundle_load_at(NULL, path);
        if (!old)
            return report_last_error();
        lz_bundle_free(old);
    }
    file_set probe = {0};
    outcome result = files_add(&probe, path, FORMAT_BUNDLE);
    if (result == DONE && stats_path)
        result = files_add(&probe, stats_path, FORMAT_JSON);
    files_free(&probe);
    return result;
}

/* Finds what would keep the result from being stored, before any time goes into building. */
static outcome destination_check(const warming *w)
{
    if (!*lz_device_name(w->found.context))
        return report_misuse("warming needs a device; see --dry-run");
    if (w->bundle_path)
        return bundle_path_check(w->bundle_path, w->asked.stats_path);
    return status_report(lz_cache_check_at(NULL, w->found.context, true));
}

/* ---- Building them ---- */

static size_t missing_list(const warming *w, size_t *indices)
{
    size_t count = 0;
    for (size_t i = 0; i < lz_bundle_count(w->order.bundle); i++)
        if (!lz_bundle_is_cached(w->order.bundle, w->found.context, i))
            indices[count++] = i;
    return count;
}

/* It has a bundle of its own, since the counts are of the inputs' kernels. */
static outcome interpreter_build(warming *w)
{
    const char *tier = environment_get("LAZULI_TIER");
    if (tier && strcmp(tier, "compiled") == 0 && !w->found.may_be_empty)
        return DONE;
    w->interpreter = lz_bundle_new();
    if (lz_bundle_add_interpreter_at(NULL, w->interpreter, w->found.context) != LZ_OK ||
        lz_bundle_fill_at(NULL, w->interpreter, w->found.context) != LZ_OK)
        return report_last_error();
    return DONE;
}

static outcome bundle_write(const warming *w)
{
    lz_bundle *bundle = w->order.bundle;
    if (lz_bundle_fill_at(NULL, bundle, w->found.context) != LZ_OK ||
        lz_bundle_add_used_at(NULL, bundle, w->found.context) != LZ_OK)
        return report_last_error();
    if (w->interpreter && lz_bundle_merge_at(NULL, w->interpreter, bundle) != LZ_OK)
        return report_last_error();
    bundle = w->interpreter ? w->interpreter : bundle;
    interrupts_hold(); /* the library has a temporary file meanwhile */
    lz_status status = lz_bundle_update_at(NULL, bundle, w->bundle_path);
    interrupts_release();
    return status_report(status);
}

/* It comes after the workers, whose load would disturb the timings. The winners' kernels are built
 * as the bundle is filled. */
static outcome kernels_tune(warming *w)
{
    size_t before = lz_bundle_count(w->order.bundle);
    outcome result =
        sources_tune(&w->found, w->order.bundle, &w->sizes, (double)w->tune_seconds, w->quiet);
    size_t added = lz_bundle_count(w->order.bundle) - before;
    w->order.count += added;
    w->order.built += added;
    return result;
}

static outcome kernels_build(warming *w, size_t *indices)
{
    w->order.indices = indices;
    w->order.count = missing_list(w, indices);
    w->order.device = w->asked.options.device;
    w->order.quiet = w->quiet;
    w->order.collect = w->bundle_path != NULL;
    size_t worthwhile = 1 + w->order.count / GPU_KERNELS_PER_JOB;
    if (!w->jobs && lz_device_is_gpu(w->found.context) && w->order.jobs > worthwhile)
        w->order.jobs = worthwhile;
    if (w->dry_run)
        return DONE;
    outcome result = workers_build(&w->order);
    if (result == DONE)
        result = interpreter_build(w);
    if (result == DONE && w->tune)
        result = kernels_tune(w);
    if (result == DONE && w->bundle_path)
        return bundle_write(w);
    size_t lost = result == DONE ? missing_list(w, indices) : 0;
    if (lost > 0)
        return report_failure("%zu of the kernels did not stay in %s: the disk is full, or they "
                              "need more than LAZULI_CACHE_MAX, which is %s",
                              lost, lz_cache_dir(w->found.context),
                              bytes_spell(lz_cache_max(w->found.context)).text);
    return result;
}

static void summary_print(const warming *w, double seconds)
{
    size_t kernels = lz_bundle_count(w->order.bundle), failed = w->order.count - w->order.built;
    const char *device = lz_device_name(w->found.context);
    printf("%zu kernel%s for %zu graph%s%s%s: ", kernels, kernels == 1 ? "" : "s", w->graphs,
           w->graphs == 1 ? "" : "s", *device ? " on " : "", device);
    printf("%zu %s, %zu already cached", w->dry_run ? w->order.count : w->order.built,
           w->dry_run ? "to build" : "built", kernels - w->order.count);
    if (!w->dry_run && failed > 0)
        printf(", %zu failed", failed);
    printf(", in %.1f s.\n", seconds);
    if (w->interpreter)
        printf("The interpreter is built too.\n");
    struct stat status;
    if (w->bundle_path && !w->dry_run && failed == 0 && stat(w->bundle_path, &status) == 0)
        printf("%s has %s.\n", w->bundle_path, bytes_spell((uint64_t)status.st_size).text);
    if (w->left_out > 0)
        printf("%zu program%s a recording: run with LAZULI_RECORD=app.lz, and warm that.\n",
               w->left_out, w->left_out == 1 ? " needs" : "s need");
}

static bool stats_write(FILE *stream, const void *data)
{
    const warming *w = data;
    size_t kernels = lz_bundle_count(w->order.bundle);
    fprintf(stream,
            "{\n  \"graphs\": %zu,\n  \"kernels\": %zu,\n  \"cached\": %zu,\n"
            "  \"need_recording\": %zu,\n  \"kernel_launches\": 0,\n  \"source_builds\": %zu,\n"
            "  \"binary_loads\": 0\n}\n",
            w->graphs, kernels, kernels - w->order.count, w->left_out, w->order.built);
    return !ferror(stream);
}

static outcome programs_warm(warming *w)
{
    double start = seconds_now();
    sources *found = &w->found;
    sources_load(found, &w->asked);
    for (size_t i = 0; found->worst == DONE && i < w->sizes.range_count; i++)
        sources_note(found, range_check(w, w->ranges[i].name));
    if (found->worst == DONE && !w->dry_run)
        sources_note(found, destination_check(w));
    if (found->worst != DONE)
        return found->worst;
    w->order.bundle = lz_bundle_new();
    for (size_t i = 0; w->order.bundle && i < found->count; i++)
        program_list(w, &found->programs[i]);
    if (found->worst == DONE && w->order.bundle && !w->exact)
        sources_note(found, other_sizes_list(w));
    if (found->worst != DONE)
        return found->worst;
    size_t *indices = calloc(lz_bundle_count(w->order.bundle) + 1, sizeof *indices);
    outcome result = indices && w->order.bundle ? kernels_build(w, indices) : report_no_memory();
    if (indices && w->order.bundle && !w->quiet)
        summary_print(w, seconds_now() - start);
    free(indices);
    return result;
}

static outcome warm_perform(int count, char **arguments)
{
    if (count > 0 && strcmp(arguments[0], WORKER_FLAG) == 0)
        return worker_serve(count - 1, arguments + 1);
    environment_clear_deployment();
    warming w = {.sizes = LZ_SIZES_INIT};
    file_set files = {0};
    outcome result = flags_parse(&w, count, arguments);
    if (result == DONE && w.asked.stats_path)
        result = files_add(&files, w.asked.stats_path, FORMAT_JSON);
    if (result == DONE)
        result = programs_warm(&w);
    if (result == DONE && w.asked.stats_path)
        result = files_write(&files, 0, stats_write, &w);
    if (result == DONE)
        result = files_commit(&files);
    files_free(&files);
    for (size_t i = 0; i < w.sizes.range_count; i++)
        free((char *)w.ranges[i].name);
    free(w.ranges);
    free((void *)w.size_flags.words);
    lz_bundle_free(w.order.bundle);
    lz_bundle_free(w.interpreter);
    sources_free(&w.found);
    request_free(&w.asked);
    return result == DONE ? output_flush() : result;
}

const command warm_command = {"warm", "build a program's kernels ahead of time", help,
                              warm_perform};
