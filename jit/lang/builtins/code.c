/* lz.call, lz.launch and lz.foreign: the user's own code, as a recording states it. Only a context
 * that plans takes them, so no program's text ever becomes code that runs on someone's data. */
#include "jit/graph/graph.h"
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"
#include "jit/lang/defined.h"
#include "jit/lang/lexer.h"
#include "lazuli/products.h"

#include <string.h>

static bool planning_check(machine *m)
{
    graph *g = graph_lock(token_of(m->context));
    bool plans = g && g->plan_only;
    if (g)
        graph_unlock(g);
    if (!plans)
        machine_fail(m, LZ_ERROR_FORBIDDEN,
                     "code in a program's text can be warmed, checked and explained, but not run");
    return plans;
}

/* ---- Strings ---- */

/* The byte that two hexadecimal digits stand for, or -1. */
static int byte_read(const char *at, const char *end)
{
    bool digits = end - at >= 2 && digit_value(at[0]) < 16 && digit_value(at[1]) < 16;
    return digits ? (int)(16 * digit_value(at[0]) + digit_value(at[1])) : -1;
}

/* `at` is after a backslash, and moves past the escape. */
static char escape_read(machine *m, const char **at, const char *end)
{
    static const char escapes[] = "\\\"'nrt", meanings[] = "\\\"'\n\r\t";
    const char *found = *at < end ? strchr(escapes, **at) : NULL;
    int byte = found ? meanings[found - escapes] : **at == 'x' ? byte_read(*at + 1, end) : -1;
    if (byte <= 0)
        machine_fail(m, LZ_ERROR_PROGRAM,
                     "a backslash in a string must come before \\, a quote, n, r, t, or x and two "
                     "digits that are not both 0");
    *at += found ? 1 : byte > 0 ? 3 : 0;
    return (char)byte;
}

/* As in Python, any line's end is a newline, so a file keeps its meaning when those change. */
static const char *as_text(machine *m, const value *v, const char *what)
{
    if (v->kind != VALUE_STRING)
        convert_refuse(m, v, what, "a string");
    char *decoded = machine_is_fine(m) ? machine_allocate(m, v->string.length + 1, 1) : NULL;
    if (!decoded)
        return "";
    const char *at = v->string.bytes, *end = at + v->string.length;
    char *next = decoded;
    while (at < end && machine_is_fine(m)) {
        char byte = *at++;
        at += byte == '\r' && at < end && *at == '\n';
        if (byte == '\\')
            *next++ = escape_read(m, &at, end);
        else
            *next++ = (char)(byte == '\r' ? '\n' : byte);
    }
    *next = '\0';
    return decoded;
}

/* The number of items, or 0 after a failure. */
static size_t list_measure(machine *m, const value *v, const char *what, size_t fewest, size_t most)
{
    if (!value_is_sequence(v))
        convert_refuse(m, v, what, "a list or a tuple");
    else if (v->count < fewest || v->count > most)
        machine_fail(m, LZ_ERROR_PROGRAM, "%s must have from %zu to %zu items, not %zu", what,
                     fewest, most, v->count);
    return machine_is_fine(m) ? v->count : 0;
}

static void as_texts(machine *m, const value *code, size_t count, const char **texts)
{
    for (size_t i = 0; i < list_measure(m, code, "code", count, count); i++)
        texts[i] = as_text(m, &code->items[i], "each part of the code");
}

/* ---- Arguments and outputs ---- */

static size_t as_arguments(machine *m, const value *list, lz_operand *arguments)
{
    size_t count = list_measure(m, list, "arguments", 0, LZ_MAX_LAUNCH_OPERANDS);
    for (size_t i = 0; i < count; i++)
        arguments[i] = as_operand(m, &list->items[i], "an argument");
    return count;
}

typedef struct output_list {
    size_t count;
    lz_output forms[LZ_MAX_LAUNCH_OPERANDS];
    lz_array initial[LZ_MAX_LAUNCH_OPERANDS], results[LZ_MAX_LAUNCH_OPERANDS];
} output_list;

static void as_outputs(machine *m, const value *list, output_list *outputs)
{
    *outputs = (output_list){.count = list_measure(m, list, "outputs", 1, LZ_MAX_LAUNCH_OPERANDS)};
    for (size_t i = 0; i < outputs->count; i++) {
        size_t parts = list_measure(m, &list->items[i], "each output", 2, 3);
        if (parts == 0)
            return;
        const value *part = list->items[i].items;
        outputs->forms[i] =
            (lz_output){as_dtype(m, &part[0], LZ_FLOAT64), as_shape(m, &part[1], "a shape"), NULL};
        if (parts == 3) {
            outputs->initial[i] = as_array(m, &part[2], "an initial value");
            outputs->forms[i].initial = &outputs->initial[i];
        }
    }
}

static value outputs_return(machine *m, lz_status status, const output_list *outputs)
{
    value results[LZ_MAX_LAUNCH_OPERANDS];
    if (!machine_check(m, status))
        return NO_VALUE;
    for (size_t i = 0; i < outputs->count; i++)
        results[i] = machine_array(m, outputs->results[i]);
    return machine_sequence(m, VALUE_TUPLE, outputs->count, results);
}

