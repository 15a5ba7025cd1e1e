/* Functions from text and back, without a device. */
#ifndef TESTS_HELPERS_SUPPORT_IR_H
#define TESTS_HELPERS_SUPPORT_IR_H

#include "jit/passes/passes.h"
#include "tests/helpers/support.h"

/* Made-up devices, in the default math mode. */
extern const ir_target cpu_target, gpu_target;

/* The function of the last evaluation in a program whose inputs are declared, as in a recording. */
const ir_function *function_read(const char *program);

/* Its printed form, valid until the next call. */
const char *function_text(const ir_function *f);

/* Reads a program, runs the pass, has the verifier check the outcome, and prints that. */
const char *after_pass(ir_pass *pass, const ir_target *target, const char *program);

/* Asserts that the pass finds nothing to do, and gives back the very function. */
void assert_pass_returns(ir_pass *pass, const char *program);

#endif
