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

/* Hands a part of a factorisation to the caller, if there is a place for it. */
void part_hand_over(task *t, lz_array part, lz_array *place);

/* ---- Structures ---- */

static inline bool structure_is_triangular(lz_matrix_structure structure)
{
    return structure >= LZ_MATRIX_UPPER && structure <= LZ_MATRIX_UNIT_LOWER;
}

static inline bool structure_is_unit(lz_matrix_structure structure)
{
    return structure == LZ_MATRIX_UNIT_UPPER || structure == LZ_MATRIX_UNIT_LOWER;
}

/* Of one that reads a triangle. */
static inline bool structure_is_upper(lz_matrix_structure structure)
{
    return structure != LZ_MATRIX_LOWER && structure != LZ_MATRIX_UNIT_LOWER;
}

/* The matrices that a stands for, from only the elements that the structure reads. Of positive
 * definite ones, it gives the upper triangle. */
lz_array structure_impose(task *t, lz_array a, lz_matrix_structure structure);

#endif
