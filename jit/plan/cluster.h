/* A fusion cluster, which is a kernel while it is being planned: like its description, but with
 * actual numbers, in no order, and with holes for values that the fusion pass has yet to reach.
 *
 * Equal values are one value. If memory runs out the cluster is marked, and goes on returning value
 * 0, which is the position zero. */
#ifndef JIT_PLAN_CLUSTER_H
#define JIT_PLAN_CLUSTER_H

#include "jit/base/list.h"
#include "jit/ir/routine.h"
#include "jit/plan/kernel.h"
#include "jit/plan/split.h"

typedef uint32_t value_id;
typedef LIST(value_id) value_list;
typedef uint64_t axis_set;

enum {
    CLUSTER_MAX_AXES = 64,
    CLUSTER_MAX_COVERS = 6,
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
    uint32_t place;    /* in the cluster's order, plus one */
    uint16_t stage;
    uint8_t reserved_bytes;            /* of arguments, in case a demand is met by a load */
    bool rare;                         /* a demand, or a selected position, that only borders use */
    bool scattered, streamed, of_scan; /* as in an instruction */
    uint8_t versions, layout, strand, strands; /* likewise */
} value;

/* A position for each axis of an array, each a sum. */
typedef struct location {
    value_id at[LZ_MAX_RANK];
} location;

typedef struct axis_list {
    int count;
    uint8_t axes[SPACE_MAX_AXES];
} axis_list;

typedef struct cluster_space {
    axis_list list;
    int parent, depth;
} cluster_space;

typedef struct cluster {
    bool failed;
    uint32_t opaque;  /* the entry, if this is a fixed kernel, a launch or a bare allocation */
    uint32_t updated; /* the entry, if this writes in place */
    uint32_t seed;    /* the entry that it was made to store */
    uint32_t loop;    /* as in an entry */
    uint8_t apart;    /* cut_reason: why no cluster before it could */
    uint8_t waived;   /* see waivers.h */

    const kernel_frame *frame; /* of the opaque entry, whose terms this then computes; or NULL */

    /* See products.h. */
    uint32_t awaited;     /* plus one: the product that it may come to host */
    const tiling *tiling; /* of the one that it hosts; or NULL */
    lz_shape product_shape;
    value_id totals;   /* its elements */
    value_list yields; /* its operands */

    const struct rounds_layout *rounds; /* of the loop that it runs; or NULL */

    LIST(value) values;
    LIST(term) terms;
    LIST(value_id) stores;
    LIST(value_id) interior; /* the stores and the guards of that version, if it has one */
    LIST(value_id) order;    /* of the values that stores need, operands first */
    value_id *table;         /* of equal values, each plus one */
    size_t table_size;

    int axis_count, space_count, cover_count;
    int64_t extents[CLUSTER_MAX_AXES];
    value_id axis_values[CLUSTER_MAX_AXES];
    cluster_space spaces[KERNEL_MAX_SPACES];
    /* Axes whose every combination the kernel visits once: shapes that it can store. */
    axis_list covers[CLUSTER_MAX_COVERS];

    /* If there are parts, axis 0 of space 0 picks one, and the loop runs over that part alone. */
    loop_split split;
    uint8_t versioned; /* the space that has it */
    bool partial;      /* it stores partial results */
    bool serial;   /* a loop directly inside space 0 must be serial, as deeper ones always are */
    bool rare;     /* the demand being met is rare, and so are those that it makes */
    bool selects;  /* it has a rare selected position */
    bool unrolled; /* it demands some arrays in several parts: see pieces.c */
    uint32_t eliminated; /* plus one: the matrices of its latest IR_ELIMINATE */
    uint32_t join;       /* plus one: the latest entry whose pieces it stores */

    const user_function *functions[KERNEL_MAX_FUNCTIONS]; /* that it calls, then NULL */

    int64_t size;           /* a measure of build time */
    int64_t argument_bytes; /* an estimate */
} cluster;

/* NULL when memory runs out. It starts with as much room as `like` has used, which may be NULL: the
 * clusters of a long chain are all of one size. */
cluster *cluster_create(const cluster *like);
void cluster_destroy(cluster *d);

static inline value *cluster_value(const cluster *d, value_id id)
{
    return &d->values.items[id];
}

static inline const term *cluster_terms(const cluster *d, const value *v)
{
    return d->terms.items + v->first_term;
}

/* The value equal to `model` with these terms, added if it is new. Its axes are those of the model,
 * the operands and the terms. */
value_id cluster_intern(cluster *d, value model, const term *terms);

value_id cluster_apply(cluster *d, int op, lz_dtype dtype, int count, const value_id *operands);
value_id cluster_constant(cluster *d, lz_dtype dtype, int64_t number);
void cluster_store(cluster *d, uint32_t target, lz_dtype dtype, value_id address, value_id stored);

/* ---- Axes and spaces ---- */

/* Adds an axis at the end of a space. */
int cluster_add_axis(cluster *d, int space, int64_t extent);

/* Whether the axes have just these extents, in order. */
bool cluster_has_extents(const cluster *d, const uint8_t *axes, int count, const lz_shape *extents);

/* The loop over these extents inside `parent`, added if there is none. */
int cluster_loop(cluster *d, int parent, const lz_shape *extents);

/* Moves the outer axes other than `outer` into a loop, the cluster's first. */
void cluster_partition(cluster *d, axis_set outer);

/* Adds the axis of parts. */
void cluster_split(cluster *d, loop_split split);

void cluster_add_cover(cluster *d, const axis_list *cover);

axis_set axis_list_set(const axis_list *list);

/* The axes of a space and those around it, less the axis of parts. */
axis_set cluster_path(const cluster *d, int space);

/* The innermost space with one of these axes. */
int cluster_space_of(const cluster *d, axis_set axes);

/* How many combinations of positions the axes have, at most SHAPE_MAX_SIZE. */
int64_t cluster_count(const cluster *d, axis_set axes);

/* ---- Order ---- */

/* Once every demand is met: fills in `order`, with demands replaced by what meets them, and the
 * axes, stage and place of each value in it. */
void cluster_order(cluster *d);

#endif
