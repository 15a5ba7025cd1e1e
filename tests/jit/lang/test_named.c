/* The language's functions, called from C by name. */
#include "lazuli/numpy.h"
#include "tests/helpers/support.h"

static lz_array count_to(int stop)
{
    return lz_arange(cx, LZ_INT32, stop);
}

TEST(arguments_are_numpys)
{
    lz_array x = count_to(5), square = lz_reshape(count_to(4), LZ_SHAPE(2, 2));
    assert_holds(lz_quantile(x, LZ_LIST(0.3, 1), LZ_KEYWORD("method", "higher")), 2, 4);
    assert_holds(lz_trace(square, 0, 0, 1, LZ_TYPE(LZ_INT32), LZ_NOTHING), 3);
    assert_holds(lz_column_stack(LZ_TUPLE(count_to(2), lz_ptp(square, 1))), 0, 1, 1, 1);
    assert_holds(lz_ufunc_outer("subtract", count_to(2), count_to(2)), 0, -1, 1, 0);
    assert_holds(lz_view(lz_scalar(cx, LZ_FLOAT32, 1), "int32"), 0x3F800000);
    assert_holds(lz_named("add", x, 1), 1, 2, 3, 4, 5);
    assert_holds(lz_indices(LZ_TUPLE(3), LZ_TYPE(LZ_INT32)), 0, 1, 2);
    assert_int_equal(lz_dtype_of(lz_result_type(x, LZ_TYPE(LZ_UINT32))), LZ_INT64);
}

TEST(an_update_gives_a_new_array)
{
    lz_array x = count_to(3);
    assert_holds(lz_ufunc_at("maximum", x, LZ_LIST(0, 0, 2), LZ_LIST(7, 5, 1)), 7, 1, 2);
    assert_holds(x, 0, 1, 2);
}

TEST(a_tuple_is_taken_apart_or_stacked)
{
    lz_array parts[2];
    assert_ok(lz_split(2, parts, count_to(3), LZ_LIST(1)));
    assert_holds(parts[0], 0);
    assert_holds(parts[1], 1, 2);
    assert_holds(lz_named("meshgrid", count_to(2), count_to(1)), 0, 1, 0, 0);
    assert_carries(lz_named("split", count_to(3), LZ_LIST(1)), LZ_ERROR_SHAPE, "lz_named_all");
    assert_fails(lz_split(2, parts, count_to(3), 3), LZ_ERROR_ARGUMENT, "results is 3, not 2");
    assert_carries(parts[1], LZ_ERROR_ARGUMENT, "results is 3, not 2");
}

TEST(errors_have_the_callers_line)
{
    lz_array failed = lz_ptp(count_to(3), 1);
    assert_carries(failed, LZ_ERROR_SHAPE, "test_named.c");
    assert_carries(lz_diag(failed), LZ_ERROR_SHAPE, "ptp: max: axis 1 is out of range");
    assert_carries(lz_kron(count_to(3), failed), LZ_ERROR_SHAPE, "ptp: max: axis 1");
    assert_carries(lz_named("qantile", count_to(3)), LZ_ERROR_PROGRAM, "np.qantile");
    assert_carries(lz_named(NULL, count_to(3)), LZ_ERROR_ARGUMENT, "NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(arguments_are_numpys),
        ON_DEVICE(an_update_gives_a_new_array),
        ON_DEVICE(a_tuple_is_taken_apart_or_stacked),
        WITHOUT_DEVICE(errors_have_the_callers_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
