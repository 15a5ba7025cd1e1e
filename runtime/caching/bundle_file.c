/* The public calls on bundles that need no context. */
#define _XOPEN_SOURCE 700 /* for realpath */

#include "runtime/caching/bundle_file.h"

#include "cache/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

error *error_of_file(const char *caller, const char *action, const char *path, int cause)
{
    char words[128] = "an unknown error";
    if (cause == ENOMEM)
        return error_out_of_memory();
    strerror_r(cause, words, sizeof words);
    return error_new(LZ_ERROR_FILE, "%s%scannot %s %s: %s", caller ? caller : "",
                     caller ? ": " : "", action, path, words);
}

static lz_status status_of(error *failure)
{
    return failure ? error_report(failure) : LZ_OK;
}

static error *error_of_null(const char *caller, const char *what)
{
    return error_new(LZ_ERROR_ARGUMENT, "%s: the %s is NULL", caller, what);
}

/* ---- Reading ---- */

static error *error_of_damage(const char *caller, const char *origin, const char *damage)
{
    return error_new(LZ_ERROR_FILE, "%s: cannot use the bundle %s: %s", caller, origin, damage);
}

static error *bundle_take(lz_bundle *bundle, const char *caller, const char *origin,
                          const unsigned char *bytes, size_t size)
{
    const char *damage = NULL;
    if (bundle_decode(bundle, bytes, size, &damage))
        return NULL;
    return damage ? error_of_damage(caller, origin, damage) : error_out_of_memory();
}

/* The start is looked at first, so that a vast file of another kind takes no memory. */
static error *file_take(lz_bundle *bundle, const char *caller, const char *path, int file,
                        uint64_t size)
{
    unsigned char start[BUNDLE_START_SIZE] = {0};
    bool started = pread(file, start, sizeof start, 0) >= 0;
    const char *damage = started ? bundle_start_damage(start, size) : NULL;
    if (damage)
        return error_of_damage(caller, path, damage);
    unsigned char *bytes = started ? file_read(file, (size_t)size) : NULL;
    error *failure = bytes ? bundle_take(bundle, caller, path, bytes, (size_t)size)
                           : error_of_file(caller, "read the bundle", path, errno);
    free(bytes);
    return failure;
}

error *bundle_read(lz_bundle *bundle, const char *caller, const char *path, bool optional)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0)
        return optional && errno == ENOENT ? NULL
                                           : error_of_file(caller, "read the bundle", path, errno);
    struct stat status;
    error *failure = NULL;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        failure = error_of_damage(caller, path, "it is not a file");
    else if (!optional || status.st_size > 0)
        failure = file_take(bundle, caller, path, file, (uint64_t)status.st_size);
    close(file);
    return failure;
}

lz_bundle *lz_bundle_new(void)
{
    lz_bundle *bundle = calloc(1, sizeof *bundle);
    if (!bundle)
        error_report(error_out_of_memory());
    return bundle;
}

void lz_bundle_free(lz_bundle *bundle)
{
    if (bundle)
        bundle_clear(bundle);
    free(bundle);
}

static lz_bundle *bundle_unless(lz_bundle *bundle, error *failure)
{
    if (status_of(failure) == LZ_OK)
        return bundle;
    lz_bundle_free(bundle);
    return NULL;
}

lz_bundle *lz_bundle_open(const char *path)
{
    const char *caller = "bundle_open";
    lz_bundle *bundle = lz_bundle_new();
    if (!bundle)
        return NULL;
    return bundle_unless(bundle, path ? bundle_read(bundle, caller, path, false)
                                      : error_of_null(caller, "path"));
}

lz_bundle *lz_bundle_from_memory(const void *bytes, size_t size)
{
    const char *caller = "bundle_from_memory";
    lz_bundle *bundle = lz_bundle_new();
    if (!bundle)
        return NULL;
    return bundle_unless(bundle, bytes ? bundle_take(bundle, caller, "in memory", bytes, size)
                                       : error_of_null(caller, "pointer to the bytes"));
}

/* ---- Writing ---- */

const void *lz_bundle_bytes(lz_bundle *bundle, size_t *size)
{
    if (!bundle || !size) {
        error_report(error_of_null("bundle_bytes", bundle ? "pointer to the size" : "bundle"));
        return NULL;
    }
    unsigned char *bytes = bundle_encode(bundle, size);
    if (!bytes) {
        *size = 0;
        error_report(error_out_of_memory());
        return NULL;
    }
    /* What an earlier call gave must last while nothing has changed. */
    if (bundle->bytes && bundle->size == *size && memcmp(bundle->bytes, bytes, *size) == 0) {
        free(bytes);
    } else {
        free(bundle->bytes);
        bundle->bytes = bytes;
        bundle->size = *size;
    }
    return bundle->bytes;
}

/* Returns 0 or an errno. A link is followed, so that it goes on pointing at the bundle. */
static int file_replace(const char *path, const unsigned char *bytes, size_t size)
{
    char *whole = realpath(path, NULL);
    if (!whole)
        whole = strdup(path);
    char *copy = whole ? strdup(whole) : NULL;
    int folder = copy ? open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    int cause = folder >= 0 && folder_write(folder, basename(whole), bytes, size, true) ? 0 : errno;
    if (folder >= 0)
        close(folder);
    free(copy);
    free(whole);
    return cause;
}

static error *bundle_write(const lz_bundle *bundle, const char *caller, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_new(LZ_ERROR_FILE, "%s: cannot write the bundle %s: it is not a file", caller,
                         path);
    size_t size = 0;
    unsigned char *bytes = bundle_encode(bundle, &size);
    int cause = size > BUNDLE_MAX_SIZE ? EFBIG : bytes ? file_replace(path, bytes, size) : ENOMEM;
    free(bytes);
    return cause ? error_of_file(caller, "write the bundle", path, cause) : NULL;
}

lz_status lz_bundle_save(const lz_bundle *bundle, const char *path)
{
    const char *caller = "bundle_save";
    return status_of(bundle && path ? bundle_write(bundle, caller, path)
                                    : error_of_null(caller, bundle ? "path" : "bundle"));
}

lz_status lz_bundle_update(const lz_bundle *bundle, const char *path)
{
    const char *caller = "bundle_update";
    if (!bundle || !path)
        return error_report(error_of_null(caller, bundle ? "path" : "bundle"));
    lz_bundle both = {0};
    error *failure = bundle_read(&both, caller, path, true);
    if (!failure)
        failure = bundle_put_all(&both, bundle) ? bundle_write(&both, caller, path)
                                                : error_out_of_memory();
    bundle_clear(&both);
    return status_of(failure);
}

/* ---- Contents ---- */

lz_status lz_bundle_merge(lz_bundle *bundle, const lz_bundle *other)
{
    if (!bundle || !other)
        return error_report(error_of_null("bundle_merge", "bundle"));
    return bundle == other || bundle_put_all(bundle, other) ? LZ_OK
                                                            : error_report(error_out_of_memory());
}

size_t lz_bundle_count(const lz_bundle *bundle)
{
    return bundle ? bundle->recipes.count : 0;
}

const char *lz_bundle_name(const lz_bundle *bundle, size_t index)
{
    return index < lz_bundle_count(bundle) ? bundle->recipes.items[index]->is.name : NULL;
}

const char *lz_bundle_source(const lz_bundle *bundle, size_t index)
{
    return index < lz_bundle_count(bundle) ? bundle->recipes.items[index]->is.source : NULL;
}
