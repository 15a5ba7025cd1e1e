/* Turns a reduction over a broadcast into a contraction, where tiles pay: sum(a[:, :, None] * b,
 * 1), or the least of such sums, or a sum of squared differences. A fused loop loads both elements
 * for each term, where a tile uses each load many times.
 *
 * The terms must be a function of two operands, and each must lack an axis that the other has. */
#include "jit/ir/contraction.h"
#include "jit/passes/passes.h"

enum {
    LEAST_TERMS = 1 << 22, /* fewer do not pay for a launch that could not fuse */
    /* Below these, a loop is as fast for pairs that tiles cannot do in one instruction. */
    LEAST_SIDE = 16,
    LEAST_DEPTH = 32,
    SAMPLE_RATIO = 4 /* a view of one element in so many is cheaper to compute by itself */
};

typedef struct match {
    pairing pair;
    const ir_instruction *sides[2];
    lz_shape shape;                       /* of the terms */
    unsigned batch, rows, columns, depth; /* a bit for each of their axes */
} match;

static bool applies(const ir_instruction *in, op_id op)
{
    return in->kind == IR_APPLY && in->op == op;
}

/* Whether the terms are `outer` of their first operand. */
static bool terms_wrap(const ir_instruction *terms, op_id outer)
{
    return applies(terms, outer) || (outer == OP_SQUARE && applies(terms, OP_MULTIPLY) &&
                                     terms->operands[0] == terms->operands[1]);
}

/* The axes of the terms along which an operand changes. */
static unsigned axes_of(const ir_instruction *x, const lz_shape *terms)
{
    unsigned axes = 0;
    for (int axis = 0; axis < x->shape.rank; axis++) {
        bool is_spread = x->kind == IR_VIEW && x->as.map->moves[axis] == 0;
        if (x->shape.extents[axis] > 1 && !is_spread)
            axes |= 1U << (axis + terms->rank - x->shape.rank);
    }
    return axes;
}

static int64_t size_along(const lz_shape *shape, unsigned axes)
{
    lz_shape along = shape_reduced(shape, ~axes);
    return shape_size(&along);
}

static bool tiles_pay(contraction job)
{
    int64_t results = job.batches * job.rows * job.columns;
    bool is_full = job.rows >= LEAST_SIDE && job.columns >= LEAST_SIDE && job.depth >= LEAST_DEPTH;
    return contraction_is_tiled(job) && results * job.depth >= LEAST_TERMS &&
           (is_full || job.pair == PAIR_MULTIPLY_ADD) && !contraction_is_vast(job);
}

static bool sides_match(const ir_instruction *reduce, const ir_instruction *inner, match *m)
{
    m->shape = inner->shape;
    unsigned own[] = {axes_of(inner->operands[0], &m->shape),
                      axes_of(inner->operands[1], &m->shape)};
    /* The operations commute, and a product is stored along its columns. */
    bool turned = (own[0] & ~own[1]) > (own[1] & ~own[0]);
    for (int i = 0; i < 2; i++)
        m->sides[i] = inner->operands[i ^ turned];
    m->rows = own[turned] & ~own[!turned];
    m->columns = own[!turned] & ~own[turned];
    m->depth = own[0] & own[1] & reduce->axes;
    m->batch = own[0] & own[1] & ~m->depth;
    contraction job = {inner->dtype,
                       inner->dtype,
                       m->pair,
                       size_along(&m->shape, m->batch),
                       size_along(&m->shape, m->rows),
                       size_along(&m->shape, m->columns),
                       size_along(&m->shape, m->depth)};
    return size_along(&m->shape, own[0] | own[1]) == shape_size(&m->shape) &&
           job.depth == size_along(&m->shape, reduce->axes) && tiles_pay(job);
}

/* Short floats round each term, and a serial sum has its order already. */
static bool reduction_matches(const ir_instruction *in, match *m)
{
    if (in->kind != IR_REDUCE || in->serial || dtype_is_short_float(in->dtype))
        return false;
    for (m->pair = 0; m->pair < PAIR_COUNT; m->pair++) {
        const pairing_row *row = &pairing_table[m->pair];
        const ir_instruction *terms = in->operands[0];
        if (in->op != row->how || (row->outer != OP_COUNT && !terms_wrap(terms, row->outer)))
            continue;
        const ir_instruction *inner = row->outer != OP_COUNT ? terms->operands[0] : terms;
        if (applies(inner, row->inner) && contraction_takes(m->pair, inner->dtype) &&
            sides_match(in, inner, m))
            return true;
    }
    return false;
}

