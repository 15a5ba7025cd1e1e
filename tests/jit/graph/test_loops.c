/* Time-stepping loops with a scope each round, lz_set and no lz_eval. Each runs on the host too, in
 * integer arithmetic that wraps, so results are exact. */
#include "tests/helpers/support.h"

#include "runtime/context/context.h"

enum {
    ROUNDS = 100000,
    READING_ROUNDS = 2000,
    CELLS = 13,
    MOST_PROGRAMS = 8
};

typedef struct system_state {
    lz_array u, v;
    uint32_t host_u[CELLS], host_v[CELLS];
} system_state;

typedef void round_function(system_state *s, int number);

/* Slabs and handle slots are never given back, so their counts are high-water marks. */
static void assert_bounded(void)
{
    graph *g = graph_lock(token_of(cx));
    size_t slabs = g->nodes.slabs.count, handles = g->handles.slots.count;
    graph_unlock(g);
    assert_in_range(slabs, 1, 64);
    assert_in_range(handles, 1, 64);
    assert_in_range(lz_counter_value(cx, LZ_DEVICE_ALLOCATIONS), 1, 64);
    assert_in_range(lz_counter_value(cx, LZ_PLANS_MADE), 1, 16);
    assert_in_range(programs_made(), 1, MOST_PROGRAMS);
}

static void loop_run(round_function *advance, int rounds)
{
    system_state s = {.u = counting(CELLS), .v = counting(CELLS)};
    for (uint32_t i = 0; i < CELLS; i++)
        s.host_u[i] = s.host_v[i] = i;
    for (int number = 0; number < rounds; number++) {
        lz_scope round = lz_enter(cx);
        advance(&s, number);
        assert_ok(lz_leave(round));
    }
    assert_ok(lz_eval(s.u, s.v));
    assert_ints(s.u, (const int32_t *)s.host_u, CELLS);
    assert_ints(s.v, (const int32_t *)s.host_v, CELLS);
    assert_bounded();
}

static void round_with_scalar(system_state *s, int number)
{
    assert_ok(lz_set(&s->u, lz_add(lz_mul(s->u, 5), number)));
    for (int i = 0; i < CELLS; i++)
        s->host_u[i] = s->host_u[i] * 5 + (uint32_t)number;
}

static void round_with_upload(system_state *s, int number)
{
    int32_t frame[CELLS];
    for (int i = 0; i < CELLS; i++) {
        frame[i] = number * i;
        s->host_u[i] = s->host_u[i] * 3 + (uint32_t)frame[i];
    }
    lz_array fresh = lz_from_host(cx, LZ_INT32, LZ_SHAPE(CELLS), frame);
    assert_ok(lz_set(&s->u, lz_add(lz_mul(s->u, 3), fresh)));
}

static void round_with_stencil(system_state *s, int number)
{
    lz_array sides = lz_sub(lz_index(s->u, LZ_FROM(2)), lz_index(s->u, LZ_TO(-2)));
    lz_array inner = lz_add(lz_add(sides, lz_index(s->u, LZ_SLICE(1, -1))), number);
    assert_ok(lz_set(&s->u, lz_assign(s->u, inner, LZ_SLICE(1, -1))));
    uint32_t before = s->host_u[0];
    for (int i = 1; i < CELLS - 1; i++) {
        uint32_t own = s->host_u[i];
        s->host_u[i] = s->host_u[i + 1] - before + own + (uint32_t)number;
        before = own;
    }
}

static void round_with_one_cell(system_state *s, int number)
{
    assert_ok(lz_set(&s->u, lz_assign_add(s->u, number, 3)));
    s->host_u[3] += (uint32_t)number;
}

static void round_with_pair(system_state *s, int number)
{
    assert_ok(lz_set(&s->v, lz_sub(s->v, lz_mul(s->u, 3))));
    assert_ok(lz_set(&s->u, lz_add(s->u, lz_bitwise_xor(s->v, number))));
    for (int i = 0; i < CELLS; i++) {
        s->host_v[i] -= s->host_u[i] * 3;
        s->host_u[i] += s->host_v[i] ^ (uint32_t)number;
    }
}

/* The variables gather work at different rates, and one never feeds the other. */
static void round_with_tally(system_state *s, int number)
{
    round_with_scalar(s, number);
    assert_ok(lz_set(&s->v, lz_add(s->v, 1)));
    for (int i = 0; i < CELLS; i++)
        s->host_v[i]++;
}

static uint32_t host_total(const system_state *s)
{
    uint32_t total = 0;
    for (int i = 0; i < CELLS; i++)
        total += s->host_u[i];
    return total;
}

static void round_with_reduction(system_state *s, int number)
{
    lz_array total = lz_sum(s->u, LZ_DTYPE(LZ_INT32));
    assert_ok(lz_set(&s->u, lz_add(s->u, lz_bitwise_xor(total, number))));
    uint32_t shift = host_total(s) ^ (uint32_t)number;
    for (int i = 0; i < CELLS; i++)
        s->host_u[i] += shift;
}

