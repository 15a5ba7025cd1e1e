/* A fixed kernel is its own source behind a few macros. */
#include "codegen/writer.h"

#include <string.h>

static void buffer_define(text *source, const char *name, lz_dtype dtype)
{
    text_print(source, "#define %s_T %s\n#define %s_BYTES %zu\n#define %s_KIND %d\n", name,
               storage_type(dtype, 1), name, lz_dtype_size(dtype), name, (int)dtype_kind_of(dtype));
    if (dtype == LZ_BFLOAT16)
        text_print(source, "#define %s_BFLOAT\n", name);
}

/* Has each definition of the kernel return at once if its first parameter, the output, is null.
 * That is how warming launches it on no elements, whatever it would make of its numbers. */
static void guarded_emit(const kernel *k, text *source)
{
    snippet heading = snippet_of("kernel void %s(", k->fixed_name);
    const char *rest = k->fixed_source;
    for (const char *found; (found = strstr(rest, heading.text));) {
        const char *end = found + strcspn(found, ",)"), *output = end, *body = strchr(end, '{') + 1;
        while (output[-1] != '*' && output[-1] != ' ')
            output--;
        text_append(source, rest, (size_t)(body - rest));
        text_print(source, "\n    if (!%.*s)\n        return;", (int)(end - output), output);
        rest = body;
    }
    text_put(source, rest);
}

void launch_macros_define(const kernel *k, text *source)
{
    text_print(source, "#define LOCAL_SIZE %d\n#define VARIANT %d\n", k->local_size,
               k->fixed_variant);
    /* Unlike get_group_id, this holds in a launch that goes in slices. */
    text_put(source, "#define GROUP_ID (get_global_id(0) / LOCAL_SIZE)\n");
}

void fixed_emit(const kernel *k, text *source)
{
    const uint8_t *types = kernel_buffer_types(k);
    if (k->long_atomics)
        text_put(source, "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n");
    launch_macros_define(k, source);
    buffer_define(source, "OUT", types[0]);
    /* The output of a kernel that works in place is its input 0 too. */
    int first = k->fixed_in_place ? 0 : 1;
    for (int i = first; i < k->buffer_count; i++)
        buffer_define(source, snippet_of("IN%d", i - first).text, types[i]);
    text_put(source, "\n");
    for (size_t i = 0; i < COUNT_OF(k->fixed_preludes) && k->fixed_preludes[i]; i++)
        text_put(source, k->fixed_preludes[i]);
    if (k->gpu_form)
        text_put(source, k->fixed_source);
    else
        guarded_emit(k, source);
}
