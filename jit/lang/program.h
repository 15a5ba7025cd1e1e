/* A parsed program: steps for a stack machine. Running one recurses only into loops and calls. */
#ifndef JIT_LANG_PROGRAM_H
#define JIT_LANG_PROGRAM_H

#include "jit/base/list.h"
#include "jit/lang/source.h"
#include "jit/lang/value.h"

#define NO_SYMBOL UINT32_MAX

/* Each says what the step's argument is, and what it does to the top of the stack. */
typedef enum step_kind {
    STEP_CONSTANT,        /* a constant: -> it */
    STEP_LOAD,            /* a symbol: -> its value */
    STEP_COPY,            /* a distance from the top: -> the value there */
    STEP_SWAP,            /* a b -> b a */
    STEP_ATTRIBUTE,       /* a symbol: x -> x.name */
    STEP_UNARY,           /* an op_id: a -> result */
    STEP_BINARY,          /* an op_id: a b -> result */
    STEP_AUGMENT,         /* the same, keeping the type and shape of an array a */
    STEP_TUPLE,           /* a count: items -> tuple */
    STEP_LIST,            /* a count: items -> list */
    STEP_SLICE,           /* start stop step -> slice */
    STEP_INDEX,           /* x index -> x[index] */
    STEP_CALL,            /* a count: function arguments -> result */
    STEP_UPDATE,          /* the same, for a statement such as add.at(y, i, v), giving the new y */
    STEP_UNPACK,          /* a count: sequence -> its items, the first on top */
    STEP_STORE,           /* a symbol: value -> ; it is also the program's last value */
    STEP_STORE_ITEM,      /* a symbol: value index x -> ; stores the updated x likewise */
    STEP_FINISH,          /* value -> ; it is the program's last value */
    STEP_DECLARE,         /* an input: checks it, and sets its named extents */
    STEP_STORE_AUGMENTED, /* as STEP_STORE, after an operator that Python may apply in place */
    STEP_STORE_UPDATED,   /* as STEP_STORE, after a STEP_UPDATE */
    STEP_APPEND,          /* a symbol: value list -> ; stores the longer list */
    STEP_RECALL,          /* a symbol, or NO_SYMBOL: makes its value the program's last */
    STEP_NOT,             /* a -> not a */
    STEP_IS_NONE,         /* a -> a is None */
    STEP_JUMP,            /* a step to go to */
    STEP_JUMP_UNLESS,     /* the same: condition -> */
    STEP_AND,             /* the step after the second operand: a -> ; or goes there, keeping a */
    STEP_OR,
    STEP_FOR,   /* a loop: iterable -> ; its body starts with an item on the stack */
    STEP_WHILE, /* a loop */
    STEP_BREAK,
    STEP_CONTINUE,
    STEP_DEFINE, /* a function: the tuple of its defaults -> the function; skips its body */
    STEP_RETURN  /* value -> */
} step_kind;

typedef struct step {
    step_kind kind;
    uint32_t argument;
    place where;
} step;

/* A name. Its number is also that of its variable in a run. */
typedef struct symbol {
    char *name;
    place assigned;   /* by the latest statement so far; nowhere if by none */
    value builtin;    /* what it means if it is neither assigned nor given */
    bool outside;     /* its first use takes it from outside, so an input of this name counts */
    bool is_input;    /* it is among the program's inputs */
    bool is_extent;   /* a declaration so far has named it */
    bool is_certain;  /* a statement outside every block has assigned it */
    bool is_operand;  /* a function reads it, other than to call it */
    bool has_default; /* of a parameter */
    uint32_t owner;   /* the function that it is local to, plus one; 0 for a global name */
    uint32_t
        unvisited;   /* while parsing: its latest def whose globals are not yet noted, plus one */
    uint32_t shadow; /* while parsing: the local symbol that takes its place, plus one */
    uint32_t first_load, last_load; /* the steps that read it, plus one; only if there is a loop */
} symbol;

/* Numbers of steps. A `while` has its condition from `start` to `body`, and the `else` of either
 * kind runs from `end` to `after`. */
typedef struct program_loop {
    uint32_t start, body, end, after;
    bool is_literal; /* its rounds are written out in the text, so no input changes their number */
} program_loop;

/* A def. Its local names are symbols of their own, the parameters first. */
typedef struct program_function {
    uint32_t name;
    uint32_t body, end; /* steps */
    uint32_t first_local, local_count, parameter_count, positional_count;
    uint32_t outer;   /* the function that it is defined in, plus one; or 0 */
    uint32_t earlier; /* while parsing: what its name's `unvisited` was before it */
} program_function;

typedef struct program_input {
    uint32_t symbol;
    lz_dtype dtype; /* LZ_NO_DTYPE unless it is declared */
    bool plain;     /* declared as int, float or complex: a plain number stays one */
    bool scalar;    /* declared as scalar[float32]: a number that takes that type */
    lz_shape shape; /* as lz_program_input_shape gives it */
    uint32_t extent_symbols[LZ_MAX_RANK];
} program_input;

struct lz_program {
    source source;
    bool borrows_source; /* from the program that has this one among its graphs */
    bool is_collection;  /* it has `graphs`, which are none or several, and no steps */
    LIST(lz_program *) graphs;
    uint32_t line;
    uint32_t run;     /* how many lines `lz.recording` come before it */
    bool is_recorded; /* so no registered function hides a built-in from it */
    bool is_prelude;  /* likewise, and its short loops are unrolled */
    bool states_math;
    lz_math math;
    LIST(step) steps;
    LIST(value) constants;
    LIST(symbol) symbols;
    LIST(program_input) inputs;
    LIST(program_loop) loops;
    LIST(program_function) functions;
    LIST(uint32_t) outputs;
    uint32_t *slots; /* a hash table of symbol numbers, plus one */
    size_t slot_count;
    size_t stack_size;
};

/* NULL on failure, which is left in the report for the caller. */
lz_program *program_parse(reporter *report, const char *name, const char *bytes, size_t length);

/* A global name. NO_SYMBOL if the program never mentions it. */
uint32_t program_find(const lz_program *program, span name);

/* Adds the name if it is new. NO_SYMBOL if memory runs out. */
uint32_t program_intern(lz_program *program, span name);

/* Adds a symbol of the same name, local to a function. NO_SYMBOL if memory runs out. */
uint32_t program_add_local(lz_program *program, uint32_t global, uint32_t function);

/* Whether the step gives a value to the symbol that is its argument. */
bool step_stores(step_kind kind);

#endif
