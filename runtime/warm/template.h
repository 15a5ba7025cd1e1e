/* A template is the program of one evaluation, with a hole for each size in it. */
#ifndef RUNTIME_WARM_TEMPLATE_H
#define RUNTIME_WARM_TEMPLATE_H

#include "jit/base/list.h"
#include "jit/ir/listing.h"
#include "lazuli/language.h"

typedef struct template_hole {
    size_mark mark;
    size_t offset; /* in the body */
    uint32_t line;
    bool is_declared; /* an extent of an input */
} template_hole;

typedef struct graph_template {
    text body;
    text endings[HOLDING_COUNT]; /* the line that evaluates; empty if an earlier one is the same */
    LIST(template_hole) holes;
    uint64_t family; /* equal for those that differ only in their sizes and endings */
} graph_template;

/* False when memory runs out. Either way it must be freed. */
bool template_create(graph_template *made, const ir_function *f, lz_math math);

/* The program with a size for each hole; or NULL, with the last error set. */
lz_program *template_parse(const graph_template *t, const int64_t *sizes, holding held);

/* The same for its lines up to `last_line`, which evaluate nothing. */
lz_program *template_parse_start(const graph_template *t, const int64_t *sizes, uint32_t last_line);

void template_free(graph_template *t);

#endif
