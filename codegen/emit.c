/* The outside of a kernel's source: pragmas, helpers, the signature and local memory. */
#include "codegen/emit.h"

#include "codegen/writer.h"

const char *kernel_name(const kernel *k)
{
    return k->fixed_name ? k->fixed_name : k->framing.name ? k->framing.name : "fused";
}

void parameters_declare(const kernel *k, const char *name, text *source)
{
    text_put(source, "typedef struct {\n");
    for (size_t size = sizeof(scalar); size > 0; size /= 2)
        for (size_t i = 0; i < k->parameter_count; i++)
            if (lz_dtype_size(kernel_parameters(k)[i].dtype) == size)
                text_print(source, "    %s %s;\n", spell_type(kernel_parameters(k)[i].dtype, 1),
                           parameter_name(k, i).text);
    for (int i = 0; i < k->member_count; i++)
        if (!member_copies(k, i))
            text_print(source, "    parameters%d member%d;\n", member_function(k, i), i);
    text_print(source, "} %s;\n\n", name);
}

void buffers_declare(const kernel *k, bool restricted, text *source)
{
    for (int i = 0; i < k->buffer_count; i++) {
        bool output = i < k->output_count;
        text_print(source, "    global %s%s *%s%s,\n", output ? "" : "const ",
                   storage_type(kernel_buffer_types(k)[i], 1), restricted ? "restrict " : "",
                   buffer_named(k, i).text);
    }
    text_put(source, k->checks ? "    volatile global uint *faults,\n" : "");
}

void function_open(const kernel *k, text *source)
{
    text_put(source, "{\n");
    /* Unlike NVIDIA's compiler, clang contracts only within a statement unless it is told. */
    if (k->math == LZ_MATH_FAST && !k->inline_ptx)
        text_put(source, "#if __clang_major__ >= 5\n#pragma clang fp contract(fast)\n#endif\n");
    tile_declare(k, source);
}

static void signature_emit(const kernel *k, text *source)
{
    /* With a required size, PoCL 3.1 takes the code that it makes for a program's binary for that
     * of a launch in flight, and aborts. It specialises for the local size anyway. */
    text_print(source,
               "#ifndef POCL_DEVICE_ADDRESS_BITS\n"
               "__attribute__((reqd_work_group_size(%d, 1, 1)))\n#endif\nkernel void %s(\n",
               k->local_size, kernel_name(k));
    buffers_declare(k, k->composition == SIDE_BY_SIDE, source);
    text_print(source, "%s    const parameters p)\n",
               kernel_is_linked(k) ? "    volatile global ulong *group_exchange,\n" : "");
}

static void generated_emit(const kernel *k, text *source)
{
    writer w[1] = {
        {.k = k,
         .instructions = kernel_instructions(k),
         .spelling = {.math = k->math, .gpu_form = k->gpu_form, .inline_ptx = k->inline_ptx},
         .indent = 1}};
    bool written = (kernel_is_tiled(k)                    ? tiled_emit
                    : k->framing.name                     ? frame_emit
                    : k->member_count > 0                 ? members_emit
                    : kernel_choice(k, CHOICE_COARSEN, 0) ? rounds_emit
                                                          : loops_emit)(w);
    text_put(source, text_string(&w->spelling.functions));
    text_put(source, text_string(&w->helpers));
    parameters_declare(k, "parameters", source);
    if (!k->framing.name) {
        signature_emit(k, source);
        function_open(k, source);
    }
    if (w->exchange_bytes > 0)
        text_print(source, "    local uint16 exchange[%zu];\n", (w->exchange_bytes + 63) / 64);
    text_print(source, "%s%s", text_string(&w->body), k->framing.name ? "" : "}\n");
    source->failed |= !written || w->body.failed || w->helpers.failed || w->defined.failed ||
                      w->scratch.failed || w->spelling.functions.failed ||
                      w->spelling.defined.failed;
    speller_free(&w->spelling);
    text_free(&w->body);
    text_free(&w->helpers);
    text_free(&w->defined);
    text_free(&w->scratch);
}

void kernel_emit(const kernel *k, text *source)
{
    if (k->doubles)
        text_put(source, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    if (k->math != LZ_MATH_FAST)
        text_put(source, "#pragma OPENCL FP_CONTRACT OFF\n");
    if (k->fixed_name) {
        (k->whole ? whole_emit : fixed_emit)(k, source);
        return;
    }
    text_put(source, "\n");
    generated_emit(k, source);
}
