/* What the operations on stacks of matrices share. */
#ifndef TOOLBOX_LINALG_MATRICES_H
#define TOOLBOX_LINALG_MATRICES_H

#include "toolbox/task.h"

bool matrix_check(task *t, lz_array a);
bool square_check(task *t, lz_array a);

/* Whether b is a sound vector or matrix with as many rows as a. */
bool sides_check(task *t, lz_array a, lz_array b);

lz_array numeric_copy(task *t, lz_array x);

/* The extents before the last `core`. */
lz_shape stack_of(lz_array x, int core);

/* A stack's shape with `count` more extents. There must be room for them. */
lz_shape stack_with(lz_shape stack, int count, const int64_t *extents);

/* Broadcasts *stack with the stack of x. */
bool stack_join(task *t, lz_shape *stack, lz_array x, int core);

/* Stops at INT64_MAX. */
int64_t stack_size(lz_shape stack);

/* x with the whole stack, unless it has only one member, which then stands for all. */
lz_array stack_fill(task *t, lz_array x, int core, lz_shape stack);

#endif
