/* Reductions: each lane of each work-item combines its own steps, in blocks if it is a float sum;
 * then a tree joins the lanes, and another the team. The order is fixed, so the bits are too. */
#include "codegen/state.h"

static int accumulator_width(const writer *w, const instruction *in)
{
    return in->varying || w->k->spaces[in->slot].vector ? w->k->width : 1;
}

static state accumulator_of(const writer *w, int id, int level)
{
    phrase name = level > 0 ? phrase_of("total%d_level%d", id, level) : phrase_of("total%d", id);
    return state_named(w, id, accumulator_width(w, &w->instructions[id]), name.text);
}

bool reduce_has_levels(const writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    return (in->op == COMBINE_SUM || in->op == COMBINE_MOMENTS) &&
           dtype_is_inexact(w->instructions[in->operands[0]].dtype);
}

static int level_count(const writer *w, int id)
{
    return reduce_has_levels(w, id) ? w->k->spaces[w->instructions[id].slot].levels : 1;
}

void reduce_begin(writer *w, int id)
{
    for (int level = 0; level < level_count(w, id); level++) {
        state s = accumulator_of(w, id, level);
        state_declare(w, &s);
    }
}

/* Replaces a component by the identity in lanes and steps that only repeat another. */
static void component_mask(writer *w, int id, state *s, int component)
{
    int loop = w->instructions[id].slot;
    const kernel_space *form = &w->k->spaces[loop];
    bool tail = form->vector && !form->exact, predicated = space_is_predicated(w->k, loop);
    if (!tail && !predicated)
        return;
    phrase name = phrase_of("term%d_%d", id, component), identity = state_identity(s, component);
    const char *value = s->parts[component].text;
    if (tail)
        value = choice_of(w, s->types[component], s->width, phrase_of("mask%d", loop).text, value,
                          identity.text);
    line(w, "%s %s = %s;", spell_type(s->types[component], s->width), name.text, value);
    if (predicated)
        line(w, "%s = valid%d ? %s : %s;", name.text, loop, name.text, identity.text);
    s->parts[component] = name;
}

void reduce_step(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    state total = accumulator_of(w, id, 0), next = total;
    for (int i = 0; i < in->operand_count; i++)
        next.parts[i] = value_name(w, in->operands[i], total.width);
    /* An extreme is the same however often an element is seen, and a count of 0 hides a mean. */
    bool counts = in->op == COMBINE_SUM || in->op == COMBINE_PRODUCT || in->op == COMBINE_MOMENTS;
    for (int i = 0; i < in->operand_count; i++)
        if ((counts && i != 1) || !repeats_are_faithful(w))
            component_mask(w, id, &next, i);
    if (in->operand_count < total.count)
        state_add_sample(w, &total, next.parts[0].text, next.parts[1].text);
    else
        state_merge(w, &total, &next);
}

void reduce_promote(writer *w, int id, int level)
{
    state lower = accumulator_of(w, id, level), upper = accumulator_of(w, id, level + 1);
    state_merge(w, &upper, &lower);
    state_reset(w, &lower);
}

static state lanes_join(writer *w, int id, state whole)
{
    while (whole.width > 1) {
        state half = state_named(w, id, whole.width / 2,
                                 phrase_of("total%d_by%d", id, whole.width / 2).text);
        state upper = half;
        for (int i = 0; i < half.count; i++) {
            line(w, "%s %s = %s.lo;", spell_type(half.types[i], half.width), half.parts[i].text,
                 whole.parts[i].text);
            upper.parts[i] = phrase_of("%s.hi", whole.parts[i].text);
        }
        state_merge(w, &half, &upper);
        whole = half;
    }
    return whole;
}

static phrase partner_value(writer *w, const state *s, int component, const char *item)
{
    if (team_shuffles(w->k))
        return exchange_shuffle(w, s->parts[component].text, s->types[component], item);
    return exchange_fetch(w, s->parts[component].text, s->types[component], s->width, item);
}

/* After it, each of `members` work-items that are `distance` apart has the state of them all. */
static void butterfly(writer *w, int id, const state *s, int members, int distance)
{
    state other = state_named(w, id, s->width, "other");
    if (team_shuffles(w->k))
        line(w, "#pragma unroll");
    line(w, "for (int apart = %d; apart < %d; apart *= 2) {", distance, distance * members);
    for (int i = 0; i < s->count; i++)
        line(w, "const %s %s = %s;", spell_type(s->types[i], s->width), other.parts[i].text,
             partner_value(w, s, i, "item ^ apart").text);
    state_merge(w, s, &other);
    line(w, "}");
}

static void team_join(writer *w, int id, const state *s)
{
    const kernel *k = w->k;
    int distance = k->rows ? 1 : k->local_size / k->team;
    if (team_shuffles(k) && k->team > WARP) {
        butterfly(w, id, s, WARP, 1);
        for (int i = 0; i < s->count; i++)
            line(w, "%s = %s;", s->parts[i].text,
                 exchange_warps(w, s->parts[i].text, s->types[i], 0).text);
        butterfly(w, id, s, k->team / WARP, 1);
    } else {
        butterfly(w, id, s, k->team, distance);
    }
    /* Merging moments rounds differently from each side, so all take the first member's. */
    for (int i = 0; i < s->count && s->how == COMBINE_MOMENTS; i++)
        line(w, "%s = %s;", s->parts[i].text,
             partner_value(w, s, i, phrase_of("item - member * %d", distance).text).text);
}

void reduce_finish(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    state total = accumulator_of(w, id, 0);
    for (int level = 1; level < level_count(w, id); level++) {
        state upper = accumulator_of(w, id, level);
        state_merge(w, &total, &upper);
    }
    if (w->k->spaces[in->slot].vector)
        total = lanes_join(w, id, total);
    if (w->k->team > 1 && w->k->spaces[in->slot].parent == 0)
        team_join(w, id, &total);
}

void component_emit(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    int reduction = in->operands[0];
    state total = accumulator_of(w, reduction, 0);
    if (w->k->spaces[w->instructions[reduction].slot].vector)
        total = state_named(w, reduction, 1, phrase_of("total%d_by1", reduction).text);
    line(w, "const %s v%d = %s;", spell_type(in->dtype, total.width), id,
         total.parts[in->slot].text);
}
