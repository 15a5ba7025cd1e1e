/* The inputs of `lazuli warm` and `lazuli check`: the programs in .lz files, recordings and C
 * sources, and the functions that those define. */
#ifndef CLI_WARM_SOURCES_H
#define CLI_WARM_SOURCES_H

#include "cli/request.h"

typedef struct source_program {
    char *place;        /* "file:line" in a C source; NULL for any other */
    const char *name;   /* the place, the file, or the text as it was given */
    char *text;         /* in a C source; NULL if it is no constant there */
    lz_program *parsed; /* NULL if it has no text, or a mistake */
    bool binds_all;     /* `bound` has every input that the C call gives */
    size_t definitions_before;
    size_t bound_count;
    lz_binding *bound; /* with a number, or an empty handle for an array; the names are owned */
} source_program;

typedef struct sources {
    word_list inputs, compiler_flags;
    const char *database; /* the folder of compile_commands.json, or NULL */
    char headers[4096];
    lz_context *context;
    source_program *programs;
    size_t count;
    word_list definitions; /* the texts given to lz_define, in order; owned */
    bool loaded;
    outcome worst;
    bool may_be_empty; /* of inputs */
} sources;

/* The flags that both commands have. */
#define SOURCES_FLAGS(found)                                                  \
    {"", .list = &(found)->inputs}, {"--", .list = &(found)->compiler_flags}, \
    {                                                                         \
        "-p", .value = &(found)->database                                     \
    }

/* Opens a context that only plans, defines the inputs' functions in it, and parses their programs.
 * It reports every mistake and goes on; `worst` is then not DONE, and `context` may be NULL. A
 * second call only opens another context with the same functions. */
void sources_load(sources *found, const request *asked);
void sources_free(sources *found);

/* Where texts define one name, gives it the meaning that it last got before the program. */
void sources_define_for(sources *found, const source_program *program);

/* Keeps the worse outcome. A failure outweighs a mistake, since it may hide more of them. */
void sources_note(sources *found, outcome result);

/* The first input of the graph that has no declared shape and is no number, or NULL. */
const char *graph_undeclared(const lz_program *part);

/* Whether it is in a C source that does not tell its text, or its inputs' shapes. */
static inline bool program_needs_recording(const source_program *program)
{
    return program->place && (!program->text || graph_undeclared(program->parsed));
}

#endif
