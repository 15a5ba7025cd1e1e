/* What the operations on sparse matrices share. */
#ifndef TOOLBOX_SPARSE_FORMATS_H
#define TOOLBOX_SPARSE_FORMATS_H

#include "toolbox/task.h"

/* task_begin, and a check that the matrix's parts suit each other. */
bool sparse_begin(task *t, lz_site site, const char *name, const lz_sparse *a);

lz_sparse sparse_converted(task *t, lz_sparse a, lz_sparse_format format);

/* As coordinates. */
lz_sparse sparse_transposed(task *t, lz_sparse a);

#endif
