#include "cache/listing.h"

#include "support/replacement.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ABANDONED_SECONDS = 3600
};

/* False for a file that is not the cache's own. */
static bool file_describe(int folder, const char *name, listed_file *file)
{
    size_t length = strlen(name), stem = KEY_DIGITS + strlen(ENTRY_SUFFIX);
    struct stat status;
    if (length >= sizeof file->name || strspn(name, KEY_ALPHABET) != KEY_DIGITS ||
        strncmp(name + KEY_DIGITS, ENTRY_SUFFIX, stem - KEY_DIGITS) != 0 ||
        (length > stem && !suffix_is_temporary(name + stem)) ||
        fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
        return false;
    *file = (listed_file){
        .bytes = (uint64_t)status.st_size, .used = status.st_mtim, .unfinished = length > stem};
    memcpy(file->name, name, length + 1);
    return true;
}

static int newest_first(const void *left, const void *right)
{
    const listed_file *a = left, *b = right;
    if (a->used.tv_sec != b->used.tv_sec)
        return a->used.tv_sec > b->used.tv_sec ? -1 : 1;
    if (a->used.tv_nsec != b->used.tv_nsec)
        return a->used.tv_nsec > b->used.tv_nsec ? -1 : 1;
    return strcmp(a->name, b->name);
}

static bool listing_read(int folder, DIR *stream, listing *files)
{
    size_t capacity = 0;
    for (const struct dirent *found; (found = readdir(stream));) {
        if (files->count == capacity) {
            capacity = 2 * capacity + 64;
            listed_file *larger = realloc(files->items, capacity * sizeof *larger);
            if (!larger)
                return false;
            files->items = larger;
        }
        listed_file *file = &files->items[files->count];
        if (file_describe(folder, found->d_name, file)) {
            files->bytes += file->unfinished ? 0 : file->bytes;
            files->count++;
        }
    }
    return true;
}

/* scandir takes a path, which may by now name another folder than the one that was trusted. */
bool listing_make(int folder, listing *files)
{
    *files = (listing){0};
    int own = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *stream = own >= 0 ? fdopendir(own) : NULL;
    if (!stream) {
        if (own >= 0)
            close(own);
        return false;
    }
    bool complete = listing_read(folder, stream, files);
    closedir(stream);
    if (!complete)
        errno = ENOMEM;
    else if (files->count > 0)
        qsort(files->items, files->count, sizeof *files->items, newest_first);
    return complete;
}

/* Other processes may be deleting the same files. A writer whose file goes only drops its entry. */
bool listing_prune(int folder, listing *files, uint64_t bytes)
{
    time_t abandoned = time(NULL) - ABANDONED_SECONDS;
    int cause = 0;
    for (size_t i = files->count; i-- > 0;) {
        const listed_file *file = &files->items[i];
        bool due = file->unfinished ? file->used.tv_sec < abandoned : files->bytes > bytes;
        if (!due && bytes > 0)
            continue;
        if (unlinkat(folder, file->name, 0) != 0 && errno != ENOENT)
            cause = errno;
        else if (!file->unfinished)
            files->bytes -= file->bytes;
    }
    errno = cause;
    return cause == 0;
}
