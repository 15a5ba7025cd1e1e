/* Ranges of positions. */
#ifndef AF_SEQ_H
#define AF_SEQ_H

#include "defines.h"

AF_BEGIN_DECLARATIONS_

/* From begin to end, both included. Negative positions count from the end of the dimension. */
typedef struct af_seq {
    double begin, end, step;
} af_seq;

/* A whole dimension. */
static const af_seq af_span = {1, 1, 0};

AFAPI af_seq af_make_seq(double begin, double end, double step);

AF_END_DECLARATIONS_

#endif
