/* Scans. Along a row, each step scans its lanes, then the team scans its members' totals, and a
 * carry joins one trip to the next. Down columns the carry is all there is. */
#include "codegen/state.h"

static state carry_of(const writer *w, int id)
{
    int width = w->k->rows ? 1 : width_of(w, &w->instructions[id]);
    return state_named(w, id, width, phrase_of("carry%d", id).text);
}

void scan_begin(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    state carry = carry_of(w, id);
    state_declare(w, &carry);
    if (in->operand_count > 1)
        line(w, "if (%s > 0) %s = %s;", value_name(w, in->operands[2], 1).text, carry.parts[0].text,
             value_name(w, in->operands[1], carry.width).text);
}

/* Puts `earlier` in front of `later`: in that order, so that of equal extremes the same one wins.
 */
static void state_prepend(writer *w, const state *later, const char *earlier)
{
    state joined = state_renamed(later, later->width, "joined");
    line(w, "{");
    line(w, "%s joined = %s;", spell_type(later->types[0], later->width), earlier);
    state_merge(w, &joined, later);
    line(w, "%s = joined;", later->parts[0].text);
    line(w, "}");
}

static void lanes_scan(writer *w, const state *lanes)
{
    lz_dtype dtype = lanes->types[0];
    for (int apart = 1; apart < lanes->width; apart *= 2) {
        phrase shifted = phrase_of("(%s)(none", spell_type(dtype, lanes->width));
        for (int lane = 1; lane < lanes->width; lane++)
            shifted = phrase_of(
                "%s, %s", shifted.text,
                lane < apart
                    ? "none"
                    : lane_of(lanes->parts[0].text, dtype, lanes->width, lane - apart).text);
        state_prepend(w, lanes, phrase_of("%s)", shifted.text).text);
    }
}

/* Scans `s` over each run of `members` work-items. */
static void members_scan(writer *w, const state *s, int members)
{
    if (team_shuffles(w->k))
        line(w, "#pragma unroll");
    line(w, "for (int apart = 1; apart < %d; apart *= 2) {", members);
    line(w, "const %s other = %s;", spell_type(s->types[0], 1),
         member_value(w, s, 0, "max(item - apart, 0)").text);
    state_prepend(w, s, phrase_of("(item & %d) >= apart ? other : none", members - 1).text);
    line(w, "}");
}

/* From each member's `total` to `before`, that of the members in front, and `total`, that of all.
 */
static void team_scan(writer *w, const state *total)
{
    int team = w->k->team, members = team_shuffles(w->k) && team > WARP ? WARP : team;
    state before = state_renamed(total, 1, "before");
    members_scan(w, total, members);
    line(w, "before = %s;", member_value(w, total, 0, "max(item - 1, 0)").text);
    line(w, "before = (item & %d) > 0 ? before : none;", members - 1);
    if (members < team) {
        line(w, "total = %s;", exchange_warps(w, "total", total->types[0], WARP - 1).text);
        members = team / WARP;
        members_scan(w, total, members);
        line(w, "const %s ahead = %s;", spell_type(total->types[0], 1),
             member_value(w, total, 0, "(member >> 5) - 1").text);
        state_prepend(w, &before, "member >= 32 ? ahead : none");
    }
    line(w, "total = %s;",
         member_value(w, total, 0, phrase_of("item | %d", members - 1).text).text);
}

void scan_step(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    int width = width_of(w, in);
    state carry = carry_of(w, id), lanes = state_renamed(&carry, width, phrase_of("v%d", id).text);
    line(w, "%s v%d = %s;", spell_type(in->dtype, width), id,
         value_name(w, in->operands[0], width).text);
    if (!w->k->rows) {
        state_merge(w, &carry, &lanes);
        line(w, "v%d = %s;", id, carry.parts[0].text);
        return;
    }
    state total = state_renamed(&carry, 1, "total"), before = state_renamed(&carry, 1, "before");
    const char *type = spell_type(in->dtype, 1);
    line(w, "{");
    line(w, "const %s none = %s;", type, state_identity(&carry, 0).text);
    lanes_scan(w, &lanes);
    line(w, "%s before = none, total = %s;", type,
         lane_of(lanes.parts[0].text, in->dtype, width, width - 1).text);
    if (w->k->team > 1)
        team_scan(w, &total);
    state_prepend(w, &before, carry.parts[0].text);
    state_prepend(w, &lanes, splat_of("before", in->dtype, width).text);
    state_merge(w, &carry, &total);
    line(w, "}");
}
