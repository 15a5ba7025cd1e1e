#include "jit/ir/expression.h"

#include "jit/ir/printer.h"

/* A form that is partly written. */
typedef struct open_form {
    form whole;
    size_t next_word, next_hole;
    bool in_parentheses;
} open_form;

typedef LIST(open_form) form_stack;

static void form_open(text *out, printer *p, form_stack *stack, const ir_instruction *in,
                      int tightness)
{
    form whole = form_of(p, in);
    open_form opened = {whole, whole.start, whole.first_hole, whole.tightness < tightness};
    text_put(out, opened.in_parentheses ? "(" : "");
    out->failed |= !list_push(stack, opened) || p->words.failed;
}

void expression_spell(text *out, printer *p, const ir_instruction *root, size_t limit)
{
    form_stack stack = {0};
    size_t start = out->length;
    form_open(out, p, &stack, root, TIGHT_LOOSEST);
    while (stack.count > 0 && !out->failed && out->length - start <= limit) {
        open_form *top = &list_last(&stack);
        bool finished = top->next_hole == top->whole.end_hole;
        hole next = finished ? (hole){.place = top->whole.end} : p->holes.items[top->next_hole++];
        text_append(out, text_string(&p->words) + top->next_word, next.place - top->next_word);
        top->next_word = next.place;
        if (finished) {
            text_put(out, top->in_parentheses ? ")" : "");
            form_drop(p, top->whole);
            stack.count--;
            continue;
        }
        const char *name = p->name_of ? p->name_of(p->state, next.value) : NULL;
        if (name)
            text_put(out, name);
        else
            form_open(out, p, &stack, next.value, next.tightness);
    }
    list_free(&stack);
}

void expression_write(text *out, const ir_instruction *root, value_namer *name_of, void *state,
                      size_t limit)
{
    printer p = {.name_of = name_of, .state = state, .is_brief = true};
    const char *name = name_of && ir_is_parameter(root) ? name_of(state, root) : NULL;
    size_t start = out->length;
    if (name)
        text_put(out, name);
    else
        expression_spell(out, &p, root, limit);
    printer_free(&p);
    if (out->length - start > limit) {
        size_t dots = limit < 3 ? limit : 3;
        out->length = start + limit - dots;
        text_append(out, "...", dots);
    }
}
