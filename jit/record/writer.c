/* The tape's order depends on the device's fixed kernels, so values are listed by a walk of their
 * own, through phrases. One that is used once is written where it is used, if the line has room. */
#include "jit/record/writer.h"

#include "jit/ops/scatter.h"
#include "jit/record/phrase.h"

#include <stddef.h>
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

/* What is known of the node at one position of the tape. */
typedef struct note {
    uint32_t uses;
    uint32_t number; /* in its name, plus one; 0 while it has none */
    size_t width;    /* of its expression, until it has a name */
    uint8_t role;
    bool opened, listed, requested, kept, spare, serial;
} note;

typedef LIST(const node *) node_list;

typedef struct listing {
    text *out;
    narrator narrator;
    note *notes;
    node_list order, stack, requests;
    uint32_t named[ROLE_COUNT];
    char name[16];
} listing;

static note *note_of(const listing *w, const node *n)
{
    return &w->notes[n->position - 1];
}

static void node_push(listing *w, node_list *list, const node *n)
{
    w->out->failed |= !list_push(list, n);
}

static bool listing_is_fine(const listing *w)
{
    return !w->out->failed && !w->narrator.words.failed;
}

/* ---- Listing ---- */

static void operands_visit(listing *w, const node *n)
{
    phrase own = node_phrase(&w->narrator, n);
    for (size_t i = own.end_gap; i-- > own.first_gap;) {
        const node *operand = w->narrator.gaps.items[i].value;
        note_of(w, operand)->uses++;
        if (!note_of(w, operand)->opened)
            node_push(w, &w->stack, operand);
    }
    phrase_drop(&w->narrator, own);
}

static void values_list(listing *w, const node *root)
{
    node_push(w, &w->stack, root);
    while (w->stack.count > 0 && listing_is_fine(w)) {
        const node *n = list_last(&w->stack);
        note *known = note_of(w, n);
        if (!known->opened && !node_is_input(n)) {
            known->opened = true;
            operands_visit(w, n);
            continue;
        }
        w->stack.count--;
        if (!known->listed)
            node_push(w, &w->order, n);
        known->listed = true;
    }
}

static void requests_list(listing *w, size_t count, node *const *outputs)
{
    for (size_t i = 0; i < count; i++) {
        if (!node_is_pending(outputs[i]))
            continue;
        const node *tally = tally_recognise(outputs[i]), *n = tally ? tally : outputs[i];
        if (!note_of(w, n)->requested)
            node_push(w, &w->requests, n);
        note_of(w, n)->requested = true;
        values_list(w, n);
    }
}

/* Only what can change a plan is noted, so that graphs do not differ for no reason. */
static void holders_note(listing *w, const tape *t)
{
    for (size_t i = 0; i < t->items.count; i++) {
        const node *n = t->items.items[i].source;
        const tape_item *item = &t->items.items[i];
        w->notes[i].kept = (n->pins > 0 || item->kept) && n->operand_count > 0 && !item->requested;
        w->notes[i].serial = item->serial;
        if (w->notes[i].kept || item->serial)
            values_list(w, n);
        if (n->kind == NODE_UPDATE)
            note_of(w, n->operands[0])->spare = true;
    }
    for (size_t i = t->items.count; i-- > 0;) {
        const node *n = t->items.items[i].source;
        if (w->notes[i].spare && n->kind == NODE_RESHAPE)
            note_of(w, n->operands[0])->spare = true;
        w->notes[i].spare &= n->kind == NODE_BUFFER && n->handles == 0;
    }
}

/* ---- Writing ---- */

static const char *name_at(void *state, uint32_t position)
{
    listing *w = state;
    const note *known = &w->notes[position];
    if (known->number == 0)
        return NULL;
    (void)snprintf(w->name, sizeof w->name, "%c%u", "xkty"[known->role], known -> number - 1);
    return w->name;
}

static const char *name_give(listing *w, const node *n, role as)
{
    note *known = note_of(w, n);
    known->role = (uint8_t)as;
    known->number = ++w->named[as];
    known->width = NAME_WIDTH;
    return name_at(w, n->position - 1);
}

static void arrays_declare(listing *w)
{
    for (size_t i = 0; i < w->order.count; i++) {
        const node *n = w->order.items[i];
        if (n->kind == NODE_BUFFER)
            text_print(w->out, "%s: %s%s\n", name_give(w, n, ROLE_INPUT),
                       lz_dtype_name((lz_dtype)n->dtype),
                       n->shape.rank > 0 ? shape_spell(&n->shape).text : "[()]");
    }
}

