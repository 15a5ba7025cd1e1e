/* The loops of a generated kernel, and the order of the statements inside them. */
#include "codegen/runs.h"
#include "codegen/writer.h"

#include <stdlib.h>

enum {
    /* More loads at once would spill registers. */
    MOST_HOISTED = 12,
    MOST_FETCHED = 2,
    SHORT_KERNEL = 100, /* instructions */
    MOST_BRANCHING = 24 /* loads that each have a branch for the tail */
};

typedef struct emitter {
    writer *w;
    run_mark *marks;
    int last_stage, load_count;
    bool fetches; /* in the run being written */
} emitter;

/* One run of a loop, or the body of space 0. */
typedef struct run {
    int space, stage, depth;
} run;

/* ---- Inner loops ---- */

static bool run_needs(const emitter *e, run current, int id)
{
    return e->w->instructions[id].space == current.space && e->marks[id].needed[current.depth];
}

static bool run_computes(const emitter *e, run current, int id)
{
    return run_needs(e, current, id) && !run_recalls(&e->marks[id], current.stage);
}

static void reductions_each(emitter *e, run current, void (*write)(writer *, int))
{
    for (int id = 0; id < e->w->k->instruction_count; id++)
        if (run_reduces(e->w->k, e->marks, id, current.space, current.stage, current.depth))
            write(e->w, id);
}

/* After each block of steps, the partial sums move up a level. */
static void levels_promote(emitter *e, run current, const char *trips)
{
    writer *w = e->w;
    int levels = kernel_amount(w->k, CHOICE_CASCADE, current.space);
    int period = BLOCK_STEPS / kernel_amount(w->k, CHOICE_UNROLL, current.space);
    for (int level = 0; level + 1 < levels; level++, period *= BLOCK_STEPS) {
        line(w, "if ((%s & %d) == %d) {", trips, period - 1, period - 1);
        for (int id = 0; id < w->k->instruction_count; id++)
            if (run_reduces(w->k, e->marks, id, current.space, current.stage, current.depth) &&
                level + 1 < reduce_levels(w, id))
                reduce_promote(w, id, level);
    }
    for (int level = 1; level < levels; level++)
        line(w, "}");
}

static bool parts_take_turns(const kernel *k, int space)
{
    const choice *split = kernel_choice(k, CHOICE_SPLIT, space);
    return split && split->style == SPLIT_TURNS;
}

/* Every member of a team makes the same number of trips, so that barriers are safe inside. */
static void trips_open(writer *w, int space)
{
    const kernel_space *form = &w->k->spaces[space];
    snippet trip = snippet_of("trip%d", space);
    int length = kernel_team(w->k) * kernel_amount(w->k, CHOICE_UNROLL, space);
    if (form->one_trip)
        line(w, "const int %s = 0;", trip.text);
    else if (parts_take_turns(w->k, space))
        line(w, "for (%s %s = 0; (%s * %s + part) * %d < %s; %s++) {", index_type(w, 1), trip.text,
             trip.text, amount_name(w, w->k->parts).text, length, amount_name(w, form->steps).text,
             trip.text);
    else
        line(w, "for (%s %s = 0; %s * %d < %s; %s++) {", index_type(w, 1), trip.text, trip.text,
             length, amount_name(w, form->span).text, trip.text);
}

