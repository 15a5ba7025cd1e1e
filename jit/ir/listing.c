/* Values are listed by a walk through their forms, which may pass over instructions. One that is
 * used once is written where it is used, if the line has room. */
#include "jit/ir/listing.h"

#include "jit/ir/loops.h"
#include "jit/ir/order.h"
#include "jit/ir/printer.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SCALARS_IN_LINE = 4,
    LINE_WIDTH = 88, /* of an expression */
    NAME_WIDTH = 4   /* assumed of any name */
};

typedef enum role {
    ROLE_INPUT,
    ROLE_SCALAR,
    ROLE_STEP,
    ROLE_RESULT,
    ROLE_COUNT
} role;

/* The lists that `evaluate` takes. */
enum {
    LIST_KEEP,
    LIST_SPARE,
    LIST_SERIAL,
    LIST_HELD,
    LIST_COUNT
};

/* What is known of one instruction. */
typedef struct note {
    uint32_t uses;
    uint32_t number; /* in its name, plus one; 0 while it has none */
    size_t width;    /* of its expression, until it has a name */
    uint8_t role;
    bool opened, listed;
    bool in_result; /* a result is a reshape of it */
    bool among[LIST_COUNT];
} note;

typedef struct listing {
    text *out;
    printer printer;
    holding held;
    note *notes;
    ir_list order, stack;
    uint32_t named[ROLE_COUNT];
    char name[16];
} listing;

static note *note_of(const listing *w, const ir_instruction *in)
{
    return &w->notes[in->position];
}

static void value_push(listing *w, ir_list *list, const ir_instruction *in)
{
    w->out->failed |= !list_push(list, in);
}

static bool listing_is_fine(const listing *w)
{
    return !w->out->failed && !w->printer.words.failed;
}

/* ---- Listing ---- */

static void operands_visit(listing *w, const ir_instruction *in)
{
    form own = form_of(&w->printer, in);
    for (size_t i = own.end_hole; i-- > own.first_hole;) {
        const ir_instruction *operand = w->printer.holes.items[i].value;
        note_of(w, operand)->uses++;
        if (!note_of(w, operand)->opened)
            value_push(w, &w->stack, operand);
    }
    form_drop(&w->printer, own);
}

static void values_list(listing *w, const ir_instruction *root)
{
    value_push(w, &w->stack, root);
    while (w->stack.count > 0 && listing_is_fine(w)) {
        const ir_instruction *in = list_last(&w->stack);
        note *known = note_of(w, in);
        if (!known->opened && !ir_is_parameter(in)) {
            known->opened = true;
            operands_visit(w, in);
            continue;
        }
        w->stack.count--;
        if (!known->listed)
            value_push(w, &w->order, in);
        known->listed = true;
    }
}

/* Leaves it to the replay whether to keep the sum, if a handle is taken to reach it. */
static void sum_hold(listing *w, const ir_instruction *in)
{
    bool *among = note_of(w, in)->among;
    values_list(w, in);
    if (w->held == HOLDING_FIXED || in->is_result)
        return;
    among[LIST_HELD] =
        among[LIST_KEEP] || among[LIST_SERIAL] || (w->held == HOLDING_PRODUCTS && !NEEDS_ORDER(in));
    among[LIST_KEEP] = among[LIST_SERIAL] = false;
}

/* Only what can change a plan is noted, so that graphs do not differ for no reason. */
static void holders_note(listing *w, const ir_function *f)
{
    for (size_t i = 0; i < f->instructions.count; i++) {
        const ir_instruction *in = ir_at(f, i);
        bool kept = in->is_kept && in->operand_count > 0 && !in->is_result;
        w->notes[i].among[LIST_KEEP] = kept;
        w->notes[i].among[LIST_SERIAL] = in->serial;
        if (kept || in->serial)
            values_list(w, in);
        if (w->printer.marks_sizes && MAY_NEED_ORDER(in))
            sum_hold(w, in);
        if (in->is_result && in->kind == IR_RESHAPE)
            note_of(w, in->operands[0])->in_result = true;
        if (ir_writes_part(in))
            note_of(w, in->operands[0])->among[LIST_SPARE] = true;
    }
    for (size_t i = f->instructions.count; i-- > 0;) {
        const ir_instruction *in = ir_at(f, i);
        if (w->notes[i].among[LIST_SPARE] && in->kind == IR_RESHAPE)
            note_of(w, in->operands[0])->among[LIST_SPARE] = true;
        w->notes[i].among[LIST_SPARE] &= in->is_donated;
    }
}

/* Whether some sum is neither kept nor serial, though a replay would have a handle that reaches it.
 * An empty list `serial` then says so. */
static bool has_passing_sum(const listing *w, const ir_function *f)
{
    for (size_t i = 0; i < f->instructions.count; i++) {
        const ir_instruction *in = ir_at(f, i);
        bool settles =
            in->is_result || in->is_kept || (w->notes[i].in_result && w->notes[i].uses == 0);
        if (!settles && NEEDS_ORDER(in))
            return true;
    }
    return false;
}

/* ---- Writing ---- */

static const char *name_at(void *state, const ir_instruction *value)
{
    listing *w = state;
    const note *known = note_of(w, value);
    if (known->number == 0)
        return NULL;
    (void)snprintf(w->name, sizeof w->name, "%c%u", "xkty"[known->role], known -> number - 1);
    return w->name;
}

static const char *name_give(listing *w, const ir_instruction *in, role as)
{
    note *known = note_of(w, in);
    known->role = (uint8_t)as;
    known->number = ++w->named[as];
    known->width = NAME_WIDTH;
    return name_at(w, in);
}

