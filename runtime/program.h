/* Programs: from a description to a kernel that can be launched, by way of memory, the disk cache
 * or the compiler. */
#ifndef RUNTIME_PROGRAM_H
#define RUNTIME_PROGRAM_H

#include "jit/plan/kernel.h"
#include "runtime/context.h"

typedef struct program {
    table_link link; /* its key is a copy of the description */
    cl_program built;
    cl_kernel entry;
    uint32_t references;  /* from the table and from plans */
    char *unsaved_source; /* until it has been launched and handed to the saver */
    bool launched;
    struct program *next_to_save;
} program;

/* A reference to the program for a description, if it is in memory. */
program *program_recall(runtime *cx, const kernel *description);

/* Loads or builds it, with the context unlocked meanwhile. NULL with the call failed otherwise. */
program *program_create(call *c, const kernel *description);

/* Call after the first launch has finished: PoCL compiles again then, and only a binary that is
 * fetched afterwards holds that code. */
void program_save(runtime *cx, program *made);

void program_release(program *made);
void programs_free(runtime *cx);

#endif
