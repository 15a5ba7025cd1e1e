#define _GNU_SOURCE /* asprintf */

#include "cli/warm/sources.h"

#include "cli/graph.h"
#include "cli/paths.h"

#include <lazuli/extend.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void sources_note(sources *found, outcome result)
{
    if (result != DONE && found->worst != FAILED)
        found->worst = result;
}

const char *graph_undeclared(const lz_program *part)
{
    for (size_t i = 0; i < lz_program_input_count(part); i++)
        if (!lz_program_input_is_number(part, i) && lz_program_input_shape(part, i).rank < 0)
            return lz_program_input_name(part, i);
    return NULL;
}

static source_program *program_add(sources *found)
{
    source_program *more = realloc(found->programs, (found->count + 1) * sizeof *more);
    if (!more) {
        sources_note(found, report_no_memory());
        return NULL;
    }
    found->programs = more;
    more[found->count] = (source_program){.definitions_before = found->definitions.count};
    return &more[found->count++];
}

/* ---- C sources ---- */

static char *place_spell(const lz_found *call)
{
    char *place = NULL;
    return asprintf(&place, "%s:%zu", call->file, call->line) < 0 ? NULL : place;
}

static bool bound_copy(source_program *program, const lz_found *call)
{
    program->bound = calloc(call->input_count + 1, sizeof *program->bound);
    program->binds_all = call->kind == LZ_FOUND_EXPR;
    for (size_t i = 0; program->bound && i < call->input_count; i++) {
        const lz_found_input *input = &call->inputs[i];
        program->binds_all &= input->name != NULL;
        if (!input->name)
            continue;
        lz_binding *copy = &program->bound[program->bound_count++];
        copy->value.kind = input->kind_is_known ? input->kind : LZ_OPERAND_ARRAY;
        copy->name = strdup(input->name);
        if (!copy->name)
            return false;
    }
    return program->bound != NULL;
}

/* A header's calls come once for each file that includes it. */
static bool call_is_known(const sources *found, const char *place, const char *text)
{
    for (size_t i = 0; i < found->count; i++) {
        const source_program *known = &found->programs[i];
        if (known->place && strcmp(known->place, place) == 0 &&
            (known->text && text ? strcmp(known->text, text) == 0 : known->text == text))
            return true;
    }
    return false;
}

static outcome definition_take(sources *found, const char *place, const char *text)
{
    if (lz_define_at(place, found->context, text) != LZ_OK)
        return program_error_report();
    if (found->loaded)
        return DONE;
    char *copy = strdup(text);
    outcome result = copy ? word_add(&found->definitions, copy) : report_no_memory();
    if (result != DONE)
        free(copy);
    return result; /* NOLINT(clang-analyzer-unix.Malloc): the list has the copy */
}

/* The later texts come first, since a helper may be written after the code that it serves. */
void sources_define_for(sources *found, const source_program *program)
{
    const word_list *texts = &found->definitions;
    for (size_t i = 0; i < texts->count; i++) {
        const char *text = texts->words[(program->definitions_before + i) % texts->count];
        if (lz_define_at(NULL, found->context, text) != LZ_OK)
            sources_note(found, program_error_report());
    }
}

static void call_take(const lz_found *call, void *data)
{
    sources *found = data;
    char *place = place_spell(call);
    if (!place) {
        sources_note(found, report_no_memory());
    } else if (call->kind == LZ_FOUND_DEFINE) {
        if (call->text)
            sources_note(found, definition_take(found, place, call->text));
    } else if (!call_is_known(found, place, call->text)) {
        source_program *program = program_add(found);
        if (program) {
            program->name = program->place = place;
            program->text = call->text ? strdup(call->text) : NULL;
            if ((call->text && !program->text) || !bound_copy(program, call))
                sources_note(found, report_no_memory());
            return;
        }
    }
    free(place);
}

static const char *number_type(const source_program *program, const char *name)
{
    static const char *const types[] = {[LZ_OPERAND_BOOL] = "scalar[bool]",
                                        [LZ_OPERAND_INT] = "int",
                                        [LZ_OPERAND_UINT] = "int",
                                        [LZ_OPERAND_FLOAT] = "float",
                                        [LZ_OPERAND_COMPLEX] = "complex"};
    for (size_t i = 0; i < program->bound_count; i++)
        if (strcmp(program->bound[i].name, name) == 0)
            return types[program->bound[i].value.kind];
    return NULL;
}

/* C has declared the numbers already. They go in front on the first line, so lines keep their
 * numbers. */
