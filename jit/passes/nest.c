/* Puts each loop's instructions together, as jit/ir/loops.h describes. What does not depend on a
 * loop's counter thus moves out in front of it, and state that nothing needs is dropped. */
#include "jit/ir/loops.h"
#include "jit/passes/passes.h"

/* Positions here are plus one, so that 0 is none. */
typedef struct note {
    uint32_t counters[IR_MAX_LOOP_DEPTH]; /* that it depends on, by depth */
    uint32_t following;                   /* in the same body */
    uint32_t body;                        /* of a counter: the first instruction in it */
    const ir_instruction *end;            /* of a counter, its loop; of a carried value, its next */
    const ir_instruction *final;          /* of a carried value */
    const ir_instruction *made;           /* in the new function */
    bool live;
    bool read; /* by more than the chain of writes that leads to a next */
} note;

typedef struct nester {
    const ir_function *f;
    note *notes;
    ir_list stack;
    uint32_t outermost;
    ir_builder b;
} nester;

static const char unsound[] = "the parts of a loop do not belong together";
static const char leaked[] =
    "a value from the body of a loop is used outside it; name its variable "
    "in the loop's state";

static note *note_of(const nester *n, const ir_instruction *in)
{
    return &n->notes[in->position];
}

static const ir_instruction *next_after(const ir_instruction *next)
{
    return next->operand_count > 2 ? next->operands[2] : NULL;
}

/* ---- Which loops an instruction is in ---- */

static bool operand_suits(const ir_instruction *in, int i)
{
    ir_kind kind = in->operands[i]->kind;
    switch (in->kind) {
    case IR_COUNTER:
        return kind == IR_SCALAR;
    case IR_LOOP:
        return kind == (i == 0 ? IR_COUNTER : IR_NEXT);
    case IR_FINAL:
        return kind == (i == 0 ? IR_LOOP : IR_CARRIED);
    case IR_CARRIED:
    case IR_NEXT:
        if (i != 1)
            return kind == (i == 2 ? IR_NEXT : in->kind == IR_NEXT ? IR_CARRIED : IR_COUNTER);
        break;
    default:
        break;
    }
    return kind != IR_NEXT && kind != IR_LOOP;
}

static uint32_t innermost(const note *known, int from_depth)
{
    for (int depth = IR_MAX_LOOP_DEPTH; depth-- > from_depth;)
        if (known->counters[depth] != 0)
            return known->counters[depth];
    return 0;
}

static const char *loop_close(const nester *n, const ir_instruction *loop)
{
    const ir_instruction *counter = loop->operands[0];
    int conditions = 0;
    for (const ir_instruction *next = loop->operands[1]; next; next = next_after(next)) {
        const ir_instruction *carried = next->operands[0];
        if (carried->operands[0] != counter || note_of(n, carried)->end)
            return unsound;
        note_of(n, carried)->end = next;
        conditions += next->op;
    }
    if (conditions > 1 || note_of(n, counter)->end)
        return unsound;
    note_of(n, counter)->end = loop;
    note_of(n, loop)->counters[counter->op] = 0;
    return innermost(note_of(n, loop), counter->op) ? leaked : NULL;
}

static const char *instruction_place(const nester *n, const ir_instruction *in)
{
    note *own = note_of(n, in);
    for (int i = 0; i < in->operand_count; i++) {
        if (!operand_suits(in, i))
            return unsound;
        for (int depth = 0; depth < IR_MAX_LOOP_DEPTH && !(in->kind == IR_FINAL && i > 0);
             depth++) {
            uint32_t counter = note_of(n, in->operands[i])->counters[depth];
            if (counter != 0 && own->counters[depth] != 0 && own->counters[depth] != counter)
                return leaked;
            own->counters[depth] |= counter;
        }
    }
    if (in->kind == IR_COUNTER)
        own->counters[in->op] = in->position + 1;
    if (in->kind == IR_CARRIED && innermost(note_of(n, in->operands[1]), in->operands[0]->op))
        return leaked;
    if (in->kind == IR_FINAL) {
        const ir_instruction *carried = in->operands[1];
        if (carried->operands[0] != in->operands[0]->operands[0] || note_of(n, carried)->final)
            return unsound;
        note_of(n, carried)->final = in;
    }
    const char *fault = in->kind == IR_LOOP ? loop_close(n, in) : NULL;
    if (in->is_result && (in->kind == IR_LOOP || innermost(own, 0)))
        return in->kind == IR_LOOP ? unsound : leaked;
    return fault;
}

