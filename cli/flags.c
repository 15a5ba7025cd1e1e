#include "cli/flags.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_FLAGS = 32,
    FIRST_LONG = 256 /* what getopt_long returns for the first long option: no letter */
};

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

const flag *flag_named(const flag *flags, const char *name)
{
    for (; flags && flags->name; flags++)
        if (strcmp(flags->name, name) == 0)
            return flags;
    return NULL;
}

static const flag *set_find(const flag_set *set, const char *name)
{
    const flag *own = flag_named(set->own, name);
    return own ? own : flag_named(set->common, name);
}

/* ---- The tables of getopt_long ---- */

typedef struct tables {
    char letters[2 * MOST_FLAGS + 3];
    struct option longs[MOST_FLAGS + 1];
    int long_count;
    const flag *by_code[FIRST_LONG + MOST_FLAGS];
} tables;

static void tables_add(tables *t, const flag *flags)
{
    for (const flag *each = flags; each && each->name; each++) {
        const char *name = each->name;
        size_t length = strlen(t->letters);
        if (strlen(name) > 2 && t->long_count < MOST_FLAGS) {
            int code = FIRST_LONG + t->long_count;
            t->longs[t->long_count++] = (struct option){
                name + 2, each->given ? no_argument : required_argument, NULL, code};
            t->by_code[code] = each;
        } else if (strlen(name) == 2 && name[1] != '-' && length + 2 < sizeof t->letters) {
            t->letters[length] = name[1];
            t->letters[length + 1] = each->given ? '\0' : ':';
            t->by_code[(unsigned char)name[1]] = each;
        }
    }
}

/* ---- Reading ---- */

static outcome value_take(const flag_set *set, const flag *found, const char *value)
{
    if (found->apply)
        return found->apply(set->data, value);
    if (found->list)
        return word_add(found->list, value);
    *found->value = value;
    return DONE;
}

static outcome operand_take(const flag_set *set, const flag *found, const char *word)
{
    return found ? value_take(set, found, word)
                 : report_misuse("unknown argument '%s'; see --help", word);
}

/* Takes the next option, which is in the word at optind. */
static outcome option_take(const flag_set *set, const tables *t, int count, char **line)
{
    const char *word = line[optind];
    optopt = 0;
    int code = getopt_long(count, line, t->letters, t->longs, NULL);
    bool failed = code == '?' || code == ':';
    int which = failed ? optopt : code;
    const flag *found = which > 0 ? t->by_code[which] : NULL;
    if (!found)
        return report_misuse("unknown option '%s'; see --help", word);
    if (found->given) {
        *found->given = true;
        return failed ? report_misuse("%s takes no value", found->name) : DONE;
    }
    const char *value = failed ? "" : optarg;
    bool is_apart = value == line[optind - 1];
    value += !is_apart && code < FIRST_LONG && value[0] == '='; /* as in -j=4 */
    /* A forgotten value must not swallow the next option. */
    if (value[0] == '\0' || (is_apart && strncmp(value, "--", 2) == 0))
        return report_misuse("%s needs a value", found->name);
    return value_take(set, found, value);
}

outcome flags_read(const flag_set *set, int count, char **arguments)
{
    /* No reordering, since a program may start with a minus sign; and no messages of its own. */
    tables t = {.letters = "+:"};
    tables_add(&t, set->common);
    tables_add(&t, set->own);
    char **line = arguments - 1;
    optind = 0; /* forgets an earlier line */
    getopt_long(1, line, t.letters, t.longs, NULL);
    const flag *operands = set_find(set, ""), *rest = set_find(set, "--");
    outcome result = DONE;
    while (result == DONE && optind <= count && strcmp(line[optind], "--") != 0) {
        const char *word = line[optind];
        if (word[0] != '-' || word[1] == '\0' ||
            (set->is_operand && set->is_operand(set->data, word)))
            result = operand_take(set, operands, line[optind++]);
        else
            result = option_take(set, &t, count + 1, line);
    }
    for (int next = optind + 1; result == DONE && next <= count; next++)
        result = operand_take(set, rest ? rest : operands, line[next]);
    return result;
}
