/* One run of a program, which builds its graph through the public API.
 *
 * The first failure sticks. After it, functions return harmless placeholders and the run stops at
 * the end of the step, so a step's code reads straight through without checks. */
#ifndef JIT_LANG_MACHINE_H
#define JIT_LANG_MACHINE_H

#include "jit/lang/program.h"

/* Told of each assignment, with the context unlocked. */
typedef struct watcher {
    void (*assigned)(struct watcher *self, const char *name, const value *assigned);
} watcher;

typedef struct machine {
    reporter report;
    const lz_program *program;
    lz_context *context;
    const lz_binding *inputs;
    size_t input_count;
    watcher *watching; /* or NULL */
    value *variables;  /* by symbol */
    value last;        /* of the latest statement */
    place last_place;
    place where;                         /* of the current step */
    const struct builtin *function;      /* being called, or NULL */
    const struct parameters *parameters; /* of that function */
    char *site, *site_place;             /* the heading of messages, and its part that changes */
    LIST(void *) blocks;                 /* of memory, after `nearby` has been used up */
    char *spare;
    size_t spare_bytes;
    size_t listed_items, stacked_items; /* of the lists that have become arrays */
    max_align_t nearby[96];
} machine;

/* ---- machine.c ---- */

/* Every variable starts unset. machine_finish is due even if this fails. */
bool machine_start(machine *m, lz_site site, lz_context *context, const lz_program *program);

/* Frees the run's memory, and leaves its report. */
void machine_finish(machine *m);

static inline bool machine_is_fine(const machine *m)
{
    return !m->report.failure;
}

/* Memory that lasts for the run; NULL after a failure. */
void *machine_allocate(machine *m, size_t count, size_t size);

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

/* ---- steps.c ---- */

bool machine_run(machine *m);

/* ---- names.c ---- */

/* The value of a variable, else of the built-in that it would hide. */
value machine_load(machine *m, uint32_t name);

value machine_attribute(machine *m, const value *owner, const symbol *name);

/* The variable that the caller asks for by name. It moves to the place of its assignment. */
value machine_output(machine *m, const char *name);

/* ---- declaration.c ---- */

void machine_declare(machine *m, const program_input *input);

/* ---- arithmetic.c ---- */

value machine_unary(machine *m, op_id op, const value *a);
value machine_binary(machine *m, op_id op, const value *a, const value *b);
value machine_augment(machine *m, op_id op, const value *a, const value *b);

/* A call of a row of the op table, which makes an array even of plain numbers. */
value machine_operation(machine *m, op_id op, const value *operands);

/* A call of a type: float32(x), int(x). */
value machine_cast(machine *m, const value *type, size_t count, const value *arguments);

/* ---- invoke.c ---- */

/* `arguments` is as on the stack, with a VALUE_KEYWORD before each that has a name. */
value machine_call(machine *m, const value *function, size_t count, const value *arguments,
                   bool updates);

/* ---- subscript.c ---- */

typedef lz_array assignment(lz_site, lz_array, lz_operand, size_t, const lz_subscript *);

value machine_index(machine *m, const value *x, const value *index);
value machine_assign(machine *m, assignment *how, const value *x, const value *index,
                     const value *update);

#endif
