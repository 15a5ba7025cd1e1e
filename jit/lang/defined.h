/* Definitions in a context, and calls of their functions. */
#ifndef JIT_LANG_DEFINED_H
#define JIT_LANG_DEFINED_H

#include "jit/user/routines.h"

/* NULL if the context has not seen this text, or the call has failed. */
const definition *definition_find(call *c, const char *code);

/* The same, except that a new text is added with this outline, or else the call fails. */
const definition *definition_intern(call *c, const char *code, const char *outline);

/* Gives the definition's functions their names. */
bool definition_publish(call *c, const definition *defined);

/* ---- For reading recordings ---- */

/* Like lz_call_results, for a function of the text with this outline. It needs no libclang, and
 * gives the context no name. Returns the number of results, from 1 to LZ_MAX_RESULTS. */
size_t definition_call(lz_site site, lz_context *context, const char *code, const char *outline,
                       const char *name, size_t count, const lz_operand *arguments,
                       lz_array *results);

#endif