/* ---- What is needed ---- */

static void live_mark(nester *n, const ir_instruction *in)
{
    if (note_of(n, in)->live)
        return;
    note_of(n, in)->live = true;
    if (!list_push(&n->stack, in))
        ir_fail(&n->b, error_out_of_memory());
}

static const char *needs_mark(nester *n, const ir_instruction *in)
{
    if (in->kind == IR_LOOP) {
        for (const ir_instruction *next = in->operands[1]; next; next = next_after(next))
            if (next->op)
                live_mark(n, next->operands[0]);
        return NULL;
    }
    for (int i = 0; i < in->operand_count; i++)
        live_mark(n, in->operands[i]);
    const ir_instruction *end = note_of(n, in)->end;
    if (in->kind == IR_CARRIED && end)
        live_mark(n, end->operands[1]);
    return in->kind == IR_CARRIED && !end ? unsound : NULL;
}

static const char *function_study(nester *n)
{
    const char *fault = NULL;
    for (size_t i = 0; i < n->f->instructions.count && !fault; i++) {
        const ir_instruction *in = ir_at(n->f, i);
        fault = instruction_place(n, in);
        if (in->is_result || in->is_kept)
            live_mark(n, in);
    }
    while (n->stack.count > 0 && !fault)
        fault = needs_mark(n, n->stack.items[--n->stack.count]);
    return fault;
}

/* Links the instructions of each body, but for those that loop_emit makes. */
static void bodies_link(nester *n)
{
    for (size_t i = n->f->instructions.count; i-- > 0;) {
        const ir_instruction *in = ir_at(n->f, i);
        note *own = note_of(n, in);
        own->live |= in->kind == IR_OUTPUT && note_of(n, in->operands[0])->live;
        if (!own->live || in->kind == IR_COUNTER || in->kind == IR_CARRIED || in->kind == IR_FINAL)
            continue;
        uint32_t counter = innermost(own, 0);
        own->read |= !counter || !ir_writes_part(in);
        for (int k = 0; k < in->operand_count; k++)
            note_of(n, in->operands[k])->read |= own->read || k > 0;
        uint32_t *first = counter ? &n->notes[counter - 1].body : &n->outermost;
        own->following = *first;
        *first = (uint32_t)i + 1;
    }
    /* An inner loop reads its initial values and its nexts. */
    for (size_t i = n->f->instructions.count; i-- > 0;) {
        const ir_instruction *in = ir_at(n->f, i);
        note *own = note_of(n, in);
        if (in->kind == IR_CARRIED)
            note_of(n, in->operands[1])->read = true;
        if (in->kind == IR_NEXT && innermost(note_of(n, in->operands[1]), 0) != innermost(own, 0))
            note_of(n, in->operands[1])->read = true;
        if (own->read && ir_writes_part(in))
            note_of(n, in->operands[0])->read = true;
    }
}

/* ---- The new function ---- */

static void instruction_emit(nester *n, const ir_instruction *in)
{
    const ir_instruction *operands[UINT8_MAX];
    ir_instruction copy = *in;
    for (int i = 0; i < in->operand_count; i++)
        operands[i] = note_of(n, in->operands[i])->made;
    copy.operands = operands;
    note_of(n, in)->made = ir_append(&n->b, &copy);
}

