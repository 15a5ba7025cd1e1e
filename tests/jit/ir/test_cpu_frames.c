/* The CPU's frames for contractions, on the vector widths and numbers of cores of other machines,
 * and chains whose parts the caller still has handles to. */
#include "tests/helpers/support.h"

#include <stdlib.h>

/* Small whole numbers, so that sums of their products are exact in any order. */
static int element(int64_t row, int64_t column, int seed)
{
    return (int)((row * 7 + column * column * 3 + row * column + seed) % 9) - 4;
}

/* It lies column by column in memory if it is `turned`. */
static lz_array matrix(int64_t rows, int64_t columns, int seed, bool turned)
{
    float *data = malloc((size_t)(rows * columns) * sizeof *data);
    assert_non_null(data);
    for (int64_t i = 0; data && i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            data[turned ? j * rows + i : i * columns + j] = (float)element(i, j, seed);
    lz_array x = lz_from_host(cx, LZ_FLOAT32,
                              turned ? LZ_SHAPE(columns, rows) : LZ_SHAPE(rows, columns), data);
    free(data);
    return turned ? lz_expr("x.T", x) : x;
}

static void product_check(int64_t rows, int64_t depth, int64_t columns, bool turned)
{
    lz_array y = lz_matmul(matrix(rows, depth, 0, turned), matrix(depth, columns, 5, turned));
    float *got = malloc((size_t)(rows * columns) * sizeof *got);
    assert_ok(lz_read(y, got, (size_t)(rows * columns) * sizeof *got));
    for (int64_t at = 0; got && at < rows * columns; at += 7) {
        int want = 0;
        for (int64_t k = 0; k < depth; k++)
            want += element(at / columns, k, 0) * element(k, at % columns, 5);
        assert_int_equal((int)got[at], want);
    }
    free(got);
}

static void machine_imitate(int vector_bytes, int cores)
{
    if (limits_of(cx)->gpu_form)
        skip();
    limits_of(cx)->vector_bytes = vector_bytes;
    limits_of(cx)->compute_units = cores;
}

static void sizes_share_a_program(bool turned)
{
    product_check(401, 131, 301, turned);
    uint64_t programs = programs_made();
    product_check(49, 257, 1031, turned);
    product_check(1031, 17, 17, turned);
    product_check(96, 256, 64, turned);
    assert_int_equal(programs_made(), programs);
}

TEST(every_size_shares_a_program_with_avx512)
{
    machine_imitate(64, 1);
    sizes_share_a_program(true);
}

TEST(every_size_shares_a_program_with_avx2)
{
    machine_imitate(32, 24);
    sizes_share_a_program(false);
}

TEST(many_cores_split_a_long_depth)
{
    machine_imitate(16, 12);
    product_check(61, 9001, 45, true);
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 2);
}

/* ---- Chains ---- */

enum {
    LENGTH = 500,
    WIDTH = 20
};

static lz_array as_it_is(lz_array x)
{
    return x;
}

static lz_array held(lz_array x)
{
    return lz_hold(x);
}

/* Gives the result, and the scores and the sums of their weights in `parts`. */
static lz_array attention(lz_array (*handle)(lz_array), lz_array *parts)
{
    lz_array q = matrix(LENGTH, WIDTH, 1, false), k = matrix(WIDTH, LENGTH, 2, false);
    lz_array s = parts[0] = handle(lz_mul(handle(lz_matmul(q, k)), 0.03));
    lz_array peak = handle(lz_expr("max(s, axis=1, keepdims=True)", s));
    lz_array e = handle(lz_exp(handle(lz_sub(s, peak))));
    parts[1] = handle(lz_expr("sum(e, axis=1, keepdims=True)", e));
    return lz_matmul(handle(lz_div(e, parts[1])), matrix(LENGTH, WIDTH, 3, false));
}

static void parts_stay_pending(lz_array (*handle)(lz_array))
{
    machine_imitate(limits_of(cx)->vector_bytes, 2);
    lz_array parts[2];
    assert_ok(lz_eval(attention(handle, parts)));
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 1);
    assert_true(lz_counter_value(cx, LZ_PEAK_DEVICE_BYTES) < (uint64_t)LENGTH * LENGTH);
    double lightest = 0;
    assert_ok(lz_item_double(lz_min(parts[1]), &lightest));
    assert_true(lightest >= 1 && lightest <= LENGTH);
}

TEST(handles_to_the_parts_of_a_chain_do_not_break_it)
{
    parts_stay_pending(as_it_is);
}

TEST(nor_do_those_of_a_binding)
{
    parts_stay_pending(held);
}

TEST(a_chain_holds_though_little_of_it_is_read)
{
    machine_imitate(limits_of(cx)->vector_bytes, 2);
    lz_array parts[2], y = attention(as_it_is, parts);
    assert_ok(lz_eval(lz_expr("y[-1] + 1", y)));
    assert_true(lz_counter_value(cx, LZ_PEAK_DEVICE_BYTES) < (uint64_t)LENGTH * LENGTH);
}

/* The second evaluation would find the scores stored, and so could not chain. */
TEST(a_chain_has_one_value)
{
    lz_array parts[2], y = attention(as_it_is, parts), twice = lz_mul(y, 2);
    assert_ok(lz_eval(twice));
    assert_ok(lz_eval(parts[0]));
    double differences = 1;
    assert_ok(lz_item_double(lz_expr("sum(twice != y * 2.0 + 0)", twice, y), &differences));
    assert_true(differences == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(every_size_shares_a_program_with_avx512),
        ON_DEVICE(every_size_shares_a_program_with_avx2),
        ON_DEVICE(many_cores_split_a_long_depth),
        ON_DEVICE(handles_to_the_parts_of_a_chain_do_not_break_it),
        ON_DEVICE(nor_do_those_of_a_binding),
        ON_DEVICE(a_chain_holds_though_little_of_it_is_read),
        ON_DEVICE(a_chain_has_one_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
