/* What each row of kinds.h promises. A kind's file includes this, and defines the functions. */
#ifndef JIT_IR_RULES_H
#define JIT_IR_RULES_H

#include "jit/ir/builder.h"
#include "jit/ir/printer.h"
#include "jit/ir/target.h"

/* Why an instruction is not sound, in words that its user may see. Zero is none. */
typedef struct ir_problem {
    lz_status status;
    const char *message;
} ir_problem;

#define IR_SOUND ((ir_problem){LZ_OK, NULL})

/* In an ir_inference: returns the problem unless the condition holds. */
#define IR_REQUIRE(condition, status, message)               \
    do {                                                     \
        if (!(condition))                                    \
            return (ir_problem){LZ_ERROR_##status, message}; \
    } while (0)

#define IR_REQUIRE_OPERANDS(in, count) \
    IR_REQUIRE((in)->operand_count == (count), ARGUMENT, "the number of operands must be " #count)

/* For a kind that has no use for `op`, `axes` and `component`. */
#define IR_REQUIRE_NO_CHOICES(in)                                      \
    IR_REQUIRE(!(in)->op && !(in)->axes && !(in)->component, ARGUMENT, \
               "it takes no op, axis or part")

/* Checks an instruction, and sets its type and shape where they follow from the rest. It may look
 * only at the types and shapes of the operands, and at a launch's payload. If the shape has no
 * elements, the node becomes an IR_EMPTY, which the other rules never see. */
typedef ir_problem ir_inference(ir_instruction *in);

/* Prints a form that the language reads back as this very instruction. */
typedef void ir_printing(printer *p, const ir_instruction *in);

/* Gives the same value, made of other kinds. */
typedef const ir_instruction *ir_expansion(ir_builder *b, const ir_instruction *in,
                                           const ir_target *target);

typedef struct ir_rules {
    const char *name;
    ir_inference *infer;
    ir_printing *print;
    ir_expansion *expand; /* or NULL */
} ir_rules;

extern const ir_rules ir_rules_table[IR_KIND_COUNT];

#define IR_DECLARE(id, name, ...) \
    ir_inference name##_infer;    \
    ir_printing name##_print;
#define IR_DECLARE_EXPANDED(id, name, ...) \
    IR_DECLARE(id, name, __VA_ARGS__) ir_expansion name##_expand;
IR_KINDS(IR_DECLARE, IR_DECLARE, IR_DECLARE_EXPANDED)

/* ---- What several rules need ---- */

/* Sets the shape to the one that the operands broadcast to. */
ir_problem operands_broadcast(ir_instruction *in);

static inline bool axes_name_one(unsigned axes, int rank)
{
    return __builtin_popcount(axes) == 1 && axes >> rank == 0;
}

static inline bool dtype_holds_positions(lz_dtype dtype)
{
    return dtype == LZ_INT32 || dtype == LZ_INT64;
}

#endif
