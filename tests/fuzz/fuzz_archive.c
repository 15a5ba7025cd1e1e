/* .npz and safetensors. No more comes out of a file than it could hold. */
#define _GNU_SOURCE /* memfd_create */

#include "lazuli/toolbox.h"
#include "tests/fuzz/fuzzer.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_INFLATION = 1032
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static lz_context *context;
    context = context ? context : context_that_plans();
    char path[32];
    int file = memfd_create("archive", 0);
    REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    lz_archive *archive = lz_archive_open(path);
    lz_scope scope = lz_enter(context);
    size_t bytes = 0;
    for (size_t i = 0; i < lz_archive_count(archive); i++) {
        REQUIRE(lz_archive_has(archive, lz_archive_name(archive, i)));
        lz_array array = lz_archive_load(context, archive, lz_archive_name(archive, i));
        if (lz_status_of(array) == LZ_OK)
            bytes += (size_t)lz_size(array) * lz_dtype_size(lz_dtype_of(array));
    }
    REQUIRE(bytes <= size * (size > 0 && data[0] == 'P' ? MOST_INFLATION : 1));
    lz_leave(scope);
    lz_archive_close(archive);
    close(file);
    return 0;
}
