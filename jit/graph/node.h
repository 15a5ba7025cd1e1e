/* The nodes of the graph.
 *
 * A node's value never changes. Its form changes once: evaluation turns a pending node into a
 * NODE_BUFFER and lets go of its operands (but see checkpoints.h). Equal pending nodes are one
 * node, except run-time scalars: merging two that happen to be equal would change the kernel.
 *
 * Every index that a node passes to an operand is in range, so no kernel needs a guard against a
 * stray access. A node without elements is always a NODE_EMPTY. */
#ifndef JIT_GRAPH_NODE_H
#define JIT_GRAPH_NODE_H

#include "jit/base/dtype.h"
#include "jit/base/error.h"
#include "jit/base/shape.h"

enum {
    NODE_MAX_OPERANDS = 4
};

typedef enum node_kind {
    NODE_ERROR,    /* a failure, held by a handle; never an operand */
    NODE_BUFFER,   /* row-major data on the device */
    NODE_EMPTY,    /* contents that nobody may rely on, or no elements at all */
    NODE_SCALAR,   /* one value, passed to the kernel as an argument */
    NODE_CONSTANT, /* a small whole number, written into the kernel */
    NODE_IOTA,     /* 0, 1, 2, ... along one axis */
    NODE_APPLY,    /* an elementwise operation; its operands broadcast */
    NODE_VIEW,     /* the operand, read through an index map */
    NODE_RESHAPE,  /* the operand's elements in order, in another shape */
    NODE_CHECK,    /* indices with negatives wrapped; one out of range is a fault */
    NODE_GATHER,   /* operand 0 at the positions in operand 1, along one axis */
    NODE_REDUCE,   /* the operands combined over some axes, which keep extent 1 */
    NODE_SCAN,     /* the running combination along one axis */
    NODE_UPDATE,   /* operand 0 with a region replaced by operand 1 */
    NODE_KERNEL,   /* the output of a fixed kernel; nothing fuses through it */
    NODE_LIST,     /* no value: further operands of the node that has it as its last */
    NODE_CALL,     /* a user's function of each element; its operands broadcast */
    NODE_LAUNCH,   /* no value: one run of a whole kernel or a foreign call */
    NODE_OUTPUT    /* output `component` of the launch that is its operand */
} node_kind;

/* How reductions and scans combine values. A combiner's state has one to three components. */
typedef enum combiner {
    COMBINE_SUM,     /* on bool, "or" */
    COMBINE_PRODUCT, /* on bool, "and" */
    COMBINE_MIN,     /* NaN wins */
    COMBINE_MAX,
    COMBINE_ARGMIN, /* (value, position): NaN wins, and of equals the lowest position */
    COMBINE_ARGMAX,
    COMBINE_MOMENTS, /* (count, mean, sum of squared deviations), on one real float type */
    /* (significand, int64 exponent): how the planner multiplies floats, so that no partial product
     * overflows or underflows. No node has it. */
    COMBINE_SCALED_PRODUCT
} combiner;

/* What a view does with a position outside its source's axis. */
typedef enum boundary {
    BOUNDARY_NONE,      /* there is none */
    BOUNDARY_EDGE,      /* a a | a b c | c c */
    BOUNDARY_WRAP,      /* b c | a b c | a b */
    BOUNDARY_SYMMETRIC, /* b a | a b c | c b */
    BOUNDARY_REFLECT    /* c b | a b c | b a */
} boundary;

/* The position on source axis s is offset[s], plus step[k] times the position on each axis k of
 * the view whose moves[k] has bit s; then boundary[s] applies. A broadcast axis moves nothing, a
 * diagonal moves two source axes, and a sliding window is two axes that move the same one. Maps
 * are compared as bytes, so start from zero. */
typedef struct index_map {
    int64_t offset[LZ_MAX_RANK];   /* by source axis */
    int64_t step[LZ_MAX_RANK];     /* by axis of the view */
    uint8_t moves[LZ_MAX_RANK];    /* by axis of the view */
    uint8_t boundary[LZ_MAX_RANK]; /* by source axis */
} index_map;

