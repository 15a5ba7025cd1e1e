#include "runtime/profile/spelling.h"

#include "codegen/emit.h"
#include "jit/ir/routine.h"

#include <inttypes.h>

cell scalar_spell(lz_dtype dtype, const scalar *value)
{
    lz_operand number = number_from_element(value, dtype_computed(dtype));
    lz_dtype real = dtype_real(dtype);
    cell spelt = {0};
    if (number.kind == LZ_OPERAND_COMPLEX)
        complex_put_alone(&spelt, number.as.parts[0], number.as.parts[1], real);
    else if (number.kind == LZ_OPERAND_FLOAT)
        float_put_alone(&spelt, number.as.parts[0], real);
    else if (number.kind == LZ_OPERAND_BOOL)
        cell_print(&spelt, "%s", number.as.integer ? "True" : "False");
    else if (number.kind == LZ_OPERAND_UINT)
        cell_print(&spelt, "%" PRIu64, number.as.natural);
    else
        cell_print(&spelt, "%" PRId64, number.as.integer);
    return spelt;
}

const char *step_name(const plan_step *step)
{
    return step->launch ? launch_name(step->launch) : kernel_name(step->description);
}
