/* IR_TILED and IR_HOLE. Only passes make them, so their printed forms are for people. */
#include "jit/ir/tiled.h"

#include "jit/base/numbers.h"
#include "jit/ir/rules.h"

#include <inttypes.h>
#include <string.h>

ir_problem tiled_infer(ir_instruction *in)
{
    IR_REQUIRE(in->operand_count >= 1 && in->operand_count <= TILED_MAX_OPERANDS, ARGUMENT,
               "it has too few operands, or too many");
    bool stacks = in->shape.rank == 3;
    for (int i = 0; i < in->operand_count; i++)
        stacks &= in->operands[i]->shape.rank == 3;
    IR_REQUIRE(stacks, SHAPE, "it and its operands must have three axes");
    return IR_SOUND;
}

/* Whether one shape is the other as a stack of one matrix. */
static bool is_stack_of(const lz_shape *stack, const lz_shape *matrix)
{
    lz_shape rest = shape_stack(stack);
    return matrix->rank == 2 && stack->rank == 3 && shape_size(&rest) == 1 &&
           stack->extents[1] == matrix->extents[0] && stack->extents[2] == matrix->extents[1];
}

/* People need not see a matrix become a stack, nor its product a matrix again. */
static const ir_instruction *operand_shown(const printer *p, const ir_instruction *in, int i)
{
    const ir_instruction *reshape = p->is_brief ? inner_of(p, in, i, IR_RESHAPE) : NULL;
    bool stacks = reshape && is_stack_of(&reshape->shape, &reshape->operands[0]->shape);
    return stacks ? reshape->operands[0] : in->operands[i];
}

void tiled_print(printer *p, const ir_instruction *in)
{
    const tiling *t = in->as.tiling;
    const ir_instruction *shown[TILED_MAX_OPERANDS];
    for (int i = 0; i < in->operand_count; i++)
        shown[i] = operand_shown(p, in, i);
    bool is_matmul = p->is_brief && in->operand_count == 2 && t->pair == PAIR_MULTIPLY_ADD;
    print_call(p, is_matmul ? "matmul" : t->name, in->operand_count, shown);
    if (t->pair != PAIR_MULTIPLY_ADD)
        print(p, ", \"%s\"", pairing_table[t->pair].name);
    if (t->parts > 1)
        print(p, ", parts=%" PRId64, t->parts);
    print(p, ")");
}

bool print_product(printer *p, const ir_instruction *reshape)
{
    const ir_instruction *product = p->is_brief ? inner_of(p, reshape, 0, IR_TILED) : NULL;
    if (!product || !is_stack_of(&product->shape, &reshape->shape))
        return false;
    tiled_print(p, product);
    return true;
}

/* In an operand of an IR_TILED, what the frame passes for that position. */
ir_problem hole_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 0);
    IR_REQUIRE(in->shape.rank == 3, SHAPE, "it must have three axes");
    return IR_SOUND;
}

void hole_print(printer *p, const ir_instruction *in)
{
    (void)in;
    print(p, "tile");
}

void tiling_number(tiling *t, const char *name, int64_t number)
{
    t->number_names[t->number_count] = name;
    t->numbers[t->number_count++] = number;
}

const ir_instruction *ir_tiled(ir_builder *b, lz_dtype dtype, int64_t columns, const tiling *chosen,
                               int count, const ir_instruction *const *operands)
{
    if (b->failure)
        return NULL;
    const int64_t *extents = operands[0]->shape.extents;
    int64_t batches = extents[0], rows = extents[1], depth = operands[count - 1]->shape.extents[1];
    tiling t;
    memcpy(&t, chosen, sizeof t);
    t.depth_span = t.depth_span > 0 ? least(t.depth_span, depth) : depth;
    t.parts = divide_up(depth, t.depth_span);
    int64_t down = divide_up(rows, t.row_span), across = divide_up(columns, t.column_span);
    t.groups = t.parts * batches * down * across;
    t.operations = t.operations > 0 ? t.operations : 2 * divide_up(depth, t.parts);
    for (int i = 0; i < count; i++)
        t.reads[i] = t.reads[i] > 0 ? t.reads[i] : i == 0 ? across : down;
    tiling_number(&t, "BATCHES", batches);
    tiling_number(&t, "ROWS", rows);
    tiling_number(&t, "COLUMNS", columns);
    tiling_number(&t, "DEPTH", depth);
    tiling_number(&t, "ROW_SPAN", t.row_span);
    tiling_number(&t, "COLUMN_SPAN", t.column_span);
    tiling_number(&t, "DEPTH_SPAN", t.depth_span);
    tiling_number(&t, "PARTS", t.parts);
    return ir_add(b, (ir_instruction){IR_TILED, (uint8_t)dtype, .operand_count = (uint8_t)count,
                                      .operands = operands, .as.tiling = &t,
                                      .shape = {3, {t.parts * batches, rows, columns}}});
}
