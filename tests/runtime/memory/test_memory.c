/* Pinned memory, wrapping the caller's memory, and evaluating into it. Where the device does not
 * share memory the values must be the same, and only the counts of bytes differ. */
#include "tests/helpers/support.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LENGTH = 10007,
    BYTES = LENGTH * sizeof(int32_t),
    LONG_LENGTH = 5000011 /* enough for a CPU to use streaming stores */
};

_Alignas(LZ_HOST_ALIGNMENT) static int32_t in[LENGTH], out[LENGTH + 1], want[LENGTH];
static int releases;

static int32_t *count_up(int32_t *data, int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        data[i] = i;
    return data;
}

static void release_count(void *counter)
{
    ++*(int *)counter;
}

/* The array 0, 1, 2, ... over `in`, with `want` the same. */
static lz_array wrapped(void)
{
    releases = 0;
    count_up(want, LENGTH);
    return lz_wrap(cx, LZ_INT32, LZ_SHAPE(LENGTH), count_up(in, LENGTH), release_count, &releases);
}

static bool shares(void)
{
    return lz_device_shares_memory(cx);
}

static void assert_copied_only_if_apart(void)
{
    assert_int_equal(lz_counter_value(cx, LZ_PEAK_DEVICE_BYTES) == 0, shares());
}

/* ---- Pinned memory ---- */

TEST(pinned_memory_carries_data_both_ways)
{
    int32_t *from = lz_pinned_alloc(cx, BYTES), *to = lz_pinned_alloc(cx, BYTES);
    assert_true(from && to);
    assert_int_equal((uintptr_t)to % LZ_HOST_ALIGNMENT, 0);
    lz_array x = lz_from_host(cx, LZ_INT32, LZ_SHAPE(LENGTH - 1), count_up(from, LENGTH) + 1);
    assert_ok(lz_pinned_free(cx, from));
    assert_ok(lz_read(x, to + 1, BYTES - sizeof *to));
    assert_memory_equal(to + 1, count_up(want, LENGTH) + 1, BYTES - sizeof *to);
    /* `to` is left for lz_close. */
}

TEST(only_a_live_allocation_can_be_freed)
{
    lz_context *other = context_on(NULL);
    char *data = lz_pinned_alloc(cx, 64), *nothing = lz_pinned_alloc(cx, 0);
    assert_fails(lz_pinned_free(cx, data + 1), LZ_ERROR_ARGUMENT, "not from lz_pinned_alloc");
    assert_fails(lz_pinned_free(cx, in), LZ_ERROR_ARGUMENT, "not from lz_pinned_alloc");
    assert_fails(lz_pinned_free(other, data), LZ_ERROR_ARGUMENT, "on this context");
    assert_ok(lz_pinned_free(cx, data));
    assert_fails(lz_pinned_free(cx, data), LZ_ERROR_ARGUMENT, "freed already");
    assert_ok(lz_pinned_free(cx, NULL));
    assert_non_null(nothing);
    assert_ok(lz_pinned_free(cx, nothing));
    assert_null(lz_pinned_alloc(cx, SIZE_MAX));
    assert_fails(lz_last_status(), LZ_ERROR_MEMORY, "largest buffer");
    lz_close(other);
    assert_null(lz_pinned_alloc(other, 1));
    assert_fails(lz_last_status(), LZ_ERROR_HANDLE, "closed");
}

/* This would deadlock under the context's lock. */
static void release_pinned(void *data)
{
    releases += lz_pinned_free(cx, data) == LZ_OK;
}

TEST(a_release_function_may_use_the_context)
{
    int32_t *data = count_up(lz_pinned_alloc(cx, 12), 3);
    releases = 0;
    lz_array x = lz_wrap(cx, LZ_INT32, LZ_SHAPE(3), data, release_pinned, data);
    if (shares())
        assert_fails(lz_pinned_free(cx, data), LZ_ERROR_ARGUMENT, "still uses");
    assert_holds(x, 0, 1, 2);
    assert_ok(lz_drop(x));
    assert_int_equal(releases, 1);
}

/* ---- Wrapping ---- */

TEST(kernels_read_the_callers_own_bytes)
{
    /* Far from the alignment that drivers ask for. */
    lz_array x = lz_wrap(cx, LZ_INT32, LZ_SHAPE(3), count_up(in, 4) + 1, NULL, NULL);
    assert_copied_only_if_apart();
    assert_holds(lz_add(x, 1), 2, 3, 4);
    /* Against the rules, to see whether the driver has made a copy of its own. */
    in[1] = 50;
    assert_holds(lz_add(x, 1), shares() ? 51 : 2, 3, 4);
}

