/* Lazuli on the caller's OpenCL objects. The tests of buffers run in both kernel forms. */
#include "lazuli/opencl.h"
#include "tests/helpers/support.h"

enum {
    LENGTH = 64,
    BYTES = LENGTH * sizeof(int32_t)
};

static int releases;

static void release_count(void *counter)
{
    ++*(int *)counter;
}

static int setup_form(const char *form)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.kernel_form = form;
    cx = lz_open(&options);
    releases = 0;
    return cx && lz_enter(cx).serial_ != 0 ? 0 : -1;
}

static int setup_cpu_form(void **state __attribute__((unused)))
{
    return setup_form("cpu");
}

static int setup_gpu_form(void **state __attribute__((unused)))
{
    return setup_form("gpu");
}

#define IN_BOTH_FORMS(test)                                                  \
    cmocka_unit_test_setup_teardown(test, setup_cpu_form, teardown_context), \
        cmocka_unit_test_setup_teardown(test, setup_gpu_form, teardown_context)

/* 0, 1, 2, ... */
static cl_mem buffer_counting(cl_mem_flags flags, size_t count)
{
    int32_t values[LENGTH];
    for (int32_t i = 0; i < LENGTH; i++)
        values[i] = i;
    cl_mem memory = clCreateBuffer(lz_opencl_context(cx), flags | CL_MEM_COPY_HOST_PTR,
                                   count * sizeof *values, values, NULL);
    assert_non_null(memory);
    return memory;
}

static int32_t element_at(cl_mem memory, size_t index)
{
    int32_t value = -1;
    assert_int_equal(clEnqueueReadBuffer(lz_opencl_queue(cx), memory, CL_TRUE, index * sizeof value,
                                         sizeof value, &value, 0, NULL, NULL),
                     CL_SUCCESS);
    return value;
}

static void first_set(cl_mem memory, int32_t value)
{
    assert_int_equal(clEnqueueWriteBuffer(lz_opencl_queue(cx), memory, CL_TRUE, 0, sizeof value,
                                          &value, 0, NULL, NULL),
                     CL_SUCCESS);
}

static void assert_steps(lz_array array, int32_t first, int32_t step)
{
    int32_t want[LENGTH];
    for (int32_t i = 0; i < LENGTH; i++)
        want[i] = first + i * step;
    assert_ints(array, want, (size_t)lz_size(array));
}

static uint64_t counted(lz_counter counter)
{
    return lz_counter_value(cx, counter);
}

/* ---- Contexts ---- */

TEST(a_context_opens_on_any_of_the_three_objects)
{
    cl_context context = lz_opencl_context(cx);
    cl_device_id id = lz_opencl_device(cx);
    cl_command_queue queue = lz_opencl_queue(cx);
    for (int given = 1; given < 8; given++) {
        lz_options options = LZ_OPTIONS_INIT;
        options.device = "none";
        lz_context *guest = lz_opencl_open(&options, given & 1 ? context : NULL,
                                           given & 2 ? id : NULL, given & 4 ? queue : NULL);
        assert_true(lz_opencl_device(guest) == id);
        assert_int_equal(lz_opencl_context(guest) == context, given != 2);
        assert_int_equal(lz_opencl_queue(guest) == queue, given >= 4);
        assert_string_equal(lz_device_name(guest), lz_device_name(cx));
        lz_close(guest);
    }
    assert_holds(ints(1, 2), 1, 2);
}

TEST(a_context_outlives_the_callers_references)
{
    lz_context *host = cx;
    cx = lz_opencl_open(NULL, NULL, NULL, lz_opencl_queue(host));
    lz_close(host);
    lz_enter(cx);
    assert_steps(lz_mul(counting(LENGTH), 3), 0, 3);
}

