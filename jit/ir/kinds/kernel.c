/* IR_KERNEL, and the sizing of its launches. */
#include "jit/base/numbers.h"
#include "jit/ir/fixed.h"
#include "jit/ir/rules.h"

enum {
    GPU_GROUPS_PER_UNIT = 16,
    CPU_GROUPS_PER_UNIT = 4
};

ir_problem kernel_infer(ir_instruction *in)
{
    IR_REQUIRE(in->operand_count <= FIXED_MAX_INPUTS, ARGUMENT, "there are too many inputs");
    if (in->as.kernel->in_place) {
        IR_REQUIRE(in->operand_count > 0, ARGUMENT, "there is no input to write over");
        in->dtype = in->operands[0]->dtype;
        in->shape = in->operands[0]->shape;
    }
    return IR_SOUND;
}

/* For people only: a recording is printed before any expansion. */
void kernel_print(printer *p, const ir_instruction *in)
{
    print_operands(p, in->as.kernel->name, in);
}

const ir_instruction *ir_kernel(ir_builder *b, lz_dtype dtype, const lz_shape *shape,
                                const fixed_launch *launch, int count,
                                const ir_instruction *const *inputs)
{
    return ir_add(b, (ir_instruction){IR_KERNEL, (uint8_t)dtype, .operand_count = (uint8_t)count,
                                      .operands = inputs, .as.kernel = launch, .shape = *shape});
}

int64_t fixed_touched(const fixed_launch *launch, int input, int64_t size)
{
    int64_t most = launch->touched[input + 1];
    return most == 0 ? size : greatest(least(most, size), 0);
}

int fixed_local_size(const device_limits *limits, int local_bytes_each)
{
    int size = limits->gpu_form ? WIDEST_FIXED_GROUP : 1;
    /* Drivers take a little local memory for themselves, so all of it is too much. */
    while (size > 1 &&
           (size > limits->max_local_size || size * local_bytes_each >= limits->local_bytes))
        size /= 2;
    return size;
}

fixed_launch fixed_launch_over(const device_limits *limits, const char *source, const char *name,
                               int variant, int64_t count, int64_t grain)
{
    int local_size = fixed_local_size(limits, 0);
    int64_t most = (int64_t)limits->compute_units *
                   (local_size > 1 ? GPU_GROUPS_PER_UNIT : CPU_GROUPS_PER_UNIT);
    int64_t each = greatest(grain, divide_up(count, greatest(most, 1) * local_size));
    int64_t share = each * local_size;
    return (fixed_launch){.name = name,
                          .source = source,
                          .numbers = {count, share},
                          .number_count = 2,
                          .groups = divide_up(count, share),
                          .local_size = local_size,
                          .variant = variant};
}

void fixed_append_all(fixed_launch *launch, size_t count, const int64_t *numbers)
{
    for (size_t i = 0; i < count; i++)
        launch->numbers[launch->number_count++] = numbers[i];
}
