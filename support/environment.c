#define _GNU_SOURCE /* NOLINT: for secure_getenv */
#include "support/environment.h"

#include <stdlib.h>

const char *environment_get(const char *variable)
{
    const char *value = secure_getenv(variable);
    return value && *value ? value : NULL;
}