static lz_work as_work(machine *m, const value *v, const char *what)
{
    lz_work work = {{0}, {0}};
    if (v->kind != VALUE_NONE && list_measure(m, v, what, 2, 2) > 0) {
        as_integers(m, &v->items[0], "the size", 3, work.size);
        as_integers(m, &v->items[1], "the group", 3, work.group);
    }
    return work;
}

/* ---- The calls ---- */

static value call_function(machine *m, const value *a)
{
    const char *texts[2] = {NULL};
    lz_operand arguments[LZ_MAX_LAUNCH_OPERANDS];
    as_texts(m, &a[0], 2, texts);
    const char *name = as_text(m, &a[1], "name");
    size_t count = as_arguments(m, &a[2], arguments);
    if (!machine_is_fine(m) || !planning_check(m))
        return NO_VALUE;
    output_list outputs;
    outputs.count = definition_call(machine_site(m), m->context, texts[0], texts[1], name, count,
                                    arguments, outputs.results);
    return outputs.count == 1 ? machine_array(m, outputs.results[0])
                              : outputs_return(m, LZ_OK, &outputs);
}

/* Recordings of version 0.1 state a large matrix product as a launch of its kernel. */
static bool launch_is_product(const lz_kernel *given, size_t count, const lz_operand *arguments)
{
    static const char preamble[] =
        "#define GPU_TILE 128\n#define CPU_ROWS 192\n#define CPU_BYTES 256\n";
    return strcmp(given->name, "multiply") == 0 && strcmp(given->preamble, preamble) == 0 &&
           count == 7 && arguments[0].kind == LZ_OPERAND_ARRAY &&
           arguments[1].kind == LZ_OPERAND_ARRAY;
}

static value call_launch(machine *m, const value *a)
{
    const char *texts[3] = {"", "", ""};
    lz_operand arguments[LZ_MAX_LAUNCH_OPERANDS];
    output_list outputs;
    as_texts(m, &a[0], 3, texts);
    size_t count = as_arguments(m, &a[1], arguments);
    as_outputs(m, &a[2], &outputs);
    lz_kernel given = LZ_KERNEL_INIT;
    given.name = texts[0];
    given.preamble = texts[1];
    given.source = texts[2];
    given.work = as_work(m, &a[3], "work");
    given.cpu_work = as_work(m, &a[4], "cpu_work");
    if (!machine_is_fine(m) || !planning_check(m))
        return NO_VALUE;
    if (launch_is_product(&given, count, arguments)) {
        outputs.count = 1;
        outputs.results[0] =
            lz_matmul_at(machine_site(m), arguments[0].as.array, arguments[1].as.array);
        return outputs_return(m, LZ_OK, &outputs);
    }
    lz_status status = lz_launch_all_at(machine_site(m), m->context, &given, count, arguments,
                                        outputs.count, outputs.forms, outputs.results);
    return outputs_return(m, status, &outputs);
}

static const unsigned char *as_bytes(machine *m, const value *v, size_t *size)
{
    const char *digits = as_text(m, v, "parameters"), *end = digits + strlen(digits);
    unsigned char *bytes = machine_allocate(m, (size_t)(end - digits) / 2 + 1, 1);
    for (*size = 0; bytes && digits < end && machine_is_fine(m);
         digits += end - digits > 1 ? 2 : 1) {
        int byte = byte_read(digits, end);
        if (byte < 0)
            machine_fail(m, LZ_ERROR_PROGRAM, "parameters must be pairs of hexadecimal digits");
        bytes[(*size)++] = (unsigned char)byte;
    }
    return bytes;
}

static lz_status stand_in_run(lz_foreign_job *job)
{
    (void)job;
    return LZ_ERROR_UNSUPPORTED;
}

/* The command cannot have a program's own callbacks, and the kernels around one do not need it. */
static lz_status foreign_ensure(machine *m, const char *name)
{
    lz_foreign stand_in = LZ_FOREIGN_INIT;
    stand_in.name = name;
    stand_in.run = stand_in_run;
    return lz_register_foreign_at(machine_site(m), m->context, &stand_in);
}

static value call_foreign(machine *m, const value *a)
{
    lz_array inputs[LZ_MAX_LAUNCH_OPERANDS];
    output_list outputs;
    size_t size = 0;
    const char *name = as_text(m, &a[0], "name");
    const unsigned char *parameters = as_bytes(m, &a[1], &size);
    size_t count = list_measure(m, &a[2], "inputs", 0, LZ_MAX_LAUNCH_OPERANDS);
    for (size_t i = 0; i < count; i++)
        inputs[i] = as_array(m, &a[2].items[i], "an input");
    as_outputs(m, &a[3], &outputs);
    if (!machine_is_fine(m) || !planning_check(m))
        return NO_VALUE;
    lz_status status = foreign_ensure(m, name);
    if (status == LZ_OK)
        status = lz_call_foreign_at(machine_site(m), m->context, name, parameters, size, count,
                                    inputs, outputs.count, outputs.forms, outputs.results);
    return outputs_return(m, status, &outputs);
}

const builtin code_builtins[] = {
    {"lz.call(code, name, arguments)", .call = call_function},
    {"lz.launch(code, arguments, outputs, work=None, cpu_work=None)", .call = call_launch},
    {"lz.foreign(name, parameters, inputs, outputs)", .call = call_foreign},
    {0},
};
