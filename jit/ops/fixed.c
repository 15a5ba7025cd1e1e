#include "jit/ops/fixed.h"

#include "jit/graph/nodes.h"

#include <string.h>

enum {
    OPERATION_WEIGHT = 4,
    GPU_GROUPS_PER_UNIT = 16,
    CPU_GROUPS_PER_UNIT = 4
};

int fixed_local_size(const call *c, int local_bytes_each)
{
    const device_limits *limits = call_limits(c);
    int size = limits->gpu_form ? WIDEST_FIXED_GROUP : 1;
    /* Drivers take a little local memory for themselves, so all of it is too much. */
    while (size > 1 &&
           (size > limits->max_local_size || size * local_bytes_each >= limits->local_bytes))
        size /= 2;
    return size;
}

fixed_launch fixed_launch_over(const call *c, const char *source, const char *name, int variant,
                               int64_t count, int64_t grain)
{
    int local_size = fixed_local_size(c, 0);
    int64_t most = (int64_t)call_limits(c)->compute_units *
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

node *fixed_weigh(node *result, int count, node *const *inputs)
{
    int64_t weight = OPERATION_WEIGHT;
    for (int i = 0; i < count; i++)
        weight += inputs[i]->weight;
    if (result && result->operand_count > 0)
        result->weight = (uint32_t)least(weight, MAX_WEIGHT);
    return result;
}

const fixed_launch *fixed_launch_of(const node *n, const char *source, const char *name)
{
    const fixed_launch *launch = n->kind == NODE_KERNEL ? &n->as.detail->launch : NULL;
    bool found = launch && launch->source == source && (!name || strcmp(launch->name, name) == 0);
    return found ? launch : NULL;
}

const node *node_under_cast(const node *n)
{
    return n->kind == NODE_APPLY && n->op == OP_CAST ? n->operands[0] : n;
}

node *node_whole(call *c, lz_dtype dtype, int64_t value)
{
    return node_scalar(c, dtype, lz_operand_int(value));
}

node *node_window(call *c, node *source, int64_t start, int64_t count)
{
    if (!source)
        return NULL;
    bool inside = start >= 0 && start + count <= source->shape.extents[0];
    index_map map = {.offset = {start},
                     .step = {1},
                     .moves = {1},
                     .boundary = {inside ? BOUNDARY_NONE : BOUNDARY_EDGE}};
    return node_view(c, source, &(lz_shape){1, {count}}, &map);
}