void trip_slots_open(writer *w, int space)
{
    const kernel_space *form = &w->k->spaces[space];
    int team = kernel_team(w->k), unroll = kernel_amount(w->k, CHOICE_UNROLL, space);
    bool turns = parts_take_turns(w->k, space);
    bool own_span = kernel_choice(w->k, CHOICE_SPLIT, space) && !turns;
    snippet span = amount_name(w, form->span), steps = amount_name(w, form->steps);
    snippet trip = turns
                       ? snippet_of("(trip%d * %s + part)", space, amount_name(w, w->k->parts).text)
                       : snippet_of("trip%d", space);
    line(w, "#pragma unroll");
    line(w, "for (int slot%d = 0; slot%d < %d; slot%d++) {", space, space, unroll, space);
    line(w, "%s step%d = %s * %d + slot%d * %d%s;", index_type(w, 1), space, trip.text,
         team * unroll, space, team, team > 1 ? " + member" : "");
    line(w, "bool valid%d = %s;", space,
         own_span && !form->full_trips ? snippet_of("step%d < %s", space, span.text).text : "true");
    if (own_span)
        line(w, "step%d += part * %s;", space, span.text);
    if (!form->full_trips) {
        line(w, "valid%d &= step%d < %s;", space, space, steps.text);
        line(w, "step%d = min(step%d, %s - 1);", space, space, steps.text);
    }
    step_decode(w, space);
}

static void serial_loop_open(writer *w, int space)
{
    const kernel_space *form = &w->k->spaces[space];
    const char *type = index_type(w, 1);
    snippet steps = amount_name(w, form->steps);
    const choice *unroll = kernel_choice(w->k, CHOICE_UNROLL, space);
    if (unroll && unroll->style == UNROLL_FULLY)
        line(w, "#pragma unroll");
    if (kernel_choice(w->k, CHOICE_STRIP, 0)) {
        snippet begin = kernel_choice(w->k, CHOICE_SPLIT, space)
                            ? snippet_of("part * %s", amount_name(w, form->span).text)
                            : snippet_of("0");
        line(w, "const %s end = min(%s + min(turn + %d, %s), %s);", type, begin.text, BLOCK_STEPS,
             amount_name(w, form->span).text, steps.text);
        line(w, "for (%s step1 = %s + turn; step1 < end; step1++) {", type, begin.text);
    } else if (kernel_choice(w->k, CHOICE_SPLIT, space))
        line(w, "for (%s step1 = part * %s, end = min(step1 + %s, %s); step1 < end; step1++) {",
             type, amount_name(w, form->span).text, amount_name(w, form->span).text, steps.text);
    else
        line(w, "for (%s step%d = 0; step%d < %s; step%d++) {", type, space, space, steps.text,
             space);
}

static void kept_declare(emitter *e, run current)
{
    writer *w = e->w;
    for (int id = 0; id < w->k->instruction_count; id++) {
        if (e->marks[id].kept && run_computes(e, current, id))
            line(w, "%s kept%d[%d];", value_type(w, id).text, id,
                 w->k->gpu_form ? kernel_amount(w->k, CHOICE_UNROLL, current.space)
                                : RESIDENT_STEPS);
    }
}

/* Whether the run can read a load for all its slots before it computes anything. */
static bool load_is_fetched(const emitter *e, run current, int id)
{
    const instruction *in = &e->w->instructions[id],
                      *address = &e->w->instructions[in->operands[0]];
    if (!e->fetches || kernel_amount(e->w->k, CHOICE_UNROLL, current.space) == 1 ||
        in->kind != INSTRUCTION_LOAD || !run_computes(e, current, id))
        return false;
    for (int i = 0; i < address->term_count; i++) {
        const instruction *atom =
            &e->w->instructions[kernel_terms(e->w->k)[address->first_term + i].value];
        if (atom->space == current.space && atom->kind != INSTRUCTION_AXIS)
            return false;
    }
    return true;
}

/* Left to itself, a GPU's compiler loads each slot only after it has used the one before. */
static void loads_fetch(emitter *e, run current)
{
    writer *w = e->w;
    int count = 0, unroll = kernel_amount(w->k, CHOICE_UNROLL, current.space);
    e->fetches = true;
    for (int id = 0; id < w->k->instruction_count; id++)
        count += load_is_fetched(e, current, id);
    e->fetches = count > 0 && count <= MOST_FETCHED;
    for (int id = 0; id < w->k->instruction_count; id++) {
        const instruction *in = &w->instructions[id];
        if (!load_is_fetched(e, current, id))
            continue;
        line(w, "%s fetched%d[%d];", spell_type(in->dtype, width_of(w, in)), id, unroll);
        trip_slots_open(w, current.space);
        sum_emit(w, in->operands[0]);
        load_emit(w, id);
        line(w, "fetched%d[slot%d] = v%d;", id, current.space, id);
        line(w, "}");
    }
}

