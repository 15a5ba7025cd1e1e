/* Definitions in a context, and calls of their functions. */
#ifndef JIT_USER_FUNCTIONS_H
#define JIT_USER_FUNCTIONS_H

#include "jit/user/routines.h"

/* NULL if the context has not seen this text, or the call has failed. */
const definition *definition_find(call *c, const char *code);

/* The same, except that a new text is added with this outline, or else the call fails. */
const definition *definition_intern(call *c, const char *code, const char *outline);

/* Gives the definition's functions their names. */
bool definition_publish(call *c, const definition *defined);

#endif
