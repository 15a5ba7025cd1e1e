/* lazuli run: evaluates a program, and prints or saves its results. */
#include "cli/arrays/npy.h"
#include "cli/arrays/print.h"
#include "cli/files.h"
#include "cli/graph.h"
#include "cli/quote.h"

#include <inttypes.h>
#include <stdlib.h>

static const char help[] =
    "Usage: lazuli run PROGRAM [NAME=VALUE]... [-o NAME=FILE]... [OPTION]...\n"
    "\n"
    "Runs PROGRAM, which is text or a .lz file: Python with NumPy's names and no\n"
    "prefix. Without -o, prints the value of its last statement.\n"
    "\n"
    "An input's VALUE is one of:\n"
    "  data.npy           a file that NumPy saved\n"
    "  2, 0.5, 1+2j, True a number\n"
    "  float32[4096,768]  sample data of that type and shape\n"
    "\n"
    "Options:\n"
    "  -o, --output NAME=FILE  save a variable as .npy; FILE alone saves the last value\n"
    "  --device DEVICE         gpu, cpu, an index, or part of a name (default: the\n"
    "                          best GPU, else a CPU device)\n"
    "  --math MODE             default, strict or fast\n"
    "  --stats FILE            write counts of launches, builds and loads as JSON\n"
    "A FILE of - is standard output. If anything fails, no file is changed.\n"
    "\n"
    "Environment: LAZULI_DEVICE, LAZULI_CACHE_DIR.\n"
    "Exit status: 0, 1 for a failure, 2 for wrong usage or a wrong program.\n"
    "\n"
    "Examples:\n"
    "  lazuli run 'sqrt(x * x + k)' 'x=float32[3,4]' k=2\n"
    "  lazuli run 'y = clip(z / 840, 0, 1) ** 2.2' z=height.npy -o y=shade.npy\n";

/* ---- Statistics ---- */

static const struct {
    const char *name;
    lz_counter counter;
} statistics[] = {{"kernel_launches", LZ_KERNEL_LAUNCHES},
                  {"source_builds", LZ_SOURCE_BUILDS},
                  {"binary_loads", LZ_BINARY_LOADS},
                  {"peak_device_bytes", LZ_PEAK_DEVICE_BYTES}};

static bool stats_write(FILE *stream, const void *data)
{
    lz_context *context = ((const graph *)data)->context;
    fputs("{\n  \"device\": ", stream);
    string_quote(stream, lz_device_name(context));
    for (size_t i = 0; i < sizeof statistics / sizeof statistics[0]; i++)
        fprintf(stream, ",\n  \"%s\": %" PRIu64, statistics[i].name,
                lz_counter_value(context, statistics[i].counter));
    fputs("\n}\n", stream);
    return !ferror(stream);
}

/* ---- Results ---- */

static outcome result_read(lz_array result, host_array *host)
{
    *host = (host_array){.dtype = lz_dtype_of(result), .shape = lz_extents(result)};
    if (!host_allocate(host))
        return report_failure("a result of %" PRId64 " elements does not fit in memory",
                              lz_size(result));
    if (lz_read_at(NULL, result, host->data, host->size, LZ_NO_DTYPE) != LZ_OK)
        return report_failure("%s", lz_last_error());
    return DONE;
}

static outcome result_print(const host_array *host)
{
    if (!array_print(stdout, host))
        return report_no_memory();
    putchar('\n');
    return output_flush();
}

static bool result_write(FILE *stream, const void *host)
{
    return npy_write(stream, host);
}

/* The set holds a file for each output, and then the one for statistics. */
static outcome results_deliver(const graph *built, const request *asked, file_set *files)
{
    if (lz_eval_at(NULL, built->result_count, built->results) != LZ_OK)
        return report_failure("%s", lz_last_error());
    outcome result = DONE;
    for (size_t i = 0; result == DONE && i < built->result_count; i++) {
        host_array host;
        result = result_read(built->results[i], &host);
        if (result == DONE)
            result = asked->output_count > 0 ? files_write(files, i, result_write, &host)
                                             : result_print(&host);
        free(host.data);
    }
    if (result == DONE && asked->stats_path)
        result = files_write(files, asked->output_count, stats_write, built);
    return result == DONE ? files_commit(files) : result;
}

static outcome run_perform(int count, char **arguments)
{
    request asked;
    file_set files = {0};
    graph built = {0};
    outcome result = request_parse(&asked, count, arguments);
    /* A wrong path is found now, not after the work is done. */
    for (size_t i = 0; result == DONE && i < asked.output_count; i++)
        result = files_add(&files, asked.outputs[i].value);
    if (result == DONE && asked.stats_path)
        result = files_add(&files, asked.stats_path);
    if (result == DONE)
        result = graph_build(&built, &asked);
    if (result == DONE)
        result = results_deliver(&built, &asked, &files);
    files_free(&files);
    graph_free(&built);
    request_free(&asked);
    return result;
}

const command run_command = {"run", "run a program on .npy files or sample data", help,
                             run_perform};
