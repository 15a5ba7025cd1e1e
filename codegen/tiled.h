/* What the generated functions of a tiled frame share: see tiled.c and epilogue.c. */
#ifndef CODEGEN_TILED_H
#define CODEGEN_TILED_H

#include "codegen/state.h"

/* A writer for the function of one space: its kernel is a copy, with that space's width. */
typedef struct function_writer {
    writer *w;
    kernel *copy;
    bool *needed; /* by instruction */
} function_writer;

/* Sets the width to that of the space, and marks no instruction as needed. */
void function_begin(function_writer *f, int space);

/* Names the lanes of the space, from liveS. */
void function_lanes(const function_writer *f, int space);

/* Writes the needed instructions and those that they need, back to any reduction. */
void function_compute(function_writer *f);

/* If the schedule prefetches: k_NAME_prefetch, which asks for the memory that the space's function
 * would run along from a position. */
void function_prefetch_define(function_writer *f, int space, const char *name,
                              const char *position);

/* ---- epilogue.c ---- */

void epilogue_define(function_writer *f);

#endif
