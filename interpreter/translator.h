/* The translator: one pass over preprocessed tokens, which emits operations as it parses. All that
 * it allocates is in one arena, so it gives up by a long jump. */
#ifndef INTERPRETER_TRANSLATOR_H
#define INTERPRETER_TRANSLATOR_H

#include "interpreter/bytecode.h"
#include "jit/base/arena.h"
#include "jit/base/c_tokens.h"

#include <setjmp.h>
#include <string.h>

enum {
    MOST_LANES = 16,
    SYMBOL_BUCKETS = 1024
};

/* A token is a pointer to the one symbol with its spelling. */
typedef struct symbol {
    struct symbol *chain;
    c_token_kind kind;
    bool is_specifier, is_qualifier; /* of types, as a keyword */
    const struct binary_operator *binary;
    struct macro *macro;
    struct meaning *meaning, *tag;
    const struct c_function *addressed_in; /* that may take the address of such a variable */
    size_t length;
    char text[];
} symbol;

typedef LIST(symbol *) symbol_list;

/* ---- Types ---- */

typedef enum c_type_kind {
    TYPE_VOID,
    TYPE_NUMBER, /* a scalar or a vector */
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD /* a struct or a union */
} c_type_kind;

typedef struct c_field {
    const symbol *name;
    const struct c_type *type;
    uint32_t offset;
} c_field;

/* In registers, a value of any type is `lanes` of `lane`: a record is its bytes in even pieces. */
typedef struct c_type {
    c_type_kind kind;
    lane_type lane;
    bool is_bool, is_union;
    bool is_polled; /* a pointer to volatile global memory */
    uint32_t lanes, bytes, alignment, length;
    const struct c_type *target; /* of a pointer or an array */
    LIST(c_field) fields;
} c_type;

/* ---- Values ---- */

typedef enum c_storage {
    STORED_NOWHERE, /* a constant */
    STORED_IN_REGISTERS,
    STORED_IN_MEMORY
} c_storage;

typedef struct c_value {
    const c_type *type;
    c_storage storage;
    bool is_place;   /* it can be assigned */
    bool is_uniform; /* a vector whose lanes are all the one */
    bool is_polled;
    bool is_picked; /* its lanes are those of `picks`, and not consecutive */
    uint8_t picks[MOST_LANES];
    vm_word bits;                  /* of a constant */
    uint32_t first;                /* register, or the operand that an address starts from */
    uint32_t index, scale, offset; /* the rest of an address; the index is an operand */
    size_t maker; /* the number of operations just after the one that wrote it alone; or 0 */
} c_value;

/* ---- Names ---- */

typedef struct c_function {
    const c_type *result;
    symbol *const *parameters, *const *body; /* the tokens after ( and at { */
    bool is_open;
    LIST(c_value) arguments; /* the places in which it takes them */
    c_value link, returned;
    int entry;                           /* 0 until it is translated */
    uint32_t registers_end, private_end; /* with those of all that it calls before them */
} c_function;

typedef struct meaning {
    enum {
        MEANS_VALUE,
        MEANS_TYPE,
        MEANS_FUNCTION
    } kind;
    c_value value; /* of a type, only the type */
    c_function *function;
    struct meaning **slot, *hidden, *older;
} meaning;

/* Jumps to a place that is yet to come, each of which names the one before. Zero is none. */
typedef struct jump_list {
    size_t last;
} jump_list;

/* What a block gives back at its end. */
typedef struct scope_mark {
    meaning *newest;
    uint32_t registers, private_bytes;
} scope_mark;

typedef struct switch_case {
    vm_word value;
    int target;
    bool is_default;
} switch_case;

typedef LIST(switch_case) case_list;

typedef struct translator {
    arena memory;
    jmp_buf escape;
    error *failure;
    const device_limits *limits;
    symbol *symbols[SYMBOL_BUCKETS];
    symbol *const *next; /* a list of tokens ends with one of kind C_END */
    int depth;
    const c_type *numbers[LANE_DOUBLE + 1][MOST_LANES + 1], *void_type, *bool_type;

    meaning *newest;
    c_function *function;
    jump_list *breaks, *continues;
    case_list *cases;

    LIST(operation) operations;
    LIST(vm_word) words;
    uint32_t registers, private_bytes;           /* in use */
    uint32_t most_registers, most_private_bytes; /* in this function */
    uint32_t local_bytes;
    bool is_exact, polls;
} translator;

