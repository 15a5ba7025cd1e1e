/* The routines for eigenvalues and eigenvectors. */
#include "support/shapes.h"
#include "toolbox/linalg/routine.h"

#include <complex.h>

static bool converged(sitting *s, int outcome)
{
    return outcome == 0 ||
           sitting_fail(s, LZ_ERROR_ARGUMENT, "has eigenvalues that did not converge");
}

/* ---- Hermitian matrices ---- */

/* Real numbers and then integers follow the workspace, whose lengths LAPACK documents. */
static bool eigh_run(sitting *s)
{
    const matrix *a = s->in, *vectors = &s->out[1];
    double n = a->rows;
    if (n == 0)
        return true;
    char job = vectors->data ? 'V' : 'N', triangle = s->option ? 'U' : 'L';
    double squared = vectors->data ? 2 * n * n : 0, reals = 1 + 5 * n + squared;
    double room = 1 + 70 * n + squared; /* with 64 columns, for the blocked reduction */
    if (room > INT32_MAX)
        return sitting_fail(s, LZ_ERROR_LIMIT, "is too large for LAPACK");
    bool paired = dtype_is_complex(a->dtype);
    int count = 3 + 5 * a->rows;
    size_t work_bytes = (size_t)room * lz_dtype_size(a->dtype);
    size_t real_bytes = paired ? (size_t)reals * sizeof(double) : 0;
    if (!sitting_reserve(s, (double)(work_bytes + real_bytes + (size_t)count * sizeof(int))))
        return false;
    char *rest = (char *)s->work + work_bytes;
    int *integers = (int *)(rest + real_bytes);
    int outcome = paired
                      ? s->lapack->heevd.paired(BY_COLUMNS, job, triangle, a->rows, a->data,
                                                a->rows, s->out->data, s->work, (int)room, rest,
                                                (int)reals, integers, count)
                      : s->lapack->heevd.real(BY_COLUMNS, job, triangle, a->rows, a->data, a->rows,
                                              s->out->data, s->work, (int)room, integers, count);
    matrix_copy(vectors, a, WHOLE_BAND);
    return converged(s, outcome);
}

static band eigh_reads(int upper)
{
    return upper ? UPPER_BAND : LOWER_BAND;
}

const routine eigh_values_routine = {
    "lapack.eigh_values", {"Tmm"}, {"Rm"}, 1, eigh_run, eigh_reads};
const routine eigh_routine = {"lapack.eigh", {"Tmm"}, {"Rm", "Tmm"}, 1, eigh_run, eigh_reads};

/* ---- Any square matrix ---- */

/* Of a real matrix, LAPACK gives the parts of a conjugate pair of vectors in two columns. */
static void pairs_join(const sitting *s, const matrix *parts, const matrix *columns)
{
    for (int j = 0; j < parts->rows; j++) {
        double imaginary = creal(matrix_get(parts, j, 1));
        matrix_set(s->out, j, 0, __builtin_complex(creal(matrix_get(parts, j, 0)), imaginary));
        int first = j - (imaginary < 0);
        for (int i = 0; i < s->out[1].rows; i++) {
            double other = imaginary == 0 ? 0 : creal(matrix_get(columns, i, first + 1));
            matrix_set(&s->out[1], i, j,
                       __builtin_complex(creal(matrix_get(columns, i, first)),
                                         imaginary < 0 ? -other : other));
        }
    }
}

/* Two columns for the values' parts, or LAPACK's real numbers, and then a real matrix's vectors
 * follow the workspace. */
static bool eig_run(sitting *s)
{
    const matrix *a = s->in, *vectors = &s->out[1];
    int n = a->rows, room = 130 * n; /* with 64 columns twice over, for the blocked steps */
    if (n == 0)
        return true;
    char job = vectors->data ? 'V' : 'N';
    size_t size = lz_dtype_size(a->dtype);
    if (!sitting_reserve(s, (room + 2.0 * n + (double)n * vectors->rows) * (double)size))
        return false;
    matrix parts = {(char *)s->work + (size_t)room * size, n, 2, a->dtype};
    matrix columns = {matrix_at(&parts, 0, 2), n, n, a->dtype};
    if (dtype_is_complex(a->dtype))
        return converged(s, s->lapack->geev.paired(BY_COLUMNS, 'N', job, n, a->data, n,
                                                   s->out->data, NULL, 1, vectors->data, n, s->work,
                                                   room, parts.data));
    if (!converged(s, s->lapack->geev.real(BY_COLUMNS, 'N', job, n, a->data, n, parts.data,
                                           matrix_at(&parts, 0, 1), NULL, 1, columns.data, n,
                                           s->work, room)))
        return false;
    pairs_join(s, &parts, &columns);
    return true;
}

const routine eig_values_routine = {"lapack.eig_values", {"Tmm"}, {"Cm"}, .run = eig_run};
const routine eig_routine = {"lapack.eig", {"Tmm"}, {"Cm", "Cmm"}, .run = eig_run};
