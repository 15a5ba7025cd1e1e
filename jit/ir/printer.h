/* Prints instructions in the language. Recordings, explanations and profiles all use this one form.
 *
 * An instruction's form is some words, with holes for other instructions. Reading a form back gives
 * the very instruction, so NumPy's spelling is used only where it does, and a primitive of `lz`
 * elsewhere. One form may stand for several instructions, as argmax does. */
#ifndef JIT_IR_PRINTER_H
#define JIT_IR_PRINTER_H

#include "jit/base/text.h"
#include "jit/ir/expression.h"
#include "jit/ir/listing.h"
#include "jit/ir/operators.h"

/* How well a form holds together: twice an operator's precedence, or one of these. */
enum {
    TIGHT_LOOSEST = 0,
    TIGHT_SIGN = 2 * PRECEDENCE_POWER - 1,
    TIGHT_ATOM = 2 * PRECEDENCE_POWER + 1
};

typedef struct hole {
    const ir_instruction *value;
    size_t place;  /* among the words */
    int tightness; /* a looser form needs parentheses here */
} hole;

/* Ranges of a printer's words and holes. */
typedef struct form {
    size_t start, end, first_hole, end_hole;
    int tightness;
    bool is_statement; /* it goes on, after a line's end, to assign to a part of itself */
} form;

/* Forms are stacked here. */
typedef struct printer {
    text words;
    LIST(hole) holes;
    ir_list codes; /* an instruction for each text of the user's; code0 is the first */
    value_namer *name_of;
    void *state;
    /* For people: a form never hides a named value, and need not be valid in the language. */
    bool is_brief;
    bool marks_sizes; /* for a template: see listing.h */
    form current;
} printer;

/* A failed allocation is remembered in the words. */
form form_of(printer *p, const ir_instruction *in);

/* Drops this form and all later ones. */
void form_drop(printer *p, form dropped);

void printer_free(printer *p);

/* Appends a form with its holes filled, and stops soon after `limit` characters. */
void expression_spell(text *out, printer *p, const ir_instruction *root, size_t limit);

/* The value of the variable that holds the text of one of `codes`. */
void code_write(text *out, const ir_instruction *in);

/* ---- For the kinds ---- */

#define print(p, ...) text_print(&(p)->words, __VA_ARGS__)

/* The words, then a hole. */
void print_value(printer *p, const char *before, const ir_instruction *value);
void print_tight(printer *p, const ir_instruction *value, int tightness);

/* "name(a, b", left open; and the same of an instruction's operands, closed. */
void print_call(printer *p, const char *name, int count, const ir_instruction *const *operands);
void print_operands(printer *p, const char *name, const ir_instruction *in);

/* The whole form of a kind that is read as a PRIMITIVE: lz.name(a, b, op=1, axis=(0,), ...). */
void print_primitive(printer *p, const ir_instruction *in);

/* The words, then a tuple: of integers, or of the axes that have a bit. */
void print_integers(printer *p, const char *before, int count, const int64_t *integers);
void print_axes(printer *p, const char *before, unsigned axes);

/* The words, then an integer or a tuple that other extents of the inputs could change. */
void print_size(printer *p, const char *before, size_mark mark);
void print_sizes(printer *p, const char *before, int count, const int64_t *sizes);

/* The operand if it is of that kind and may become part of its consumer's form; else NULL. */
const ir_instruction *inner_of(const printer *p, const ir_instruction *in, int operand,
                               ir_kind kind);

/* Prints a reduction with the cast or the reshape that NumPy's functions put around it, if the
 * instruction is one of those. */
bool print_reduction(printer *p, const ir_instruction *in);

/* Likewise a tiled product with the reshape that makes it a matrix. */
bool print_product(printer *p, const ir_instruction *reshape);

/* Whether the instruction is this very view of its operand. */
bool view_matches(const view *v, const ir_instruction *in);

#endif