/* ---- symbols.c ---- */

/* Gives up. The text completes "the interpreter cannot run". */
_Noreturn void refuse(translator *t, const char *format, ...) PRINTF_LIKE(2, 3);

void *translator_allocate(translator *t, size_t count, size_t size); /* zeros */

/* For lists in the arena, which are never freed. */
void translator_grow(translator *t, void *items_address, size_t *capacity, size_t item_size);
#define append(t, list, ...)                                                                   \
    ((list)->count == (list)->capacity ? translator_grow(t, &(list)->items, &(list)->capacity, \
                                                         sizeof(__typeof__(*(list)->items)))   \
                                       : (void)0,                                              \
     (void)((list)->items[(list)->count] = (__VA_ARGS__)), (void)(list)->count++)

/* Around whatever recurses, since the stack is the caller's. */
void nesting_enter(translator *t);
void nesting_leave(translator *t);

symbol *symbol_of(translator *t, const char *spelling);

/* The token's symbol, which takes in the marks after it that make one operator. Moves on. */
symbol *symbol_read(translator *t, c_token *token);

/* The tokens of a text without macros, and their end. */
symbol *const *symbols_of(translator *t, const char *source);

static inline bool symbol_is(const symbol *s, const char *spelling)
{
    return s->text[0] == spelling[0] && strcmp(s->text, spelling) == 0;
}

static inline bool symbol_among(const symbol *s, const char *words)
{
    return words_include(words, s->text, s->length);
}

static inline bool next_is(const translator *t, const char *spelling)
{
    return symbol_is(*t->next, spelling);
}

bool next_accept(translator *t, const char *spelling);
void next_expect(translator *t, const char *spelling);
symbol *next_name(translator *t);

/* The token after the bracket that closes this one; or just after this, if it opens none. */
symbol *const *group_skip(translator *t, symbol *const *opening);

meaning *meaning_add(translator *t, meaning **slot, meaning given);
void name_bind(translator *t, symbol *name, c_value value);
scope_mark scope_enter(const translator *t);
void scope_forget(translator *t, scope_mark mark); /* its names only */
void scope_leave(translator *t, scope_mark mark);

/* ---- preprocessor.c ---- */

/* Stands for an attribute that could change the layout of a record. The others are dropped. */
#define LAYOUT_MARK "$layout"

/* The macros of each text hold for those after it. */
symbol *const *sources_preprocess(translator *t, size_t count, const char *const *sources);

/* ---- types.c ---- */

typedef struct specifiers {
    const c_type *type;
    bool is_typedef, is_const, is_volatile, is_global, is_local;
} specifiers;

typedef struct declarator {
    symbol *name; /* or NULL */
    const c_type *type;
    bool is_const, is_local; /* of the thing declared, and not of what it points to */
} declarator;

void types_declare(translator *t);
const c_type *number_type(translator *t, lane_type lane, uint32_t lanes);
const c_type *pointer_type(translator *t, const c_type *target, bool is_polled);
const c_type *array_type(translator *t, const c_type *element, uint64_t length);

/* The signed integers of the same lanes and size. */
const c_type *mask_type(translator *t, const c_type *type);

bool starts_type(const symbol *token);
specifiers specifiers_parse(translator *t);
declarator declarator_parse(translator *t, const specifiers *given);
const c_type *type_name_parse(translator *t);
const c_field *field_find(translator *t, const c_type *record, const symbol *name);

static inline bool type_is_vector(const c_type *type)
{
    return type->kind == TYPE_NUMBER && type->lanes > 1;
}

static inline bool type_is_real(const c_type *type)
{
    return type->kind == TYPE_NUMBER && type->lane >= LANE_FLOAT;
}

