/* The command line of a subcommand that takes a program: PROGRAM [NAME=VALUE]... and flags. */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "cli/command.h"

#include <lazuli.h>

/* NAME=VALUE. The name is owned, and the value points into the arguments. */
typedef struct pair {
    char *name;
    const char *value;
} pair;

/* A flag of one subcommand. It sets `value` if that is not NULL, and otherwise takes no value and
 * sets `given`. A list of them ends with a NULL name. */
typedef struct own_flag {
    const char *name;
    const char **value;
    bool *given;
} own_flag;

typedef struct request {
    const own_flag *own_flags;
    const char *program;
    pair *inputs;
    size_t input_count;
    pair *outputs; /* without a name for the program's last value */
    size_t output_count;
    const char *stats_path;
    lz_options options;
} request;

/* `own_flags` may be NULL. The request must be freed whatever the outcome. */
outcome request_parse(request *asked, const own_flag *own_flags, int count, char **arguments);
void request_free(request *asked);

#endif
