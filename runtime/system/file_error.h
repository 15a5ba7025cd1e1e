/* Failures of the file system, as errors. */
#ifndef RUNTIME_SYSTEM_FILE_ERROR_H
#define RUNTIME_SYSTEM_FILE_ERROR_H

#include "jit/base/error.h"

/* "cannot ACTION PATH: " and the words for an errno. */
error *error_of_file(const char *action, const char *path, int cause);

#endif