TEST(the_gpu_form_and_misaligned_elements_are_copied)
{
    releases = 0;
    memcpy((char *)in + 1, (int32_t[]){7, 8}, 8);
    assert_holds(lz_wrap(cx, LZ_INT32, LZ_SHAPE(2), (char *)in + 1, release_count, &releases), 7,
                 8);
    assert_int_equal(releases, 1);
    limits_of(cx)->gpu_form = true;
    assert_false(shares());
    lz_array x = wrapped();
    assert_int_equal(releases, 1);
    memset(in, 0, sizeof in);
    assert_ints(x, want, LENGTH);
}

TEST(memory_is_held_while_any_array_needs_it)
{
    lz_array x = wrapped(), pending = lz_add(x, 0);
    lz_array alias = lz_reshape(x, LZ_SHAPE(1, LENGTH));
    assert_ok(lz_drop(x));
    assert_ok(lz_eval(pending, alias));
    assert_int_equal(releases, !shares());
    assert_ints(alias, want, LENGTH);
    assert_ok(lz_drop(alias));
    assert_int_equal(releases, 1);
    /* The pool must not hand it out again. */
    assert_live(lz_from_host(cx, LZ_INT32, LZ_SHAPE(LENGTH), (int32_t *)memset(out, 1, BYTES)));
    assert_memory_equal(in, want, BYTES);
    assert_ints(pending, want, LENGTH);
}

/* From the end, to overtake a kernel that is still reading. */
static void release_spoil(void *data)
{
    for (int32_t i = LONG_LENGTH; i-- > 0;)
        ((volatile int32_t *)data)[i] = -1;
    free(data);
    releases++;
}

TEST(release_waits_for_queued_kernels)
{
    releases = 0;
    /* The first round waits anyway, after its build. */
    for (int round = 1; round <= 3; round++) {
        int32_t *data = count_up(malloc(LONG_LENGTH * sizeof *data), LONG_LENGTH);
        lz_array x = lz_wrap(cx, LZ_INT32, LZ_SHAPE(LONG_LENGTH), data, release_spoil, data);
        lz_array least = lz_min(x);
        assert_ok(lz_drop(x));
        assert_ok(lz_eval(least));
        assert_int_equal(releases, round);
        assert_holds(least, 0);
    }
}

static void *wrap_and_end(void *counter)
{
    lz_enter(cx);
    lz_wrap(cx, LZ_INT32, LZ_SHAPE(LENGTH), in, release_count, counter);
    return NULL;
}

TEST(ending_a_thread_or_closing_releases)
{
    int by_thread = 0;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, wrap_and_end, &by_thread), 0);
    pthread_join(thread, NULL);
    assert_int_equal(by_thread, 1);
    assert_live(lz_keep(wrapped()));
    lz_close(cx);
    assert_int_equal(releases, 1);
}

#define assert_released_once(status, part, context, dtype, shape, strides, data)                 \
    releases = 0;                                                                                \
    assert_carries(                                                                              \
        lz_wrap_strided(context, dtype, shape, strides, data, release_count, &releases), status, \
        part);                                                                                   \
    assert_int_equal(releases, 1)

TEST(failure_releases_too)
{
    const int64_t huge[] = {INT64_MIN}, backwards[] = {-((int64_t)1 << 55)};
    lz_shape two = LZ_SHAPE(2);
    assert_released_once(LZ_ERROR_HANDLE, "NULL", NULL, LZ_INT32, two, NULL, in);
    assert_released_once(LZ_ERROR_TYPE, "pointer is to int32", cx, LZ_FLOAT32, two, NULL, in);
    assert_released_once(LZ_ERROR_ARGUMENT, "NULL", cx, LZ_INT32, two, NULL, NULL);
    assert_released_once(LZ_ERROR_SHAPE, "negative", cx, LZ_INT32, LZ_SHAPE(-1), NULL, in);
    assert_released_once(LZ_ERROR_LIMIT, "strides span", cx, LZ_INT32, two, huge, in);
    assert_released_once(LZ_ERROR_ARGUMENT, "below address", cx, LZ_INT32, two, backwards, in);
    assert_released_once(LZ_ERROR_MEMORY, "largest buffer", cx, LZ_INT32,
                         LZ_SHAPE((int64_t)1 << 50), NULL, in);
    assert_released_once(LZ_OK, NULL, cx, LZ_INT32, LZ_SHAPE(0), huge, NULL);
    lz_context *unscoped = context_on(NULL), *deviceless = context_on("none");
    assert_released_once(LZ_ERROR_SCOPE, "lz_enter", unscoped, LZ_INT32, two, NULL, in);
    assert_released_once(LZ_ERROR_NO_DEVICE, "without a device", deviceless, LZ_INT32, two, NULL,
                         in);
    assert_null(lz_pinned_alloc(deviceless, 1));
    lz_close(unscoped);
    lz_close(deviceless);
}

