/* What an explanation says of the loop around a kernel. */
#include "jit/ir/loops.h"
#include "runtime/explain/reading.h"

#include <inttypes.h>

static void manner_write(text *out, const plan *made, const plan_loop *loop)
{
    if (!loop->is_fused && loop->period == 0) {
        text_put(out, "a launch in each round\n");
        return;
    }
    const kernel *k = made->steps.items[loop->opening + 1].description;
    text_print(out, "up to %" PRId64 " rounds at %s\n", loop->stride,
               loop->is_fused             ? "a launch, without storing the state between them"
               : k->composition == SKEWED ? "two launches, band by band in the cache"
                                          : "a launch, in one work-group");
}

static bool name_write(const reading *r, text *out, const char *before, const ir_instruction *in)
{
    const label *named = root_at(r, in->position)->named;
    if (named)
        text_print(out, "%s%s", before, named->name);
    return named != NULL;
}

static void states_write(const reading *r, text *out, const plan_loop *loop)
{
    const ir_instruction *end = value_at(r, loop->counter);
    while (end->kind != IR_LOOP || end->operands[0]->position != loop->counter)
        end = value_at(r, end->position + 1);
    ir_loop form = ir_loop_of(r->made->function, end);
    for (uint32_t state = 0; state < form.state_count; state++) {
        if (!name_write(r, out, "", loop_carried(&form, state)))
            continue;
        text_put(out, state == 0 && loop->has_condition ? " is the condition" : " is carried");
        name_write(r, out, ", starts as ", loop_initial(&form, state));
        name_write(r, out, ", goes on as ", loop_next(&form, state));
        name_write(r, out, ", ends as ", loop_final(&form, state));
        text_put(out, "\n");
    }
}

void loops_explain(reading *r, lz_explained_kernel **kernels)
{
    const plan *made = r->made;
    const plan_loop *open[IR_MAX_LOOP_DEPTH];
    int depth = 0, introduced = 0;
    for (size_t i = 0; i < made->steps.count; i++) {
        const plan_step *step = &made->steps.items[i];
        if (step->counter != PLAN_NONE)
            open[depth++] = &made->loops.items[step->loop];
        else if (step->loop != PLAN_NONE && depth > 0)
            depth--;
        introduced = introduced < depth ? introduced : depth;
        if (!kernels[i] || depth == 0)
            continue;
        text words = {0};
        manner_write(&words, made, open[depth - 1]);
        while (introduced < depth)
            states_write(r, &words, open[introduced++]);
        kernels[i]->loop = explainer_keep(r->x, &words);
    }
}