static void turn_end(writer *w, int id)
{
    reduce_promote(w, id, 0);
}

static void body_emit(emitter *e, run current);

/* NOLINTNEXTLINE(misc-no-recursion): see run_emit */
static void statements_emit(emitter *e, run current)
{
    body_emit(e, current);
    if (current.space > 0)
        reductions_each(e, current, reduce_step);
}

/* Whether it is short, and takes channels apart or weaves them. The branches for the tail would
 * then be much of its time. */
static bool kernel_shuffles_much(const writer *w)
{
    bool shuffles = false;
    for (int id = 0; id < w->k->instruction_count; id++) {
        const instruction *in = &w->instructions[id];
        shuffles |=
            in->layout == LAYOUT_WOVEN ||
            (in->kind == INSTRUCTION_LOAD && w->instructions[in->operands[0]].stride.literal > 1);
    }
    return shuffles && w->k->space_count == 1 && w->k->instruction_count <= SHORT_KERNEL;
}

/* PoCL's build time grows with the square of the number of branches, so a step with many loads is
 * written twice under one branch. */
/* NOLINTNEXTLINE(misc-no-recursion): see run_emit */
static void step_emit(emitter *e, run current)
{
    writer *w = e->w;
    if (w->k->gpu_form || !space_has_tail(w->k, current.space) ||
        (e->load_count <= MOST_BRANCHING && !kernel_shuffles_much(w))) {
        statements_emit(e, current);
        return;
    }
    line(w, "if (live%d == %d) {", current.space, w->k->width);
    w->lanes = FULL;
    statements_emit(e, current);
    line(w, "} else {");
    w->lanes = NOT_FULL;
    statements_emit(e, current);
    line(w, "}");
    w->lanes = FULL_OR_NOT;
}

