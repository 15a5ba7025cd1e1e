/* Python's tokens, a statement at a time. */
#ifndef JIT_LANG_LEXER_H
#define JIT_LANG_LEXER_H

#include "jit/base/list.h"
#include "jit/lang/operators.h"
#include "jit/lang/source.h"
#include "jit/lang/value.h"

enum {
    MAX_NESTING = 200 /* of brackets, as in Python */
};

typedef enum token_kind {
    TOKEN_END, /* of the statement */
    TOKEN_NAME,
    TOKEN_KEYWORD, /* one of Python's reserved words that the language has */
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_OPERATOR,
    TOKEN_AUGMENTED, /* += and its kin */
    TOKEN_ELLIPSIS,
    TOKEN_MARK /* one of ( ) [ ] , : . = */
} token_kind;

typedef struct token {
    const operator_row *row; /* TOKEN_OPERATOR, TOKEN_AUGMENTED */
    token_kind kind;
    place where;
    uint32_t length;
    uint32_t nesting; /* the brackets around it; a bracket is outside itself */
} token;

/* As in Python, two lines must compare alike whether or not a tab reaches a multiple of 8. */
typedef struct indentation {
    uint32_t columns, characters;
} indentation;

typedef struct lexer {
    reporter *report;
    const char *bytes;
    place next;
    LIST(token) tokens;     /* of the current statement, with a TOKEN_END last */
    bool follows_semicolon; /* the current statement does not start its line */
    indentation indent;     /* of that line */
    uint32_t nesting;
    place opened[MAX_NESTING];
} lexer;

/* Reads the next statement, which may be empty. Its brackets are balanced. */
bool lexer_read_statement(lexer *self);

bool lexer_is_done(const lexer *self);

/* Of a hexadecimal digit; 16 for any other character. */
unsigned digit_value(char digit);

/* The value of a TOKEN_NUMBER. */
bool lexer_number(const lexer *self, const token *literal, lz_operand *number);

/* The same for characters outside a program. False if they are no number, or memory runs out. */
bool literal_read(span characters, lz_operand *number);

/* Whether word processors put the character in place of another. If so, it appends the advice. */
bool lookalike_describe(int32_t point, text *out);

#endif
