/* One node in the language: some words, with gaps for other nodes. Reading a phrase back gives the
 * very node, so NumPy's spelling is used only where it does, and a primitive of `lz` elsewhere. One
 * phrase may stand for several nodes, as argmax does; equal nodes are shared again when read. */
#ifndef JIT_RECORD_PHRASE_H
#define JIT_RECORD_PHRASE_H

#include "jit/base/list.h"
#include "jit/graph/node.h"
#include "jit/lang/operators.h"
#include "jit/record/expression.h"

/* How well a phrase holds together: twice an operator's precedence, or one of these. */
enum {
    TIGHT_LOOSEST = 0,
    TIGHT_SIGN = 2 * PRECEDENCE_POWER - 1,
    TIGHT_ATOM = 2 * PRECEDENCE_POWER + 1
};

typedef struct gap {
    const node *value;
    size_t place;  /* among the words */
    int tightness; /* a looser phrase needs parentheses here */
} gap;

/* Ranges of a narrator's words and gaps. */
typedef struct phrase {
    size_t start, end, first_gap, end_gap;
    int tightness;
    bool is_statement; /* it goes on, after a line's end, to assign to a part of itself */
} phrase;

/* Phrases are stacked here. The tape's nodes must be marked with their positions. */
typedef struct narrator {
    text words;
    LIST(gap) gaps;
    LIST(const node *) codes; /* a node for each text of the user's; code0 is the first */
    value_namer *name_of;
    void *state;
    /* For people, about this device's kernels: a phrase never hides a named value, and need not be
     * valid in the language. */
    bool is_brief;
    phrase current;
} narrator;

/* Buffers and scalars are inputs, which have names and no phrase. */
static inline bool node_is_input(const node *n)
{
    return n->kind == NODE_BUFFER || n->kind == NODE_SCALAR;
}

/* A failed allocation is remembered in the words. */
phrase node_phrase(narrator *s, const node *n);

/* Drops this phrase and all later ones. */
void phrase_drop(narrator *s, phrase dropped);

void narrator_free(narrator *s);

/* Appends a node's phrase with its gaps filled, and stops soon after `limit` characters. */
void expression_spell(text *out, narrator *s, const node *root, size_t limit);

/* ---- For those who make phrases ---- */

#define say(s, ...) text_print(&(s)->words, __VA_ARGS__)

/* The words, then a gap. */
void say_value(narrator *s, const char *before, const node *value);
void say_tight(narrator *s, const node *value, int tightness);

/* "name(a, b", left open. */
void say_call(narrator *s, const char *name, int count, const node *const *operands);

/* The words, then a tuple. */
void say_integers(narrator *s, const char *before, int count, const int64_t *integers);

/* The operand if it is of that kind and may become part of its consumer's phrase; else NULL. */
const node *inner_of(const narrator *s, const node *n, int operand, node_kind kind);

/* phrase_view.c */
void say_view(narrator *s, const node *n);
void say_reshape(narrator *s, const node *n);
void say_update(narrator *s, const node *n);

/* phrase_loop.c. The second says a reduction with the casts and reshapes that NumPy's functions
 * put around it, or returns false. */
void say_scan(narrator *s, const node *n);
bool say_reduction(narrator *s, const node *n);

/* phrase_fixed.c. False unless the node is the result of an operation made of fixed kernels. */
bool say_fixed(narrator *s, const node *n);

/* phrase_user.c */
void say_user_call(narrator *s, const node *n);
void say_launch(narrator *s, const node *n);

/* The value of the variable that holds the text of one of `codes`. */
void code_write(text *out, const node *n);

#endif