TEST(an_update_never_writes_wrapped_memory)
{
    lz_array x = wrapped(), changed = lz_assign(x, -1, LZ_TO(2));
    assert_ok(lz_drop(x));
    assert_ok(lz_eval(changed));
    assert_memory_equal(in, want, BYTES);
    want[0] = want[1] = -1;
    assert_ints(changed, want, LENGTH);

    x = wrapped();
    changed = lz_scatter(x, ints(5), ints(-1));
    assert_ok(lz_drop(x));
    assert_ok(lz_eval(changed));
    assert_memory_equal(in, want, BYTES);
    want[5] = -1;
    assert_ints(changed, want, LENGTH);
}

static lz_array strided(int first, int64_t down, int64_t across)
{
    const int64_t strides[] = {down, across};
    return lz_wrap_strided(cx, LZ_INT32, LZ_SHAPE(2, 3), strides, in + first, NULL, NULL);
}

TEST(strides_may_be_any_numbers)
{
    count_up(in, LENGTH);
    lz_array rows = strided(0, 3, 1), columns = strided(0, 1, 2), padded = strided(1, 10, 2);
    lz_array reversed = strided(20, -10, -1), mixed = strided(2, 5, -1), same = strided(4, 0, 1);
    assert_copied_only_if_apart();
    assert_ok(lz_eval(columns, padded, reversed, mixed, same));
    assert_holds(rows, 0, 1, 2, 3, 4, 5);
    assert_holds(columns, 0, 2, 4, 1, 3, 5);
    assert_holds(padded, 1, 3, 5, 11, 13, 15);
    assert_holds(reversed, 20, 19, 18, 10, 9, 8);
    assert_holds(mixed, 2, 1, 0, 7, 6, 5);
    assert_holds(same, 4, 5, 6, 4, 5, 6);
}

TEST(kernels_stay_inside_read_only_memory)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = aligned_alloc(page, 2 * page);
    assert_non_null(pages);
    /* An odd length, up against a page that cannot be touched. */
    int32_t *data = count_up((int32_t *)(void *)(pages + page) - 101, 101);
    assert_int_equal(mprotect(pages, page, PROT_READ), 0);
    assert_int_equal(mprotect(pages + page, page, PROT_NONE), 0);
    lz_scope scope = lz_enter(cx);
    lz_array x = lz_wrap(cx, LZ_INT32, LZ_SHAPE(101), data, NULL, NULL);
    lz_array mask = lz_wrap(cx, LZ_BOOL, LZ_SHAPE(403), (char *)data + 1, NULL, NULL);
    lz_array total = lz_expr("max(x + x[::-1]) + max(x[::2]) + max(cumsum(x))", x);
    assert_holds(lz_astype(total, LZ_INT32), 5250);
    lz_array repeated = lz_repeat(x, 3);
    assert_ok(lz_eval(repeated));
    assert_holds(lz_astype(lz_sum(repeated), LZ_INT32), 15150);
    assert_int_equal(lz_size(lz_flatnonzero(mask)), 100);
    assert_ok(lz_leave(scope));
    assert_int_equal(mprotect(pages, 2 * page, PROT_READ | PROT_WRITE), 0);
    free(pages);
}

/* ---- Evaluating into the caller's memory ---- */

static void assert_doubled(const int32_t *data, int32_t count)
{
    int32_t same = 0;
    while (same < count && data[same] == 2 * same)
        same++;
    assert_int_equal(same, count);
}

TEST(a_result_goes_straight_to_the_caller)
{
    lz_array y = lz_mul(wrapped(), 2);
    out[LENGTH] = -7;
    assert_ok(lz_eval_into(y, out, BYTES));
    assert_doubled(out, LENGTH);
    assert_int_equal(out[LENGTH], -7);
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 1);
    assert_copied_only_if_apart();
    /* The array does not depend on that memory afterwards. */
    memset(out, 0, sizeof out);
    assert_ok(lz_read(y, want, BYTES));
    assert_doubled(want, LENGTH);
    assert_fails(lz_eval_into(y, out, sizeof out), LZ_ERROR_ARGUMENT, "bytes, not");
    assert_fails(lz_eval_into(y, (float *)(void *)out, BYTES), LZ_ERROR_TYPE, "float32");
}

