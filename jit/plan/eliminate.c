/* Writes out the elimination of one small matrix as values of a cluster. Rows are exchanged by
 * selection, so there is no branch and no array, and a vector's lanes hold different matrices.
 *
 * Each element of the result is lowered by itself. Equal values are one value, so they share the
 * work, and what none of them needs is dropped. To the rest of the planner the result is a join,
 * whose pieces are the elements that one elimination gives: see pieces.c. */
#include "jit/base/numbers.h"
#include "jit/ir/elimination.h"
#include "jit/plan/combine.h"
#include "jit/plan/planner.h"
#include "jit/plan/position.h"

#include <string.h>

enum {
    FEW_STEPS = 256, /* that may repeat an elimination, to save a launch */
    ROOMY_SIZE = 80, /* of a cluster that can take a second one */
    SIZE_RATIO = 4   /* values that build as fast as one operation with its loads */
};

typedef struct eliminator {
    cluster *d;
    lz_dtype dtype, real;
    int n, columns;
    value_id a[LZ_MAX_ELIMINATION][LZ_MAX_ELIMINATION + 1]; /* a last column for the sides */
    value_id flaw;                                          /* int32: the first so far */
    value_id odd;                                           /* bool: the parity of the exchanges */
} eliminator;

/* ---- Arithmetic ---- */

#define APPLY(m, op, dtype, ...) \
    cluster_apply((m)->d, op, dtype, LZ_COUNT_(__VA_ARGS__), (value_id[]){__VA_ARGS__})

static value_id number(const eliminator *m, lz_dtype dtype, int whole)
{
    return cluster_constant(m->d, dtype, whole);
}

static value_id conjugate(const eliminator *m, value_id x)
{
    return m->dtype == m->real ? x : APPLY(m, OP_CONJ, m->dtype, x);
}

static value_id real_part(const eliminator *m, value_id x)
{
    return m->dtype == m->real ? x : APPLY(m, OP_REAL, m->real, x);
}

/* What pivots are chosen by: as in LAPACK, a complex number's parts are added. */
static value_id magnitude(const eliminator *m, value_id x)
{
    value_id real = APPLY(m, OP_ABS, m->real, real_part(m, x));
    if (m->dtype == m->real)
        return real;
    return APPLY(m, OP_ADD, m->real, real,
                 APPLY(m, OP_ABS, m->real, APPLY(m, OP_IMAG, m->real, x)));
}

/* x - factor * y, rounded once, so that no compiler's choice of contractions can change it. */
static value_id less_product(const eliminator *m, value_id x, value_id factor, value_id y)
{
    return APPLY(m, OP_FMA, m->dtype, APPLY(m, OP_NEGATIVE, m->dtype, factor), y, x);
}

static value_id is_zero(const eliminator *m, value_id x)
{
    return APPLY(m, OP_EQUAL, LZ_BOOL, magnitude(m, x), number(m, m->real, 0));
}

/* ---- Flaws ---- */

static void flaw_note(eliminator *m, value_id found, lz_flaw flaw)
{
    value_id own = APPLY(m, OP_WHERE, LZ_INT32, found, number(m, LZ_INT32, (int)flaw),
                         number(m, LZ_INT32, LZ_FLAW_NONE));
    m->flaw = m->flaw
                  ? APPLY(m, OP_WHERE, LZ_INT32, APPLY(m, OP_CAST, LZ_BOOL, m->flaw), m->flaw, own)
                  : own;
}

/* Zero times a finite number is zero, and times any other is NaN. */
static void columns_inspect(eliminator *m, int start, int stop, lz_flaw flaw)
{
    value_id zero = number(m, m->dtype, 0), total = zero;
    for (int i = 0; i < m->n; i++)
        for (int j = start; j < stop; j++)
            if (m->a[i][j] != zero)
                total = APPLY(m, OP_FMA, m->dtype, m->a[i][j], zero, total);
    flaw_note(m, APPLY(m, OP_ISNAN, LZ_BOOL, total), flaw);
}

static value_id diagonal_has_zero(const eliminator *m)
{
    value_id found = is_zero(m, m->a[0][0]);
    for (int k = 1; k < m->n; k++)
        found = APPLY(m, OP_LOGICAL_OR, LZ_BOOL, found, is_zero(m, m->a[k][k]));
    return found;
}

/* ---- Elimination ---- */

