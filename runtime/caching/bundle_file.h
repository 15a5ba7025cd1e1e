/* Bundles as files. */
#ifndef RUNTIME_CACHING_BUNDLE_FILE_H
#define RUNTIME_CACHING_BUNDLE_FILE_H

#include "cache/bundle.h"
#include "jit/base/error.h"

/* "caller: cannot ACTION PATH: " and the words for an errno. The caller may be NULL. */
error *error_of_file(const char *caller, const char *action, const char *path, int cause);

/* Adds the file's entries; if it is `optional`, it may be missing or empty. Returns NULL, or what
 * is wrong. */
error *bundle_read(lz_bundle *bundle, const char *caller, const char *path, bool optional);

#endif