TEST(objects_that_do_not_fit_are_refused)
{
    assert_null(lz_opencl_open(NULL, NULL, NULL, NULL));
    assert_fails(lz_last_status(), LZ_ERROR_ARGUMENT, "all NULL");
    lz_context *other = context_on(NULL), *none = context_on("none");
    assert_null(lz_opencl_open(NULL, lz_opencl_context(other), NULL, lz_opencl_queue(cx)));
    assert_fails(lz_last_status(), LZ_ERROR_ARGUMENT, "another cl_context");
    cl_command_queue unordered = clCreateCommandQueue(lz_opencl_context(cx), lz_opencl_device(cx),
                                                      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (unordered) {
        assert_null(lz_opencl_open(NULL, NULL, NULL, unordered));
        assert_fails(lz_last_status(), LZ_ERROR_UNSUPPORTED, "out of order");
        clReleaseCommandQueue(unordered);
    }
    assert_null(lz_opencl_queue(none));
    assert_fails(lz_last_status(), LZ_ERROR_NO_DEVICE, "without a device");

    cl_mem memory = buffer_counting(0, LENGTH);
    cl_event events[] = {lz_opencl_event(cx), NULL};
    lz_enter(other);
    assert_carries(lz_opencl_wrap(other, LZ_INT32, LZ_SHAPE(1), memory, NULL, NULL),
                   LZ_ERROR_ARGUMENT, "another cl_context");
    assert_fails(lz_opencl_wait_for(other, 1, events), LZ_ERROR_ARGUMENT, "another cl_context");
    assert_fails(lz_opencl_wait_for(cx, 2, events), LZ_ERROR_ARGUMENT, "event 1 is NULL");
    assert_fails(lz_opencl_wait_for(cx, 1, NULL), LZ_ERROR_ARGUMENT, "NULL");
    clReleaseEvent(events[0]);
    clReleaseMemObject(memory);
    lz_close(other);
    lz_close(none);
}

/* ---- The caller's buffers ---- */

TEST(a_buffer_goes_in_and_out_without_a_copy)
{
    cl_mem in = buffer_counting(CL_MEM_READ_ONLY, LENGTH), out = buffer_counting(0, LENGTH);
    lz_scope scope = lz_enter(cx);
    lz_array x = lz_opencl_wrap(cx, LZ_INT32, LZ_SHAPE(LENGTH - 3), in, release_count, &releases);
    clReleaseMemObject(in);
    assert_ok(lz_opencl_eval_into(lz_mul(x, 3), out));
    assert_int_equal(element_at(out, LENGTH - 4), 3 * (LENGTH - 4));
    assert_int_equal(element_at(out, LENGTH - 3), LENGTH - 3);
    assert_int_equal(counted(LZ_KERNEL_LAUNCHES), 1);
    assert_int_equal(counted(LZ_DEVICE_ALLOCATIONS), 0);
    assert_int_equal(releases, 0);
    assert_ok(lz_leave(scope));
    assert_int_equal(releases, 1);
    clReleaseMemObject(out);
}

TEST(a_buffer_that_kernels_cannot_use_is_copied)
{
    const cl_mem_flags flags[] = {0, CL_MEM_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        uint64_t copies = counted(LZ_BUFFER_COPIES);
        cl_mem memory = buffer_counting(flags[i], 5);
        lz_array x = lz_opencl_wrap(cx, LZ_INT32, LZ_SHAPE(5), memory, release_count, &releases);
        assert_int_equal(counted(LZ_BUFFER_COPIES) - copies, i > 0 || limits_of(cx)->gpu_form);
        assert_steps(x, 0, 1);
        assert_ok(lz_drop(x));
        assert_int_equal(releases, i + 1);
        clReleaseMemObject(memory);
    }
}

TEST(strides_and_offsets_select_elements)
{
    for (size_t count = 11; count <= LENGTH; count += LENGTH - 11) {
        cl_mem memory = buffer_counting(0, count);
        const int64_t strides[] = {1, -2};
        assert_holds(
            lz_opencl_wrap_strided(cx, LZ_INT32, LZ_SHAPE(2, 3), strides, 9, memory, NULL, NULL), 9,
            7, 5, 10, 8, 6);
        assert_holds(
            lz_opencl_wrap_strided(cx, LZ_INT32, LZ_SHAPE(2, 2), NULL, 7, memory, NULL, NULL), 7, 8,
            9, 10);
        clReleaseMemObject(memory);
    }
}

TEST(elements_outside_a_buffer_are_refused)
{
    cl_mem memory = buffer_counting(0, 4);
    const int64_t back[] = {-1};
    const int64_t offsets[] = {1, -1, INT64_MAX, 2};
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        assert_carries(lz_opencl_wrap_strided(cx, LZ_INT32, LZ_SHAPE(4), i == 3 ? back : NULL,
                                              offsets[i], memory, release_count, &releases),
                       LZ_ERROR_ARGUMENT, i == 0 ? "needs 20 bytes" : "outside");
    assert_carries(lz_opencl_wrap(cx, LZ_INT32, LZ_SHAPE(4), NULL, release_count, &releases),
                   LZ_ERROR_ARGUMENT, "NULL");
    assert_int_equal(releases, 5);
    assert_fails(lz_opencl_eval_into(counting(5), memory), LZ_ERROR_ARGUMENT, "has 16");
    assert_int_equal(lz_size(lz_opencl_wrap(cx, LZ_INT32, LZ_SHAPE(0), NULL, NULL, NULL)), 0);
    clReleaseMemObject(memory);
}

TEST(a_wrapped_buffer_is_written_only_on_request)
{
    cl_mem memory = buffer_counting(0, LENGTH), own = NULL;
    lz_array x = lz_opencl_wrap(cx, LZ_INT32, LZ_SHAPE(LENGTH), memory, NULL, NULL);
    assert_ok(lz_opencl_buffer_to_write(x, &own));
    assert_true(own == memory);
    assert_ok(lz_opencl_eval_into(x, memory));
    assert_ok(lz_opencl_eval_into(lz_expr("x[::-1]", x), memory));
    assert_steps(x, 0, 1);

    x = lz_opencl_wrap(cx, LZ_INT32, LZ_SHAPE(LENGTH), memory, NULL, NULL);
    assert_steps(x, LENGTH - 1, -1);
    lz_array twin = lz_opencl_wrap(cx, LZ_INT32, LZ_SHAPE(LENGTH), memory, NULL, NULL);
    assert_ok(lz_opencl_buffer_to_write(twin, &own));
    assert_true(own != memory);
    const int32_t zeros[LENGTH] = {0};
    assert_ok(lz_write(x, zeros, BYTES));
    assert_int_equal(element_at(memory, 0), LENGTH - 1);
    clReleaseMemObject(memory);
}

/* ---- Lazuli's buffers ---- */

TEST(only_one_handle_sees_a_write)
{
    cl_mem read = NULL, written = NULL;
    lz_array x = lz_mul(counting(LENGTH), 3);
    assert_ok(lz_opencl_buffer(x, &read));
    assert_int_equal(element_at(read, 5), 15);
    assert_ok(lz_opencl_buffer_to_write(x, &written));
    assert_true(written == read);

    for (int32_t kind = 0; kind < 3; kind++) {
        lz_array other = kind == 0   ? lz_ref(x)
                         : kind == 1 ? lz_mul(x, 3)
                                     : lz_reshape(x, LZ_SHAPE(LENGTH, 1));
        if (kind == 2)
            assert_ok(lz_eval(other));
        assert_ok(lz_opencl_buffer_to_write(x, &written));
        first_set(written, 100);
        int32_t got[LENGTH];
        assert_ok(lz_read(x, got, BYTES));
        assert_true(got[0] == 100 && got[LENGTH - 1] == 3 * (LENGTH - 1));
        assert_steps(other, 0, kind == 1 ? 9 : 3);
        assert_ok(lz_opencl_buffer_to_write(x, &written));
        first_set(written, 0);
    }
    assert_int_equal(counted(LZ_BUFFER_COPIES), 3);
}

TEST(an_array_without_a_sound_buffer_gives_none)
{
    cl_mem memory = NULL, out = buffer_counting(0, LENGTH);
    assert_ok(lz_opencl_buffer(counting(0), &memory));
    assert_null(memory);
    assert_fails(lz_opencl_eval_into(lz_take(ints(1, 2), ints(0, 5)), out), LZ_ERROR_INDEX, "5");
    assert_fails(lz_opencl_buffer(lz_take(ints(1, 2), ints(0, 6)), &memory), LZ_ERROR_INDEX, "6");
    assert_fails(lz_opencl_buffer_to_write(lz_placeholder(cx, LZ_INT32, LZ_SHAPE(2)), &memory),
                 LZ_ERROR_ARGUMENT, "placeholder");
    assert_null(memory);
    assert_fails(lz_opencl_buffer(ints(1), NULL), LZ_ERROR_ARGUMENT, "NULL");
    clReleaseMemObject(out);
}

/* ---- Events ---- */

TEST(events_order_work_between_queues)
{
    cl_command_queue other =
        clCreateCommandQueue(lz_opencl_context(cx), lz_opencl_device(cx), 0, NULL);
    cl_mem in = buffer_counting(0, LENGTH), out = buffer_counting(0, LENGTH);
    lz_array tripled = lz_mul(lz_opencl_wrap(cx, LZ_INT32, LZ_SHAPE(LENGTH), in, NULL, NULL), 3);
    assert_ok(lz_opencl_eval_into(tripled, out)); /* a kernel's first launch is waited for */

    const int32_t seven = 7;
    int32_t got = 0;
    cl_event gate = clCreateUserEvent(lz_opencl_context(cx), NULL), written = NULL;
    clEnqueueWriteBuffer(other, in, CL_FALSE, 0, sizeof seven, &seven, 1, &gate, &written);
    clFlush(other);
    assert_ok(lz_opencl_wait_for(cx, 1, &written));
    assert_ok(lz_opencl_eval_into(tripled, out));
    cl_event computed = lz_opencl_event(cx);
    clEnqueueReadBuffer(other, out, CL_FALSE, 0, sizeof got, &got, 1, &computed, NULL);
    cl_int progress = CL_COMPLETE;
    clGetEventInfo(computed, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress, &progress, NULL);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(other);
    assert_true(progress > CL_COMPLETE);
    assert_int_equal(got, 21);
    clReleaseEvent(gate);
    clReleaseEvent(written);
    clReleaseEvent(computed);
    clReleaseMemObject(in);
    clReleaseMemObject(out);
    clReleaseCommandQueue(other);
}

/* Whether it is copied depends on the device, and a recording must not. */
TEST(a_copied_buffer_needs_the_same_kernel_as_a_borrowed_one)
{
    const cl_mem_flags flags[] = {0, CL_MEM_HOST_NO_ACCESS};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        cl_mem memory = buffer_counting(flags[i], LENGTH);
        lz_array x = lz_opencl_wrap_strided(cx, LZ_INT8, LZ_SHAPE(3), NULL, 68, memory, NULL, NULL);
        assert_holds(lz_astype(x, LZ_INT32), 17, 0, 0);
        clReleaseMemObject(memory);
    }
    assert_int_equal(counted(LZ_BUFFER_COPIES), 1);
    assert_int_equal(programs_made(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(a_context_opens_on_any_of_the_three_objects),
        ON_DEVICE(a_context_outlives_the_callers_references),
        ON_DEVICE(objects_that_do_not_fit_are_refused),
        IN_BOTH_FORMS(a_buffer_goes_in_and_out_without_a_copy),
        IN_BOTH_FORMS(a_buffer_that_kernels_cannot_use_is_copied),
        IN_BOTH_FORMS(strides_and_offsets_select_elements),
        IN_BOTH_FORMS(a_copied_buffer_needs_the_same_kernel_as_a_borrowed_one),
        ON_DEVICE(elements_outside_a_buffer_are_refused),
        ON_DEVICE(a_wrapped_buffer_is_written_only_on_request),
        ON_DEVICE(only_one_handle_sees_a_write),
        ON_DEVICE(an_array_without_a_sound_buffer_gives_none),
        ON_DEVICE(events_order_work_between_queues),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
