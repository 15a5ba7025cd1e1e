/* The files that inputs come from, each as FILE, or as FILE:PART for an array of an archive or for
 * columns of a table. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "cli/values.h"

/* Whether the text looks like such a name, whatever the disk holds. */
bool input_is_file(const char *text);

/* `name` is the input's. The array is made in the context's innermost scope. */
outcome input_load(value_maker maker, const char *name, const char *text, lz_array *array);

/* Takes the KEY=VALUE of --csv. */
outcome csv_option_set(lz_csv_options *options, const char *setting);

#endif
