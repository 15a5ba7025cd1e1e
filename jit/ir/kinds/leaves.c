/* The kinds without operands. */
#include "jit/ir/rules.h"
#include "jit/ir/table.h"

#include <inttypes.h>

ir_problem array_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 0);
    return IR_SOUND;
}

ir_problem scalar_infer(ir_instruction *in)
{
    in->shape = (lz_shape){0};
    return array_infer(in);
}

/* A parameter is declared and then named, so these two are only for one that has no name. */
void array_print(printer *p, const ir_instruction *in)
{
    print(p, "x%" PRIu32, in->position);
}

void scalar_print(printer *p, const ir_instruction *in)
{
    print(p, "k%" PRIu32, in->position);
}

ir_problem table_infer(ir_instruction *in)
{
    IR_REQUIRE(in->as.table->size == scalar_table_bytes((size_t)shape_size(&in->shape)), ARGUMENT,
               "it must have a scalar for each element");
    IR_REQUIRE(in->op == TABLE_OF_SCALARS || in->dtype == LZ_INT32, TYPE, "sources are int32");
    return array_infer(in);
}

/* No recording has one, so this is only for people. */
void table_print(printer *p, const ir_instruction *in)
{
    print_integers(p, in->op == TABLE_OF_SOURCES ? "lines" : "scalars", in->shape.rank,
                   in->shape.extents);
}

ir_problem empty_infer(ir_instruction *in)
{
    return array_infer(in);
}

void empty_print(printer *p, const ir_instruction *in)
{
    print_sizes(p, "lz.empty(", in->shape.rank, in->shape.extents);
    print(p, ", %s)", lz_dtype_name(in->dtype));
}

ir_problem constant_infer(ir_instruction *in)
{
    int64_t number = in->as.number;
    bool fits = in->dtype == LZ_BOOL ? number == 0 || number == 1
                                     : number_fits(lz_operand_int(number), in->dtype);
    IR_REQUIRE(fits && number >= INT8_MIN && number <= INT8_MAX, ARGUMENT,
               "the value must be from -128 to 127, and fit the type");
    return scalar_infer(in);
}

void constant_print(printer *p, const ir_instruction *in)
{
    if (!p->is_brief) {
        print(p, "lz.constant(%" PRId64 ", %s)", in->as.number, lz_dtype_name(in->dtype));
        return;
    }
    p->current.tightness = in->as.number < 0 ? TIGHT_SIGN : TIGHT_ATOM;
    print(p, "%" PRId64, in->as.number);
}

ir_problem iota_infer(ir_instruction *in)
{
    IR_REQUIRE(in->shape.rank == 1, SHAPE, "it must have one axis");
    IR_REQUIRE(in->dtype == LZ_INT64 ||
                   (in->dtype == LZ_INT32 && in->shape.extents[0] <= 1LL << 31),
               TYPE, "the type must be int64, or int32 if that holds the count");
    return array_infer(in);
}

void iota_print(printer *p, const ir_instruction *in)
{
    print_size(p, "lz.iota(", (size_mark){in->shape.extents[0], 0});
    print(p, ", %s)", lz_dtype_name(in->dtype));
}
