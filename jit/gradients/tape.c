#include "jit/gradients/tape.h"

#include "jit/gradients/body.h"
#include "jit/graph/history.h"

/* An entry whose operands are being visited. */
typedef struct visit {
    tape_entry entry;
    size_t next;
} visit;

typedef LIST(visit) visit_stack;

tape_entry *tape_find(const tape *t, const node *value)
{
    size_t place = node_map_find(&t->places, value);
    return place == NODE_MAP_NONE ? NULL : &t->entries.items[place];
}

/* A loop that is still being recorded gives its body the state as it is. */
static void operands_list(tape *t, node *value)
{
    const node *form = node_form(value);
    if (!form || form->kind == IR_CARRIED || (t->depth > 0 && value->loops >> (t->depth - 1) == 0))
        return;
    const given_derivative *given = node_given(form);
    if (given) {
        for (size_t i = 0; i < given->count; i++)
            node_list_add(t->c, &t->operands, given->inputs[i]);
    } else if (form->kind == IR_LOOP) {
        body_list_sources(t->c, form, &t->operands);
    } else if (form->kind == IR_FINAL) {
        node_list_add(t->c, &t->operands, form->operands[0]);
    } else {
        node_list_add_operands(t->c, &t->operands, form);
    }
}

static void visit_begin(tape *t, visit_stack *stack, node *value, const node_map *inputs)
{
    tape_entry entry = {call_share(t->c, value), t->operands.count,
                        .is_input = node_map_find(inputs, value) != NODE_MAP_NONE};
    if (!entry.is_input || !t->is_closed)
        operands_list(t, value);
    entry.count = t->operands.count - entry.first;
    if (!list_push(stack, (visit){.entry = entry}))
        call_fail_with(t->c, error_out_of_memory());
}

static void visit_finish(tape *t, tape_entry entry)
{
    const node *n = entry.value;
    for (size_t i = 0; node_conducts(n) && i < entry.count; i++)
        entry.pulls |= tape_operand(t, &entry, i)->active;
    entry.active = entry.pulls || entry.is_input;
    if (list_push(&t->entries, entry))
        node_map_add(t->c, &t->places, n, t->entries.count - 1);
    else
        call_fail_with(t->c, error_out_of_memory());
}

bool tape_record(tape *t, size_t output_count, node *const *outputs, size_t input_count,
                 node *const *inputs)
{
    node_map wanted = {0};
    visit_stack stack = {0};
    for (size_t i = 0; i < input_count && !t->c->failure; i++)
        if (node_map_find(&wanted, inputs[i]) == NODE_MAP_NONE)
            node_map_add(t->c, &wanted, inputs[i], i);
    for (size_t i = 0; i < output_count && !t->c->failure; i++) {
        if (!tape_find(t, outputs[i]))
            visit_begin(t, &stack, outputs[i], &wanted);
        while (stack.count > 0 && !t->c->failure) {
            visit *top = &list_last(&stack);
            if (top->next == top->entry.count) {
                visit_finish(t, stack.items[--stack.count].entry);
                continue;
            }
            node *operand = t->operands.items[top->entry.first + top->next++];
            if (!tape_find(t, operand))
                visit_begin(t, &stack, operand, &wanted);
        }
    }
    list_free(&stack);
    node_map_free(&wanted);
    return !t->c->failure;
}

tape_sum tape_cotangent(const tape *t, const node *value)
{
    const tape_entry *entry = t->c->failure ? NULL : tape_find(t, value);
    return entry ? entry->sum : (tape_sum){0};
}

void tape_free(tape *t)
{
    list_free(&t->entries);
    list_free(&t->operands);
    node_map_free(&t->places);
    node_map_free(&t->finals);
}
