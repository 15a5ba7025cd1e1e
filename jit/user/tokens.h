/* The tokens of OpenCL C as the preprocessor sees them, for the little that is read without
 * libclang: a kernel's parameter list, directives, and the names to change in a definition. */
#ifndef JIT_USER_TOKENS_H
#define JIT_USER_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum c_token_kind {
    C_END,
    C_WORD, /* an identifier or a keyword */
    C_LITERAL,
    C_MARK /* one character, or -> or ## */
} c_token_kind;

typedef struct c_token {
    c_token_kind kind;
    const char *start;
    size_t length;
    int directive_place; /* 1 for the # of a directive, 2 for its name and so on; otherwise 0 */
} c_token;

/* Of terminated text. */
c_token c_token_first(const char *source);
c_token c_token_after(c_token previous);

bool c_token_is(c_token t, const char *spelling);

/* Whether it is one of the words, which have single spaces between them. */
bool c_token_among(c_token t, const char *words);

#endif