/* Pushes the nexts of the live state, the condition first. */
static void states_list(nester *n, const ir_instruction *loop)
{
    size_t first = n->stack.count;
    for (const ir_instruction *next = loop->operands[1]; next; next = next_after(next)) {
        if (!note_of(n, next->operands[0])->live)
            continue;
        if (!list_push(&n->stack, next))
            ir_fail(&n->b, error_out_of_memory());
        if (next->op && !n->b.failure) {
            list_last(&n->stack) = n->stack.items[first];
            n->stack.items[first] = next;
        }
    }
}

static void body_emit(nester *n, uint32_t first);

/* NOLINTNEXTLINE(misc-no-recursion): as deep as loops nest */
static void loop_emit(nester *n, const ir_instruction *loop)
{
    const ir_instruction *counter = loop->operands[0], *listed = NULL;
    size_t first = n->stack.count;
    states_list(n, loop);
    instruction_emit(n, counter);
    for (size_t i = first; i < n->stack.count; i++)
        instruction_emit(n, n->stack.items[i]->operands[0]);
    body_emit(n, note_of(n, counter)->body);
    n->b.source = loop->source;
    for (size_t i = first; i < n->stack.count; i++) {
        const ir_instruction *next = n->stack.items[i];
        const ir_instruction *operands[] = {note_of(n, next->operands[0])->made,
                                            note_of(n, next->operands[1])->made, listed};
        listed =
            ir_add(&n->b, (ir_instruction){IR_NEXT, .op = next->op, .operand_count = listed ? 3 : 2,
                                           .operands = operands});
    }
    note_of(n, loop->operands[1])->made = listed;
    instruction_emit(n, loop);
    for (size_t i = first; i < n->stack.count; i++) {
        const note *state = note_of(n, n->stack.items[i]->operands[0]);
        if (state->final)
            instruction_emit(n, state->final);
        else
            ir_add(&n->b,
                   (ir_instruction){IR_FINAL, IR_OPERANDS(note_of(n, loop)->made, state->made)});
    }
    n->stack.count = first;
}

/* Writes into the state come last, so that they can be in place once all have read what it was. */
/* NOLINTNEXTLINE(misc-no-recursion): see loop_emit */
static void body_emit(nester *n, uint32_t first)
{
    for (int read = 1; read >= 0; read--) {
        for (uint32_t at = first; at != 0 && !n->b.failure; at = n->notes[at - 1].following) {
            const ir_instruction *in = ir_at(n->f, at - 1);
            if (note_of(n, in)->read == read)
                (in->kind == IR_LOOP ? loop_emit : instruction_emit)(n, in);
        }
    }
}

const ir_function *nest_pass(const ir_function *f, const ir_target *target, error **failure)
{
    (void)target;
    if (!ir_has(f, IR_COUNTER) && !ir_has(f, IR_CARRIED) && !ir_has(f, IR_NEXT) &&
        !ir_has(f, IR_LOOP) && !ir_has(f, IR_FINAL))
        return ir_retain(f);
    size_t count = f->instructions.count;
    nester n = {f, calloc(count, sizeof(note)), .b = ir_begin(count)};
    const char *fault = n.notes ? function_study(&n) : NULL;
    if (fault || !n.notes)
        ir_fail(&n.b, fault ? error_new(LZ_ERROR_ARGUMENT, "%s", fault) : error_out_of_memory());
    if (n.notes && !n.b.failure) {
        bodies_link(&n);
        body_emit(&n, n.outermost);
        for (size_t i = 0; i < f->results.count; i++)
            ir_return(&n.b, note_of(&n, f->results.items[i])->made);
    }
    free(n.notes);
    list_free(&n.stack);
    return ir_finish(&n.b, failure);
}

const ir_function *loops_rewrite(const ir_function *f, ir_rewriter *rewrite, void *state,
                                 const ir_target *target, error **failure)
{
    const ir_function *loose = ir_rewrite(f, rewrite, state, failure);
    const ir_function *nested = loose ? nest_pass(loose, target, failure) : NULL;
    ir_release(loose);
    return nested;
}
