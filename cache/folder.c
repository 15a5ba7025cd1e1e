#include "cache/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* ---- Finding the folder ---- */

/* NULL if unset or empty, or if the process has privileges that its caller lacks. */
static const char *variable_get(const char *name)
{
    const char *value = getuid() == geteuid() && getgid() == getegid() ? getenv(name) : NULL;
    return value && value[0] != '\0' ? value : NULL;
}

static char *path_join(const char *parent, const char *child)
{
    size_t size = strlen(parent) + strlen(child) + 2;
    char *path = malloc(size);
    if (path)
        snprintf(path, size, "%s/%s", parent, child);
    return path;
}

char *folder_locate(const char *chosen)
{
    if (!chosen || chosen[0] == '\0')
        chosen = variable_get("LAZULI_CACHE_DIR");
    if (chosen && chosen[0] == '/')
        return strdup(chosen);
    if (chosen) {
        /* Fixed now, since the program may change its directory later. */
        char current[PATH_MAX];
        return getcwd(current, sizeof current) ? path_join(current, chosen) : NULL;
    }
    /* The XDG specification has relative paths ignored. */
    const char *base = variable_get("XDG_CACHE_HOME");
    if (base && base[0] == '/')
        return path_join(base, "lazuli");
    const char *home = variable_get("HOME");
    return home && home[0] == '/' ? path_join(home, ".cache/lazuli") : NULL;
}

void folder_create(const char *path)
{
    if (mkdir(path, 0700) == 0 || errno != ENOENT)
        return;
    char *partial = strdup(path);
    if (!partial)
        return;
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(partial, 0700);
        *slash = '/';
    }
    free(partial);
    mkdir(path, 0700);
}

/* ---- Trust ---- */

/* Debian and Ubuntu give each user a group of their own, and may let it write every new folder. */
static bool group_is_personal(gid_t id)
{
    char user_strings[2048], group_strings[2048];
    struct passwd user_fields, *user = NULL;
    struct group group_fields, *group = NULL;
    getpwuid_r(geteuid(), &user_fields, user_strings, sizeof user_strings, &user);
    getgrgid_r(id, &group_fields, group_strings, sizeof group_strings, &group);
    return user && group && user->pw_gid == id && strcmp(user->pw_name, group->gr_name) == 0 &&
           !group->gr_mem[0];
}

static bool status_is_private(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & S_IWOTH) &&
           (!(status->st_mode & S_IWGRP) || group_is_personal(status->st_gid));
}

int folder_open(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (folder >= 0 && (fstat(folder, &status) != 0 || !status_is_private(&status))) {
        close(folder);
        return -1;
    }
    return folder;
}

/* ---- Reading ---- */

static unsigned char *file_read(int file, size_t size)
{
    unsigned char *bytes = malloc(size);
    for (size_t done = 0; bytes && done < size;) {
        ssize_t count = read(file, bytes + done, size - done);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            free(bytes);
            return NULL;
        }
    }
    return bytes;
}

unsigned char *folder_read(int folder, const char *name, size_t limit, size_t *size)
{
    /* Opening a FIFO would wait for a writer, but for O_NONBLOCK. */
    int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    unsigned char *bytes = NULL;
    struct stat status;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status_is_private(&status) &&
        status.st_size > 0 && status.st_size <= (off_t)limit) {
        *size = (size_t)status.st_size;
        bytes = file_read(file, *size);
    }
    close(file);
    return bytes;
}

/* ---- Writing ---- */

/* Writing past the limit raises SIGXFSZ, which would end the caller's process. */
static bool size_is_allowed(size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur >= size;
}

static bool file_write(int file, const unsigned char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(file, bytes + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

/* O_EXCL is what keeps writers apart; the process and the time only make a retry rare. */
static int temporary_create(int folder, const char *name, char *temporary, size_t size)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    for (long attempt = 0; attempt < 100; attempt++) {
        snprintf(temporary, size, "%s.%ld-%ld.tmp", name, (long)getpid(), now.tv_nsec + attempt);
        int file = openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
    return -1;
}

/* There is no fsync: a file that a power cut leaves incomplete fails its checksum. */
bool folder_write(int folder, const char *name, const unsigned char *bytes, size_t size)
{
    if (!size_is_allowed(size))
        return false;
    char temporary[NAME_MAX + 1];
    int file = temporary_create(folder, name, temporary, sizeof temporary);
    if (file < 0)
        return false;
    bool written = file_write(file, bytes, size);
    if (close(file) == 0 && written && renameat(folder, temporary, folder, name) == 0)
        return true;
    unlinkat(folder, temporary, 0);
    return false;
}
