#include "runtime/pool.h"

#include "jit/base/numbers.h"
#include "runtime/context.h"
#include "runtime/loan.h"
#include "runtime/pages.h"

#include <inttypes.h>

enum {
    GRAIN = 256,
    SPARE = GRAIN, /* after the capacity: a GPU may load a vector that starts at the last element */
    POOL_BUFFERS = 512,
    POOL_SLACK = 64 << 20 /* how far live and pooled memory together may pass the peak of live */
};

/* Sizes are rounded up by at most a 32nd, so that near ones share buffers. */
static uint64_t capacity_for(uint64_t bytes)
{
    return (uint64_t)round_up((int64_t)bytes, greatest(GRAIN, power_above((int64_t)bytes) / 64));
}

static void pool_remove(buffer_pool *pool, buffer *memory)
{
    *(memory->previous ? &memory->previous->next : &pool->newest) = memory->next;
    *(memory->next ? &memory->next->previous : &pool->oldest) = memory->previous;
    pool->bytes -= memory->capacity;
    pool->count--;
}

static void pool_drop_oldest(buffer_pool *pool)
{
    buffer *oldest = pool->oldest;
    pool_remove(pool, oldest); /* NOLINT(clang-analyzer-unix.Malloc): this moves pool->oldest on */
    clReleaseMemObject(oldest->memory);
    free(oldest);
}

void pool_trim(runtime *cx, uint64_t bytes)
{
    while (cx->pool.oldest && cx->pool.bytes > bytes)
        pool_drop_oldest(&cx->pool);
}

static buffer *buffer_allocate(call *c, uint64_t capacity)
{
    runtime *cx = runtime_of(c->graph);
    uint64_t live = cx->counters[LZ_DEVICE_BYTES] + capacity, total = cx->device.memory_bytes;
    if (live > total) {
        call_fail(c, LZ_ERROR_MEMORY,
                  "out of device memory: arrays hold %" PRIu64 " of its %" PRIu64
                  " bytes, and %" PRIu64 " more are needed",
                  live - capacity, total, capacity);
        return NULL;
    }
    int64_t peak = greatest((int64_t)live, (int64_t)cx->counters[LZ_PEAK_DEVICE_BYTES]);
    pool_trim(cx, (uint64_t)least(peak + greatest(peak / 4, POOL_SLACK), (int64_t)total) - live);
    buffer *memory = calloc(1, sizeof *memory);
    if (!memory) {
        call_fail_with(c, error_out_of_memory());
        return NULL;
    }
    cl_int code = CL_SUCCESS;
    memory->memory = pages_create(cx, capacity + SPARE, &code);
    if (code != CL_SUCCESS && cx->pool.count > 0) {
        pool_trim(cx, 0);
        memory->memory = pages_create(cx, capacity + SPARE, &code);
    }
    if (!call_check_opencl(c, code, "allocate a buffer")) {
        free(memory);
        return NULL;
    }
    memory->capacity = capacity;
    cx->counters[LZ_DEVICE_ALLOCATIONS]++;
    return memory;
}

static uint64_t largest_capacity(const runtime *cx)
{
    return cx->device.largest_buffer / GRAIN * GRAIN - SPARE;
}

bool buffer_check_size(call *c, uint64_t bytes)
{
    /* Some drivers accept a larger buffer, and then crawl. */
    uint64_t largest = largest_capacity(runtime_of(c->graph));
    if (bytes > largest)
        call_fail(c, LZ_ERROR_MEMORY,
                  "an array of %" PRIu64
                  " bytes is larger than the device's largest buffer, %" PRIu64 " bytes",
                  bytes, largest);
    return bytes <= largest;
}

buffer *buffer_create(call *c, uint64_t bytes)
{
    runtime *cx = runtime_of(c->graph);
    if (!buffer_check_size(c, bytes))
        return NULL;
    uint64_t capacity =
        (uint64_t)least((int64_t)capacity_for(bytes), (int64_t)largest_capacity(cx));
    buffer *memory = cx->pool.newest;
    while (memory && memory->capacity != capacity)
        memory = memory->next;
    if (memory)
        pool_remove(&cx->pool, memory);
    else
        memory = buffer_allocate(c, capacity);
    if (!memory)
        return NULL;
    memory->references = 1;
    cx->counters[LZ_DEVICE_BYTES] += capacity;
    if (cx->counters[LZ_DEVICE_BYTES] > cx->counters[LZ_PEAK_DEVICE_BYTES])
        cx->counters[LZ_PEAK_DEVICE_BYTES] = cx->counters[LZ_DEVICE_BYTES];
    return memory;
}

void buffer_release(runtime *cx, buffer *memory)
{
    if (!memory || --memory->references > 0)
        return;
    if (!memory->memory) {
        free(memory);
        return;
    }
    buffer_pool *pool = &cx->pool;
    buffer_set_doubt(&cx->faults, memory, (doubt){0});
    if (memory->loan) {
        loan_end(cx, memory);
        return;
    }
    cx->counters[LZ_DEVICE_BYTES] -= memory->capacity;
    memory->previous = NULL;
    memory->next = pool->newest;
    *(pool->newest ? &pool->newest->previous : &pool->oldest) = memory;
    pool->newest = memory;
    pool->bytes += memory->capacity;
    if (++pool->count > POOL_BUFFERS)
        pool_drop_oldest(pool);
}

void buffer_release_for_graph(graph *g, buffer *memory)
{
    buffer_release(runtime_of(g), memory);
}
