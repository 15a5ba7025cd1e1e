/* Scans. Down columns, a carry goes from each step to the next. Along a row, a step first scans its
 * lanes and then its team.
 *
 * Rounding must not make a sum of positive terms fall, or move it on a zero. So a row is scanned
 * from the inside out: each block is finished by itself, and then the last value before it is put
 * in front of every one of its elements. Within a warp, that is Sklansky's network. */
#include "codegen/state.h"

state scan_carry(const writer *w, int id)
{
    int width = kernel_choice(w->k, CHOICE_ROWS, 0) ? 1 : width_of(w, &w->instructions[id]);
    return state_named(w, id, width, snippet_of("carry%d", id).text);
}

void scan_begin(writer *w, int id)
{
    state carry = scan_carry(w, id);
    state_declare(w, &carry);
}

/* In that order, so that of equal extremes the same one wins. `earlier` may be a single lane. */
static void state_prepend(writer *w, const state *later, state earlier)
{
    state joined = state_renamed(later, later->width, "joined");
    for (int i = 0; i < earlier.count && earlier.width == 1; i++)
        earlier.parts[i] = splat_of(earlier.parts[i].text, earlier.types[i], later->width);
    line(w, "{");
    state_declare_as(w, &joined, &earlier);
    state_merge(w, &joined, later);
    state_copy(w, later, &joined);
    line(w, "}");
}

static state last_lane(const state *lanes)
{
    state last = *lanes;
    last.width = 1;
    for (int i = 0; i < last.count; i++)
        last.parts[i] =
            lane_of(lanes->parts[i].text, lanes->types[i], lanes->width, lanes->width - 1);
    return last;
}

static void lanes_scan(writer *w, const state *lanes)
{
    state none = state_renamed(lanes, 1, "none"), earlier = *lanes;
    state_declare(w, &none);
    for (int apart = 1; apart < lanes->width; apart *= 2) {
        for (int i = 0; i < lanes->count; i++) {
            snippet list = none.parts[i];
            for (int lane = 1; lane < lanes->width; lane++) {
                snippet before = lane & apart ? lane_of(lanes->parts[i].text, lanes->types[i],
                                                        lanes->width, (lane & -apart) - 1)
                                              : none.parts[i];
                list = snippet_of("%s, %s", list.text, before.text);
            }
            earlier.parts[i] =
                snippet_of("(%s)(%s)", spell_type(lanes->types[i], lanes->width), list.text);
        }
        state_prepend(w, lanes, earlier);
    }
}

/* Scans each run of `members` work-items. */
static void members_scan(writer *w, const state *lanes, int members)
{
    state last = last_lane(lanes);
    if (team_shuffles(w->k))
        line(w, "#pragma unroll");
    line(w, "for (int apart = 1; apart < %d; apart *= 2) {", members);
    state other = member_state(w, &last, "(item & ~(2 * apart - 1)) + apart - 1", "other");
    line(w, "if (item & apart) {");
    state_prepend(w, lanes, other);
    line(w, "}");
    line(w, "}");
}

/* Also gives `total`, which starts as the work-item's own, that of the team. */
static void team_scan(writer *w, const state *lanes, const state *total)
{
    int team = kernel_team(w->k);
    bool by_warps = team_shuffles(w->k) && team > WARP;
    state last = last_lane(lanes);
    members_scan(w, lanes, by_warps ? WARP : team);
    if (!by_warps) {
        state whole = member_state(w, &last, snippet_of("item | %d", team - 1).text, "whole");
        state_copy(w, total, &whole);
        return;
    }
    state before = state_renamed(total, 1, "before");
    state_declare(w, &before);
    state_copy(w, total, &last);
    warps_gather(w, total, WARP - 1);
    lanes_total_in_order(w, total, team / WARP, "member >> 5", &before);
    state_prepend(w, lanes, before);
}

/* Whether a reduction takes the scan's last state, to which nothing past the end may then add. */
static bool scan_is_totalled(const writer *w, int id)
{
    for (const instruction *in = w->instructions; in < w->instructions + w->k->instruction_count;
         in++)
        if (in->of_scan && w->instructions[in->operands[0]].operands[0] == id)
            return true;
    return false;
}

void scan_step(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    bool totalled = scan_is_totalled(w, id);
    state carry = scan_carry(w, id);
    state lanes = state_renamed(&carry, width_of(w, in), snippet_of("s%d", id).text);
    /* Only the last part has lanes past the end, and no linked group reads its total. */
    terms_declare(w, id, &lanes,
                  totalled && space_has_tail(w->k, in->slot) && !kernel_is_linked(w->k));
    if (totalled)
        terms_guard(w, id, &lanes);
    if (!kernel_choice(w->k, CHOICE_ROWS, 0)) {
        state_merge(w, &carry, &lanes);
        state_publish(w, &carry, id, 0);
        return;
    }
    state total = state_renamed(&carry, 1, "total"), last = last_lane(&lanes);
    line(w, "{");
    lanes_scan(w, &lanes);
    state_declare_as(w, &total, &last);
    if (kernel_team(w->k) > 1)
        team_scan(w, &lanes, &total);
    state_prepend(w, &lanes, carry);
    state_merge(w, &carry, &total);
    line(w, "}");
    state_publish(w, &lanes, id, 0);
}
