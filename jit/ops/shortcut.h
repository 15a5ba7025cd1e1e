/* The usual elementwise call, made in about half the instructions: one or two operands that are
 * float32 or float64 arrays of one type and shape, or real numbers. */
#ifndef JIT_OPS_SHORTCUT_H
#define JIT_OPS_SHORTCUT_H

#include "jit/ir/op_table.h"

/* Gives what elementwise_apply would, or returns false having changed nothing, so that every other
 * case and every error has only the general path. */
bool shortcut_apply(op_id op, const lz_operand *operands, lz_array *result);

#endif