/* ---- emission.c ---- */

c_value constant_of(const c_type *type, vm_word bits);
c_value integer_of(translator *t, int number);

/* New places. */
c_value registers_take(translator *t, const c_type *type);
c_value private_take(translator *t, const c_type *type);
c_value local_take(translator *t, const c_type *type);

c_value register_place(const c_type *type, uint32_t first);
c_value memory_place(const c_type *type, uint32_t base_register, uint32_t offset);

/* Of a value that has been read. */
uint32_t operand_of(translator *t, c_value v);

void operation_emit(translator *t, operation op);

/* Emits it with new registers as `to`. */
c_value operation_result(translator *t, const c_type *type, operation op);

/* An operation in each lane, or its result if that is known. */
c_value lanes_compute(translator *t, const c_type *result, operation op, size_t count,
                      const c_value *operands);

/* An operation of the kind that has an address, with that of a value in memory. */
operation access_of(opcode code, c_value place);

/* The value as a constant or in consecutive registers; an array as a pointer. */
c_value value_read(translator *t, c_value v);

/* The value has the place's type, and has been read. */
void place_write(translator *t, c_value place, c_value v);

c_value value_duplicate(translator *t, c_value v);
c_value value_in_memory(translator *t, c_value v);
c_value address_take(translator *t, c_value place);
c_value pointer_follow(translator *t, c_value pointer, c_value index);
c_value lanes_pick(translator *t, c_value v, uint32_t count, const uint8_t *picks);
c_value lanes_range(translator *t, c_value v, uint32_t first, uint32_t count);

/* Emits DO_JUMP, or a conditional jump on a scalar. */
void jump_add(translator *t, jump_list *jumps, opcode code, c_value condition);
void jumps_land(translator *t, jump_list *jumps);
void jump_back(translator *t, int target);

static inline int code_position(const translator *t)
{
    return (int)t->operations.count;
}

/* ---- operators.c ---- */

typedef struct binary_operator {
    const char *spelling;
    int precedence; /* 0 for an assignment */
    opcode code;
    bool swaps, is_logical;
} binary_operator;

void operators_declare(translator *t);

c_value value_convert(translator *t, c_value v, const c_type *type);
c_value value_reinterpret(translator *t, c_value v, const c_type *type);

/* What the usual arithmetic conversions give. */
const c_type *common_type(translator *t, const c_type *a, const c_type *b);
c_value value_promote(translator *t, c_value v);
c_value binary_apply(translator *t, opcode code, c_value a, c_value b);
c_value value_negate(translator *t, c_value v);
c_value lanes_select(translator *t, c_value mask, c_value chosen, c_value otherwise);

/* ---- expressions.c ---- */

c_value expression_translate(translator *t);
c_value assignment_translate(translator *t);
vm_word constant_translate(translator *t);

/* The type of an expression, which is not computed. */
const c_type *expression_type(translator *t);

/* ---- literals.c ---- */

c_value literal_value(translator *t, const symbol *token);

/* Of a number that the lane holds exactly. */
vm_word real_bits(lane_type lane, double number);

/* ---- built_ins.c ---- */

c_value built_in_call(translator *t, const symbol *name, size_t count, c_value *arguments);

/* Translates OpenCL C of the translator's own, in which $0, $1 and so on are these values. */
c_value spelling_translate(translator *t, const char *spelling, size_t count,
                           const c_value *values);

/* ---- ptx.c ---- */

void asm_translate(translator *t);

/* ---- declarations.c ---- */

void declaration_translate(translator *t);

/* Gives a variable, or a compound literal, the value that the next tokens have. */
void initialiser_translate(translator *t, c_value place);

bool variable_needs_memory(const translator *t, const declarator *declared);

/* ---- statements.c ---- */

void statement_translate(translator *t);

/* ---- functions.c ---- */

/* Skips a function's parameters, and its body if it has one, to translate them if it is called. */
void function_note(translator *t, const declarator *declared);
void function_translate(translator *t, c_function *f);
c_value function_call(translator *t, const c_function *f, size_t count, const c_value *arguments);

#endif
