/* Captures, plans and their source, without a device, in both kernel forms. */
#include "tests/helpers/support.h"

#include "codegen/emit.h"

#define floats(...) placeholder(LZ_FLOAT32, LZ_SHAPE(__VA_ARGS__))

static bool captures_equal(lz_array a, lz_array b)
{
    capture left = {0}, right = {0};
    capture_of(&left, 1, &a);
    capture_of(&right, 1, &b);
    bool equal = left.key.count == right.key.count &&
                 memcmp(left.key.items, right.key.items, left.key.count * sizeof(uint64_t)) == 0;
    capture_free(&left);
    capture_free(&right);
    return equal;
}

/* How often the source of the array's one kernel has the word. */
static int occurrences(lz_array array, const char *word)
{
    plan *made = plan_of(array);
    assert_int_equal(made->steps.count, 1);
    text source = {0};
    kernel_emit(made->steps.items[0].description, &source);
    int count = 0;
    for (const char *at = text_string(&source); (at = strstr(at, word)); at++)
        count++;
    text_free(&source);
    plan_destroy(made);
    return count;
}

/* The fixed part of the description of the array's first kernel. */
static kernel first_kernel(lz_array array)
{
    plan *made = plan_of(array);
    kernel head = *made->steps.items[0].description;
    plan_destroy(made);
    return head;
}

/* Also checks that every kernel fits the device, and that every cut has a reason. */
static bool is_cut_for(lz_array array, cut_reason reason)
{
    plan *made = plan_of(array);
    bool found = false;
    for (size_t i = 0; i < made->cuts.count; i++) {
        assert_int_not_equal(made->cuts.items[i].reason, CUT_NONE);
        found |= made->cuts.items[i].reason == reason;
    }
    assert_true(made->cuts.count + 1 >= made->steps.count);
    for (size_t i = 0; i < made->steps.count; i++) {
        const plan_step *step = &made->steps.items[i];
        assert_in_range(8 * step->slots.count + step->parameter_bytes, 8,
                        limits_of(cx)->parameter_bytes);
    }
    plan_destroy(made);
    return found;
}

TEST(the_tape_does_not_depend_on_the_order_of_creation)
{
    lz_array results[2];
    for (int order = 0; order < 2; order++) {
        lz_array inputs[2], sides[2];
        for (int i = 0; i < 2; i++)
            inputs[i ^ order] = floats(100);
        for (int i = 0; i < 2; i++)
            sides[i ^ order] = i ^ order ? lz_mul(inputs[0], 2) : lz_add(inputs[1], 3);
        results[order] = lz_sub(sides[0], sides[1]);
    }
    assert_true(captures_equal(results[0], results[1]));
}

TEST(the_key_has_structure_and_no_values)
{
    lz_array x = floats(100), y = floats(100);
    assert_true(captures_equal(lz_add(lz_mul(x, 2), 2), lz_add(lz_mul(y, 0), 1)));
    assert_false(captures_equal(lz_add(x, y), lz_add(x, x)));
    assert_false(captures_equal(lz_add(x, y), lz_sub(x, y)));
    assert_false(captures_equal(lz_sub(x, 1), lz_sub(1, x)));
    assert_false(captures_equal(lz_add(x, 1), lz_add(floats(101), 1)));
    assert_false(captures_equal(lz_index(x, LZ_TO(9)), lz_index(x, LZ_FROM(-9))));
    assert_false(captures_equal(lz_astype(x, LZ_INT8), lz_astype(x, LZ_UINT8)));
}

TEST(a_shared_subexpression_is_computed_once)
{
    lz_array x = floats(1000);
    int once = occurrences(lz_sqrt(x), "sqrt(");
    assert_true(once > 0);
    lz_array twice = lz_add(lz_mul(lz_sqrt(x), x), lz_sqrt(x));
    assert_int_equal(occurrences(twice, "sqrt("), once);
    assert_true(occurrences(lz_add(lz_sqrt(lz_mul(x, x)), lz_sqrt(x)), "sqrt(") > once);
    for (int i = 0; i < 64; i++)
        twice = lz_mul(twice, twice);
    assert_int_equal(occurrences(twice, "sqrt("), once);
}

