/* IR_CONTRACT. A small or thin one expands to a reduction over a broadcast, and any other to a
 * tiled frame. Either fuses with the work around it. */
#include "jit/base/numbers.h"
#include "jit/ir/rules.h"
#include "jit/ir/tiled.h"

#include <string.h>

enum {
    THIN = 5,          /* with fewer rows or columns, tiles would be mostly empty */
    SHALLOW = 9,       /* with less depth, a result costs more to store than to compute */
    DEEP = 16,         /* from here on, floats gain too much by tiles to go without */
    NESTED_DEPTH = 64, /* the longest loop that the planner nests in any consumer */
    VAST_RESULTS = 1 << 24,
    FEW_RESULTS = 256, /* in one matrix */
    FEW_TERMS = 1 << 18,
    SPLIT_DEPTH = 512,
    SPLIT_RESULTS = 1 << 22
};

const pairing_row pairing_table[] = {
    [PAIR_MULTIPLY_ADD] = {"multiply, add", OP_MULTIPLY, OP_COUNT, COMBINE_SUM},
    [PAIR_SQUARED_DIFFERENCE_ADD] = {"squared difference, add", OP_SUBTRACT, OP_SQUARE,
                                     COMBINE_SUM},
    [PAIR_ABSOLUTE_DIFFERENCE_ADD] = {"absolute difference, add", OP_SUBTRACT, OP_ABS, COMBINE_SUM},
    [PAIR_ADD_MIN] = {"add, min", OP_ADD, OP_COUNT, COMBINE_MIN},
    [PAIR_ADD_MAX] = {"add, max", OP_ADD, OP_COUNT, COMBINE_MAX},
    [PAIR_MULTIPLY_MIN] = {"multiply, min", OP_MULTIPLY, OP_COUNT, COMBINE_MIN},
    [PAIR_MULTIPLY_MAX] = {"multiply, max", OP_MULTIPLY, OP_COUNT, COMBINE_MAX},
    [PAIR_MAXIMUM_MIN] = {"maximum, min", OP_MAXIMUM, OP_COUNT, COMBINE_MIN},
    [PAIR_MINIMUM_MAX] = {"minimum, max", OP_MINIMUM, OP_COUNT, COMBINE_MAX}};

static lz_shape matrix_of(const lz_shape *shape)
{
    return shape_splice(shape, 0, shape->rank - 2, &(lz_shape){0});
}

static lz_shape stack_with(lz_shape stack, lz_shape matrix)
{
    return shape_splice(&stack, stack.rank, 0, &matrix);
}

/* Two stacks of matrices, which broadcast. Short floats are computed, and given, as float32. */
ir_problem contract_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 2);
    IR_REQUIRE(in->op < PAIR_COUNT, ARGUMENT, "there is no such op");
    IR_REQUIRE(!in->axes && !in->component, ARGUMENT, "it takes no axis or part");
    const ir_instruction *a = in->operands[0], *b = in->operands[1];
    IR_REQUIRE(a->dtype == b->dtype, TYPE, "the operands must have one type");
    IR_REQUIRE(contraction_takes(in->op, a->dtype), TYPE, "that op takes integers and real floats");
    IR_REQUIRE(a->shape.rank >= 2 && b->shape.rank >= 2, SHAPE, "it takes matrices");
    lz_shape left = matrix_of(&a->shape), right = matrix_of(&b->shape);
    IR_REQUIRE(left.extents[1] == right.extents[0] && left.extents[1] > 0, SHAPE,
               "there must be as many columns on the left as rows on the right, and some");
    lz_shape stack = shape_stack(&a->shape), other = shape_stack(&b->shape);
    IR_REQUIRE(shape_broadcast(&stack, &other), SHAPE, "the stacks do not broadcast");
    in->dtype = (uint8_t)dtype_computed(a->dtype);
    in->shape = stack_with(stack, (lz_shape){2, {left.extents[0], right.extents[1]}});
    return IR_SOUND;
}

void contract_print(printer *p, const ir_instruction *in)
{
    print_primitive(p, in);
}

/* ---- Sizes ---- */

