/* IR_ELIMINATE, which jit/plan/eliminate.c writes out as arithmetic. */
#include "jit/ir/elimination.h"
#include "jit/ir/rules.h"

static ir_problem solution_infer(ir_instruction *in)
{
    const ir_instruction *a = in->operands[1], *b = in->operands[2];
    IR_REQUIRE(b->dtype == a->dtype, TYPE, "the operands must have one type");
    lz_shape stack = shape_stack(&a->shape), own = shape_stack(&b->shape);
    lz_shape sides = shape_splice(&b->shape, 0, own.rank, &(lz_shape){0});
    IR_REQUIRE(sides.rank > 0 && sides.extents[0] == a->shape.extents[stack.rank], SHAPE,
               "the matrix and the right-hand side differ in rows");
    IR_REQUIRE(shape_broadcast(&stack, &own), SHAPE, "the stacks do not broadcast");
    in->shape = shape_splice(&stack, stack.rank, 0, &sides);
    return IR_SOUND;
}

ir_problem eliminate_infer(ir_instruction *in)
{
    IR_REQUIRE(in->op <= LZ_ELIMINATE_DET_LOG && !in->axes && !in->component, ARGUMENT,
               "there is no such op, and it takes no axis or part");
    IR_REQUIRE(in->operand_count == 2 + elimination_solves(in->op), ARGUMENT,
               "it has the wrong number of operands");
    IR_REQUIRE(in->operands[0]->dtype == LZ_BOOL && in->operands[0]->shape.rank == 0, TYPE,
               "the first operand must be a 0-d bool");
    const ir_instruction *a = in->operands[1];
    IR_REQUIRE(dtype_is_inexact(a->dtype) && !dtype_is_short_float(a->dtype), TYPE,
               "the matrices must be float32, float64 or complex");
    int64_t rows = a->shape.rank >= 2 ? a->shape.extents[a->shape.rank - 2] : 0;
    IR_REQUIRE(rows > 0 && rows <= LZ_MAX_ELIMINATION &&
                   rows == a->shape.extents[a->shape.rank - 1],
               SHAPE, "it takes square matrices of 1 to 8 rows");
    in->dtype = in->op == LZ_ELIMINATE_DET_LOG ? (uint8_t)dtype_real(a->dtype) : a->dtype;
    in->shape = in->op >= LZ_ELIMINATE_DET ? shape_stack(&a->shape) : a->shape;
    return elimination_solves(in->op) ? solution_infer(in) : IR_SOUND;
}

void eliminate_print(printer *p, const ir_instruction *in)
{
    print_primitive(p, in);
}

int elimination_stack_rank(const ir_instruction *in)
{
    bool vector = elimination_solves(in->op) && in->operands[2]->shape.rank == 1;
    return in->shape.rank - (in->op >= LZ_ELIMINATE_DET ? 0 : vector ? 1 : 2);
}

/* Each right-hand side has an elimination of its own, so that their number builds nothing. */
unsigned elimination_axes(const ir_instruction *in)
{
    unsigned axes = in->op >= LZ_ELIMINATE_DET ? 0 : elimination_solves(in->op) ? 1 : 3;
    return axes << elimination_stack_rank(in);
}
