/* The rules of the kinds that move elements to or from positions that depend on data. */
#include "jit/gradients/rules.h"
#include "jit/ops/scatter.h"
#include "jit/ops/sort.h"

/* The rule of a value that is operand 0 at these positions. */
static void positions_pull_back(pull *p, int axis, node *positions)
{
    p->gated = true;
    pull_add(p, 0, node_add_along(p->c, pull_take(p, 0), axis, positions, p->g));
}

void gather_pull(pull *p)
{
    positions_pull_back(p, __builtin_ctz(p->form->axes), pull_operand(p, 1));
}

void sort_pull(pull *p)
{
    node *x = pull_operand(p, 0);
    positions_pull_back(p, x->shape.rank - 1,
                        node_argsort(p->c, x, p->form->as.number, p->form->op));
}

void select_pull(pull *p)
{
    call *c = p->c;
    node *rows = pull_operand(p, 0);
    node *ranks = node_binary(c, OP_ADD, pull_operand(p, 1), node_iota(c, LZ_INT64, 2));
    node *order = node_argsort(c, rows, rows->shape.extents[1], false);
    positions_pull_back(p, 1, node_gather(c, order, 1, ranks));
}

/* Whether each of the positions is the last of its equals, and so is the one that is written. */
static node *positions_prevail(call *c, node *positions, int64_t extent)
{
    lz_dtype dtype = position_dtype(positions->shape.extents[0]);
    node *turns = node_iota(c, dtype, positions->shape.extents[0]);
    node *last = node_scatter_on(c, node_zeros(c, dtype, &(lz_shape){1, {extent}}), positions,
                                 turns, 0, false);
    return node_binary(c, OP_EQUAL, node_gather(c, last, 0, positions), turns);
}

void scatter_pull(pull *p)
{
    call *c = p->c;
    int axis = __builtin_ctz(p->form->axes), after = p->y->shape.rank - 1 - axis;
    node *positions = node_cast(c, pull_operand(p, 1), LZ_INT64);
    node *zero = node_constant(c, p->y->dtype, 0);
    bool adds = p->form->op;
    p->gated |= !adds;
    pull_add(p, 0, adds ? p->g : node_scatter_on(c, p->g, positions, zero, axis, false));
    if (!pull_wants(p, 2))
        return;
    node *picked = node_gather(c, p->g, axis, node_align(c, positions, axis, after));
    if (!adds) {
        node *prevails = positions_prevail(c, positions, p->y->shape.extents[axis]);
        picked = node_where(c, node_align(c, prevails, axis, after), picked, zero);
    }
    const lz_shape *given = &pull_operand(p, 2)->shape;
    pull_add(p, 2, shape_size(given) == 1 ? picked : node_reshape(c, picked, given));
}
