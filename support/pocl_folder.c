#include "support/pocl_folder.h"

#include "support/environment.h"
#include "support/path.h"
#include "support/trust.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Permissions do not tell: root may write /proc, and a disk may be full. */
static bool folder_takes_files(const char *path)
{
    char *probe = path_join(path, "lazuli-probe-XXXXXX");
    bool takes = probe && mkdtemp(probe);
    if (takes)
        rmdir(probe);
    free(probe);
    return takes;
}

/* PoCL makes what is missing of the path, so the nearest part that exists decides. Who may write a
 * folder that the user has named is the user's affair. Frees the path. */
static bool folder_suits(char *path, bool is_named)
{
    if (!path)
        return false;
    const char *nearest = path;
    struct stat status = {0};
    while (stat(nearest, &status) != 0 && nearest == path) {
        char *slash = strrchr(path, '/');
        if (slash && slash > path)
            *slash = '\0';
        else
            nearest = slash ? "/" : ".";
    }
    bool suits = (is_named || !status_refusal(&status)) && folder_runs_code(nearest) &&
                 folder_takes_files(nearest);
    free(path);
    return suits;
}

static bool usual_folder_suits(void)
{
    const char *named = environment_get(POCL_FOLDER_VARIABLE);
    const char *caches = environment_get("XDG_CACHE_HOME"), *home = environment_get("HOME");
    if (named)
        return folder_suits(strdup(named), true);
    if (caches)
        return folder_suits(path_join(caches, "pocl/kcache"), false);
    return home && folder_suits(path_join(home, ".cache/pocl/kcache"), false);
}

bool pocl_folder_provide(private_folder *scratch)
{
    if (usual_folder_suits())
        return true;
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): PoCL can be told in no other way */
    if (private_folder_create(scratch, true) && setenv(POCL_FOLDER_VARIABLE, scratch->path, 1) == 0)
        return true;
    private_folder_end(scratch);
    return false;
}
