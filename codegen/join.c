/* Joins the states of a team's members, and of the linked groups of a row, in a fixed order.
 *
 * Groups write to each other through the exchange buffer: 64-bit cells, each a word of a value
 * beside the launch's epoch. A cell is written whole and says by itself whether it is current, so
 * the exchange buffer needs neither fences nor clearing. A group's cell in a plane is at plane *
 * groups + its number.
 *
 * On a GPU that is shared or divided, the group that is waited for may never get to start. So a
 * wait is given up after some seconds, with a fault, and every other wait then ends at its next
 * look. */
#include "codegen/state.h"

/* Polls are counted, not timed, so a pause for another process's turn uses up none. */
enum {
    POLLS_PER_LOOK = 1 << 8,
    MOST_POLLS = 1 << 25
};

snippet member_value(writer *w, const state *s, int component, const char *item)
{
    if (team_shuffles(w->k))
        return exchange_shuffle(w, s->parts[component].text, s->types[component], item);
    return exchange_fetch(w, s->parts[component].text, s->types[component], s->width, item);
}

state member_state(writer *w, const state *s, const char *item, const char *prefix)
{
    state fetched = state_renamed(s, s->width, prefix);
    for (int i = 0; i < s->count; i++)
        line(w, "const %s %s = %s;", spell_type(s->types[i], s->width), fetched.parts[i].text,
             member_value(w, s, i, item).text);
    return fetched;
}

/* After it, each of `members` work-items that are `distance` apart has the state of them all. */
static void butterfly(writer *w, const state *s, int members, int distance)
{
    if (team_shuffles(w->k))
        line(w, "#pragma unroll");
    line(w, "for (int apart = %d; apart < %d; apart *= 2) {", distance, distance * members);
    state other = member_state(w, s, "item ^ apart", "other");
    state_merge(w, s, &other);
    line(w, "}");
}

void lanes_total_in_order(writer *w, const state *s, int count, const char *own,
                          const state *before)
{
    state running = state_renamed(s, 1, "running");
    line(w, "{");
    state_declare(w, &running);
    line(w, "#pragma unroll");
    line(w, "for (int turn = 0; turn < %d; turn++) {", count);
    line(w, "if (turn == %s) {", own);
    state_copy(w, before, &running);
    line(w, "}");
    state next = member_state(w, s, "turn", "next");
    state_merge(w, &running, &next);
    line(w, "}");
    state_copy(w, s, &running);
    line(w, "}");
}

void warps_gather(writer *w, const state *s, int lane)
{
    for (int i = 0; i < s->count; i++)
        line(w, "%s = %s;", s->parts[i].text,
             exchange_warps(w, s->parts[i].text, s->types[i], lane).text);
}

void team_join(writer *w, const state *s)
{
    const kernel *k = w->k;
    int distance = kernel_choice(k, CHOICE_ROWS, 0) ? 1 : k->local_size / kernel_team(k);
    bool by_warps = team_shuffles(k) && kernel_team(k) > WARP;
    butterfly(w, s, by_warps ? WARP : kernel_team(k), distance);
    if (by_warps) {
        warps_gather(w, s, 0);
        butterfly(w, s, kernel_team(k) / WARP, 1);
    }
    /* Merging moments rounds differently from each side, so all take the first member's. */
    for (int i = 0; i < s->count && s->how == COMBINE_MOMENTS; i++)
        line(w, "%s = %s;", s->parts[i].text,
             member_value(w, s, i, snippet_of("item - member * %d", distance).text).text);
}

/* ---- Between groups ---- */

