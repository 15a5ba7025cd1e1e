#include "jit/ops/typed_number.h"

typed_number typed_apply(op_id op, typed_number a, typed_number b)
{
    operand_type types[] = {typed_type(a), typed_type(b)};
    lz_dtype dtype = promotion_resolve(op, types).result;
    lz_dtype real = dtype_is_inexact(dtype) ? dtype : LZ_FLOAT64;
    double x = float_round(number_real(a.number), real);
    double y = float_round(number_real(b.number), real);
    double result = op == OP_ADD ? x + y : op == OP_SUBTRACT ? x - y : x / y;
    return (typed_number){lz_operand_float(float_round(result, real)),
                          types[0].weak && types[1].weak ? LZ_NO_DTYPE : dtype};
}
