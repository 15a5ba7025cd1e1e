/* lazuli run: evaluates a program, and prints or saves its results. */
#include "cli/files.h"
#include "cli/graph.h"
#include "cli/outputs.h"

#include <inttypes.h>
#include <stdlib.h>

static const char help[] =
    "Usage: lazuli run PROGRAM [NAME=VALUE]... [-o NAME=FILE]... [OPTION]...\n"
    "\n"
    "Runs PROGRAM, which is text or a .lz file: Python with NumPy's names and no\n"
    "prefix. Without -o, prints the value of its last statement.\n"
    "\n"
    "A recording of several graphs runs each of them on sample data.\n"
    "\n"
    "An input's VALUE is one of:\n"
    "  data.npy           a file that NumPy saved\n"
    "  data.npz[:NAME]    an array of an archive; so too model.safetensors[:NAME]\n"
    "  table.csv[:A,B]    the numbers in a table, or in its columns A and B; or .tsv\n"
    "  photo.png, .jpg    an image: uint8 or uint16 [rows, columns(, channels)]\n"
    "  2, 0.5, 1+2j, True a number\n"
    "  float32[4096,768]  sample data of that type and shape\n"
    "\n"
    "Options:\n"
    "  -o, --output NAME=FILE  save a variable as .npy, or by its name as .npz,\n"
    "                          .safetensors, .csv, .tsv, .png or .jpg; several may\n"
    "                          share an archive; FILE alone saves the last value\n"
    "  --compress              compress .npz outputs\n"
    "  --csv SETTING           settle what a table leaves in doubt: start=LINE,\n"
    "                          decimal=point|comma, separator=CHARACTER|tab|space,\n"
    "                          dtype=float32|int64, or missing to read an empty cell\n"
    "                          as NaN; may be repeated\n"
    "  --device DEVICE         gpu, cpu, an index, or part of a name (default: the\n"
    "                          best GPU, else a CPU device)\n"
    "  --define FILE.cl        add the scalar functions in a file of OpenCL C; may be\n"
    "                          repeated\n"
    "  --math MODE             default, strict or fast\n"
    "  --stats FILE            write counts of launches, builds and loads as JSON\n"
    "A FILE of - is standard output. If anything fails, no file is changed.\n"
    "\n"
    "Environment: LAZULI_DEVICE, LAZULI_CACHE_DIR, LAZULI_TIER.\n"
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
        return report_last_error();
    puts(text);
    free(text);
    return output_flush();
}

/* The set holds a file for each output, and then the one for statistics. */
static outcome results_deliver(const graph *built, const request *asked, file_set *files)
{
    if (lz_eval_at(NULL, built->result_count, built->results) != LZ_OK)
        return report_last_error();
    outcome result = asked->output_count > 0 ? outputs_save(files, 0, asked, built->results)
                                             : result_print(built->results[0]);
    if (result == DONE && asked->stats_path)
        result = files_write(files, asked->output_count, graph_stats_write, built);
    return result == DONE ? files_commit(files) : result;
}

static outcome program_run(graph *built, const request *asked, file_set *files)
{
    outcome result = graph_open(built, asked);
    if (result == DONE)
        result = graph_apply(built, asked);
    return result == DONE ? results_deliver(built, asked, files) : result;
}

/* ---- Recordings ---- */

static outcome recorded_graph_run(graph *built, const request *asked)
{
    outcome result = graph_open(built, asked);
    if (result != DONE)
        return result;
    lz_array last;
    size_t wanted = !lz_program_evaluates(built->program);
    if (lz_apply_at(NULL, built->context, built->program, built->input_count, built->inputs, wanted,
                    NULL, &last, NULL) != LZ_OK)
        return program_error_report();
    if (lz_eval_at(NULL, wanted, &last) != LZ_OK || lz_sync_at(NULL, built->context) != LZ_OK)
        return report_last_error();
    uint64_t launches = lz_counter_value(built->context, LZ_KERNEL_LAUNCHES);
    printf("line %zu: %" PRIu64 " launch%s\n", lz_program_line(built->program), launches,
           launches == 1 ? "" : "es");
    return output_flush();
}

static outcome recording_run(graph *built, const request *asked, file_set *files)
{
    size_t count = lz_program_graph_count(built->whole);
    if (count == 0 || asked->output_count > 0 || asked->input_count > 0)
        return report_misuse("the recording has %zu graphs%s", count,
                             count > 0 ? "; copy one to a file of its own to name its inputs or "
                                         "outputs"
                                       : "");
    report("note: a recording has no data, so its graphs run on sample data");
    outcome result = DONE;
    for (size_t i = 0; result == DONE && i < count; i++) {
        built->program = lz_program_graph(built->whole, i);
        result = recorded_graph_run(built, asked);
    }
    if (result == DONE && asked->stats_path)
        result = files_write(files, 0, graph_stats_write, built);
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
        result = files_add(&files, asked.outputs[i].value, FORMAT_ARRAY);
    if (result == DONE && asked.stats_path)
        result = files_add(&files, asked.stats_path, FORMAT_JSON);
    if (result == DONE)
        result = graph_parse(&built, &asked);
    if (result == DONE)
        result = lz_program_graph_count(built.whole) == 1 ? program_run(&built, &asked, &files)
                                                          : recording_run(&built, &asked, &files);
    files_free(&files);
    graph_free(&built);
    request_free(&asked);
    return result;
}

const command run_command = {"run", "run a program on files or sample data", help, run_perform};