static void exchange_define(writer *w, lz_dtype dtype)
{
    const char *type = spell_type(dtype, 1);
    if (helper_is_new(w, "k_await"))
        text_print(&w->helpers,
                   "static inline uint k_await(volatile global ulong *cell, uint epoch,\n"
                   "                           volatile global uint *stalled)\n{\n"
                   "    for (uint polls = 1;; polls++) {\n"
                   "        const ulong letter = *cell;\n"
                   "        if ((uint)(letter >> 32) == epoch)\n"
                   "            return (uint)letter;\n"
                   "        if (polls %% %d == 0 && (polls == %d || *stalled))\n"
                   "            return *stalled = 1;\n"
                   "    }\n}\n\n",
                   POLLS_PER_LOOK, MOST_POLLS);
    if (!helper_is_new(w, snippet_of("k_post_%s", type).text))
        return;
    int words = exchange_words(dtype);
    bool small = lz_dtype_size(dtype_computed(dtype)) < 4;
    const char *bits = spell_type(LZ_UINT32, words);
    text_print(
        &w->helpers,
        "static inline void k_post_%s(volatile global ulong *cell, uint epoch, %s value)\n{\n"
        "    const %s words = %s_%s(value);\n",
        type, type, bits, small ? "convert" : "as", bits);
    for (int i = 0; i < words; i++)
        text_print(&w->helpers, "    cell[%d * get_num_groups(0)] = upsample(epoch, %s);\n", i,
                   lane_of("words", LZ_UINT32, words, i).text);
    text_print(&w->helpers,
               "}\n\nstatic inline %s k_await_%s(volatile global ulong *cell, uint epoch,\n"
               "    volatile global uint *stalled)\n{\n    %s words;\n",
               type, type, bits);
    for (int i = 0; i < words; i++)
        text_print(&w->helpers,
                   "    %s = k_await(cell + %d * get_num_groups(0), epoch, stalled);\n",
                   lane_of("words", LZ_UINT32, words, i).text, i);
    text_print(&w->helpers, "    return %s_%s(words);\n}\n\n", small ? "convert" : "as", type);
}

/* Where the condition holds, posts the state as a group's, or waits for that group's. */
static void state_exchange(writer *w, const state *s, bool post, const char *condition,
                           const char *plane, const char *group)
{
    snippet epoch = parameter_name(w->k, w->k->epoch);
    line(w, "if (%s) {", condition);
    for (int i = 0, word = 0; i < s->count; word += exchange_words(s->types[i++])) {
        const char *type = spell_type(s->types[i], 1), *part = s->parts[i].text;
        snippet cell = snippet_of("group_exchange + (%s + %d) * get_num_groups(0) + %s, p.%s",
                                  plane, word, group, epoch.text);
        exchange_define(w, s->types[i]);
        if (post)
            line(w, "k_post_%s(%s, %s);", type, cell.text, part);
        else
            line(w, "%s = k_await_%s(%s, faults + %d * p.%s);", part, type, cell.text, FAULT_WORDS,
                 parameter_name(w->k, w->k->stall).text);
    }
    line(w, "}");
}

void groups_join(writer *w, const state *s, int plane)
{
    snippet first = snippet_of("%d", plane);
    state_exchange(w, s, true, "member == 0", first.text, "step0");
    state_reset(w, s);
    state_exchange(w, s, false, snippet_of("member < %s", amount_name(w, w->k->parts).text).text,
                   first.text, "(step0 - part + member)");
    team_join(w, s);
}

/* The totals of parts form a tree, 32 wide, in which each node is posted by the last group beneath
 * it. Warp n reads the earlier siblings of this group's ancestor at level n. No group waits for a
 * running total, so the wait is short, and the order of the sum does not depend on timing. */
void groups_join_before(writer *w, const state *s, int id)
{
    int plane = w->instructions[id].exchange_plane, words = 0;
    for (int i = 0; i < s->count; i++)
        words += exchange_words(s->types[i]);
    state block = state_renamed(s, 1, "block");
    state_exchange(w, s, true, "member == 0", snippet_of("%d", plane).text, "step0");
    state_reset(w, s);
    line(w, "if (member < %d) {", PREFIX_LEVELS * WARP);
    line(w, "const int level = member >> 5, sibling = member & 31, bits = 5 * level;");
    line(w, "const int within = part & ((32 << bits) - 1), own = within >> bits;");
    line(w, "const bool closes = within == (32 << bits) - 1;");
    state_declare(w, &block);
    state_exchange(w, &block, false, "sibling < own || closes",
                   snippet_of("%d + %d * level", plane, words).text,
                   "(step0 - within + ((sibling + 1) << bits) - 1)");
    lanes_total_in_order(w, &block, WARP, "own", s);
    state_exchange(w, &block, true,
                   snippet_of("closes && sibling == 0 && level + 1 < %d", PREFIX_LEVELS).text,
                   snippet_of("%d + %d * level", plane + words, words).text, "step0");
    line(w, "}");
    warps_gather(w, s, 0);
    for (int level = 0; level < PREFIX_LEVELS; level++) {
        snippet name = snippet_of("earlier%d_level%d", id, level);
        state earlier = member_state(w, s, snippet_of("%d", level).text, name.text);
        state_publish(w, &earlier, id, level * s->count);
    }
}