static void arrays_declare(listing *w)
{
    for (size_t i = 0; i < w->order.count; i++) {
        const ir_instruction *in = w->order.items[i];
        if (in->kind != IR_ARRAY)
            continue;
        text_print(w->out, "%s: %s[%s", name_give(w, in, ROLE_INPUT),
                   lz_dtype_name((lz_dtype)in->dtype), in->shape.rank > 0 ? "" : "()");
        for (int axis = 0; axis < in->shape.rank; axis++) {
            text_put(w->out, axis > 0 ? ", " : "");
            if (w->printer.marks_sizes)
                size_mark_write(w->out, (size_mark){in->shape.extents[axis], 0});
            else
                text_print(w->out, "%" PRId64, in->shape.extents[axis]);
        }
        text_put(w->out, "]\n");
    }
}

static void scalars_declare(listing *w)
{
    for (size_t i = 0; i < w->order.count; i++) {
        const ir_instruction *in = w->order.items[i];
        uint32_t before = w->named[ROLE_SCALAR];
        if (in->kind != IR_SCALAR)
            continue;
        text_put(w->out, before == 0 ? "" : before % SCALARS_IN_LINE == 0 ? "\n" : "; ");
        text_print(w->out, "%s: scalar[%s]", name_give(w, in, ROLE_SCALAR),
                   lz_dtype_name((lz_dtype)in->dtype));
    }
    text_put(w->out, w->named[ROLE_SCALAR] > 0 ? "\n" : "");
}

static void codes_declare(listing *w)
{
    for (size_t i = 0; i < w->printer.codes.count; i++) {
        text_print(w->out, "code%zu = ", i);
        code_write(w->out, w->printer.codes.items[i]);
        text_put(w->out, "\n");
    }
}

static void statement_write(listing *w, const ir_instruction *in)
{
    role as = in->is_result ? ROLE_RESULT : ROLE_STEP;
    text_print(w->out, "%s = ", name_give(w, in, as));
    expression_spell(w->out, &w->printer, in, SIZE_MAX);
    text_put(w->out, "\n");
}

/* The width of a form with its holes filled, and the operand that adds most to it. */
static size_t form_measure(const listing *w, form own, const ir_instruction **widest)
{
    size_t width = own.end - own.start, most = 2 * NAME_WIDTH;
    *widest = NULL;
    for (size_t i = own.first_hole; i < own.end_hole; i++) {
        const ir_instruction *operand = w->printer.holes.items[i].value;
        width += note_of(w, operand)->width;
        if (note_of(w, operand)->width > most) {
            most = note_of(w, operand)->width;
            *widest = operand;
        }
    }
    return width;
}

static void value_write(listing *w, const ir_instruction *in)
{
    if (w->printer.marks_sizes) {
        statement_write(w, in);
        return;
    }
    note *known = note_of(w, in);
    form own = form_of(&w->printer, in);
    const ir_instruction *widest = NULL;
    size_t width = form_measure(w, own, &widest);
    for (; width > LINE_WIDTH && widest; width = form_measure(w, own, &widest))
        statement_write(w, widest);
    known->width = width;
    form_drop(&w->printer, own);
    if (known->uses != 1 || in->is_result || known->among[LIST_KEEP] || in->serial ||
        own.is_statement)
        statement_write(w, in);
}

static void list_write(listing *w, const char *keyword, int list, bool even_if_empty)
{
    bool any = false;
    for (size_t i = 0; i < w->order.count; i++) {
        const ir_instruction *in = w->order.items[i];
        if (note_of(w, in)->among[list]) {
            text_print(w->out, "%s%s", any ? ", " : keyword, name_at(w, in));
            any = true;
        }
    }
    if (any || even_if_empty)
        text_print(w->out, "%s]", any ? "" : keyword);
}

static void program_write(listing *w, const ir_function *f)
{
    arrays_declare(w);
    scalars_declare(w);
    codes_declare(w);
    for (size_t i = 0; i < w->order.count && listing_is_fine(w); i++)
        if (!ir_is_parameter(w->order.items[i]))
            value_write(w, w->order.items[i]);
    if (!listing_is_fine(w))
        return;
    for (size_t i = 0; i < f->results.count; i++)
        text_print(w->out, "%s%s", i > 0 ? ", " : "evaluate(", name_at(w, f->results.items[i]));
    list_write(w, ", keep=[", LIST_KEEP, false);
    list_write(w, ", spare=[", LIST_SPARE, false);
    list_write(w, ", serial=[", LIST_SERIAL, w->printer.marks_sizes || has_passing_sum(w, f));
    list_write(w, ", held=[", LIST_HELD, false);
    text_put(w->out, ")\n");
}

static void function_print(text *out, const ir_function *f, bool marks_sizes, holding held)
{
    listing w = {.out = out, .held = held, .notes = calloc(f->instructions.count, sizeof(note))};
    if (!w.notes) {
        out->failed = true;
        return;
    }
    w.printer = (printer){.name_of = name_at, .state = &w, .marks_sizes = marks_sizes};
    for (size_t i = 0; i < f->results.count; i++)
        values_list(&w, f->results.items[i]);
    holders_note(&w, f);
    if (listing_is_fine(&w))
        program_write(&w, f);
    out->failed |= w.printer.words.failed;
    printer_free(&w.printer);
    list_free(&w.order);
    list_free(&w.stack);
    free(w.notes);
}

void ir_print(text *out, const ir_function *f)
{
    function_print(out, f, false, HOLDING_FIXED);
}

void ir_print_template(text *out, const ir_function *f, holding held)
{
    function_print(out, f, true, held);
}
