/* IR_CALL, IR_LAUNCH and IR_OUTPUT: the user's functions, whole kernels and foreign calls. Their
 * texts are printed into variables at the head of a listing, so that it needs nothing else to warm
 * them. */
#include "jit/ir/routine.h"
#include "jit/ir/rules.h"

#include <string.h>

ir_problem call_infer(ir_instruction *in)
{
    const user_function *function = in->as.function;
    IR_REQUIRE(in->operand_count == function->parameter_count, ARGUMENT,
               "it has the wrong number of operands");
    for (int i = 0; i < in->operand_count; i++)
        IR_REQUIRE(in->operands[i]->dtype == function->parameters[i], TYPE,
                   "an operand has another type than its parameter");
    IR_REQUIRE(in->component < function->result_count, ARGUMENT, "there is no such result");
    in->dtype = function->results[in->component];
    return operands_broadcast(in);
}

ir_problem launch_infer(ir_instruction *in)
{
    const user_launch *launch = in->as.launch;
    size_t count = launch->argument_count;
    for (size_t i = 0; i < launch->output_count; i++)
        count += launch->outputs[i].initialised != 0;
    IR_REQUIRE(in->operand_count == count, ARGUMENT, "it has the wrong number of operands");
    in->dtype = LZ_BOOL;
    in->shape = (lz_shape){0};
    return IR_SOUND;
}

/* The outputs that a function has follow their launch at once. */
ir_problem output_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 1);
    const ir_instruction *launched = in->operands[0];
    IR_REQUIRE(launched->kind == IR_LAUNCH && in->component < launched->as.launch->output_count,
               ARGUMENT, "there is no such output");
    in->dtype = (uint8_t)launched->as.launch->outputs[in->component].dtype;
    in->shape = launched->as.launch->outputs[in->component].shape;
    return IR_SOUND;
}

/* ---- Printing ---- */

static const void *code_identity(const ir_instruction *in)
{
    return in->kind == IR_CALL ? (const void *)in->as.function->owner : in->as.launch->kernel;
}

static void print_code(printer *p, const char *before, const ir_instruction *in)
{
    size_t number = 0;
    while (number < p->codes.count && code_identity(p->codes.items[number]) != code_identity(in))
        number++;
    if (number == p->codes.count)
        p->words.failed |= !list_push(&p->codes, in);
    print(p, "%scode%zu", before, number);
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

void code_write(text *out, const ir_instruction *in)
{
    const char *parts[3] = {NULL};
    if (in->kind == IR_CALL) {
        parts[0] = in->as.function->owner->source;
        parts[1] = in->as.function->owner->outline;
    } else {
        parts[0] = in->as.launch->kernel->name;
        parts[1] = in->as.launch->kernel->preamble;
        parts[2] = in->as.launch->kernel->source;
    }
    for (size_t i = 0; i < COUNT_OF(parts) && parts[i]; i++) {
        text_put(out, i > 0 ? ", " : "(");
        string_write(out, parts[i]);
    }
    text_put(out, ")");
}

void call_print(printer *p, const ir_instruction *in)
{
    const user_function *function = in->as.function;
    if (p->is_brief) {
        print_operands(p, function->name, in);
    } else {
        print_code(p, "lz.call(", in);
        print(p, ", \"%s\", [", function->name);
        for (int i = 0; i < in->operand_count; i++)
            print_value(p, i > 0 ? ", " : "", in->operands[i]);
        print(p, "])");
    }
    if (function->result_count > 1)
        print(p, "[%d]", in->component);
}

static void print_work(printer *p, const char *keyword, const lz_work *work)
{
    static const lz_work none;
    if (memcmp(work, &none, sizeof none) == 0)
        return;
    print(p, ", %s=", keyword);
    print_sizes(p, "[", 3, work->size);
    print_integers(p, ", ", 3, work->group);
    print(p, "]");
}

static void print_outputs(printer *p, const user_launch *launch,
                          const ir_instruction *const *initial)
{
    for (size_t i = 0; i < launch->output_count; i++) {
        const launch_output *output = &launch->outputs[i];
        print(p, "%s(%s", i > 0 ? ", " : ", outputs=[", lz_dtype_name((lz_dtype)output->dtype));
        print_sizes(p, ", ", output->shape.rank, output->shape.extents);
        if (output->initialised)
            print_value(p, ", ", *initial++);
        print(p, ")");
    }
    print(p, "]");
}

static void print_foreign_start(printer *p, const user_launch *launch)
{
    const unsigned char *bytes = launch_parameters(launch);
    print(p, "lz.foreign(");
    string_write(&p->words, launch->foreign->name);
    print(p, ", \"");
    for (size_t i = 0; i < launch->parameter_bytes; i++)
        print(p, "%02x", bytes[i]);
    print(p, "\"");
}

void launch_print(printer *p, const ir_instruction *in)
{
    const user_launch *launch = in->as.launch;
    const ir_instruction *const *operands = in->operands;
    int count = in->operand_count;
    if (p->is_brief) {
        print_operands(p, launch_name(launch), in);
        return;
    }
    if (launch->kernel)
        print_code(p, "lz.launch(", in);
    else
        print_foreign_start(p, launch);
    print(p, ", [");
    /* A number is data, and the kernel's parameter gives it its type. */
    for (size_t i = 0; i < launch->argument_count && i < (size_t)count; i++) {
        text_put(&p->words, i > 0 ? ", " : "");
        if (launch_passes_number(launch, i))
            print(p, "0");
        else
            print_value(p, "", operands[i]);
    }
    print(p, "]");
    print_outputs(p, launch, operands + launch->argument_count);
    print_work(p, "work", &launch->work);
    print_work(p, "cpu_work", &launch->cpu_work);
    print(p, ")");
}

void output_print(printer *p, const ir_instruction *in)
{
    print_tight(p, in->operands[0], TIGHT_ATOM);
    print(p, "[%d]", in->component);
}
