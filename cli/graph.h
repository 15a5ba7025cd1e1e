/* From a request to pending arrays: the part that every subcommand with a program shares. */
#ifndef CLI_GRAPH_H
#define CLI_GRAPH_H

#include "cli/files.h"
#include "cli/request.h"

#include <stdio.h>

enum {
    STATISTIC_COUNT = 4
};

typedef struct graph {
    lz_program *whole;
    const lz_program *program; /* the whole, or one of its graphs */
    bool placeholders;         /* inputs have types and shapes, and no values */
    lz_context *context;
    lz_binding *inputs;
    size_t input_count;
    lz_array *results; /* one for each output of the request, or else the last value */
    size_t result_count;
    uint64_t earlier[STATISTIC_COUNT]; /* of the contexts that it has closed */
} graph;

/* Parses the program, opens the device, loads the inputs and applies the program to them. The graph
 * must be freed whatever the outcome. */
outcome graph_build(graph *built, const request *asked);
void graph_free(graph *built);

/* The first two stages of that. The second closes what an earlier call of it opened. */
outcome graph_parse(graph *built, const request *asked);
outcome graph_open(graph *built, const request *asked);

/* Opens a context, with a scope and all that programs may call. Close it whatever the outcome. */
outcome context_open(lz_context **context, const request *asked);

/* The last stage, which may be repeated. The results belong to the innermost scope. */
outcome graph_apply(graph *built, const request *asked);

/* Writes a result for -o: as PNG or JPEG if the file's name says so, and otherwise as .npy. */
outcome graph_result_save(file_set *files, size_t index, lz_array result);

/* Reports the library's last error, and tells a mistake in the program from any other failure. */
outcome program_error_report(void);

/* A file_writer for --stats, whose data is the graph. */
bool graph_stats_write(FILE *stream, const void *data);

#endif
