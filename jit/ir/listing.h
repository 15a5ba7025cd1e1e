/* A whole function as a program in the language. See docs/recording.md. */
#ifndef JIT_IR_LISTING_H
#define JIT_IR_LISTING_H

#include "jit/ir/function.h"

/* Appends the declarations, the statements and the line `evaluate(...)` that give this function. */
void ir_print(text *out, const ir_function *f);

#endif
