/* The command line of a subcommand that takes a program: PROGRAM [NAME=VALUE]... and flags. */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "cli/flags.h"

#include <lazuli/toolbox.h>

/* NAME=VALUE. The name is owned, and the value points into the arguments. */
typedef struct pair {
    char *name;
    const char *value;
} pair;

/* A file given to --define. It is read once, when it is first needed, since it may be a pipe. */
typedef struct define_file {
    const char *path;
    char *bytes;
    size_t size;
} define_file;

typedef struct request {
    const flag *own_flags;
    const char *program;
    pair *inputs;
    size_t input_count;
    pair *outputs; /* without a name for the program's last value */
    size_t output_count;
    define_file *defines;
    size_t define_count;
    const char *stats_path;
    lz_csv_options csv; /* for every table among the inputs */
    bool compress;      /* every .npz among the outputs */
    lz_options options;
} request;

/* `own_flags` may be NULL; one named "" takes the place of the program and its inputs. The
 * request must be freed whatever the outcome. */
outcome request_parse(request *asked, const flag *own_flags, int count, char **arguments);
void request_free(request *asked);

#endif
