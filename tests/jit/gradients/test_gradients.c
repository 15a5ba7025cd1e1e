/* Derivatives from C: the history, the user's rules, and the memory of a reversed loop. */
#include "jit/graph/graph.h"
#include "tests/helpers/support.h"

#include <stdlib.h>

static lz_array floats(float first, float second)
{
    return lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(2), LZ_LIST_(float, first, second));
}

#define assert_rounds_to(array, ...) assert_holds(lz_astype(lz_round(array), LZ_INT32), __VA_ARGS__)

static size_t forms_kept(void)
{
    graph *g = graph_lock(token_of(cx));
    size_t count = g->nodes.history.owners.count;
    graph_unlock(g);
    return count;
}

TEST(a_way_that_is_lost_in_part_is_an_error)
{
    lz_array x = floats(1, 2), square = lz_mul(x, x);
    assert_ok(lz_eval(square));
    lz_array gradient = lz_grad(lz_sum(lz_add(square, x)), x);
    assert_carries(gradient, LZ_ERROR_ARGUMENT, "lz_keep_history");
    assert_carries(gradient, LZ_ERROR_ARGUMENT, "test_gradients.c");
    assert_rounds_to(lz_grad(lz_sum(lz_mul(lz_stop_gradient(square), x)), x), 1, 4);
    assert_rounds_to(lz_grad(lz_sum(lz_mul(square, x)), square), 1, 2);
}

TEST(what_was_evaluated_apart_is_a_constant)
{
    lz_array x = floats(1, 2), data = lz_mul(floats(3, 4), 2),
             held = lz_stop_gradient(lz_mul(x, x));
    assert_ok(lz_eval(data));
    assert_ok(lz_eval(held));
    lz_array later = lz_mul(floats(1, 1), 2);
    assert_ok(lz_eval(later));
    assert_rounds_to(lz_grad(lz_sum(lz_mul(lz_add(lz_add(data, later), held), x)), x), 9, 14);
}

TEST(the_history_lasts_through_reads_and_ends_with_its_scope)
{
    lz_array x = floats(1, 2);
    lz_scope scope = lz_enter(cx);
    lz_keep_history(cx);
    lz_array cube = lz_mul(lz_mul(x, x), x), loss = lz_keep(lz_sum(lz_mul(cube, x)));
    assert_ok(lz_eval(cube));
    double value = 0;
    assert_ok(lz_item_double(loss, &value));
    assert_true(value == 17);
    lz_array gradient = lz_grad(loss, x);
    assert_rounds_to(gradient, 4, 32);
    assert_rounds_to(lz_jvp(gradient, x, 1), 12, 48);
    assert_true(forms_kept() > 0);
    assert_ok(lz_leave(scope));
    assert_int_equal(forms_kept(), 0);
    assert_carries(lz_grad(loss, x), LZ_ERROR_ARGUMENT, "forgotten");
}

TEST(the_history_lasts_through_a_host_loop_that_writes_in_place)
{
    lz_array x = floats(1, 2), u = lz_mul(x, 1);
    lz_keep_history(cx);
    for (int round = 0; round < 300; round++) {
        lz_scope scope = lz_enter(cx);
        lz_array sum = lz_add(lz_index(u, 0), lz_square(lz_index(u, 1)));
        lz_set(&u, lz_assign(u, sum, 0));
        if (round % 100 == 0)
            assert_ok(lz_eval(u));
        assert_ok(lz_leave(scope));
    }
    assert_ok(lz_eval(u));
    assert_rounds_to(lz_grad(lz_index(u, 0), x), 1, 1200);
}

TEST(new_contents_have_no_past)
{
    lz_array x = floats(1, 2);
    lz_keep_history(cx);
    lz_array y = lz_mul(x, x);
    assert_ok(lz_eval(y));
    assert_ok(lz_write(y, LZ_LIST_(float, 5, 6), 2 * sizeof(float)));
    assert_rounds_to(lz_grad(lz_sum(lz_mul(x, y)), x), 5, 6);
}

TEST(a_slope_by_an_unevaluated_input_is_not_lost_silently)
{
    lz_array x = floats(1, 2), y = lz_with_slope(floats(0, 0), lz_mul(x, x), floats(1, 1));
    assert_rounds_to(lz_grad(lz_sum(y), x), 2, 4);
    assert_ok(lz_eval(y));
    assert_carries(lz_grad(lz_sum(lz_add(x, y)), x), LZ_ERROR_ARGUMENT, "forgotten");
}

/* ---- The user's code ---- */

