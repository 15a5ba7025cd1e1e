/* Phrases for the user's functions, whole kernels and foreign calls. Their texts go into variables
 * at the head of the graph, so that a recording needs nothing else to warm them. */
#include "jit/record/phrase.h"
#include "jit/user/routine.h"

#include <string.h>

static const void *code_identity(const node *n)
{
    return n->kind == NODE_CALL ? (const void *)n->as.function->owner : n->as.launch->kernel;
}

static void say_code(narrator *s, const char *before, const node *n)
{
    size_t number = 0;
    while (number < s->codes.count && code_identity(s->codes.items[number]) != code_identity(n))
        number++;
    if (number == s->codes.count)
        s->words.failed |= !list_push(&s->codes, n);
    say(s, "%scode%zu", before, number);
}

/* The recorder finds graphs by how lines start, so no line of a string may start that way. */
static bool line_looks_like_ours(const char *line)
{
    return strncmp(line, "lz.", 3) == 0 || strncmp(line, "evaluate(", 9) == 0;
}

static void string_write(text *out, const char *string)
{
    const char *quotes = strchr(string, '\n') ? "\"\"\"" : "\"";
    text_put(out, quotes);
    for (const char *at = string; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        bool hidden = (byte < ' ' && byte != '\n' && byte != '\t') || byte >= 0x7f;
        if (hidden || (at > string && at[-1] == '\n' && line_looks_like_ours(at)))
            text_print(out, "\\x%02x", byte);
        else if (byte == '\\' || byte == '"')
            text_print(out, "\\%c", byte);
        else
            text_append(out, at, 1);
    }
    text_put(out, quotes);
}

void code_write(text *out, const node *n)
{
    const char *parts[3] = {NULL};
    if (n->kind == NODE_CALL) {
        parts[0] = n->as.function->owner->source;
        parts[1] = n->as.function->owner->outline;
    } else {
        parts[0] = n->as.launch->kernel->name;
        parts[1] = n->as.launch->kernel->preamble;
        parts[2] = n->as.launch->kernel->source;
    }
    for (size_t i = 0; i < COUNT_OF(parts) && parts[i]; i++) {
        text_put(out, i > 0 ? ", " : "(");
        string_write(out, parts[i]);
    }
    text_put(out, ")");
}

void say_user_call(narrator *s, const node *n)
{
    const node *operands[MAX_LISTED_OPERANDS];
    int count = node_operands(n, operands);
    if (s->is_brief) {
        say_call(s, n->as.function->name, count, operands);
        say(s, ")");
        return;
    }
    say_code(s, "lz.call(", n);
    say(s, ", \"%s\", [", n->as.function->name);
    for (int i = 0; i < count; i++)
        say_value(s, i > 0 ? ", " : "", operands[i]);
    say(s, "])");
}

static void say_work(narrator *s, const char *keyword, const lz_work *work)
{
    static const lz_work none;
    if (memcmp(work, &none, sizeof none) == 0)
        return;
    say(s, ", %s=", keyword);
    say_integers(s, "[", 3, work->size);
    say_integers(s, ", ", 3, work->group);
    say(s, "]");
}

static void say_outputs(narrator *s, const user_launch *launch, const node *const *initial)
{
    for (size_t i = 0; i < launch->output_count; i++) {
        const launch_output *output = &launch->outputs[i];
        say(s, "%s(%s", i > 0 ? ", " : ", outputs=[", lz_dtype_name((lz_dtype)output->dtype));
        say_integers(s, ", ", output->shape.rank, output->shape.extents);
        if (output->initialised)
            say_value(s, ", ", *initial++);
        say(s, ")");
    }
    say(s, "]");
}

static void say_foreign_start(narrator *s, const user_launch *launch)
{
    const unsigned char *bytes = launch_parameters(launch);
    say(s, "lz.foreign(");
    string_write(&s->words, launch->foreign->name);
    say(s, ", \"");
    for (size_t i = 0; i < launch->parameter_bytes; i++)
        say(s, "%02x", bytes[i]);
    say(s, "\"");
}

void say_launch(narrator *s, const node *n)
{
    const user_launch *launch = n->as.launch;
    const node *operands[MAX_LISTED_OPERANDS] = {NULL};
    int count = node_operands(n, operands);
    if (s->is_brief) {
        say_call(s, launch_name(launch), count, operands);
        say(s, ")");
        return;
    }
    if (launch->kernel)
        say_code(s, "lz.launch(", n);
    else
        say_foreign_start(s, launch);
    say(s, ", [");
    /* A number is data, and the kernel's parameter gives it its type. */
    for (size_t i = 0; i < launch->argument_count && i < (size_t)count; i++) {
        text_put(&s->words, i > 0 ? ", " : "");
        if (launch_passes_number(launch, i))
            say(s, "0");
        else
            say_value(s, "", operands[i]);
    }
    say(s, "]");
    say_outputs(s, launch, operands + launch->argument_count);
    say_work(s, "work", &launch->work);
    say_work(s, "cpu_work", &launch->cpu_work);
    say(s, ")");
}
