/* Opening a context through a loader that damages the environment. This program's own
 * clGetPlatformIDs stands in for it. */
#include "tests/helpers/support.h"

#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    (void)num_entries;
    (void)platforms;
    for (char *rest = getenv("OCL_ICD_FILENAMES"); rest && (rest = strchr(rest, ':')) != NULL;)
        *rest++ = '\0';
    *num_platforms = 0;
    return CL_SUCCESS;
}

TEST(the_list_of_drivers_stays_whole)
{
    static const char drivers[] = "first.so:second.so:third.so";
    setenv("OCL_ICD_FILENAMES", drivers, 1);
    unsetenv("LAZULI_DEVICE");
    assert_null(lz_open(NULL));
    assert_int_equal(lz_last_status(), LZ_ERROR_NO_DEVICE);
    assert_string_equal(getenv("OCL_ICD_FILENAMES"), drivers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_list_of_drivers_stays_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
