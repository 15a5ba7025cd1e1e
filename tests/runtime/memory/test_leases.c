/* Once wrapped memory is the caller's again, or is overwritten by a result, no array reads it. */
#include "tests/helpers/support.h"

#include "lazuli/dlpack.h"
#include "lazuli/opencl.h"
#include "runtime/context/context.h"
#include "runtime/memory/intervals.h"

#include <pthread.h>
#include <sched.h>

enum {
    LENGTH = 32,
    BYTES = LENGTH * sizeof(int32_t)
};

_Alignas(LZ_HOST_ALIGNMENT) static int32_t frame[LENGTH], out[LENGTH];

static int32_t *frame_fill(int32_t value)
{
    for (int i = 0; i < LENGTH; i++)
        frame[i] = value;
    return frame;
}

static lz_array wrapped(int32_t value)
{
    return lz_wrap(cx, LZ_INT32, LZ_SHAPE(LENGTH), frame_fill(value), NULL, NULL);
}

static void assert_all(lz_array array, int32_t value)
{
    assert_ok(lz_read(array, out, BYTES));
    for (int i = 0; i < LENGTH; i++)
        assert_int_equal(out[i], value);
}

static uint64_t copies(void)
{
    return lz_counter_value(cx, LZ_BUFFER_COPIES);
}

TEST(a_running_total_of_frames)
{
    lz_array total = lz_zeros(cx, LZ_INT32, LZ_SHAPE(LENGTH));
    for (int number = 1; number <= 10; number++) {
        lz_scope round = lz_enter(cx);
        assert_ok(lz_set(&total, lz_add(total, wrapped(number))));
        assert_ok(lz_leave(round));
    }
    assert_all(total, 55);
}

TEST(whatever_outlives_the_scope_keeps_its_value)
{
    lz_array variable = ints(0);
    lz_scope scope = lz_enter(cx);
    lz_array matrix = lz_reshape(wrapped(7), LZ_SHAPE(2, LENGTH / 2));
    assert_ok(lz_eval(matrix));
    assert_ok(lz_set(&variable, wrapped(7)));
    lz_array backwards =
        lz_wrap_strided(cx, LZ_INT32, LZ_SHAPE(LENGTH), (int64_t[]){-1}, frame + 31, NULL, NULL);
    lz_array survivors[] = {lz_escape(scope, wrapped(7)),
                            lz_keep(wrapped(7)),
                            lz_hold(wrapped(7)),
                            lz_escape(scope, matrix),
                            lz_escape(scope, backwards),
                            lz_keep(lz_add(wrapped(7), 0)),
                            variable};
    assert_ok(lz_leave(scope));
    frame_fill(-1);
    for (size_t i = 0; i < COUNT_OF(survivors); i++)
        assert_all(survivors[i], 7);
}

static void *wrap_and_end(void *result)
{
    lz_enter(cx);
    *(lz_array *)result = lz_keep(wrapped(3));
    return NULL;
}

TEST(dropping_writing_and_ending_a_thread_give_the_memory_back)
{
    lz_array x = wrapped(1), after_drop = lz_add(x, 0), after_thread;
    assert_ok(lz_drop(x));
    x = wrapped(2);
    lz_array after_write = lz_add(x, 0);
    assert_ok(lz_write(x, out, BYTES));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, wrap_and_end, &after_thread), 0);
    pthread_join(thread, NULL);
    frame_fill(-1);
    assert_all(after_drop, 1);
    assert_all(after_write, 2);
    assert_all(after_thread, 3);
}

static void *read_and_drop(void *kept)
{
    int32_t got[LENGTH];
    bool right = true;
    for (int i = 0; i < 3; i++)
        right &= lz_read(*(lz_array *)kept, got, BYTES) == LZ_OK && got[LENGTH - 1] == 8;
    lz_drop(*(lz_array *)kept);
    return right ? kept : NULL;
}

TEST(another_thread_may_be_reading_when_the_scope_ends)
{
    for (int number = 0; number < 200; number++) {
        lz_scope scope = lz_enter(cx);
        lz_array kept = lz_keep(wrapped(8));
        pthread_t thread;
        void *right = NULL;
        assert_int_equal(pthread_create(&thread, NULL, read_and_drop, &kept), 0);
        for (int i = 0; i < number % 4; i++)
            sched_yield();
        assert_ok(lz_leave(scope));
        frame_fill(-1);
        pthread_join(thread, &right);
        assert_non_null(right);
    }
}

TEST(pinned_memory_can_be_freed_after_its_scope)
{
    int32_t *data = memcpy(lz_pinned_alloc(cx, BYTES), frame_fill(4), BYTES);
    lz_scope scope = lz_enter(cx);
    lz_array kept = lz_keep(lz_wrap(cx, LZ_INT32, LZ_SHAPE(LENGTH), data, NULL, NULL));
    assert_ok(lz_leave(scope));
    memset(data, 0, BYTES);
    assert_ok(lz_pinned_free(cx, data));
    assert_all(kept, 4);
}

TEST(a_cl_mem_may_be_written_after_its_scope)
{
    cl_command_queue queue = lz_opencl_queue(cx);
    cl_mem shown = NULL, memory = clCreateBuffer(lz_opencl_context(cx), CL_MEM_COPY_HOST_PTR, BYTES,
                                                 frame_fill(5), NULL);
    lz_scope scope = lz_enter(cx);
    lz_array pending =
        lz_keep(lz_add(lz_opencl_wrap(cx, LZ_INT32, LZ_SHAPE(LENGTH), memory, NULL, NULL), 0));
    lz_array x = lz_opencl_wrap(cx, LZ_INT32, LZ_SHAPE(LENGTH), memory, NULL, NULL);
    struct DLManagedTensorVersioned *tensor = lz_to_dlpack(x, LZ_DLPACK_OPENCL);
    assert_ok(lz_opencl_buffer(lz_keep(x), &shown));
    assert_ok(lz_leave(scope));
    assert_int_equal(
        clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, BYTES, frame_fill(-1), 0, NULL, NULL), 0);
    clReleaseMemObject(memory);
    assert_all(pending, 5);
    assert_all(lz_from_dlpack(cx, tensor), 5);
    assert_all(lz_opencl_wrap(cx, LZ_INT32, LZ_SHAPE(LENGTH), shown, NULL, NULL), 5);
}

