/* lazuli explain: the kernels that a program would run, on a context that only plans. */
#include "cli/files.h"
#include "cli/graph.h"

#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: lazuli explain PROGRAM [NAME=VALUE]... [-o NAME]... [OPTION]...\n"
    "\n"
    "Shows the kernels that 'lazuli run' would launch, what each reads and writes, and\n"
    "why each is not part of the next. Nothing is run, built or allocated, so inputs\n"
    "such as float32[100000,100000] cost nothing. PROGRAM may also be a recording.\n"
    "\n"
    "Options:\n"
    "  -o, --output NAME  take this variable as a result, in place of the last value;\n"
    "                     NAME=FILE is accepted too, and the file is left alone\n"
    "  --source           also show each kernel's OpenCL C\n"
    "  --dot FILE         write the plan as a Graphviz graph; - writes only that, to\n"
    "                     standard output\n"
    "  --device DEVICE    as for run; none plans for a small CPU, and needs no OpenCL\n"
    "  --define FILE.cl   add the scalar functions in a file of OpenCL C\n"
    "  --math MODE        default, strict or fast\n"
    "  --stats FILE       as for run\n"
    "\n"
    "Examples:\n"
    "  lazuli explain 'x - mean(x, axis=0)' 'x=float32[100000,768]'\n"
    "  lazuli explain model.lz -o loss -o error --dot - | dot -Tsvg > plan.svg\n";

typedef struct explaining {
    request asked;
    graph built;
    bool source;
    const char *dot_path;
    lz_explanation **plans; /* one for each graph of the program, and then NULL */
    size_t count;
} explaining;

/* A bare word is a variable here, where `run` takes it for a file. */
static const char *output_name(const pair *output)
{
    return output->name || strpbrk(output->value, "./-") ? output->name : output->value;
}

static outcome graph_explain(explaining *job, lz_explanation **plan)
{
    const graph *built = &job->built;
    size_t count = job->asked.output_count;
    const char **names = calloc(count + 1, sizeof *names);
    if (!names)
        return report_no_memory();
    for (size_t i = 0; i < count; i++)
        names[i] = output_name(&job->asked.outputs[i]);
    if (count == 0 && !lz_program_evaluates(built->program))
        count = 1;
    *plan = lz_explain_program_at(NULL, built->context, built->program, built->input_count,
                                  built->inputs, count, names);
    free((void *)names);
    return *plan ? DONE : program_error_report();
}

static outcome graphs_explain(explaining *job)
{
    size_t count = lz_program_graph_count(job->built.whole);
    if (count == 0)
        return report_misuse("the recording holds no graph");
    job->plans = calloc(count + 1, sizeof(lz_explanation *));
    outcome result = job->plans ? DONE : report_no_memory();
    job->asked.options.plan_only = true;
    while (result == DONE && job->count < count) {
        job->built.program = lz_program_graph(job->built.whole, job->count);
        result = graph_open(&job->built, &job->asked);
        if (result == DONE)
            result = graph_explain(job, &job->plans[job->count++]);
    }
    return result;
}

static outcome plans_print(const explaining *job)
{
    for (size_t i = 0; job->plans[i]; i++) {
        const lz_explanation *plan = job->plans[i];
        if (job->count > 1)
            printf("%sGraph %zu, at line %zu: ", i > 0 ? "\n" : "", i + 1,
                   lz_program_line(lz_program_graph(job->built.whole, i)));
        fputs(plan->text, stdout);
        for (size_t k = 0; job->source && k < plan->kernel_count; k++)
            if (*plan->kernels[k]->source)
                printf("\n/* ---- Kernel %zu ---- */\n\n%s", k + 1, plan->kernels[k]->source);
    }
    return output_flush();
}

static bool plans_draw(FILE *stream, const void *data)
{
    const explaining *job = data;
    for (size_t i = 0; job->plans[i]; i++)
        fputs(job->plans[i]->graphviz, stream);
    return !ferror(stream);
}

/* The set holds the file for the graph, and then the one for statistics. */
static outcome plans_deliver(const explaining *job, file_set *files)
{
    outcome result = job->dot_path && files->files[0].standard == stdout ? DONE : plans_print(job);
    if (result == DONE && job->dot_path)
        result = files_write(files, 0, plans_draw, job);
    if (result == DONE && job->asked.stats_path)
        result = files_write(files, files->count - 1, graph_stats_write, &job->built);
    return result == DONE ? files_commit(files) : result;
}

static outcome explain_perform(int count, char **arguments)
{
    explaining job = {0};
    file_set files = {0};
    const flag flags[] = {
        {"--source", .given = &job.source}, {"--dot", .value = &job.dot_path}, {0}};
    outcome result = request_parse(&job.asked, flags, count, arguments);
    if (result == DONE && job.dot_path)
        result = files_add(&files, job.dot_path, FORMAT_DOT);
    if (result == DONE && job.asked.stats_path)
        result = files_add(&files, job.asked.stats_path, FORMAT_JSON);
    if (result == DONE)
        result = graph_parse(&job.built, &job.asked);
    if (result == DONE)
        result = graphs_explain(&job);
    if (result == DONE)
        result = plans_deliver(&job, &files);
    for (size_t i = 0; i < job.count; i++)
        lz_explanation_free(job.plans[i]);
    free((void *)job.plans);
    files_free(&files);
    graph_free(&job.built);
    request_free(&job.asked);
    return result;
}

const command explain_command = {"explain", "show a program's kernels, and why they did not fuse",
                                 help, explain_perform};
