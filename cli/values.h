/* The VALUE of NAME=VALUE: a number, a type with a shape, or a .npy file. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "cli/command.h"

#include <lazuli.h>

/* An array is made in the context's innermost scope. */
outcome value_load(lz_context *context, const char *name, const char *text, lz_operand *value);

/* Sample data for the input of that name. */
outcome value_sample(lz_context *context, const char *name, lz_dtype dtype, lz_shape shape,
                     lz_operand *value);

#endif
