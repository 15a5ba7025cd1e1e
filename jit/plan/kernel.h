/* The description of one kernel: the emitter's only input, and as bytes the key of its program.
 *
 * A kernel is a tree of spaces. Space 0 has the parallel outer axes, and each other space is a loop
 * inside its parent. A space counts through its axes in steps, row-major; if it has a vector axis,
 * that is its last, and one step covers `width` positions on it. No path from the root has two.
 *
 * Instructions come after their operands. Each lives in the innermost space whose axes it depends
 * on, and has a stage: the longest chain of reductions that it waits for. A loop runs once for each
 * stage that reduces or stores in it.
 *
 * How the spaces are laid on the device is the kernel's schedule, a list of choices. All else here
 * is a fact, about the values, the sizes or the device, that holds whatever is chosen or follows
 * from it.
 *
 * A composite kernel has no spaces or instructions. It has members instead, which are generated
 * kernels that it calls as functions.
 *
 * Extents, strides, offsets and scalar values are parameters, so that one program serves a whole
 * class of sizes. Every byte, padding included, starts as zero. */
#ifndef JIT_PLAN_KERNEL_H
#define JIT_PLAN_KERNEL_H

#include "jit/ir/frame.h"
#include "jit/ir/function.h"
#include "jit/ir/op_table.h"
#include "jit/ir/tiled.h"

enum {
    KERNEL_MAX_SPACES = 12,
    KERNEL_MAX_FUNCTIONS = 16,
    TILE_MAX_AXES = 3,
    KERNEL_MAX_MEMBERS = 16,
    MEMBER_MAX_BUFFERS = 32,
    KERNEL_MAX_SWAPS = 32,
    SPACE_MAX_AXES = LZ_MAX_RANK + 1, /* one more for the part of a split loop */
    PREFIX_LEVELS = 4, /* of the tree, 32 wide, that linked scans pass totals through */
    FAULT_WORDS = 8,   /* in one record of the fault table: see codegen/check.c */
    BLOCK_STEPS = 32   /* values added in a row before a sum moves up a level */
};

/* AMD's driver takes no launch with 2^32 work-items on an axis. One with more than this goes in
 * slices, so its kernel must find its place from get_global_id alone. */
#define SLICE_ITEMS ((uint64_t)1 << 31)

/* A number of the index type: a parameter, or a small literal. */
typedef struct amount {
    int16_t literal;
    uint16_t parameter; /* plus one; 0 for the literal */
} amount;

/* With 32-bit indices, x / value is (x * multiplier) >> shift in 64 bits. */
typedef struct divisor {
    amount value, multiplier, shift;
} divisor;

typedef enum instruction_kind {
    INSTRUCTION_AXIS,      /* the position on axis `slot` of its space */
    INSTRUCTION_SUM,       /* `offset` plus its terms, in the index type */
    INSTRUCTION_QUOTIENT,  /* operand 0, never negative, over `by` */
    INSTRUCTION_SCALAR,    /* parameter `slot` */
    INSTRUCTION_CONSTANT,  /* `offset`, a literal */
    INSTRUCTION_LOAD,      /* buffer `slot` at operand 0 */
    INSTRUCTION_APPLY,     /* a row of the op table */
    INSTRUCTION_CALL,      /* the kernel's user function `slot`, of its terms */
    INSTRUCTION_RESULT,    /* result `slot` of operand 0, a call that is not plain */
    INSTRUCTION_CHECK,     /* operand 0 against extent operand 1, for source operand 2 if any; */
                           /* parameter `slot` names a record */
    INSTRUCTION_AFTER,     /* operand 0, but operand 1 is computed by then too */
    INSTRUCTION_WITHIN,    /* whether operand 0 is from 0 to below operand 1, in every lane */
    INSTRUCTION_EITHER,    /* operand 0 in the general version, and operand 1 in the interior one */
    INSTRUCTION_REDUCE,    /* the state of combiner `op` after loop `slot` */
    INSTRUCTION_SCAN,      /* that state after each step, within the loop's own part */
    INSTRUCTION_COMPONENT, /* part `slot` of either */
    INSTRUCTION_ROUND,     /* the number of the round, in a kernel with rounds */
    INSTRUCTION_NEIGHBOUR, /* operand 0, a carried load, as cell operand 1 of the tile has it */
    INSTRUCTION_GIVEN,     /* what a tiled frame passes to the function of operand 0's space */
    INSTRUCTION_YIELD,     /* operand 0, which the function of space `slot` returns to that frame */
    INSTRUCTION_STORE      /* operand 1 into buffer `slot` at operand 0 */
} instruction_kind;

