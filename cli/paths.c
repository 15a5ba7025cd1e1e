#include "cli/paths.h"

#include "cli/command.h"
#include "support/path.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

bool word_has_extension(const char *word, const char *extension)
{
    const char *dot = strrchr(word, '.');
    return dot && strcasecmp(dot, extension) == 0 &&
           (!strstr(word, "# ") || access(word, F_OK) == 0);
}

char *temporary_folder_create(const char *name)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && parent[0] == '/' ? parent : "/tmp";
    char *folder = path_join(parent, name);
    if (folder && mkdtemp(folder))
        return folder;
    report("cannot make a folder in %s: %s", parent, strerror(errno));
    free(folder);
    return NULL;
}

void temporary_folder_remove(char *folder)
{
    DIR *listing = opendir(folder);
    for (struct dirent *entry = NULL; listing && (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    rmdir(folder);
    free(folder);
}
