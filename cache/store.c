#include "cache/store.h"

#include "cache/entry.h"
#include "cache/folder.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Only the path is kept. The folder is made by the first save and opened for each use, so it may be
 * deleted under a running program. */
struct store {
    char *path;
};

store *store_open(const char *folder)
{
    store *cache = malloc(sizeof *cache);
    if (!cache)
        return NULL;
    cache->path = folder_locate(folder);
    if (!cache->path) {
        free(cache);
        return NULL;
    }
    return cache;
}

void store_close(store *cache)
{
    if (cache)
        free(cache->path);
    free(cache);
}

static unsigned char *store_read(const store *cache, const char *name, size_t *size)
{
    int folder = folder_open(cache->path);
    if (folder < 0)
        return NULL;
    unsigned char *bytes = folder_read(folder, name, ENTRY_MAX_SIZE, size);
    close(folder);
    return bytes;
}

static bool store_write(const store *cache, const char *name, const unsigned char *bytes,
                        size_t size)
{
    folder_create(cache->path);
    int folder = folder_open(cache->path);
    if (folder < 0)
        return false;
    bool written = folder_write(folder, name, bytes, size);
    close(folder);
    return written;
}

unsigned char *store_load(const store *cache, const store_key *key, size_t *size)
{
    entry_head head;
    *size = 0;
    if (!cache || !entry_make_head(key, &head))
        return NULL;
    size_t entry_size = 0;
    unsigned char *entry = store_read(cache, head.file_name, &entry_size);
    const unsigned char *binary = entry ? entry_find_binary(&head, entry, entry_size, size) : NULL;
    free(head.bytes);
    if (!binary) {
        free(entry);
        return NULL;
    }
    return memmove(entry, binary, *size);
}

bool store_save(const store *cache, const store_key *key, const unsigned char *binary, size_t size)
{
    entry_head head;
    if (!cache || !binary || !entry_make_head(key, &head))
        return false;
    size_t entry_size = 0;
    unsigned char *entry = entry_encode(&head, binary, size, &entry_size);
    bool saved = entry && store_write(cache, head.file_name, entry, entry_size);
    free(entry);
    free(head.bytes);
    return saved;
}
