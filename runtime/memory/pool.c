#include "runtime/memory/pool.h"

#include "jit/base/numbers.h"
#include "jit/user/routines.h"
#include "lazuli/extend.h"
#include "runtime/context/context.h"
#include "runtime/context/log.h"
#include "runtime/memory/faults.h"
#include "runtime/memory/loan.h"
#include "runtime/memory/pages.h"

#include <inttypes.h>

enum {
    GRAIN = 256,
    SPARE = GRAIN, /* after the capacity: a GPU may load a vector that starts at the last element */
    POOL_BUFFERS = 512,
    LENT_RATIO = 4, /* how much larger than it needs a temporary's buffer may be */
    /* The driver frees a buffer only once queued work is done with it, so dropping one counts as
     * running ahead of the device: 64 MiB as much as all the launches between two waits. */
    DROPPED_BYTES_PER_LAUNCH = 128 << 10,
    POOL_SLACK = 64 << 20 /* how far live and pooled memory together may pass the peak of live */
};

/* Sizes are rounded up by at most a 32nd, so that near ones share buffers. */
static uint64_t capacity_for(uint64_t bytes)
{
    return (uint64_t)round_up((int64_t)bytes, greatest(GRAIN, power_above((int64_t)bytes) / 64));
}

static void pool_remove(runtime *cx, buffer *memory)
{
    *(memory->previous ? &memory->previous->next : &cx->pool.newest) = memory->next;
    *(memory->next ? &memory->next->previous : &cx->pool.oldest) = memory->previous;
    cx->counters[LZ_POOLED_BYTES] -= memory->capacity;
    cx->counters[LZ_POOLED_BUFFERS]--;
}

static void pool_drop_oldest(runtime *cx)
{
    buffer *oldest = cx->pool.oldest;
    pool_remove(cx, oldest); /* NOLINT(clang-analyzer-unix.Malloc): this moves the oldest on */
    cx->unpaced += oldest->capacity / DROPPED_BYTES_PER_LAUNCH;
    clReleaseMemObject(oldest->memory);
    free(oldest);
}

void pool_trim(runtime *cx, uint64_t bytes)
{
    while (cx->pool.oldest && cx->counters[LZ_POOLED_BYTES] > bytes)
        pool_drop_oldest(cx);
}

lz_status lz_trim_at(lz_site site, lz_context *context)
{
    call c;
    if (call_begin(&c, site, "trim", context))
        pool_trim(runtime_of(c.graph), 0);
    return call_finish_status(&c);
}

bool pool_relieve(runtime *cx, cl_int code)
{
    if (code == CL_SUCCESS ||
        (opencl_status(code) != LZ_ERROR_MEMORY && code != CL_OUT_OF_RESOURCES))
        return false;
    log_later(cx, LZ_LOG_WARNING,
              "the driver ran out of memory (%s); emptying the pool of %" PRIu64
              " bytes and trying again",
              opencl_code_name(code), cx->counters[LZ_POOLED_BYTES]);
    pool_trim(cx, 0);
    if (!cx->frozen)
        foreigns_trim(&cx->graph, 0);
    /* A released buffer lasts as long as queued work uses it. */
    clFinish(cx->queue);
    return true;
}

cl_mem scratch_create(runtime *cx, uint64_t bytes, void *contents, cl_int *code)
{
    cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
    cl_mem memory = clCreateBuffer(cx->opencl, flags, bytes, contents, code);
    return pool_relieve(cx, *code) ? clCreateBuffer(cx->opencl, flags, bytes, contents, code)
                                   : memory;
}

bool call_permit_allocation(call *c, const char *what, uint64_t bytes)
{
    if (runtime_of(c->graph)->frozen)
        call_fail(c, LZ_ERROR_FORBIDDEN,
                  "the context is frozen, and this needs a new %s of %" PRIu64 " bytes", what,
                  bytes);
    return !runtime_of(c->graph)->frozen;
}

/* Drops what the pool, and then the foreign calls, must lose for a new buffer to fit. */
static bool pool_make_room(call *c, uint64_t capacity)
{
    runtime *cx = runtime_of(c->graph);
    bool limited = cx->options.memory_limit < cx->device.memory_bytes;
    uint64_t total = limited ? cx->options.memory_limit : cx->device.memory_bytes;
    uint64_t live = cx->counters[LZ_DEVICE_BYTES] + capacity;
    uint64_t kept = live > total ? 0 : foreigns_trim(c->graph, total - live);
    if (live + kept > total)
        return call_fail(c, LZ_ERROR_MEMORY,
                         "out of device memory: arrays hold %" PRIu64 " of %s %" PRIu64
                         " bytes, and %" PRIu64 " more are needed",
                         live + kept - capacity, limited ? "the memory_limit of" : "its", total,
                         capacity);
    int64_t peak = greatest((int64_t)live, (int64_t)cx->counters[LZ_PEAK_DEVICE_BYTES]);
    pool_trim(cx, (uint64_t)least(peak + greatest(peak / 4, POOL_SLACK), (int64_t)(total - kept)) -
                      live);
    return true;
}