/* Each row in turn changes places with row k if it has the greater pivot. */
static void pivot_raise(eliminator *m, int k)
{
    for (int i = k + 1; i < m->n; i++) {
        value_id greater =
            APPLY(m, OP_GREATER, LZ_BOOL, magnitude(m, m->a[i][k]), magnitude(m, m->a[k][k]));
        m->odd = APPLY(m, OP_LOGICAL_XOR, LZ_BOOL, m->odd, greater);
        for (int j = k; j < m->columns; j++) {
            value_id top = m->a[k][j];
            m->a[k][j] = APPLY(m, OP_WHERE, m->dtype, greater, m->a[i][j], top);
            m->a[i][j] = APPLY(m, OP_WHERE, m->dtype, greater, top, m->a[i][j]);
        }
    }
}

/* Makes the matrix upper triangular. A division, unlike a reciprocal, cancels equal rows exactly.
 * Under a pivot of zero there are only zeros, which must stay so for a determinant. */
static void lu_eliminate(eliminator *m)
{
    for (int k = 0; k < m->n; k++) {
        pivot_raise(m, k);
        value_id pivot = APPLY(m, OP_WHERE, m->dtype, is_zero(m, m->a[k][k]),
                               number(m, m->dtype, 1), m->a[k][k]);
        for (int i = k + 1; i < m->n; i++) {
            value_id factor = APPLY(m, OP_DIVIDE, m->dtype, m->a[i][k], pivot);
            for (int j = k + 1; j < m->columns; j++)
                m->a[i][j] = less_product(m, m->a[i][j], factor, m->a[k][j]);
        }
    }
}

/* Turns the upper triangle into Cholesky's factor, and divides any sides by its adjoint. */
static void cholesky_eliminate(eliminator *m)
{
    value_id positive = number(m, LZ_BOOL, 1);
    for (int k = 0; k < m->n; k++) {
        value_id square = real_part(m, m->a[k][k]);
        positive = APPLY(m, OP_LOGICAL_AND, LZ_BOOL, positive,
                         APPLY(m, OP_GREATER, LZ_BOOL, square, number(m, m->real, 0)));
        value_id root = APPLY(m, OP_SQRT, m->real, square);
        value_id scale = APPLY(m, OP_CAST, m->dtype, APPLY(m, OP_RECIPROCAL, m->real, root));
        m->a[k][k] = APPLY(m, OP_CAST, m->dtype, root);
        for (int j = k + 1; j < m->columns; j++)
            m->a[k][j] = APPLY(m, OP_MULTIPLY, m->dtype, m->a[k][j], scale);
        for (int i = k + 1; i < m->n; i++)
            for (int j = i; j < m->columns; j++)
                m->a[i][j] = less_product(m, m->a[i][j], conjugate(m, m->a[k][i]), m->a[k][j]);
    }
    flaw_note(m, APPLY(m, OP_LOGICAL_NOT, LZ_BOOL, positive), LZ_FLAW_NOT_DEFINITE);
}

/* Leaves the solution for one triangle in the last column. */
static void triangle_substitute(eliminator *m, bool upper)
{
    int n = m->n, step = upper ? -1 : 1;
    for (int k = upper ? n - 1 : 0; k >= 0 && k < n; k += step) {
        m->a[k][n] = APPLY(m, OP_DIVIDE, m->dtype, m->a[k][n], m->a[k][k]);
        for (int i = k + step; i >= 0 && i < n; i += step)
            m->a[i][n] = less_product(m, m->a[i][n], m->a[k][n], m->a[i][k]);
    }
}

static void system_solve(eliminator *m, lz_elimination wanted)
{
    columns_inspect(m, m->n, m->n + 1, LZ_FLAW_SIDES_NOT_FINITE);
    if (wanted == LZ_ELIMINATE_SOLVE)
        lu_eliminate(m);
    if (wanted == LZ_ELIMINATE_SOLVE_DEFINITE)
        cholesky_eliminate(m);
    else
        flaw_note(m, diagonal_has_zero(m), LZ_FLAW_SINGULAR);
    triangle_substitute(m, wanted != LZ_ELIMINATE_SOLVE_LOWER);
}

