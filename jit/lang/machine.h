/* One run of a program, which builds its graph through the public API.
 *
 * The first failure sticks. After it, functions return harmless placeholders and the run stops at
 * the end of the step, so a step's code reads straight through without checks. */
#ifndef JIT_LANG_MACHINE_H
#define JIT_LANG_MACHINE_H

#include "jit/base/arena.h"
#include "jit/lang/program.h"

/* Told of each assignment, with the context unlocked. */
typedef struct watcher {
    void (*assigned)(struct watcher *self, const char *name, const value *assigned);
} watcher;

enum {
    MAX_RUN_DEPTH = 200 /* of calls and loops inside one another, since each takes C stack */
};

/* How a run of steps ends. */
typedef enum flow {
    FLOW_ON,
    FLOW_BREAK,
    FLOW_CONTINUE,
    FLOW_RETURN /* the value is in the variable machine_result(m); also after a failure */
} flow;

/* The program itself, or a call of one of its functions. */
typedef struct activation {
    struct activation *caller;
    uint32_t function;    /* plus one; 0 for the program */
    uint64_t serial;      /* objects with lower numbers are older than the call */
    bool has_shared;      /* it has updated one of those */
    value *stack;         /* its first place stays empty, so that an empty stack has a top too */
    const value *waiting; /* while it calls: the top, below the function */
    value *hidden;        /* what the local variables were before */
    size_t hidden_count;
} activation;

/* A loop that is under way. */
typedef struct running_loop {
    struct running_loop *outer;
    const program_loop *steps;
    const value *iterable; /* NULL for a while */
    value count;           /* of a for */
    int64_t round;         /* the current one, from 0 */
    uint64_t objects;      /* numbered before it began, of which alone the iterable can hold any */
    uint64_t unheld;       /* the latest of those that it was found not to hold */
    bool is_testing;       /* its condition is running */
} running_loop;

typedef struct machine {
    reporter report;
    const lz_program *program;
    lz_context *context;
    const lz_binding *inputs;
    size_t input_count;
    watcher *watching;         /* or NULL */
    const char *const *wanted; /* the names that the caller will ask for, or NULL */
    size_t wanted_count;
    value *variables; /* by symbol, and then a function's result */
    value last;       /* of the latest statement */
    place last_place;
    uint32_t recalled;              /* the variable that stands for `last` after a loop, plus one */
    place where;                    /* of the current step */
    const struct builtin *function; /* being called, or NULL */
    const struct parameters *parameters; /* of that function */
    char *site, *site_place;             /* the heading of messages, and its part that changes */
    bool is_quoted;                      /* a profile wants the text of each site's line */
    bool takes_derivatives;
    uint64_t derivatives;               /* taken so far */
    arena memory;                       /* it starts with `nearby` */
    LIST(struct registered_row *) rows; /* copies of the context's, which it owns */
    uint64_t objects;                   /* numbered so far */
    activation *frame;
    running_loop *loop;
    int depth;
    struct control *control;            /* NULL unless the program has loops or functions */
    size_t listed_items, stacked_items; /* of the lists that have become arrays */
    max_align_t nearby[96];
} machine;

/* ---- machine.c ---- */

/* Every variable starts unset. machine_finish is due even if this fails. */
bool machine_start(machine *m, lz_site site, lz_context *context, const lz_program *program);

/* Frees the run's memory, and leaves its report. */
void machine_finish(machine *m);
void machine_drop_rows(machine *m);

static inline bool machine_is_fine(const machine *m)
{
    return !m->report.failure;
}

static inline uint32_t machine_result(const machine *m)
{
    return (uint32_t)m->program->symbols.count;
}

/* Forgets the failure. */
void machine_recover(machine *m);

/* Memory that lasts for the run, or for the round of a loop on the host; NULL after a failure. */
void *machine_allocate(machine *m, size_t count, size_t size);

/* A terminated copy in such memory; "" after a failure. */
const char *machine_string(machine *m, span characters);

/* A tuple or a list with a copy of the items. */
value machine_sequence(machine *m, value_kind kind, size_t count, const value *items);

/* The C caller and the current step's place, to pass to an operation. */
lz_site machine_site(machine *m);

/* Fails at the current step, naming the function being called, if there is one. */
value machine_fail(machine *m, lz_status status, const char *format, ...) PRINTF_LIKE(3, 4);

/* These take what an operation returned, and make its error the run's. */
bool machine_check(machine *m, lz_status status);
value machine_array(machine *m, lz_array array);
value machine_new_array(machine *m, lz_array array); /* one that NumPy would allocate */

/* lz_extents, which can fail on a sound array if that has to count what a mask selects. */
lz_shape machine_shape(machine *m, lz_array array);

/* ---- steps.c ---- */

bool machine_run(machine *m);

/* Runs the steps from `first` up to `end`, on a stack with that top. */
flow steps_run(machine *m, uint32_t first, uint32_t end, value *top);

/* ---- truth.c ---- */

/* Python's bool(). It waits for an array. */
bool machine_truth(machine *m, const value *v);
value machine_not(machine *m, const value *v);

/* `a and b` or `a or b`, where the steps after this one, up to its argument, give b. Returns
 * whether the top of the stack is now the result; if not, b is. */
bool machine_connect(machine *m, uint32_t number, value *top);

/* The same truth, but as a varying bool where it would have to be waited for. */
value machine_test(machine *m, const value *v);

/* ---- loop.c ---- */

/* Runs a loop, but not its `else`. The iterable is NULL for a while. */
flow machine_loop(machine *m, uint32_t number, const value *iterable);

/* ---- closure.c ---- */

value machine_define(machine *m, uint32_t function, const value *defaults);

/* The closure is on the stack, below its arguments. */
value closure_call(machine *m, const value *closure, size_t count);

/* ---- names.c ---- */

/* The value of a variable, else of the built-in that it would hide. */
value machine_load(machine *m, uint32_t name);

/* The value of a variable, which may be unset; it fails if that is not known. */
value machine_read(machine *m, uint32_t name);

value machine_attribute(machine *m, const value *owner, const symbol *name);

/* The variable that the caller asks for by name. It moves to the place of its assignment. */
value machine_output(machine *m, const char *name);

/* ---- declaration.c ---- */

void machine_declare(machine *m, const program_input *input);

/* ---- arithmetic.c ---- */

value machine_unary(machine *m, op_id op, const value *a);
value machine_binary(machine *m, op_id op, const value *a, const value *b);
value machine_augment(machine *m, op_id op, const value *a, const value *b);
value machine_fit(machine *m, const value *a, value result); /* the part after `a op b` */

/* A call of a row of the op table, which makes an array even of plain numbers. */
value machine_operation(machine *m, op_id op, const value *operands);

/* A call of a type: float32(x), int(x). */
value machine_cast(machine *m, const value *type, size_t count, const value *arguments);

/* ---- invoke.c ---- */

/* `arguments` is as on the stack, with a VALUE_KEYWORD before each that has a name. */
value machine_call(machine *m, const value *function, size_t count, const value *arguments,
                   bool updates);

size_t count_positional(size_t count, const value *arguments);

/* ---- subscript.c ---- */

typedef lz_array assignment(lz_site, lz_array, lz_operand, size_t, const lz_subscript *);

value machine_index(machine *m, const value *x, const value *index);
value machine_assign(machine *m, assignment *how, const value *x, const value *index,
                     const value *update);

#endif
