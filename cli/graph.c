/* Calls pass no site: a line of this program would mean nothing in a message to its user. */
#include "cli/graph.h"

#include "cli/paths.h"
#include "cli/quote.h"
#include "cli/stream.h"
#include "cli/values.h"

#include <lazuli/toolbox.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PROGRAM_MEBIBYTES = 64
};

outcome program_error_report(void)
{
    report("%s", lz_last_error());
    switch (lz_last_status()) {
    case LZ_ERROR_PROGRAM:
    case LZ_ERROR_ARGUMENT:
    case LZ_ERROR_SHAPE:
    case LZ_ERROR_TYPE:
    case LZ_ERROR_INDEX:
        return MISUSED;
    default:
        return FAILED;
    }
}

/* ---- The program ---- */

static outcome program_read(graph *built, const char *path)
{
    char *text = NULL;
    size_t size = 0;
    outcome result = text_read(path, "a program", MAX_PROGRAM_MEBIBYTES, &text, &size);
    if (result == DONE)
        built->whole = lz_parse_source_at(NULL, path, text, size, NULL);
    free(text);
    return result;
}

outcome graph_parse(graph *built, const request *asked)
{
    const char *argument = asked->program;
    *built = (graph){0};
    if (!word_has_extension(argument, ".lz"))
        built->whole = lz_parse_at(NULL, argument, NULL);
    else if (program_read(built, argument) != DONE)
        return FAILED;
    built->program = built->whole;
    return built->program ? DONE : program_error_report();
}

/* ---- Inputs ---- */

static value_maker maker_of(const graph *built)
{
    return (value_maker){built->context, built->placeholders, &built->csv};
}

static lz_operand *input_add(graph *built, const char *name)
{
    lz_binding *added = &built->inputs[built->input_count++];
    added->name = name;
    return &added->value;
}

/* The inputs of the command line, which come first and are few. The program's may be thousands. */
typedef struct given_inputs {
    size_t count;
    size_t *declared; /* for each, its number among the program's inputs, or SIZE_MAX */
} given_inputs;

/* Returns `count` if there is none of that name. */
static size_t given_find(const graph *built, const given_inputs *given, const char *name)
{
    size_t i = 0;
    while (i < given->count && strcmp(built->inputs[i].name, name) != 0)
        i++;
    return i;
}

/* The size that the given inputs give to a named extent, or -1. */
static int64_t extent_find(const graph *built, const given_inputs *given, const char *wanted)
{
    for (size_t i = 0; i < given->count; i++) {
        const lz_operand *value = &built->inputs[i].value;
        int rank = value->kind == LZ_OPERAND_ARRAY ? lz_rank(value->as.array) : 0;
        for (int axis = 0; axis < rank; axis++) {
            const char *name =
                lz_program_input_extent_name(built->program, given->declared[i], axis);
            if (name && strcmp(name, wanted) == 0)
                return lz_extent(value->as.array, axis);
        }
    }
    return -1;
}

/* Stands sample data in for a declared input that was not given. */
static outcome input_invent(graph *built, const given_inputs *given, size_t input)
{
    const char *name = lz_program_input_name(built->program, input);
    lz_dtype dtype = lz_program_input_dtype(built->program, input);
    lz_shape shape = lz_program_input_shape(built->program, input);
    if (given_find(built, given, name) < given->count)
        return DONE;
    if (shape.rank == 0 && lz_program_input_is_number(built->program, input)) {
        if (!built->placeholders && built->program == built->whole)
            report("note: '%s' was not given, so it is 1", name);
        *input_add(built, name) = lz_operand_bool(true);
        return DONE;
    }
    /* A plan is the same for every value of a number, but for a few exponents. */
    if (built->placeholders && lz_program_input_is_number(built->program, input)) {
        report("note: '%s' was not given, so it is 7", name);
        *input_add(built, name) = lz_operand_int(7);
        return DONE;
    }
    if (shape.rank < 0)
        return DONE;
    for (int axis = 0; axis < shape.rank; axis++) {
        const char *extent = lz_program_input_extent_name(built->program, input, axis);
        if (extent)
            shape.extents[axis] = extent_find(built, given, extent);
        if (shape.extents[axis] < 0)
            return report_misuse("the input '%s' is missing; give %s=FILE.npy, or %s=%s[...] with "
                                 "its extents for sample data",
                                 name, name, name, lz_dtype_name(dtype));
    }
    if (!built->placeholders && built->program == built->whole)
        report("note: '%s' was not given, so it is sample data", name);
    return value_sample(maker_of(built), name, dtype, shape, input_add(built, name));
}