contraction contraction_between(pairing pair, lz_dtype dtype, const lz_shape *left,
                                const lz_shape *right)
{
    lz_shape stack = shape_stack(left), other = shape_stack(right);
    shape_broadcast(&stack, &other);
    bool single = shape_size(&other) == 1;
    return (contraction){.operands = dtype,
                         .total = dtype_computed(dtype),
                         .pair = pair,
                         .batches = single ? 1 : shape_size(&stack),
                         .rows = left->extents[left->rank - 2] * (single ? shape_size(&stack) : 1),
                         .columns = right->extents[right->rank - 1],
                         .depth = left->extents[left->rank - 1]};
}

static bool is_small_integer(lz_dtype dtype)
{
    return dtype_is_integer(dtype) && lz_dtype_size(dtype) < 4;
}

bool contraction_is_vast(contraction job)
{
    return job.batches * job.rows * job.columns > VAST_RESULTS && job.depth <= NESTED_DEPTH &&
           job.depth < least(job.rows, job.columns);
}

bool contraction_is_tiled(contraction job)
{
    /* Frames take small integers as int32, which only a sum can wrap back. */
    if (job.operands == LZ_BOOL ||
        (is_small_integer(job.operands) && job.pair != PAIR_MULTIPLY_ADD))
        return false;
    if (contraction_is_vast(job) && (job.depth < DEEP || dtype_is_integer(job.operands)))
        return false;
    int64_t results = job.rows * job.columns;
    return job.rows >= THIN && job.columns >= THIN && job.depth >= SHALLOW &&
           results >= FEW_RESULTS && job.batches * results > FEW_TERMS / job.depth;
}

bool contraction_may_split(contraction job)
{
    return job.depth >= SPLIT_DEPTH && job.batches * job.rows * job.columns <= SPLIT_RESULTS;
}

const ir_instruction *contraction_operand(ir_builder *b, const ir_instruction *in, int side)
{
    contraction job = CONTRACTION_OF(in);
    const ir_instruction *x = in->operands[side];
    if (job.batches > 1) {
        lz_shape whole = stack_with(shape_stack(&in->shape), matrix_of(&x->shape));
        view spread = view_broadcast(&x->shape, &whole);
        x = ir_view(b, x, &spread);
    }
    return ir_reshape(b, x,
                      side == 0 ? &(lz_shape){3, {job.batches, job.rows, job.depth}}
                                : &(lz_shape){3, {job.batches, job.depth, job.columns}});
}

/* ---- As a reduction ---- */

static const ir_instruction *unary(ir_builder *b, op_id op, const ir_instruction *x)
{
    return ir_add(b, (ir_instruction){IR_APPLY, .op = (uint8_t)op, IR_OPERANDS(x)});
}

static const ir_instruction *terms_combine(ir_builder *b, const ir_instruction *in,
                                           const ir_instruction *terms, int axis)
{
    return ir_add(b, (ir_instruction){IR_REDUCE, .op = (uint8_t)pairing_table[in->op].how,
                                      .serial = in->serial, .axes = (uint8_t)(1U << axis),
                                      IR_OPERANDS(terms)});
}

/* x with an axis of extent 1 that has `behind` axes after it. */
static const ir_instruction *axis_insert(ir_builder *b, const ir_instruction *x, int behind)
{
    view v = {0};
    for (int axis = 0; x && axis <= x->shape.rank; axis++) {
        if (axis == x->shape.rank - behind)
            view_append(&v, 1, 0, 0);
        if (axis < x->shape.rank)
            view_append_whole(&v, &x->shape, axis);
    }
    return ir_view(b, x, &v);
}

static const ir_instruction *contract_by_reducing(ir_builder *b, const ir_instruction *in)
{
    const pairing_row *pair = &pairing_table[in->op];
    const ir_instruction *sides[2];
    for (int i = 0; i < 2; i++) {
        /* The terms need one more axis. */
        sides[i] = in->shape.rank == LZ_MAX_RANK ? contraction_operand(b, in, i) : in->operands[i];
        sides[i] = axis_insert(b, ir_cast(b, sides[i], in->dtype), 2 * i);
    }
    const ir_instruction *terms = ir_binary(b, pair->inner, sides[0], sides[1]);
    if (pair->outer != OP_COUNT)
        terms = unary(b, pair->outer, terms);
    if (!terms)
        return NULL;
    int axis = terms->shape.rank - 2;
    if (terms->shape.extents[axis] > 1)
        return terms_combine(b, in, terms, axis);
    /* A sum starts from 0, so it is not -0. */
    bool from_zero = pair->how == COMBINE_SUM && dtype_is_inexact(in->dtype);
    return from_zero ? ir_binary(b, OP_ADD, terms, ir_constant(b, in->dtype, 0)) : terms;
}

