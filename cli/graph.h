/* From a request to pending arrays: the part that every subcommand with a program shares. */
#ifndef CLI_GRAPH_H
#define CLI_GRAPH_H

#include "cli/request.h"

typedef struct graph {
    lz_program *program;
    lz_context *context;
    lz_binding *inputs;
    size_t input_count;
    lz_array *results; /* one for each output of the request, or else the last value */
    size_t result_count;
} graph;

/* Parses the program, opens the device, loads the inputs and applies the program to them. The graph
 * must be freed whatever the outcome. */
outcome graph_build(graph *built, const request *asked);
void graph_free(graph *built);

#endif