TEST(a_long_result_arrives_at_any_address)
{
    size_t bytes = LONG_LENGTH * sizeof(int32_t);
    int32_t *from = lz_pinned_alloc(cx, bytes), *to = lz_pinned_alloc(cx, bytes + sizeof *to);
    lz_array x =
        lz_wrap(cx, LZ_INT32, LZ_SHAPE(LONG_LENGTH), count_up(from, LONG_LENGTH), NULL, NULL);
    assert_ok(lz_eval_into(lz_mul(x, 2), to, bytes));
    assert_doubled(to, LONG_LENGTH);
    assert_copied_only_if_apart();
    assert_ok(lz_eval_into(lz_mul(x, 2), to + 1, bytes));
    assert_doubled(to + 1, LONG_LENGTH);
}

TEST(a_kept_value_is_still_stored)
{
    lz_array x = wrapped(), kept = lz_keep(lz_mul(x, 2)), under = lz_keep(lz_mul(x, 2));
    assert_ok(lz_eval_into(kept, out, BYTES));
    assert_doubled(out, LENGTH);
    assert_ok(lz_eval_into(lz_reshape(under, LZ_SHAPE(1, LENGTH)), memset(out, 0, BYTES), BYTES));
    assert_doubled(out, LENGTH);
    memset(out, 0, BYTES);
    uint64_t launches = lz_counter_value(cx, LZ_KERNEL_LAUNCHES);
    assert_ok(lz_read(kept, want, BYTES));
    assert_ints(under, want, LENGTH);
    assert_doubled(want, LENGTH);
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), launches);
}

TEST(results_that_need_a_copy_arrive_too)
{
    lz_array x = wrapped();
    assert_ok(lz_eval_into(x, out, BYTES));
    assert_memory_equal(out, want, BYTES);
    assert_ok(lz_eval_into(lz_scatter(x, ints(5), ints(-1)), out, BYTES));
    want[5] = -1;
    assert_memory_equal(out, want, BYTES);
    assert_ok(lz_eval_into(lz_flip(x), in, BYTES));
    for (int32_t i = 0; i < LENGTH; i++)
        assert_int_equal(in[i], LENGTH - 1 - i);
}

TEST(a_fault_is_reported)
{
    lz_array x = wrapped(), bad = lz_take(x, ints(1, LENGTH));
    assert_fails(lz_eval_into(bad, out, 8), LZ_ERROR_INDEX, "out of range");
    assert_fails(lz_eval_into(bad, out, 8), LZ_ERROR_INDEX, "out of range");
    assert_ok(lz_eval_into(lz_take(x, ints(1, 9)), out, 8));
    assert_int_equal(out[1], 9);
}

/* Otherwise the next graph, and so its kernel, would depend on where malloc put the memory. */
TEST(a_result_stays_pending_wherever_it_goes)
{
    lz_array y = lz_mul(wrapped(), 2);
    uint64_t held = lz_counter_value(cx, LZ_DEVICE_BYTES);
    for (int round = 0; round < 3; round++) {
        memset(out, 0, sizeof out);
        assert_ok(lz_eval_into(y, out + round % 2, BYTES));
        assert_doubled(out + round % 2, LENGTH);
        assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), round + 1);
        assert_int_equal(lz_counter_value(cx, LZ_DEVICE_BYTES), held);
    }
    assert_fails(lz_eval_into(lz_take(wrapped(), ints(1, LENGTH)), out + 1, 8), LZ_ERROR_INDEX,
                 "out of range");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(pinned_memory_carries_data_both_ways),
        ON_DEVICE(only_a_live_allocation_can_be_freed),
        ON_DEVICE(a_release_function_may_use_the_context),
        ON_DEVICE(kernels_read_the_callers_own_bytes),
        ON_DEVICE(the_gpu_form_and_misaligned_elements_are_copied),
        ON_DEVICE(memory_is_held_while_any_array_needs_it),
        ON_DEVICE(release_waits_for_queued_kernels),
        ON_DEVICE(ending_a_thread_or_closing_releases),
        ON_DEVICE(failure_releases_too),
        ON_DEVICE(an_update_never_writes_wrapped_memory),
        ON_DEVICE(strides_may_be_any_numbers),
        ON_DEVICE(kernels_stay_inside_read_only_memory),
        ON_DEVICE(a_result_goes_straight_to_the_caller),
        ON_DEVICE(a_long_result_arrives_at_any_address),
        ON_DEVICE(a_kept_value_is_still_stored),
        ON_DEVICE(results_that_need_a_copy_arrive_too),
        ON_DEVICE(a_fault_is_reported),
        ON_DEVICE(a_result_stays_pending_wherever_it_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
