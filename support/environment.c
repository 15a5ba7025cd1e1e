#include "support/environment.h"

#include <stdlib.h>
#include <unistd.h>

const char *environment_get(const char *variable)
{
    if (getuid() != geteuid() || getgid() != getegid())
        return NULL;
    const char *value = getenv(variable); /* NOLINT(concurrency-mt-unsafe) */
    return value && *value ? value : NULL;
}
