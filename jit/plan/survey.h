/* The planner's copy of the function: long reductions and scans are split in stages, and each entry
 * knows what lies beneath it. */
#ifndef JIT_PLAN_SURVEY_H
#define JIT_PLAN_SURVEY_H

#include "jit/plan/plan.h"
#include "jit/plan/rounds.h"
#include "jit/plan/split.h"
#include "jit/plan/writes.h"

#define NO_ENTRY UINT32_MAX

typedef struct entry {
    const ir_instruction *instruction;                       /* NULL if the survey added it */
    uint32_t position;                                       /* of that */
    uint8_t kind, dtype, op, axes, component, operand_count; /* as in an instruction */
    uint32_t operands[ENTRY_MAX_OPERANDS]; /* the first, if there are more: see entry_operands */
    lz_shape shape;
    int64_t size;

    /* With parts, a reduction is partial: its shape is [parts, results]. A scan with parts has two
     * more operands: such partial results, and their scan. Each names the first of as many
     * neighbouring entries as the combiner has components. */
    loop_split split;

    uint32_t loop;  /* plus one: the entry of the counter of the innermost loop that it is in */
    bool in_rounds; /* that loop is fused, so the entry is never stored */
    bool is_filled; /* it is one scalar all over, and the driver stores it */
    bool wanted;    /* the caller gets it */
    bool serial;
    bool stored;   /* it must be in a buffer */
    bool in_place; /* it is written over operand 0 */
    bool free;     /* a leaf or a short chain of views of one: cheaper to redo than to store */
    bool reduced;  /* it follows a reduction or scan of its own size, element by element */
    bool border;   /* an update: see write_facts */
    bool joined, ends_join; /* likewise */
    /* Of a join of equal pieces: their number, and whether any is a roll of computed values. */
    uint8_t pieces;
    bool shifted;
    bool by_choice; /* its stores would be so scattered that each element had better pick a piece */
    /* Plus one: such a join, if this is it or an elementwise function of it; and that
     * one's cost. */
    uint32_t join;
    uint8_t above_join;
    /* See epilogues.c. */
    uint32_t upstream;  /* plus one: the latest product that it depends on */
    uint32_t product;   /* plus one: the one in whose epilogue it could be */
    bool follows;       /* it has one element for each of that product's */
    bool dominates;     /* and all uses of the product pass through it */
    bool holed;         /* it depends on an IR_HOLE, so it cannot be stored */
    uint32_t open_uses; /* of a product: those of its followers so far, other than by followers */
    uint32_t consumers, updates;
    uint32_t reducers; /* the consumers that are reductions */
    uint32_t partials; /* plus one: the latest partial reduction with this as its last operand */
    int64_t cost;      /* of computing one element from what will be stored anyway */
    int64_t footprint; /* the largest array that it reads */
    int64_t fused_footprint; /* the same, if no reduction or scan beneath it is stored */
    int64_t bulk;            /* its size, less what is only broadcast or computed from positions */

    /* For the fusion pass. */
    uint8_t cut;          /* cut_reason: why a reshape of it is stored */
    bool follows_result;  /* an earlier entry is another result of the same call */
    uint32_t next_result; /* a later one, or 0 */
    uint32_t carried;     /* of an IR_CARRIED in rounds: its load */
    bool required;        /* in a buffer, by a step that makes no demand for it */
    uint32_t first_demand, first_folded;
    uint32_t earliest_cluster; /* clusters before this one run too late to store it */
    uint32_t home;             /* the entry whose buffer it uses: itself, unless it is a reshape */
} entry;

typedef struct entry_list {
    entry *items;
    size_t count, capacity;
    uint32_t *places;          /* the entry for each position in the function */
    LIST(rounds_layout) fused; /* loops, in order */
} entry_list;

static inline bool entry_is_view(const entry *e)
{
    return e->kind == IR_VIEW || e->kind == IR_RESHAPE;
}

/* Whether it is in a buffer that no cluster fills. */
static inline bool entry_is_given(const entry *e)
{
    return e->kind == IR_ARRAY || e->kind == IR_CARRIED || e->kind == IR_FINAL;
}

static inline bool entry_is_cut(const entry *e)
{
    return e->instruction && e->instruction->is_cut && !e->in_rounds;
}

static inline bool entry_has_loop(const entry *e)
{
    return e->kind == IR_REDUCE || e->kind == IR_SCAN;
}

static inline bool entry_is_partial(const entry *e)
{
    return e->kind == IR_REDUCE && e->split.parts > 0;
}

/* The operands that a reduction or scan combines. */
static inline int entry_term_count(const entry *e)
{
    return e->kind == IR_SCAN && e->split.parts > 0 ? e->operand_count - 2 : e->operand_count;
}

/* The type of one component of a reduction's or a scan's state. */
lz_dtype entry_state_dtype(const entry *entries, const entry *e, int component);

/* Lists them all, up to MAX_LISTED_OPERANDS, and returns their number. */
int entry_operands(const entry_list *entries, const entry *e, uint32_t *operands);

/* Of one element, from its operands. */
int entry_own_cost(const entry *e);

/* Positions of counters. */
typedef LIST(uint32_t) loop_list;

/* False when memory runs out. It fuses none of the loops that are `refused`. */
bool survey_function(const ir_function *f, const device_limits *limits, const loop_list *refused,
                     entry_list *entries);

/* In how many parts to split loops of `length` steps so that `count` of them fill the device; 1 if
 * they do already. `columns` says that neighbours in memory belong to different loops. */
int64_t parts_for(const device_limits *limits, int64_t count, int64_t length, bool columns);

/* Whether such loops need more than one kernel: they are too few, and cannot be linked. */
bool loops_need_stages(const device_limits *limits, int64_t count, int64_t length, bool columns);

/* ---- epilogues.c ---- */

/* Fills in what the last entry has to do with products. */
void epilogue_note(entry_list *list);

/* Of a reduction over a product's rows and more: the axis that an epilogue could take first, as a
 * bit. Otherwise 0. */
unsigned epilogue_axis(const entry_list *list, const entry *reduction);

/* The parts that a reduction needs if it is to be in an epilogue: one for each span of columns. It
 * is 0 if it cannot be. */
int64_t epilogue_parts(const entry_list *list, const entry *reduction);

/* ---- pieces.c ---- */

/* These fill in the fields for joins: of the update that ends one, an IR_ELIMINATE and
 * an IR_APPLY. */
void join_note(entry_list *list, uint32_t index, int pieces, const device_limits *limits);
void join_note_elimination(entry *e, uint32_t index);
void join_inherit(const entry_list *list, entry *e);

/* Whether it is a join for whose every element no kernel should compute all the pieces. */
bool join_is_costly(const entry *e);

#endif
