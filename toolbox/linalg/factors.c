/* The routines that factorise. */
#include "toolbox/linalg/routine.h"

#include <complex.h>
#include <math.h>

static int lesser_extent(const matrix *a)
{
    return a->rows < a->columns ? a->rows : a->columns;
}

/* ---- LU ---- */

/* It goes on past a pivot of zero. */
static void lu_in_place(sitting *s)
{
    const matrix *a = s->in;
    s->lapack->getrf(BY_COLUMNS, a->rows, a->columns, a->data, matrix_pitch(a), s->pivots);
}

static bool lu_factor_run(sitting *s)
{
    lu_in_place(s);
    matrix_copy(&s->out[0], s->in, WHOLE_BAND);
    for (int i = 0; i < lesser_extent(s->in); i++)
        ((int32_t *)s->out[1].data)[i] = s->pivots[i] - 1;
    return true;
}

static bool lu_run(sitting *s)
{
    lu_in_place(s);
    int32_t *order = (int32_t *)s->out[0].data;
    for (int i = 0; i < s->in->rows; i++)
        order[i] = i;
    for (int i = 0; i < lesser_extent(s->in); i++) {
        int32_t displaced = order[i];
        order[i] = order[s->pivots[i] - 1];
        order[s->pivots[i] - 1] = displaced;
    }
    matrix_copy(&s->out[1], s->in, LOWER_BAND);
    matrix_set_diagonal_to_one(&s->out[1]);
    matrix_copy(&s->out[2], s->in, UPPER_BAND);
    return true;
}

/* The magnitude is kept as a fraction and an exponent, so that only the result can overflow. */
static bool det_run(sitting *s)
{
    lu_in_place(s);
    double complex sign = 1;
    double fraction = 1;
    int exponent = 0;
    for (int i = 0; i < s->in->rows; i++) {
        double complex pivot = matrix_get(s->in, i, i);
        double magnitude = cabs(pivot);
        int own, carried;
        sign *= magnitude == 0 ? 0 : (s->pivots[i] - 1 == i ? pivot : -pivot) / magnitude;
        fraction = frexp(fraction * frexp(magnitude, &own), &carried);
        exponent += own + carried;
    }
    sign = fraction == 0 ? 0 : sign;
    double parts[] = {ldexp(creal(sign) * fraction, exponent),
                      ldexp(cimag(sign) * fraction, exponent)};
    matrix_set(&s->out[0], 0, 0, matrix_get(&(matrix){(char *)parts, 1, 1, LZ_COMPLEX128}, 0, 0));
    matrix_set(&s->out[1], 0, 0, sign);
    matrix_set(&s->out[2], 0, 0, log(2 * fraction) + (exponent - 1) * log(2));
    return true;
}

const routine lu_factor_routine = {
    "lapack.lu_factor", {"Tmn"}, {"Tmn", "Ik"}, .run = lu_factor_run};
const routine lu_routine = {"lapack.lu", {"Tmn"}, {"Im", "Tmk", "Tkn"}, .run = lu_run};
const routine det_routine = {"lapack.det", {"Tmm"}, {"T", "T", "R"}, .run = det_run};

/* ---- Cholesky ---- */

static band cholesky_band(int option)
{
    return option & CHOLESKY_UPPER ? UPPER_BAND : LOWER_BAND;
}

static bool cholesky_run(sitting *s)
{
    const matrix *a = s->in;
    int info = s->lapack->potrf(BY_COLUMNS, s->option & CHOLESKY_UPPER ? 'U' : 'L', a->rows,
                                a->data, matrix_pitch(a));
    matrix_copy(s->out, a, WHOLE_BAND);
    *(int32_t *)s->out[1].data = info;
    return info == 0 || (s->option & CHOLESKY_MAY_FAIL) ||
           sitting_fail(s, LZ_ERROR_ARGUMENT, "is not positive definite");
}

const routine cholesky_routine = {"lapack.cholesky", {"Tmm"},
                                  {"Tmm", "I"},      CHOLESKY_UPPER | CHOLESKY_MAY_FAIL,
                                  cholesky_run,      cholesky_band};

/* ---- QR ---- */

