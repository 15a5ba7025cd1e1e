/* lazuli check: finds the mistakes in programs, and parses their kernels, without a device. */
#include "cli/graph.h"
#include "cli/warm/sources.h"

#include <lazuli/extend.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: lazuli check INPUT... [OPTION]... [-- COMPILER-FLAG...]\n"
    "\n"
    "Reports the mistakes in programs at their file and line, and has libclang parse\n"
    "the OpenCL C that they give for a CPU and for a GPU. It needs no device. The\n"
    "inputs are those of lazuli warm: .lz files, recordings, C sources or text.\n"
    "\n"
    "Types and shapes are checked where the inputs are declared. Elsewhere only the\n"
    "syntax, the names and the calls are.\n"
    "\n"
    "Options:\n"
    "  -q, --quiet       show only the mistakes\n"
    "  -p FOLDER         where compile_commands.json is (default: the nearest)\n"
    "  --math MODE       default, strict or fast; a recording states its own\n"
    "  --define FILE.cl  functions in OpenCL C for the programs to call\n"
    "\n"
    "Environment: LAZULI_LIBCLANG.\n"
    "Exit status: 0, 1 for a failure, 2 for wrong usage or a wrong program.\n"
    "\n"
    "Examples:\n"
    "  lazuli check model.lz src/*.c\n";

enum {
    TRIAL_EXTENT = 8,
    TRIAL_NUMBER = 2
};

typedef struct checking {
    sources found;
    lz_bundle *kernels;
    size_t parsed; /* of those */
    size_t graphs, untyped;
    bool quiet, lacks_parser;
} checking;

/* ---- Programs without declarations ---- */

/* What the inputs without a type are taken for, in turn, until the program accepts them. */
static const struct {
    lz_dtype dtype;
    int rank; /* -1 for plain numbers */
} trials[] = {{LZ_FLOAT32, 2}, {LZ_FLOAT32, 1}, {LZ_FLOAT32, 3}, {LZ_INT32, 1},
              {LZ_INT32, 2},   {LZ_FLOAT32, 4}, {LZ_INT32, -1}};

static lz_operand number_of_kind(lz_operand_kind kind)
{
    return kind == LZ_OPERAND_BOOL      ? lz_operand_bool(true)
           : kind == LZ_OPERAND_FLOAT   ? lz_operand_float(TRIAL_NUMBER)
           : kind == LZ_OPERAND_COMPLEX ? lz_operand_complex(0, 1)
                                        : lz_operand_int(TRIAL_NUMBER);
}

static lz_operand stand_in(lz_context *context, const lz_program *part, size_t input, size_t trial)
{
    lz_dtype dtype = lz_program_input_dtype(part, input);
    lz_shape shape = lz_program_input_shape(part, input);
    if (lz_program_input_is_number(part, input))
        return lz_operand_bool(true);
    if (shape.rank < 0 && trials[trial].rank < 0)
        return lz_operand_int(TRIAL_NUMBER);
    bool declared = shape.rank >= 0;
    shape.rank = declared ? shape.rank : trials[trial].rank;
    for (int axis = 0; axis < shape.rank; axis++)
        if (!declared || shape.extents[axis] < 0)
            shape.extents[axis] = TRIAL_EXTENT;
    dtype = dtype == LZ_NO_DTYPE ? trials[trial].dtype : dtype;
    return lz_operand_array(lz_placeholder_at(NULL, context, dtype, shape));
}

static size_t input_named(const lz_program *part, const char *name)
{
    size_t input = 0;
    while (input < lz_program_input_count(part) &&
           strcmp(lz_program_input_name(part, input), name) != 0)
        input++;
    return input;
}

/* A C call has the inputs that it names, and no others. */
static size_t trial_bind(lz_context *context, const source_program *program, const lz_program *part,
                         size_t trial, lz_binding *inputs)
{
    size_t count = program->binds_all ? program->bound_count : lz_program_input_count(part);
    for (size_t i = 0; i < count; i++) {
        const lz_binding *given = program->binds_all ? &program->bound[i] : NULL;
        inputs[i].name = given ? given->name : lz_program_input_name(part, i);
        inputs[i].value = given && given->value.kind != LZ_OPERAND_ARRAY
                              ? number_of_kind(given->value.kind)
                              : stand_in(context, part, input_named(part, inputs[i].name), trial);
    }
    return count;
}

/* Whether a failure would be one whatever the types are. An input that the program wants as an
 * extent or an axis may well be a number, unless C says otherwise. */
static bool failure_is_certain(const source_program *program, lz_status status)
{
    return status == LZ_ERROR_PROGRAM &&
           (program->binds_all || !strstr(lz_last_error(), ", not an array"));
}

