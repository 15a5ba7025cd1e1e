/* The user's OpenCL C, as far as Lazuli reads it itself. An input that starts with "version" is the
 * outline of a definition, a newline and its text; any other is the source of a whole kernel. */
#include "jit/ir/routine.h"
#include "jit/lang/defined.h"
#include "tests/fuzz/planning.h"

static lz_array function_call(lz_context *context, char *outline, size_t count,
                              const lz_operand *arguments)
{
    char *code = outline + strcspn(outline, "\n");
    if (*code)
        *code++ = '\0';
    char name[64] = "";
    const char *function = strstr(outline, "function ");
    if (function)
        sscanf(function, "function %63s", name);
    lz_array results[LZ_MAX_RESULTS];
    size_t made = definition_call(NULL, context, code, outline, name, count, arguments, results);
    return results[made - 1];
}

static lz_array kernel_launch(lz_context *context, const char *source, size_t count,
                              const lz_operand *arguments)
{
    lz_kernel given = LZ_KERNEL_INIT;
    given.source = source;
    lz_output form = {LZ_FLOAT32, LZ_SHAPE(100), NULL};
    lz_array result;
    lz_launch_all(context, &given, count, arguments, 1, &form, &result);
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    planning p = {0};
    planning_begin(&p, size % 2 ? WIDE_CPU : NVIDIA_GPU, LZ_MATH_DEFAULT, NULL);
    lz_operand arguments[] = {LZ_OPERAND(lz_placeholder(p.context, LZ_FLOAT32, LZ_SHAPE(100))),
                              LZ_OPERAND(3), LZ_OPERAND(1)};
    for (size_t count = 1; count <= COUNT_OF(arguments); count++) {
        char *input = input_copy(data, size);
        lz_eval(strncmp(input, "version", strlen("version")) == 0
                    ? function_call(p.context, input, count, arguments)
                    : kernel_launch(p.context, input, count, arguments));
        free(input);
    }
    planning_end(&p);
    planning_close(&p);
    return 0;
}
