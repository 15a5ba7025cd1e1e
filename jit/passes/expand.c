/* Replaces sorts, scatters, products and the other kinds that expand with the target's kernels. */
#include "jit/passes/passes.h"

static const ir_instruction *instruction_expand(ir_builder *b, const ir_instruction *in,
                                                void *target)
{
    ir_expansion *expand = ir_rules_table[in->kind].expand;
    return expand ? expand(b, in, target) : in;
}

static bool function_expands(const ir_function *f)
{
    bool expands = false;
    for (unsigned kind = 0; kind < IR_KIND_COUNT; kind++)
        expands |= ir_has(f, kind) && ir_kind_expands(kind);
    return expands;
}

/* One expansion may use another kind that expands, as an ordered scatter sorts. */
const ir_function *expand_pass(const ir_function *f, const ir_target *target, error **failure)
{
    ir_retain(f);
    while (f && function_expands(f)) {
        const ir_function *next = ir_rewrite(f, instruction_expand, (void *)target, failure);
        ir_release(f);
        f = next;
    }
    return f;
}
