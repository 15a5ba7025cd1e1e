/* The tokens of OpenCL C as the preprocessor sees them, for the little that is read without
 * libclang: a kernel's parameter list, directives, and the names to change in a definition. */
#ifndef JIT_BASE_C_TOKENS_H
#define JIT_BASE_C_TOKENS_H

#include "jit/base/hash_set.h"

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

/* A definition's words, of which there may be too many to search one by one. */
typedef enum word_role {
    WORD_NAME, /* declared outside functions */
    WORD_MACRO,
    WORD_FIELD,
    WORD_PROTOTYPE
} word_role;

bool words_have(const hash_set *words, word_role role, c_token t);

/* False when memory runs out. */
bool words_add(hash_set *words, word_role role, c_token t);

#endif
