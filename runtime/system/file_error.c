#include "runtime/system/file_error.h"

#include <errno.h>
#include <string.h>

error *error_of_file(const char *action, const char *path, int cause)
{
    char words[128] = "an unknown error";
    if (cause == ENOMEM)
        return error_out_of_memory();
    (void)strerror_r(cause, words, sizeof words);
    return error_new(LZ_ERROR_FILE, "cannot %s %s: %s", action, path, words);
}
