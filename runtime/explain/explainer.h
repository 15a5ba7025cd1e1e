/* Gathers an explanation from the plans of one or more evaluations. A failed allocation is
 * remembered, so that the work reads straight through and is checked at the end. */
#ifndef RUNTIME_EXPLAIN_EXPLAINER_H
#define RUNTIME_EXPLAIN_EXPLAINER_H

#include "jit/base/table.h"
#include "jit/graph/capture.h"
#include "jit/graph/graph.h"
#include "jit/plan/summary.h"
#include "lazuli/explain.h"

/* The public part, and all the memory that it points to. */
typedef struct explanation {
    lz_explanation shown; /* first, so that it leads to the rest */
    LIST(lz_explained_kernel *) kernels;
    LIST(void *) blocks;
} explanation;

/* A value's name. It holds the node, so that no other can come to have its address. A stage has
 * none. */
typedef struct label {
    table_link link; /* its key is `named` */
    node *named;
    const char *name;
    lz_explained_array *array; /* once it is stored */
    struct label *next_masked;
} label;

typedef struct explainer {
    explanation *made;
    table labels, names;
    label *masked;       /* those of masked values that have yet to be compacted */
    text views;          /* statements for the results that need no kernel */
    const char *paused;  /* the operation that made the latest evaluation */
    const char *device;  /* its name; "" if there is none */
    uint64_t most_bytes; /* in one array on it */
    uint64_t unfused_bytes;
    bool guessed; /* some size depends on data */
    bool failed;
} explainer;

/* ---- explainer.c ---- */

/* NULL when memory runs out. */
explainer *explainer_create(void);

/* Zeroed memory, with a spare byte, and strings that last as long as the explanation. A failure
 * gives NULL and "". */
void *explainer_allocate(explainer *x, size_t count, size_t size);
const char *explainer_keep(explainer *x, text *taken);

/* `wish`, or if that is taken, wish_2 and so on. A `numbered` one is wish1, wish2... */
const char *explainer_name(explainer *x, const char *wish, size_t length, bool numbered);

/* These need the context locked. A node keeps its first name. */
label *label_find(explainer *x, const node *n);
label *label_add(explainer *x, node *n, const char *name);
void label_wish(explainer *x, node *n, const char *wish, size_t length);
/* Gives compacted values the names that they had while they were masked. */
void labels_pass_on(explainer *x);
void labels_release(explainer *x, graph *g);

/* Frees the explainer, and returns its explanation; NULL if memory ran out on the way. */
lz_explanation *explainer_finish(explainer *x);
void explainer_abandon(explainer *x);

/* ---- kernels.c ---- */

/* Adds the kernels of one evaluation. Fails the call if the capture has no plan. */
void explainer_add(explainer *x, call *c, const capture *t);

/* ---- wording.c ---- */

/* A few words, such as "kernel size". */
const char *cut_name(lz_cut cut);

/* `subject` is the array that was cut, or the operation that evaluated. */
void cut_describe(text *out, lz_cut cut, const char *subject);

void text_write(text *out, const explainer *x);
void graphviz_write(text *out, const explainer *x);

#endif
