/* The parser's state, shared by its two halves: expressions and statements. It emits steps as it
 * goes, and builds no tree. A function that returns false has reported why. */
#ifndef JIT_LANG_PARSER_H
#define JIT_LANG_PARSER_H

#include "jit/lang/lexer.h"
#include "jit/lang/program.h"

typedef struct parser {
    reporter report;
    lexer lexer;
    lz_program *whole;   /* the text, with its graphs so far */
    lz_program *program; /* the last of them, or NULL */
    bool is_recording;
    const token *next; /* in the current statement; it never passes the TOKEN_END */
    size_t stacked;    /* values on the stack after the steps so far */
    int recursion;
} parser;

span parser_spelling(const parser *p, const token *t);
bool parser_is_mark(const parser *p, const token *t, char mark);

/* Takes the next token if it is this mark. */
bool parser_accept(parser *p, char mark);

/* Takes the mark, or fails. `wanted` is all that could have come here, in words. */
bool parser_expect(parser *p, char mark, const char *wanted);
bool parser_refuse_next(parser *p, const char *wanted);

#define parser_fail(p, at, ...) report_at(&(p)->report, LZ_ERROR_PROGRAM, (at)->where, __VA_ARGS__)

bool parser_emit(parser *p, step_kind kind, uint32_t argument, const token *at);
bool parser_symbol(parser *p, const token *name, uint32_t *number);

/* True, False and None are constants, and every other name a variable. */
bool parser_constant_named(const parser *p, const token *name, value *constant);

bool parser_add_input(parser *p, const program_input *input);
bool parser_load(parser *p, const token *name);

/* Starts the next graph, at the current statement. */
bool parser_begin_graph(parser *p);

/* lz.recording(...) and lz.graph(...), which shape the text and do not run. */
bool parser_at_heading(const parser *p);
bool parse_heading(parser *p);

/* The parsed text. One with a single graph becomes that graph. */
lz_program *parser_take_program(parser *p);

/* Expressions with commas between them, which make a tuple, up to a closing mark or the end. */
bool parse_expressions(parser *p);

/* What follows a '[', up to and with its ']'. */
bool parse_subscripts(parser *p);

#endif