/* An operand as a stack of matrices, whose three axes are made of these. */
static const ir_instruction *side_fold(ir_builder *b, const match *m, const ir_instruction *x,
                                       const unsigned *groups)
{
    view v = {0};
    lz_shape folded = {3, {0}};
    for (int i = 0; i < 3; i++) {
        folded.extents[i] = size_along(&m->shape, groups[i]);
        for (int axis = 0; axis < m->shape.rank; axis++)
            if (mask_has_axis(groups[i], axis))
                view_append_whole(&v, &x->shape, axis - m->shape.rank + x->shape.rank);
    }
    return ir_reshape(b, ir_view(b, x, &v), &folded);
}

/* The product with the axes of the reduction. */
static const ir_instruction *product_unfold(ir_builder *b, const match *m,
                                            const ir_instruction *product)
{
    const unsigned groups[] = {m->batch, m->rows, m->columns};
    lz_shape unfolded = {0};
    unsigned moves[LZ_MAX_RANK] = {0};
    for (int i = 0; i < 3; i++) {
        for (int axis = 0; axis < m->shape.rank; axis++) {
            if (!mask_has_axis(groups[i], axis))
                continue;
            moves[axis] = 1U << unfolded.rank;
            unfolded.extents[unfolded.rank++] = m->shape.extents[axis];
        }
    }
    view v = {0};
    for (int axis = 0; axis < m->shape.rank; axis++)
        view_append(&v, moves[axis] ? m->shape.extents[axis] : 1, moves[axis], moves[axis] > 0);
    return ir_view(b, ir_reshape(b, product, &unfolded), &v);
}

static const ir_instruction *reduction_contract(ir_builder *b, const ir_instruction *in,
                                                void *state)
{
    const bool *is_read_whole = state;
    match m;
    if (!is_read_whole[in->position] || !reduction_matches(in, &m))
        return in;
    const ir_instruction *left =
        side_fold(b, &m, m.sides[0], (unsigned[]){m.batch, m.rows, m.depth});
    const ir_instruction *right =
        side_fold(b, &m, m.sides[1], (unsigned[]){m.batch, m.depth, m.columns});
    ir_instruction product = {IR_CONTRACT, .op = (uint8_t)m.pair, IR_OPERANDS(left, right)};
    return product_unfold(b, &m, ir_add(b, product));
}

/* A loop computes only the elements that are used, and a product all. */
static void whole_reads_mark(const ir_function *f, bool *is_read_whole)
{
    for (size_t i = f->instructions.count; i-- > 0;) {
        const ir_instruction *in = ir_at(f, i);
        bool picks = in->kind == IR_VIEW || in->kind == IR_GATHER || in->kind == IR_SLICE;
        is_read_whole[i] |= in->is_result || in->is_kept;
        for (int k = 0; k < in->operand_count && is_read_whole[i]; k++) {
            int64_t size = shape_size(&in->operands[k]->shape);
            is_read_whole[in->operands[k]->position] |=
                !picks || shape_size(&in->shape) > size / SAMPLE_RATIO;
        }
    }
}

const ir_function *contract_pass(const ir_function *f, const ir_target *target, error **failure)
{
    (void)target;
    match m;
    size_t first = 0;
    while (first < f->instructions.count && !reduction_matches(ir_at(f, first), &m))
        first++;
    if (first == f->instructions.count)
        return ir_retain(f);
    bool *is_read_whole = calloc(f->instructions.count, sizeof *is_read_whole);
    if (!is_read_whole) {
        *failure = error_out_of_memory();
        return NULL;
    }
    whole_reads_mark(f, is_read_whole);
    const ir_function *made = ir_rewrite(f, reduction_contract, is_read_whole, failure);
    free(is_read_whole);
    return made;
}
