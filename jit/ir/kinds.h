/* The kinds of instruction, which are also those of the graph's nodes.
 *
 * A row is the enumerator, the name, what the instruction carries besides its operands, and how its
 * printed form is read back. The name promises functions, so a kind that lacks one fails to build:
 *
 *     name_infer, name_print   every kind, in its file under kinds/: see rules.h
 *     name_pull                every kind, in jit/gradients: its derivative
 *     name_lower               a FUSED kind, in jit/plan/lower.c: it becomes values of a kernel
 *     name_expand              an EXPANDED kind, in its own file: it becomes other kinds, which may
 *                              depend on the device
 *
 * The planner keeps a STORED kind in a buffer. A kind that is read as a PRIMITIVE is lz.name(...)
 * in the language, so it must be safe on any operands that its rule accepts. */
#ifndef JIT_IR_KINDS_H
#define JIT_IR_KINDS_H

#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
#define IR_KINDS(FUSED, STORED, EXPANDED)                                                          \
    STORED(ARRAY, array, NOTHING, SPELLED)       /* a parameter: row-major data on the device */   \
    FUSED(SCALAR, scalar, NOTHING, SPELLED)      /* a parameter: one number */                     \
    FUSED(EMPTY, empty, NOTHING, SPELLED)        /* unspecified contents; zeros if `op` is set */  \
    FUSED(CONSTANT, constant, NUMBER, SPELLED)   /* a small whole number, written in the kernel */ \
    FUSED(IOTA, iota, NOTHING, SPELLED)          /* 0, 1, 2, ... along one axis */                 \
    FUSED(APPLY, apply, NOTHING, SPELLED)        /* row `op` of the op table, broadcast */         \
    FUSED(VIEW, view, MAP, SPELLED)              /* the operand, read through an index map */      \
    FUSED(RESHAPE, reshape, NOTHING, SPELLED)    /* its elements in order, in another shape */     \
    FUSED(UPDATE, update, MAP, SPELLED)          /* operand 0 with a region replaced */            \
    FUSED(SLICE, slice, NUMBER, PRIMITIVE)       /* a run along an axis, from operand 1 on */      \
    FUSED(SPLICE, splice, NOTHING, PRIMITIVE)    /* operand 0 with such a box replaced */          \
    FUSED(CHECK, check, NUMBER, SPELLED)         /* indices wrapped; out of range is a fault */    \
    FUSED(GATHER, gather, NOTHING, SPELLED)      /* operand 0 at positions along one axis */       \
    FUSED(REDUCE, reduce, NOTHING, SPELLED)      /* combined over `axes`, which keep extent 1 */   \
    FUSED(SCAN, scan, NOTHING, SPELLED)          /* the running combination along one axis */      \
    FUSED(CALL, call, FUNCTION, SPELLED)         /* result `component` of a user's function */     \
    FUSED(ELIMINATE, eliminate, NOTHING, PRIMITIVE) /* small matrices: see elimination.h */        \
    STORED(TABLE, table, TABLE, SPELLED)         /* of scalars, which only a pass makes */          \
    STORED(LAUNCH, launch, LAUNCH, SPELLED)      /* no value: a whole kernel or a foreign call */  \
    STORED(OUTPUT, output, NOTHING, SPELLED)     /* output `component` of a launch */              \
    STORED(KERNEL, kernel, KERNEL, SPELLED)      /* that of a fixed kernel, from an expansion */   \
    FUSED(TILED, tiled, TILING, SPELLED)         /* that of a tiled frame: see tiled.h */          \
    FUSED(HOLE, hole, NOTHING, SPELLED)          /* what that frame passes to an operand */        \
    FUSED(COUNTER, counter, NUMBER, PRIMITIVE)   /* these five make a loop: see loops.h */         \
    STORED(CARRIED, carried, NOTHING, PRIMITIVE)                                                   \
    STORED(NEXT, next, NOTHING, PRIMITIVE)                                                         \
    STORED(LOOP, loop, NOTHING, PRIMITIVE)                                                         \
    STORED(FINAL, final, NOTHING, PRIMITIVE)                                                       \
    EXPANDED(SORT, sort, NUMBER, SPELLED)                                                          \
    EXPANDED(SELECT, select, NOTHING, PRIMITIVE)                                                   \
    EXPANDED(SEARCH, search, NOTHING, SPELLED)                                                     \
    EXPANDED(SCATTER, scatter, NOTHING, SPELLED)                                                   \
    EXPANDED(TALLY, tally, NOTHING, SPELLED)                                                       \
    EXPANDED(POSITIONS, positions, NUMBER, SPELLED)                                                \
    EXPANDED(SEGMENTS, segments, NOTHING, PRIMITIVE)                                               \
    EXPANDED(CONTRACT, contract, NOTHING, PRIMITIVE)

