/* lz_hold, used as a binding uses it: a handle for every value, and no word about loops. */
#include "tests/helpers/support.h"

#include "jit/graph/holds.h"
#include "runtime/context/context.h"

enum {
    CELLS = 13,
    MANY = 1 << 20
};

/* How many nodes get a buffer when the array is evaluated. */
static size_t stored_by(lz_array array)
{
    plan *made = plan_of(array);
    size_t count = made->results.count;
    plan_destroy(made);
    return count;
}

static void count_pass(lz_array array)
{
    capture t = {0};
    capture_of(&t, 1, &array);
    holds_count_pass(&t);
    capture_free(&t);
}

static void rebind(lz_array *variable, lz_array value)
{
    lz_array old = *variable;
    *variable = lz_hold(value);
    assert_live(*variable);
    assert_ok(lz_drop(old));
}

TEST(a_held_handle_outlives_scopes_and_carries_errors)
{
    lz_scope scope = lz_enter(cx);
    lz_array held = lz_hold(lz_ones(cx, LZ_INT32, LZ_SHAPE(2)));
    lz_array wrong = lz_hold(lz_reshape(held, LZ_SHAPE(3)));
    assert_ok(lz_leave(scope));
    assert_live(held);
    assert_carries(wrong, LZ_ERROR_SHAPE, "reshape");
    assert_ok(lz_drop(held));
    assert_stale(held);
    assert_stale(lz_hold(held));
}

TEST(named_temporaries_fuse_until_their_work_is_repeated)
{
    lz_array x = placeholder(LZ_FLOAT32, LZ_SHAPE(MANY));
    lz_array t = lz_hold(lz_sin(x)), u = lz_hold(lz_add(t, 1)), y = lz_hold(lz_mul(u, u));
    assert_int_equal(stored_by(y), 1);
    count_pass(t);
    assert_int_equal(stored_by(y), 2);
    assert_ok(lz_drop(t));
    assert_ok(lz_drop(u));
    assert_int_equal(stored_by(y), 1);
}

TEST(a_gathered_invariant_is_stored_by_its_second_reader)
{
    lz_array k = lz_arange(cx, LZ_INT64, MANY), plain = lz_sin(k);
    lz_array gathered = lz_mul(lz_take(plain, lz_remainder(lz_mul(k, 7), MANY)), 2);
    lz_array first = lz_add(gathered, plain);
    assert_int_equal(stored_by(first), 1);
    count_pass(first);
    assert_int_equal(stored_by(lz_negative(lz_index(gathered, LZ_SLICE(0, 9)))), 1);
    assert_int_equal(stored_by(lz_negative(plain)), 1);
    assert_int_equal(stored_by(lz_sub(gathered, plain)), 2);
}

TEST(small_reductions_and_sorts_are_stored_at_once)
{
    lz_array x = placeholder(LZ_FLOAT32, LZ_SHAPE(MANY));
    assert_int_equal(stored_by(lz_sub(x, lz_hold(lz_mean(x)))), 2);
    assert_int_equal(stored_by(lz_max(lz_hold(lz_sort(x)))), 2);
    lz_array pairs = lz_hold(lz_sum(lz_reshape(x, LZ_SHAPE(-1, 2)), 1));
    assert_int_equal(stored_by(lz_max(pairs)), 1);
}

TEST(a_product_that_sums_many_terms_is_stored_at_once)
{
    lz_array matrix = placeholder(LZ_INT32, LZ_SHAPE(1024, 1024));
    lz_array vector = placeholder(LZ_INT32, LZ_SHAPE(1024));
    assert_int_equal(stored_by(lz_max(lz_hold(lz_matmul(matrix, vector)))), 2);
    assert_int_equal(stored_by(lz_max(lz_hold(lz_matmul(vector, matrix)))), 2);
    assert_int_equal(stored_by(lz_max(lz_hold(lz_matmul(matrix, matrix)))), 2);
    lz_array pairs = lz_reshape(matrix, LZ_SHAPE(-1, 2));
    assert_int_equal(stored_by(lz_max(lz_hold(lz_matmul(pairs, lz_index(vector, LZ_TO(2)))))), 1);
}

TEST(all_pairs_are_stored_only_after_several_repeats)
{
    lz_array x = placeholder(LZ_FLOAT32, LZ_SHAPE(1024));
    lz_array pairs = lz_hold(lz_sub(x, lz_expand_dims(x, 1))), total = lz_sum(pairs, 1);
    for (int repeats = 0; repeats < 4; repeats++) {
        assert_int_equal(stored_by(total), 1);
        count_pass(total);
    }
    assert_int_equal(stored_by(total), 2);
}

