/* Linked groups hold their part of a row in registers while they wait for each other, and the bus
 * would idle meanwhile. So each first asks the cache for the part of a group that starts later. */
#include "codegen/writer.h"

static bool load_can_be_foreseen(const writer *w, const instruction *in, int space)
{
    const instruction *address = &w->instructions[in->operands[0]];
    if (in->kind != INSTRUCTION_LOAD || in->space != space || address->stride.parameter != 0 ||
        address->stride.literal != 1)
        return false;
    for (int i = 0; i < address->term_count; i++) {
        int atom = kernel_terms(w->k)[address->first_term + i].value;
        if (w->instructions[atom].kind != INSTRUCTION_AXIS)
            return false;
    }
    return true;
}

static void load_foresee(writer *w, const instruction *in)
{
    if (helper_is_new(w, "k_prefetch"))
        text_put(&w->helpers,
                 "static inline void k_prefetch(global const void *at)\n{\n"
                 "    asm volatile(\"prefetch.global.L2 [%0];\" : : \"l\"(at));\n}\n\n");
    /* Spread lanes would cover only the start of their warp's stretch. */
    snippet offset = snippet_of("0");
    int spread = lane_spread(w->k, in->space);
    if (spread > 1)
        offset = snippet_of("min((%s)(member & %d) * %d, left%d - 1)", index_type(w, 1), spread - 1,
                            w->k->width - 1, in->space);
    line(w, "{");
    sum_emit(w, in->operands[0]);
    line(w, "k_prefetch(%s + i%d + %s);", buffer_name(w, in).text, in->operands[0], offset.text);
    line(w, "}");
}

void lookahead_emit(writer *w, int space)
{
    const kernel *k = w->k;
    const char *type = index_type(w, 1);
    const choice *link = kernel_choice(k, CHOICE_LINK, 0);
    int ahead = link ? link->amounts[0] : 0;
    if (ahead == 0 || !kernel_choice(k, CHOICE_SPLIT, space) ||
        !kernel_choice(k, CHOICE_KEEP, space))
        return;
    line(w, "if (step0 + %d < %s) {", ahead, amount_name(w, k->spaces[0].steps).text);
    line(w, "const %s later = step0 + %d;", type, ahead);
    line(w, "const %s step0 = later;", type);
    step_decode(w, 0);
    line(w, "const %s part = axis0_%d, trip%d = 0;", type, k->spaces[0].axis_count - 1, space);
    trip_slots_open(w, space);
    for (int id = 0; id < k->instruction_count; id++)
        if (load_can_be_foreseen(w, &w->instructions[id], space))
            load_foresee(w, &w->instructions[id]);
    line(w, "}");
    line(w, "}");
}
