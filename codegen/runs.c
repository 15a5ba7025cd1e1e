#include "codegen/runs.h"

#include <stdlib.h>

enum {
    MOST_KEPT = 4
}; /* more would spill registers, or overflow a CPU's first cache */

int kernel_last_stage(const kernel *k)
{
    int last = 0;
    for (int id = 0; id < k->instruction_count; id++)
        if (kernel_instructions(k)[id].stage > last)
            last = kernel_instructions(k)[id].stage;
    return last;
}

static bool space_is_within(const kernel *k, int space, int loop)
{
    while (space > loop)
        space = k->spaces[space].parent;
    return space == loop;
}

bool run_reduces(const kernel *k, const run_mark *marks, int id, int loop, int stage, int depth)
{
    const instruction *in = &kernel_instructions(k)[id];
    return in->kind == INSTRUCTION_REDUCE && in->slot == loop && in->stage == stage + 1 &&
           marks[id].needed[depth - 1];
}

static bool is_index(const instruction *in)
{
    return in->kind == INSTRUCTION_AXIS || in->kind == INSTRUCTION_SUM ||
           in->kind == INSTRUCTION_QUOTIENT;
}

/* A CPU reloads as fast from the array as from a copy, and indices are cheap anywhere. */
static bool is_worth_keeping(const kernel *k, const instruction *in)
{
    if (in->kind == INSTRUCTION_APPLY)
        return !is_index(&kernel_instructions(k)[in->operands[0]]);
    if (in->kind == INSTRUCTION_CALL)
        return true;
    return in->kind == INSTRUCTION_LOAD ? k->gpu_form : in->kind == INSTRUCTION_COMPONENT;
}

/* With `room`, it also chooses values to keep: those that an earlier run computed. */
static bool needs_mark(const kernel *k, run_mark *marks, int loop, int stage, int depth, int *room)
{
    bool busy = false;
    for (int id = 0; id < k->instruction_count; id++)
        marks[id].needed[depth] = false;
    for (int id = k->instruction_count - 1; id >= 0; id--) {
        const instruction *in = &kernel_instructions(k)[id];
        run_mark *mark = &marks[id];
        if (in->kind == INSTRUCTION_STORE && in->space == loop && in->stage == stage)
            mark->needed[depth] = true;
        bool inside = mark->needed[depth] && space_is_within(k, in->space, loop);
        if (!inside && !run_reduces(k, marks, id, loop, stage, depth))
            continue;
        busy = true;
        if (room && in->space == loop && !mark->computed) {
            mark->computed = true;
            mark->first_stage = (uint16_t)stage;
        } else if (room && *room > 0 && in->space == loop && !mark->kept &&
                   is_worth_keeping(k, in)) {
            mark->kept = true;
            --*room;
        }
        if (in->space == loop && run_recalls(mark, stage))
            continue;
        for (int i = 0; i < in->operand_count; i++)
            marks[in->operands[i]].needed[depth] = true;
        for (int i = 0; i < in->term_count; i++)
            marks[kernel_terms(k)[in->first_term + i].value].needed[depth] = true;
    }
    return busy;
}

bool run_mark_needs(const kernel *k, run_mark *marks, int loop, int stage, int depth)
{
    return needs_mark(k, marks, loop, stage, depth, NULL);
}

run_mark *runs_prepare(const kernel *k)
{
    run_mark *marks = calloc(k->instruction_count + 1U, sizeof *marks);
    if (!marks)
        return NULL;
    for (int id = 0; id < k->instruction_count; id++)
        marks[id].needed[0] = true;
    int last_stage = kernel_last_stage(k);
    for (int loop = 1; loop < k->space_count; loop++) {
        int room = MOST_KEPT;
        for (int stage = 0; kernel_choice(k, CHOICE_KEEP, loop) && stage <= last_stage; stage++)
            needs_mark(k, marks, loop, stage, 1, &room);
    }
    return marks;
}
