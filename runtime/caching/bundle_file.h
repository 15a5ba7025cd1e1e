/* Bundles as files. */
#ifndef RUNTIME_CACHING_BUNDLE_FILE_H
#define RUNTIME_CACHING_BUNDLE_FILE_H

#include "cache/bundle.h"
#include "jit/base/error.h"

/* Adds the file's entries; if it is `optional`, it may be missing or empty. Returns NULL, or what
 * is wrong. */
error *bundle_read(lz_bundle *bundle, const char *path, bool optional);

/* Ends a public call that has no context, taking over the failure, which may be NULL. */
lz_status bundle_report(lz_site site, const char *name, error *failure);

#endif