/* A kernel may have the step of one space twice. The interior version serves the full steps that
 * pass every INSTRUCTION_WITHIN, and may load out of range in any other. */
enum {
    VERSION_GENERAL = 1,
    VERSION_INTERIOR = 2
};

/* The `op` of a load or a store, in a kernel with rounds. */
typedef enum access_time {
    ACCESS_PLAIN,
    /* A load is a part of the state, as each round finds it. If it has operand 1, that is what
     * round 0 finds. A store has that load as operand 1, which each round replaces with
     * operand 2. */
    ACCESS_CARRIED,
    ACCESS_EACH_ROUND /* of a buffer that the rounds write */
} access_time;

/* What is known of how the elements of a load or a store lie in memory. */
typedef enum access_layout {
    LAYOUT_ANY,
    LAYOUT_ALIGNED, /* consecutive along the vector, from a multiple of the width */
    LAYOUT_PACKED,  /* consecutive along a fully unrolled loop, from a multiple of PACK_BYTES */
    LAYOUT_WOVEN    /* one of `strands` stores to its buffer, whose lanes take turns */
} access_layout;

typedef struct instruction {
    uint8_t kind, dtype, op, space, operand_count;
    uint8_t layout, strand, strands;
    bool varying;   /* it differs along a vector axis, and so is a vector */
    bool scattered; /* it depends on loaded data */
    bool streamed;  /* it is one of the accesses that CHOICE_STREAM is about */
    /* A reduction of a scan's components that is the scan's last state, bit for bit. In a linked
     * kernel it gives the totals of the earlier parts instead, one state for each level of
     * a tree. */
    bool of_scan;
    uint8_t versions; /* that need it, or 0 if the kernel has only one */
    uint16_t stage, slot;
    uint16_t exchange_plane; /* the first that a linked reduction posts to */
    uint16_t operands[3];
    uint16_t first_term, term_count;
    amount offset;
    amount stride; /* of a linear index, from one position on the vector axis to the next */
    divisor by;
} instruction;

typedef struct kernel_term {
    uint16_t value;
    amount coefficient;
} kernel_term;

typedef struct kernel_space {
    uint8_t parent, axis_count;
    bool full_vectors; /* the width divides the vector axis */
    bool full_trips;   /* no member of the team is ever without a step */
    bool one_trip;     /* the team covers the loop at once */
    amount steps;
    amount span;       /* steps in one part of a split loop; in space 0, for one long work-item */
    amount extent;     /* of the vector axis */
    amount row_extent; /* of the tile axis, or of the rows of bands */
    divisor counts[SPACE_MAX_AXES]; /* steps along each axis but the first */
} kernel_space;

typedef enum parameter_role {
    ROLE_STEPS,
    ROLE_GROUPS,
    ROLE_EXTENT,
    ROLE_STRIDE,
    ROLE_OFFSET,
    ROLE_MULTIPLIER,
    ROLE_SHIFT,
    ROLE_SCALAR, /* from here on, they are filled in at the launch */
    ROLE_FAULT,
    ROLE_EPOCH,
    ROLE_STALL,
    ROLE_PHASE,
    ROLE_OWN_ROUND, /* as the next, in a member of the composite that runs that loop */
    ROLE_ROUND,     /* the number of the round that a launch starts with */
    ROLE_ROUNDS     /* and how many it runs */
} parameter_role;

