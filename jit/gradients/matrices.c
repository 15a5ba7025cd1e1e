/* The rules of contractions and eliminations. */
#include "jit/gradients/rules.h"
#include "jit/ir/contraction.h"
#include "jit/ir/elimination.h"

/* ---- Contractions ---- */

/* With an axis of extent 1 before the last `behind`. */
static node *axis_insert(call *c, node *x, int behind)
{
    if (!x)
        return NULL;
    if (x->shape.rank == LZ_MAX_RANK)
        return call_fail(c, LZ_ERROR_LIMIT, "the derivative would need more than %d axes",
                         LZ_MAX_RANK);
    lz_shape shape = shape_splice(&x->shape, x->shape.rank - behind, 0, &(lz_shape){1, {1}});
    return node_reshape(c, x, &shape);
}

static node *contraction_restate(const pull *p, node *a, node *b)
{
    call *c = p->c;
    const pairing_row *row = &pairing_table[p->form->op];
    node *terms = node_binary(c, row->inner, axis_insert(c, node_cast(c, a, p->y->dtype), 0),
                              axis_insert(c, node_cast(c, b, p->y->dtype), 2));
    if (row->outer != OP_COUNT)
        terms = node_unary(c, row->outer, terms);
    node *totals = terms ? node_combine(c, row->how, 1U << (terms->shape.rank - 2), terms) : NULL;
    return node_reshape(c, totals, &p->y->shape);
}

static node *rows_flatten(call *c, node *x)
{
    int64_t columns = x->shape.extents[x->shape.rank - 1];
    return node_reshape(c, x, &(lz_shape){2, {shape_size(&x->shape) / columns, columns}});
}

/* An element that is not finite spoils every result that it enters. So where those were not
 * chosen it can count as zero, and where they were, the value shows it. */
static node *factor_of(const pull *p, size_t operand)
{
    node *x = pull_operand(p, operand);
    return p->gated ? FORMULA(p->c, "where(isfinite(y), y, 0)", .y = x) : x;
}

void contract_pull(pull *p)
{
    call *c = p->c;
    if (p->form->op != PAIR_MULTIPLY_ADD) {
        pull_restated(p, contraction_restate);
        return;
    }
    node *g = node_cast(c, p->g, pull_operand(p, 0)->dtype);
    if (pull_wants(p, 0))
        pull_add(p, 0, node_matrix_product(c, g, node_adjoint(c, factor_of(p, 1))));
    node *left = pull_wants(p, 1) ? factor_of(p, 0) : NULL;
    if (!left)
        return;
    /* One matrix for a whole stack: the sum over the stack is part of the depth. */
    if (pull_operand(p, 1)->shape.rank == 2) {
        left = rows_flatten(c, left);
        g = rows_flatten(c, g);
    }
    pull_add(p, 1, node_matrix_product(c, node_adjoint(c, left), g));
}

/* ---- Eliminations ---- */

static node *matrices_solve(call *c, lz_elimination how, node *a, node *b)
{
    return node_make(c, (ir_instruction){IR_ELIMINATE, .op = (uint8_t)how}, 3,
                     (node *[]){node_constant(c, LZ_BOOL, 1), a, b});
}

/* A formula of square matrices y, in which a and b are each element's row and column. */
static node *by_place(call *c, const char *formula, node *y)
{
    node *places = y ? node_iota(c, LZ_INT32, y->shape.extents[y->shape.rank - 1]) : NULL;
    return FORMULA(c, formula, node_align(c, places, 0, 1), places, .y = y);
}

/* The cotangent of the upper triangle, from that of the Hermitian matrix which it stands for. */
static node *hermitian_pull(call *c, node *g)
{
    return by_place(c, "where(a < b, y + adjoint(y), where(a == b, real(y), 0))", g);
}

