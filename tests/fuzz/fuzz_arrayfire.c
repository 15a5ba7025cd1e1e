/* ArrayFire's files of arrays, read by index and by key. An accepted array must be no larger than
 * its file. */
#include "compat/devices.h"
#include "tests/fuzz/fuzzer.h"

#include <unistd.h>

/* NOLINTNEXTLINE: the linker's name for what takes the place of device_open */
af_err __wrap_device_open(const char *name, int *device, lz_context **context)
{
    static lz_context *only;
    (void)name;
    *device = 0;
    *context = only = only ? only : context_that_plans();
    return AF_SUCCESS;
}

static void array_check(af_err code, const af_array *array, size_t file_size)
{
    dim_t elements = 0;
    REQUIRE(code == AF_SUCCESS || code == AF_ERR_ARG || code == AF_ERR_SIZE);
    if (code != AF_SUCCESS)
        return;
    REQUIRE(af_get_elements(&elements, *array) == AF_SUCCESS && (size_t)elements < file_size);
    REQUIRE(af_release_array(*array) == AF_SUCCESS);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static FILE *file;
    file = file ? file : tmpfile();
    REQUIRE(file && pwrite(fileno(file), data, size, 0) == (ssize_t)size);
    REQUIRE(ftruncate(fileno(file), (off_t)size) == 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    af_array array = NULL;
    int index = 0;
    for (unsigned i = 0; i < 3; i++)
        array_check(af_read_array_index(&array, path, i), &array, size);
    af_err code = af_read_array_key(&array, path, "a");
    array_check(code, &array, size);
    af_read_array_key_check(&index, path, "a");
    REQUIRE(code != AF_SUCCESS || index >= 0);
    return 0;
}
