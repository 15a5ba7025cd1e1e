/* The state of reading one plan, which kernels.c and statements.c share. */
#ifndef RUNTIME_EXPLAIN_READING_H
#define RUNTIME_EXPLAIN_READING_H

#include "jit/files/floats.h"
#include "jit/graph/origins.h"
#include "runtime/explain/explainer.h"

/* What is known of a position in the plan's function. A value and the reshapes that are its only
 * use, as in sum(x, axis=0), are one thing to the user: all but `root` is kept at the last
 * of them. */
typedef struct spot {
    uint32_t root, consumers;
    uint32_t stated; /* the latest step with a statement for it, plus one */
    label *named;
} spot;

typedef struct reading {
    explainer *x;
    struct runtime *cx;
    const capture *t;
    const plan *made;
    const origin_table *origins;
    spot *spots;                 /* by position */
    lz_explained_array **arrays; /* by slot */
    uint32_t step, subject;      /* being written, and the root of the statement */
    size_t statement_count;
    cell number;
} reading;

static inline const ir_instruction *value_at(const reading *r, uint32_t position)
{
    return ir_at(r->made->function, position);
}

/* NULL for a stage. */
static inline node *node_at(const reading *r, uint32_t position)
{
    return value_at(r, position)->is_stage ? NULL : capture_node(r->t, value_at(r, position));
}

static inline spot *root_at(const reading *r, uint32_t position)
{
    return &r->spots[r->spots[position].root];
}

/* The planner's last stage of a long reduction is the value itself. */
static inline bool access_is_partial(const reading *r, const step_access *access)
{
    const ir_instruction *n = value_at(r, access->position);
    return access->stage && n->kind != IR_LAUNCH &&
           (n->kind != IR_REDUCE || shape_size(&access->shape) != shape_size(&n->shape));
}

/* An output of a whole kernel or a foreign call that nothing holds has no node of its own. */
static inline bool access_is_unused(const reading *r, const step_access *access)
{
    return value_at(r, access->position)->kind == IR_LAUNCH;
}

/* ---- loops.c ---- */

/* `kernels` is by step. Their values have all the names that they will get. */
void loops_explain(reading *r, lz_explained_kernel **kernels);

/* ---- statements.c ---- */

void spots_fill(reading *r);

/* The value's name, which is made up if it has none. */
const char *name_ensure(reading *r, uint32_t position);

/* One statement for each value that the step stores, that has a name, or that is used several
 * times. Its arrays must be known. */
const char *statements_of(reading *r, const step_summary *summary);
const char *sites_of(reading *r, const step_summary *summary);

/* Notes the results that are only another shape of some array. */
void views_write(reading *r);

#endif
