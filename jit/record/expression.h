/* A part of a tape as an expression in the language. The tape's nodes must still be pending. */
#ifndef JIT_RECORD_EXPRESSION_H
#define JIT_RECORD_EXPRESSION_H

#include "jit/plan/tape.h"

/* The name that stands for the value at a position of the tape, or NULL to write it out. It need
 * last only until the next call. */
typedef const char *value_namer(void *state, uint32_t position);

/* Gives each node of the tape its position, which phrases need, or takes it away again. */
void tape_mark(const tape *t, bool marked);

/* Appends one line about the value at a position, for people: at most `limit` characters, the last
 * three of them dots if there is more. That value is written out even if it has a name. `name_of`
 * may be NULL; a buffer without a name is x and its position, and a scalar k and its position.
 * It takes time for the whole tape, unless the caller has marked that. */
void expression_write(text *out, const tape *t, uint32_t position, value_namer *name_of,
                      void *state, size_t limit);

#endif
