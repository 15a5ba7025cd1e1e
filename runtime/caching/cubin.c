#include "runtime/caching/cubin.h"

#include "runtime/caching/compile.h"
#include "runtime/caching/cuda.h"
#include "runtime/caching/levels.h"
#include "runtime/context/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

/* The value for PTX that the assembler refuses, so that it is not asked again. */
static const char refusal[] = "none";

/* The key names the PTX too, so a cubin never outlives the binary that it was made from. */
static cache_entry *blob_create(const cache_entry *stored, const void *value, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(stored->is.binary, stored->is.binary_size);
    char key[2 * KEY_DIGITS + 2];
    (void)snprintf(key, sizeof key, "%s %016" PRIx64 "%016" PRIx64, stored->key, hash.high64,
                   hash.low64);
    entry_fields is = stored->is;
    is.kind = ENTRY_BLOB;
    is.name = "lazuli-cubin";
    is.launch = NULL;
    is.source = key;
    is.source_size = strlen(key);
    is.binary = value;
    is.binary_size = size;
    return entry_create(&is);
}

static cache_entry *probe_create(const runtime *cx, const cache_entry *stored)
{
    return cx->assembler ? blob_create(stored, NULL, 0) : NULL;
}

cache_entry *cubin_find(const runtime *cx, const cache_entry *stored)
{
    cache_entry *probe = probe_create(cx, stored);
    cache_entry *found = probe ? levels_find_any(cx, probe) : NULL;
    entry_release(probe);
    return found;
}

static bool cubin_can_be_made(const runtime *cx)
{
    return !cx->options.no_compile && assembler_is_present(cx->assembler);
}

static cache_entry *cubin_make(const runtime *cx, const cache_entry *stored)
{
    size_t size = 0;
    bool refused = false;
    /* An entry's fields end in a zero. */
    void *cubin = assembler_run(cx->assembler, stored->is.binary, &size, &refused);
    cache_entry *made = cubin     ? blob_create(stored, cubin, size)
                        : refused ? blob_create(stored, refusal, sizeof refusal)
                                  : NULL;
    free(cubin);
    return made;
}

cache_entry *cubin_obtain(const runtime *cx, const cache_entry *stored, const lz_bundle *own)
{
    cache_entry *probe = probe_create(cx, stored);
    cache_entry *found = probe ? levels_find(cx, probe, LEVEL_DISK) : NULL;
    if (probe && !found) {
        found = own ? set_find(&own->binaries, probe) : NULL;
        found = found ? entry_retain(found) : levels_find(cx, probe, LEVEL_BUNDLE);
        if (!found && cubin_can_be_made(cx))
            found = cubin_make(cx, stored);
        if (found)
            levels_save(cx, found);
    }
    entry_release(probe);
    return found;
}

bool cubin_is_due(const runtime *cx, const cache_entry *stored)
{
    cache_entry *probe = probe_create(cx, stored);
    cache_entry *found = probe ? levels_find(cx, probe, LEVEL_DISK) : NULL;
    bool due = probe && !found && cubin_can_be_made(cx);
    entry_release(found);
    entry_release(probe);
    return due;
}

cl_program cubin_load(const runtime *cx, const cache_entry *stored, cl_kernel *entry)
{
    cache_entry *found = cubin_find(cx, stored);
    cl_program built = NULL;
    if (found && found->is.binary_size > sizeof refusal) {
        cache_entry changed = {.is = stored->is};
        changed.is.binary = found->is.binary;
        changed.is.binary_size = found->is.binary_size;
        built = kernel_load(cx, &changed, entry);
        if (!built)
            log_now(cx, LZ_LOG_WARNING, "the driver refused the machine code %s; using its PTX",
                    found->key);
    }
    entry_release(found);
    return built;
}
