/* Making functions: instruction by instruction, or by rewriting another.
 *
 * The first failure sticks. A call that fails returns NULL, and one given NULL returns NULL. */
#ifndef JIT_IR_BUILDER_H
#define JIT_IR_BUILDER_H

#include "jit/ir/function.h"
#include "jit/ir/op_table.h"

typedef struct ir_builder {
    ir_function *made;
    error *failure;
    uint32_t source; /* of the stages that ir_add makes */
} ir_builder;

/* It has room for about that many instructions at first. */
ir_builder ir_begin(size_t expected);

/* Takes over the reference, and returns NULL. */
void *ir_fail(ir_builder *b, error *failure);

/* Appends a copy of a whole instruction, with its own copies of the payload and the
 * operands' list. */
const ir_instruction *ir_append(ir_builder *b, const ir_instruction *model);

/* Makes an instruction the function's next result. */
void ir_return(ir_builder *b, const ir_instruction *result);

/* The function; or NULL, with the reason in *failure. */
const ir_function *ir_finish(ir_builder *b, error **failure);

/* ---- Rewriting ---- */

/* Gives the value that is to stand for `in`, whose operands are already those of the new function.
 * It may give `in` itself, to keep that. */
typedef const ir_instruction *ir_rewriter(ir_builder *b, const ir_instruction *in, void *state);

/* A new function, in which each replacement has the source and the roles of what it replaces. */
const ir_function *ir_rewrite(const ir_function *f, ir_rewriter *rewrite, void *state,
                              error **failure);

/* ---- Stages, for rewriters ---- */

/* The kind's rule fills in the type and the shape, where they follow from the rest. */
const ir_instruction *ir_add(ir_builder *b, ir_instruction model);

/* In a model: IR_OPERANDS(a, b) */
#define IR_OPERANDS(...)                                                            \
    .operand_count = LZ_COUNT_(__VA_ARGS__), .operands = (const ir_instruction *[]) \
    {                                                                               \
        __VA_ARGS__                                                                 \
    }

const ir_instruction *ir_constant(ir_builder *b, lz_dtype dtype, int number);
const ir_instruction *ir_binary(ir_builder *b, op_id op, const ir_instruction *x,
                                const ir_instruction *y);

/* These give x itself if they would change nothing. */
const ir_instruction *ir_cast(ir_builder *b, const ir_instruction *x, lz_dtype dtype);
const ir_instruction *ir_view(ir_builder *b, const ir_instruction *x, const view *v);
const ir_instruction *ir_reshape(ir_builder *b, const ir_instruction *x, const lz_shape *shape);

const ir_instruction *ir_slice(ir_builder *b, const ir_instruction *x, int axis,
                               const ir_instruction *start, int64_t length);

#endif
