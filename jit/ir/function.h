/* A function: the one description of a computation between the graph and the plan.
 *
 * It is an immutable list of instructions, operands first, and owns them. It holds no buffer, no
 * scalar's value and no pointer into the graph, so it can be kept, rewritten, printed and run
 * again. Nor does it hold a fact about a device, until the pass that expands it for one.
 *
 * Every index that an instruction passes to an operand is in range, so no kernel needs a guard
 * against a stray access. An instruction without elements is always an IR_EMPTY. */
#ifndef JIT_IR_FUNCTION_H
#define JIT_IR_FUNCTION_H

#include "jit/base/dtype.h"
#include "jit/base/error.h"
#include "jit/base/list.h"
#include "jit/base/shape.h"
#include "jit/ir/kinds.h"
#include "jit/ir/map.h"

typedef struct ir_instruction {
    uint8_t kind;      /* ir_kind */
    uint8_t dtype;     /* lz_dtype */
    uint8_t op;        /* an op_id, a combiner, or the kind's own choice */
    uint8_t axes;      /* a bit for each that it works along */
    uint8_t component; /* which part of a combiner's state, or which result of the kind */
    uint8_t operand_count;
    bool in_place; /* IR_UPDATE: never fuse it */
    bool serial;   /* one work-item takes its terms from first to last: see order.h */

    bool is_result;
    bool is_kept; /* the caller has a use for it later, so it is stored unless it costs nothing */
    bool is_cut;  /* it ends some rounds of a repeat, so no kernel goes on through it */
    bool is_donated; /* IR_ARRAY: the caller has none, so it is likely to be free to overwrite */

    /* Arguments, source lines and names are in tables beside the function, under this number. It
     * lasts through passes. A stage has the number of the value that it was made on the way to. */
    bool is_stage;
    uint32_t source;

    uint32_t position; /* in the function */
    const struct ir_instruction *const *operands;
    union {
        int64_t number;
        const index_map *map;
        const struct user_function *function; /* see routine.h */
        const struct user_launch *launch;
        const struct fixed_launch *kernel; /* see fixed.h */
        const struct tiling *tiling;       /* see tiled.h */
        const struct scalar_table *table;  /* see table.h */
    } as;
    lz_shape shape;
} ir_instruction;

typedef LIST(const ir_instruction *) ir_list;

typedef struct ir_function {
    ir_list instructions, results;
    size_t check_count;
    uint64_t kinds; /* a bit for each that it has */
    bool has_stages;
    size_t bytes; /* of all its memory */
    /* Private. */
    size_t references, room;
    unsigned char *next;
    LIST(void *) blocks;
} ir_function;

/* What a run is given for one source number: an IR_ARRAY's buffer, an IR_SCALAR's value, or the
 * start of the message for the fault of a kind that checks. */
typedef union ir_argument {
    struct buffer *array;
    scalar value;
    error *site;
} ir_argument;

static inline const ir_instruction *ir_at(const ir_function *f, size_t position)
{
    return f->instructions.items[position];
}

static inline bool ir_has(const ir_function *f, ir_kind kind)
{
    return (f->kinds >> kind & 1) != 0;
}

static inline bool ir_is_parameter(const ir_instruction *in)
{
    return in->kind == IR_ARRAY || in->kind == IR_SCALAR;
}

/* Of an instruction that works along one. */
static inline int ir_axis(const ir_instruction *in)
{
    return __builtin_ctz(in->axes);
}

/* The size of what `as` points to, if the function owns that; otherwise 0. */
size_t ir_payload_bytes(const ir_instruction *in);

/* A hash of all that an instruction does, given one of its operands; and whether two do the same to
 * the same operands. */
uint64_t ir_hash(const ir_instruction *in, uint64_t operands);
bool ir_equal(const ir_instruction *a, const ir_instruction *b);

/* Functions are shared by counting references, under the context's lock. Both take NULL. */
const ir_function *ir_retain(const ir_function *f);
void ir_release(const ir_function *f);

/* NULL if the function keeps every rule; otherwise which instruction breaks which. */
error *ir_verify(const ir_function *f);

#endif
