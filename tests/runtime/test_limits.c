/* Limits on memory and work, freezing, the log, and a driver that runs out of memory. The linker
 * sends some of the library's calls to the driver here (see tests/CMakeLists.txt). */
#include "lazuli/opencl.h"
#include "tests/helpers/support.h"

enum {
    LENGTH = 1024,
    BYTES = LENGTH * sizeof(int32_t)
};

/* ---- A driver that fails on request ---- */

typedef enum driver_call {
    CREATING,
    WRITING,
    LAUNCHING,
    DRIVER_CALLS
} driver_call;

static int failures[DRIVER_CALLS];
static size_t kernel_group_limit; /* 0 leaves the driver's */

static bool driver_fails(driver_call kind)
{
    return failures[kind] > 0 && failures[kind]-- > 0;
}

__typeof__(clCreateBuffer) __real_clCreateBuffer;
__typeof__(clEnqueueWriteBuffer) __real_clEnqueueWriteBuffer;
__typeof__(clEnqueueNDRangeKernel) __real_clEnqueueNDRangeKernel;

cl_mem __wrap_clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                             cl_int *code)
{
    if (!driver_fails(CREATING))
        return __real_clCreateBuffer(context, flags, size, host, code);
    *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return NULL;
}

cl_int __wrap_clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool waits,
                                   size_t offset, size_t size, const void *data, cl_uint count,
                                   const cl_event *events, cl_event *event)
{
    return driver_fails(WRITING) ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                                 : __real_clEnqueueWriteBuffer(queue, memory, waits, offset, size,
                                                               data, count, events, event);
}

cl_int __wrap_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel entry, cl_uint rank,
                                     const size_t *offset, const size_t *global,
                                     const size_t *local, cl_uint count, const cl_event *events,
                                     cl_event *event)
{
    for (cl_uint i = 0; i < rank; i++)
        if (global[i] > UINT32_MAX)
            return CL_INVALID_GLOBAL_WORK_SIZE;
    if (kernel_group_limit > 0 && local[0] > kernel_group_limit)
        return CL_INVALID_WORK_GROUP_SIZE;
    return driver_fails(LAUNCHING)
               ? CL_MEM_OBJECT_ALLOCATION_FAILURE
               : __real_clEnqueueNDRangeKernel(queue, entry, rank, offset, global, local, count,
                                               events, event);
}

__typeof__(clGetKernelWorkGroupInfo) __real_clGetKernelWorkGroupInfo;

cl_int __wrap_clGetKernelWorkGroupInfo(cl_kernel entry, cl_device_id id, cl_uint name, size_t size,
                                       void *answer, size_t *written)
{
    cl_int code = __real_clGetKernelWorkGroupInfo(entry, id, name, size, answer, written);
    if (kernel_group_limit > 0 && name == CL_KERNEL_WORK_GROUP_SIZE)
        *(size_t *)answer = kernel_group_limit;
    return code;
}

/* ---- Support ---- */

static struct {
    int warnings, notes;
    bool has_newline;
} logged;

/* Asking the context a question would deadlock if it were locked. */
static void log_count(lz_log_level level, const char *message, void *data)
{
    lz_counter_value(cx, LZ_KERNEL_LAUNCHES);
    logged.has_newline |= strchr(message, '\n') != NULL;
    logged.warnings += level == LZ_LOG_WARNING && strstr(message, data);
    logged.notes += level == LZ_LOG_INFO;
}

static void open_with(uint64_t memory_limit, uint64_t work_limit)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.memory_limit = memory_limit;
    options.work_limit = work_limit;
    options.log = log_count;
    options.log_data = "out of memory";
    memset(&logged, 0, sizeof logged);
    cx = lz_open(&options);
    assert_non_null(cx);
    lz_enter(cx);
}

#define OWN_CONTEXT(test) cmocka_unit_test_teardown(test, teardown_context)

static uint64_t counted(lz_counter counter)
{
    return lz_counter_value(cx, counter);
}

static void assert_tripled(lz_array array)
{
    int32_t want[LENGTH];
    for (int32_t i = 0; i < LENGTH; i++)
        want[i] = 3 * i;
    assert_ints(array, want, LENGTH);
}

/* ---- Memory ---- */

TEST(the_pool_is_counted_and_can_be_emptied)
{
    counting(LENGTH);
    lz_drop(counting(2 * LENGTH));
    lz_drop(counting(4 * LENGTH));
    assert_int_equal(counted(LZ_DEVICE_BUFFERS), 1);
    assert_int_equal(counted(LZ_DEVICE_BYTES), BYTES);
    assert_int_equal(counted(LZ_POOLED_BUFFERS), 2);
    assert_int_equal(counted(LZ_POOLED_BYTES), 6 * BYTES);
    assert_ok(lz_trim(cx));
    assert_int_equal(counted(LZ_POOLED_BUFFERS) + counted(LZ_POOLED_BYTES), 0);
    assert_int_equal(counted(LZ_DEVICE_BUFFERS), 1);
}