static void scalars_declare(listing *w)
{
    for (size_t i = 0; i < w->order.count; i++) {
        const node *n = w->order.items[i];
        uint32_t before = w->named[ROLE_SCALAR];
        if (n->kind != NODE_SCALAR)
            continue;
        text_put(w->out, before == 0 ? "" : before % SCALARS_IN_LINE == 0 ? "\n" : "; ");
        text_print(w->out, "%s: scalar[%s]", name_give(w, n, ROLE_SCALAR),
                   lz_dtype_name((lz_dtype)n->dtype));
    }
    text_put(w->out, w->named[ROLE_SCALAR] > 0 ? "\n" : "");
}

static void codes_declare(listing *w)
{
    for (size_t i = 0; i < w->narrator.codes.count; i++) {
        text_print(w->out, "code%zu = ", i);
        code_write(w->out, w->narrator.codes.items[i]);
        text_put(w->out, "\n");
    }
}

static void statement_write(listing *w, const node *n)
{
    role as = note_of(w, n)->requested ? ROLE_RESULT : ROLE_STEP;
    text_print(w->out, "%s = ", name_give(w, n, as));
    expression_spell(w->out, &w->narrator, n, SIZE_MAX);
    text_put(w->out, "\n");
}

/* The width of a phrase with its gaps filled, and the operand that adds most to it. */
static size_t phrase_measure(const listing *w, phrase own, const node **widest)
{
    size_t width = own.end - own.start, most = 2 * NAME_WIDTH;
    *widest = NULL;
    for (size_t i = own.first_gap; i < own.end_gap; i++) {
        const node *operand = w->narrator.gaps.items[i].value;
        width += note_of(w, operand)->width;
        if (note_of(w, operand)->width > most) {
            most = note_of(w, operand)->width;
            *widest = operand;
        }
    }
    return width;
}

static void value_write(listing *w, const node *n)
{
    note *known = note_of(w, n);
    phrase own = node_phrase(&w->narrator, n);
    const node *widest = NULL;
    size_t width = phrase_measure(w, own, &widest);
    for (; width > LINE_WIDTH && widest; width = phrase_measure(w, own, &widest))
        statement_write(w, widest);
    known->width = width;
    phrase_drop(&w->narrator, own);
    if (known->uses != 1 || known->requested || known->kept || known->serial || own.is_statement)
        statement_write(w, n);
}

/* Lists the values whose notes have the flag at that offset. */
static void holders_write(listing *w, const char *keyword, size_t flag)
{
    bool any = false;
    for (size_t i = 0; i < w->order.count; i++) {
        const node *n = w->order.items[i];
        if (((const bool *)note_of(w, n))[flag]) {
            text_print(w->out, "%s%s", any ? ", " : keyword, name_at(w, n->position - 1));
            any = true;
        }
    }
    text_put(w->out, any ? "]" : "");
}

static void program_write(listing *w)
{
    arrays_declare(w);
    scalars_declare(w);
    codes_declare(w);
    for (size_t i = 0; i < w->order.count && listing_is_fine(w); i++)
        if (!node_is_input(w->order.items[i]))
            value_write(w, w->order.items[i]);
    if (!listing_is_fine(w))
        return;
    for (size_t i = 0; i < w->requests.count; i++)
        text_print(w->out, "%s%s", i > 0 ? ", " : "evaluate(",
                   name_at(w, w->requests.items[i]->position - 1));
    holders_write(w, ", keep=[", offsetof(note, kept));
    holders_write(w, ", spare=[", offsetof(note, spare));
    holders_write(w, ", serial=[", offsetof(note, serial));
    text_put(w->out, ")\n");
}

void graph_write(text *out, const tape *t, size_t count, node *const *outputs)
{
    listing w = {.out = out, .notes = calloc(t->items.count, sizeof(note))};
    if (!w.notes) {
        out->failed = true;
        return;
    }
    w.narrator = (narrator){.name_of = name_at, .state = &w};
    tape_mark(t, true);
    requests_list(&w, count, outputs);
    holders_note(&w, t);
    if (listing_is_fine(&w))
        program_write(&w);
    tape_mark(t, false);
    out->failed |= w.narrator.words.failed;
    narrator_free(&w.narrator);
    list_free(&w.order);
    list_free(&w.stack);
    list_free(&w.requests);
    free(w.notes);
}
