/* Reductions: each work-item combines its own steps, in blocks if it is a sum that could round or
 * overflow; trees join the lanes, the team and the groups. The order is fixed, so the bits
 * are too. */
#include "codegen/state.h"

static bool reduce_is_narrow(const writer *w, const instruction *in)
{
    return in->dtype != w->instructions[in->operands[0]].dtype;
}

/* The width of what one step contributes. */
static int step_width(const writer *w, const instruction *in)
{
    return in->varying || kernel_choice(w->k, CHOICE_VECTORISE, in->slot) ? w->k->width : 1;
}

/* A GPU's lanes are separate registers, so joining them at each step is no more work, and saves
 * registers. Samples of moments are the exception: they are cheaper to add than to merge. */
static int accumulator_width(const writer *w, const instruction *in)
{
    bool cheaper = w->k->gpu_form && in->operand_count == combiner_components(in->op);
    bool folds = kernel_choice(w->k, CHOICE_VECTORISE, in->slot) && (cheaper || in->of_scan);
    return folds ? 1 : step_width(w, in);
}

/* In strips the upper levels are arrays, which last from one turn to the next. */
static state accumulator_at(const writer *w, int id, int level, const char *cell)
{
    const instruction *in = &w->instructions[id];
    snippet name = level > 0 ? snippet_of("total%d_level%d", id, level) : snippet_of("total%d", id);
    state s = state_named(w, id, accumulator_width(w, in), name.text);
    if (level > 0)
        s.types[0] = in->dtype;
    for (int i = 0; i < s.count && level > 0 && kernel_choice(w->k, CHOICE_STRIP, 0); i++)
        s.parts[i] = snippet_of("%s[%s]", s.parts[i].text, cell);
    return s;
}

static state accumulator_of(const writer *w, int id, int level)
{
    return accumulator_at(w, id, level, "step0 - strip");
}

state reduce_accumulator(const writer *w, int id)
{
    return accumulator_of(w, id, 0);
}

int reduce_levels(const writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    if (in->of_scan)
        return 1;
    if (reduce_is_narrow(w, in))
        return byte_sum_stays_narrow(w, in) ? 1 : 2;
    bool rounds =
        (in->op == COMBINE_SUM || in->op == COMBINE_MOMENTS) && dtype_is_inexact(in->dtype);
    return rounds                                 ? kernel_amount(w->k, CHOICE_CASCADE, in->slot)
           : kernel_choice(w->k, CHOICE_STRIP, 0) ? 2
                                                  : 1;
}

void reduce_declare_strip(writer *w, int id)
{
    for (int level = 1; level < reduce_levels(w, id); level++) {
        state s = accumulator_at(w, id, level,
                                 snippet_of("%d", kernel_amount(w->k, CHOICE_STRIP, 0)).text);
        for (int i = 0; i < s.count; i++)
            line(w, "%s %s;", spell_type(s.types[i], s.width), s.parts[i].text);
    }
}

void reduce_begin(writer *w, int id)
{
    for (int level = 0; level < reduce_levels(w, id); level++) {
        state s = accumulator_of(w, id, level);
        if (level == 0 || !kernel_choice(w->k, CHOICE_STRIP, 0)) {
            state_declare(w, &s);
            continue;
        }
        line(w, "if (turn == 0) {");
        state_reset(w, &s);
        line(w, "}");
    }
}

/* Joins lanes until `width` are left, in variables whose names start with the prefix. */
static state lanes_join(writer *w, state whole, int width, const char *prefix)
{
    while (whole.width > width) {
        state half = state_renamed(&whole, whole.width / 2,
                                   snippet_of("%s_by%d", prefix, whole.width / 2).text);
        state upper = half;
        for (int i = 0; i < half.count; i++) {
            line(w, "%s %s = %s.lo;", spell_type(half.types[i], half.width), half.parts[i].text,
                 whole.parts[i].text);
            upper.parts[i] = snippet_of("%s.hi", whole.parts[i].text);
        }
        state_merge(w, &half, &upper);
        whole = half;
    }
    return whole;
}

/* Their positions rise, so none needs the test for a tie that a merge makes. */
static void lanes_advance(writer *w, const state *total, const state *next)
{
    for (int lane = 0; lane < next->width; lane++) {
        state one = *total;
        for (int i = 0; i < one.count; i++)
            one.parts[i] = lane_of(next->parts[i].text, next->types[i], next->width, lane);
        state_advance(w, total, &one);
    }
}

void reduce_step(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    state total = accumulator_of(w, id, 0);
    if (in->of_scan) {
        state carry = scan_carry(w, w->instructions[in->operands[0]].operands[0]);
        state_copy(w, &total, &carry);
        return;
    }
    if (byte_sum_step(w, id, total.parts[0].text))
        return;
    bool masked_lanes = space_has_tail(w->k, in->slot);
    snippet name = snippet_of("term%d", id);
    state next = state_named(w, id, step_width(w, in), name.text);
    terms_declare(w, id, &next, masked_lanes);
    if (total.counts_up && total.width == 1 && kernel_is_tiled(w->k)) {
        lanes_advance(w, &total, &next);
        return;
    }
    next = lanes_join(w, next, total.width, name.text);
    terms_guard(w, id, &next);
    if (in->operand_count < total.count)
        state_add_sample(w, &total, next.parts[0].text, next.parts[1].text,
                         !masked_lanes && !w->instructions[in->operands[0]].varying);
    else
        state_advance(w, &total, &next);
}

static state level_merge(writer *w, int id, int level)
{
    state lower = accumulator_of(w, id, level), upper = accumulator_of(w, id, level + 1);
    if (lower.types[0] != upper.types[0])
        lower.parts[0] = snippet_of("convert_%s(%s)", spell_type(upper.types[0], upper.width),
                                    lower.parts[0].text);
    state_merge(w, &upper, &lower);
    return upper;
}

void reduce_promote(writer *w, int id, int level)
{
    state lower = accumulator_of(w, id, level);
    level_merge(w, id, level);
    state_reset(w, &lower);
}

void reduce_finish(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    const kernel_space *form = &w->k->spaces[in->slot];
    state total = accumulator_of(w, id, 0);
    for (int level = 0; level + 1 < reduce_levels(w, id); level++)
        total = level_merge(w, id, level);
    total = lanes_join(w, total, width_of(w, in), snippet_of("total%d", id).text);
    bool linked = kernel_is_linked(w->k) && kernel_choice(w->k, CHOICE_SPLIT, in->slot);
    if (in->of_scan && linked) {
        groups_join_before(w, &total, id);
        return;
    }
    if (kernel_team(w->k) > 1 && form->parent == 0 && !in->of_scan)
        team_join(w, &total);
    if (byte_sum_stays_narrow(w, in)) {
        const char *type = spell_type(in->dtype, total.width);
        line(w, "%s wide%d = convert_%s(%s);", type, id, type, total.parts[0].text);
        total = state_renamed(&total, total.width, snippet_of("wide%d", id).text);
        total.types[0] = in->dtype;
    }
    if (linked)
        groups_join(w, &total, in->exchange_plane);
    state_publish(w, &total, id, 0);
}

void component_emit(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    line(w, "const %s v%d = result%d_%d;", spell_type(in->dtype, width_of(w, in)), id,
         in->operands[0], in->slot);
}
