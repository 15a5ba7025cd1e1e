/* lazuli run: evaluates a program, and prints or saves its results. */
#include "cli/files.h"
#include "cli/graph.h"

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

/* ---- Results ---- */

static outcome result_print(lz_array result)
{
    char *text = lz_format_at(NULL, result);
    if (!text)
        return report_failure("%s", lz_last_error());
    puts(text);
    free(text);
    return output_flush();
}

/* The set holds a file for each output, and then the one for statistics. */
static outcome results_deliver(const graph *built, const request *asked, file_set *files)
{
    if (lz_eval_at(NULL, built->result_count, built->results) != LZ_OK)
        return report_failure("%s", lz_last_error());
    outcome result = DONE;
    for (size_t i = 0; result == DONE && i < built->result_count; i++)
        result = asked->output_count > 0
                     ? files_write(files, i, graph_result_write, &built->results[i])
                     : result_print(built->results[i]);
    if (result == DONE && asked->stats_path)
        result = files_write(files, asked->output_count, graph_stats_write, built);
    return result == DONE ? files_commit(files) : result;
}

static outcome run_perform(int count, char **arguments)
{
    request asked;
    file_set files = {0};
    graph built = {0};
    outcome result = request_parse(&asked, NULL, count, arguments);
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
