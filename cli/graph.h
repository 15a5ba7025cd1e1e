/* From a request to pending arrays: the part that every subcommand with a program shares. */
#ifndef CLI_GRAPH_H
#define CLI_GRAPH_H

#include "cli/files.h"
#include "cli/request.h"

#include <stdio.h>

enum {
    STATISTIC_COUNT = 6
};

typedef struct graph {
    lz_program *whole;
    const lz_program *program; /* the whole, or one of its graphs */
    bool placeholders;         /* inputs have types and shapes, and no values */
    lz_csv_options csv;
    lz_context *context;
    lz_binding *inputs;
    size_t input_count;
    lz_array *results; /* one for each output of the request, or else the last value */
    size_t result_count;
    uint64_t earlier[STATISTIC_COUNT]; /* of the contexts that it has closed */
} graph;

/* A graph is built in three stages, and must be freed whatever their outcome. The first parses the
 * program. The second opens the device and loads the inputs, closing what an earlier
 * call opened. */
outcome graph_parse(graph *built, const request *asked);
outcome graph_open(graph *built, const request *asked);

/* Opens a context, with a scope and all that programs may call. Close it whatever the outcome. */
outcome context_open(lz_context **context, const request *asked);

/* The last stage, which may be repeated. The results belong to the innermost scope. */
outcome graph_apply(graph *built, const request *asked);

void graph_free(graph *built);

/* Reports the library's last error, and tells a mistake in the program from any other failure. */
outcome program_error_report(void);

/* A file_writer for --stats, whose data is the graph. */
bool graph_stats_write(FILE *stream, const void *data);

#endif
