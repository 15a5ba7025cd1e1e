/* What the calls that also take sparse arrays need. A sparse array's record has its values in
 * `value`, and the matrix's dimensions in `dims`. */
#ifndef COMPAT_TOOLBOX_SPARSE_H
#define COMPAT_TOOLBOX_SPARSE_H

#include "compat/frame.h"

typedef enum sparse_operation {
    SPARSE_NONE,
    SPARSE_ADD,
    SPARSE_SUBTRACT,
    SPARSE_MULTIPLY,
    SPARSE_DIVIDE
} sparse_operation;

/* False for anything but a live sparse array. */
bool array_is_sparse(af_array handle);

/* The whole call, where at least one operand is sparse. */
af_err sparse_arithmetic(const char *name, af_array *out, af_array lhs, af_array rhs,
                         sparse_operation operation);

/* The dense product, where at least one factor is sparse. */
lz_array sparse_product(frame *f, af_array lhs, af_array rhs, af_mat_prop of_lhs,
                        af_mat_prop of_rhs);

#endif
