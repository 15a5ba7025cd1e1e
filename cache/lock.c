#define _GNU_SOURCE /* NOLINT: for locks of open file descriptions */
#include "cache/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not flock, which the user may be holding on the same file around the whole command. Where the
 * file system has no locks, going on is the best that can be done. */
static void lock_set(int file, short type)
{
    struct flock whole = {.l_type = type, .l_whence = SEEK_SET};
    while (fcntl(file, F_OFD_SETLKW, &whole) != 0 && errno == EINTR)
        continue;
}

static bool path_leads_to(const char *path, int file)
{
    struct stat named, opened;
    return stat(path, &named) == 0 && fstat(file, &opened) == 0 && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

static bool file_open(file_lock *lock, const char *path)
{
    const int flags = O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    lock->file = open(path, flags | O_CREAT | O_EXCL, 0644);
    lock->created = lock->file >= 0;
    if (!lock->created && errno == EEXIST)
        lock->file = open(path, flags);
    return lock->file >= 0;
}

bool file_lock_take(file_lock *lock, const char *path)
{
    while (file_open(lock, path)) {
        lock_set(lock->file, F_WRLCK);
        /* Whoever had the turn before has most likely replaced the file. */
        if (path_leads_to(path, lock->file))
            return true;
        file_lock_release(lock, path);
    }
    return false;
}

void file_lock_release(const file_lock *lock, const char *path)
{
    if (lock->created && path_leads_to(path, lock->file))
        unlink(path);
    /* Closing is not enough if another thread has forked in the meantime. */
    lock_set(lock->file, F_UNLCK);
    close(lock->file);
}
