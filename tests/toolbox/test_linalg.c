/* Transforms and linear algebra from C: optional arguments, several results, and the context's
 * rules. Their values are checked from Python, through the language. */
#include "tests/helpers/support.h"

#include <lazuli/extend.h>
#include <lazuli/toolbox.h>

#include <math.h>
#include <pthread.h>

static void type_expect(lz_array x, lz_dtype dtype, int rank, int64_t size)
{
    assert_live(x);
    assert_int_equal(lz_dtype_of(x), dtype);
    assert_int_equal(lz_rank(x), rank);
    assert_int_equal(lz_size(x), size);
}

static lz_array impulse(lz_context *context, int64_t length)
{
    static const float values[200] = {0, 0, 1};
    return lz_from_host(context, LZ_COMPLEX64, LZ_SHAPE(length), values);
}

/* Whether the transform of an impulse at position 1 is one turn around the unit circle. */
static bool impulse_turns(lz_context *context, int64_t length)
{
    float spectrum[100][2];
    lz_scope scope = lz_enter(context);
    bool turns = lz_read(lz_fft(impulse(context, length)), &spectrum[0][0],
                         (size_t)length * sizeof *spectrum) == LZ_OK;
    for (int k = 0; turns && k < length; k++) {
        double angle = -2 * acos(-1) * k / (double)length;
        turns = hypot(spectrum[k][0] - cos(angle), spectrum[k][1] - sin(angle)) < 1e-6;
    }
    lz_leave(scope);
    return turns;
}

TEST(transforms_take_optional_arguments)
{
    lz_array x = lz_zeros(cx, LZ_FLOAT32, LZ_SHAPE(3, 10));
    type_expect(lz_fft(x), LZ_COMPLEX64, 2, 30);
    type_expect(lz_rfft(x, 0), LZ_COMPLEX64, 2, 20);
    type_expect(lz_ifft(x, -1, 4), LZ_COMPLEX64, 2, 12);
    type_expect(lz_irfft(x, LZ_ALL_AXES, LZ_OWN_LENGTHS, LZ_FFT_ORTHO), LZ_FLOAT32, 2, 54);
    type_expect(lz_rfft(x, LZ_AXES(0, 1), LZ_SHAPE(4, 7)), LZ_COMPLEX64, 2, 16);
    type_expect(lz_ifftshift(lz_fftshift(x), 1), LZ_FLOAT32, 2, 30);
    type_expect(lz_rfftfreq(cx, LZ_FLOAT32, 9, 1), LZ_FLOAT32, 1, 5);
    assert_carries(lz_fft(x, 0, 3, (lz_fft_scaling)3), LZ_ERROR_ARGUMENT, "test_linalg.c");
    assert_carries(lz_fft(x, lz_axes_of(9, NULL)), LZ_ERROR_SHAPE, "axes");
    assert_carries(lz_fftfreq(cx, LZ_INT32, 9, 1), LZ_ERROR_TYPE, "int32");
}

TEST(fast_lengths_are_the_least)
{
    for (int64_t least = 3000, next = 3000; least >= 2; least--) {
        int64_t rest = least;
        for (int factor = 2; factor <= 7; factor++)
            while (rest % factor == 0)
                rest /= factor;
        next = rest == 1 && least % 2 == 0 ? least : next;
        assert_int_equal(lz_fft_fast_length(least), next);
    }
    assert_int_equal(lz_fft_fast_length(INT64_MIN), 1);
    assert_int_equal(lz_fft_fast_length(((int64_t)1 << 56) - 1), (int64_t)1 << 56);
    assert_int_equal(lz_fft_fast_length(INT64_MAX), INT64_MAX);
}

