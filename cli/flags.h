/* The options of a subcommand, as getopt_long reads them. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include "cli/command.h"

/* Arguments in order, followed by NULL unless there are none. The caller frees `words`. */
typedef struct word_list {
    const char **words;
    size_t count;
} word_list;

outcome word_add(word_list *list, const char *word);

/* One option, named as in "-j" or "--jobs". It has one of the other members, and takes a value
 * unless that is `given`. The name "" takes the arguments that are no options, and "--" those after
 * it. */
typedef struct flag {
    const char *name;
    const char **value;
    bool *given;
    word_list *list;
    outcome (*apply)(void *data, const char *value);
} flag;

typedef struct flag_set {
    const flag *own, *common; /* each NULL, or ended by a NULL name; the first take precedence */
    /* Whether a word that starts with a minus sign is no option; or NULL, if all are. */
    bool (*is_operand)(void *data, const char *word);
    void *data;
} flag_set;

const flag *flag_named(const flag *flags, const char *name);

/* The subcommand's name must come before the arguments, as it does in argv. */
outcome flags_read(const flag_set *set, int count, char **arguments);

#endif
