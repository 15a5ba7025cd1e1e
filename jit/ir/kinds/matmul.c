/* IR_MATMUL. A small or thin product expands to a sum over a broadcast product, which fuses. Any
 * other is a launch of the tiled kernel in matmul.cl. */
#include "jit/base/numbers.h"
#include "jit/ir/fixed.h"
#include "jit/ir/order.h"
#include "jit/ir/rules.h"

extern const char cl_matmul[];

enum {
    THIN = 16,     /* with an extent below this, tiles would be mostly empty */
    FEW_ROWS = 64, /* with no more rows and columns, one work-group would do it all */
    /* These are also in matmul.cl. */
    GPU_TILE = 128,
    CPU_ROWS = 192,
    CPU_BYTES = 256
};

static lz_shape matrix_of(const lz_shape *shape)
{
    return shape_splice(shape, 0, shape->rank - 2, &(lz_shape){0});
}

static lz_shape stack_with(lz_shape stack, lz_shape matrix)
{
    return shape_splice(&stack, stack.rank, 0, &matrix);
}

static int64_t stack_size(const ir_instruction *x)
{
    return shape_span(&x->shape, 0, x->shape.rank - 2);
}

/* The products of two stacks of matrices, which broadcast, in their own type. */
ir_problem matmul_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 2);
    IR_REQUIRE_NO_CHOICES(in);
    const ir_instruction *a = in->operands[0], *b = in->operands[1];
    IR_REQUIRE(a->dtype == b->dtype && !dtype_is_short_float(a->dtype), TYPE,
               "the operands must have one type, and not float16 or bfloat16");
    IR_REQUIRE(a->shape.rank >= 2 && b->shape.rank >= 2, SHAPE, "it takes matrices");
    lz_shape left = matrix_of(&a->shape), right = matrix_of(&b->shape);
    IR_REQUIRE(left.extents[1] == right.extents[0] && left.extents[1] > 0, SHAPE,
               "there must be as many columns on the left as rows on the right, and some");
    lz_shape stack = shape_stack(&a->shape), other = shape_stack(&b->shape);
    IR_REQUIRE(shape_broadcast(&stack, &other), SHAPE, "the stacks do not broadcast");
    in->dtype = a->dtype;
    in->shape = stack_with(stack, (lz_shape){2, {left.extents[0], right.extents[1]}});
    return IR_SOUND;
}

void matmul_print(printer *p, const ir_instruction *in)
{
    print_primitive(p, in);
}

/* x with a matrix for each of the product's. */
static const ir_instruction *stack_fill(ir_builder *b, const ir_instruction *x,
                                        const ir_instruction *product)
{
    lz_shape whole = stack_with(shape_stack(&product->shape), matrix_of(&x->shape));
    view spread = view_broadcast(&x->shape, &whole);
    return ir_view(b, x, &spread);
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

static const ir_instruction *product_by_sums(ir_builder *b, const ir_instruction *in)
{
    const ir_instruction *sides[2];
    for (int i = 0; i < 2; i++) {
        sides[i] = in->operands[i];
        /* The terms need one more axis. */
        if (in->shape.rank == LZ_MAX_RANK) {
            lz_shape flat =
                stack_with((lz_shape){1, {stack_size(in)}}, matrix_of(&sides[i]->shape));
            sides[i] = ir_reshape(b, stack_fill(b, sides[i], in), &flat);
        }
        sides[i] = axis_insert(b, sides[i], 2 * i);
    }
    const ir_instruction *sums = ir_binary(b, OP_MULTIPLY, sides[0], sides[1]);
    if (!sums)
        return NULL;
    int axis = sums->shape.rank - 2;
    if (sums->shape.extents[axis] > 1)
        sums = ir_add(b, (ir_instruction){IR_REDUCE, .op = COMBINE_SUM, .serial = in->serial,
                                          .axes = (uint8_t)(1U << axis), IR_OPERANDS(sums)});
    else if (dtype_is_inexact(in->dtype)) /* a sum starts from 0, so it is not -0 */
        sums = ir_binary(b, OP_ADD, sums, ir_constant(b, in->dtype, 0));
    return ir_reshape(b, sums, &in->shape);
}

/* With one matrix on the right, the stack on the left is just more rows. */
static int64_t rows_of(const lz_shape *left, const lz_shape *right)
{
    bool single = shape_span(right, 0, right->rank - 2) == 1;
    return single ? shape_span(left, 0, left->rank - 1) : left->extents[left->rank - 2];
}

bool matmul_is_sum(lz_dtype dtype, const lz_shape *left, const lz_shape *right)
{
    int64_t rows = rows_of(left, right), depth = left->extents[left->rank - 1],
            columns = right->extents[right->rank - 1];
    bool thin = rows < THIN || depth < THIN || columns < THIN;
    return thin || (rows <= FEW_ROWS && columns <= FEW_ROWS) || !dtype_is_inexact(dtype);
}

const ir_instruction *matmul_expand(ir_builder *b, const ir_instruction *in,
                                    const ir_target *target)
{
    const lz_shape *left = &in->operands[0]->shape, *right = &in->operands[1]->shape;
    if (matmul_is_sum(in->dtype, left, right))
        return product_by_sums(b, in);
    int64_t rows = rows_of(left, right), depth = left->extents[left->rank - 1],
            columns = right->extents[right->rank - 1];
    int64_t count = shape_size(&in->shape) / rows / columns;
    const device_limits *limits = target->limits;
    bool teams = fixed_local_size(limits, 0) == WIDEST_FIXED_GROUP &&
                 limits->local_bytes >= AMPLE_LOCAL_BYTES;
    int64_t across = teams ? GPU_TILE / (dtype_is_complex(in->dtype) ? 2 : 1)
                           : CPU_BYTES / (int64_t)lz_dtype_size(in->dtype);
    fixed_launch launch = {.name = "multiply",
                           .source = cl_matmul,
                           .groups = count * divide_up(rows, teams ? GPU_TILE : CPU_ROWS) *
                                     divide_up(columns, across),
                           .local_size = teams ? WIDEST_FIXED_GROUP : 1};
    fixed_append(&launch, rows, depth, columns);
    const ir_instruction *sides[2];
    for (int i = 0; i < 2; i++) {
        bool stacked = stack_size(in->operands[i]) > 1;
        sides[i] = stacked ? stack_fill(b, in->operands[i], in) : in->operands[i];
        fixed_append(&launch, stacked);
    }
    return ir_kernel(b, in->dtype, &in->shape, &launch, 2, sides);
}
