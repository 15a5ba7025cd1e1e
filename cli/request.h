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

/* Arguments in order, followed by NULL unless there are none. The caller frees `words`. */
typedef struct word_list {
    const char **words;
    size_t count;
} word_list;

outcome word_add(word_list *list, const char *word);

/* A flag of one subcommand. It sets `value` or adds to `list`, if one of those is not NULL, and
 * otherwise takes no value and sets `given`. A list of them ends with a NULL name. The name ""
 * takes the arguments that are no flags, in place of a program and its inputs, and "--" those after
 * it. */
typedef struct own_flag {
    const char *name;
    const char **value;
    bool *given;
    word_list *list;
} own_flag;

/* A file given to --define. It is read once, when it is first needed, since it may be a pipe. */
typedef struct define_file {
    const char *path;
    char *bytes;
    size_t size;
} define_file;

typedef struct request {
    const own_flag *own_flags;
    const char *program;
    pair *inputs;
    size_t input_count;
    pair *outputs; /* without a name for the program's last value */
    size_t output_count;
    define_file *defines;
    size_t define_count;
    const char *stats_path;
    lz_options options;
} request;

/* `own_flags` may be NULL. The request must be freed whatever the outcome. */
outcome request_parse(request *asked, const own_flag *own_flags, int count, char **arguments);
void request_free(request *asked);

#endif
