/* Programs: from a description to a kernel that can be launched, by way of memory, a bundle, the
 * disk cache or the compiler.
 *
 * A program is in the context's table from the moment that it is asked for, so nothing is made
 * twice. Until it is settled, what its job writes belongs to the thread that runs that. */
#ifndef RUNTIME_CACHING_PROGRAM_H
#define RUNTIME_CACHING_PROGRAM_H

#include "jit/plan/kernel.h"
#include "runtime/caching/levels.h"
#include "runtime/caching/workers.h"

typedef struct program {
    table_link link; /* its key is a copy of the description */
    job making;
    const runtime *cx;
    bool ahead; /* lz_precompile asked for it, so it may never be launched */

    /* What the job writes. */
    cl_program built;
    cl_kernel entry;
    error *failure;
    cache_level level;
    uint64_t emit_ns, load_ns, build_ns;
    cache_entry *unsaved; /* its recipe, until it has been launched and saved */

    uint32_t references; /* from the table, the unsettled, plans and calls */
    bool settled, launched, profiled;
    bool varies; /* PoCL may compile it again at any launch */
    struct program *next_to_save, *next_unsettled;
} program;

/* Opens the cache levels and the workers. Returns NULL, or what is wrong. */
error *programs_open(runtime *cx);

/* Waits for builds under way and for the saves; nothing more starts. */
void programs_stop(runtime *cx);
void programs_free(runtime *cx);

/* A reference to the program for a description, which may be new: then someone must await it, or
 * give its job to the workers. NULL with the call failed. */
program *program_request(call *c, const kernel *description, bool ahead);

/* Makes the program or waits for it, and fails the call if it failed. Returns whether the context
 * was unlocked meanwhile. */
bool program_await(call *c, program *made);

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

static inline const kernel *program_description(const program *made)
{
    return (const kernel *)(made + 1);
}

#endif
