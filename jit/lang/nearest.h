/* The known name that a misspelt one was most likely meant to be. */
#ifndef JIT_LANG_NEAREST_H
#define JIT_LANG_NEAREST_H

#include "jit/lang/value.h"

enum {
    NEAREST_MAX_LENGTH = 48 /* longer names get no suggestion */
};

typedef struct nearest {
    span wanted;
    size_t distance;                      /* that a candidate has to beat */
    char advice[NEAREST_MAX_LENGTH + 24]; /* "; did you mean 'name'?", or "" */
} nearest;

nearest nearest_to(span wanted);

/* A name_visitor. Of equally near candidates, the first wins. */
void nearest_consider(void *search, span candidate);

#endif
