#define _XOPEN_SOURCE 700 /* NOLINT: the C library's own name for realpath */

#include "support/replacement.h"

#include "support/descriptor.h"
#include "support/utf8.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

enum {
    LONGEST_STEM = 200, /* leaves room for the suffix in a name of 255 bytes */
    SUFFIX_ROOM = sizeof ".4294967295-4294967295.tmp",
    MOST_ATTEMPTS = 100
};

static bool cause_set(int cause)
{
    errno = cause;
    return false;
}

/* ---- Temporary names ---- */

char *temporary_name(const char *target, uint64_t stamp)
{
    const char *slash = strrchr(target, '/'), *stem = slash ? slash + 1 : target;
    size_t length = (size_t)(stem - target) + strnlen(stem, LONGEST_STEM);
    /* Some file systems refuse half a character. */
    while (target + length > stem && utf8_is_continuation(target[length]))
        length--;
    char *name = malloc(length + SUFFIX_ROOM);
    if (!name)
        return NULL;
    memcpy(name, target, length);
    (void)snprintf(name + length, SUFFIX_ROOM, ".%" PRIu32 "-%" PRIu32 ".tmp",
                   (uint32_t)(stamp >> 32), (uint32_t)stamp);
    return name;
}

bool suffix_is_temporary(const char *suffix)
{
    size_t stamp = suffix[0] == '.' ? strspn(suffix + 1, "0123456789-") : 0;
    return stamp > 0 && strcmp(suffix + 1 + stamp, ".tmp") == 0;
}

/* ---- Beginning ---- */

bool replacement_begin(replacement *r, const char *path)
{
    *r = (replacement){.folder = AT_FDCWD, .mode = 0666, .durable = true};
    struct stat old;
    r->existed = lstat(path, &old) == 0;
    if (!r->existed && (errno != ENOENT || path[0] == '\0' || path[strlen(path) - 1] == '/'))
        return false;
    bool is_link = r->existed && S_ISLNK(old.st_mode);
    if (is_link && stat(path, &old) != 0)
        return false;
    if (r->existed && S_ISDIR(old.st_mode))
        return cause_set(EISDIR);
    if (r->existed && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return false;
    if (r->existed) {
        r->mode = old.st_mode & 0777;
        r->owner = old.st_uid;
        r->group = old.st_gid;
        r->direct = !S_ISREG(old.st_mode);
    }
    r->target = is_link && !r->direct ? realpath(path, NULL) : strdup(path);
    return r->target != NULL;
}

bool replacement_begin_in(replacement *r, int folder, const char *name)
{
    *r = (replacement){.folder = folder, .target = strdup(name), .mode = 0644};
    return r->target != NULL;
}

/* ---- Filling ---- */

/* Under an access control list the mode's bits for the group are only a bound, so the mode alone
 * could grant more. A list that the folder gave the new file would too. */
static void access_list_copy(const replacement *r, int file)
{
    static const char name[] = "system.posix_acl_access";
    char list[4096];
    ssize_t size = getxattr(r->target, name, list, sizeof list);
    if (size <= 0 || fsetxattr(file, name, list, (size_t)size, 0) != 0)
        (void)fremovexattr(file, name);
}

/* Each step may be refused, by the rules or by a file system that has no owners. The owner comes
 * last, since only the owner may do the others. */
static void access_copy(const replacement *r, int file)
{
    bool same_group = fchown(file, (uid_t)-1, r->group) == 0;
    access_list_copy(r, file);
    /* Another group gets no more than all other users had. */
    mode_t withheld = same_group ? 0 : S_IRWXG & ~(r->mode << 3);
    (void)fchmod(file, r->mode & ~withheld);
    (void)!fchown(file, r->owner, (gid_t)-1);
}

/* O_EXCL is what keeps writers apart; the process and the time only make a retry rare. */
static int temporary_create(replacement *r)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        r->stamp = (uint64_t)getpid() << 32 | (uint32_t)(now.tv_nsec + attempt);
        char *name = temporary_name(r->target, r->stamp);
        int file = name ? openat(r->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                 r->existed ? 0600 : r->mode)
                        : -1;
        if (file >= 0) {
            r->temporary = name;
            if (r->existed)
                access_copy(r, file);
            return file;
        }
        int cause = errno;
        free(name);
        errno = cause;
        if (cause != EEXIST)
            break;
    }
    return -1;
}

static int contents_open(replacement *r)
{
    return r->direct ? open(r->target, O_WRONLY | O_CLOEXEC) : temporary_create(r);
}

/* Closes the stream, or without one the descriptor. Of several failures the first counts. */
static bool contents_close(const replacement *r, int file, FILE *stream, bool written)
{
    written = written && (r->direct || !r->durable || fsync(file) == 0 || errno == EINVAL);
    int cause = errno;
    bool closed = (stream ? fclose(stream) : close(file)) == 0;
    return written ? closed : cause_set(cause);
}

bool replacement_fill(replacement *r, file_writer *writer, const void *data)
{
    int file = contents_open(r);
    if (file < 0)
        return false;
    FILE *stream = fdopen(file, "wb");
    return contents_close(r, file, stream, stream && writer(stream, data) && fflush(stream) == 0);
}

bool replacement_fill_bytes(replacement *r, const void *bytes, size_t size)
{
    int file = contents_open(r);
    return file >= 0 && contents_close(r, file, NULL, descriptor_write(file, bytes, size));
}

/* ---- Ending ---- */

bool replacement_commit(replacement *r)
{
    if (!r->direct && renameat(r->folder, r->temporary, r->folder, r->target) != 0)
        return false;
    free(r->temporary);
    r->temporary = NULL;
    return true;
}

void replacement_end(replacement *r)
{
    int cause = errno;
    if (r->temporary)
        unlinkat(r->folder, r->temporary, 0);
    free(r->temporary);
    free(r->target);
    *r = (replacement){0};
    errno = cause;
}

bool file_replace(const char *path, file_writer *writer, const void *data)
{
    replacement r;
    bool replaced =
        replacement_begin(&r, path) && replacement_fill(&r, writer, data) && replacement_commit(&r);
    replacement_end(&r);
    return replaced;
}
