#include "support/path.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *path_join(const char *folder, const char *name)
{
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = malloc(size);
    if (path)
        snprintf(path, size, "%s/%s", folder, name);
    return path;
}

static bool start_names_file(const char *list, size_t length)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%.*s", (int)length, list) > 0 && access(path, F_OK) == 0;
}

char *path_list_take(const char **list)
{
    const char *start = *list ? *list + strspn(*list, ":") : "";
    size_t length = strcspn(start, ":");
    for (size_t end = length; start[end] == ':' && end < PATH_MAX;) {
        end += 1 + strcspn(start + end + 1, ":");
        if (end < PATH_MAX && start_names_file(start, end))
            length = end;
    }
    *list = length > 0 ? start + length : NULL;
    return length > 0 ? strndup(start, length) : NULL;
}
