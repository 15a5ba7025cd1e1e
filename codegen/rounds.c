/* The body of a kernel that runs the rounds of a loop. A work-item has several steps, or cells of a
 * tile, in its *slots*, and goes through them three times over:
 *
 *     for each slot               what no round changes, and the state as it starts
 *     for each round and slot     the rest
 *     for each slot               the state's stores
 *
 * The slots of a round do not wait for each other, which hides each one's latency. */
#include "codegen/writer.h"

#include <stdlib.h>

/* What is known of an instruction. */
enum {
    CHANGES = 1,  /* from round to round */
    KEPT = 2,     /* it does not, but the rounds read it */
    SHARED = 4,   /* a carried value that goes through the tile */
    ADDRESSES = 8 /* the state's stores need it */
};

static bool is_carried(const instruction *in, instruction_kind kind)
{
    return in->kind == kind && in->op == ACCESS_CARRIED;
}

/* The others are named where they are used. */
static bool has_variable(const instruction *in)
{
    return in->kind != INSTRUCTION_AXIS && in->kind != INSTRUCTION_CONSTANT &&
           in->kind != INSTRUCTION_SCALAR && in->kind != INSTRUCTION_STORE;
}

static int input_count(const instruction *in)
{
    return in->operand_count + in->term_count;
}

static int input_at(const writer *w, const instruction *in, int i)
{
    return i < in->operand_count ? in->operands[i]
                                 : kernel_terms(w->k)[in->first_term + i - in->operand_count].value;
}

static void marks_fill(const writer *w, uint8_t *marks)
{
    for (int id = 0; id < w->k->instruction_count; id++) {
        const instruction *in = &w->instructions[id];
        bool accesses = in->kind == INSTRUCTION_LOAD || in->kind == INSTRUCTION_STORE;
        marks[id] = in->kind == INSTRUCTION_ROUND || (accesses && in->op != ACCESS_PLAIN);
        for (int i = 0; i < input_count(in); i++)
            marks[id] |= marks[input_at(w, in, i)] & CHANGES;
    }
    for (int id = w->k->instruction_count; id-- > 0;) {
        const instruction *in = &w->instructions[id];
        for (int i = 0; i < input_count(in); i++) {
            int input = input_at(w, in, i);
            if (marks[id] & ADDRESSES || (is_carried(in, INSTRUCTION_STORE) && i == 0))
                marks[input] |= ADDRESSES;
            else if (marks[id] & CHANGES && !(marks[input] & CHANGES) &&
                     !is_carried(in, INSTRUCTION_LOAD) && has_variable(&w->instructions[input]))
                marks[input] |= KEPT;
        }
        if (in->kind == INSTRUCTION_NEIGHBOUR)
            marks[in->operands[0]] |= SHARED;
    }
}

static const char *variable_type(const writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    return spell_type(in->dtype, index_is_linear(in) ? 1 : width_of(w, in));
}

static snippet variable_name(const writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    return value_name(w, id, index_is_linear(in) ? 1 : width_of(w, in));
}

static void variable_recall(writer *w, int id)
{
    line(w, "const %s %s = kept%d[slot];", variable_type(w, id), variable_name(w, id).text, id);
}

/* ---- Slots ---- */

static bool has_tiles(const kernel *k)
{
    return kernel_choice(k, CHOICE_HALO, 0) != NULL;
}

static int tile_cells(const kernel *k)
{
    return kernel_amount(k, CHOICE_COARSEN, 0) * k->local_size;
}

/* A slot's part of a cell is a literal once the slots are unrolled, so that they share the rest. */
static void cell_decode(writer *w)
{
    int rank = w->k->spaces[0].axis_count / 2;
    const uint16_t *tile = kernel_choice(w->k, CHOICE_HALO, 0)->amounts;
    for (int axis = rank, inner = 1; axis-- > 0; inner *= tile[axis]) {
        int extent = tile[axis];
        line(w, "const %s axis0_%d = (item / %d & %d) + (slot * %d / %d & %d);", index_type(w, 1),
             rank + axis, inner, extent - 1, w->k->local_size, inner, extent - 1);
    }
}

