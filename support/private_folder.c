#define _GNU_SOURCE /* NOLINT: for getdents64, flock and ST_NOEXEC */
#include "support/private_folder.h"

#include "support/environment.h"
#include "support/path.h"
#include "support/trust.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define NAME_START "lazuli-scratch-"
#define NAME_PATTERN NAME_START "XXXXXX"

enum {
    MOST_DEPTH = 16,
    MOST_ATTEMPTS = 8
};

/* ---- Deleting ---- */

static int folder_enter(int parent, const char *name)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

typedef void name_visitor(int folder, const char *name, int depth);

/* Unlike readdir and nftw, this allocates nothing, and so may run in a signal handler. */
static void folder_visit(int folder, name_visitor *visit, int depth)
{
    _Alignas(struct dirent64) char records[1024];
    for (ssize_t size; (size = getdents64(folder, records, sizeof records)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *record = (const void *)(records + at);
            if (strcmp(record->d_name, ".") != 0 && strcmp(record->d_name, "..") != 0)
                visit(folder, record->d_name, depth);
            at += record->d_reclen;
        }
    }
}

static void tree_delete(int parent, const char *name, int depth)
{
    if (unlinkat(parent, name, 0) == 0 || depth == MOST_DEPTH)
        return;
    int folder = folder_enter(parent, name);
    if (folder >= 0) {
        folder_visit(folder, tree_delete, depth + 1);
        close(folder);
    }
    unlinkat(parent, name, AT_REMOVEDIR);
}

/* Another thread, or a child, may still be adding files. */
void private_folder_delete(const private_folder *scratch)
{
    for (int i = 0; scratch->path && i < MOST_ATTEMPTS && access(scratch->path, F_OK) == 0; i++)
        tree_delete(AT_FDCWD, scratch->path, 0);
}

void private_folder_end(private_folder *scratch)
{
    private_folder_delete(scratch);
    if (scratch->path)
        close(scratch->lock);
    free(scratch->path);
    *scratch = (private_folder){0};
}

static void abandoned_delete(int parent, const char *name, int depth)
{
    bool is_scratch =
        strlen(name) == strlen(NAME_PATTERN) && strncmp(name, NAME_START, strlen(NAME_START)) == 0;
    int folder = is_scratch ? folder_enter(parent, name) : -1;
    if (folder < 0)
        return;
    struct stat status;
    if (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
        flock(folder, LOCK_EX | LOCK_NB) == 0)
        tree_delete(parent, name, depth);
    close(folder);
}

/* ---- Creating ---- */

bool folder_runs_code(const char *path)
{
    struct statvfs system;
    return statvfs(path, &system) == 0 && !(system.f_flag & ST_NOEXEC);
}

/* Others may write a parent such as /tmp, if its sticky bit keeps them from swapping our folder. */
static bool parent_suits(const char *path, bool for_code)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    if (status.st_mode & S_ISVTX)
        status.st_mode &= ~(mode_t)(S_IWGRP | S_IWOTH);
    bool suits = !status_refusal(&status) && (!for_code || folder_runs_code(path));
    errno = EACCES;
    return suits;
}

/* Until it is locked, another process may take the new folder for an abandoned one. */
static bool private_folder_try(private_folder *scratch, const char *parent)
{
    char *path = path_join(parent, NAME_PATTERN);
    bool made = path && mkdtemp(path);
    int lock = made ? folder_enter(AT_FDCWD, path) : -1;
    if (lock >= 0) {
        (void)flock(lock, LOCK_SH);
        if (access(path, F_OK) == 0) {
            *scratch = (private_folder){path, lock};
            return true;
        }
        close(lock);
    }
    int cause = errno;
    if (made)
        rmdir(path);
    free(path);
    errno = cause;
    return false;
}

static bool private_folder_create_in(private_folder *scratch, const char *parent)
{
    int folder = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        folder_visit(folder, abandoned_delete, 0);
        close(folder);
    }
    for (int i = 0; i < MOST_ATTEMPTS; i++)
        if (private_folder_try(scratch, parent))
            return true;
    return false;
}

bool private_folder_create(private_folder *scratch, bool for_code)
{
    const char *parents[] = {environment_get("TMPDIR"), "/tmp", environment_get("XDG_RUNTIME_DIR"),
                             "/var/tmp", "/dev/shm"};
    for (size_t i = 0; i < sizeof parents / sizeof *parents; i++)
        if (parents[i] && parents[i][0] == '/' && parent_suits(parents[i], for_code) &&
            private_folder_create_in(scratch, parents[i]))
            return true;
    return false;
}
