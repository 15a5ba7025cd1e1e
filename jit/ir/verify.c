/* The verifier: what every function must keep, before and after each pass. */
#include "jit/ir/rules.h"

static bool function_has(const ir_function *f, const ir_instruction *in, size_t before)
{
    return in && in->position < before && ir_at(f, in->position) == in;
}

static const char *instruction_fault(const ir_function *f, size_t position)
{
    const ir_instruction *in = ir_at(f, position);
    if (in->position != position)
        return "it has another's position";
    for (int i = 0; i < in->operand_count; i++) {
        if (!function_has(f, in->operands[i], position))
            return "an operand does not come before it in this function";
        if ((in->operands[i]->kind == IR_LAUNCH) != (in->kind == IR_OUTPUT))
            return "a launch is the operand of its outputs, and of nothing else";
    }
    ir_instruction inferred = *in;
    ir_problem problem = ir_rules_table[in->kind].infer(&inferred);
    if (problem.status != LZ_OK)
        return problem.message;
    if (!dtype_is_valid(in->dtype) || inferred.dtype != in->dtype)
        return "it has the wrong type";
    if (!shape_equal(&inferred.shape, &in->shape))
        return "it has the wrong shape";
    if (shape_size(&in->shape) <= 0 && in->kind != IR_EMPTY)
        return "it has no elements, or too many";
    if (in->is_stage && (in->is_result || in->is_kept || ir_is_parameter(in)))
        return "a stage is no value of the caller's";
    return NULL;
}

error *ir_verify(const ir_function *f)
{
    size_t results = 0;
    for (size_t position = 0; position < f->instructions.count; position++) {
        const ir_instruction *in = ir_at(f, position);
        bool known = in->kind < IR_KIND_COUNT;
        const char *fault = known ? instruction_fault(f, position) : "there is no such kind";
        if (fault)
            return error_new(LZ_ERROR_PROGRAM, "instruction %zu (%s) is unsound: %s", position,
                             known ? ir_rules_table[in->kind].name : "?", fault);
        results += in->is_result;
    }
    bool listed = results == f->results.count;
    for (size_t i = 0; listed && i < results; i++)
        listed = function_has(f, f->results.items[i], SIZE_MAX) && f->results.items[i]->is_result;
    return listed ? NULL : error_new(LZ_ERROR_PROGRAM, "the list of results is unsound");
}
