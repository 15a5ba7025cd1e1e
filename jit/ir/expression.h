/* A part of a function as an expression in the language. */
#ifndef JIT_IR_EXPRESSION_H
#define JIT_IR_EXPRESSION_H

#include "jit/ir/function.h"

/* The name that stands for a value, or NULL to write it out. It need last only until the
 * next call. */
typedef const char *value_namer(void *state, const ir_instruction *value);

/* Appends one line about a value, for people: at most `limit` characters, the last three of them
 * dots if there is more. That value is written out even if it has a name. `name_of` may be NULL; an
 * array without a name is x and its position, and a scalar k and its position. */
void expression_write(text *out, const ir_instruction *root, value_namer *name_of, void *state,
                      size_t limit);

#endif
