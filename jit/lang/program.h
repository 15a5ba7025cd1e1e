/* A parsed program: steps for a stack machine, so that running one never recurses. */
#ifndef JIT_LANG_PROGRAM_H
#define JIT_LANG_PROGRAM_H

#include "jit/base/list.h"
#include "jit/lang/source.h"
#include "jit/lang/value.h"

#define NO_SYMBOL UINT32_MAX

/* Each says what the step's argument is, and what it does to the top of the stack. */
typedef enum step_kind {
    STEP_CONSTANT,   /* a constant: -> it */
    STEP_LOAD,       /* a symbol: -> its value */
    STEP_COPY,       /* a distance from the top: -> the value there */
    STEP_SWAP,       /* a b -> b a */
    STEP_ATTRIBUTE,  /* a symbol: x -> x.name */
    STEP_UNARY,      /* an op_id: a -> result */
    STEP_BINARY,     /* an op_id: a b -> result */
    STEP_AUGMENT,    /* the same, keeping the type and shape of an array a */
    STEP_TUPLE,      /* a count: items -> tuple */
    STEP_LIST,       /* a count: items -> list */
    STEP_SLICE,      /* start stop step -> slice */
    STEP_INDEX,      /* x index -> x[index] */
    STEP_CALL,       /* a count: function arguments -> result */
    STEP_UPDATE,     /* the same, for a statement such as add.at(y, i, v), giving the new y */
    STEP_UNPACK,     /* a count: sequence -> its items, the first on top */
    STEP_STORE,      /* a symbol: value -> ; it is also the program's last value */
    STEP_STORE_ITEM, /* a symbol: value index x -> ; stores the updated x likewise */
    STEP_FINISH,     /* value -> ; it is the program's last value */
    STEP_DECLARE     /* an input: checks it, and sets its named extents */
} step_kind;

typedef struct step {
    step_kind kind;
    uint32_t argument;
    place where;
} step;

/* A name. Its number is also that of its variable in a run. */
typedef struct symbol {
    char *name;
    place assigned; /* by the latest statement so far; nowhere if by none */
    value builtin;  /* what it means if it is neither assigned nor given */
    bool outside;   /* its first use takes it from outside, so an input of this name counts */
    bool is_input;  /* it is among the program's inputs */
    bool is_extent; /* a declaration so far has named it */
} symbol;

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
    bool is_recorded; /* so no registered function hides a built-in from it */
    bool states_math;
    lz_math math;
    LIST(step) steps;
    LIST(value) constants;
    LIST(symbol) symbols;
    LIST(program_input) inputs;
    LIST(uint32_t) outputs;
    uint32_t *slots; /* a hash table of symbol numbers, plus one */
    size_t slot_count;
    size_t stack_size;
};

/* NULL on failure, which is left in the report for the caller. */
lz_program *program_parse(reporter *report, const char *name, const char *bytes, size_t length);

/* NO_SYMBOL if the program never mentions the name. */
uint32_t program_find(const lz_program *program, span name);

/* Adds the name if it is new. NO_SYMBOL if memory runs out. */
uint32_t program_intern(lz_program *program, span name);

#endif