#define IR_ENUMERATOR(id, ...) IR_##id,
#define IR_NO_ROW(...)
typedef enum ir_kind {
    IR_KINDS(IR_ENUMERATOR, IR_ENUMERATOR, IR_ENUMERATOR)
    IR_KIND_COUNT
} ir_kind;
/* clang-format on */

/* Which member of an instruction's `as` is in use. */
typedef enum ir_payload {
    PAYLOAD_NOTHING,
    PAYLOAD_NUMBER,
    PAYLOAD_MAP,
    PAYLOAD_FUNCTION,
    PAYLOAD_LAUNCH,
    PAYLOAD_TABLE,
    PAYLOAD_KERNEL,
    PAYLOAD_TILING
} ir_payload;

/* These two take any number below 64, and fold to a test of one bit. */
__attribute__((always_inline)) static inline bool ir_kind_carries(unsigned kind, ir_payload payload)
{
#define IR_CARRIES(id, name, carried, ...) | (uint64_t)(payload == PAYLOAD_##carried) << IR_##id
    return (0 IR_KINDS(IR_CARRIES, IR_CARRIES, IR_CARRIES)) >> kind & 1;
}

static inline bool ir_kind_expands(unsigned kind)
{
#define IR_BIT(id, ...) | (uint64_t)1 << IR_##id
    return (0 IR_KINDS(IR_NO_ROW, IR_NO_ROW, IR_BIT)) >> kind & 1;
}

/* Whether it can raise a fault, unless its operand 0 is all zeros. */
static inline bool ir_kind_checks(unsigned kind)
{
    return kind == IR_CHECK || kind == IR_ELIMINATE;
}

/* Whether two of the kind are different values even if they look alike. */
static inline bool ir_kind_is_unique(unsigned kind)
{
    return kind == IR_ARRAY || kind == IR_SCALAR || kind == IR_EMPTY || kind == IR_LAUNCH ||
           kind == IR_OUTPUT || kind == IR_COUNTER || kind == IR_CARRIED;
}

/* How reductions and scans combine values. A combiner's state has one to three components. */
typedef enum combiner {
    COMBINE_SUM,     /* on bool, "or" */
    COMBINE_PRODUCT, /* on bool, "and" */
    COMBINE_MIN,     /* NaN wins */
    COMBINE_MAX,
    COMBINE_ARGMIN, /* (value, position): NaN wins, and of equals the lowest position */
    COMBINE_ARGMAX,
    COMBINE_MOMENTS, /* (count, mean, sum of squared deviations), on one real float type */
    /* (significand, int64 exponent): how kernels multiply floats, so that no partial product
     * overflows or underflows. Only a pass makes it. */
    COMBINE_SCALED_PRODUCT
} combiner;

enum {
    WHOLE_PRODUCT = 2 /* as a component of COMBINE_SCALED_PRODUCT: the number that the two make */
};

/* By combiner, up to COMBINE_MOMENTS, and then NULL. */
extern const char *const combiner_names[];

static inline bool combiner_locates(combiner how)
{
    return how == COMBINE_ARGMIN || how == COMBINE_ARGMAX;
}

static inline int combiner_components(combiner how)
{
    return how == COMBINE_MOMENTS                                   ? 3
           : combiner_locates(how) || how == COMBINE_SCALED_PRODUCT ? 2
                                                                    : 1;
}

/* The `op` of an IR_RESHAPE that keeps the shape, and only gives a value an identity of its own. */
enum {
    RESHAPE_ALIAS = 1
};

/* The `op` of an IR_SEGMENTS, and then its `component`. */
typedef enum segment_op {
    SEGMENT_ADD,
    SEGMENT_MULTIPLY,
    SEGMENT_MINIMUM,
    SEGMENT_MAXIMUM,
    SEGMENT_FMIN,
    SEGMENT_FMAX,
    SEGMENT_AND,
    SEGMENT_OR,
    SEGMENT_XOR
} segment_op;

enum {
    SEGMENTS_BY_STARTS,
    SEGMENTS_BY_OFFSETS
};

/* The `op` of an IR_CHECK. All but the first refuse negative numbers, and differ in
 * their messages. */
typedef enum check_rule {
    CHECK_INDEX,
    CHECK_POSITION,
    CHECK_OFFSET,
    CHECK_RISE,  /* of zeros, and the positions where offsets fall */
    CHECK_MATRIX /* of zeros, and the flaws of matrices: see elimination.h */
} check_rule;

/* By rule, and then NULL. */
extern const char *const check_rule_names[];

/* The `component` of an IR_SORT. Its `op` is set if it descends. */
enum {
    SORTED_VALUES,
    SORTED_POSITIONS
};

#endif