/* The product is scaled, so that only the result can overflow. */
static value_id determinant_of(eliminator *m, lz_elimination wanted)
{
    lu_eliminate(m);
    combination product = combination_of_factor(m->d, m->dtype, m->a[0][0]);
    for (int k = 1; k < m->n; k++)
        product =
            combination_join(m->d, product, combination_of_factor(m->d, m->dtype, m->a[k][k]));
    value_id size = product.parts[0], zero = number(m, m->dtype, 0);
    value_id signs[] = {APPLY(m, OP_SUBTRACT, m->dtype, zero, size),
                        APPLY(m, OP_ADD, m->dtype, zero, size)}; /* neither is -0 */
    product.parts[0] = APPLY(m, OP_WHERE, m->dtype, m->odd, signs[0], signs[1]);
    if (wanted == LZ_ELIMINATE_DET)
        return combination_result(m->d, product, WHOLE_PRODUCT);
    if (wanted == LZ_ELIMINATE_DET_SIGN)
        return APPLY(m, OP_SIGN, m->dtype, product.parts[0]);
    return APPLY(m, OP_FMA, m->real, APPLY(m, OP_CAST, m->real, product.parts[1]),
                 APPLY(m, OP_LOG, m->real, number(m, m->real, 2)),
                 APPLY(m, OP_LOG, m->real, APPLY(m, OP_ABS, m->real, size)));
}

/* ---- Operands and results ---- */

static bool element_is_read(lz_elimination wanted, int i, int j)
{
    if (wanted == LZ_ELIMINATE_SOLVE || wanted >= LZ_ELIMINATE_DET)
        return true;
    return wanted == LZ_ELIMINATE_SOLVE_LOWER ? i >= j : i <= j;
}

/* One element of the matrices or of the sides, in the member of the stack that is at `place`. */
static value_id element_demand(planner *p, uint32_t cluster_id, const entry *e, int operand,
                               const location *place, value_id row, value_id column)
{
    lz_shape stack = lz_shape_of(elimination_stack_rank(e->instruction), e->shape.extents);
    lz_shape own = shape_stack(&operand_of(p, e, operand)->shape);
    location at = location_broadcast(&stack, place, &own);
    at.at[own.rank] = row;
    at.at[own.rank + 1] = column;
    return lower_demand(p, cluster_id, e->operands[operand], &at);
}

/* The lower factor is the adjoint of the upper one of the adjoint. */
static void system_demand(eliminator *m, planner *p, uint32_t cluster_id, const entry *e,
                          const location *place)
{
    bool turned = e->op == LZ_ELIMINATE_CHOLESKY_LOWER;
    for (int i = 0; i < m->n; i++) {
        value_id row = position_affine(m->d, 0, 0, i);
        for (int j = 0; j < m->n; j++) {
            value_id column = position_affine(m->d, 0, 0, j);
            m->a[i][j] = !element_is_read(e->op, i, j) ? number(m, m->dtype, 0)
                         : turned
                             ? conjugate(m, element_demand(p, cluster_id, e, 1, place, column, row))
                             : element_demand(p, cluster_id, e, 1, place, row, column);
        }
        if (elimination_solves(e->op))
            m->a[i][m->n] = element_demand(p, cluster_id, e, 2, place, row,
                                           place->at[elimination_stack_rank(e->instruction) + 1]);
    }
}

/* Most often the position is a number, and there is nothing left to choose. */
static value_id value_pick(const eliminator *m, const value_id *values, value_id position)
{
    int64_t low = greatest(cluster_value(m->d, position)->low, 0);
    int64_t high = least(cluster_value(m->d, position)->high, m->n - 1);
    value_id picked = values[least(low, m->n - 1)];
    for (int64_t k = low + 1; k <= high; k++) {
        value_id here = APPLY(m, OP_EQUAL, LZ_BOOL, position, position_affine(m->d, 0, 0, k));
        picked = APPLY(m, OP_WHERE, m->dtype, here, values[k], picked);
    }
    return picked;
}

/* `at` has the row, and for a factor the column. */
static value_id result_of(eliminator *m, lz_elimination wanted, const value_id *at)
{
    value_id rows[LZ_MAX_ELIMINATION] = {0};
    if (wanted >= LZ_ELIMINATE_DET)
        return determinant_of(m, wanted);
    if (elimination_solves(wanted)) {
        system_solve(m, wanted);
        for (int i = 0; i < m->n; i++)
            rows[i] = m->a[i][m->n];
        return value_pick(m, rows, at[0]);
    }
    cholesky_eliminate(m);
    bool turned = wanted == LZ_ELIMINATE_CHOLESKY_LOWER;
    for (int i = 0; i < m->n; i++) {
        for (int j = i + 1; turned && j < m->n; j++)
            m->a[i][j] = conjugate(m, m->a[i][j]);
        rows[i] = value_pick(m, m->a[i], at[!turned]);
    }
    return value_pick(m, rows, at[turned]);
}

