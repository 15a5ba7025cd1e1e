#include "jit/user/launch.h"

#include "jit/graph/build.h"

enum {
    MOST_PARAMETER_BYTES = 1 << 16
};

void launch_array_set(launch_output *array, lz_dtype dtype, const lz_shape *shape)
{
    array->dtype = (int32_t)dtype;
    array->shape.rank = shape->rank;
    for (int axis = 0; axis < shape->rank; axis++)
        array->shape.extents[axis] = shape->extents[axis];
}

bool launch_start(call *c, launch_cluster *d, size_t argument_count, const void *arguments,
                  size_t output_count, const lz_output *outputs, size_t parameter_bytes)
{
    d->launch = NULL;
    d->operand_count = 0;
    if (output_count == 0 || !outputs || (argument_count > 0 && !arguments)) {
        call_fail(c, LZ_ERROR_ARGUMENT, "there is no output, or a list is NULL");
        return false;
    }
    if (output_count > LZ_MAX_LAUNCH_OPERANDS ||
        argument_count > LZ_MAX_LAUNCH_OPERANDS - output_count)
        call_fail(c, LZ_ERROR_LIMIT, "there are more than %d outputs and arguments",
                  LZ_MAX_LAUNCH_OPERANDS);
    if (parameter_bytes > MOST_PARAMETER_BYTES)
        call_fail(c, LZ_ERROR_LIMIT, "the parameters have more than %d bytes; pass data as arrays",
                  MOST_PARAMETER_BYTES);
    for (size_t i = 0; !c->failure && i < output_count; i++)
        if (call_check_dtype(c, outputs[i].dtype))
            call_check_shape(c, &outputs[i].shape);
    if (c->failure)
        return false;
    size_t described = output_count + (d->foreign ? argument_count : 0);
    size_t size = launch_aligned(sizeof(user_launch) + described * sizeof(launch_output)) +
                  launch_aligned(parameter_bytes);
    user_launch *launch = d->launch = calloc(1, size + output_count * sizeof(node *));
    if (!launch)
        return call_fail_with(c, error_out_of_memory());
    launch->size = size;
    launch->argument_count = argument_count;
    launch->output_count = output_count;
    launch->parameter_bytes = parameter_bytes;
    launch->foreign = d->foreign;
    for (size_t i = 0; i < output_count; i++)
        launch_array_set(&launch->outputs[i], outputs[i].dtype, &outputs[i].shape);
    return true;
}

static void initials_add(call *c, launch_cluster *d, const lz_output *outputs)
{
    for (size_t i = 0; !c->failure && i < d->launch->output_count; i++) {
        if (!outputs[i].initial)
            continue;
        node *cast = node_cast(c, call_node(c, *outputs[i].initial), outputs[i].dtype);
        node *initial = node_broadcast(c, cast, &outputs[i].shape);
        d->launch->outputs[i].initialised = initial && shape_size(&initial->shape) > 0;
        if (d->launch->outputs[i].initialised)
            d->operands[d->operand_count++] = initial;
    }
}

lz_status launch_finish(call *c, launch_cluster *d, size_t output_count, const lz_output *outputs,
                        lz_array *results)
{
    node *made[LZ_MAX_LAUNCH_OPERANDS] = {NULL};
    if (!results)
        call_fail(c, LZ_ERROR_ARGUMENT, "the list of results is NULL");
    initials_add(c, d, outputs);
    node *launched = node_launch(c, d->launch, d->operand_count, d->operands);
    for (size_t i = 0; !c->failure && i < output_count; i++)
        made[i] = node_output(c, launched, (int)i);
    return call_finish_several(c, output_count, made, results);
}
