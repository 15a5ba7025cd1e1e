#include "cli/request.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The length of NAME if the argument is NAME=..., else 0. Bytes above 127 may be UTF-8 letters. */
static size_t name_length(const char *argument)
{
    const unsigned char *bytes = (const unsigned char *)argument;
    size_t length = 0;
    while (isalnum(bytes[length]) || bytes[length] == '_' || bytes[length] > 127)
        length++;
    return bytes[length] == '=' && !isdigit(bytes[0]) ? length : 0;
}

static outcome pair_split(pair *parts, const char *argument)
{
    size_t length = name_length(argument);
    *parts = (pair){NULL, argument};
    if (length > 0) {
        *parts = (pair){strndup(argument, length), argument + length + 1};
        if (!parts->name)
            return report_no_memory();
    }
    return parts->value[0] != '\0' ? DONE : report_misuse("'%s' lacks a value", argument);
}

static outcome input_add(request *asked, const char *argument)
{
    size_t length = name_length(argument);
    if (length == 0)
        return report_misuse("'%s' is not NAME=VALUE; a program with spaces needs quotes",
                             argument);
    for (const pair *other = asked->inputs; other < asked->inputs + asked->input_count; other++)
        if (strlen(other->name) == length && strncmp(other->name, argument, length) == 0)
            return report_misuse("the input '%s' is given twice", other->name);
    return pair_split(&asked->inputs[asked->input_count++], argument);
}

/* ---- Flags ---- */

static outcome output_add(request *asked, const char *value)
{
    return pair_split(&asked->outputs[asked->output_count++], value);
}

static outcome device_set(request *asked, const char *value)
{
    asked->options.device = value;
    return DONE;
}

static outcome define_add(request *asked, const char *value)
{
    asked->defines[asked->define_count++].path = value;
    return DONE;
}

static outcome stats_set(request *asked, const char *value)
{
    asked->stats_path = value;
    return DONE;
}

static outcome math_set(request *asked, const char *value)
{
    if (strcmp(value, "default") == 0)
        asked->options.math = LZ_MATH_DEFAULT;
    else if (strcmp(value, "strict") == 0)
        asked->options.math = LZ_MATH_STRICT;
    else if (strcmp(value, "fast") == 0)
        asked->options.math = LZ_MATH_FAST;
    else
        return report_misuse("--math is default, strict or fast, not '%s'", value);
    return DONE;
}

typedef struct flag {
    const char *name;
    outcome (*apply)(request *asked, const char *value);
} flag;

static const flag flags[] = {{"-o", output_add},       {"--output", output_add},
                             {"--device", device_set}, {"--define", define_add},
                             {"--math", math_set},     {"--stats", stats_set}};

/* A long flag may be written --name=value, which sets *attached. */
static bool flag_matches(const char *name, const char *argument, const char **attached)
{
    size_t length = strncmp(argument, "--", 2) == 0 ? strcspn(argument, "=") : strlen(argument);
    *attached = argument[length] == '=' ? argument + length + 1 : NULL;
    return strlen(name) == length && strncmp(argument, name, length) == 0;
}

static const flag *flag_find(const char *argument, const char **attached)
{
    for (size_t i = 0; i < sizeof flags / sizeof flags[0]; i++)
        if (flag_matches(flags[i].name, argument, attached))
            return &flags[i];
    return NULL;
}

static const own_flag *own_flag_find(const own_flag *own, const char *argument,
                                     const char **attached)
{
    for (; own && own->name; own++)
        if (flag_matches(own->name, argument, attached))
            return own;
    return NULL;
}

/* ---- The whole line ---- */

outcome word_add(word_list *list, const char *word)
{
    const char **words = realloc((void *)list->words, (list->count + 2) * sizeof *words);
    if (!words)
        return report_no_memory();
    list->words = words;
    words[list->count++] = word;
    words[list->count] = NULL;
    return DONE;
}

static word_list *own_list(const request *asked, const char *name)
{
    const char *attached;
    const own_flag *own = own_flag_find(asked->own_flags, name, &attached);
    return own ? own->list : NULL;
}

static void warning_report(lz_log_level level, const char *message, void *unused)
{
    (void)unused;
    if (level == LZ_LOG_WARNING)
        report("warning: %s", message);
}

static outcome positional_add(request *asked, const char *argument)
{
    if (own_list(asked, ""))
        return word_add(own_list(asked, ""), argument);
    if (asked->program)
        return input_add(asked, argument);
    asked->program = argument;
    return DONE;
}

/* Takes the argument at *next, and the one after it if that is a flag's value. */
static outcome argument_take(request *asked, int count, char **arguments, int *next)
{
    const char *argument = arguments[(*next)++], *value;
    const flag *found = flag_find(argument, &value);
    const own_flag *own = *argument ? own_flag_find(asked->own_flags, argument, &value) : NULL;
    if (own && own->given) {
        *own->given = true;
        return value ? report_misuse("%s takes no value", own->name) : DONE;
    }
    if (!found && !own) {
        /* A program may start with a minus sign. */
        if (argument[0] == '-' && (argument[1] == '-' || asked->program))
            return report_misuse("unknown option '%s'; see --help", argument);
        return positional_add(asked, argument);
    }
    if (!value && *next < count && strncmp(arguments[*next], "--", 2) != 0)
        value = arguments[(*next)++];
    if (!value || value[0] == '\0')
        return report_misuse("%s needs a value", own ? own->name : found->name);
    if (!own)
        return found->apply(asked, value);
    if (own->list)
        return word_add(own->list, value);
    *own->value = value;
    return DONE;
}

outcome request_parse(request *asked, const own_flag *own_flags, int count, char **arguments)
{
    *asked = (request){.own_flags = own_flags,
                       .inputs = calloc((size_t)count + 1, sizeof(pair)),
                       .outputs = calloc((size_t)count + 1, sizeof(pair)),
                       .defines = calloc((size_t)count + 1, sizeof(define_file)),
                       .options = LZ_OPTIONS_INIT};
    asked->options.log = warning_report;
    outcome result = asked->inputs && asked->outputs && asked->defines ? DONE : report_no_memory();
    int next = 0;
    while (result == DONE && next < count && strcmp(arguments[next], "--") != 0)
        result = argument_take(asked, count, arguments, &next);
    word_list *rest = own_list(asked, "--");
    while (result == DONE && ++next < count)
        result = rest ? word_add(rest, arguments[next]) : positional_add(asked, arguments[next]);
    if (result == DONE && !asked->program && !own_list(asked, ""))
        return report_misuse("no program was given; see --help");
    return result;
}

void request_free(request *asked)
{
    for (size_t i = 0; i < asked->input_count; i++)
        free(asked->inputs[i].name);
    for (size_t i = 0; i < asked->output_count; i++)
        free(asked->outputs[i].name);
    for (size_t i = 0; i < asked->define_count; i++)
        free(asked->defines[i].bytes);
    free(asked->defines);
    free(asked->inputs);
    free(asked->outputs);
}
