/* The macros of views, indexing and reductions: each optional form reaches the right arguments.
 * The Python tests compare the operations themselves with NumPy. */
#include <lazuli.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static lz_context *cx;
static lz_array matrix; /* [[1, 2, 3], [4, 5, 6]] */
static lz_array cube;   /* the same elements, broadcast to [4, 2, 3] */

static int open_context(void **state)
{
    (void)state;
    static const int32_t data[] = {1, 2, 3, 4, 5, 6};
    cx = lz_open(NULL);
    lz_enter(cx);
    matrix = lz_from_host(cx, LZ_INT32, LZ_SHAPE(2, 3), data);
    cube = lz_broadcast_to(matrix, LZ_SHAPE(4, 2, 3));
    return lz_status_of(cube) == LZ_OK ? 0 : -1;
}

static int close_context(void **state)
{
    (void)state;
    lz_close(cx);
    return 0;
}

static bool has_shape(lz_array array, lz_shape want)
{
    lz_shape got = lz_extents(array);
    return got.rank == want.rank &&
           memcmp(got.extents, want.extents, (size_t)want.rank * sizeof(int64_t)) == 0;
}

static bool has_values(lz_array array, size_t count, const int32_t *want)
{
    int32_t got[32];
    return lz_read(lz_astype(array, LZ_INT32), got, count * sizeof *got) == LZ_OK &&
           memcmp(got, want, count * sizeof *got) == 0;
}

static bool has_error(lz_array array, lz_status status, const char *words)
{
    return lz_status_of(array) == status && strstr(lz_last_error(), words) != NULL;
}

#define assert_shape(array, ...) assert_true(has_shape(array, LZ_SHAPE(__VA_ARGS__)))
#define assert_values(array, ...) \
    assert_true(has_values(array, LZ_COUNT_(__VA_ARGS__), (const int32_t[]){__VA_ARGS__}))
#define assert_error(array, status, words) assert_true(has_error(array, status, words))

static void reductions_take_axes_and_then_options(void **state)
{
    (void)state;
    size_t unsigned_axis = 1;
    assert_int_equal(lz_rank(lz_sum(cube)), 0);
    assert_shape(lz_sum(cube, 0), 2, 3);
    assert_shape(lz_sum(cube, LZ_AXES(unsigned_axis, -1)), 4);
    assert_shape(lz_max(cube, -1, LZ_KEEPDIMS), 4, 2, 1);
    assert_shape(lz_any(cube, LZ_KEEPDIMS), 1, 1, 1);
    assert_shape(lz_min(cube, lz_axes_of(0, NULL)), 4, 2, 3);
    assert_shape(lz_cumsum(cube), 24);
    lz_reduction how = {.axes = LZ_AXES(1), .keepdims = true};
    assert_shape(lz_argmax(cube, how), 4, 1, 3);
    lz_array spread = lz_var(matrix, 0, LZ_DDOF(1.5), LZ_DTYPE(LZ_FLOAT32), LZ_KEEPDIMS);
    assert_int_equal(lz_dtype_of(spread), LZ_FLOAT32);
    assert_shape(spread, 1, 3);
    assert_values(spread, 9, 9, 9);
}

static void subscripts_mix_freely(void **state)
{
    (void)state;
    lz_array picks = lz_from_host(cx, LZ_INT32, LZ_SHAPE(2), ((const int32_t[]){-1, 0}));
    size_t row = 1;
    assert_shape(lz_index(cube, LZ_SLICE(1, -1), LZ_ALL, LZ_NEWAXIS, LZ_ELLIPSIS, 2), 2, 2, 1);
    assert_shape(lz_index(cube, LZ_FROM(1), LZ_TO(1), LZ_STEP(2)), 3, 1, 2);
    assert_values(lz_index(matrix, row, LZ_SLICE(1, LZ_NONE, -1)), 5, 4);
    assert_values(lz_index(matrix, LZ_ELLIPSIS, picks), 3, 1, 6, 4);
    lz_subscript list[] = {LZ_ALL, LZ_SUBSCRIPT(picks)};
    assert_shape(lz_index_all(cube, 2, list), 4, 2, 3);
    assert_shape(lz_index_all(cube, 0, NULL), 4, 2, 3);
    assert_shape(lz_take(cube, picks), 2);
    assert_shape(lz_take(cube, 1, -1), 4, 2);
    assert_shape(lz_take_along_axis(cube, picks, LZ_ALL_AXES), 2);
}

