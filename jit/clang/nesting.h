/* Refuses text that would take clang too deep. It recurses over expressions and statements on a
 * stack of 8 MiB, and limits only brackets itself: about 1,200 casts in a row end the process.
 *
 * Macros are not expanded, so this guards against generated text, and not against malice. */
#ifndef JIT_CLANG_NESTING_H
#define JIT_CLANG_NESTING_H

#include "jit/base/c_tokens.h"

enum {
    CLANG_BRACKET_DEPTH = 256
};

/* Zero is the start of a text. */
typedef struct nesting {
    c_token_kind kind_before;
    bool after_group, after_type;
    int length;                       /* of the statement so far, in tokens */
    int prefixes;                     /* operators and casts that are waiting for their operand */
    int outside[CLANG_BRACKET_DEPTH]; /* those of them before each open bracket */
    int brackets, braces;
    int elses; /* in the function so far */
} nesting;

/* Takes the next token, and gives NULL or the reason to stop there. */
const char *nesting_step(nesting *n, c_token t);

#endif
