/* Common subexpression elimination. The graph shares equal nodes as they are made, so only stages
 * can repeat anything: the values and the positions of one sort expand to the same kernels. */
#include "jit/base/numbers.h"
#include "jit/passes/passes.h"

/* An open-addressed table of the new function's instructions. */
typedef struct sharer {
    const ir_instruction **cells;
    size_t mask;
} sharer;

static const ir_instruction *instruction_share(ir_builder *b, const ir_instruction *in, void *state)
{
    sharer *s = state;
    if (ir_kind_is_unique(in->kind))
        return in;
    uint64_t operands = 0;
    for (int i = 0; i < in->operand_count; i++)
        operands = hash_step(operands, in->operands[i]->position);
    size_t place = ir_hash(in, operands) & s->mask;
    while (s->cells[place] && !ir_equal(s->cells[place], in))
        place = (place + 1) & s->mask;
    if (!s->cells[place])
        s->cells[place] = ir_add(b, *in);
    return s->cells[place];
}

const ir_function *share_pass(const ir_function *f, const ir_target *target, error **failure)
{
    (void)target;
    if (!f->has_stages)
        return ir_retain(f);
    size_t count = (size_t)power_above(2 * (int64_t)f->instructions.count);
    sharer s = {calloc(count, sizeof(void *)), count - 1};
    const ir_function *shared = s.cells ? ir_rewrite(f, instruction_share, &s, failure) : NULL;
    if (!s.cells)
        *failure = error_out_of_memory();
    free(s.cells);
    return shared;
}
