#include "cache/folder.h"

#include "support/environment.h"
#include "support/path.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ---- Finding the folder ---- */

char *folder_locate(const char *chosen)
{
    if (!chosen || chosen[0] == '\0')
        chosen = environment_get("LAZULI_CACHE_DIR");
    if (chosen && chosen[0] == '/')
        return strdup(chosen);
    if (chosen) {
        /* Fixed now, since the program may change its directory later. */
        char current[PATH_MAX];
        return getcwd(current, sizeof current) ? path_join(current, chosen) : NULL;
    }
    /* The XDG specification has relative paths ignored. */
    const char *base = environment_get("XDG_CACHE_HOME");
    if (base && base[0] == '/')
        return path_join(base, "lazuli");
    const char *home = environment_get("HOME");
    return home && home[0] == '/' ? path_join(home, ".cache/lazuli") : NULL;
}

bool folder_create(const char *path)
{
    if (mkdir(path, 0700) == 0 || errno == EEXIST)
        return true;
    char *partial = strdup(path);
    if (!partial)
        return false;
    int cause = 0;
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0700) != 0 && errno != EEXIST && errno != ENOENT)
            cause = errno;
        *slash = '/';
    }
    free(partial);
    if (mkdir(path, 0700) == 0 || errno == EEXIST)
        return true;
    errno = cause ? cause : errno;
    return false;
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

/* Root could run anything as this user anyway, and may have warmed a cache for all. */
const char *status_refusal(const struct stat *status)
{
    if (status->st_uid != geteuid() && status->st_uid != 0)
        return "another user owns it";
    if (status->st_mode & S_IWOTH)
        return "other users can write it";
    if (status->st_mode & S_IWGRP && !group_is_personal(status->st_gid))
        return "other users in its group can write it";
    return NULL;
}

int folder_open(const char *path, const char **refusal)
{
    *refusal = NULL;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return -1;
    struct stat status;
    int cause = fstat(folder, &status) == 0 ? 0 : errno;
    *refusal = cause == 0 ? status_refusal(&status) : NULL;
    if (cause == 0 && !*refusal)
        return folder;
    close(folder);
    errno = *refusal ? EACCES : cause;
    return -1;
}
