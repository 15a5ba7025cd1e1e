/* Subscripts whose place is known only at run time: a 0-d array of integers, and LZ_WINDOW. They
 * are taken off first, as slices, and what is left of the subscripts applies to those. */
#ifndef JIT_OPS_WINDOWS_H
#define JIT_OPS_WINDOWS_H

#include "jit/graph/build.h"
#include "lazuli/indexing.h"

enum {
    WINDOW_MAX_SUBSCRIPTS = 4 * LZ_MAX_RANK
};

typedef struct windows {
    int count;
    struct {
        int axis;
        node *source, *start;
    } each[LZ_MAX_RANK];
    node *inside; /* all of them */
    lz_subscript rest[WINDOW_MAX_SUBSCRIPTS];
} windows;

/* Returns the subscripts for `inside`, which is the source if there are no windows. */
const lz_subscript *windows_open(call *c, windows *w, node *source, size_t count,
                                 const lz_subscript *subscripts);

/* The source, with `inside` replaced. */
node *windows_close(call *c, const windows *w, node *replacement);

#endif
