/* The VALUE of NAME=VALUE: a number, a type with a shape, or a file. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "cli/command.h"

#include <lazuli/toolbox.h>

typedef struct value_maker {
    lz_context *context;
    bool placeholders; /* arrays get their types and shapes, and no values */
    const lz_csv_options *csv;
} value_maker;

/* An array is made in the context's innermost scope. */
outcome value_load(value_maker maker, const char *name, const char *text, lz_operand *value);

/* Sample data for the input of that name. */
outcome value_sample(value_maker maker, const char *name, lz_dtype dtype, lz_shape shape,
                     lz_operand *value);

#endif