/* Parameters travel in one struct, the largest types first. */
typedef struct kernel_parameter {
    uint8_t dtype, role;
} kernel_parameter;

enum {
    WARP = 32,
    BAND_ROWS = 8,
    PACK_BYTES = 16,
    RESIDENT_STEPS = 512
};

/* Of a kernel that runs the rounds of a loop: see rounds.h. It has space 0 alone. */
typedef struct kernel_rounds {
    bool has_condition;    /* they end when the first state is false */
    uint16_t first, count; /* parameters */
} kernel_rounds;

/* In a tiled frame, space 0 has the span of columns, the batch and the row. Each other space is a
 * generated function, whose lanes run along its last axis. */
enum {
    COLUMN_SPACE = 1, /* the epilogue */
    FIRST_OPERAND_SPACE = 2
};

/* What a tiled frame has besides `framing`: see jit/ir/tiled.h. */
typedef struct kernel_tiling {
    const char *sources[TILED_MAX_SOURCES]; /* or NULL, if the kernel is none */
    const char *number_names[TILED_MAX_NUMBERS];
    uint8_t pair, total, step_width;
    bool is_split;
    uint8_t lane_axes[TILED_MAX_OPERANDS];
    bool plain[TILED_MAX_OPERANDS]; /* the operand is only a load, which the frame may make */
} kernel_tiling;

/* How a composite kernel runs its members. */
typedef enum composition {
    SIDE_BY_SIDE, /* each has a range of the work-groups */
    IN_TURN,      /* one work-group runs them one after another, for many rounds of a loop */
    SKEWED        /* each core takes bands of rows through several rounds: see skew.c */
} composition;

/* Its parameters are a struct, which follows the composite's own in theirs. One without a
 * description copies `groups` elements from its second buffer to its first. */
typedef struct kernel_member {
    uint32_t description; /* bytes from the composite's start; equal members share one */
    amount groups;
    uint8_t buffers[MEMBER_MAX_BUFFERS]; /* the composite's number for each of its own */
} kernel_member;

/* In the order of their parameters, which come before the members' numbers of groups. */
typedef enum skew_number {
    SKEW_ROWS,
    SKEW_SLOPE, /* rows by which each member's turn lags behind the one before */
    SKEW_BAND,
    SKEW_PIECES,
    SKEW_WEDGES, /* 0 in the first launch, and 1 in the second */
    SKEW_NUMBERS
} skew_number;

/* What a composite that runs the rounds of a loop does between them. */
typedef struct kernel_turnover {
    uint8_t swap_count;
    uint8_t swaps[KERNEL_MAX_SWAPS][2]; /* buffers that change places, in this order */
    uint8_t period;                     /* rounds after which all are back in theirs */
    uint8_t condition;                  /* the buffer that has one, plus one */
} kernel_turnover;

/* Followed by its instructions, terms, parameters, the types of its buffers, and members. The
 * arguments of the kernel are its outputs, its inputs, the fault table if it checks, the exchange
 * buffer if it is linked, and the parameters. */
typedef struct kernel {
    size_t size; /* in bytes, with all that follows */
    /* A fixed kernel has these, buffers, and a long argument for each parameter. */
    const char *fixed_name, *fixed_preludes[2], *fixed_source;
    int32_t fixed_variant;
    bool fixed_in_place;
    /* A frame is launched as a generated kernel is. Its own buffers and numbers come last. */
    struct {
        const char *name, *source;
        kernel_frame frame;
        uint8_t input_count, number_count;
    } framing;
    kernel_tiling tiled;
    /* A whole kernel has a fixed name and source too, but its arguments are in the order of its own
     * parameter list. Texts are interned, so equal pointers mean equal contents. */
    const struct user_kernel *whole;
    /* If it is launched in slices, the extents of the whole range; otherwise zeros. */
    uint64_t sliced_range[3];
    uint32_t group[3]; /* its local size, or zeros; dimensions that it does not use are 0 */
    const struct user_function *functions[KERNEL_MAX_FUNCTIONS];

    uint8_t math;                                     /* lz_math */
    bool gpu_form, inline_ptx, doubles, long_atomics; /* as in the device's limits */
    bool wide;                                        /* indices are 64-bit */
    bool checks;                                      /* it can raise faults */
    uint8_t width;                                    /* of a varying value */
    uint8_t space_count;
    uint16_t local_size;
    /* Space 0 has an axis of parts if any loop is split. That is its first, and each part stores a
     * partial result; or, if the groups are linked, its last, and those of one row send each other
     * their results through the exchange buffer. */
    amount parts;
    uint16_t epoch; /* the parameter that marks this launch's cells */
    uint16_t stall; /* the one that names the fault record for a wait that is given up */
    kernel_rounds rounds;
    uint16_t instruction_count, term_count, parameter_count, output_count, buffer_count;
    uint8_t composition, member_count;
    uint32_t members; /* bytes from the start to the first; the turnover follows the last */
    kernel_space spaces[KERNEL_MAX_SPACES];
    schedule schedule;
} kernel;

