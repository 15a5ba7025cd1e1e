/* What Python's operators do to plain numbers. */
#ifndef JIT_LANG_OPERATORS_H
#define JIT_LANG_OPERATORS_H

#include "jit/ir/operators.h"

/* Python's arithmetic on plain numbers, in which integers run from -2^63 to 2^64 - 1. These
 * return NULL, or why there is no result. */
const char *number_unary(op_id op, lz_operand a, lz_operand *result);
const char *number_binary(op_id op, lz_operand a, lz_operand b, lz_operand *result);

/* Python's int(). */
const char *number_truncate(lz_operand a, lz_operand *result);

#endif
