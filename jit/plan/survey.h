/* The planner's copy of the tape: long reductions and scans are split in stages, and each entry
 * knows what lies beneath it. */
#ifndef JIT_PLAN_SURVEY_H
#define JIT_PLAN_SURVEY_H

#include "jit/graph/call.h"
#include "jit/plan/split.h"
#include "jit/plan/tape.h"

#define NO_ENTRY UINT32_MAX

enum {
    WHOLE_PRODUCT = 2 /* as a component of COMBINE_SCALED_PRODUCT: the number that the two make */
};

typedef struct entry {
    const node *source;                                      /* NULL if the survey added it */
    uint32_t position;                                       /* of the source, on the tape */
    uint8_t kind, dtype, op, axes, component, operand_count; /* as in a node */
    uint32_t operands[NODE_MAX_OPERANDS];
    lz_shape shape;
    int64_t size;

    /* With parts, a reduction is partial: its shape is [parts, results]. A scan with parts has two
     * more operands: such partial results, and their scan. Each names the first of as many
     * neighbouring entries as the combiner has components. */
    loop_split split;

    bool wanted;   /* its node gets the result */
    bool serial;   /* see orders.h */
    bool stored;   /* it must be in a buffer */
    bool in_place; /* it is written over operand 0 */
    bool free;     /* a leaf or a short chain of views of one: cheaper to redo than to store */
    bool reduced;  /* it follows a reduction or scan of its own size, element by element */
    uint32_t consumers, updates;
    uint32_t partials; /* plus one: the latest partial reduction with this as its last operand */
    int64_t cost;      /* of computing one element from what will be stored anyway */
    int64_t footprint; /* the largest array that it reads */
    int64_t origin;    /* the same, if no reduction or scan beneath it is stored */

    /* For the fusion pass. */
    uint8_t cut; /* cut_reason: why a reshape of it is stored */
    uint32_t first_demand;
    uint32_t earliest_draft; /* drafts before this one run too late to store it */
    uint32_t home;           /* the entry whose buffer it uses: itself, unless it is a reshape */
} entry;

typedef LIST(entry) entry_list;

static inline bool entry_is_view(const entry *e)
{
    return e->kind == NODE_VIEW || e->kind == NODE_RESHAPE;
}

static inline bool entry_has_loop(const entry *e)
{
    return e->kind == NODE_REDUCE || e->kind == NODE_SCAN;
}

static inline bool entry_is_partial(const entry *e)
{
    return e->kind == NODE_REDUCE && e->split.parts > 0;
}

/* The operands that a reduction or scan combines. */
static inline int entry_term_count(const entry *e)
{
    return e->kind == NODE_SCAN && e->split.parts > 0 ? e->operand_count - 2 : e->operand_count;
}

/* The type of one component of a reduction's or a scan's state. */
lz_dtype entry_state_dtype(const entry *entries, const entry *e, int component);

/* As node_operands. */
int entry_operands(const entry *entries, const entry *e, uint32_t *operands);

/* Of one element, from its operands. */
int entry_own_cost(const entry *e);

/* False when memory runs out. */
bool survey_tape(const tape *t, const device_limits *limits, entry_list *entries);

/* In how many parts to split loops of `length` steps so that `count` of them fill the device; 1 if
 * they do already. `columns` says that neighbours in memory belong to different loops. */
int64_t parts_for(const device_limits *limits, int64_t count, int64_t length, bool columns);

/* Whether such loops need more than one kernel: they are too few, and cannot be linked. */
bool loops_need_stages(const device_limits *limits, int64_t count, int64_t length, bool columns);

#endif
