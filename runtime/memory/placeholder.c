#include "runtime/memory/placeholder.h"

#include "jit/graph/build.h"
#include "lazuli/warm.h"
#include "runtime/context/context.h"

buffer *placeholder_create(call *c)
{
    buffer *memory = calloc(1, sizeof *memory);
    if (memory)
        memory->references = 1;
    else
        call_fail_with(c, error_out_of_memory());
    return memory;
}

node *node_placeholder(call *c, lz_dtype dtype, const lz_shape *shape)
{
    if (shape_size(shape) == 0)
        return node_empty(c, dtype, shape);
    buffer *memory = placeholder_create(c);
    return memory ? node_buffer(c, dtype, shape, memory) : NULL;
}

lz_array lz_placeholder_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape)
{
    call c;
    bool sound = call_begin(&c, site, "placeholder", context) && call_check_dtype(&c, dtype) &&
                 call_check_shape(&c, &shape);
    return call_finish(&c, sound ? node_placeholder(&c, dtype, &shape) : NULL);
}

bool buffer_check_real(call *c, const buffer *memory)
{
    if (!memory->memory && memory->taint.fault)
        call_fail_with(c, error_retain(memory->taint.fault));
    else if (!memory->memory)
        call_fail(c, LZ_ERROR_ARGUMENT, "%s",
                  c->graph->plan_only ? "the context only plans, so its arrays have no values"
                                      : "the array depends on a placeholder, which has no values");
    return memory->memory != NULL;
}