/* From now on the run writes only what these versions need. */
static void version_choose(emitter *e, run current, int versions)
{
    if (current.space > 0)
        run_mark_needs(e->w->k, e->marks, current.space, current.stage, current.depth);
    e->load_count = 0;
    for (int id = 0; id < e->w->k->instruction_count; id++) {
        const instruction *in = &e->w->instructions[id];
        bool *needed = &e->marks[id].needed[current.depth];
        *needed = (*needed || current.space == 0) && (in->versions == 0 || in->versions & versions);
        e->load_count += in->kind == INSTRUCTION_LOAD && *needed;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): see run_emit */
static void versions_emit(emitter *e, run current)
{
    if (!kernel_choice(e->w->k, CHOICE_VERSION, current.space)) {
        step_emit(e, current);
        return;
    }
    version_choose(e, current, VERSION_INTERIOR);
    interior_open(e->w, current.space);
    statements_emit(e, current);
    version_choose(e, current, VERSION_GENERAL);
    general_open(e->w, current.space);
    step_emit(e, current);
    general_close(e->w);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as loops nest, which is less than RUN_MAX_DEPTH */
static void run_emit(emitter *e, run current)
{
    writer *w = e->w;
    const kernel_space *form = &w->k->spaces[current.space];
    bool predicated = space_is_predicated(w->k, current.space);
    kept_declare(e, current);
    reductions_each(e, current, reduce_begin);
    line(w, "{");
    for (int id = 0; id < w->k->instruction_count; id++)
        if (w->instructions[id].kind == INSTRUCTION_SCAN && run_computes(e, current, id))
            scan_begin(w, id);
    if (predicated) {
        trips_open(w, current.space);
        loads_fetch(e, current);
        trip_slots_open(w, current.space);
    } else {
        serial_loop_open(w, current.space);
        step_decode(w, current.space);
    }
    versions_emit(e, current);
    if (predicated)
        line(w, "}");
    if (!form->one_trip) {
        levels_promote(e, current,
                       snippet_of("%s%d", predicated ? "trip" : "step", current.space).text);
        line(w, "}");
    }
    line(w, "}");
    if (kernel_choice(w->k, CHOICE_STRIP, 0)) {
        line(w, "if (turn + %d < %s) {", BLOCK_STEPS, amount_name(w, form->span).text);
        reductions_each(e, current, turn_end);
        line(w, "continue;");
        line(w, "}");
    }
    if (current.stage == 0)
        lookahead_emit(w, current.space);
    reductions_each(e, current, reduce_finish);
}

/* Whether it is a load of one element for the whole kernel, such as a weight, that the compiler
 * would not move out of the branch between the versions. */
static bool load_is_invariant(const writer *w, int id)
{
    const instruction *in = &w->instructions[id], *address = &w->instructions[in->operands[0]];
    return !w->k->gpu_form && kernel_choice(w->k, CHOICE_VERSION, 0) &&
           in->kind == INSTRUCTION_LOAD && in->versions == (VERSION_GENERAL | VERSION_INTERIOR) &&
           address->kind == INSTRUCTION_SUM && address->term_count == 0;
}

static void value_emit(emitter *e, run current, int id)
{
    writer *w = e->w;
    const instruction *in = &w->instructions[id];
    snippet cell = snippet_of("kept%d[%s%d]", id, w->k->gpu_form ? "slot" : "step", current.space);
    if (run_recalls(&e->marks[id], current.stage)) {
        line(w, "const %s v%d = %s;", value_type(w, id).text, id, cell.text);
        return;
    }
    if (load_is_fetched(e, current, id))
        line(w, "const %s v%d = fetched%d[slot%d];", spell_type(in->dtype, width_of(w, in)), id, id,
             current.space);
    else if (!load_is_invariant(w, id))
        instruction_emit(w, id);
    if (e->marks[id].kept)
        line(w, "%s = v%d;", cell.text, id);
}

/* Where a value comes within its stage. Loads from known addresses go first, so that they
 * are all in flight before anything waits for one. */
static bool value_is_early(const emitter *e, int id)
{
    const instruction *in = &e->w->instructions[id];
    return e->load_count <= MOST_HOISTED &&
           !(in->kind == INSTRUCTION_LOAD ? &e->w->instructions[in->operands[0]] : in)->scattered;
}

static void values_emit(emitter *e, run current, int stage)
{
    for (int early = 1; early >= 0; early--)
        for (int id = 0; id < e->w->k->instruction_count; id++)
            if (e->w->instructions[id].stage == stage && run_needs(e, current, id) &&
                value_is_early(e, id) == early)
                value_emit(e, current, id);
}

/* Stage by stage: the values, then the loops that they make ready. Stores come last, so that their
 * branches do not keep loads from overlapping. */
/* NOLINTNEXTLINE(misc-no-recursion): see run_emit */
static void body_emit(emitter *e, run current)
{
    const kernel *k = e->w->k;
    for (int stage = 0; stage <= e->last_stage; stage++) {
        values_emit(e, current, stage);
        for (int loop = current.space + 1; loop < k->space_count; loop++)
            if (k->spaces[loop].parent == current.space &&
                run_mark_needs(k, e->marks, loop, stage, current.depth + 1))
                run_emit(e, (run){loop, stage, current.depth + 1});
    }
    for (int id = 0; id < k->instruction_count; id++)
        if (e->w->instructions[id].kind == INSTRUCTION_STORE && run_needs(e, current, id))
            store_emit(e->w, id);
}

/* ---- The outer loop: a work-item's share of the results ---- */

static void strips_open(writer *w)
{
    const char *type = index_type(w, 1);
    int strip = kernel_amount(w->k, CHOICE_STRIP, 0);
    for (int id = 0; id < w->k->instruction_count; id++)
        if (w->instructions[id].kind == INSTRUCTION_REDUCE)
            reduce_declare_strip(w, id);
    line(w, "for (%s strip = first; strip < last; strip += %d)", type, strip);
    line(w, "for (%s turn = 0; turn < %s; turn += %d)", type,
         amount_name(w, w->k->spaces[1].span).text, BLOCK_STEPS);
    line(w, "for (%s step0 = strip; step0 < min(strip + %d, last); step0++) {", type, strip);
}

/* A launch for warming has no steps, and no arrays. */
static void invariants_load(writer *w)
{
    for (int id = 0; id < w->k->instruction_count; id++) {
        const instruction *in = &w->instructions[id];
        if (!load_is_invariant(w, id))
            continue;
        line(w, "%s v%d = 0;", spell_type(in->dtype, 1), id);
        line(w, "if (first < last) {");
        sum_emit(w, in->operands[0]);
        line(w, "v%d = %s;", id, load_spell(w, id).text);
        line(w, "}");
    }
}

static void outer_open(writer *w)
{
    const kernel *k = w->k;
    const char *type = index_type(w, 1);
    snippet steps = amount_name(w, k->spaces[0].steps), span = amount_name(w, k->spaces[0].span);
    int team = kernel_team(k), across = k->local_size / team;
    bool rows = kernel_choice(k, CHOICE_ROWS, 0), tiled = kernel_choice(k, CHOICE_TRANSPOSE, 0);
    snippet group = k->wide ? snippet_of("(get_global_id(0) / %d)", k->local_size)
                            : snippet_of("%s", w->member ? "group" : "get_group_id(0)");
    if (!k->gpu_form) {
        if (!w->member)
            line(w, "const %s first = (%s)get_global_id(0) * %s, last = min(first + %s, %s);", type,
                 type, span.text, span.text, steps.text);
        invariants_load(w);
        if (kernel_choice(k, CHOICE_STRIP, 0))
            strips_open(w);
        else
            line(w, "for (%s step0 = first; step0 < last; step0++) {", type);
    } else if (tiled) {
        line(w, "const int item = get_local_id(0);");
        line(w, "const %s step0 = %s;", type, group.text);
    } else if (team == 1) {
        line(w, "const %s step0 = %s;", type,
             w->member ? snippet_of("group * %d + (int)get_local_id(0)", k->local_size).text
                       : "get_global_id(0)");
        line(w, "if (step0 >= %s) return;", steps.text);
    } else {
        line(w, "const int item = get_local_id(0), member = item %s;",
             rows ? snippet_of("& %d", team - 1).text : snippet_of("/ %d", across).text);
        line(w, "%s step0 = (%s)%s * %d + %s;", type, type, group.text, across,
             rows ? snippet_of("item / %d", team).text
                  : snippet_of("(item & %d)", across - 1).text);
        line(w, "bool valid0 = step0 < %s;", steps.text);
        line(w, "step0 = min(step0, %s - 1);", steps.text);
    }
    step_decode(w, 0);
    bool split = false;
    for (int space = 1; space < k->space_count; space++)
        split |= kernel_choice(k, CHOICE_SPLIT, space) != NULL;
    if (split)
        line(w, "const %s part = axis0_%d;", type,
             kernel_is_linked(k) ? k->spaces[0].axis_count - 1 : 0);
    if (tiled)
        tile_open(w);
}

bool loops_emit(writer *w)
{
    emitter e = {.w = w, .marks = runs_prepare(w->k), .last_stage = kernel_last_stage(w->k)};
    if (!e.marks)
        return false;
    version_choose(&e, (run){0, 0, 0}, VERSION_GENERAL | VERSION_INTERIOR);
    outer_open(w);
    versions_emit(&e, (run){0, 0, 0});
    while (w->indent > 1)
        line(w, "}");
    free(e.marks);
    return true;
}