/* Two variables and five operations a round, in integers that wrap. */
static void loop_run(int rounds, bool looking)
{
    lz_array u = lz_hold(counting(CELLS)), v = lz_hold(u);
    uint32_t host_u[CELLS], host_v[CELLS];
    for (uint32_t i = 0; i < CELLS; i++)
        host_u[i] = host_v[i] = i;
    for (int number = 0; number < rounds; number++) {
        lz_scope scope = lz_enter(cx);
        rebind(&u, lz_mul(u, 5));
        rebind(&u, lz_add(u, number));
        rebind(&u, lz_sub(u, v));
        rebind(&v, lz_bitwise_xor(v, u));
        rebind(&v, lz_add(v, 3));
        if (looking)
            assert_ok(lz_eval(lz_negative(v)));
        assert_ok(lz_leave(scope));
        for (int i = 0; i < CELLS; i++) {
            host_u[i] = host_u[i] * 5 + (uint32_t)number - host_v[i];
            host_v[i] = (host_v[i] ^ host_u[i]) + 3;
        }
    }
    graph *g = graph_lock(token_of(cx));
    size_t slabs = g->nodes.slabs.count;
    graph_unlock(g);
    assert_in_range(slabs, 1, looking ? 8 : 64);
    assert_in_range(programs_made(), 1, 4);
    assert_ok(lz_eval(u, v));
    assert_ints(u, (const int32_t *)host_u, CELLS);
    assert_ints(v, (const int32_t *)host_v, CELLS);
}

TEST(a_loop_without_eval_is_bounded_and_shares_its_kernels)
{
    loop_run(5000, false);
    assert_in_range(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 5, 30);
}

/* A round's first value is made before the batch that ends there is evaluated. If its depth stayed,
 * every later round would look overdue, and walk the whole graph to find that it is not. */
TEST(a_batch_leaves_no_depth_to_the_next)
{
    lz_array x = lz_hold(counting(CELLS));
    graph *g = graph_lock(token_of(cx));
    graph_unlock(g);
    int deep_rounds = 0;
    for (int round = 0; round < 3000; round++) {
        lz_scope scope = lz_enter(cx);
        lz_array first = lz_hold(lz_negative(x)), second = lz_hold(lz_add(first, 1));
        deep_rounds += handle_peek(g, second)->target->depth > MOST_DEPTH;
        rebind(&x, lz_abs(second));
        lz_drop(first);
        lz_drop(second);
        lz_leave(scope);
    }
    assert_true(lz_counter_value(cx, LZ_KERNEL_LAUNCHES) > 0);
    assert_in_range(deep_rounds, 0, 20);
}

TEST(a_loop_that_looks_at_its_state_does_not_start_over)
{
    loop_run(200, true);
}

TEST(adopt_leaves_what_is_due_to_its_caller)
{
    lz_array u = lz_hold(counting(2));
    lz_adoption facts = {0};
    int rounds = 0;
    for (; !facts.is_due && rounds < 10000; rounds++) {
        lz_array next = lz_add(u, 1);
        assert_ok(lz_adopt(next, &facts));
        assert_ok(lz_drop_only(u));
        u = next;
    }
    assert_true(facts.is_due);
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 0);
    assert_ok(lz_start_due(cx));
    assert_true(lz_counter_value(cx, LZ_KERNEL_LAUNCHES) > 0);
    assert_holds(u, rounds, rounds + 1);
}

TEST(adopt_tells_of_an_array_and_takes_it_from_its_scope)
{
    lz_scope scope = lz_enter(cx);
    lz_array x = placeholder(LZ_INT16, LZ_SHAPE(2, 3)), picked = lz_index(x, lz_greater(x, 0));
    lz_adoption facts = {0};
    assert_ok(lz_adopt(x, &facts));
    assert_true(facts.context == cx && facts.dtype == LZ_INT16 && facts.rank == 2);
    assert_false(facts.is_masked || facts.is_due);
    assert_int_equal(lz_adopt(x, &facts), LZ_ERROR_HANDLE);
    assert_int_equal(lz_adopt(lz_keep(x), &facts), LZ_ERROR_HANDLE);
    assert_int_equal(lz_adopt(picked, NULL), LZ_ERROR_ARGUMENT);
    assert_int_equal(lz_adopt(lz_reshape(x, LZ_SHAPE(5)), &facts), LZ_ERROR_SHAPE);
    assert_ok(lz_adopt(picked, &facts));
    assert_true(facts.is_masked && facts.rank == 1);
    assert_ok(lz_leave(scope));
    assert_live(x);
    assert_ok(lz_drop_only(x));
    assert_stale(x);
}

