/* The list of devices, and contexts on part of one. */
#include "tests/helpers/support.h"

TEST(the_list_describes_the_device_that_opens)
{
    lz_device_list *list = lz_list_devices();
    int index = lz_device_index(cx);
    assert_int_equal(index, lz_find_device(NULL));
    assert_in_range(index, 0, list->device_count - 1);
    const lz_device_info *info = list->devices[index];
    assert_non_null(strstr(lz_device_name(cx), info->name));
    assert_int_equal(info->kind == LZ_DEVICE_GPU, lz_device_is_gpu(cx));
    assert_int_equal(info->doubles, limits_of(cx)->doubles);
    const lz_property *memory = lz_property_named(info->properties, "CL_DEVICE_GLOBAL_MEM_SIZE");
    assert_int_equal(memory->number, info->memory_bytes);
    assert_string_equal(memory->unit, "bytes");
    assert_null(lz_property_named(info->properties, "CL_PLATFORM_NAME"));
    assert_null(lz_property_named(info->properties, NULL));
    lz_device_list_free(list);
    lz_device_list_free(NULL);
}

TEST(no_device_has_no_index)
{
    assert_int_equal(lz_device_index(cx), -1);
    assert_int_equal(lz_device_units(cx), 0);
    assert_int_equal(lz_device_index(NULL), -1);
    assert_int_equal(lz_find_device("none"), -1);
    assert_int_equal(lz_find_device("no such device"), -1);
    assert_int_equal(lz_last_status(), LZ_ERROR_NO_DEVICE);
}

TEST(a_part_plans_for_its_own_units)
{
    lz_device_list *list = lz_list_devices();
    int index = lz_find_device("cpu");
    bool divisible = index >= 0 && list->devices[index]->divisible;
    lz_device_list_free(list);
    if (!divisible)
        skip();
    for (int round = 0; round < 3; round++) {
        lz_context *part = context_on("cpu:1");
        assert_int_equal(lz_device_index(part), index);
        assert_int_equal(lz_device_units(part), 1);
        assert_int_equal(limits_of(part)->compute_units, 1);
        lz_close(part);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ON_DEVICE(the_list_describes_the_device_that_opens),
                                       WITHOUT_DEVICE(no_device_has_no_index),
                                       cmocka_unit_test(a_part_plans_for_its_own_units)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