TEST(the_memory_limit_empties_the_pool_and_then_refuses)
{
    open_with(4 * BYTES, 0);
    lz_drop(counting(4 * LENGTH));
    lz_array x = counting(LENGTH), ballast = counting(3 * LENGTH), y = lz_mul(x, 3);
    assert_live(ballast);
    assert_int_equal(counted(LZ_POOLED_BYTES), 0);
    assert_fails(lz_eval(y), LZ_ERROR_MEMORY, "memory_limit of 16384 bytes");
    assert_carries(ints(1), LZ_ERROR_MEMORY, "memory_limit");
    lz_drop(ballast);
    assert_tripled(y);
    assert_true(counted(LZ_DEVICE_BYTES) + counted(LZ_POOLED_BYTES) <= 4 * BYTES);
}

/* Wherever an evaluation of several kernels runs out, it can be taken up again. */
TEST(a_graph_survives_running_out_halfway)
{
    open_with(8 * BYTES, 0);
    int refusals = 0;
    for (int room = 0; room < 5; room++) {
        lz_scope scope = lz_enter(cx);
        lz_array results[4];
        for (int i = 0; i < 4; i++) {
            lz_array x = counting(LENGTH - i);
            results[i] = lz_mul(x, 3);
        }
        lz_array ballast = counting((4 - room) * LENGTH);
        refusals += lz_eval_all(4, results) == LZ_ERROR_MEMORY;
        lz_drop(ballast);
        assert_ok(lz_eval_all(4, results));
        assert_tripled(results[0]);
        int32_t got[LENGTH - 3];
        assert_ok(lz_read(results[3], got, sizeof got));
        assert_int_equal(got[LENGTH - 4], 3 * (LENGTH - 4));
        assert_ok(lz_leave(scope));
        assert_int_equal(counted(LZ_DEVICE_BYTES), 0);
    }
    assert_int_equal(refusals, 4);
}

TEST(when_the_driver_runs_out_the_pool_is_emptied_for_one_more_try)
{
    open_with(0, 0);
    for (int kind = 0; kind < DRIVER_CALLS; kind++) {
        for (int count = 1; count <= 2; count++) {
            lz_array y = lz_mul(counting(LENGTH), 3);
            lz_drop(counting(2 * LENGTH));
            failures[kind] = count;
            lz_status status = kind == WRITING ? lz_status_of(ints(1)) : lz_eval(y);
            assert_int_equal(failures[kind], 0);
            assert_fails(status, count == 1 ? LZ_OK : LZ_ERROR_MEMORY,
                         count == 1 ? NULL : "CL_MEM_OBJECT_ALLOCATION_FAILURE");
            assert_true(counted(LZ_POOLED_BYTES) < 2 * BYTES);
            assert_tripled(y);
        }
    }
    assert_int_equal(logged.warnings, 2 * DRIVER_CALLS);
    assert_true(logged.notes > 0 && !logged.has_newline);
}

/* ---- Work ---- */

TEST(the_work_limit_refuses_before_anything_is_built)
{
    open_with(0, 2 * LENGTH);
    lz_array x = counting(LENGTH), y = lz_mul(x, 3), z = lz_mul(y, 3);
    assert_fails(lz_eval(z), LZ_ERROR_LIMIT, "3072 operations");
    const char *const huge[] = {"sum(x[:, None, None] * x[:, None] * x)", "sort(x)", "tile(x, 3)"};
    for (size_t i = 0; i < COUNT_OF(huge); i++)
        assert_fails(lz_eval(lz_expr(huge[i], x)), LZ_ERROR_LIMIT, "work_limit");
    assert_int_equal(programs_made(), 0);
    assert_tripled(y);
    assert_ok(lz_eval(z));
    /* What counts is the work done, not the size of the arrays in between. */
    assert_tripled(lz_expr("(x[:, None] * x)[3]", x));
}

TEST(a_host_loop_does_not_gather_its_rounds_past_the_work_limit)
{
    open_with(0, 256 * LENGTH);
    lz_array x = counting(LENGTH), u = lz_mul(x, -997);
    for (int round = 0; round < 1000; round++) {
        lz_scope scope = lz_enter(cx);
        assert_ok(lz_set(&u, lz_add(u, x)));
        assert_ok(lz_leave(scope));
    }
    assert_tripled(u);
}

TEST(nor_does_one_without_scopes)
{
    open_with(0, 1536 * LENGTH);
    lz_array x = counting(LENGTH), u = lz_mul(x, -2997);
    for (int round = 0; round < 3000; round++)
        assert_ok(lz_set(&u, lz_add(u, x)));
    assert_tripled(u);
}

