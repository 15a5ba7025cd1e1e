/* The job that makes a program, and the chore that saves it. Neither has the context's lock. */
#ifndef RUNTIME_CACHING_MAKING_H
#define RUNTIME_CACHING_MAKING_H

#include "runtime/caching/workers.h"

/* Runs the attempt of the program whose job this is. */
void program_make(job *making);

#endif
