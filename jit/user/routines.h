/* All that the user has added to one context. The context's lock guards it. */
#ifndef JIT_USER_ROUTINES_H
#define JIT_USER_ROUTINES_H

#include "jit/graph/graph.h"
#include "jit/ir/routine.h"

/* Each thing in a table is one block of memory, except a definition. */
typedef struct routines {
    table kernels;     /* user_kernel */
    table definitions; /* definition */
    table foreigns;    /* registered_foreign */
    table names;       /* registered_name */
    text key;          /* working memory */
} routines;

typedef struct registered_foreign {
    table_link link; /* its key is the name */
    lz_foreign foreign;
} registered_foreign;

/* Made on first use. NULL if the call has failed, or fails now. */
routines *routines_of(call *c);

/* For a context that has closed. It runs the user's release callbacks. */
void routines_free(routines *all);

/* Has the foreign calls keep at most that much device memory if they can; returns what they do. */
uint64_t foreigns_trim(const graph *g, uint64_t bytes);

void definition_free(definition *defined);

/* Copies a size-tagged struct over our own, which keeps its defaults for fields that the caller's
 * lacks. `start` names the macro to start from. */
bool call_take_struct(call *c, void *own, size_t own_size, const void *given, const char *start);

/* An operand as a node of a parameter's type, unless that would lose a fraction or an imaginary
 * part. `parameter` and `owner` are for the message. */
node *node_of_argument(call *c, lz_operand operand, lz_dtype dtype, const char *parameter,
                       size_t parameter_length, const char *owner);

/* Finishes the call with a handle for each node, or with its failure in every result. `results` may
 * be NULL, and the nodes are not looked at after a failure. */
lz_status call_finish_several(call *c, size_t count, node *const *nodes, lz_array *results);

#endif