static void solution_pull(pull *p, lz_elimination how, node *a)
{
    call *c = p->c;
    bool is_vector = pull_operand(p, 2)->shape.rank == 1;
    node *g = is_vector ? axis_insert(c, p->g, 0) : p->g,
         *x = is_vector ? axis_insert(c, p->y, 0) : p->y;
    lz_elimination turned = how == LZ_ELIMINATE_SOLVE_UPPER   ? LZ_ELIMINATE_SOLVE_LOWER
                            : how == LZ_ELIMINATE_SOLVE_LOWER ? LZ_ELIMINATE_SOLVE_UPPER
                                                              : how;
    g = matrices_solve(c, turned, how == LZ_ELIMINATE_SOLVE_DEFINITE ? a : node_adjoint(c, a), g);
    pull_add(p, 2, node_reshape(c, g, &p->y->shape));
    g = FORMULA(c, "-g @ adjoint(y)", .y = x, .g = g);
    pull_add(p, 1,
             how == LZ_ELIMINATE_SOLVE_DEFINITE ? hermitian_pull(c, g)
             : how == LZ_ELIMINATE_SOLVE_UPPER  ? by_place(c, "where(a <= b, y, 0)", g)
             : how == LZ_ELIMINATE_SOLVE_LOWER  ? by_place(c, "where(b <= a, y, 0)", g)
                                                : g);
}

static node *upper_cholesky_pull(call *c, node *factor, node *g)
{
    node *inner = by_place(c, "where(a < b, y, where(a == b, y / 2, 0))",
                           FORMULA(c, "g @ adjoint(y)", .y = factor, .g = g));
    for (int side = 0; side < 2; side++)
        inner = node_adjoint(c, matrices_solve(c, LZ_ELIMINATE_SOLVE_UPPER, factor, inner));
    return hermitian_pull(c, inner);
}

/* Each is the determinant with its row replaced by a unit vector. That divides by nothing, so a
 * singular matrix has them too. */
static node *cofactors_of(call *c, node *a)
{
    int64_t n = a->shape.extents[a->shape.rank - 1];
    node *places = node_iota(c, LZ_INT32, n);
    node *in_row =
        node_binary(c, OP_EQUAL, node_align(c, places, 0, 3), node_align(c, places, 0, 1));
    node *in_column = node_binary(c, OP_EQUAL, node_align(c, places, 0, 2), places);
    node *stack = node_reshape(c, a, &(lz_shape){5, {shape_size(&a->shape) / (n * n), 1, 1, n, n}});
    node *replaced = node_where(c, in_row, node_cast(c, in_column, a->dtype), stack);
    node *all = node_make(c, (ir_instruction){IR_ELIMINATE, .op = LZ_ELIMINATE_DET}, 2,
                          (node *[]){node_constant(c, LZ_BOOL, 0), replaced});
    return node_reshape(c, all, &a->shape);
}

static void determinant_pull(pull *p, lz_elimination how, node *a)
{
    call *c = p->c;
    if (how == LZ_ELIMINATE_DET_SIGN && !dtype_is_complex(a->dtype))
        return;
    if (how == LZ_ELIMINATE_DET) {
        pull_add(p, 1, pull_scaled(p, node_align(c, p->g, 0, 2), cofactors_of(c, a)));
        return;
    }
    const char *weight = how == LZ_ELIMINATE_DET_LOG ? "g" : "complex(0, imag(g * conj(y)))";
    node *identity = node_cast(c, by_place(c, "a == b", a), a->dtype);
    node *inverse = matrices_solve(c, LZ_ELIMINATE_SOLVE, node_adjoint(c, a), identity);
    node *factor = node_align(c, FORMULA(c, weight, .y = p->y, .g = p->g), 0, 2);
    pull_add(p, 1, node_binary(c, OP_MULTIPLY, factor, inverse));
}

void eliminate_pull(pull *p)
{
    call *c = p->c;
    lz_elimination how = p->form->op;
    node *a = pull_operand(p, 1);
    if (elimination_solves(how))
        solution_pull(p, how, a);
    else if (how >= LZ_ELIMINATE_DET)
        determinant_pull(p, how, a);
    else if (how == LZ_ELIMINATE_CHOLESKY_UPPER)
        pull_add(p, 1, upper_cholesky_pull(c, p->y, p->g));
    else
        pull_add(
            p, 1,
            node_adjoint(c, upper_cholesky_pull(c, node_adjoint(c, p->y), node_adjoint(c, p->g))));
}