/* ---- In tiles ---- */

static void tiling_of(const contraction *job, const ir_target *target, tiling *t)
{
    memset(t, 0, sizeof *t);
    if (target->limits->gpu_form)
        gpu_tiling_choose(job, target, t);
    if (!t->name)
        cpu_tiling_choose(job, target, t);
    t->pair = (int)job->pair;
}

/* Of two operands with three axes, of a type that frames take. */
static const ir_instruction *frame_contract(ir_builder *b, const ir_instruction *in,
                                            const ir_instruction *const *sides,
                                            const ir_target *target)
{
    if (!sides[0] || !sides[1])
        return NULL;
    contraction job =
        contraction_between(in->op, sides[0]->dtype, &sides[0]->shape, &sides[1]->shape);
    tiling t;
    tiling_of(&job, target, &t);
    const ir_instruction *totals = ir_tiled(b, job.total, job.columns, &t, 2, sides);
    int64_t parts = totals ? totals->as.tiling->parts : 1;
    if (parts == 1)
        return totals;
    lz_shape apart = {4, {parts, job.batches, job.rows, job.columns}};
    return terms_combine(b, in, ir_reshape(b, totals, &apart), 0);
}

/* [4 * batches, ...]: the real parts of x where bit `bit` of the quarter is 0, else the others. */
static const ir_instruction *parts_stack(ir_builder *b, const ir_instruction *x, int bit)
{
    if (!x)
        return NULL;
    const int64_t *extents = x->shape.extents;
    const ir_instruction *which = ir_add(b, (ir_instruction){IR_IOTA, LZ_INT32, .shape = {1, {4}}});
    which = ir_binary(b, OP_BITWISE_AND, which, ir_constant(b, LZ_INT32, 1 << bit));
    which = ir_reshape(b, ir_cast(b, which, LZ_BOOL), &(lz_shape){4, {4, 1, 1, 1}});
    const ir_instruction *real = unary(b, OP_REAL, x), *imaginary = unary(b, OP_IMAG, x);
    x = ir_add(b, (ir_instruction){IR_APPLY, .op = OP_WHERE, IR_OPERANDS(which, imaginary, real)});
    return ir_reshape(b, x, &(lz_shape){3, {4 * extents[0], extents[1], extents[2]}});
}

/* One frame multiplies each part of the left by each part of the right. */
static const ir_instruction *complex_contract(ir_builder *b, const ir_instruction *in,
                                              const ir_instruction *const *sides,
                                              const ir_target *target)
{
    const ir_instruction *parts[] = {parts_stack(b, sides[0], 0), parts_stack(b, sides[1], 1)};
    lz_shape quarters = {2, {4, shape_size(&in->shape)}};
    const ir_instruction *all = ir_reshape(b, frame_contract(b, in, parts, target), &quarters);
    const ir_instruction *products[4];
    for (int i = 0; i < 4; i++) {
        view one = {.map.offset = {i}};
        view_append_whole(&one, &quarters, 1);
        products[i] = ir_view(b, all, &one);
    }
    const ir_instruction *real = ir_binary(b, OP_SUBTRACT, products[0], products[3]);
    return ir_binary(b, OP_COMPLEX, real, ir_binary(b, OP_ADD, products[1], products[2]));
}

static const ir_instruction *contract_in_tiles(ir_builder *b, const ir_instruction *in,
                                               const ir_target *target)
{
    const ir_instruction *sides[2];
    for (int i = 0; i < 2; i++) {
        sides[i] = contraction_operand(b, in, i);
        sides[i] = is_small_integer(in->dtype) ? ir_cast(b, sides[i], LZ_INT32) : sides[i];
    }
    if (dtype_is_complex(in->dtype))
        return complex_contract(b, in, sides, target);
    return ir_cast(b, frame_contract(b, in, sides, target), in->dtype);
}

const ir_instruction *contract_expand(ir_builder *b, const ir_instruction *in,
                                      const ir_target *target)
{
    const ir_instruction *totals = contraction_is_tiled(CONTRACTION_OF(in))
                                       ? contract_in_tiles(b, in, target)
                                       : contract_by_reducing(b, in);
    return ir_reshape(b, totals, &in->shape);
}