TEST(drop_only_leaves_released_arrays_to_start_due)
{
    static const int32_t chunk[MANY] = {7};
    lz_array first = {0};
    lz_adoption facts = {0};
    for (int number = 0; number < 8 && !facts.is_due; number++) {
        lz_array fresh = lz_from_host(cx, LZ_INT32, LZ_SHAPE(MANY), chunk);
        first = lz_index(fresh, LZ_TO(2));
        assert_ok(lz_drop_only(fresh));
        assert_ok(lz_adopt(first, &facts));
    }
    assert_true(facts.is_due);
    assert_int_equal(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), 0);
    assert_ok(lz_start_due(cx));
    assert_true(lz_counter_value(cx, LZ_DEVICE_BYTES) < sizeof chunk);
    assert_holds(first, 7, 0);
}

TEST(released_uploads_do_not_pile_up)
{
    enum {
        ELEMENTS = 2 * MANY,
        BYTES = 4 * ELEMENTS
    };
    static int32_t frame[ELEMENTS] = {1};
    lz_array total = lz_hold(lz_zeros(cx, LZ_INT32, LZ_SHAPE(ELEMENTS)));
    for (int number = 0; number < 32; number++) {
        lz_scope scope = lz_enter(cx);
        lz_array fresh = lz_hold(lz_from_host(cx, LZ_INT32, LZ_SHAPE(ELEMENTS), frame));
        assert_ok(lz_leave(scope));
        scope = lz_enter(cx);
        rebind(&total, lz_add(total, fresh));
        assert_ok(lz_leave(scope));
        assert_ok(lz_drop(fresh));
    }
    assert_holds(lz_index(total, LZ_TO(2)), 32, 0);
    assert_in_range(lz_counter_value(cx, LZ_PEAK_DEVICE_BYTES), BYTES, 18 * BYTES);
}

TEST(a_list_of_small_results_lets_its_released_inputs_go)
{
    enum {
        ELEMENTS = 2 * MANY,
        BYTES = 4 * ELEMENTS,
        CHUNKS = 36
    };
    static int32_t chunk[ELEMENTS];
    lz_array firsts[CHUNKS];
    for (int number = 0; number < CHUNKS; number++) {
        lz_scope scope = lz_enter(cx);
        chunk[0] = number;
        lz_array fresh = lz_hold(lz_from_host(cx, LZ_INT32, LZ_SHAPE(ELEMENTS), chunk));
        firsts[number] = lz_hold(lz_index(fresh, LZ_TO(2)));
        assert_ok(lz_leave(scope));
        assert_ok(lz_drop(fresh));
    }
    assert_in_range(lz_counter_value(cx, LZ_PEAK_DEVICE_BYTES), BYTES, 18 * BYTES);
    for (int number = 0; number < CHUNKS; number++)
        assert_holds(firsts[number], number, 0);
    assert_int_equal(programs_made(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITHOUT_DEVICE(a_held_handle_outlives_scopes_and_carries_errors),
        WITHOUT_DEVICE(named_temporaries_fuse_until_their_work_is_repeated),
        WITHOUT_DEVICE(a_gathered_invariant_is_stored_by_its_second_reader),
        WITHOUT_DEVICE(small_reductions_and_sorts_are_stored_at_once),
        WITHOUT_DEVICE(a_product_that_sums_many_terms_is_stored_at_once),
        WITHOUT_DEVICE(all_pairs_are_stored_only_after_several_repeats),
        ON_DEVICE(a_loop_without_eval_is_bounded_and_shares_its_kernels),
        ON_DEVICE(a_batch_leaves_no_depth_to_the_next),
        ON_DEVICE(a_loop_that_looks_at_its_state_does_not_start_over),
        ON_DEVICE(adopt_leaves_what_is_due_to_its_caller),
        WITHOUT_DEVICE(adopt_tells_of_an_array_and_takes_it_from_its_scope),
        ON_DEVICE(drop_only_leaves_released_arrays_to_start_due),
        ON_DEVICE(released_uploads_do_not_pile_up),
        ON_DEVICE(a_list_of_small_results_lets_its_released_inputs_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
