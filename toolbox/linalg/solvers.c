/* The routines that solve a @ x = b, with LAPACK's method for each structure. */
#include "toolbox/linalg/routine.h"

#include <lazuli/toolbox.h>

static band structure_band(int structure)
{
    switch (structure) {
    case LZ_MATRIX_UPPER:
    case LZ_MATRIX_SYMMETRIC:
    case LZ_MATRIX_HERMITIAN:
    case LZ_MATRIX_POSITIVE_DEFINITE:
        return UPPER_BAND;
    case LZ_MATRIX_LOWER:
        return LOWER_BAND;
    case LZ_MATRIX_UNIT_UPPER:
        return (band){-1, INT32_MAX};
    case LZ_MATRIX_UNIT_LOWER:
        return (band){INT32_MAX, -1};
    case LZ_MATRIX_DIAGONAL:
        return (band){0, 0};
    case LZ_MATRIX_TRIDIAGONAL:
        return (band){1, 1};
    default:
        return WHOLE_BAND;
    }
}

static bool singular_check(sitting *s, int info)
{
    return info == 0 || sitting_fail(s, LZ_ERROR_ARGUMENT, "is singular");
}

/* For the rows and columns from `start` to `stop`. */
static bool block_solve(sitting *s, int start, int stop)
{
    const matrix *a = s->in, *x = s->out;
    int size = stop - start;
    void *block = matrix_at(a, start, start);
    int info = s->lapack->getrf(BY_COLUMNS, size, size, block, a->rows, s->pivots);
    if (info == 0)
        info = s->lapack->getrs(BY_COLUMNS, 'N', size, x->columns, block, a->rows, s->pivots,
                                matrix_at(x, start, 0), x->rows);
    return singular_check(s, info);
}

static bool blocks_solve(sitting *s)
{
    const matrix *a = s->in;
    for (int i = 0, start = 0, reach = 0; i < a->rows; i++) {
        reach = reach > i ? reach : i;
        for (int j = a->rows - 1; j > reach; j--)
            if (matrix_get(a, i, j) != 0 || matrix_get(a, j, i) != 0)
                reach = j;
        if (reach > i)
            continue;
        if (!block_solve(s, start, i + 1))
            return false;
        start = i + 1;
    }
    return true;
}

static bool triangle_solve(sitting *s, char triangle, char diagonal)
{
    const matrix *a = s->in, *x = s->out;
    return singular_check(s, s->lapack->trtrs(BY_COLUMNS, triangle, 'N', diagonal, a->rows,
                                              x->columns, a->data, a->rows, x->data, x->rows));
}

static bool symmetric_solve(sitting *s, lapack_symmetric *solve)
{
    const matrix *a = s->in, *x = s->out;
    solve(BY_COLUMNS, 'U', a->rows, x->columns, a->data, a->rows, s->pivots, x->data, x->rows,
          s->work, ASK_WORKSPACE);
    int room = sitting_reserve_asked(s, 0);
    return room > 0 &&
           singular_check(s, solve(BY_COLUMNS, 'U', a->rows, x->columns, a->data, a->rows,
                                   s->pivots, x->data, x->rows, s->work, room));
}

static bool definite_solve(sitting *s)
{
    const matrix *a = s->in, *x = s->out;
    int info =
        s->lapack->posv(BY_COLUMNS, 'U', a->rows, x->columns, a->data, a->rows, x->data, x->rows);
    return info == 0 || sitting_fail(s, LZ_ERROR_ARGUMENT, "is not positive definite");
}

static bool tridiagonal_solve(sitting *s)
{
    const matrix *a = s->in, *x = s->out;
    int n = a->rows;
    if (!sitting_reserve(s, 3.0 * n * (double)lz_dtype_size(a->dtype)))
        return false;
    matrix diagonals = {s->work, n, 3, a->dtype};
    for (int i = 0; i < n; i++) {
        matrix_set(&diagonals, i, 0, i + 1 < n ? matrix_get(a, i + 1, i) : 0);
        matrix_set(&diagonals, i, 1, matrix_get(a, i, i));
        matrix_set(&diagonals, i, 2, i + 1 < n ? matrix_get(a, i, i + 1) : 0);
    }
    return singular_check(s, s->lapack->gtsv(BY_COLUMNS, n, x->columns, matrix_at(&diagonals, 0, 0),
                                             matrix_at(&diagonals, 0, 1),
                                             matrix_at(&diagonals, 0, 2), x->data, x->rows));
}

static bool solve_run(sitting *s)
{
    matrix_copy(s->out, &s->in[1], WHOLE_BAND);
    if (s->out->rows == 0 || s->out->columns == 0)
        return true;
    switch (s->option) {
    case LZ_MATRIX_UPPER:
    case LZ_MATRIX_LOWER:
        return triangle_solve(s, s->option == LZ_MATRIX_UPPER ? 'U' : 'L', 'N');
    case LZ_MATRIX_UNIT_UPPER:
    case LZ_MATRIX_UNIT_LOWER:
        return triangle_solve(s, s->option == LZ_MATRIX_UNIT_UPPER ? 'U' : 'L', 'U');
    case LZ_MATRIX_SYMMETRIC:
        return symmetric_solve(s, s->lapack->sysv);
    case LZ_MATRIX_HERMITIAN:
        return symmetric_solve(s, s->lapack->hesv);
    case LZ_MATRIX_POSITIVE_DEFINITE:
        return definite_solve(s);
    case LZ_MATRIX_DIAGONAL:
    case LZ_MATRIX_TRIDIAGONAL:
        return tridiagonal_solve(s);
    case LZ_MATRIX_BLOCK_DIAGONAL:
        return blocks_solve(s);
    default:
        return block_solve(s, 0, s->in->rows);
    }
}

static bool lu_solve_run(sitting *s)
{
    const matrix *lu = s->in, *x = s->out;
    const int32_t *pivots = (const int32_t *)s->in[1].data;
    for (int i = 0; i < lu->rows; i++) {
        if (pivots[i] < 0 || pivots[i] >= lu->rows)
            return sitting_fail(s, LZ_ERROR_INDEX, "has a pivot that is not one of its rows");
        if (!singular_check(s, matrix_get(lu, i, i) == 0))
            return false;
        s->pivots[i] = pivots[i] + 1;
    }
    matrix_copy(x, &s->in[2], WHOLE_BAND);
    s->lapack->getrs(BY_COLUMNS, 'N', lu->rows, x->columns, lu->data, matrix_pitch(lu), s->pivots,
                     x->data, matrix_pitch(x));
    return true;
}

const routine solve_routine = {"lapack.solve",           {"Tmm", "Tms"}, {"Tms"},
                               LZ_MATRIX_BLOCK_DIAGONAL, solve_run,      structure_band};
const routine lu_solve_routine = {
    "lapack.lu_solve", {"Tmm", "Im", "Tms"}, {"Tms"}, .run = lu_solve_run};
