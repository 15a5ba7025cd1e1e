/* The memory and the names of an explanation. */
#include "runtime/explain/explainer.h"

#include "jit/graph/masked.h"

#include <string.h>

/* Followed by the name, which is its key. */
typedef struct taken_name {
    table_link link;
    size_t variants; /* the highest number that has been put after it */
    bool given;      /* to a value, and not only used as the stem of numbered names */
} taken_name;

explainer *explainer_create(void)
{
    explainer *x = calloc(1, sizeof *x);
    explanation *made = calloc(1, sizeof *made);
    if (x && made) {
        x->made = made;
        x->device = "";
        return x;
    }
    free(x);
    free(made);
    return NULL;
}

void *explainer_allocate(explainer *x, size_t count, size_t size)
{
    void *block = count < SIZE_MAX / size ? calloc(count * size + 1, 1) : NULL;
    if (block && list_push(&x->made->blocks, block))
        return block;
    free(block);
    x->failed = true;
    return NULL;
}

const char *explainer_keep(explainer *x, text *taken)
{
    char *copy = explainer_allocate(x, taken->length, 1);
    if (copy)
        memcpy(copy, text_string(taken), taken->length);
    x->failed |= taken->failed;
    text_free(taken);
    return copy ? copy : "";
}

/* ---- Names ---- */

static taken_name *name_enter(explainer *x, const char *name, size_t length)
{
    taken_name *entered = (taken_name *)table_find(&x->names, name, length);
    if (entered)
        return entered;
    entered = explainer_allocate(x, sizeof *entered + length, 1);
    if (entered)
        table_add(&x->names, &entered->link, memcpy(entered + 1, name, length), length);
    return entered;
}

const char *explainer_name(explainer *x, const char *wish, size_t length, bool numbered)
{
    taken_name *stem = name_enter(x, wish, length), *chosen = stem;
    text variant = {0};
    while (chosen && (chosen->given || (numbered && chosen == stem)) && !variant.failed) {
        stem->variants++;
        text_clear(&variant);
        text_append(&variant, wish, length);
        text_print(&variant, numbered ? "%zu" : "_%zu", stem->variants + !numbered);
        chosen = name_enter(x, text_string(&variant), variant.length);
    }
    x->failed |= variant.failed;
    text_free(&variant);
    if (!chosen)
        return "";
    chosen->given = true;
    return (const char *)(chosen + 1);
}

label *label_find(explainer *x, const node *n)
{
    return (label *)table_find(&x->labels, &n, sizeof(node *));
}

label *label_add(explainer *x, node *n, const char *name)
{
    label *added = explainer_allocate(x, 1, sizeof *added);
    if (added)
        *added = (label){.named = n, .name = name};
    if (added && n) {
        n->references++;
        table_add(&x->labels, &added->link, &added->named, sizeof(node *));
    }
    if (added && node_is_masked(n)) {
        added->next_masked = x->masked;
        x->masked = added;
    }
    return added;
}

void label_wish(explainer *x, node *n, const char *wish, size_t length)
{
    if (n && !label_find(x, n))
        label_add(x, n, explainer_name(x, wish, length, false));
}

void labels_pass_on(explainer *x)
{
    for (label **link = &x->masked, *each = NULL; (each = *link);) {
        node *const *parts = each->named->operands;
        if (parts[MASKED_MASK]) {
            link = &each->next_masked;
            continue;
        }
        *link = each->next_masked;
        if (!label_find(x, parts[MASKED_VALUES]))
            label_add(x, parts[MASKED_VALUES], each->name);
    }
}

/* If the context has closed, its nodes have gone with it. */
void labels_release(explainer *x, graph *g)
{
    for (table_link *each = x->labels.oldest; g && each; each = each->newer)
        node_release(g, ((label *)each)->named);
}

/* ---- The end ---- */

void explainer_abandon(explainer *x)
{
    if (!x)
        return;
    lz_explanation_free(x->made ? &x->made->shown : NULL);
    text_free(&x->views);
    free(x);
}

lz_explanation *explainer_finish(explainer *x)
{
    lz_explanation *shown = &x->made->shown;
    if (!x->failed && !x->views.failed) {
        text written = {0};
        shown->kernel_count = x->made->kernels.count;
        shown->kernels = (const lz_explained_kernel *const *)x->made->kernels.items;
        text_write(&written, x);
        shown->text = explainer_keep(x, &written);
        graphviz_write(&written, x);
        shown->graphviz = explainer_keep(x, &written);
    }
    bool whole = !x->failed && !x->views.failed;
    if (whole)
        x->made = NULL;
    explainer_abandon(x);
    return whole ? shown : NULL;
}

void lz_explanation_free(lz_explanation *explained)
{
    explanation *made = (explanation *)explained;
    if (!made)
        return;
    for (size_t i = 0; i < made->blocks.count; i++)
        free(made->blocks.items[i]);
    list_free(&made->blocks);
    list_free(&made->kernels);
    free(made);
}
