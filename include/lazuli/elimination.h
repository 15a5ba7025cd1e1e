/* What libraries of linear algebra are built on: Gaussian elimination that fuses, and the errors of
 * matrices. Programs call lazuli/toolbox/linalg.h, which takes every size and type. */
#ifndef LAZULI_ELIMINATION_H
#define LAZULI_ELIMINATION_H

#include "types.h"

LZ_BEGIN_DECLARATIONS_

/* Why a matrix has no answer. */
typedef enum lz_flaw {
    LZ_FLAW_NONE = 0,
    LZ_FLAW_NOT_FINITE = 1,       /* it holds a NaN or an infinity */
    LZ_FLAW_SIDES_NOT_FINITE = 2, /* its right-hand side does */
    LZ_FLAW_STRAY_PIVOT = 3,      /* a pivot is not one of its rows: LZ_ERROR_INDEX */
    LZ_FLAW_SINGULAR = 4,
    LZ_FLAW_NOT_DEFINITE = 5
} lz_flaw;

/* lz_check_matrices(operation, x, flaws) is x, whose first axes are a stack with an lz_flaw for
 * each member in `flaws`. If any has one, an evaluation fails with LZ_ERROR_ARGUMENT,
 * and names the operation and the first such member. So that evaluation waits for the device. */
LZ_API lz_array lz_check_matrices_at(lz_site site, const char *operation, lz_array x,
                                     lz_array flaws);
#define lz_check_matrices(operation, x, flaws) lz_check_matrices_at(LZ_HERE, operation, x, flaws)

#define LZ_MAX_ELIMINATION 8 /* rows */

typedef enum lz_elimination {
    /* x with a @ x = b. Only a 1-D b is a vector. */
    LZ_ELIMINATE_SOLVE = 0,          /* with partial pivoting */
    LZ_ELIMINATE_SOLVE_UPPER = 1,    /* for that triangle of a */
    LZ_ELIMINATE_SOLVE_LOWER = 2,    /* likewise */
    LZ_ELIMINATE_SOLVE_DEFINITE = 3, /* for the positive definite matrix with a's upper triangle */
    /* The rest ignore b. */
    LZ_ELIMINATE_CHOLESKY_UPPER = 4, /* from that triangle of a */
    LZ_ELIMINATE_CHOLESKY_LOWER = 5,
    LZ_ELIMINATE_DET = 6,
    LZ_ELIMINATE_DET_SIGN = 7,
    LZ_ELIMINATE_DET_LOG = 8 /* of its magnitude */
} lz_elimination;

/* lz_eliminate(operation, wanted, a, b) works through each small square matrix of a stack inside
 * one work-item, and checks it as lz_check_matrices does. The stacks of a and b broadcast. Both
 * have one type: float32, float64 or a complex one. */
LZ_API lz_array lz_eliminate_at(lz_site site, const char *operation, lz_elimination wanted,
                                lz_array a, lz_array b);
#define lz_eliminate(operation, wanted, a, b) lz_eliminate_at(LZ_HERE, operation, wanted, a, b)

LZ_END_DECLARATIONS_

#endif
