/* A whole kernel is the user's source behind the macros that lazuli/define.h lists. */
#include "codegen/writer.h"
#include "jit/ir/routine.h"

#include <inttypes.h>

/* Guarded, since it comes with each array of the type. */
static const char bfloat_rounding[] =
    "#ifndef LZ_BFLOAT_BITS\n#define LZ_BFLOAT_BITS(v) lz_bfloat_bits(as_uint((float)(v)))\n"
    "static inline ushort lz_bfloat_bits(uint u) { return (isnan(as_float(u)) ? u | 0x400000 : "
    "u + 0x7fff + (u >> 16 & 1)) >> 16; }\n#endif\n";

static void array_define(text *source, const char *name, lz_dtype dtype, bool output)
{
    bool half = dtype == LZ_FLOAT16, bfloat = dtype == LZ_BFLOAT16;
    text_print(source,
               "#define %s_T %s\n#define %s_C %s\n#define %s_BYTES %zu\n#define %s_KIND %d\n", name,
               half ? "half" : storage_type(dtype, 1), name, spell_type(dtype, 1), name,
               lz_dtype_size(dtype), name, (int)dtype_kind_of(dtype));
    text_print(source, "#define %s_LOAD(p, i) %s\n", name,
               half     ? "vload_half(i, p)"
               : bfloat ? "as_float((uint)(p)[i] << 16)"
                        : "((p)[i])");
    if (output)
        text_print(source, "%s#define %s_STORE(p, i, v) %s\n", bfloat ? bfloat_rounding : "", name,
                   half               ? "vstore_half_rte((float)(v), i, p)"
                   : bfloat           ? "((p)[i] = LZ_BFLOAT_BITS(v))"
                   : dtype == LZ_BOOL ? "((p)[i] = (v) != 0)"
                                      : "((p)[i] = (v))");
}

/* Warming launches a kernel with no arrays, and a real launch has at least one output. The guard
 * stays on the line of the brace, so that the driver's messages have the user's line numbers. */
static void guard_emit(const user_kernel *whole, text *source)
{
    const char *joint = " if (";
    for (int i = 0; i < whole->parameter_count; i++) {
        const user_parameter *parameter = &whole->parameters[i];
        if (parameter->passing == PASS_OUTPUT) {
            text_print(source, "%s!%.*s", joint, (int)parameter->name_length, parameter->name);
            joint = " && ";
        }
    }
    text_put(source, ") return;");
}

/* Each slice of a launch is shown the whole range. */
static void range_define(const uint64_t *range, text *source)
{
    static const char *const names[] = {"global_size", "num_groups", "group_id", "global_offset"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        text_print(source, "#undef get_%s\n", names[i]);
    text_put(source, "#define get_global_size(d) ((size_t)(");
    for (int i = 0; i < 3 && range[i] > 0; i++)
        text_print(source, "(d) == %d ? %" PRIu64 "UL : ", i, range[i]);
    text_put(source, "1))\n#define get_num_groups(d) (get_global_size(d) / get_local_size(d))\n"
                     "#define get_group_id(d) (get_global_id(d) / get_local_size(d))\n"
                     "#define get_global_offset(d) ((size_t)0)\n");
}

void whole_emit(const kernel *k, text *source)
{
    const user_kernel *whole = k->whole;
    text_print(source, "#define LZ_GPU_FORM %d\n#define LZ_DOUBLES %d\n", k->gpu_form, k->doubles);
    for (int i = 0; i < 3 && k->group[0] > 0; i++)
        text_print(source, "#define LZ_GROUP_%d %u\n", i, k->group[i] > 0 ? k->group[i] : 1);
    if (k->sliced_range[0] > 0)
        range_define(k->sliced_range, source);
    for (int i = 0; i < k->buffer_count; i++) {
        bool output = i < k->output_count;
        snippet name = output ? snippet_of("OUT%d", i) : snippet_of("IN%d", i - k->output_count);
        array_define(source, name.text, kernel_buffer_types(k)[i], output);
    }
    /* PoCL 3.1 aborts if the binary of a running kernel with a required size is fetched. */
    text_print(source,
               "#ifdef POCL_DEVICE_ADDRESS_BITS\n"
               "#define reqd_work_group_size work_group_size_hint\n#endif\n%s\n#line 1\n",
               whole->preamble);
    text_append(source, whole->source, whole->body);
    if (!k->gpu_form && k->group[0] > 0)
        guard_emit(whole, source);
    text_print(source, "%s\n", whole->source + whole->body);
}