TEST(factorisations_are_lazy_and_give_every_part)
{
    lz_array a = lz_zeros(cx, LZ_FLOAT32, LZ_SHAPE(5, 3)), square = lz_matmul(lz_adjoint(a), a);
    lz_array first, second;
    assert_true(lz_has_lapack());
    type_expect(lz_svd(a), LZ_FLOAT32, 1, 3);
    type_expect(lz_svd(a, &first, NULL, true), LZ_FLOAT32, 1, 3);
    type_expect(first, LZ_FLOAT32, 2, 25);
    type_expect(lz_lu(a, &first, &second), LZ_INT32, 1, 5);
    type_expect(second, LZ_FLOAT32, 2, 9);
    type_expect(lz_qr(a, &first), LZ_FLOAT32, 2, 9);
    type_expect(lz_cholesky(square, true, &first), LZ_FLOAT32, 2, 9);
    type_expect(first, LZ_INT32, 0, 1);
    type_expect(lz_slogdet(lz_solve(lz_inv(square), square), NULL), LZ_FLOAT32, 0, 1);
    type_expect(lz_lstsq(lz_pinv(a), square), LZ_FLOAT32, 2, 15);
    type_expect(lz_matrix_rank(a, 0.5), LZ_INT64, 0, 1);
    type_expect(lz_gemm(2, a, square, 1, 0.5), LZ_FLOAT32, 2, 15);
    type_expect(lz_vector_norm(a, INFINITY, 0, LZ_KEEPDIMS), LZ_FLOAT32, 2, 3);
    type_expect(lz_add(lz_vector_norm(lz_vecdot(a, a)), lz_matrix_norm(a)), LZ_FLOAT32, 0, 1);
    assert_carries(lz_solve(square, square, (lz_matrix_structure)12), LZ_ERROR_ARGUMENT, "12");
    assert_carries(lz_matrix_norm(a, (lz_matrix_norm_kind)-1), LZ_ERROR_ARGUMENT, "-1");

    assert_carries(lz_svd(lz_ravel(a), &first, &second), LZ_ERROR_SHAPE, "matrices");
    assert_carries(first, LZ_ERROR_SHAPE, "test_linalg.c");
    assert_carries(second, LZ_ERROR_SHAPE, "svd");
    assert_carries(lz_lu(first, NULL, &second), LZ_ERROR_SHAPE, "svd");
    assert_carries(lz_matmul(a, second), LZ_ERROR_SHAPE, "svd");
    assert_carries(lz_solve(square, (lz_array){0}), LZ_ERROR_HANDLE, "");
}

TEST(a_flawed_matrix_fails_every_evaluation_that_rests_on_it)
{
    static const float values[] = {1, 2, 2, 4};
    lz_array a = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(2, 2), values);
    lz_array inverse = lz_inv(a), twice = lz_mul(a, 2);
    assert_ok(lz_status_of(inverse));
    for (int attempt = 0; attempt < 2; attempt++)
        assert_fails(lz_eval(inverse, twice), LZ_ERROR_ARGUMENT, "inv: the matrix is singular");
    assert_fails(lz_eval(lz_mul(inverse, 2)), LZ_ERROR_ARGUMENT, "test_linalg.c");
    float got[4];
    assert_ok(lz_read(twice, got, sizeof got));
    assert_true(got[3] == 8);
}

TEST(the_calls_for_libraries_refuse_what_they_cannot_do)
{
    lz_array a = lz_eye(cx, LZ_FLOAT32, 3), large = lz_eye(cx, LZ_FLOAT32, LZ_MAX_ELIMINATION + 1);
    assert_carries(lz_eliminate("own", LZ_ELIMINATE_DET, large, large), LZ_ERROR_SHAPE, "own: ");
    assert_carries(lz_eliminate(NULL, LZ_ELIMINATE_SOLVE, a, large), LZ_ERROR_SHAPE, "rows");
    assert_carries(lz_eliminate(NULL, LZ_ELIMINATE_SOLVE, a, lz_astype(a, LZ_COMPLEX64)),
                   LZ_ERROR_TYPE, "one type");
    assert_carries(lz_eliminate(NULL, LZ_ELIMINATE_DET, lz_astype(a, LZ_FLOAT16), a), LZ_ERROR_TYPE,
                   "float32");
    assert_carries(lz_eliminate(NULL, (lz_elimination)256, a, a), LZ_ERROR_ARGUMENT, "256");
    assert_carries(lz_check_matrices(NULL, a, a), LZ_ERROR_TYPE, "integers");
    assert_carries(lz_check_matrices(NULL, a, lz_arange(cx, LZ_INT32, 2)), LZ_ERROR_SHAPE, "start");
    lz_array flaws = lz_mul(lz_arange(cx, LZ_INT32, 3), 100);
    assert_fails(lz_eval(lz_check_matrices("own", a, flaws)), LZ_ERROR_ARGUMENT,
                 "own: matrix 1 of the stack has a flaw that is no lz_flaw");
}