static lz_array scaled_by_kernel(lz_array x, float factor)
{
    lz_kernel code = LZ_KERNEL_INIT;
    code.name = "scaled";
    code.source = "kernel void scaled(global float *y, global const float *x, float factor)\n"
                  "{ y[get_global_id(0)] = factor * x[get_global_id(0)]; }";
    code.work.size[0] = lz_size(x);
    return lz_launch(&code, LZ_FLOAT32, lz_extents(x), x, factor);
}

static lz_array scaled_pull(const lz_pullback *asked)
{
    return scaled_by_kernel(asked->cotangent, *(const float *)asked->parameters);
}

static lz_array scaled(lz_array x, float factor)
{
    return lz_with_vjp(scaled_by_kernel(x, factor), 1, &x, scaled_pull, &factor, sizeof factor);
}

TEST(a_kernel_has_the_derivative_that_it_is_given)
{
    lz_array x = floats(1, 2), y = x;
    assert_carries(lz_grad(lz_sum(scaled_by_kernel(x, 3)), x), LZ_ERROR_UNSUPPORTED,
                   "through scaled, which has no derivative");
    assert_rounds_to(lz_grad(lz_sum(lz_square(scaled(x, 3))), x), 18, 36);
    lz_loop loop = lz_loop_over(&y);
    while (lz_for(&loop, 3))
        y = lz_mul(scaled(y, 2), x);
    assert_rounds_to(lz_grad(lz_sum(y), x), 32, 256);
}

static lz_array misshapen_pull(const lz_pullback *asked)
{
    return lz_zeros(cx, LZ_FLOAT32, LZ_SHAPE(lz_size(asked->result) + 1));
}

TEST(bad_arguments_are_refused)
{
    lz_array x = floats(1, 2), loss = lz_sum(x), results[2];
    assert_carries(lz_grad(lz_sum(lz_with_vjp(x, 1, &x, misshapen_pull, NULL, 0)), x),
                   LZ_ERROR_SHAPE, "a derivative has the shape");
    assert_carries(lz_with_vjp(x, 1, &x, NULL, NULL, 0), LZ_ERROR_ARGUMENT, "NULL");
    assert_carries(lz_with_slopes(x, 1000, &x, &x), LZ_ERROR_LIMIT, "at most 32");
    assert_carries(lz_jvps(x, 1, &x, NULL), LZ_ERROR_ARGUMENT, "NULL");
    assert_fails(lz_grads(loss, 1, &x, NULL), LZ_ERROR_ARGUMENT, "NULL");
    assert_fails(lz_grads(loss, 2, LZ_LIST_(lz_array, x, floats(1, 2)), results), LZ_ERROR_ARGUMENT,
                 "not made from array 2");
    assert_carries(results[0], LZ_ERROR_ARGUMENT, "not made from");
}

/* ---- Loops ---- */

/* The most states that one array of the gradient's function holds. */
static int64_t states_stacked(int64_t rounds)
{
    lz_array x = placeholder(LZ_FLOAT32, LZ_SHAPE(1 << 16)), y = x;
    lz_loop loop = lz_loop_over(&y);
    while (lz_for(&loop, rounds))
        y = lz_sin(y);
    const ir_function *f = function_of(1, LZ_LIST_(lz_array, lz_grad(lz_sum(y), x)));
    assert_ok(ir_status(f));
    int64_t most = 0;
    for (size_t i = 0; i < f->instructions.count; i++)
        most = greatest(most, shape_size(&ir_at(f, i)->shape) >> 16);
    ir_release(f);
    return most;
}

TEST(a_reversed_loop_keeps_a_square_root_of_its_states)
{
    assert_in_range(states_stacked(100), 10, 15);
    assert_in_range(states_stacked(10007), 100, 150);
    assert_in_range(states_stacked(1000000), 1000, 1500);
}

int main(void)
{
    setenv("LAZULI_TIER", "interpreted", 1);
    const struct CMUnitTest tests[] = {
        ON_DEVICE(a_way_that_is_lost_in_part_is_an_error),
        ON_DEVICE(what_was_evaluated_apart_is_a_constant),
        ON_DEVICE(the_history_lasts_through_reads_and_ends_with_its_scope),
        ON_DEVICE(the_history_lasts_through_a_host_loop_that_writes_in_place),
        ON_DEVICE(new_contents_have_no_past),
        ON_DEVICE(a_slope_by_an_unevaluated_input_is_not_lost_silently),
        ON_DEVICE(a_kernel_has_the_derivative_that_it_is_given),
        ON_DEVICE(bad_arguments_are_refused),
        WITHOUT_DEVICE(a_reversed_loop_keeps_a_square_root_of_its_states),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