TEST(indices_are_wide_only_when_they_must_be)
{
    const int64_t limit = (int64_t)1 << 31;
    lz_array huge = placeholder(LZ_UINT8, LZ_SHAPE(limit + 64));
    assert_false(first_kernel(lz_negative(floats(1000))).wide);
    assert_false(first_kernel(lz_negative(floats(limit / 4))).wide);
    assert_true(first_kernel(lz_negative(huge)).wide);
    assert_true(first_kernel(lz_negative(lz_index(huge, LZ_FROM(-8)))).wide);
    assert_true(first_kernel(lz_take(huge, placeholder(LZ_INT64, LZ_SHAPE(8)))).wide);
    assert_true(first_kernel(lz_max(lz_add(floats(65536, 1), floats(65536)))).wide);
}

TEST(axes_are_merged)
{
    lz_array block = floats(4, 6, 8, 16);
    assert_int_equal(first_kernel(lz_add(block, floats(4, 6, 8, 16))).spaces[0].axis_count, 1);
    assert_int_equal(first_kernel(lz_add(block, floats(8, 16))).spaces[0].axis_count, 2);
    assert_int_equal(first_kernel(lz_add(block, floats(6, 8, 1))).spaces[0].axis_count, 3);
}

TEST(a_device_without_doubles_never_sees_one)
{
    limits_of(cx)->doubles = false;
    lz_array x = floats(100, 100);
    assert_int_equal(
        occurrences(lz_add(lz_var(x, 1), lz_mean(lz_pow(lz_sin(lz_mul(x, 0.1)), 2.2), 1)),
                    "double"),
        0);
}

TEST(many_inputs_are_cut_at_the_argument_limit)
{
    lz_array total = floats(100);
    for (int i = 0; i < 1000; i++)
        total = lz_add(total,
                       i % 2 ? floats(100) : lz_index(floats(300), LZ_SLICE(i % 7, i % 7 + 100)));
    for (int bytes = 256; bytes <= 1024; bytes *= 2) {
        limits_of(cx)->parameter_bytes = bytes;
        assert_true(is_cut_for(total, CUT_ARGUMENTS));
    }
}

TEST(a_long_chain_is_cut_at_the_kernel_size)
{
    lz_array x = floats(100);
    for (int i = 0; i < 5000; i++)
        x = __builtin_parity((unsigned)i) ? lz_mul(x, x) : lz_add(x, x); /* it never repeats */
    assert_true(is_cut_for(x, CUT_KERNEL_SIZE));
}

TEST(a_repeated_stencil_is_cut_where_it_would_be_recomputed)
{
    lz_array x = floats(1000);
    for (int i = 0; i < 30; i++)
        x = lz_add(lz_index(x, LZ_FROM(2)), lz_sin(lz_index(x, LZ_TO(-2))));
    assert_true(is_cut_for(x, CUT_RECOMPUTED));
}

TEST(the_other_cuts_have_their_reasons)
{
    assert_true(is_cut_for(lz_sum(floats(1 << 24)), CUT_SPLIT));
    assert_true(is_cut_for(lz_flip(lz_cummax(floats(100))), CUT_ORDER));
    assert_true(is_cut_for(lz_negative(lz_sort(lz_negative(floats(100)))), CUT_OPAQUE));
}

/* The largest buffer that computing the array needs, those of its inputs and its own included. */
static uint64_t largest_buffer(lz_array array)
{
    plan *made = plan_of(array);
    uint64_t largest = 0;
    for (size_t i = 0; i < made->slots.count; i++)
        if (made->slots.items[i].bytes > largest)
            largest = made->slots.items[i].bytes;
    plan_destroy(made);
    return largest;
}

TEST(partial_results_do_not_grow_with_a_broadcast)
{
    lz_array products = lz_mul(floats(1000, 1000, 1), floats(1000, 1000));
    assert_int_equal(largest_buffer(lz_sum(products, 1)), sizeof(float[1000][1000]));
}

