/* Every cooperative kernel of jit/ops/kernels against plain C, at the smallest sizes that reach it,
 * so that this also runs under Oclgrind's race detector. */
#include <lazuli.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    COUNT = 4500, /* over two tiles of a sort, and one block of a mask */
    SPREAD = 1000
};

static lz_context *cx;
static int32_t keys[COUNT];
static int64_t order[COUNT], got[COUNT];
static lz_array x;

static int positions_compare(const void *a, const void *b)
{
    int64_t i = *(const int64_t *)a, j = *(const int64_t *)b;
    return keys[i] != keys[j] ? keys[i] - keys[j] : (int)(i - j);
}

static int open_in_mode(lz_math math)
{
    for (int i = 0; i < COUNT; i++) {
        keys[i] = (int32_t)(lz_subkey(1, (uint64_t)i) % SPREAD);
        order[i] = i;
    }
    qsort(order, COUNT, sizeof order[0], positions_compare);
    lz_options options = LZ_OPTIONS_INIT;
    options.kernel_form = "gpu";
    options.math = math;
    cx = lz_open(&options);
    lz_enter(cx);
    x = lz_from_host(cx, LZ_INT32, LZ_SHAPE(COUNT), keys);
    return lz_status_of(x) == LZ_OK ? 0 : -1;
}

static int open_default(void **state)
{
    (void)state;
    return open_in_mode(LZ_MATH_DEFAULT);
}

static int open_fast(void **state)
{
    (void)state;
    return open_in_mode(LZ_MATH_FAST);
}

static int close_context(void **state)
{
    (void)state;
    lz_close(cx);
    return 0;
}

static void assert_equals(lz_array array, const int64_t *want, int64_t count)
{
    size_t bytes = (size_t)count * sizeof got[0];
    if (lz_read(lz_astype(array, LZ_INT64), got, bytes) != LZ_OK)
        fail_msg("%s", lz_last_error());
    assert_memory_equal(got, want, bytes);
}

static void tiles_are_sorted_and_merged(void **state)
{
    (void)state;
    assert_equals(lz_argsort(x), order, COUNT);
    assert_equals(lz_arg_top_k(x, 9, 0, LZ_ASCENDING), order, 9);
}

static void set_elements_are_gathered(void **state)
{
    (void)state;
    static int64_t want[COUNT];
    int64_t count = 0;
    for (int i = 0; i < COUNT; i++)
        if (keys[i] < SPREAD / 3)
            want[count++] = i;
    assert_equals(lz_flatnonzero(lz_less(x, SPREAD / 3)), want, count);
}

static void the_last_write_wins(void **state)
{
    (void)state;
    int64_t want[SPREAD] = {0};
    for (int i = 0; i < COUNT; i++)
        want[keys[i]] = i;
    lz_array zeros = lz_zeros(cx, LZ_INT64, LZ_SHAPE(SPREAD));
    assert_equals(lz_scatter(zeros, x, lz_arange(cx, LZ_INT64, COUNT)), want, SPREAD);
}

/* Atomic sums go to local memory for few cells, and to global memory for many. */
static void sums_lose_nothing(void **state)
{
    (void)state;
    for (int cells = SPREAD / 100; cells <= SPREAD; cells *= 100) {
        int64_t want[SPREAD] = {0};
        for (int i = 0; i < COUNT; i++)
            want[keys[i] % cells] += keys[i];
        lz_array floats = lz_zeros(cx, LZ_FLOAT32, LZ_SHAPE(cells));
        lz_array integers = lz_zeros(cx, LZ_INT64, LZ_SHAPE(cells));
        assert_equals(lz_scatter_add(floats, lz_remainder(x, cells), x), want, cells);
        assert_equals(lz_scatter_add(integers, lz_remainder(x, cells), x), want, cells);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_are_sorted_and_merged),
        cmocka_unit_test(set_elements_are_gathered),
        cmocka_unit_test(the_last_write_wins),
        cmocka_unit_test(sums_lose_nothing),
    };
    const struct CMUnitTest fast_tests[] = {cmocka_unit_test(sums_lose_nothing)};
    return cmocka_run_group_tests(tests, open_default, close_context) +
           cmocka_run_group_tests(fast_tests, open_fast, close_context);
}
