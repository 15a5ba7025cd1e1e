/* What the operations on sparse matrices share. */
#ifndef TOOLBOX_SPARSE_FORMATS_H
#define TOOLBOX_SPARSE_FORMATS_H

#include "toolbox/task.h"

/* Whether the matrix's parts suit each other. */
bool sparse_check(task *t, const lz_sparse *a);

/* task_begin, and that check. */
bool sparse_begin(task *t, lz_site site, const char *name, const lz_sparse *a);

/* Ends the task. If it is not `sound`, or any part has failed, they all carry that failure. */
lz_sparse sparse_finish(task *t, bool sound, lz_sparse a);

lz_sparse sparse_converted(task *t, lz_sparse a, lz_sparse_format format);

/* As coordinates. */
lz_sparse sparse_transposed(task *t, lz_sparse a);

/* Coordinates in a format, with one entry for each cell, in row-major order. */
lz_sparse sparse_canonical(task *t, lz_sparse a, lz_sparse_format format);

#endif