enum {
    FIXED_MAX_NUMBERS = 8
};

/* One launch of a hand-written kernel. Its parameters are the output, each input, and each number
 * as a long. Inputs arrive as row-major buffers, and one without elements as a null pointer. */
typedef struct fixed_launch {
    const char *name;   /* of the kernel function; static */
    const char *source; /* static. See docs/internals.md for the macros defined before it. */
    int64_t numbers[FIXED_MAX_NUMBERS];
    int64_t groups;     /* work-groups, in one dimension */
    int32_t local_size; /* the macro LOCAL_SIZE */
    int32_t variant;    /* the macro VARIANT */
    int32_t number_count;
    /* Non-zero if the output starts as the contents of input 0, which is then not a parameter. Its
     * buffer is reused when nothing else holds it. */
    int32_t in_place;
    /* For recordings: if the operation cast inputs to suit this kernel, the lz_dtype that they had.
     * As wide as this so that the struct has no padding. */
    int64_t cast_from;
} fixed_launch;

/* What does not fit in a node. */
typedef union node_detail {
    index_map map;       /* NODE_VIEW, NODE_UPDATE */
    fixed_launch launch; /* NODE_KERNEL */
    union node_detail *next_free;
} node_detail;

/* Device memory, which only the runtime looks into. */
typedef struct buffer buffer;

typedef struct node {
    uint8_t kind;  /* node_kind */
    uint8_t dtype; /* lz_dtype */
    uint8_t operand_count;
    uint8_t op;          /* NODE_APPLY: op_id. NODE_REDUCE, NODE_SCAN: combiner. */
    uint8_t axes;        /* NODE_REDUCE, NODE_SCAN, NODE_GATHER: one bit for each */
    uint8_t component;   /* NODE_REDUCE: which part of the combiner's state */
    bool in_place;       /* NODE_UPDATE: never fuse it */
    bool cleared;        /* NODE_EMPTY: the user can see it, so it starts as zeros */
    bool shared;         /* it is in the table of equal nodes */
    bool serial;         /* an evaluation has taken its terms in turn: see jit/plan/orders.h */
    bool replayed;       /* a recording says whether it is kept or serial */
    bool stays_pending;  /* the evaluation under way delivers it elsewhere */
    uint32_t references; /* from nodes, handles and calls */
    uint32_t handles;
    uint32_t pins;   /* handles made by lz_keep or lz_set */
    uint32_t holds;  /* handles made by lz_hold */
    bool promoted;   /* one of the pins is the planner's own: see jit/plan/holds.h */
    uint8_t passes;  /* evaluations that have computed it without storing it; saturates */
    uint8_t layer;   /* 0 until one has; then how many built up the work beneath it; saturates */
    bool revoked;    /* it was stored, and is pending again: see checkpoints.h */
    bool stranded;   /* a buffer without a handle */
    uint32_t depth;  /* the longest path to a leaf when it was made */
    uint32_t weight; /* its pending work when it was made, counted as a tree; saturates */
    uint32_t hash;
    uint32_t position; /* on the tape being recorded, plus one; otherwise 0 */
    /* Only while profiling: where a pending node was made (see origins.h), or a serial number that
     * tells a buffer's contents from any other's. */
    uint32_t origin;
    struct node *next; /* in the table of equal nodes, or in a list of free or dying ones */
    struct node *operands[NODE_MAX_OPERANDS];
    union {
        scalar value;     /* NODE_SCALAR */
        int64_t constant; /* NODE_CONSTANT */
        buffer *buffer;   /* NODE_BUFFER */
        error *failure;   /* NODE_ERROR */
        node_detail *detail;
        const struct user_function *function; /* NODE_CALL: see jit/user/routine.h */
        struct user_launch *launch;           /* NODE_LAUNCH, which owns it */
        struct {
            int64_t extent;
            error *origin; /* its message is "file:line: operation" */
        } check;           /* NODE_CHECK */
    } as;
    lz_shape shape;
} node;

#endif
