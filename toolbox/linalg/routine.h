/* A routine does one matrix of a stack on the host. host.c makes it a foreign call, and brings it
 * its arrays in LAPACK's layout.
 *
 * An array is described by its type and then its extents, a letter each:
 *
 *     T  the first input's type    R  its real type    C  its complex type    I  int32
 *     m, n  the first input's rows and columns    k  the lesser    s  the last input's columns */
#ifndef TOOLBOX_LINALG_ROUTINE_H
#define TOOLBOX_LINALG_ROUTINE_H

#include "toolbox/linalg/lapack.h"

enum {
    ROUTINE_ARRAYS = 3 /* the most inputs, and the most outputs */
};

/* By columns, with no gaps. A vector is one column. */
typedef struct matrix {
    char *data;
    int rows, columns;
    lz_dtype dtype;
} matrix;

/* The routine may change its inputs, whose numbers are finite. Its outputs start as zeros. */
typedef struct sitting {
    const lapack *lapack;
    matrix in[ROUTINE_ARRAYS], out[ROUTINE_ARRAYS];
    int option;
    int *pivots; /* room for one for each row */
    void *work;  /* from sitting_reserve */
    size_t work_bytes;
    lz_status status;
    char complaint[128];
} sitting;

/* The elements that are read: those from `below` under the diagonal to `above` over it. */
typedef struct band {
    int below, above;
} band;

typedef struct routine {
    const char *name;
    const char *inputs[ROUTINE_ARRAYS], *outputs[ROUTINE_ARRAYS];
    int last_option;
    bool (*run)(sitting *s);
    band (*reads)(int option); /* of the first input, whose rest becomes zeros; NULL for all */
} routine;

extern const routine solve_routine, lu_solve_routine, lu_routine, lu_factor_routine, det_routine,
    cholesky_routine, qr_routine, qr_full_routine, qr_factor_routine, svd_routine, svd_full_routine,
    svd_values_routine, eigh_routine, eigh_values_routine, eig_routine, eig_values_routine;

/* The bits of cholesky_routine's option. */
enum {
    CHOLESKY_UPPER = 1,
    CHOLESKY_MAY_FAIL = 2
};

/* ---- matrix.c ---- */

/* Sets the status, and returns false. */
bool sitting_fail(sitting *s, lz_status status, const char *complaint);

bool sitting_reserve(sitting *s, double bytes);

/* Reserves the workspace that LAPACK has asked for in its first element, and `spare` bytes after
 * it. Returns its length, or 0. */
int sitting_reserve_asked(sitting *s, double spare);

/* The distance between columns, which LAPACK wants positive. */
static inline int matrix_pitch(const matrix *a)
{
    return a->rows > 0 ? a->rows : 1;
}

void *matrix_at(const matrix *a, int row, int column);
double _Complex matrix_get(const matrix *a, int row, int column);
void matrix_set(const matrix *a, int row, int column, double _Complex value);

/* Copies the part of a band that both have. */
void matrix_copy(const matrix *to, const matrix *from, band part);

void matrix_set_diagonal_to_one(const matrix *a);

#define WHOLE_BAND ((band){INT32_MAX, INT32_MAX})
#define UPPER_BAND ((band){0, INT32_MAX})
#define LOWER_BAND ((band){INT32_MAX, 0})

static inline bool band_has(band part, int row, int column)
{
    return row - column <= part.below && column - row <= part.above;
}

#endif
