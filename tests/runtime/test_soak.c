/* Many evaluations over changing shapes must leave the heap flat, and the tables within bounds.
 *
 *     test_soak [EVALUATIONS]
 *
 * The heap includes the driver's part of it. */
#include "runtime/context/context.h"
#include "tests/helpers/support_scratch.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>

enum {
    LONGEST = 20000,
    MOST_PLANS = 1024,
    MOST_PROGRAMS = 3,
    CHECKED = 25,
    RARE = 2000, /* one evaluation in this many needs a program that has been evicted */
    SLACK_BYTES = 512 << 10
};

static int64_t evaluations = 16000;
static int32_t numbers[LONGEST];

typedef struct usage {
    size_t heap, resident, plans, programs;
} usage;

static usage usage_now(void)
{
    graph *g = graph_lock(token_of(cx));
    usage now = {.plans = runtime_of(g)->plans.count, .programs = runtime_of(g)->programs.count};
    graph_unlock(g);
    struct mallinfo2 heap = mallinfo2();
    now.heap = heap.uordblks + heap.hblkhd;
    char line[128] = "";
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmRSS:", 6) == 0)
            now.resident = strtoul(line + 6, NULL, 10) << 10;
    if (status)
        fclose(status);
    return now;
}

/* Some rounds go through the host, and check the last of their results. */
static void evaluation_run(lz_array all, int64_t round, int64_t length)
{
    static int32_t got[LONGEST];
    lz_scope scope = lz_enter(cx);
    bool checked = round % CHECKED == 0;
    lz_array x = checked ? lz_from_host(cx, LZ_INT32, LZ_SHAPE(length), numbers)
                         : lz_index(all, LZ_SLICE(0, length)),
             y;
    int32_t last = numbers[length - 1], k = (int32_t)(round % 1000), want;
    if (round % RARE == 0) {
        bool negates = round / RARE % 2;
        y = negates ? lz_negative(x) : lz_mul(x, x);
        want = negates ? -last : last * last;
    } else {
        y = round % 2 ? lz_expr("x + k", x, k) : lz_take(x, x, 0);
        want = round % 2 ? last + k : last;
    }
    assert_ok(checked ? lz_read(y, got, (size_t)length * sizeof *got) : lz_eval(y));
    assert_true(!checked || got[length - 1] == want);
    assert_ok(lz_leave(scope));
}

/* The first half fills whatever is remembered, and the second is measured. */
static void soak_run(const char *title)
{
    int64_t lengths = evaluations / 16 + MOST_PLANS;
    lengths = lengths < LONGEST - 2 ? lengths : LONGEST - 2;
    uint64_t random = 1;
    lz_array all = lz_from_host(cx, LZ_INT32, LZ_SHAPE(LONGEST), numbers);
    usage halfway = {0}, now = {0};
    for (int64_t round = 1; round <= evaluations; round++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        evaluation_run(all, round, 2 + (int64_t)(random >> 33) % lengths);
        if (round % 500 != 0 && round != evaluations)
            continue;
        now = usage_now();
        assert_in_range(now.plans, 1, MOST_PLANS);
        assert_in_range(now.programs, 1, MOST_PROGRAMS);
        halfway = round <= evaluations / 2 ? now : halfway;
    }
    print_message("%s: %" PRIu64 " plans made, %" PRIu64
                  " programs; from halfway to the end, heap %zu "
                  "to %zu KiB, resident %zu to %zu KiB\n",
                  title, lz_counter_value(cx, LZ_PLANS_MADE), programs_made(), halfway.heap >> 10,
                  now.heap >> 10, halfway.resident >> 10, now.resident >> 10);
    assert_true(lz_counter_value(cx, LZ_PLANS_MADE) > MOST_PLANS &&
                programs_made() > MOST_PROGRAMS);
    assert_int_equal(lz_counter_value(cx, LZ_DEVICE_BUFFERS), 1);
    assert_true(now.heap <= halfway.heap + SLACK_BYTES);
}

TEST(memory_stays_flat)
{
    reopen(.max_programs = MOST_PROGRAMS);
    soak_run("plain");
    reopen(.max_programs = MOST_PROGRAMS, .record = "graphs.lz", .profile = "profile.json");
    soak_run("recording and profiling");
}

int main(int count, char **arguments)
{
    if (count > 1)
        evaluations = strtoll(arguments[1], NULL, 10);
    for (int32_t i = 0; i < LONGEST; i++)
        numbers[i] = i;
    const struct CMUnitTest tests[] = {IN_SCRATCH(memory_stays_flat)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