static outcome inputs_invent(graph *built)
{
    size_t needed = lz_program_input_count(built->program);
    /* The last place takes the inputs that were not given. */
    given_inputs given = {built->input_count, calloc(built->input_count + 1, sizeof(size_t))};
    if (!given.declared)
        return report_no_memory();
    for (size_t i = 0; i < given.count; i++)
        given.declared[i] = SIZE_MAX;
    for (size_t i = 0; i < needed; i++)
        given.declared[given_find(built, &given, lz_program_input_name(built->program, i))] = i;
    outcome result = DONE;
    for (size_t i = 0; result == DONE && i < needed; i++)
        result = input_invent(built, &given, i);
    free(given.declared);
    return result;
}

static outcome inputs_load(graph *built, const request *asked)
{
    size_t needed = lz_program_input_count(built->program);
    built->input_count = 0;
    built->inputs = calloc(asked->input_count + needed + 1, sizeof *built->inputs);
    outcome result = built->inputs ? DONE : report_no_memory();
    for (size_t i = 0; result == DONE && i < asked->input_count; i++) {
        const pair *given = &asked->inputs[i];
        if (!lz_program_reads(built->program, given->name) && built->program == built->whole)
            report("warning: the program does not read '%s'", given->name);
        result =
            value_load(maker_of(built), given->name, given->value, input_add(built, given->name));
    }
    /* A forgotten input must not put made-up results in a file. */
    bool invents = asked->output_count == 0 || built->placeholders;
    return result == DONE && invents ? inputs_invent(built) : result;
}

/* ---- Statistics ---- */

static const struct {
    const char *name;
    lz_counter counter;
} statistics[STATISTIC_COUNT] = {{"kernel_launches", LZ_KERNEL_LAUNCHES},
                                 {"source_builds", LZ_SOURCE_BUILDS},
                                 {"binary_loads", LZ_BINARY_LOADS},
                                 {"peak_device_bytes", LZ_PEAK_DEVICE_BYTES},
                                 {"interpreted_launches", LZ_INTERPRETED_LAUNCHES},
                                 {"interpreter_builds", LZ_INTERPRETER_BUILDS}};

static uint64_t statistic_of(const graph *built, size_t number)
{
    uint64_t own = lz_counter_value(built->context, statistics[number].counter);
    uint64_t earlier = built->earlier[number];
    if (statistics[number].counter != LZ_PEAK_DEVICE_BYTES)
        return earlier + own;
    return own > earlier ? own : earlier;
}

bool graph_stats_write(FILE *stream, const void *data)
{
    lz_context *context = ((const graph *)data)->context;
    fputs("{\n  \"device\": ", stream);
    string_quote(stream, lz_device_name(context));
    for (size_t i = 0; i < STATISTIC_COUNT; i++)
        fprintf(stream, ",\n  \"%s\": %" PRIu64, statistics[i].name, statistic_of(data, i));
    fputs("\n}\n", stream);
    return !ferror(stream);
}

/* ---- Results ---- */

outcome graph_apply(graph *built, const request *asked)
{
    free(built->results);
    built->result_count = asked->output_count > 0 ? asked->output_count : 1;
    built->results = calloc(built->result_count, sizeof *built->results);
    const char **names = calloc(built->result_count, sizeof *names);
    outcome result = built->results && names ? DONE : report_no_memory();
    for (size_t i = 0; names && i < asked->output_count; i++)
        names[i] = asked->outputs[i].name;
    if (result == DONE &&
        lz_apply_at(NULL, built->context, built->program, built->input_count, built->inputs,
                    built->result_count, names, built->results, NULL) != LZ_OK)
        result = program_error_report();
    free(names);
    return result;
}

static outcome defines_add(lz_context *context, const request *asked)
{
    for (define_file *file = asked->defines; file < asked->defines + asked->define_count; file++) {
        if (!file->bytes && text_read(file->path, "a definition", MAX_PROGRAM_MEBIBYTES,
                                      &file->bytes, &file->size) != DONE)
            return FAILED;
        if (lz_define_source_at(NULL, context, file->path, file->bytes, file->size, NULL) != LZ_OK)
            return program_error_report();
    }
    return DONE;
}

outcome context_open(lz_context **context, const request *asked)
{
    *context = lz_open(&asked->options);
    if (!*context || lz_register_toolbox_at(NULL, *context) != LZ_OK)
        return report_last_error();
    lz_enter_at(NULL, *context); /* closed with the context */
    return defines_add(*context, asked);
}

outcome graph_open(graph *built, const request *asked)
{
    for (size_t i = 0; built->context && i < STATISTIC_COUNT; i++)
        built->earlier[i] = statistic_of(built, i);
    lz_close(built->context);
    free(built->inputs);
    built->inputs = NULL;
    built->placeholders = asked->options.plan_only;
    built->csv = asked->csv;
    request own = *asked;
    if (own.options.math == LZ_MATH_DEFAULT)
        own.options.math = lz_program_math(built->program, LZ_MATH_DEFAULT);
    outcome result = context_open(&built->context, &own);
    return result == DONE ? inputs_load(built, asked) : result;
}

void graph_free(graph *built)
{
    lz_close(built->context);
    lz_program_free(built->whole);
    free(built->inputs);
    free(built->results);
}
