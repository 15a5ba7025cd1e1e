/* Loops of the language that run on the host: their memory, and what stops them. */
#include "lazuli/extend.h"
#include "tests/helpers/support.h"

#include <malloc.h>

static const char *const endless[] = {
    "while True: pass",
    "for i in range(2 ** 62): k = (1, 2)[i % 2]",
    "def f(n): return n and f(n - 1) + f(n - 1)\nf(100)",
    "for i in range(9):\n  while True: y = x + i",
};

TEST(the_work_limit_stops_what_would_never_end)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.device = "none";
    options.work_limit = 5000;
    lz_context *limited = lz_open(&options);
    lz_enter(limited);
    lz_array x = lz_zeros(limited, LZ_INT32, LZ_SHAPE(3));
    for (size_t i = 0; i < COUNT_OF(endless); i++)
        assert_carries(lz_expr(endless[i], x), LZ_ERROR_LIMIT, "work_limit");
    assert_live(lz_expr("k = 0\nwhile k < 4000: k += 1", x));
    lz_close(limited);
}

static void interrupt_invoke(lz_invocation *invocation, void *data)
{
    (void)data;
    lz_interrupt();
    lz_return(invocation, lz_argument_array(invocation, 0));
}

TEST(an_interrupt_stops_only_the_run_that_is_under_way)
{
    assert_ok(lz_register_function(cx, "stop(x)", interrupt_invoke, NULL));
    assert_carries(lz_expr("k = 0\nwhile True:\n  k += 1\n  if k == 70: stop(k)"),
                   LZ_ERROR_INTERRUPTED, "line 2, column 1: the program was interrupted after 70");
    assert_live(lz_expr("k = 0\nwhile k < 100: k += 1"));
}

/* Notes the bytes that the host has allocated, in the array that is its data. */
static void heap_invoke(lz_invocation *invocation, void *data)
{
    ((size_t *)data)[lz_argument_integer(invocation, 1)] = mallinfo2().uordblks;
    lz_return(invocation, lz_argument_array(invocation, 0));
}

TEST(memory_is_flat_in_the_rounds)
{
    size_t heap[2] = {0};
    assert_ok(lz_register_function(cx, "heap(x, place)", heap_invoke, heap));
    lz_array x = counting(1 << 12);
    lz_array y = lz_expr("def step(u, v, k):\n"
                         "    parts = [u[:]]\n"
                         "    parts.append(v[...])\n"
                         "    return parts[1], parts[0] + k\n"
                         "state = x, x\n"
                         "for i in range(100000):\n"
                         "    u, v = state\n"
                         "    state = step(u, v, (1, 2)[i % 2])\n"
                         "    if i == 20000 or i == 99999: heap(x, i // 50000)\n"
                         "state[1][:2]",
                         x);
    assert_holds(y, 100000, 100001);
    assert_true(heap[1] < heap[0] + (4 << 20)); /* a batch of rounds is pending at times */
    assert_true(lz_counter_value(cx, LZ_PEAK_DEVICE_BYTES) <= 16 * (sizeof(int32_t) << 12));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_work_limit_stops_what_would_never_end),
        WITHOUT_DEVICE(an_interrupt_stops_only_the_run_that_is_under_way),
        ON_DEVICE(memory_is_flat_in_the_rounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