static void assignment_leaves_its_argument_alone(void **state)
{
    (void)state;
    lz_array written = lz_assign(matrix, 0, LZ_ALL, 1);
    assert_values(lz_assign_add(written, lz_index(matrix, 0), -1), 1, 0, 3, 5, 2, 9);
    assert_values(matrix, 1, 2, 3, 4, 5, 6);
}

static void views_have_defaults(void **state)
{
    (void)state;
    assert_shape(lz_transpose(cube), 3, 2, 4);
    assert_shape(lz_transpose(cube, LZ_AXES(1, 0, 2)), 2, 4, 3);
    assert_shape(lz_moveaxis(lz_swapaxes(cube, 0, 1), 0, -1), 4, 3, 2);
    assert_shape(lz_squeeze(lz_expand_dims(matrix, LZ_AXES(0, 2)), 0), 2, 1, 3);
    assert_shape(lz_tile(lz_tile(matrix, 2), LZ_SHAPE(3, 1)), 6, 6);
    assert_shape(lz_repeat(lz_repeat(matrix, 2, 0), 2), 24);
    assert_shape(lz_pad(matrix, 1), 4, 5);
    assert_shape(lz_pad(matrix, LZ_WIDTHS(1, 2), LZ_PAD_EDGE), 5, 6);
    assert_shape(lz_concatenate(1, matrix, matrix, matrix), 2, 9);
    assert_shape(lz_stack(-1, matrix, matrix), 2, 3, 2);
    assert_shape(lz_diff(lz_diff(cube), 2, 0), 2, 2, 2);
    assert_shape(lz_diagonal(cube), 3, 2);
    assert_shape(lz_diagonal(cube, -2, 0, 2), 2, 2);
    assert_shape(lz_sliding_window_view(cube, 3, 0), 2, 2, 3, 3);
    assert_values(lz_pad(matrix, LZ_WIDTHS(0, 0, 1, 0), LZ_PAD_CONSTANT, 9), 9, 1, 2, 3, 9, 4, 5,
                  6);
    assert_values(lz_triu(lz_tril(lz_roll(lz_flip(matrix), 1, 1), 1)), 4, 6, 0, 0, 3, 2);
}

static void mistakes_that_only_c_can_make_are_errors(void **state)
{
    (void)state;
    size_t wrapped = 0;
    lz_array zeroed = {0};
    lz_subscript unknown = {.kind = (lz_subscript_kind)9};
    assert_error(lz_index(matrix, wrapped - 1), LZ_ERROR_INDEX, "out of range");
    assert_error(lz_index(matrix, zeroed), LZ_ERROR_HANDLE, "zeroed");
    assert_error(lz_index(matrix, unknown), LZ_ERROR_ARGUMENT, "not an lz_subscript_kind");
    assert_error(lz_index_all(matrix, 1, NULL), LZ_ERROR_ARGUMENT, "NULL");
    assert_error(lz_take(matrix, 0.5), LZ_ERROR_TYPE, "integer");
    assert_error(lz_sum(matrix, lz_axes_of(2, NULL)), LZ_ERROR_ARGUMENT, "list of axes");
    assert_error(lz_flip(matrix, LZ_AXES(0, 1, 2, 3, 4, 5, 6, 7, 8)), LZ_ERROR_ARGUMENT, "not 9");
    assert_error(lz_max(matrix, LZ_DTYPE(LZ_INT8)), LZ_ERROR_ARGUMENT, "takes no dtype");
    assert_error(lz_mean(matrix, LZ_DDOF(1)), LZ_ERROR_ARGUMENT, "takes no ddof");
    assert_error(lz_cumsum(matrix, LZ_KEEPDIMS), LZ_ERROR_ARGUMENT, "takes no keepdims");
    assert_error(lz_cummax(matrix, LZ_AXES(0, 1)), LZ_ERROR_ARGUMENT, "one axis, not 2");
    assert_error(lz_expand_dims(matrix, LZ_ALL_AXES), LZ_ERROR_ARGUMENT, "must be listed");
    assert_error(lz_pad(matrix, LZ_WIDTHS(1, 2, 3)), LZ_ERROR_ARGUMENT, "3 widths");
    assert_error(lz_pad(matrix, 1, (lz_pad_mode)7), LZ_ERROR_ARGUMENT, "not an lz_pad_mode");
    assert_error(lz_concatenate_all(0, 0, NULL), LZ_ERROR_ARGUMENT, "at least one array");
    assert_error(lz_stack(0, matrix, zeroed), LZ_ERROR_HANDLE, "zeroed");
}