static void round_with_gather(system_state *s, int number)
{
    lz_array positions = lz_remainder(lz_add(s->v, number), CELLS);
    assert_ok(lz_set(&s->u, lz_add(lz_take(s->u, positions), s->v)));
    uint32_t old[CELLS];
    memcpy(old, s->host_u, sizeof old);
    for (int i = 0; i < CELLS; i++)
        s->host_u[i] = old[(i + number) % CELLS] + (uint32_t)i;
}

static void total_check(const system_state *s)
{
    int64_t total = 0;
    assert_ok(lz_item_int64(lz_sum(s->u, LZ_DTYPE(LZ_INT32)), &total));
    assert_int_equal((uint32_t)total, host_total(s));
}

static void round_that_reads(system_state *s, int number)
{
    round_with_pair(s, number);
    total_check(s);
}

static void round_that_reads_one_of_two(system_state *s, int number)
{
    round_with_tally(s, number);
    total_check(s);
}

#define LOOP_TEST(name, advance, rounds) \
    TEST(name)                           \
    {                                    \
        loop_run(advance, rounds);       \
    }
LOOP_TEST(a_new_scalar_each_round, round_with_scalar, ROUNDS)
LOOP_TEST(a_new_upload_each_round, round_with_upload, ROUNDS)
LOOP_TEST(a_stencil_assigned_to_a_slice, round_with_stencil, ROUNDS)
LOOP_TEST(one_cell_updated, round_with_one_cell, ROUNDS)
LOOP_TEST(two_coupled_variables, round_with_pair, ROUNDS)
LOOP_TEST(two_independent_variables, round_with_tally, ROUNDS)
LOOP_TEST(a_reduction_inside, round_with_reduction, ROUNDS)
LOOP_TEST(a_checked_gather_inside, round_with_gather, ROUNDS)
LOOP_TEST(reading_one_variable_of_two, round_that_reads_one_of_two, READING_ROUNDS)

TEST(reading_a_derived_value_stores_the_state)
{
    loop_run(round_that_reads, READING_ROUNDS);
    assert_in_range(lz_counter_value(cx, LZ_KERNEL_LAUNCHES), READING_ROUNDS, 2 * READING_ROUNDS);
}

/* Sixteen pending uploads of 256 MiB would be more than many a device has. */
TEST(a_value_kept_from_each_round_redoes_few_rounds)
{
    lz_array u = counting(CELLS), totals[READING_ROUNDS];
    for (int number = 0; number < READING_ROUNDS; number++) {
        lz_scope round = lz_enter(cx);
        assert_ok(lz_set(&u, lz_add(u, 1)));
        totals[number] = lz_keep(lz_max(u));
        assert_ok(lz_leave(round));
    }
    graph *g = graph_lock(token_of(cx));
    uint32_t deepest = 0;
    for (int number = 0; number < READING_ROUNDS; number++)
        deepest = (uint32_t)greatest(deepest, handle_peek(g, totals[number])->target->depth);
    graph_unlock(g);
    assert_in_range(deepest, 1, 128);
    assert_holds(totals[1000], 1001 + CELLS - 1);
}

TEST(large_inputs_wait_for_fewer_rounds)
{
    lz_array u = placeholder(LZ_UINT8, LZ_SHAPE(1));
    lz_status status = LZ_OK;
    int rounds = 0;
    for (; status == LZ_OK && rounds < 100; rounds++) {
        lz_scope round = lz_enter(cx);
        lz_set(&u, lz_add(u, placeholder(LZ_UINT8, LZ_SHAPE(256 << 20))));
        status = lz_leave(round);
    }
    assert_fails(status, LZ_ERROR_NO_DEVICE, "leave");
    assert_in_range(rounds, 2, 4);
}

TEST(a_loop_without_scopes_still_starts_its_work)
{
    lz_array u = ints(0, 1);
    for (int number = 0; number < 5000; number++)
        assert_ok(lz_set(&u, lz_add(u, 2)));
    assert_true(lz_counter_value(cx, LZ_KERNEL_LAUNCHES) > 0);
    assert_holds(u, 10000, 10001);
    assert_in_range(programs_made(), 1, MOST_PROGRAMS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(a_new_scalar_each_round),
        ON_DEVICE(a_new_upload_each_round),
        ON_DEVICE(a_stencil_assigned_to_a_slice),
        ON_DEVICE(one_cell_updated),
        ON_DEVICE(two_coupled_variables),
        ON_DEVICE(two_independent_variables),
        ON_DEVICE(a_reduction_inside),
        ON_DEVICE(a_checked_gather_inside),
        ON_DEVICE(reading_one_variable_of_two),
        ON_DEVICE(reading_a_derived_value_stores_the_state),
        ON_DEVICE(a_value_kept_from_each_round_redoes_few_rounds),
        WITHOUT_DEVICE(large_inputs_wait_for_fewer_rounds),
        ON_DEVICE(a_loop_without_scopes_still_starts_its_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
