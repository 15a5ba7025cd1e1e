#include "cache/folder.h"

#include "support/environment.h"
#include "support/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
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
