#include "tests/helpers/support_store.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const entry_fields key = {.math = LZ_MATH_STRICT,
                          .platform = "A platform",
                          .device = "A device",
                          .driver = "1.0",
                          .options = "-cl-std=CL1.2",
                          .name = "nothing",
                          .launch = "1,1,1",
                          .source = SOURCE,
                          .source_size = sizeof SOURCE - 1,
                          .warmed = true,
                          .target = "cpu",
                          .version = "0.1.0"};
const unsigned char binary[] = {0x7f, 0, 1, 2, 0xff, '\n', '\r', 0};

contents sample, bundle_sample;
char scratch[PATH_MAX];
store *cache;

contents contents_get(const char *path)
{
    contents result = {0};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    result.size = fread(result.bytes, 1, sizeof result.bytes, file);
    fclose(file);
    return result;
}

void contents_put(const char *path, const unsigned char *bytes, size_t size)
{
    remove(path);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

cache_entry *entry_with(entry_fields is, const void *bytes, size_t size)
{
    is.binary = bytes;
    is.binary_size = size;
    return entry_create(&is);
}

bool saves_as(store *to, const entry_fields *is, const void *bytes, size_t size)
{
    cache_entry *e = entry_with(*is, bytes, size);
    bool saved = e && store_save(to, e);
    entry_release(e);
    return saved;
}

bool saves(store *to)
{
    return saves_as(to, &key, binary, sizeof binary);
}

cache_entry *loaded(const store *from, const entry_fields *wanted)
{
    const char *damage = NULL;
    cache_entry *probe = entry_create(wanted), *found = store_load(from, probe, &damage);
    entry_release(probe);
    return found;
}

bool hits(const store *from, const entry_fields *wanted)
{
    cache_entry *found = loaded(from, wanted);
    if (!found)
        return false;
    assert_int_equal(found->is.binary_size, sizeof binary);
    assert_memory_equal(found->is.binary, binary, sizeof binary);
    entry_release(found);
    return true;
}

int sample_load(void **state)
{
    (void)state;
    sample = contents_get("tests/data/cache-format-1.lzk");
    bundle_sample = contents_get("tests/data/bundle-format-1.lzb");
    umask(022);
    return 0;
}

int store_setup(void **state)
{
    bool entered = scratch_enter(state) == 0 && getcwd(scratch, sizeof scratch);
    cache = entered ? store_open("cache", ROOMY) : NULL;
    return cache ? 0 : -1;
}

int store_teardown(void **state)
{
    store_close(cache);
    return scratch_leave(state);
}
