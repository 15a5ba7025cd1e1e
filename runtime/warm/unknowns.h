/* What a program's declarations leave open, as the variables of a search: named extents, plain
 * numbers, and sizes that depend on data. */
#ifndef RUNTIME_WARM_UNKNOWNS_H
#define RUNTIME_WARM_UNKNOWNS_H

#include "jit/base/error.h"
#include "jit/base/list.h"
#include "lazuli/warm.h"
#include "runtime/warm/search.h"

#define LARGEST_EXTENT ((int64_t)1 << 40)

typedef struct unknowns {
    const lz_program *graph;
    search_space space;
    const char *names[SEARCH_VARIABLES];
    size_t first_guess; /* the variables from here on are sizes that depend on data */
    LIST(int64_t) landmarks;
    lz_binding *inputs; /* of the last rehearsal */
    size_t input_count;
} unknowns;

/* Returns NULL, or why the graph cannot be warmed. Either way they must be freed. */
error *unknowns_find(unknowns *u, const lz_program *program, const lz_sizes *sizes);

/* Adds a variable that the program does not mention. False if there is no room. */
bool unknowns_add(unknowns *u, search_variable variable);

/* After this, no other variable can be added. */
void unknowns_add_guesses(unknowns *u, size_t count);

/* Whether no input has over `largest` bytes at a point. */
bool unknowns_fit(const unknowns *u, const int64_t *point, uint64_t largest);

/* Evaluates the graph on the placeholders and numbers of a point. */
lz_status unknowns_rehearse(unknowns *u, lz_site site, lz_context *context, const int64_t *point,
                            lz_diagnostic *where);

/* Makes the nodes of a graph whose inputs have all their extents, and evaluates none. */
lz_status program_build(lz_context *context, const lz_program *program, lz_diagnostic *where);

void unknowns_free(unknowns *u);

#endif