static buffer *buffer_allocate(call *c, uint64_t capacity)
{
    runtime *cx = runtime_of(c->graph);
    if (!call_permit_allocation(c, "buffer", capacity) || !pool_make_room(c, capacity))
        return NULL;
    buffer *memory = calloc(1, sizeof *memory);
    if (!memory) {
        call_fail_with(c, error_out_of_memory());
        return NULL;
    }
    cl_int code = CL_SUCCESS;
    memory->memory = pages_create(cx, capacity + SPARE, &code);
    if (pool_relieve(cx, code))
        memory->memory = pages_create(cx, capacity + SPARE, &code);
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

lz_status lz_permit_allocation_at(lz_site site, lz_context *context, uint64_t bytes)
{
    call c;
    if (call_begin(&c, site, "allocate", context) && call_check_device(&c) &&
        buffer_check_size(&c, bytes) && call_permit_allocation(&c, "buffer", bytes))
        pool_make_room(&c, bytes);
    return call_finish_status(&c);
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
        pool_remove(cx, memory);
    else
        memory = buffer_allocate(c, capacity);
    if (!memory)
        return NULL;
    memory->references = 1;
    cx->counters[LZ_DEVICE_BUFFERS]++;
    cx->counters[LZ_DEVICE_BYTES] += capacity;
    if (cx->counters[LZ_DEVICE_BYTES] > cx->counters[LZ_PEAK_DEVICE_BYTES])
        cx->counters[LZ_PEAK_DEVICE_BYTES] = cx->counters[LZ_DEVICE_BYTES];
    return memory;
}

/* Where memory is short, the room that a larger buffer wastes matters more than an allocation. */
buffer *buffer_create_temporary(call *c, uint64_t bytes)
{
    const runtime *cx = runtime_of(c->graph);
    uint64_t needed = capacity_for(bytes), best = UINT64_MAX;
    uint64_t held = needed + cx->counters[LZ_DEVICE_BYTES] + cx->counters[LZ_POOLED_BYTES];
    if (held > cx->options.memory_limit / 2 || held > cx->device.memory_bytes / 2)
        return buffer_create(c, bytes);
    for (const buffer *spare = cx->pool.newest; spare && best != needed; spare = spare->next)
        if (spare->capacity >= needed && spare->capacity < best)
            best = spare->capacity;
    return buffer_create(c, best <= LENT_RATIO * needed ? best : bytes);
}

bool buffer_fill(call *c, const buffer *memory, const void *element, size_t width, uint64_t from,
                 uint64_t bytes)
{
    runtime *cx = runtime_of(c->graph);
    cl_int code =
        clEnqueueFillBuffer(cx->queue, memory->memory, element, width, from, bytes, 0, NULL, NULL);
    if (pool_relieve(cx, code))
        code = clEnqueueFillBuffer(cx->queue, memory->memory, element, width, from, bytes, 0, NULL,
                                   NULL);
    return call_check_opencl(c, code, "fill a buffer");
}

bool buffer_clear(call *c, const buffer *memory, uint64_t from)
{
    static const cl_ulong zero = 0;
    return buffer_fill(c, memory, &zero, from % sizeof zero == 0 ? sizeof zero : 1, from,
                       memory->capacity + SPARE - from);
}

void buffer_release(runtime *cx, buffer *memory)
{
    if (!memory || --memory->references > 0)
        return;
    buffer_pool *pool = &cx->pool;
    buffer_set_taint(&cx->faults, memory, (taint){0});
    if (memory->loan || memory->vacated)
        loan_end(cx, memory->loan ? memory->loan : memory->vacated);
    memory->vacated = NULL;
    if (memory->loan || !memory->memory) {
        free(memory);
        return;
    }
    cx->counters[LZ_DEVICE_BUFFERS]--;
    cx->counters[LZ_DEVICE_BYTES] -= memory->capacity;
    memory->previous = NULL;
    memory->next = pool->newest;
    *(pool->newest ? &pool->newest->previous : &pool->oldest) = memory;
    pool->newest = memory;
    cx->counters[LZ_POOLED_BYTES] += memory->capacity;
    /* A frozen context could not get the buffer back. */
    if (++cx->counters[LZ_POOLED_BUFFERS] > POOL_BUFFERS && !cx->frozen)
        pool_drop_oldest(cx);
}

void buffer_release_for_graph(graph *g, buffer *memory)
{
    buffer_release(runtime_of(g), memory);
}