/* Leaves the reflectors in the input, and their factors in the second output. */
static bool qr_in_place(sitting *s)
{
    const matrix *a = s->in;
    for (int room = ASK_WORKSPACE; room != 0 && lesser_extent(a) > 0;) {
        s->lapack->geqrf(BY_COLUMNS, a->rows, a->columns, a->data, a->rows, s->out[1].data, s->work,
                         room);
        room = room == ASK_WORKSPACE ? sitting_reserve_asked(s, 0) : 0;
    }
    return s->status == LZ_OK;
}

static bool qr_factor_run(sitting *s)
{
    bool done = qr_in_place(s);
    matrix_copy(s->out, s->in, WHOLE_BAND);
    return done;
}

static bool qr_run(sitting *s)
{
    const matrix *q = &s->out[2];
    if (!qr_in_place(s))
        return false;
    matrix_copy(s->out, s->in, UPPER_BAND);
    matrix_copy(q, s->in, WHOLE_BAND);
    for (int room = ASK_WORKSPACE; room != 0 && q->columns > 0;) {
        s->lapack->ungqr(BY_COLUMNS, q->rows, q->columns, lesser_extent(s->in), q->data, q->rows,
                         s->out[1].data, s->work, room);
        room = room == ASK_WORKSPACE ? sitting_reserve_asked(s, 0) : 0;
    }
    return s->status == LZ_OK;
}

const routine qr_factor_routine = {
    "lapack.qr_factor", {"Tmn"}, {"Tmn", "Tk"}, .run = qr_factor_run};
const routine qr_routine = {"lapack.qr", {"Tmn"}, {"Tkn", "Tk", "Tmk"}, .run = qr_run};
const routine qr_full_routine = {"lapack.qr_full", {"Tmn"}, {"Tmn", "Tk", "Tmm"}, .run = qr_run};

/* ---- Singular values ---- */

/* Integers, and then for complex types real numbers, follow the workspace. */
static int gesdd_call(sitting *s, char job, int room)
{
    const matrix *a = s->in, *u = &s->out[1], *vh = &s->out[2];
    char *rest = (char *)s->work + (room > 0 ? (size_t)room * lz_dtype_size(a->dtype) : 0);
    int *integers = (int *)rest;
    if (a->dtype < LZ_COMPLEX64)
        return s->lapack->gesdd.real(BY_COLUMNS, job, a->rows, a->columns, a->data, a->rows,
                                     s->out->data, u->data, matrix_pitch(u), vh->data,
                                     matrix_pitch(vh), s->work, room, integers);
    return s->lapack->gesdd.paired(BY_COLUMNS, job, a->rows, a->columns, a->data, a->rows,
                                   s->out->data, u->data, matrix_pitch(u), vh->data,
                                   matrix_pitch(vh), s->work, room,
                                   integers + (room > 0 ? 8 * lesser_extent(a) : 0), integers);
}

static bool svd_run(sitting *s)
{
    const matrix *a = s->in, *u = &s->out[1], *vh = &s->out[2];
    double k = lesser_extent(a), greater = (double)a->rows + a->columns - k;
    if (k == 0) {
        matrix_set_diagonal_to_one(u);
        matrix_set_diagonal_to_one(vh);
        return true;
    }
    char job = !u->data ? 'N' : u->columns + vh->rows > 2 * k ? 'A' : 'S';
    /* LAPACK works out the length of its workspace in 32 bits. */
    if (job != 'N' && 5 * k * k + 7 * k + greater * k > INT32_MAX)
        return sitting_fail(s, LZ_ERROR_LIMIT, "is too large for LAPACK");
    double reals = a->dtype < LZ_COMPLEX64 ? 0
                   : job == 'N'            ? 7 * k
                                           : k * fmax(5 * k + 7, 2 * greater + 2 * k + 1);
    gesdd_call(s, job, ASK_WORKSPACE);
    int room = sitting_reserve_asked(s, 8 * k * sizeof(int) + reals * sizeof(double));
    return room > 0 && (gesdd_call(s, job, room) == 0 ||
                        sitting_fail(s, LZ_ERROR_ARGUMENT, "has an SVD that did not converge"));
}

const routine svd_values_routine = {"lapack.svd_values", {"Tmn"}, {"Rk"}, .run = svd_run};
const routine svd_routine = {"lapack.svd", {"Tmn"}, {"Rk", "Tmk", "Tkn"}, .run = svd_run};
const routine svd_full_routine = {"lapack.svd_full", {"Tmn"}, {"Rk", "Tmm", "Tnn"}, .run = svd_run};