static void held_slots_open(writer *w)
{
    if (w->k->gpu_form)
        line(w, "#pragma unroll");
    line(w, "for (int slot = 0; slot < slots; slot++) {");
    if (has_tiles(w->k)) {
        cell_decode(w);
        return;
    }
    line(w, "const %s step0 = block + slot;", index_type(w, 1));
    step_decode(w, 0);
}

static void tile_find(writer *w)
{
    const kernel_space *form = &w->k->spaces[0];
    line(w, "const uint item = get_local_id(0);");
    line(w, "%s axis0_0 = get_global_id(0) / %d;", index_type(w, 1), w->k->local_size);
    for (int axis = form->axis_count / 2 - 1; axis > 0; axis--) {
        line(w, "%s axis0_%d = axis0_0;", index_type(w, 1), axis);
        line(w, "axis0_0 = %s;", quotient_of(w, "axis0_0", form->counts[axis], 1).text);
        line(w, "axis0_%d -= axis0_0 * %s;", axis, amount_name(w, form->counts[axis].value).text);
    }
}

static void blocks_open(writer *w)
{
    const kernel *k = w->k;
    const char *type = index_type(w, 1);
    snippet steps = amount_name(w, k->spaces[0].steps), span = amount_name(w, k->spaces[0].span);
    if (has_tiles(k)) {
        tile_find(w);
    } else if (k->gpu_form) {
        line(w, "for (%s block = get_global_id(0); block < %s; block += %s) {", type, steps.text,
             span.text);
    } else {
        line(w, "const %s first = (%s)get_global_id(0) * %s, last = min(first + %s, %s);", type,
             type, span.text, span.text, steps.text);
        line(w, "for (%s block = first; block < last; block += %d) {", type,
             kernel_amount(k, CHOICE_COARSEN, 0));
    }
    if (k->gpu_form)
        line(w, "const int slots = %d;", kernel_amount(k, CHOICE_COARSEN, 0));
    else
        line(w, "const int slots = min(last - block, (%s)%d);", type,
             kernel_amount(k, CHOICE_COARSEN, 0));
}

/* ---- The three passes ---- */

static void state_start(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    if (in->operand_count > 1) {
        line(w, "kept%d[slot] = %s;", id, value_name(w, in->operands[1], width_of(w, in)).text);
        line(w, "if (p.%s > 0) {", parameter_name(w->k, w->k->rounds.first).text);
    }
    load_emit(w, id);
    line(w, "kept%d[slot] = v%d;", id, id);
    if (in->operand_count > 1)
        line(w, "}");
}

static void starts_emit(writer *w, const uint8_t *marks)
{
    int count = w->k->instruction_count;
    for (int id = 0; id < count; id++)
        if (marks[id] & KEPT || is_carried(&w->instructions[id], INSTRUCTION_LOAD))
            line(w, "%s kept%d[%d];", variable_type(w, id), id,
                 kernel_amount(w->k, CHOICE_COARSEN, 0));
    held_slots_open(w);
    for (int id = 0; id < count; id++) {
        if (is_carried(&w->instructions[id], INSTRUCTION_LOAD))
            state_start(w, id);
        else if (!(marks[id] & CHANGES))
            instruction_emit(w, id);
        if (marks[id] & KEPT)
            line(w, "kept%d[slot] = %s;", id, variable_name(w, id).text);
    }
    line(w, "}");
}

