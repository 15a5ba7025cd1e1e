#define _GNU_SOURCE /* secure_getenv */
#include "toolbox/linalg/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void *library_open(const char *variable, const char *const *names)
{
    const char *given = secure_getenv(variable);
    if (given && *given)
        return dlopen(given, RTLD_NOW | RTLD_LOCAL);
    void *library = NULL;
    for (; *names && !library; names++)
        library = dlopen(*names, RTLD_NOW | RTLD_LOCAL);
    return library;
}

any_function *library_function(void *library, const char *name)
{
    void *address = library ? dlsym(library, name) : NULL;
    any_function *function;
    memcpy(&function, &address, sizeof function);
    return function;
}
