/* Running a step on the interpreter. */
#ifndef RUNTIME_EVALUATION_INTERPRET_H
#define RUNTIME_EVALUATION_INTERPRET_H

#include "runtime/evaluation/execute.h"

/* Sends the step's bytecode and sets the machine's arguments. The step's range becomes that on
 * which to launch the machine. False with the call failed. */
bool interpreter_load(execution *e, const plan_step *step, work_range *range);

void interpreter_free(runtime *cx);

#endif