/* NULL if that was not chosen for the space. */
static inline const choice *kernel_choice(const kernel *k, choice_kind kind, int space)
{
    return schedule_find(&k->schedule, kind, ON_SPACE + space);
}

/* Its first amount, or 1. */
static inline int kernel_amount(const kernel *k, choice_kind kind, int space)
{
    return schedule_amount(&k->schedule, kind, ON_SPACE + space, 0);
}

static inline int kernel_team(const kernel *k)
{
    return kernel_amount(k, CHOICE_TEAM, 0);
}

static inline bool kernel_is_linked(const kernel *k)
{
    return kernel_choice(k, CHOICE_LINK, 0) != NULL;
}

static inline bool kernel_is_tiled(const kernel *k)
{
    return k->tiled.sources[0] != NULL;
}

static inline bool index_is_linear(const instruction *in)
{
    return in->stride.literal != 0 || in->stride.parameter != 0;
}

static inline const instruction *kernel_instructions(const kernel *k)
{
    return (const instruction *)(k + 1);
}

static inline const kernel_term *kernel_terms(const kernel *k)
{
    return (const kernel_term *)(kernel_instructions(k) + k->instruction_count);
}

static inline const kernel_parameter *kernel_parameters(const kernel *k)
{
    return (const kernel_parameter *)(kernel_terms(k) + k->term_count);
}

static inline const uint8_t *kernel_buffer_types(const kernel *k)
{
    return (const uint8_t *)(kernel_parameters(k) + k->parameter_count);
}

static inline const kernel_member *kernel_members(const kernel *k)
{
    return (const kernel_member *)((const char *)k + k->members);
}

static inline const kernel_turnover *kernel_turnover_of(const kernel *k)
{
    return (const kernel_turnover *)(kernel_members(k) + k->member_count);
}

static inline bool member_copies(const kernel *k, int member)
{
    return kernel_members(k)[member].description == 0;
}

static inline const kernel *member_description(const kernel *k, int member)
{
    return (const kernel *)((const char *)k + kernel_members(k)[member].description);
}

static inline lz_dtype kernel_index_type(const kernel *k)
{
    return k->wide ? LZ_INT64 : LZ_INT32;
}

/* Whether a GPU loads an unaligned vector as the aligned 32-bit words around it. */
static inline bool loads_by_words(lz_dtype dtype, int width)
{
    return lz_dtype_size(dtype) < 4 && lz_dtype_size(dtype) * (size_t)width >= 4;
}

/* A value travels as 32-bit words, each in a plane of its own. */
static inline int exchange_words(lz_dtype dtype)
{
    return ((int)lz_dtype_size(dtype_computed(dtype)) + 3) / 4;
}

/* The operation that combines a component of two states, for the combiners that scans take. */
static inline op_id combiner_op(combiner how, int component)
{
    return how == COMBINE_SUM || component > 0 ? OP_ADD
           : how == COMBINE_MIN                ? OP_MINIMUM
           : how == COMBINE_MAX                ? OP_MAXIMUM
                                               : OP_MULTIPLY;
}

#endif
