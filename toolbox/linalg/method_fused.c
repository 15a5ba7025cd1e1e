/* Small matrices, by the core's eliminations. */
#include "toolbox/linalg/methods.h"

#include <lazuli/elimination.h>

static lz_array fused_solve(task *t, lz_array a, lz_array b, lz_matrix_structure structure)
{
    lz_elimination wanted = structure == LZ_MATRIX_POSITIVE_DEFINITE ? LZ_ELIMINATE_SOLVE_DEFINITE
                            : !structure_is_triangular(structure)    ? LZ_ELIMINATE_SOLVE
                            : structure_is_upper(structure)          ? LZ_ELIMINATE_SOLVE_UPPER
                                                                     : LZ_ELIMINATE_SOLVE_LOWER;
    bool as_given = wanted != LZ_ELIMINATE_SOLVE && !structure_is_unit(structure);
    return lz_eliminate(t->name, wanted, as_given ? a : structure_impose(t, a, structure), b);
}

static lz_array fused_det(task *t, lz_array a)
{
    return lz_eliminate(t->name, LZ_ELIMINATE_DET, a, a);
}

static lz_array fused_slogdet(task *t, lz_array a, lz_array *sign)
{
    *sign = lz_eliminate(t->name, LZ_ELIMINATE_DET_SIGN, a, a);
    return lz_eliminate(t->name, LZ_ELIMINATE_DET_LOG, a, a);
}

static lz_array fused_cholesky(task *t, lz_array a, bool upper, lz_array *failed_at)
{
    (void)failed_at;
    return lz_eliminate(t->name, upper ? LZ_ELIMINATE_CHOLESKY_UPPER : LZ_ELIMINATE_CHOLESKY_LOWER,
                        a, a);
}

const method fused_method = {fused_solve, fused_det, fused_slogdet, .cholesky = fused_cholesky};
