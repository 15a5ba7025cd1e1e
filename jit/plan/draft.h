/* A kernel while it is being planned: like its description, but with actual numbers, in no order,
 * and with holes for values that the fusion pass has yet to reach.
 *
 * Equal values are one value. If memory runs out the draft is marked, and goes on returning value
 * 0, which is the position zero. */
#ifndef JIT_PLAN_DRAFT_H
#define JIT_PLAN_DRAFT_H

#include "jit/base/list.h"
#include "jit/ir/routine.h"
#include "jit/plan/kernel.h"
#include "jit/plan/split.h"

typedef uint32_t value_id;
typedef uint64_t axis_set;

enum {
    DRAFT_MAX_AXES = 64,
    DRAFT_MAX_COVERS = 6,
    INDEX_DTYPE = LZ_NO_DTYPE,           /* until the width of indices is known */
    VALUE_DEMAND = INSTRUCTION_STORE + 1 /* entry `number` at the positions in its terms */
};

typedef struct term {
    value_id value;
    int64_t coefficient;
} term;

typedef struct value {
    uint8_t kind; /* instruction_kind, or VALUE_DEMAND */
    uint8_t dtype, op, operand_count;
    value_id operands[3]; /* a demand gets one when it is met */
    uint32_t first_term, term_count;
    /* A sum's offset, a divisor, a constant or a component; the axis, loop or entry concerned. */
    int64_t number;
    int64_t low, high; /* of an index, inclusive */
    axis_set axes;     /* that it depends on */
    uint32_t place;    /* in the draft's order, plus one */
    uint16_t stage;
    uint8_t reserved_bytes;          /* of arguments, in case a demand is met by a load */
    bool scattered, staged, of_scan; /* as in an instruction */
} value;

/* A position for each axis of an array, each a sum. */
typedef struct location {
    value_id at[LZ_MAX_RANK];
} location;

typedef struct axis_list {
    int count;
    uint8_t axes[SPACE_MAX_AXES];
} axis_list;

typedef struct draft_space {
    axis_list list;
    int parent, depth;
} draft_space;

typedef struct draft {
    bool failed;
    uint32_t opaque;  /* the entry, if this is a fixed kernel, a launch or a bare allocation */
    uint32_t updated; /* the entry, if this writes in place */
    uint32_t seed;    /* the entry that it was made to store */
    uint8_t apart;    /* cut_reason: why no draft before it could */

    LIST(value) values;
    LIST(term) terms;
    LIST(value_id) stores;
    LIST(value_id) order; /* of the values that stores need, operands first */
    value_id *table;      /* of equal values, each plus one */
    size_t table_size;

    int axis_count, space_count, cover_count;
    int64_t extents[DRAFT_MAX_AXES];
    value_id axis_values[DRAFT_MAX_AXES];
    draft_space spaces[KERNEL_MAX_SPACES];
    /* Axes whose every combination the kernel visits once: shapes that it can store. */
    axis_list covers[DRAFT_MAX_COVERS];

    /* If there are parts, axis 0 of space 0 picks one, and the loop runs over that part alone. */
    loop_split split;
    bool partial; /* it stores partial results */
    bool serial;  /* a loop directly inside space 0 must be serial, as deeper ones always are */

    const user_function *functions[KERNEL_MAX_FUNCTIONS]; /* that it calls, then NULL */

    int64_t size;           /* a measure of build time */
    int64_t argument_bytes; /* an estimate */
} draft;

draft *draft_create(void);
void draft_destroy(draft *d);

static inline value *draft_value(const draft *d, value_id id)
{
    return &d->values.items[id];
}

static inline const term *draft_terms(const draft *d, const value *v)
{
    return d->terms.items + v->first_term;
}

/* The value equal to `model` with these terms, added if it is new. Its axes are those of the model,
 * the operands and the terms. */
value_id draft_intern(draft *d, value model, const term *terms);

value_id draft_apply(draft *d, int op, lz_dtype dtype, int count, const value_id *operands);
void draft_store(draft *d, uint32_t target, lz_dtype dtype, value_id address, value_id stored);

/* ---- Axes and spaces ---- */

/* Adds an axis at the end of a space. */
int draft_add_axis(draft *d, int space, int64_t extent);

/* Whether the axes have just these extents, in order. */
bool draft_has_extents(const draft *d, const uint8_t *axes, int count, const lz_shape *extents);

/* The loop over these extents inside `parent`, added if there is none. */
int draft_loop(draft *d, int parent, const lz_shape *extents);

/* Moves the outer axes other than `outer` into a loop, the draft's first. */
void draft_partition(draft *d, axis_set outer);

/* Adds the axis of parts. */
void draft_split(draft *d, loop_split split);

void draft_add_cover(draft *d, const axis_list *cover);

axis_set axis_list_set(const axis_list *list);

/* The axes of a space and those around it, less the axis of parts. */
axis_set draft_path(const draft *d, int space);

/* The innermost space with one of these axes. */
int draft_space_of(const draft *d, axis_set axes);

/* How many combinations of positions the axes have, at most SHAPE_MAX_SIZE. */
int64_t draft_count(const draft *d, axis_set axes);

/* ---- Order ---- */

/* Once every demand is met: fills in `order`, with demands replaced by what meets them, and the
 * axes, stage and place of each value in it. */
void draft_order(draft *d);

#endif
