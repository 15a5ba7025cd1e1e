/* Taking turns, among threads and processes, at a file that each reads and then replaces. */
#ifndef CACHE_LOCK_H
#define CACHE_LOCK_H

#include <stdbool.h>

typedef struct file_lock {
    int file;
    bool created;
} file_lock;

/* Waits for the turn. A missing file is made, empty, to have something to lock. False with errno
 * set. */
bool file_lock_take(file_lock *lock, const char *path);

/* Also deletes that empty file, unless it has been replaced. */
void file_lock_release(const file_lock *lock, const char *path);

#endif