static value_id flaw_check(const eliminator *m, planner *p, uint32_t cluster_id, const entry *e,
                           const location *place)
{
    lz_shape stack = lz_shape_of(elimination_stack_rank(e->instruction), e->shape.extents);
    value_id member = position_affine(m->d, location_address(m->d, &stack, place), FLAW_KINDS,
                                      shape_size(&stack) > 1 ? FLAW_KINDS : 0);
    value_id code = APPLY(m, OP_ADD, LZ_INT64, APPLY(m, OP_CAST, LZ_INT64, member),
                          APPLY(m, OP_CAST, LZ_INT64, m->flaw));
    value_id raised = APPLY(m, OP_LOGICAL_AND, LZ_BOOL, APPLY(m, OP_CAST, LZ_BOOL, m->flaw),
                            lower_demand(p, cluster_id, e->operands[0], place));
    code = APPLY(m, OP_WHERE, LZ_INT64, raised, code, number(m, LZ_INT64, 0));
    return lower_check(p, m->d, e, CHECK_MATRIX, 2,
                       (value_id[]){code, position_affine(m->d, 0, 0, 1)});
}

value_id eliminate_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place)
{
    cluster *d = p->clusters.items[cluster_id];
    const entry *matrices = operand_of(p, e, 1);
    eliminator m = {d, matrices->dtype, dtype_real(matrices->dtype),
                    .n = (int)matrices->shape.extents[matrices->shape.rank - 1]};
    m.columns = m.n + elimination_solves(e->op);
    m.odd = number(&m, LZ_BOOL, 0);
    int64_t size = d->size;
    size_t known = d->values.count;
    system_demand(&m, p, cluster_id, e, place);
    columns_inspect(&m, 0, m.n, LZ_FLAW_NOT_FINITE);
    value after = {.kind = INSTRUCTION_AFTER, .dtype = e->dtype, .operand_count = 2};
    after.operands[0] = result_of(&m, e->op, place->at + elimination_stack_rank(e->instruction));
    after.operands[1] = flaw_check(&m, p, cluster_id, e, place);
    d->size = size + (int64_t)(d->values.count - known) / SIZE_RATIO;
    d->unrolled = true;
    d->eliminated = e->operands[1] + 1;
    return cluster_intern(d, after, NULL);
}

/* ---- For the fusion pass ---- */

/* Which elimination gives the element at a place. */
static location elimination_at(const entry *e, location place)
{
    for (int axis = 0; axis < e->shape.rank; axis++)
        if (mask_has_axis(elimination_axes(e->instruction), axis))
            place.at[axis] = 0;
    return place;
}

/* A flaw in any member of the stack is an error, even in one that nothing uses. */
static bool stack_is_walked(const cluster *d, const entry *e, const location *place)
{
    int rank = elimination_stack_rank(e->instruction);
    axis_set walked = 0;
    for (int axis = 0; axis < rank; axis++) {
        int own = position_axis(d, place->at[axis]);
        walked |= own >= 0 ? (axis_set)1 << own : 0;
    }
    return cluster_count(d, walked) == shape_span(&e->shape, 0, rank);
}

cut_reason elimination_obstacle(const planner *p, const cluster *d, const entry *e,
                                const location *place)
{
    if (d->frame)
        return CUT_OPAQUE;
    if (d->eliminated != 0 && d->eliminated != e->operands[1] + 1 && d->size > ROOMY_SIZE)
        return CUT_KERNEL_SIZE;
    if (!stack_is_walked(d, e, place))
        return CUT_PARTLY_READ;
    location own = elimination_at(e, *place);
    if (e->first_demand != NO_ENTRY) {
        const demand *other = &p->demands.items[e->first_demand];
        if (p->clusters.items[other->cluster] != d)
            return CUT_RECOMPUTED;
        location theirs = elimination_at(e, demand_location(d, other->value));
        if (memcmp(own.at, theirs.at, (size_t)e->shape.rank * sizeof *own.at) != 0)
            return CUT_RECOMPUTED;
    }
    lz_shape piece = shape_reduced(&e->shape, elimination_axes(e->instruction));
    int64_t steps = cluster_count(d, cluster_path(d, cluster_space_of(d, location_axes(d, &own))));
    return steps > greatest(shape_size(&piece), FEW_STEPS) ? CUT_RECOMPUTED : CUT_NONE;
}
