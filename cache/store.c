#include "cache/store.h"

#include "cache/folder.h"
#include "cache/listing.h"
#include "support/descriptor.h"
#include "support/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SLACK_SHARE = 16, /* of the limit, that an eviction frees so that the next is not due at once */
    BLIND_SHARE = 64  /* of the limit, that a process writes before it looks at what others did */
};

/* Only the path is kept. The folder is made by the first save and opened for each use, so it may be
 * deleted under a running program. */
struct store {
    char *path;
    uint64_t limit;
    _Atomic int64_t room; /* bytes that may be written before the folder is measured again */
};

store *store_open(const char *folder, uint64_t limit)
{
    store *cache = malloc(sizeof *cache);
    if (!cache)
        return NULL;
    cache->path = folder_locate(folder);
    if (!cache->path) {
        free(cache);
        return NULL;
    }
    cache->limit = limit;
    atomic_init(&cache->room, 0);
    return cache;
}

void store_close(store *cache)
{
    if (cache)
        free(cache->path);
    free(cache);
}

const char *store_path(const store *cache)
{
    return cache ? cache->path : "";
}

static int store_enter(const store *cache, bool create, const char **refusal)
{
    const char *unwanted = NULL;
    errno = ENOENT;
    if (!cache || (create && !folder_create(cache->path)))
        return -1;
    return folder_open(cache->path, refusal ? refusal : &unwanted);
}

int store_open_folder(const store *cache)
{
    return store_enter(cache, true, NULL);
}

/* Closes the folder, and passes on the outcome and errno. */
static bool store_leave(int folder, bool succeeded)
{
    int cause = errno;
    close(folder);
    errno = cause;
    return succeeded;
}

bool store_check(const store *cache, bool writing, const char **refusal)
{
    *refusal = NULL;
    int folder = store_enter(cache, writing, refusal);
    if (folder < 0)
        return errno == ENOENT && !writing;
    return store_leave(folder, !writing || faccessat(folder, ".", W_OK | X_OK, AT_EACCESS) == 0);
}

/* ---- Reading ---- */

typedef struct file_name {
    char text[KEY_DIGITS + sizeof ENTRY_SUFFIX];
} file_name;

static file_name name_of(const char *key)
{
    file_name name;
    snprintf(name.text, sizeof name.text, "%.*s" ENTRY_SUFFIX, KEY_DIGITS, key);
    return name;
}

static cache_entry *entry_from_file(int file, const char **damage)
{
    struct stat status;
    *damage = "it is not an entry";
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > (off_t)ENTRY_MAX_SIZE)
        return NULL;
    *damage = status_refusal(&status);
    if (*damage)
        return NULL;
    unsigned char *bytes = descriptor_read(file, (size_t)status.st_size);
    if (!bytes && errno != ENOMEM)
        *damage = "it cannot be read";
    cache_entry *e = bytes ? entry_parse(bytes, (size_t)status.st_size, damage) : NULL;
    free(bytes);
    return e;
}

/* NULL without damage if the file has gone, or memory ran out. */
static cache_entry *entry_read(int folder, const char *key, const char **damage)
{
    /* Opening a FIFO would wait for a writer, but for O_NONBLOCK. */
    int file = openat(folder, name_of(key).text,
                      O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0) {
        *damage = errno == ENOENT ? NULL : "it cannot be read";
        return NULL;
    }
    cache_entry *e = entry_from_file(file, damage);
    close(file);
    if (!e || (memcmp(e->key, key, KEY_DIGITS) == 0 && e->is.binary_size > 0))
        return e;
    *damage = "it holds another entry than its name says";
    entry_release(e);
    return NULL;
}

cache_entry *store_load(const store *cache, const cache_entry *probe, const char **damage)
{
    *damage = NULL;
    int folder = store_enter(cache, false, NULL);
    if (folder < 0)
        return NULL;
    cache_entry *e = entry_read(folder, probe->key, damage);
    if (e && !entries_match(e, probe)) {
        entry_release(e);
        e = NULL;
    }
    /* The time of modification stands for that of use, which many file systems do not keep. */
    if (e)
        utimensat(folder, name_of(e->key).text, NULL, AT_SYMLINK_NOFOLLOW);
    close(folder);
    return e;
}

bool store_visit(const store *cache, bool (*visitor)(const stored_file *file, void *data),
                 void *data)
{
    int folder = store_enter(cache, false, NULL);
    if (folder < 0)
        return errno == ENOENT;
    listing files;
    bool listed = listing_make(folder, &files), more = listed;
    for (size_t i = 0; more && i < files.count; i++) {
        const listed_file *each = &files.items[i];
        if (each->unfinished)
            continue;
        char key[KEY_DIGITS + 1] = {0};
        stored_file file = {memcpy(key, each->name, KEY_DIGITS), each->bytes, each->used.tv_sec,
                            NULL, NULL};
        cache_entry *e = entry_read(folder, key, &file.damage);
        file.contents = e;
        if (e || file.damage)
            more = visitor(&file, data);
        entry_release(e);
    }
    free(files.items);
    return store_leave(folder, listed);
}

/* ---- Writing and deleting ---- */

/* Only a process that has just built something measures the folder, and then seldom. */
static void store_make_room(store *cache, int folder, uint64_t low_mark)
{
    listing files;
    if (listing_make(folder, &files))
        listing_prune(folder, &files, files.bytes > cache->limit ? low_mark : cache->limit);
    uint64_t room = files.bytes < cache->limit ? cache->limit - files.bytes : 0;
    uint64_t blind = cache->limit / BLIND_SHARE;
    atomic_store(&cache->room, (int64_t)(room < blind ? room : blind));
    free(files.items);
}

/* It is not durable: a file that a power cut leaves incomplete fails its checksum. */
bool store_save(store *cache, const cache_entry *e)
{
    errno = EFBIG;
    if (cache && e->size > cache->limit)
        return false;
    int folder = store_enter(cache, true, NULL);
    if (folder < 0)
        return false;
    replacement r;
    bool written = replacement_begin_in(&r, folder, name_of(e->key).text) &&
                   replacement_fill_bytes(&r, e->bytes, e->size) && replacement_commit(&r);
    replacement_end(&r);
    uint64_t low_mark = cache->limit - cache->limit / SLACK_SHARE;
    if (written && atomic_fetch_sub(&cache->room, (int64_t)e->size) < (int64_t)e->size)
        store_make_room(cache, folder, low_mark > e->size ? low_mark : e->size);
    return store_leave(folder, written);
}

bool key_is_valid(const char *key)
{
    return strspn(key, KEY_ALPHABET) == KEY_DIGITS && key[KEY_DIGITS] == '\0';
}

bool store_remove(const store *cache, const char *key)
{
    int folder = store_enter(cache, false, NULL);
    if (folder < 0)
        return errno == ENOENT;
    return store_leave(folder, unlinkat(folder, name_of(key).text, 0) == 0 || errno == ENOENT);
}

bool store_prune(const store *cache, uint64_t bytes)
{
    int folder = store_enter(cache, false, NULL);
    if (folder < 0)
        return errno == ENOENT;
    listing files;
    bool pruned = listing_make(folder, &files) && listing_prune(folder, &files, bytes);
    free(files.items);
    return store_leave(folder, pruned);
}