/* With two halves that take turns, nobody writes what another may still be reading. */
static void tiles_fill(writer *w, const uint8_t *marks)
{
    if (kernel_choice(w->k, CHOICE_PIPELINE, 0))
        line(w, "const int side = (turn & 1) * %d;", tile_cells(w->k));
    else
        line(w, "barrier(CLK_LOCAL_MEM_FENCE);");
    line(w, "#pragma unroll");
    line(w, "for (int slot = 0; slot < slots; slot++) {");
    for (int id = 0; id < w->k->instruction_count; id++)
        if (marks[id] & SHARED)
            line(w, "tile%d[%sslot * %d + item] = kept%d[slot];", id,
                 kernel_choice(w->k, CHOICE_PIPELINE, 0) ? "side + " : "", w->k->local_size, id);
    line(w, "}");
    line(w, "barrier(CLK_LOCAL_MEM_FENCE);");
}

static void change_emit(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    if (is_carried(in, INSTRUCTION_LOAD))
        variable_recall(w, id);
    else if (in->kind == INSTRUCTION_ROUND)
        line(w, "const long v%d = p.%s + turn;", id, parameter_name(w->k, w->k->rounds.first).text);
    else if (in->kind == INSTRUCTION_NEIGHBOUR)
        line(w, "const %s v%d = tile%d[%s%s];", variable_type(w, id), id, in->operands[0],
             kernel_choice(w->k, CHOICE_PIPELINE, 0) ? "side + " : "",
             value_name(w, in->operands[1], 1).text);
    else
        instruction_emit(w, id);
}

/* The condition is the first part of the state, and the same in every slot and work-item. */
static snippet condition_of(const writer *w)
{
    int id = 0;
    while (w->k->rounds.has_condition && !is_carried(&w->instructions[id], INSTRUCTION_STORE))
        id++;
    return w->k->rounds.has_condition ? snippet_of(" && kept%d[0]", w->instructions[id].operands[1])
                                      : snippet_of("%s", "");
}

static void turns_emit(writer *w, const uint8_t *marks)
{
    int count = w->k->instruction_count;
    line(w, "#pragma unroll 1");
    line(w, "for (int turn = 0; turn < p.%s%s; turn++) {",
         parameter_name(w->k, w->k->rounds.count).text, condition_of(w).text);
    if (has_tiles(w->k))
        tiles_fill(w, marks);
    held_slots_open(w);
    for (int id = 0; id < count; id++) {
        if (marks[id] & KEPT)
            variable_recall(w, id);
        else if (marks[id] & CHANGES)
            change_emit(w, id);
    }
    for (int id = 0; id < count; id++) {
        const instruction *in = &w->instructions[id];
        if (is_carried(in, INSTRUCTION_STORE))
            line(w, "kept%d[slot] = %s;", in->operands[1],
                 value_name(w, in->operands[2], width_of(w, &w->instructions[in->operands[1]]))
                     .text);
        else if (in->kind == INSTRUCTION_STORE)
            store_emit(w, id);
    }
    line(w, "}");
    line(w, "}");
}

static void ends_emit(writer *w, const uint8_t *marks)
{
    held_slots_open(w);
    for (int id = 0; id < w->k->instruction_count; id++) {
        const instruction *in = &w->instructions[id];
        if (marks[id] & ADDRESSES)
            instruction_emit(w, id);
        if (!is_carried(in, INSTRUCTION_STORE))
            continue;
        variable_recall(w, in->operands[1]);
        if (has_tiles(w->k))
            line(w, "if (%s >= 0) {", value_name(w, in->operands[0], 1).text);
        store_emit(w, id);
        if (has_tiles(w->k))
            line(w, "}");
    }
    line(w, "}");
}

bool rounds_emit(writer *w)
{
    uint8_t *marks = calloc(w->k->instruction_count, sizeof *marks);
    if (!marks)
        return false;
    marks_fill(w, marks);
    for (int id = 0; id < w->k->instruction_count; id++)
        if (marks[id] & SHARED)
            line(w, "local %s tile%d[%d];", variable_type(w, id), id,
                 tile_cells(w->k) * kernel_amount(w->k, CHOICE_PIPELINE, 0));
    blocks_open(w);
    starts_emit(w, marks);
    turns_emit(w, marks);
    ends_emit(w, marks);
    while (w->indent > 1)
        line(w, "}");
    free(marks);
    return true;
}