static outcome numbers_declare(source_program *program)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return report_no_memory();
    for (size_t i = 0; i < lz_program_input_count(program->parsed); i++) {
        const char *name = lz_program_input_name(program->parsed, i);
        if (lz_program_input_dtype(program->parsed, i) == LZ_NO_DTYPE && number_type(program, name))
            fprintf(stream, "%s: %s; ", name, number_type(program, name));
    }
    bool added = ftell(stream) > 0;
    fputs(program->text, stream);
    outcome result = fclose(stream) == 0 ? DONE : report_no_memory();
    lz_program *declared = added && result == DONE ? lz_parse_at(program->place, text, NULL) : NULL;
    bool complete = declared && !graph_undeclared(declared);
    lz_program_free(complete ? program->parsed : declared);
    if (complete)
        program->parsed = declared;
    free(text);
    return result;
}

static void call_parse(sources *found, source_program *program)
{
    program->parsed = lz_parse_at(program->place, program->text, NULL);
    sources_note(found, program->parsed ? numbers_declare(program) : program_error_report());
}

/* ---- Inputs of every kind ---- */

/* The headers that came with this command serve a source whose flags name no others. They
 * are beside it in a build folder, and beside its folder once it is installed. */
static outcome headers_add(word_list *flags, char *folder, size_t size)
{
    static const char built[] = "/include", installed[] = "/../include";
    ssize_t length = readlink("/proc/self/exe", folder, size - sizeof installed);
    folder[length > 0 ? length : 0] = '\0';
    char *name = strrchr(folder, '/');
    if (!name)
        return DONE;
    memcpy(name, built, sizeof built);
    if (access(folder, F_OK) != 0)
        memcpy(name, installed, sizeof installed);
    outcome result = word_add(flags, "-idirafter");
    return result == DONE ? word_add(flags, folder) : result;
}

static bool input_is_c(const char *input)
{
    static const char *const extensions[] = {".c", ".h", ".cc", ".cpp", ".cxx", ".hpp"};
    for (size_t i = 0; i < sizeof extensions / sizeof extensions[0]; i++)
        if (word_has_extension(input, extensions[i]))
            return true;
    return false;
}

static void input_load(sources *found, const char *input)
{
    if (input_is_c(input)) {
        if (lz_find_programs_at(NULL, input, found->database, found->compiler_flags.words,
                                call_take, found) != LZ_OK)
            sources_note(found, program_error_report());
        return;
    }
    if (found->loaded)
        return;
    if (!word_has_extension(input, ".lz") && access(input, F_OK) == 0) {
        sources_note(found, report_misuse("%s: an input is a .lz file, a C source or the text of a "
                                          "program; OpenCL C goes after --define",
                                          input));
        return;
    }
    graph built;
    sources_note(found, graph_parse(&built, &(request){.program = input}));
    source_program *program = built.whole ? program_add(found) : NULL;
    if (!program) {
        lz_program_free(built.whole);
        return;
    }
    program->name = input;
    program->parsed = built.whole;
}

void sources_load(sources *found, const request *asked)
{
    if (asked->output_count > 0 || (found->inputs.count == 0 && !found->may_be_empty)) {
        sources_note(found, report_misuse("%s; see --help", asked->output_count > 0
                                                                ? "this command has no -o"
                                                                : "no input was given"));
        return;
    }
    if (!found->loaded)
        sources_note(found,
                     headers_add(&found->compiler_flags, found->headers, sizeof found->headers));
    request planning = *asked;
    planning.options.plan_only = true;
    lz_close(found->context);
    sources_note(found, context_open(&found->context, &planning));
    if (found->worst != DONE) {
        lz_close(found->context);
        found->context = NULL;
        return;
    }
    for (size_t i = 0; i < found->inputs.count; i++)
        input_load(found, found->inputs.words[i]);
    for (size_t i = 0; i < found->count && !found->loaded; i++)
        if (found->programs[i].text)
            call_parse(found, &found->programs[i]);
    found->loaded = true;
}

void sources_free(sources *found)
{
    for (size_t i = 0; i < found->count; i++) {
        source_program *program = &found->programs[i];
        for (size_t k = 0; k < program->bound_count; k++)
            free((char *)program->bound[k].name);
        lz_program_free(program->parsed);
        free(program->bound);
        free(program->text);
        free(program->place);
    }
    for (size_t i = 0; i < found->definitions.count; i++)
        free((char *)found->definitions.words[i]);
    free((void *)found->definitions.words);
    lz_close(found->context);
    free(found->programs);
    free((void *)found->inputs.words);
    free((void *)found->compiler_flags.words);
}
