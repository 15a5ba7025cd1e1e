#include "runtime/evaluation/exchange.h"

#include "jit/base/numbers.h"
#include "runtime/context/context.h"
#include "runtime/memory/pool.h"

void exchange_free(exchange_buffer *exchange)
{
    if (exchange->memory)
        clReleaseMemObject(exchange->memory);
    *exchange = (exchange_buffer){0};
}

bool exchange_prepare(call *c, uint64_t bytes)
{
    runtime *cx = runtime_of(c->graph);
    exchange_buffer *exchange = &cx->exchange;
    if (bytes > exchange->bytes && !call_permit_allocation(c, "buffer", bytes))
        return false;
    if (bytes > exchange->bytes || exchange->epoch == UINT32_MAX) {
        const cl_ulong zero = 0;
        uint64_t capacity = (uint64_t)power_above(greatest((int64_t)bytes, 1 << 16));
        cl_int code = CL_SUCCESS;
        exchange_free(exchange);
        exchange->memory = scratch_create(cx, capacity, NULL, &code);
        if (code == CL_SUCCESS)
            code = clEnqueueFillBuffer(cx->queue, exchange->memory, &zero, sizeof zero, 0, capacity,
                                       0, NULL, NULL);
        if (!call_check_opencl(c, code, "allocate a buffer"))
            return false;
        exchange->bytes = capacity;
    }
    exchange->epoch++;
    return true;
}
