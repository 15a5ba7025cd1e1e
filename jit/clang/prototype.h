/* What a function of a definition takes and gives. */
#ifndef JIT_CLANG_PROTOTYPE_H
#define JIT_CLANG_PROTOTYPE_H

#include "jit/clang/examiner.h"

/* Whether arrays can be given to the function. A helper need not be so; any other is refused. */
bool function_is_scalar(examiner *x, const examined_function *function);

/* Appends such a function's part of the outline. Returns the outline version that this needs. */
int function_outline(examiner *x, const examined_function *function, text *outline);

#endif
