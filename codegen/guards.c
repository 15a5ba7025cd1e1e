/* The branch to the interior version of a step. On a CPU it is a loop along the row, so that the
 * compiler can take out of it all that depends on the other axes. */
#include "codegen/writer.h"

static int lanes_of(const kernel *k, int space)
{
    return kernel_choice(k, CHOICE_VECTORISE, space) ? k->width : 1;
}

static snippet row_position(const kernel *k, int space)
{
    return snippet_of("axis%d_%d", space, k->spaces[space].axis_count - 1);
}

/* Whether a step at the present position is full, and has not left its row. */
static snippet step_fits(const writer *w, int space)
{
    const kernel_space *form = &w->k->spaces[space];
    snippet position = row_position(w->k, space);
    if (space_has_tail(w->k, space))
        return snippet_of("%s + %d < %s", position.text,
                          (w->k->width - 1) * lane_spread(w->k, space),
                          amount_name(w, form->extent).text);
    if (form->axis_count == 1 || w->k->gpu_form)
        return snippet_of("true");
    return snippet_of("%s < %s * %d", position.text,
                      amount_name(w, form->counts[form->axis_count - 1].value).text,
                      lanes_of(w->k, space));
}

/* A loop leaves off after each block, where its partial sums move up a level. */
static snippet steps_end(const writer *w, int space)
{
    const kernel_space *form = &w->k->spaces[space];
    if (space == 0)
        return snippet_of("last");
    return snippet_of("min(%s, (begun | %d) + 1)",
                      kernel_choice(w->k, CHOICE_SPLIT, space) ? "end"
                                                               : amount_name(w, form->steps).text,
                      BLOCK_STEPS - 1);
}

/* Whether one value is another, or among all that it is made from. */
/* NOLINTNEXTLINE(misc-no-recursion): a guard has two levels for each merged axis */
static bool value_uses(const writer *w, int user, int id)
{
    const instruction *in = &w->instructions[user];
    bool uses = user == id;
    for (int i = 0; i < in->operand_count && !uses && id < user; i++)
        uses = value_uses(w, in->operands[i], id);
    for (int i = 0; i < in->term_count && !uses && id < user; i++)
        uses = value_uses(w, kernel_terms(w->k)[in->first_term + i].value, id);
    return uses;
}

static void guard_emit(writer *w, int id)
{
    const instruction *guard = &w->instructions[id];
    const instruction *position = &w->instructions[guard->operands[0]];
    int width = index_is_linear(position) ? 1 : width_of(w, position);
    line(w, "{");
    for (int used = 0; used < id; used++)
        if (value_uses(w, id, used))
            instruction_emit(w, used);
    snippet at = value_name(w, guard->operands[0], width),
            count = value_name(w, guard->operands[1], 1);
    if (width > 1)
        line(w, "if (%s(%s | (%s - 1 - %s)) < 0) break;", union_helper(w).text, at.text, count.text,
             at.text);
    else
        line(w, "if (%s < 0 || %s + %d >= %s) break;", at.text, at.text,
             index_is_linear(position) ? (w->k->width - 1) * lane_spread(w->k, 0) : 0, count.text);
    line(w, "}");
}

void interior_open(writer *w, int space)
{
    const kernel *k = w->k;
    if (k->gpu_form) {
        line(w, "while (%s) {", step_fits(w, space).text);
    } else {
        line(w, "const %s begun = step%d;", index_type(w, 1), space);
        line(w, "for (; step%d < %s && %s; step%d++, %s += %d) {", space, steps_end(w, space).text,
             step_fits(w, space).text, space, row_position(k, space).text, lanes_of(k, space));
    }
    if (space_has_tail(k, space)) {
        const char *type = index_type(w, k->width), *mask = spell_type(LZ_BOOL, k->width);
        line(w, "const int live%d = %d;", space, k->width);
        line(w, "const %s lane%d = %s;", type, space,
             ramp_of(type, k->width, lane_spread(k, space)).text);
        line(w, "const %s mask%d = (%s)1;", mask, space, mask);
    }
    for (int id = 0; id < k->instruction_count; id++)
        if (w->instructions[id].kind == INSTRUCTION_WITHIN)
            guard_emit(w, id);
    w->interior = true;
    w->lanes = kernel_choice(k, CHOICE_VECTORISE, space) ? FULL : FULL_OR_NOT;
}

void general_open(writer *w, int space)
{
    w->interior = false;
    w->lanes = FULL_OR_NOT;
    if (w->k->gpu_form)
        line(w, "return;");
    line(w, "}");
    if (w->k->gpu_form)
        return;
    line(w, "if (step%d > begun) {", space);
    line(w, "step%d--;", space);
    line(w, "} else {");
}

void general_close(writer *w)
{
    if (!w->k->gpu_form)
        line(w, "}");
}