static void release_count(void *counter)
{
    ++*(int *)counter;
}

TEST(nothing_is_copied_without_need)
{
    int releases = 0;
    lz_scope scope = lz_enter(cx);
    assert_ok(lz_eval_into(lz_add(wrapped(1), 1), out, BYTES));
    lz_array evaluated = lz_keep(lz_add(wrapped(1), 1));
    assert_ok(lz_eval(evaluated));
    assert_ok(lz_write(wrapped(1), out, BYTES));
    lz_array owned =
        lz_keep(lz_wrap(cx, LZ_INT32, LZ_SHAPE(LENGTH), frame, release_count, &releases));
    assert_ok(lz_leave(scope));
    assert_int_equal(copies(), 0);
    assert_int_equal(releases, !lz_device_shares_memory(cx));
    assert_ok(lz_drop(owned));
    assert_int_equal(releases, 1);
}

TEST(a_result_over_its_input_changes_no_array)
{
    for (int way = 0; way < 3; way++) {
        int releases = 0;
        lz_scope scope = lz_enter(cx);
        lz_array x = wrapped(1), y = lz_add(x, 1), other = lz_add(x, 2);
        lz_array owned = lz_wrap(cx, LZ_INT32, LZ_SHAPE(LENGTH), frame, release_count, &releases);
        lz_token token;
        assert_ok(way == 0   ? lz_eval_into(y, frame, BYTES)
                  : way == 1 ? lz_read(y, frame, BYTES)
                             : lz_read_async(y, frame, BYTES, &token));
        assert_ok(lz_sync(cx));
        assert_int_equal(frame[LENGTH - 1], 2);
        assert_all(x, 1);
        assert_all(y, 2);
        assert_all(other, 3);
        assert_all(owned, 1);
        assert_int_equal(releases, !lz_device_shares_memory(cx));
        assert_ok(lz_leave(scope));
        assert_int_equal(releases, 1);
        assert_int_equal(lz_counter_value(cx, LZ_DEVICE_BYTES), 0);
    }
}

TEST(without_room_for_a_copy_small_results_are_computed_and_others_fail)
{
    static int32_t large[1 << 16] = {6};
    if (!lz_device_shares_memory(cx))
        skip();
    graph *g = graph_lock(token_of(cx));
    runtime_of(g)->options.memory_limit = sizeof large / 2;
    graph_unlock(g);
    lz_shape shape = LZ_SHAPE(COUNT_OF(large));
    lz_array x = lz_wrap(cx, LZ_INT32, shape, large, NULL, NULL), top = lz_max(x);
    assert_ok(lz_drop(x));
    large[0] = 9;
    assert_holds(top, 6);

    x = lz_wrap(cx, LZ_INT32, shape, large, NULL, NULL);
    lz_array doubled = lz_add(x, x);
    assert_fails(lz_drop(x), LZ_ERROR_MEMORY, "outlived");
    assert_fails(lz_eval(lz_max(doubled)), LZ_ERROR_MEMORY, "outlived");
}

/* ---- Many at once ---- */

static int tree_height(const interval *root)
{
    return root ? 1 + (int)greatest(tree_height(root->left), tree_height(root->right)) : 0;
}

/* The height bounds the steps of each wrap, release and search for an overlap. */
TEST(overlaps_are_found_in_logarithmic_time)
{
    enum {
        COUNT = 4096
    };
    static interval all[COUNT];
    interval *root = NULL;
    for (uint64_t i = 0; i < COUNT; i++) {
        all[i] =
            (interval){.space = i % 3, .start = 8 * i, .end = 8 * i + 1 + lz_subkey(1, i) % 99};
        root = intervals_add(root, &all[i]);
    }
    for (size_t i = 0; i < COUNT; i += 2)
        root = intervals_remove(root, &all[i]);
    assert_in_range(tree_height(root), 11, 60);
    for (uint64_t start = 0; start < 8 * COUNT; start += 37) {
        interval range = {.space = start % 4, .start = start, .end = start + 1 + start % 5};
        const interval *found = intervals_find(root, range);
        bool any = false, right = !found;
        for (size_t i = 1; i < COUNT; i += 2) {
            bool meets =
                all[i].space == range.space && all[i].start < range.end && range.start < all[i].end;
            any |= meets;
            right |= meets && found == &all[i];
        }
        assert_true(right && any == (found != NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(a_running_total_of_frames),
        ON_DEVICE(whatever_outlives_the_scope_keeps_its_value),
        ON_DEVICE(dropping_writing_and_ending_a_thread_give_the_memory_back),
        ON_DEVICE(another_thread_may_be_reading_when_the_scope_ends),
        ON_DEVICE(pinned_memory_can_be_freed_after_its_scope),
        ON_DEVICE(a_cl_mem_may_be_written_after_its_scope),
        ON_DEVICE(nothing_is_copied_without_need),
        ON_DEVICE(a_result_over_its_input_changes_no_array),
        ON_DEVICE(without_room_for_a_copy_small_results_are_computed_and_others_fail),
        cmocka_unit_test(overlaps_are_found_in_logarithmic_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
