/* From a step of a space to its positions and lanes. */
#include "codegen/writer.h"

/* Gives up on a position past the end: by leaving, or where a team needs every member, by marking
 * the step and moving it back in range. */
static void position_guard(writer *w, int space, const char *position, amount extent)
{
    snippet limit = amount_name(w, extent);
    if (!space_is_predicated(w->k, space)) {
        line(w, "if (%s >= %s) %s;", position, limit.text,
             w->k->gpu_form && !kernel_choice(w->k, CHOICE_TRANSPOSE, 0) ? "return" : "continue");
        return;
    }
    line(w, "valid%d &= %s < %s;", space, position, limit.text);
    line(w, "%s = %s < %s ? %s : 0;", position, position, limit.text, position);
}

void lanes_declare(writer *w, int space, const char *position)
{
    const kernel_space *form = &w->k->spaces[space];
    int width = w->k->width, spread = lane_spread(w->k, space);
    const char *scalar_type = index_type(w, 1), *vector_type = index_type(w, width);
    if (spread > 1)
        line(w, "%s = (%s & ~%d) * %d + (%s & %d);", position, position, spread - 1, width,
             position, spread - 1);
    else
        line(w, "%s *= %d;", position, width);
    if (spread > 1 || kernel_choice(w->k, CHOICE_TRANSPOSE, space) ||
        (kernel_choice(w->k, CHOICE_BAND, space) && w->k->gpu_form))
        position_guard(w, space, position, form->extent);
    snippet ramp = ramp_of(vector_type, width, spread);
    if (form->full_vectors) {
        line(w, "const %s lane%d = %s;", vector_type, space, ramp.text);
        return;
    }
    line(w, "const %s left%d = %s - %s;", scalar_type, space, amount_name(w, form->extent).text,
         position);
    snippet steps = spread > 1 ? snippet_of("(left%d + %d) / %d", space, spread - 1, spread)
                               : snippet_of("left%d", space);
    line(w, "const int live%d = min(%s, (%s)%d);", space, steps.text, scalar_type, width);
    line(w, "const %s real%d = %s < left%d;", vector_type, space, ramp.text, space);
    line(w, "const %s lane%d = %s & real%d;", vector_type, space, ramp.text, space);
    line(w, "const %s mask%d = convert_%s(-real%d);", spell_type(LZ_BOOL, width), space,
         spell_type(LZ_BOOL, width), space);
}

/* The compiler hoists what the rows share out of this loop. */
static void band_open(writer *w, const char *row, amount rows)
{
    line(w, "%s *= %d;", row, BAND_ROWS);
    line(w, "for (const %s end = min(%s + %d, %s); %s < end; %s++) {", index_type(w, 1), row,
         BAND_ROWS, amount_name(w, rows).text, row, row);
}

void step_decode(writer *w, int space)
{
    const kernel_space *form = &w->k->spaces[space];
    const char *type = index_type(w, 1);
    if (form->axis_count == 0)
        return;
    snippet first = snippet_of("axis%d_0", space);
    bool banded = kernel_choice(w->k, CHOICE_BAND, space) && w->k->gpu_form;
    line(w, "%s %s = step%d%s;", type, first.text, space, banded ? " >> 8" : "");
    for (int axis = form->axis_count - 1; axis > 0; axis--) {
        line(w, "%s axis%d_%d = %s;", type, space, axis, first.text);
        line(w, "%s = %s;", first.text, quotient_of(w, first.text, form->counts[axis], 1).text);
        line(w, "axis%d_%d -= %s * %s;", space, axis, first.text,
             amount_name(w, form->counts[axis].value).text);
    }
    snippet last = snippet_of("axis%d_%d", space, form->axis_count - 1);
    if (banded) {
        snippet row = snippet_of("axis%d_%d", space, form->axis_count - 2);
        line(w, "%s = %s * 8 + (step%d >> 5 & 7);", row.text, row.text, space);
        line(w, "%s = %s * 32 + (step%d & 31);", last.text, last.text, space);
        position_guard(w, space, row.text, form->row_extent);
    }
    if (kernel_choice(w->k, CHOICE_VECTORISE, space) &&
        !kernel_choice(w->k, CHOICE_TRANSPOSE, space))
        lanes_declare(w, space, last.text);
    if (kernel_choice(w->k, CHOICE_BAND, space) && !w->k->gpu_form)
        band_open(w, snippet_of("axis%d_%d", space, form->axis_count - 2).text, form->row_extent);
}
_Static_assert(BAND_ROWS == 8 && WARP == 32, "step_decode takes a band apart bit by bit");
