/* The public calls on bundles that need no context. */
#include "runtime/caching/bundle_file.h"

#include "cache/lock.h"
#include "runtime/context/context.h"
#include "runtime/system/file_error.h"
#include "support/descriptor.h"
#include "support/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

lz_status bundle_report(lz_site site, const char *name, error *failure)
{
    call c = {.site = site, .name = name};
    call_fail_for(&c, failure);
    return call_finish_status(&c);
}

static error *error_of_null(const char *what)
{
    return error_new(LZ_ERROR_ARGUMENT, "the %s is NULL", what);
}

/* ---- Reading ---- */

static error *error_of_damage(const char *name, const char *damage)
{
    return error_new(LZ_ERROR_FILE, "cannot use the bundle %s: %s", name, damage);
}

static error *bundle_take(lz_bundle *bundle, const char *name, const unsigned char *bytes,
                          size_t size)
{
    const char *damage = NULL;
    if (bundle_decode(bundle, bytes, size, &damage))
        return NULL;
    return damage ? error_of_damage(name, damage) : error_out_of_memory();
}

/* The start is looked at first, so that a vast file of another kind takes no memory. */
static error *file_take(lz_bundle *bundle, const char *path, int file, uint64_t size)
{
    unsigned char start[BUNDLE_START_SIZE] = {0};
    bool started = pread(file, start, sizeof start, 0) >= 0;
    const char *damage = started ? bundle_start_damage(start, size) : NULL;
    if (damage)
        return error_of_damage(path, damage);
    unsigned char *bytes = started ? descriptor_read(file, (size_t)size) : NULL;
    error *failure = bytes ? bundle_take(bundle, path, bytes, (size_t)size)
                           : error_of_file("read the bundle", path, errno);
    free(bytes);
    return failure;
}

error *bundle_read(lz_bundle *bundle, const char *path, bool optional)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0)
        return optional && errno == ENOENT ? NULL : error_of_file("read the bundle", path, errno);
    struct stat status;
    error *failure = NULL;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        failure = error_of_damage(path, "it is not a file");
    else if (!optional || status.st_size > 0)
        failure = file_take(bundle, path, file, (uint64_t)status.st_size);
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

static lz_bundle *bundle_unless(lz_site site, const char *name, lz_bundle *bundle, error *failure)
{
    if (bundle_report(site, name, failure) == LZ_OK)
        return bundle;
    lz_bundle_free(bundle);
    return NULL;
}

lz_bundle *lz_bundle_load_at(lz_site site, const char *path)
{
    lz_bundle *bundle = lz_bundle_new();
    if (!bundle)
        return NULL;
    return bundle_unless(site, "bundle_load", bundle,
                         path ? bundle_read(bundle, path, false) : error_of_null("path"));
}

lz_bundle *lz_bundle_from_memory_at(lz_site site, const void *bytes, size_t size)
{
    lz_bundle *bundle = lz_bundle_new();
    if (!bundle)
        return NULL;
    return bundle_unless(site, "bundle_from_memory", bundle,
                         bytes ? bundle_take(bundle, "in memory", bytes, size)
                               : error_of_null("pointer to the bytes"));
}

/* ---- Writing ---- */

const void *lz_bundle_bytes_at(lz_site site, lz_bundle *bundle, size_t *size)
{
    if (!bundle || !size) {
        bundle_report(site, "bundle_bytes",
                      error_of_null(bundle ? "pointer to the size" : "bundle"));
        return NULL;
    }
    unsigned char *bytes = bundle_encode(bundle, size);
    if (!bytes) {
        *size = 0;
        bundle_report(site, "bundle_bytes", error_out_of_memory());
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

/* Returns 0 or an errno. */
static int bytes_save(const char *path, const unsigned char *bytes, size_t size)
{
    replacement r;
    bool begun = replacement_begin(&r, path);
    if (!r.existed)
        r.mode = 0644; /* it holds code, so no umask lets others write it */
    bool saved = begun && replacement_fill_bytes(&r, bytes, size) && replacement_commit(&r);
    replacement_end(&r);
    return saved ? 0 : errno;
}

static error *bundle_write(const lz_bundle *bundle, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_new(LZ_ERROR_FILE, "cannot write the bundle %s: it is not a file", path);
    size_t size = 0;
    unsigned char *bytes = bundle_encode(bundle, &size);
    int cause = size > BUNDLE_MAX_SIZE ? EFBIG : bytes ? bytes_save(path, bytes, size) : ENOMEM;
    free(bytes);
    return cause ? error_of_file("write the bundle", path, cause) : NULL;
}

lz_status lz_bundle_save_at(lz_site site, const lz_bundle *bundle, const char *path)
{
    return bundle_report(site, "bundle_save",
                         bundle && path ? bundle_write(bundle, path)
                                        : error_of_null(bundle ? "path" : "bundle"));
}

static error *bundle_update(const lz_bundle *bundle, const char *path)
{
    file_lock lock;
    if (!file_lock_take(&lock, path))
        return errno == EISDIR ? error_of_damage(path, "it is not a file")
                               : error_of_file("write the bundle", path, errno);
    lz_bundle both = {0};
    error *failure = bundle_read(&both, path, true);
    if (!failure)
        failure = bundle_put_all(&both, bundle) ? bundle_write(&both, path) : error_out_of_memory();
    bundle_clear(&both);
    file_lock_release(&lock, path);
    return failure;
}

lz_status lz_bundle_update_at(lz_site site, const lz_bundle *bundle, const char *path)
{
    return bundle_report(site, "bundle_update",
                         bundle && path ? bundle_update(bundle, path)
                                        : error_of_null(bundle ? "path" : "bundle"));
}

/* ---- Contents ---- */

lz_status lz_bundle_merge_at(lz_site site, lz_bundle *bundle, const lz_bundle *other)
{
    if (!bundle || !other)
        return bundle_report(site, "bundle_merge", error_of_null("bundle"));
    bool merged = bundle == other || bundle_put_all(bundle, other);
    return merged ? LZ_OK : bundle_report(site, "bundle_merge", error_out_of_memory());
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