static void counts_out_of_range_in_structs_are_errors(void **state)
{
    (void)state;
    static const int counts[] = {INT32_MIN, -1, 2 * LZ_MAX_RANK + 1, INT32_MAX};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        lz_shape shape = {counts[i], {1, 1, 1, 1, 1, 1, 1, 1}};
        lz_axes axes = {true, counts[i], {0}};
        lz_widths widths = {counts[i], {0}};
        lz_array results[] = {lz_reshape(matrix, shape),     lz_broadcast_to(matrix, shape),
                              lz_tile(matrix, shape),        lz_roll(matrix, shape),
                              lz_roll(matrix, shape, 0),     lz_sliding_window_view(matrix, shape),
                              lz_zeros(cx, LZ_INT32, shape), lz_random_bits(cx, LZ_INT32, shape, 1),
                              lz_squeeze(matrix, axes),      lz_expand_dims(matrix, axes),
                              lz_transpose(matrix, axes),    lz_moveaxis(matrix, 0, axes),
                              lz_roll(matrix, 1, axes),      lz_repeat(matrix, 2, axes),
                              lz_concatenate(axes, matrix),  lz_sum(matrix, axes),
                              lz_cumsum(matrix, axes),       lz_pad(matrix, widths)};
        char number[16];
        (void)snprintf(number, sizeof number, "%d", counts[i]);
        for (size_t k = 0; k < sizeof results / sizeof *results; k++) {
            assert_int_not_equal(lz_status_of(results[k]), LZ_OK);
            assert_non_null(strstr(lz_last_error(), number));
        }
    }
}

static void the_largest_numbers_in_structs_do_not_overflow(void **state)
{
    (void)state;
    assert_shape(lz_index(matrix, LZ_SLICE(-INT64_MAX, INT64_MAX, INT64_MAX)), 1, 3);
    assert_shape(lz_index(matrix, LZ_SLICE(INT64_MAX, -INT64_MAX, -INT64_MAX)), 1, 3);
    assert_shape(lz_roll(matrix, LZ_SHAPE(INT64_MIN, INT64_MAX), LZ_AXES(0, 1)), 2, 3);
    assert_error(lz_index(matrix, INT64_MIN), LZ_ERROR_INDEX, "out of range");
    assert_error(lz_flip(matrix, INT32_MIN), LZ_ERROR_SHAPE, "out of range");
    assert_error(lz_pad(matrix, INT64_MAX), LZ_ERROR_LIMIT, "2^56");
    assert_error(lz_tile(matrix, INT64_MAX), LZ_ERROR_LIMIT, "2^56");
    assert_error(lz_reshape(matrix, LZ_SHAPE(INT64_MAX, -1)), LZ_ERROR_LIMIT, "2^56");
}

static void an_error_passes_through_with_its_first_cause(void **state)
{
    (void)state;
    lz_array x = lz_reshape(matrix, LZ_SHAPE(5));
    x = lz_tril(lz_diagonal(lz_diff(lz_pad(lz_repeat(lz_tile(lz_roll(x, 1), 2), 2), 1))));
    x = lz_squeeze(lz_expand_dims(lz_swapaxes(lz_moveaxis(lz_transpose(x), 0, 0), 0, 0), 0));
    x = lz_concatenate(0, matrix, lz_stack(0, lz_sliding_window_view(lz_flip(lz_ravel(x)), 1)));
    x = lz_take_along_axis(matrix, lz_take(matrix, lz_index(matrix, x)), 0);
    x = lz_cumsum(lz_var(lz_assign(matrix, lz_repeat(matrix, x), 0)));
    assert_error(x, LZ_ERROR_SHAPE, "reshape: 6 elements cannot take the shape [5]");
    assert_non_null(strstr(lz_last_error(), "test_shapes.c:"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reductions_take_axes_and_then_options),
        cmocka_unit_test(subscripts_mix_freely),
        cmocka_unit_test(assignment_leaves_its_argument_alone),
        cmocka_unit_test(views_have_defaults),
        cmocka_unit_test(mistakes_that_only_c_can_make_are_errors),
        cmocka_unit_test(counts_out_of_range_in_structs_are_errors),
        cmocka_unit_test(the_largest_numbers_in_structs_do_not_overflow),
        cmocka_unit_test(an_error_passes_through_with_its_first_cause),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
