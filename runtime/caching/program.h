/* Programs: from a description to a kernel that can be launched, by way of memory, a bundle, the
 * disk cache or the compiler.
 *
 * A program is in the context's table from the moment that it is asked for, so nothing is made
 * twice. It is *deferred* while it is not settled and no attempt to make it is under way. During an
 * attempt, what its job writes belongs to the thread that runs that. */
#ifndef RUNTIME_CACHING_PROGRAM_H
#define RUNTIME_CACHING_PROGRAM_H

#include "jit/plan/kernel.h"
#include "runtime/caching/levels.h"
#include "runtime/caching/workers.h"

/* What an attempt is for. */
typedef enum program_goal {
    GOAL_NONE,  /* there is no attempt */
    GOAL_FIND,  /* only what is stored will do */
    GOAL_NOW,   /* a caller waits to launch it */
    GOAL_SOON,  /* a caller expects to, and may never */
    GOAL_LATER, /* its callers can do without it */
} program_goal;

typedef struct program {
    table_link link; /* its key is a copy of the description */
    job making;
    const runtime *cx;
    program_goal goal;

    /* What the job writes. */
    cl_program built;
    cl_kernel entry;
    error *failure;
    cache_level level;
    uint64_t emit_ns, load_ns, build_ns;
    cache_entry *emitted; /* the job's own reference to the recipe */
    cache_entry *unsaved; /* its recipe, until it has been launched and saved */
    bool has_small_saved; /* with the code for small grids, so only other launches add to it */

    cache_entry *recipe; /* from program_seek until it is settled */
    uint32_t references; /* from the table, the unsettled, plans and calls */
    bool ahead;          /* lz_precompile asked for it, and hears of its failure */
    bool started;        /* by program_start, which tries only once */
    bool bequeathed;
    bool settled, launched, profiled;
    bool varies; /* PoCL may compile it again at any launch */
    struct program *next_to_save, *next_unsettled;

    /* For the interpreter. */
    struct bytecode *code; /* NULL if it has not been translated, or cannot be */
    bool translated;
    double interpreted_ns; /* so far, by estimate */
} program;

/* Opens the cache levels and the workers, and builders unless the OpenCL objects are the caller's.
 * Returns NULL, or what is wrong. */
error *programs_open(runtime *cx, bool is_guest);

/* Waits for the saves, and for builds under way unless a builder can finish them alone. */
void programs_stop(runtime *cx);
void programs_free(runtime *cx);

/* A reference to the program for a description, which is deferred if it is new. NULL with the call
 * failed. */
program *program_request(call *c, const kernel *description, bool ahead);

/* Loads the program if a bundle or the disk cache has it, and neither compiles nor waits for a
 * compiler. Unless the call fails, it is then settled or has its recipe. It looks only once.
 * Returns whether the context was unlocked meanwhile. */
bool program_seek(call *c, program *made);

/* Begins to make a deferred program in the background, and returns at once. If that fails it is
 * deferred again, for program_await to report why. Does nothing a second time, or when frozen. It
 * also bequeaths the program. */
void program_start(runtime *cx, program *made);

/* The same for one that will be awaited, or that lz_precompile asked for. False if program_await
 * will have to make it. */
bool program_queue(runtime *cx, program *made);

/* Whether it can be launched without waiting for a compiler. Never blocks. */
bool program_is_ready(runtime *cx, program *made);

/* Makes the program or waits for it, from any state, and fails the call if that fails. Returns
 * whether the context was unlocked meanwhile. */
bool program_await(call *c, program *made);

/* Unlocks the context until every program is settled or deferred. */
void programs_await_all(call *c);

/* The same, after starting those that the automatic tier has left to the interpreter. */
void programs_complete_all(call *c);

/* Notes that a deferred program is worth having next time. Call it as soon as that is known, as
 * often as you like: when the context closes or the process exits, those that have not been made by
 * then go to a builder, which nobody waits for. Does nothing without a disk cache or a builder. */
void program_bequeath(runtime *cx, program *made);

/* Takes in the programs whose jobs are done, and counts them. */
void programs_settle(runtime *cx);

/* Call after the first launch has finished: PoCL compiles again then, and only a binary that is
 * fetched afterwards holds that code. */
void program_save(const runtime *cx, program *made);

void program_release(program *made);

/* Drops the least recently used program that nothing holds; false if there is none. */
bool program_forget_unused(runtime *cx);

/* Fails the call if its context is frozen. `what` completes "the context is frozen, and". */
bool call_check_thawed(call *c, const char *what);

static inline bool program_is_deferred(const program *made)
{
    return !made->settled && made->goal == GOAL_NONE;
}

static inline const kernel *program_description(const program *made)
{
    return (const kernel *)(made + 1);
}

#endif
