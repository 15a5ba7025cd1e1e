/* Devices, transfers, and the memory and OpenCL objects of the caller. */
#include "lazuli/dlpack.h"
#include "lazuli/opencl.h"
#include "tests/faults/task.h"

#include <stdio.h>
#include <string.h>

static void devices_run(void)
{
    lz_device_list *list = lz_list_devices();
    for (size_t i = 0; exists(list) && i < list->device_count; i++)
        require(list->devices[i]->name[0] && list->devices[i]->largest_buffer_bytes > 0);
    int index = lz_device_index(cx);
    bool divisible = list && (size_t)index < list->device_count && list->devices[index]->divisible;
    lz_device_list_free(list);
    char part[400];
    (void)snprintf(part, sizeof part, "%s:1", lz_device_name(cx));
    lz_context *other =
        divisible ? lz_open(&(lz_options){.size = sizeof(lz_options), .device = part}) : NULL;
    if (divisible && exists(other))
        require(lz_device_units(other) == 1);
    lz_close(other);
}

static void transfers_run(void)
{
    static const int32_t fresh[] = {4, 5, 6};
    lz_array x = ints(1, 2, 3), y = lz_add(x, 1), z = ints(0, 0, 0);
    if (passes(lz_write(x, fresh, sizeof fresh)))
        holds(x, 4, 5, 6);
    if (passes(lz_write(z, fresh, sizeof fresh)))
        holds(z, 4, 5, 6);
    int32_t *pinned = lz_pinned_alloc(cx, sizeof fresh);
    lz_token token;
    if (exists(pinned) && passes(lz_read_async(y, pinned, sizeof fresh, &token)) &&
        passes(lz_wait(token)))
        require(pinned[2] == 4 && lz_poll(token));
    passes(lz_sync(cx));
    passes(lz_pinned_free(cx, pinned));
    passes(lz_trim(cx));
}

/* A CPU device gets pages of Lazuli's own for a buffer of this size. */
static void large_run(void)
{
    lz_array zeros = lz_zeros(cx, LZ_INT32, LZ_SHAPE(1 << 20));
    if (passes(lz_eval(zeros)))
        holds(lz_index(zeros, LZ_SLICE(5, 7)), 0, 0);
}

static void contexts_run(void)
{
    lz_context *other = lz_open(&(lz_options){.size = sizeof(lz_options), .no_disk_cache = true});
    if (!exists(other))
        return;
    int32_t got[3];
    if (lz_enter(other).serial_ == 0)
        passes(lz_last_status());
    else if (passes(lz_read(lz_copy_to(other, ints(1, 2, 3)), got, sizeof got)))
        require(got[0] == 1 && got[2] == 3);
    lz_close(other);
}

/* Each wrapping must end in exactly one release. */
static void owner_release(void *owner)
{
    require(ledger_give_back(owner));
}

static void wrapping_run(void)
{
    static const int32_t data[] = {1, 2, 3};
    static _Alignas(LZ_HOST_ALIGNMENT) int32_t got[3];
    ledger_take(data, "lz_wrap");
    lz_array x = lz_wrap(cx, LZ_INT32, LZ_SHAPE(3), data, owner_release, (void *)data);
    got[2] = 0;
    if (passes(lz_eval_into(lz_add(x, 1), got, sizeof got)))
        require(got[2] == 4);
    for (int on_host = 0; on_host < 2; on_host++) {
        struct DLManagedTensorVersioned *tensor =
            lz_to_dlpack(lz_add(x, 1), on_host ? LZ_DLPACK_HOST : LZ_DLPACK_OPENCL);
        if (exists(tensor))
            holds(lz_from_dlpack(cx, tensor), 2, 3, 4);
    }
}

static void leasing_run(void)
{
    static int32_t data[3];
    lz_array total = ints(0, 0, 0);
    for (int32_t number = 1; number <= 2; number++) {
        data[0] = number;
        lz_scope round = lz_enter(cx);
        passes(lz_set(&total, lz_add(total, lz_wrap(cx, LZ_INT32, LZ_SHAPE(3), data, NULL, NULL))));
        /* Without memory for the copy, the total has no value. */
        if (!passes(round.context_ ? lz_leave(round) : lz_last_status()))
            return;
    }
    data[0] = -1;
    holds(total, 3, 0, 0);
}

static void own_buffer_use(cl_mem memory)
{
    int32_t got[3];
    cl_mem own = NULL;
    if (!passes(lz_opencl_eval_into(lz_add(ints(1, 2, 3), 1), memory)))
        return;
    ledger_take(got, "lz_opencl_wrap");
    lz_array x = lz_opencl_wrap(cx, LZ_INT32, LZ_SHAPE(3), memory, owner_release, got);
    if (passes(lz_read(x, got, sizeof got)))
        require(got[2] == 4);
    if (passes(lz_opencl_buffer_to_write(x, &own)))
        require(own != NULL);
    lz_drop(x);
}

static void opencl_run(void)
{
    cl_context context = lz_opencl_context(cx);
    cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, 256, NULL, NULL);
    if (memory) {
        own_buffer_use(memory);
        clReleaseMemObject(memory);
    }
    cl_event event = lz_opencl_event(cx);
    if (exists(event)) {
        passes(lz_opencl_wait_for(cx, 1, &event));
        clReleaseEvent(event);
    }
    for (int by_queue = 0; by_queue < 2; by_queue++) {
        lz_context *guest =
            lz_opencl_open(NULL, context, NULL, by_queue ? lz_opencl_queue(cx) : NULL);
        if (exists(guest))
            require(strcmp(lz_device_name(guest), lz_device_name(cx)) == 0);
        lz_close(guest);
    }
}

const task memory_tasks[] = {
    {.name = "devices", .run = devices_run},   {.name = "transfers", .run = transfers_run},
    {.name = "large", .run = large_run},       {.name = "contexts", .run = contexts_run},
    {.name = "wrapping", .run = wrapping_run}, {.name = "leasing", .run = leasing_run},
    {.name = "opencl", .run = opencl_run},     {0},
};