/* ---- Freezing ---- */

TEST(a_frozen_loop_runs_on_what_it_has)
{
    lz_array x = counting(LENGTH);
    for (int round = 0; round < 10; round++) {
        if (round == 1)
            assert_ok(lz_freeze(cx));
        lz_scope scope = lz_enter(cx);
        assert_tripled(lz_mul(x, 3));
        assert_ok(lz_leave(scope));
    }
    assert_int_equal(counted(LZ_KERNEL_LAUNCHES), 10);
    assert_int_equal(programs_made(), 1);
    assert_int_equal(counted(LZ_DEVICE_ALLOCATIONS), 2);
}

TEST(freezing_forbids_programs_and_memory_until_it_is_undone)
{
    lz_array x = counting(LENGTH), y = lz_mul(x, 3), again = lz_mul(x, 3);
    lz_drop(counting(LENGTH));
    assert_ok(lz_freeze(cx));
    assert_fails(lz_eval(y), LZ_ERROR_FORBIDDEN, "frozen");
    assert_int_equal(programs_made(), 0);
    assert_ok(lz_thaw(cx));
    assert_tripled(y);

    assert_ok(lz_freeze(cx));
    assert_fails(lz_eval(again), LZ_ERROR_FORBIDDEN, "new buffer of 4096 bytes");
    assert_carries(ints(1), LZ_ERROR_FORBIDDEN, "frozen");
    assert_null(lz_pinned_alloc(cx, 1));
    assert_fails(lz_last_status(), LZ_ERROR_FORBIDDEN, "pinned");
    assert_ok(lz_thaw(cx));
    assert_tripled(again);
    assert_fails(lz_freeze(NULL), LZ_ERROR_HANDLE, "NULL");
}

TEST(a_frozen_pool_drops_nothing)
{
    for (int round = 0; round < 3; round++) {
        lz_scope scope = lz_enter(cx);
        for (int i = 0; i < 600; i++)
            assert_live(ints(i));
        assert_ok(lz_freeze(cx));
        assert_ok(lz_leave(scope));
    }
}

TEST(refused_groups_are_divided_only_if_the_kernel_cannot_tell)
{
    open_with(0, 0);
    kernel_group_limit = 4;
    lz_kernel k = LZ_KERNEL_INIT;
    k.name = "k";
    k.work = (lz_work){{5}, {6}};
    k.source = "kernel void k(global int *y) { y[get_global_id(0)] = get_local_id(0); }";
    assert_fails(lz_eval(lz_launch(&k, LZ_INT32, LZ_SHAPE(6))), LZ_ERROR_LIMIT, "4 items, not 6");
    k.source = "kernel void k(global int *y) { y[get_global_id(0)] = get_global_size(0); }";
    assert_holds(lz_launch(&k, LZ_INT32, LZ_SHAPE(6)), 6, 6, 6, 6, 6, 6);
    kernel_group_limit = 0;
}

TEST(a_range_too_long_for_one_launch_looks_whole_to_its_kernel)
{
    lz_kernel k = LZ_KERNEL_INIT;
    k.name = "k";
    k.work = (lz_work){{((int64_t)1 << 32) + 200}, {192}};
    k.source =
        "kernel void k(global int *y) {\n"
        "    if (get_group_id(0) + 1 == get_num_groups(0) && get_local_id(0) == 0)\n"
        "        vstore2((int2)(get_group_id(0), get_global_size(0) - get_global_id(0)), 0, y);\n"
        "}";
    int32_t last_group = (int32_t)((k.work.size[0] - 1) / 192);
    assert_holds(lz_launch(&k, LZ_INT32, LZ_SHAPE(2)), last_group, 192);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OWN_CONTEXT(refused_groups_are_divided_only_if_the_kernel_cannot_tell),
        ON_DEVICE(a_range_too_long_for_one_launch_looks_whole_to_its_kernel),
        ON_DEVICE(the_pool_is_counted_and_can_be_emptied),
        OWN_CONTEXT(the_memory_limit_empties_the_pool_and_then_refuses),
        OWN_CONTEXT(a_graph_survives_running_out_halfway),
        OWN_CONTEXT(when_the_driver_runs_out_the_pool_is_emptied_for_one_more_try),
        OWN_CONTEXT(the_work_limit_refuses_before_anything_is_built),
        OWN_CONTEXT(a_host_loop_does_not_gather_its_rounds_past_the_work_limit),
        OWN_CONTEXT(nor_does_one_without_scopes),
        ON_DEVICE(a_frozen_loop_runs_on_what_it_has),
        ON_DEVICE(freezing_forbids_programs_and_memory_until_it_is_undone),
        ON_DEVICE(a_frozen_pool_drops_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
