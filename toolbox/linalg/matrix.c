/* What routines do with their matrices and their workspace. */
#include "toolbox/linalg/routine.h"

#include <complex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool sitting_fail(sitting *s, lz_status status, const char *complaint)
{
    s->status = status;
    (void)snprintf(s->complaint, sizeof s->complaint, "%s", complaint);
    return false;
}

bool sitting_reserve(sitting *s, double bytes)
{
    if (bytes <= (double)s->work_bytes)
        return true;
    free(s->work);
    s->work = bytes < (double)(SIZE_MAX / 2) ? malloc((size_t)bytes) : NULL;
    s->work_bytes = s->work ? (size_t)bytes : 0;
    return s->work || sitting_fail(s, LZ_ERROR_MEMORY, "needs more host memory than there is");
}

int sitting_reserve_asked(sitting *s, double spare)
{
    /* A float may have rounded the length down. */
    matrix answer = {s->work, 1, 1, s->in->dtype};
    double length = creal(matrix_get(&answer, 0, 0)) * (1 + 0x1p-20) + 1;
    if (!(length >= 1 && length < INT32_MAX))
        return sitting_fail(s, LZ_ERROR_LIMIT, "is too large for LAPACK");
    double element = (double)lz_dtype_size(answer.dtype);
    return sitting_reserve(s, length * element + spare) ? (int)length : 0;
}

void *matrix_at(const matrix *a, int row, int column)
{
    return a->data + ((size_t)column * (size_t)a->rows + (size_t)row) * lz_dtype_size(a->dtype);
}

double complex matrix_get(const matrix *a, int row, int column)
{
    const void *at = matrix_at(a, row, column);
    switch (a->dtype) {
    case LZ_FLOAT32:
        return *(const float *)at;
    case LZ_FLOAT64:
        return *(const double *)at;
    case LZ_COMPLEX64:
        return *(const float complex *)at;
    default:
        return *(const double complex *)at;
    }
}

void matrix_set(const matrix *a, int row, int column, double complex value)
{
    void *at = matrix_at(a, row, column);
    if (a->dtype == LZ_FLOAT32)
        *(float *)at = (float)creal(value);
    else if (a->dtype == LZ_FLOAT64)
        *(double *)at = creal(value);
    else if (a->dtype == LZ_COMPLEX64)
        *(float complex *)at = (float complex)value;
    else
        *(double complex *)at = value;
}

void matrix_copy(const matrix *to, const matrix *from, band part)
{
    int64_t rows = to->rows < from->rows ? to->rows : from->rows;
    for (int column = 0; column < to->columns && column < from->columns; column++) {
        int64_t start = (int64_t)column - part.above, stop = (int64_t)column + part.below + 1;
        start = start > 0 ? start : 0;
        stop = stop < rows ? stop : rows;
        if (start < stop)
            memcpy(matrix_at(to, (int)start, column), matrix_at(from, (int)start, column),
                   (size_t)(stop - start) * lz_dtype_size(to->dtype));
    }
}

void matrix_set_diagonal_to_one(const matrix *a)
{
    for (int i = 0; i < a->rows && i < a->columns; i++)
        matrix_set(a, i, i, 1);
}
