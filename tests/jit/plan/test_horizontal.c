/* Which steps share a launch, without a device. */
#include "tests/helpers/support.h"

#include "jit/plan/composite.h"

#define floats(...) placeholder(LZ_FLOAT32, LZ_SHAPE(__VA_ARGS__))

/* Also checks that each slot is filled before it is read, and lives as long as it is used. */
static size_t launches_of(plan *made)
{
    bool *filled = calloc(made->slots.count, sizeof *filled);
    assert_non_null(filled);
    for (size_t number = 0; number < made->steps.count; number++) {
        const plan_step *step = &made->steps.items[number];
        for (size_t i = step->slots.count; i-- > 0;) {
            uint32_t slot = step->slots.items[i];
            assert_true(made->slots.items[slot].last_step >= number);
            assert_int_equal(filled[slot] || made->slots.items[slot].leaf != PLAN_NONE,
                             i >= step->output_count);
            filled[slot] |= i < step->output_count;
        }
        assert_int_equal(parameters_layout(step->description).bytes, step->parameter_bytes);
        assert_in_range(8 * step->slots.count + step->parameter_bytes, 8,
                        limits_of(cx)->parameter_bytes);
    }
    size_t count = made->steps.count;
    free(filled);
    plan_destroy(made);
    return count;
}

TEST(small_outputs_share_a_launch_and_large_ones_do_not)
{
    lz_array small = lz_mul(floats(300, 200), 2), other = lz_sum(floats(77));
    lz_array large = lz_mul(floats(30000, 2000), 2);
    assert_int_equal(launches_of(plan_of(small, other)), 1);
    assert_int_equal(launches_of(plan_of(small, other, large)), 3);
}

static lz_array centred(int64_t rows, int64_t columns)
{
    lz_array x = floats(rows, columns);
    return lz_sum(lz_sub(x, lz_sum(x, 0)), 1);
}

TEST(chains_advance_side_by_side)
{
    size_t alone = launches_of(plan_of(centred(30, 90)));
    assert_true(alone > 1);
    assert_int_equal(launches_of(plan_of(centred(30, 90), centred(41, 77), centred(99, 66))),
                     alone);
}

TEST(many_outputs_stay_within_the_limits)
{
    lz_array outputs[100];
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        outputs[i] = lz_mul(floats(10 + (int64_t)i), 2);
    assert_in_range(launches_of(plan_of_all(COUNT_OF(outputs), outputs)), 7, 10);
    limits_of(cx)->parameter_bytes = 256;
    assert_in_range(launches_of(plan_of_all(COUNT_OF(outputs), outputs)), 20, 34);
}

TEST(new_sizes_and_numbers_keep_the_kernel)
{
    plan *first = plan_of(lz_mul(floats(300), 2), lz_add(floats(77), 1));
    plan *second = plan_of(lz_mul(floats(5), 3), lz_add(floats(40000), 7));
    const kernel *a = first->steps.items[0].description, *b = second->steps.items[0].description;
    assert_int_equal(a->member_count, 2);
    assert_int_equal(a->size, b->size);
    assert_memory_equal(a, b, a->size);
    plan_destroy(first);
    plan_destroy(second);
}

TEST(reductions_of_the_same_data_read_it_once)
{
    lz_array x = floats(6100, 6700);
    plan *made = plan_of(lz_sum(x), lz_max(lz_ravel(x)));
    const kernel *k = made->steps.items[0].description;
    assert_int_equal(k->member_count, 0);
    assert_int_equal(k->space_count, 2);
    assert_int_equal(launches_of(made), 2);
}

static int setup_for_gpu(void **state)
{
    int failed = setup_no_device(state);
    limits_of(cx)->gpu_form = !failed;
    return failed;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITHOUT_DEVICE(small_outputs_share_a_launch_and_large_ones_do_not),
        cmocka_unit_test_setup_teardown(small_outputs_share_a_launch_and_large_ones_do_not,
                                        setup_for_gpu, teardown_context),
        WITHOUT_DEVICE(chains_advance_side_by_side),
        WITHOUT_DEVICE(many_outputs_stay_within_the_limits),
        WITHOUT_DEVICE(new_sizes_and_numbers_keep_the_kernel),
        WITHOUT_DEVICE(reductions_of_the_same_data_read_it_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