TEST(distances_between_all_pairs_are_not_stored)
{
    lz_array points = floats(20000, 3);
    lz_array gaps = lz_sub(lz_expand_dims(points, 1), points);
    lz_array pull = lz_rsqrt(lz_sum(lz_square(gaps), 2, LZ_KEEPDIMS));
    assert_int_equal(largest_buffer(lz_sum(lz_mul(gaps, pull), 1)), sizeof(float[20000][3]));
}

TEST(a_linked_group_is_one_team)
{
    limits_of(cx)->inline_ptx = true;
    const lz_array arrays[] = {lz_cumsum(floats(1 << 24)), lz_sum(floats(1 << 20))};
    for (size_t i = 0; i < 2; i++) {
        kernel head = first_kernel(arrays[i]);
        assert_true(kernel_is_linked(&head));
        assert_int_equal(head.local_size, kernel_team(&head));
    }
}

static int setup_gpu_form(void **state)
{
    int result = setup_no_device(state);
    limits_of(cx)->gpu_form = true;
    return result;
}

static int setup_cpu_form(void **state)
{
    int result = setup_no_device(state);
    limits_of(cx)->gpu_form = false;
    return result;
}

#define IN_BOTH_FORMS(test)                                                  \
    cmocka_unit_test_setup_teardown(test, setup_cpu_form, teardown_context), \
        cmocka_unit_test_setup_teardown(test, setup_gpu_form, teardown_context)

/* Parts that take turns count a whole turn past the end, which a 32-bit index must have
 * room for. */
TEST(no_count_of_steps_overflows_its_index)
{
    limits_of(cx)->gpu_form = true;
    limits_of(cx)->compute_units = 512;
    int narrow = 0;
    for (int64_t room = 1 << 20; room < 1 << 28; room += room / 4) {
        plan *made = plan_of(lz_sum(placeholder(LZ_COMPLEX128, LZ_SHAPE(INT32_MAX - room))));
        const kernel *k = made->steps.items[0].description;
        int64_t turn = (int64_t)made->steps.items[0].groups * kernel_team(k) *
                       kernel_amount(k, CHOICE_UNROLL, 1);
        assert_true(kernel_choice(k, CHOICE_SPLIT, 1)->style == SPLIT_TURNS &&
                    (k->wide || turn <= room));
        narrow += !k->wide;
        plan_destroy(made);
    }
    assert_true(narrow > 0);
}

/* Along the loop, every column would gather the weights for itself. */
TEST(columns_share_their_loads_on_many_cores)
{
    limits_of(cx)->gpu_form = false;
    limits_of(cx)->compute_units = 16;
    lz_array labels = placeholder(LZ_INT64, LZ_SHAPE(16384, 1)), points = floats(16384, 128);
    kernel k = first_kernel(
        lz_expr("sum(where(labels == arange(256), points[:, :1], 0), axis=0)", labels, points));
    assert_null(kernel_choice(&k, CHOICE_ROWS, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITHOUT_DEVICE(columns_share_their_loads_on_many_cores),
        WITHOUT_DEVICE(no_count_of_steps_overflows_its_index),
        IN_BOTH_FORMS(the_tape_does_not_depend_on_the_order_of_creation),
        IN_BOTH_FORMS(the_key_has_structure_and_no_values),
        IN_BOTH_FORMS(a_shared_subexpression_is_computed_once),
        IN_BOTH_FORMS(indices_are_wide_only_when_they_must_be),
        IN_BOTH_FORMS(axes_are_merged),
        IN_BOTH_FORMS(a_device_without_doubles_never_sees_one),
        IN_BOTH_FORMS(many_inputs_are_cut_at_the_argument_limit),
        IN_BOTH_FORMS(a_long_chain_is_cut_at_the_kernel_size),
        IN_BOTH_FORMS(a_repeated_stencil_is_cut_where_it_would_be_recomputed),
        IN_BOTH_FORMS(the_other_cuts_have_their_reasons),
        IN_BOTH_FORMS(partial_results_do_not_grow_with_a_broadcast),
        IN_BOTH_FORMS(distances_between_all_pairs_are_not_stored),
        cmocka_unit_test_setup_teardown(a_linked_group_is_one_team, setup_gpu_form,
                                        teardown_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
