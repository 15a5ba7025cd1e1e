/* Routines as nodes of the graph. */
#ifndef TOOLBOX_LINALG_HOST_H
#define TOOLBOX_LINALG_HOST_H

#include "toolbox/linalg/matrices.h"
#include "toolbox/linalg/routine.h"

/* Sets as many results as the routine has outputs, to the task's failure if it has failed. The
 * inputs have the routine's last extents, and are converted and broadcast here. */
bool routine_apply(task *t, const routine *chosen, int option, const lz_array *inputs,
                   lz_array *results);

/* For a routine of one input: returns its first output, and stores the others where there is a
 * place. */
lz_array routine_parts(task *t, const routine *chosen, int option, lz_array a, lz_array *second,
                       lz_array *third);

#endif
