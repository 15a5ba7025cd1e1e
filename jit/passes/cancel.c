/* Removes transposes that undo each other. Fused kernels would not notice them, but a whole kernel
 * that moves an axis back to where its caller had it would get a copy, and so would its result. */
#include "jit/passes/passes.h"

static bool is_transpose(const ir_instruction *in)
{
    if (in->kind != IR_VIEW || in->shape.rank != in->operands[0]->shape.rank)
        return false;
    const index_map *map = in->as.map;
    unsigned moved = 0;
    for (int axis = 0; axis < in->shape.rank; axis++) {
        if (__builtin_popcount(map->moves[axis]) != 1 || map->step[axis] != 1 ||
            map->offset[axis] != 0 ||
            in->shape.extents[axis] !=
                in->operands[0]->shape.extents[__builtin_ctz(map->moves[axis])])
            return false;
        moved |= map->moves[axis];
    }
    return __builtin_popcount(moved) == in->shape.rank;
}

/* The value that a transpose restores, or NULL. */
static const ir_instruction *restored_by(const ir_instruction *outer)
{
    if (!is_transpose(outer))
        return NULL;
    const ir_instruction *inner = outer->operands[0];
    while (inner->kind == IR_RESHAPE && shape_equal(&inner->shape, &inner->operands[0]->shape))
        inner = inner->operands[0];
    if (!is_transpose(inner))
        return NULL;
    for (int axis = 0; axis < outer->shape.rank; axis++)
        if (inner->as.map->moves[__builtin_ctz(outer->as.map->moves[axis])] != 1U << axis)
            return NULL;
    return inner->operands[0];
}

/* The reshape keeps a result apart from the value, which may be another result or a parameter. */
static const ir_instruction *transposes_cancel(ir_builder *b, const ir_instruction *in, void *state)
{
    (void)state;
    const ir_instruction *restored = restored_by(in);
    return restored
               ? ir_add(b, (ir_instruction){IR_RESHAPE, IR_OPERANDS(restored), .shape = in->shape})
               : in;
}

const ir_function *cancel_pass(const ir_function *f, const ir_target *target, error **failure)
{
    (void)target;
    for (size_t i = 0; ir_has(f, IR_LAUNCH) && i < f->instructions.count; i++)
        if (restored_by(ir_at(f, i)))
            return ir_rewrite(f, transposes_cancel, NULL, failure);
    return ir_retain(f);
}
