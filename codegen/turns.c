/* Composite kernels that run the rounds of a loop, swapping their buffers after each. */
#include "codegen/writer.h"

/* The first of a composite's parameters, and then those of a skew. */
static snippet turns_name(const writer *w)
{
    return amount_name(w, (amount){.parameter = 1});
}

static snippet skew_name(const writer *w, skew_number number)
{
    return amount_name(w, (amount){.parameter = (uint16_t)(2 + number)});
}

static const char *element_type(const kernel *k, int buffer)
{
    return storage_type(kernel_buffer_types(k)[buffer], 1);
}

static void swaps_emit(writer *w)
{
    const kernel_turnover *turnover = kernel_turnover_of(w->k);
    for (int i = 0; i < turnover->swap_count; i++) {
        const uint8_t *pair = turnover->swaps[i];
        snippet first = buffer_named(w->k, pair[0]), second = buffer_named(w->k, pair[1]);
        line(w, "global %s *swapped%d = %s;", element_type(w->k, pair[0]), i, first.text);
        line(w, "%s = %s;", first.text, second.text);
        line(w, "%s = swapped%d;", second.text, i);
    }
}

/* ---- In turn ---- */

static void turn_emit(writer *w, int number)
{
    const kernel *k = w->k;
    const kernel_member *member = &kernel_members(k)[number];
    snippet groups = amount_name(w, member->groups);
    if (member_copies(k, number)) {
        line(w, "for (int at = get_local_id(0); at < %s; at += %d) {", groups.text, k->local_size);
        line(w, "%s[at] = %s[at];", buffer_named(k, member->buffers[0]).text,
             buffer_named(k, member->buffers[1]).text);
        line(w, "}");
    } else if (k->gpu_form) {
        line(w, "#pragma unroll 1");
        line(w, "for (int group = 0; group < %s; group++) {", groups.text);
        member_call(w, number, "group");
        line(w, "}");
    } else {
        amount steps = member_description(k, number)->spaces[0].steps;
        member_call(w, number, snippet_of("0, %s", member_amount(w, number, steps).text).text);
    }
    if (k->gpu_form)
        line(w, "barrier(CLK_GLOBAL_MEM_FENCE);");
}

/* Rounds past the end change nothing. So the kernel leaves when its buffers lie as they would after
 * all its turns, and the host need not ask how many it took. */
void in_turn_emit(writer *w)
{
    const kernel_turnover *turnover = kernel_turnover_of(w->k);
    snippet turns = snippet_of("(int)%s", turns_name(w).text);
    line(w, "for (int turn = 0; turn < %s; turn++) {", turns.text);
    if (turnover->condition > 0)
        line(w, "if (!%s[0] && (%s - turn) %% %d == 0) break;",
             buffer_named(w->k, turnover->condition - 1).text, turns.text, turnover->period);
    for (int i = 0; i < w->k->member_count; i++)
        turn_emit(w, i);
    swaps_emit(w);
    line(w, "}");
}

/* ---- Skewed ---- */

/* The first wedge starts below row 0, and so takes the last rows and then the first. */
static void stage_emit(writer *w, int number)
{
    snippet steps = member_amount(w, number, member_description(w->k, number)->spaces[0].steps);
    line(w, "for (int row = max(front - lag, low + inset), end = min(front + band - lag, high - "
            "inset); row < end;) {");
    line(w, "const int next = row < 0 ? min(end, 0) : end, wrap = row < 0 ? rows : 0;");
    line(w, "const int first = (long)(row + wrap) * %s / rows;", steps.text);
    line(w, "const int last = (long)(next + wrap) * %s / rows;", steps.text);
    member_call(w, number, "first, last");
    line(w, "row = next;");
    line(w, "}");
    line(w, "lag += slope;");
    line(w, "inset += wedge ? -slope : slope;");
}

void skew_emit(writer *w)
{
    const kernel *k = w->k;
    line(w, "const int rows = %s, slope = %s, band = %s, wedge = %s, turns = %s;",
         skew_name(w, SKEW_ROWS).text, skew_name(w, SKEW_SLOPE).text, skew_name(w, SKEW_BAND).text,
         skew_name(w, SKEW_WEDGES).text, turns_name(w).text);
    line(w, "const long piece = get_global_id(0), pieces = max(%s, 1);",
         skew_name(w, SKEW_PIECES).text);
    line(
        w,
        "const int low = piece * rows / pieces, high = wedge ? low : (piece + 1) * rows / pieces;");
    for (int i = 0; i < k->output_count; i++)
        line(w, "global %s *const given%d = %s;", element_type(k, i), i, buffer_named(k, i).text);
    line(w, "for (int front = low; front < high + wedge * turns * slope * %d; front += band) {",
         2 * k->member_count);
    for (int i = 0; i < k->output_count; i++)
        line(w, "%s = given%d;", buffer_named(k, i).text, i);
    line(w, "for (int turn = 0, lag = 0, inset = 0; turn < turns; turn++) {");
    for (int i = 0; i < k->member_count; i++)
        stage_emit(w, i);
    swaps_emit(w);
    line(w, "}");
    line(w, "}");
}
