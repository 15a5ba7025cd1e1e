#include "cli/request.h"

#include "cli/formats.h"
#include "cli/inputs.h"
#include "cli/units.h"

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

static outcome output_add(void *data, const char *value)
{
    request *asked = data;
    return pair_split(&asked->outputs[asked->output_count++], value);
}

static outcome define_add(void *data, const char *value)
{
    request *asked = data;
    asked->defines[asked->define_count++].path = value;
    return DONE;
}

static outcome csv_set(void *data, const char *value)
{
    return csv_option_set(&((request *)data)->csv, value);
}

static outcome math_set(void *data, const char *value)
{
    request *asked = data;
    for (int math = 0; math_names[math]; math++) {
        if (strcmp(value, math_names[math]) == 0) {
            asked->options.math = (lz_math)math;
            return DONE;
        }
    }
    return report_misuse("--math is default, strict or fast, not '%s'", value);
}

static outcome operand_add(void *data, const char *argument)
{
    request *asked = data;
    if (asked->program)
        return input_add(asked, argument);
    asked->program = argument;
    return DONE;
}

/* A program may start with a minus sign, so -ones(3) and -offset are programs where one may stand,
 * while -oy=a.npy, -oa.npy and -j4 are options. */
static bool word_is_program(void *data, const char *word)
{
    const request *asked = data;
    const char name[] = {'-', word[1], '\0'}, *value = word + 2;
    if (asked->program || word[1] == '-')
        return false;
    if (word[1] == 'o')
        return *value != '\0' && *value != '=' && strcmp(value, "-") != 0 &&
               name_length(value) == 0 && !extension_is_known(value);
    return !flag_named(asked->own_flags, name) || (strpbrk(value, "([*") && !strchr(value, '/'));
}

/* ---- The whole line ---- */

static void warning_report(lz_log_level level, const char *message, void *unused)
{
    (void)unused;
    if (level == LZ_LOG_WARNING)
        report("warning: %s", message);
}

outcome request_parse(request *asked, const flag *own_flags, int count, char **arguments)
{
    *asked = (request){.own_flags = own_flags,
                       .inputs = calloc((size_t)count + 1, sizeof(pair)),
                       .outputs = calloc((size_t)count + 1, sizeof(pair)),
                       .defines = calloc((size_t)count + 1, sizeof(define_file)),
                       .csv = LZ_CSV_OPTIONS_INIT,
                       .options = LZ_OPTIONS_INIT};
    asked->options.log = warning_report;
    if (!asked->inputs || !asked->outputs || !asked->defines)
        return report_no_memory();
    const flag common[] = {{"", .apply = operand_add},
                           {"-o", .apply = output_add},
                           {"--output", .apply = output_add},
                           {"--compress", .given = &asked->compress},
                           {"--csv", .apply = csv_set},
                           {"--device", .value = &asked->options.device},
                           {"--define", .apply = define_add},
                           {"--math", .apply = math_set},
                           {"--stats", .value = &asked->stats_path},
                           {0}};
    outcome result =
        flags_read(&(flag_set){own_flags, common, word_is_program, asked}, count, arguments);
    if (result == DONE && !asked->program && !flag_named(own_flags, ""))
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
