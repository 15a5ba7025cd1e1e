/* The branch to the interior version of a step. On a CPU it is a loop along the row, so that the
 * compiler can take out of it all that depends on the other axes. */
#include "codegen/writer.h"

static int lanes_of(const kernel *k)
{
    return k->spaces[0].vector ? k->width : 1;
}

static snippet row_position(const kernel *k)
{
    return snippet_of("axis0_%d", k->spaces[0].axis_count - 1);
}

/* Whether a step at the present position is full, and has not left its row. */
static snippet step_fits(const writer *w)
{
    const kernel_space *form = &w->k->spaces[0];
    snippet position = row_position(w->k);
    if (form->vector && !form->exact)
        return snippet_of("%s + %d < %s", position.text, (w->k->width - 1) * form->spread,
                          amount_name(w, form->extent).text);
    if (form->axis_count == 1 || w->k->gpu_form)
        return snippet_of("true");
    return snippet_of("%s < %s * %d", position.text,
                      amount_name(w, form->counts[form->axis_count - 1].value).text,
                      lanes_of(w->k));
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
    int width = position->linear ? 1 : width_of(w, position);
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
             position->linear ? (w->k->width - 1) * w->k->spaces[0].spread : 0, count.text);
    line(w, "}");
}

void interior_open(writer *w)
{
    const kernel *k = w->k;
    if (k->gpu_form) {
        line(w, "while (%s) {", step_fits(w).text);
    } else {
        line(w, "const %s begun = step0;", index_type(w, 1));
        line(w, "for (; step0 < last && %s; step0++, %s += %d) {", step_fits(w).text,
             row_position(k).text, lanes_of(k));
    }
    if (k->spaces[0].vector && !k->spaces[0].exact) {
        const char *type = index_type(w, k->width);
        line(w, "const int live0 = %d;", k->width);
        line(w, "const %s lane0 = %s;", type, ramp_of(type, k->width, k->spaces[0].spread).text);
    }
    for (int id = 0; id < k->instruction_count; id++)
        if (w->instructions[id].kind == INSTRUCTION_WITHIN)
            guard_emit(w, id);
}

void interior_close(writer *w)
{
    if (w->k->gpu_form)
        line(w, "return;");
    line(w, "}");
    if (w->k->gpu_form)
        return;
    line(w, "if (step0 > begun) {");
    line(w, "step0--;");
    line(w, "continue;");
    line(w, "}");
}
