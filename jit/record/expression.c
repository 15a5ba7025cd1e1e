#include "jit/record/expression.h"

#include "jit/record/phrase.h"

/* A phrase that is partly written. */
typedef struct open_phrase {
    phrase whole;
    size_t next_word, next_gap;
    bool in_parentheses;
} open_phrase;

typedef LIST(open_phrase) phrase_stack;

void tape_mark(const tape *t, bool marked)
{
    for (size_t i = 0; i < t->items.count; i++)
        t->items.items[i].source->position = marked ? (uint32_t)i + 1 : 0;
}

static void phrase_open(text *out, narrator *s, phrase_stack *stack, const node *n, int tightness)
{
    if (node_is_input(n)) {
        text_print(out, "%c%u", n->kind == NODE_BUFFER ? 'x' : 'k', n->position - 1);
        return;
    }
    phrase whole = node_phrase(s, n);
    open_phrase opened = {whole, whole.start, whole.first_gap, whole.tightness < tightness};
    text_put(out, opened.in_parentheses ? "(" : "");
    out->failed |= !list_push(stack, opened) || s->words.failed;
}

void expression_spell(text *out, narrator *s, const node *root, size_t limit)
{
    phrase_stack stack = {0};
    size_t start = out->length;
    phrase_open(out, s, &stack, root, TIGHT_LOOSEST);
    while (stack.count > 0 && !out->failed && out->length - start <= limit) {
        open_phrase *top = &list_last(&stack);
        bool finished = top->next_gap == top->whole.end_gap;
        gap next = finished ? (gap){.place = top->whole.end} : s->gaps.items[top->next_gap++];
        text_append(out, text_string(&s->words) + top->next_word, next.place - top->next_word);
        top->next_word = next.place;
        if (finished) {
            text_put(out, top->in_parentheses ? ")" : "");
            phrase_drop(s, top->whole);
            stack.count--;
            continue;
        }
        const char *name = s->name_of ? s->name_of(s->state, next.value->position - 1) : NULL;
        if (name)
            text_put(out, name);
        else
            phrase_open(out, s, &stack, next.value, next.tightness);
    }
    list_free(&stack);
}

void expression_write(text *out, const tape *t, uint32_t position, value_namer *name_of,
                      void *state, size_t limit)
{
    narrator s = {.name_of = name_of, .state = state, .is_brief = true};
    const node *root = t->items.items[position].source;
    const char *name = name_of && node_is_input(root) ? name_of(state, position) : NULL;
    size_t start = out->length;
    bool marks = root->position == 0;
    if (marks)
        tape_mark(t, true);
    if (name)
        text_put(out, name);
    else
        expression_spell(out, &s, root, limit);
    if (marks)
        tape_mark(t, false);
    narrator_free(&s);
    if (out->length - start > limit) {
        size_t dots = limit < 3 ? limit : 3;
        out->length = start + limit - dots;
        text_append(out, "...", dots);
    }
}
