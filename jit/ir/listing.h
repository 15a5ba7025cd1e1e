/* A whole function as a program in the language. See docs/recording.md. */
#ifndef JIT_IR_LISTING_H
#define JIT_IR_LISTING_H

#include "jit/base/text.h"
#include "jit/ir/function.h"

/* Appends the declarations, the statements and the line `evaluate(...)` that give this function. */
void ir_print(text *out, const ir_function *f);

/* ---- Templates, from which warming makes the same program at other sizes ---- */

/* An extent, a position, or another integer that the inputs' extents could change. */
typedef struct size_mark {
    int64_t size;
    int64_t whole; /* the extent of an axis whose far end it reaches towards, or 0 */
} size_mark;

/* A function shows which sums were kept or made serial, but not why. At other sizes that depends on
 * whether a handle reaches them, of which these are the likely answers. */
typedef enum holding {
    HOLDING_FIXED,    /* the program itself keeps them */
    HOLDING_SUMS,     /* handles reach them */
    HOLDING_PRODUCTS, /* and also the products that needed no order at these sizes */
    HOLDING_COUNT
} holding;

static inline void size_mark_write(text *out, size_mark mark)
{
    text_append(out, "", 1);
    text_append(out, (const char *)&mark, sizeof mark);
}

/* As ir_print, with a statement for each value, and a zero byte and a mark for each size. Only the
 * last line depends on the holding. */
void ir_print_template(text *out, const ir_function *f, holding held);

#endif
