/* Has gathers take their checked positions as int32 where those fit. Positions that serve several
 * kernels are stored, and then take half the memory and half the traffic. */
#include "jit/passes/passes.h"

static bool is_view(const ir_instruction *in)
{
    return in->kind == IR_VIEW || in->kind == IR_RESHAPE;
}

static bool gather_narrows(const ir_instruction *in)
{
    if (in->kind != IR_GATHER)
        return false;
    const ir_instruction *check = in->operands[1];
    check = is_view(check) ? check->operands[0] : check;
    return check->kind == IR_CHECK && position_dtype(check->as.number) == LZ_INT32;
}

static const ir_instruction *gather_narrow(ir_builder *b, const ir_instruction *in, void *state)
{
    (void)state;
    if (!gather_narrows(in))
        return in;
    const ir_instruction *given = in->operands[1];
    const ir_instruction *narrow =
        ir_cast(b, is_view(given) ? given->operands[0] : given, LZ_INT32);
    if (is_view(given))
        narrow = ir_add(b, (ir_instruction){given->kind, IR_OPERANDS(narrow), .as = given->as,
                                            .shape = given->shape});
    return ir_add(
        b, (ir_instruction){IR_GATHER, .axes = in->axes, IR_OPERANDS(in->operands[0], narrow)});
}

/* Whether a check has several gathers, directly or through one view, or may serve many rounds. */
static bool positions_are_shared(const ir_function *f, bool *seen)
{
    for (size_t i = 0; i < f->instructions.count; i++) {
        if (!gather_narrows(ir_at(f, i)))
            continue;
        const ir_instruction *given = ir_at(f, i)->operands[1];
        uint32_t check = (is_view(given) ? given->operands[0] : given)->position;
        if (seen[check] || ir_has(f, IR_LOOP))
            return true;
        seen[check] = true;
    }
    return false;
}

const ir_function *narrow_pass(const ir_function *f, const ir_target *target, error **failure)
{
    (void)target;
    if (f->check_count == 0)
        return ir_retain(f);
    bool *seen = calloc(f->instructions.count, sizeof *seen);
    if (!seen) {
        *failure = error_out_of_memory();
        return NULL;
    }
    bool shared = positions_are_shared(f, seen);
    free(seen);
    return shared ? ir_rewrite(f, gather_narrow, NULL, failure) : ir_retain(f);
}