TEST(a_frozen_context_keeps_to_its_plans)
{
    assert_true(impulse_turns(cx, 12));
    lz_array known = impulse(cx, 12), other = impulse(cx, 11);
    assert_true(impulse_turns(cx, 12));
    assert_ok(lz_freeze(cx));
    lz_array spectrum = lz_fft(known);
    assert_ok(lz_eval(spectrum));
    assert_ok(lz_drop(spectrum));
    spectrum = lz_fft(other);
    assert_fails(lz_eval(spectrum), LZ_ERROR_FORBIDDEN, "frozen");
    assert_ok(lz_fft_keep_plans(cx, 0));
    assert_fails(lz_eval(lz_fft(known)), LZ_ERROR_FORBIDDEN, "frozen");
    assert_ok(lz_thaw(cx));
    assert_ok(lz_eval(spectrum));
}

TEST(scratch_must_fit_the_memory_limit)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.memory_limit = 2047; /* a prime length of 67 is padded to 256 */
    lz_context *small = lz_open(&options);
    assert_true(impulse_turns(small, 12));
    assert_false(impulse_turns(small, 67));
    assert_fails(lz_last_status(), LZ_ERROR_MEMORY, "memory_limit");
    lz_close(small);
}

/* A frozen context transforms only with a plan that it has kept. Its pool must have both ends. */
static bool plan_is_kept(lz_context *context, int64_t length)
{
    lz_scope scope = lz_enter(context);
    assert_live(impulse(context, length));
    assert_live(impulse(context, length));
    lz_leave(scope);
    assert_ok(lz_freeze(context));
    bool kept = impulse_turns(context, length);
    assert_ok(lz_thaw(context));
    return kept;
}

TEST(plans_give_way_under_the_memory_limit)
{
    static const uint8_t zeros[8 << 10];
    lz_options options = LZ_OPTIONS_INIT;
    options.memory_limit = 12 << 10; /* a plan for 67 or 71 has four buffers of 2 KiB */
    lz_context *small = lz_open(&options);
    assert_true(impulse_turns(small, 67));
    assert_true(plan_is_kept(small, 67));
    assert_true(impulse_turns(small, 71));
    assert_true(plan_is_kept(small, 71));
    assert_false(plan_is_kept(small, 67));

    lz_scope scope = lz_enter(small);
    assert_live(lz_from_host(small, LZ_UINT8, LZ_SHAPE(sizeof zeros), zeros));
    assert_false(plan_is_kept(small, 71));
    assert_false(impulse_turns(small, 71));
    assert_fails(lz_last_status(), LZ_ERROR_MEMORY, "memory_limit");
    lz_leave(scope);
    assert_true(impulse_turns(small, 71));
    lz_close(small);
}

static void *lengths_try(void *context)
{
    for (int64_t length = 2; length < 100; length++)
        if (!impulse_turns(context, length))
            return NULL;
    return context;
}

TEST(threads_share_the_plans)
{
    pthread_t other;
    void *outcome;
    assert_int_equal(pthread_create(&other, NULL, lengths_try, cx), 0);
    assert_non_null(lengths_try(cx));
    assert_int_equal(pthread_join(other, &outcome), 0);
    assert_non_null(outcome);
}

TEST(callbacks_check_what_they_are_given)
{
    assert_ok(lz_register_toolbox(cx));
    lz_array x = lz_reshape(impulse(cx, 4), LZ_SHAPE(2, 2)), result;
    lz_output wrong = {LZ_COMPLEX64, LZ_SHAPE(2, 1), NULL};
    assert_ok(lz_eval(x));
    assert_ok(lz_call_foreign(cx, "fft", "\0\0", 3, 1, &x, 1, &wrong, &result));
    assert_fails(lz_eval(result), LZ_ERROR_ARGUMENT, "not a transform's");
    assert_ok(lz_call_foreign(cx, "lapack.svd_values", "", 1, 1, &x, 1, &wrong, &result));
    assert_fails(lz_eval(result), LZ_ERROR_ARGUMENT, "do not suit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITHOUT_DEVICE(transforms_take_optional_arguments),
        WITHOUT_DEVICE(fast_lengths_are_the_least),
        WITHOUT_DEVICE(factorisations_are_lazy_and_give_every_part),
        ON_DEVICE(a_flawed_matrix_fails_every_evaluation_that_rests_on_it),
        ON_DEVICE(the_calls_for_libraries_refuse_what_they_cannot_do),
        ON_DEVICE(a_frozen_context_keeps_to_its_plans),
        ON_DEVICE(scratch_must_fit_the_memory_limit),
        ON_DEVICE(plans_give_way_under_the_memory_limit),
        ON_DEVICE(threads_share_the_plans),
        ON_DEVICE(callbacks_check_what_they_are_given)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