/* With `first`, only the names are in question. */
static outcome graph_try(checking *job, const source_program *program, const lz_program *part,
                         bool first)
{
    lz_context *context = job->found.context;
    lz_binding *inputs =
        calloc(lz_program_input_count(part) + program->bound_count + 1, sizeof *inputs);
    if (!inputs)
        return report_no_memory();
    size_t trial_count = first ? 1 : sizeof trials / sizeof trials[0];
    bool last_value = !lz_program_evaluates(part);
    lz_status status = LZ_ERROR_TYPE;
    bool wrong = false;
    for (size_t trial = 0; trial < trial_count && status != LZ_OK && !wrong; trial++) {
        lz_scope scope = lz_enter_at(NULL, context);
        size_t count = trial_bind(context, program, part, trial, inputs);
        lz_array result;
        status = lz_apply_at(program->place, context, part, count, inputs, last_value, NULL,
                             &result, NULL);
        wrong = trials[trial].rank > 0 && failure_is_certain(program, status);
        if (status == LZ_OK && last_value && !first)
            status = lz_bundle_add_arrays_at(program->place, job->kernels, 1, &result);
        lz_leave_at(NULL, scope);
    }
    free(inputs);
    return wrong ? program_error_report() : DONE;
}

/* ---- Every program ---- */

static outcome kernels_parse(checking *job, const source_program *program)
{
    outcome result = DONE;
    for (; job->parsed < lz_bundle_count(job->kernels) && !job->lacks_parser; job->parsed++) {
        lz_status status =
            lz_check_opencl_at(program->name, lz_bundle_name(job->kernels, job->parsed),
                               lz_bundle_source(job->kernels, job->parsed), NULL);
        job->lacks_parser = status == LZ_ERROR_UNSUPPORTED;
        if (job->lacks_parser)
            result = report_failure("the kernels were not parsed: %s", lz_last_error());
        else if (status != LZ_OK)
            result = program_error_report();
    }
    return result;
}

static outcome graph_check(checking *job, const source_program *program, const lz_program *part)
{
    lz_sizes sizes = LZ_SIZES_INIT;
    sizes.flags = LZ_SIZES_FIRST;
    bool typed = !graph_undeclared(part);
    job->graphs++;
    job->untyped += !typed;
    outcome result = !typed || program->binds_all ? graph_try(job, program, part, typed) : DONE;
    if (result == DONE && typed &&
        lz_bundle_add_program_at(program->place, job->kernels, job->found.context, part, &sizes,
                                 NULL) != LZ_OK)
        result = program_error_report();
    outcome parsed = kernels_parse(job, program);
    return result == DONE ? parsed : result;
}

static void programs_check(checking *job)
{
    job->graphs = job->untyped = 0;
    for (size_t i = 0; i < job->found.count; i++) {
        const source_program *program = &job->found.programs[i];
        sources_define_for(&job->found, program);
        for (size_t k = 0; k < lz_program_graph_count(program->parsed); k++)
            sources_note(&job->found,
                         graph_check(job, program, lz_program_graph(program->parsed, k)));
    }
}

/* The second form waits for the first to pass, so that no mistake is reported twice. */
static outcome forms_check(checking *job, request *asked)
{
    static const char *const forms[] = {"cpu", "gpu"};
    asked->options.device = "none";
    for (size_t i = 0; i < 2 && job->found.worst == DONE; i++) {
        asked->options.kernel_form = forms[i];
        sources_load(&job->found, asked);
        if (job->found.context)
            programs_check(job);
    }
    if (job->found.worst != DONE || job->quiet)
        return job->found.worst;
    printf("No mistakes in %zu program%s and %zu kernel%s.\n", job->graphs,
           job->graphs == 1 ? "" : "s", job->parsed, job->parsed == 1 ? "" : "s");
    if (job->untyped > 0)
        printf("%zu of the programs %s undeclared inputs, so types and shapes went unchecked.\n",
               job->untyped, job->untyped == 1 ? "has" : "have");
    for (size_t i = 0; i < job->found.count; i++)
        if (!job->found.programs[i].parsed)
            printf("%s: not checked: its text is not a constant\n", job->found.programs[i].name);
    return output_flush();
}

static outcome check_perform(int count, char **arguments)
{
    environment_clear_deployment();
    checking job = {.kernels = lz_bundle_new()};
    const flag flags[] = {SOURCES_FLAGS(&job.found),
                          {"-q", .given = &job.quiet},
                          {"--quiet", .given = &job.quiet},
                          {0}};
    request asked;
    outcome result = request_parse(&asked, flags, count, arguments);
    if (result == DONE && asked.stats_path)
        result = report_misuse("check runs nothing, so it has no --stats");
    if (result == DONE)
        result = job.kernels ? forms_check(&job, &asked) : report_no_memory();
    lz_bundle_free(job.kernels);
    sources_free(&job.found);
    request_free(&asked);
    return result;
}

const command check_command = {"check", "find the mistakes in programs, without a device", help,
                               check_perform};
