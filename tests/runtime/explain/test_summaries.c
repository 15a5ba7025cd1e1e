/* What a plan's steps are said to read, write and compute, against counts made by hand. */
#include "jit/graph/graph.h"
#include "jit/plan/summary.h"
#include "tests/helpers/support.h"

typedef struct count {
    const char *text;
    /* In elements of four bytes. x, y and z are [40, 60], row is [60], and picks is 10 indices. */
    uint64_t read, written, unfused, operations;
    int64_t stride;
} count;

static plan *summarised(lz_array array)
{
    error *failure = NULL;
    const ir_function *f = function_of(1, &array);
    plan *made =
        plan_create_summarised(f, &(ir_target){limits_of(cx), LZ_MATH_DEFAULT, NULL}, &failure);
    assert_non_null(made);
    ir_release(f);
    return made;
}

static void count_check(const count *wanted, lz_array array)
{
    assert_live(array);
    plan *made = summarised(array);
    assert_int_equal(made->steps.count, 1);
    const step_summary *s = made->summaries;
    count found = {wanted->text,         s->bytes_read / 4, s->bytes_written / 4,
                   s->unfused_bytes / 4, s->operations,     1};
    for (size_t i = 0; i < s->reads.count; i++)
        found.stride = greatest(found.stride, s->reads.items[i].stride);
    plan_destroy(made);
    if (memcmp(&found, wanted, sizeof found) != 0)
        fail_msg("%s: %lu read, %lu written, %lu unfused, %lu operations, stride %ld", found.text,
                 found.read, found.written, found.unfused, found.operations, found.stride);
}

TEST(bytes_and_operations_equal_a_hand_count)
{
    enum {
        N = 40 * 60
    };
    static const count counts[] = {
        {"x * y + z", 3 * N, N, 6 * N, 2 * N, 1},
        {"x * x + 1", N, N, 4 * N, 2 * N, 1},
        {"x + row", N + 60, N, 2 * N + 60, N, 1},
        {"x + exp(row)", N + 60, N, 2 * N + 3 * 60, N + 60, 1},
        {"sum(x * y)", 2 * N, 1, 4 * N + 1, 2 * N, 1},
        {"cumsum(x, axis=1)", N, N, 2 * N, N, 1},
        /* The maximum, the difference, exp, the sum and the quotient. */
        {"e = exp(x - max(x, axis=1, keepdims=True)); e / sum(e, axis=1, keepdims=True)", N, N,
         8 * N + 4 * 40, 5 * N, 1},
        {"x[:10] * 2", 600, 600, 1200, 600, 1},
        {"x[1:] - x[:-1]", N, N - 60, 3 * (N - 60), N - 60, 1},
        {"x[1:, :3] - x[:-1, :3]", 40 * 3, 39 * 3, 3 * 39 * 3, 39 * 3, 1},
        {"x[:, 2:12:2] - x[:, :10:2]", 40 * 6, 40 * 5, 3 * 40 * 5, 40 * 5, 2},
        {"x[1:, :9] - x[:-1, 1:10]", 40 * 10 - 2, 39 * 9, 3 * 39 * 9, 39 * 9, 1},
        {"x[:, 5] * 2", 40, 40, 80, 40, 60},
        {"x[:, ::4] * 2", N / 4, N / 4, N / 2, N / 4, 4},
        {"x[:, ::2] + x[:, 1::2]", N, N / 2, 3 * N / 2, N / 2, 1},
        {"x.T * 2", N, N, 2 * N, N, 60},
        {"sum(x, axis=0)", N, 60, N + 60, N, 1},
        /* The indices become int64 on their own, which fusion spares. */
        {"row[picks]", 20, 10, 30 + 40, 0, 1},
    };
    lz_shape shape = LZ_SHAPE(40, 60);
    lz_array x = placeholder(LZ_FLOAT32, shape), y = placeholder(LZ_FLOAT32, shape);
    lz_array z = placeholder(LZ_FLOAT32, shape), row = placeholder(LZ_FLOAT32, LZ_SHAPE(60));
    lz_array picks = placeholder(LZ_INT32, LZ_SHAPE(10));
    for (int form = 0; form < 2; form++) {
        limits_of(cx)->gpu_form = form;
        for (size_t i = 0; i < COUNT_OF(counts); i++)
            count_check(&counts[i], lz_expr(counts[i].text, x, y, z, row, picks));
    }
}

TEST(each_array_counts_by_its_own_type)
{
    lz_array bytes = placeholder(LZ_UINT8, LZ_SHAPE(100));
    lz_array wide = placeholder(LZ_COMPLEX128, LZ_SHAPE(100));
    plan *made = summarised(lz_expr("abs(wide) > bytes", bytes, wide));
    assert_int_equal(made->summaries->bytes_read, 1700);
    assert_int_equal(made->summaries->bytes_written, 100);
    assert_true(made->summaries->doubles);
    plan_destroy(made);
}

TEST(the_stages_of_a_long_sum_pass_on_its_partial_results)
{
    plan *made = summarised(lz_sum(placeholder(LZ_FLOAT32, LZ_SHAPE(1 << 22))));
    assert_int_equal(made->steps.count, 2);
    const step_summary *first = &made->summaries[0], *second = &made->summaries[1];
    assert_int_equal(first->bytes_read, 4 << 22);
    assert_int_equal(first->operations, 1 << 22);
    assert_true(first->writes.items[0].stage);
    assert_int_equal(first->bytes_written, made->slots.items[first->writes.items[0].slot].bytes);
    assert_int_equal(second->bytes_read, first->bytes_written);
    assert_int_equal(second->bytes_written, 4);
    plan_destroy(made);
}

TEST(a_sort_is_opaque)
{
    lz_array x = placeholder(LZ_FLOAT32, LZ_SHAPE(100));
    plan *made = summarised(lz_expr("sort(x)", x));
    bool opaque = false;
    for (size_t i = 0; i < made->steps.count; i++)
        opaque |= made->summaries[i].opaque && made->summaries[i].bytes_read >= 400;
    assert_true(opaque);
    plan_destroy(made);
}

TEST(a_scatter_touches_its_target_only_at_its_positions)
{
    lz_array x = placeholder(LZ_FLOAT32, LZ_SHAPE(4000, 60));
    lz_array rows = placeholder(LZ_FLOAT32, LZ_SHAPE(100, 60));
    lz_array picks = placeholder(LZ_INT64, LZ_SHAPE(100));
    for (int form = 0; form < 2; form++) {
        limits_of(cx)->gpu_form = form;
        for (uint64_t adds = 0; adds < 2; adds++) {
            plan *made =
                summarised(adds ? lz_scatter_add(x, picks, rows) : lz_assign(x, rows, picks));
            const step_summary *last = &made->summaries[made->steps.count - 1];
            /* On a GPU, a write also reads which of equal positions is the last. A sum of
             * floats reads their order, and them sorted, at four bytes each. */
            uint64_t order = form ? 400 : 0;
            assert_int_equal(last->bytes_read, (1 + adds) * 24000 + 800 + order);
            assert_int_equal(last->bytes_written, 24000);
            assert_int_equal(last->unfused_bytes, last->bytes_read + last->bytes_written);
            plan_destroy(made);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITHOUT_DEVICE(bytes_and_operations_equal_a_hand_count),
        WITHOUT_DEVICE(each_array_counts_by_its_own_type),
        WITHOUT_DEVICE(the_stages_of_a_long_sum_pass_on_its_partial_results),
        WITHOUT_DEVICE(a_sort_is_opaque),
        WITHOUT_DEVICE(a_scatter_touches_its_target_only_at_its_positions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
