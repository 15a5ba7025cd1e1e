/* One array of more than 2^31 elements. Element i is i mod 128, but for 200 at `peak`. */
#include "tests/helpers/support.h"

#include "runtime/context/context.h"

#include <unistd.h>

static const int64_t length = ((int64_t)1 << 31) + 1000 * 128 + 3;
static const int64_t peak = ((int64_t)1 << 31) + 77 * 128;
static lz_array x;

/* Two such arrays exist at once. */
static bool memory_suffices(void)
{
    graph *g = graph_lock(token_of(cx));
    const device *chosen = &runtime_of(g)->device;
    bool fits = chosen->largest_buffer > (uint64_t)length * 9 / 8 &&
                chosen->memory_bytes > 3 * (uint64_t)length;
    graph_unlock(g);
    return fits &&
           (lz_device_is_gpu(cx) || sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) > 4 * length);
}

static int setup_array(void **state)
{
    if (setup_device(state) != 0)
        return -1;
    if (!memory_suffices())
        return 0;
    lz_array positions = lz_arange(cx, LZ_INT64, length);
    x = lz_where(lz_equal(positions, peak), 200,
                 lz_bitwise_and(lz_astype(positions, LZ_UINT8), 127));
    return lz_eval(x) == LZ_OK ? 0 : -1;
}

static void memory_require(void)
{
    if (!memory_suffices())
        skip();
}

static int64_t item(lz_array array)
{
    int64_t value = -1;
    assert_ok(lz_item_int64(array, &value));
    return value;
}

TEST(elementwise_work_and_views_reach_the_end)
{
    memory_require();
    lz_array y = lz_add(x, 1);
    assert_ok(lz_eval(y));
    assert_holds(lz_astype(lz_index(y, LZ_FROM(-5)), LZ_INT32), 127, 128, 1, 2, 3);
    lz_array strided = lz_index(y, LZ_SLICE(peak, LZ_NONE, -((1 << 30) + 1)));
    assert_holds(lz_astype(strided, LZ_INT32), 201, 128, 127);
    assert_ok(lz_drop(y));
}

TEST(reductions_see_every_element)
{
    memory_require();
    assert_int_equal(item(lz_sum(x)), length / 128 * (127 * 64) + 0 + 1 + 2 + 200);
    assert_int_equal(item(lz_argmax(x)), peak);
}

TEST(a_gather_takes_wide_indices)
{
    memory_require();
    const int64_t positions[] = {peak, peak + 5, -1, 9, length};
    assert_holds(
        lz_astype(lz_take(x, lz_from_host(cx, LZ_INT64, LZ_SHAPE(4), positions)), LZ_INT32), 200, 5,
        2, 9);
    int32_t out[4];
    lz_array past = lz_take(x, lz_from_host(cx, LZ_INT64, LZ_SHAPE(4), positions + 1));
    assert_fails(lz_read(lz_astype(past, LZ_INT32), out, sizeof out), LZ_ERROR_INDEX,
                 "index 2147611651 is out of range for an axis of extent 2147611651");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementwise_work_and_views_reach_the_end),
        cmocka_unit_test(reductions_see_every_element),
        cmocka_unit_test(a_gather_takes_wide_indices),
    };
    return cmocka_run_group_tests(tests, setup_array, teardown_context);
}
