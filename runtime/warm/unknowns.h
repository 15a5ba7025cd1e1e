/* What a program's declarations leave open, as the variables of a search: named extents, plain
 * numbers, and sizes that depend on data. */
#ifndef RUNTIME_WARM_UNKNOWNS_H
#define RUNTIME_WARM_UNKNOWNS_H

#include "jit/base/error.h"
#include "jit/base/list.h"
#include "lazuli/warm.h"
#include "runtime/warm/search.h"

typedef struct unknowns {
    const lz_program *graph;
    search_space space;
    const char *names[SEARCH_VARIABLES];
    size_t first_guess; /* the variables from here on are sizes that depend on data */
    LIST(int64_t) landmarks;
    lz_binding *inputs; /* as unknowns_bind leaves them */
    size_t input_count;
} unknowns;

/* Returns NULL, or why the graph cannot be warmed. Either way they must be freed. */
error *unknowns_find(unknowns *u, const lz_program *program, const lz_sizes *sizes);
void unknowns_add_guesses(unknowns *u, size_t count);

/* Gives each input its placeholder or number at a point. False if a shape is too large. */
bool unknowns_bind(unknowns *u, lz_context *context, const int64_t *point);

void unknowns_free(unknowns *u);

#endif
