/* The parser's state, shared by its parts: expressions, statements, blocks and functions. It emits
 * steps as it goes, and builds no tree. A function that returns false has reported why. */
#ifndef JIT_LANG_PARSER_H
#define JIT_LANG_PARSER_H

#include "jit/lang/lexer.h"
#include "jit/lang/program.h"

enum {
    MAX_BLOCK_NESTING = 100 /* as in Python */
};

typedef enum block_kind {
    BLOCK_IF,
    BLOCK_ELSE,
    BLOCK_LOOP,
    BLOCK_LOOP_ELSE,
    BLOCK_FUNCTION
} block_kind;

/* A compound statement that is still open, and its current suite. */
typedef struct block {
    block_kind kind;
    token keyword;
    indentation header, body;
    bool is_inline; /* the suite is the rest of the header's line */
    bool has_body;
    uint32_t number; /* of its loop or function; or of an `if`, the jump over the suite */
    uint32_t
        exits; /* the last jump to the end of an `if`, whose argument is the one before; or 0 */
    size_t first_name; /* of a function: where its own start in the parser's `bound` */
} block;

/* A name that a function binds. */
typedef struct bound_name {
    uint32_t symbol;
    bool has_default;
} bound_name;

typedef struct parser {
    reporter report;
    lexer lexer;
    lz_program *whole;   /* the text, with its graphs so far */
    lz_program *program; /* the last of them, or NULL */
    uint32_t recordings; /* the lines `lz.recording` so far */
    const token *next;   /* in the current statement; it never passes the TOKEN_END */
    size_t stacked;      /* values on the stack after the steps so far */
    int recursion;
    bool has_if; /* the current statement has that word */
    LIST(block) blocks;
    uint32_t function;      /* the innermost one that is open, plus one; or 0 */
    LIST(bound_name) bound; /* by the open functions */
    uint32_t last_stored;   /* the global name that was assigned last */
} parser;

span parser_spelling(const parser *p, const token *t);
bool parser_is_mark(const parser *p, const token *t, char mark);

bool parser_is_word(const parser *p, const token *t, const char *word);

/* These take the next token if it is this mark, or this name or keyword. */
bool parser_accept(parser *p, char mark);
bool parser_accept_word(parser *p, const char *word);

/* Takes the mark, or fails. `wanted` is all that could have come here, in words. */
bool parser_expect(parser *p, char mark, const char *wanted);
bool parser_refuse_next(parser *p, const char *wanted);

#define parser_fail(p, at, ...) report_at(&(p)->report, LZ_ERROR_PROGRAM, (at)->where, __VA_ARGS__)

bool parser_emit(parser *p, step_kind kind, uint32_t argument, const token *at);
bool parser_emit_constant(parser *p, value constant, const token *at);

/* The number that the next step will have. */
static inline uint32_t parser_here(const parser *p)
{
    return (uint32_t)p->program->steps.count;
}

/* Makes a jump that was emitted earlier go to the next step. */
static inline void parser_land(parser *p, uint32_t jump)
{
    p->program->steps.items[jump].argument = parser_here(p);
}

/* Makes the statement end at the token, until the returned kind is put back. */
token_kind parser_retype(parser *p, const token *t, token_kind kind);

bool parser_symbol(parser *p, const token *name, uint32_t *number);

/* True, False and None are constants, and every other name a variable. */
bool parser_constant_named(const parser *p, const token *name, value *constant);

/* Takes a name that can be assigned to. */
bool parse_variable(parser *p, const char *wanted, uint32_t *number);

/* ---- parse_names.c: which names are inputs, outputs and locals ---- */

bool parser_add_input(parser *p, const program_input *input);
bool parser_load(parser *p, const token *name);
bool parser_store(parser *p, step_kind kind, uint32_t number, const token *at);

/* Gives the function, whose steps are complete, symbols of its own for the names that it binds. */
bool parser_localize(parser *p, const block *definition);

/* Fills in the symbols' `first_load` and `last_load`. */
void program_find_loads(lz_program *program);

/* ---- parse_block.c ---- */

/* Closes the blocks that the current statement is outside, by its indentation. */
bool blocks_align(parser *p);

/* At the end of the text. */
bool blocks_finish(parser *p);

/* The header of a compound statement, up to and with its colon. */
bool parser_at_header(const parser *p);
bool parse_header(parser *p);

/* break, continue, return and pass. */
bool parser_at_jump(const parser *p);
bool parse_jump(parser *p);

/* ---- parse_function.c ---- */

/* What follows `def`, and the end of its block. */
bool parse_definition(parser *p, block *opened);
bool definition_finish(parser *p, const block *closed);

/* ---- parse_heading.c ---- */

/* Starts the next graph, at the current statement. */
bool parser_begin_graph(parser *p);

/* lz.recording(...) and lz.graph(...), which shape the text and do not run. */
bool parser_at_heading(const parser *p);
bool parse_heading(parser *p);

/* The parsed text. One with a single graph becomes that graph. */
lz_program *parser_take_program(parser *p);

/* ---- parse_statement.c ---- */

/* Stores the value on top of the stack in the targets up to a '=' or the end. */
bool parse_targets(parser *p, bool always_unpacks);

/* ---- parse_expression.c ---- */

bool parse_expression(parser *p);

/* Expressions with commas between them, which make a tuple, up to a closing mark or the end. */
bool parse_expressions(parser *p);

/* What follows a '[', up to and with its ']'. */
bool parse_subscripts(parser *p);

#endif
