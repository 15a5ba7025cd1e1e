/* A seeded sequence of operations, updates, changes of owner and evaluations, beside a copy of
 * every value on the host. An argument gives the number of seeds, for a longer run. */
#include "tests/helpers/support.h"

enum {
    VARIABLES = 6,
    LENGTH = 12,
    STEPS = 120
};

typedef struct mirror {
    uint32_t cells[LENGTH];
    bool faulty;
} mirror;

static lz_array variables[VARIABLES];
static mirror mirrors[VARIABLES];
static uint64_t seed, draws, seed_count = 1;

static int draw(int bound)
{
    return (int)(lz_subkey(seed, draws++) % (uint64_t)bound);
}

static lz_array upload(mirror *out)
{
    *out = (mirror){0};
    for (int i = 0; i < LENGTH; i++)
        out->cells[i] = (uint32_t)draw(1000);
    return lz_from_host(cx, LZ_INT32, LZ_SHAPE(LENGTH), (const void *)out->cells);
}

/* These start with `out` as a copy of the first operand's mirror. */
typedef lz_array operation(lz_array a, lz_array b, const mirror *other, mirror *out);

static lz_array combine(lz_array a, lz_array b, const mirror *other, mirror *out)
{
    int factor = 2 * draw(9) + 1;
    lz_array weight = lz_scalar(cx, LZ_INT32, factor), result = lz_add(lz_mul(a, weight), b);
    for (int i = 0; i < LENGTH; i++)
        out->cells[i] = out->cells[i] * (uint32_t)factor + other->cells[i];
    out->faulty |= other->faulty;
    if (draw(8) == 0)
        assert_ok(lz_eval(weight, result));
    return result;
}

static lz_array reverse(lz_array a, lz_array b, const mirror *other, mirror *out)
{
    (void)a;
    for (int i = 0; i < LENGTH; i++)
        out->cells[i] = other->cells[LENGTH - 1 - i];
    out->faulty = other->faulty;
    return lz_flip(b);
}

/* Once evaluated, the result is a second node on the same buffer. */
static lz_array alias(lz_array a, lz_array b, const mirror *other, mirror *out)
{
    (void)a;
    *out = *other;
    lz_array table = lz_reshape(b, LZ_SHAPE(3, LENGTH / 3));
    if (draw(2) == 0)
        assert_ok(lz_eval(table));
    return lz_ravel(table);
}

static lz_array assign(lz_array a, lz_array b, const mirror *other, mirror *out)
{
    int to = draw(LENGTH - 1), from = draw(LENGTH - 1);
    memcpy(out->cells + to, other->cells + from, 2 * sizeof(uint32_t));
    out->faulty |= other->faulty;
    return lz_assign(a, lz_index(b, LZ_SLICE(from, from + 2)), LZ_SLICE(to, to + 2));
}

static lz_array scatter(lz_array a, lz_array b, const mirror *other, mirror *out)
{
    int32_t positions[LENGTH];
    for (int i = 0; i < LENGTH; i++) {
        positions[i] = draw(LENGTH);
        out->cells[positions[i]] += other->cells[i];
    }
    out->faulty |= other->faulty;
    if (draw(10) == 0) {
        positions[3] = LENGTH;
        out->faulty = true;
    }
    return lz_scatter_add(a, lz_from_host(cx, LZ_INT32, LZ_SHAPE(LENGTH), positions), b);
}

static void variable_change(void)
{
    static operation *const operations[] = {combine, reverse, alias, assign, assign, scatter};
    int target = draw(VARIABLES), first = draw(3) ? target : draw(VARIABLES);
    int second = draw(3) ? draw(VARIABLES) : first;
    mirror next = mirrors[first];
    operation *chosen = operations[draw(COUNT_OF(operations))];
    lz_array value = mirrors[target].faulty && draw(2)
                         ? upload(&next)
                         : chosen(variables[first], variables[second], &mirrors[second], &next);
    mirrors[target] = next;
    assert_ok(lz_set(&variables[target], value));
}

static void variable_check(int which)
{
    int32_t got[LENGTH];
    if (mirrors[which].faulty)
        assert_fails(lz_read(variables[which], got, sizeof got), LZ_ERROR_INDEX, "index 12 ");
    else
        assert_ints(variables[which], (const int32_t *)mirrors[which].cells, LENGTH);
}

static void step_take(void)
{
    int action = draw(12), first = draw(VARIABLES), second = draw(VARIABLES);
    if (action == 0)
        variable_check(first);
    else if (action == 1)
        assert_ok(lz_eval(variables[first], variables[second]));
    else
        variable_change();
}

TEST(values_and_faults_follow_their_mirrors)
{
    for (seed = 1; seed <= seed_count; seed++) {
        if (seed_count > 1)
            print_message("seed %d\n", (int)seed);
        draws = 0;
        lz_scope scope = lz_enter(cx);
        for (int i = 0; i < VARIABLES; i++)
            variables[i] = upload(&mirrors[i]);
        for (int step = 0; step < STEPS; step++) {
            lz_scope round = lz_enter(cx);
            step_take();
            assert_ok(lz_leave(round));
        }
        for (int i = 0; i < VARIABLES; i++)
            variable_check(i);
        assert_ok(lz_leave(scope));
        assert_int_equal(lz_counter_value(cx, LZ_DEVICE_BYTES), 0);
    }
}

int main(int count, char **arguments)
{
    if (count > 1)
        seed_count = strtoull(arguments[1], NULL, 10);
    const struct CMUnitTest tests[] = {ON_DEVICE(values_and_faults_follow_their_mirrors)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
