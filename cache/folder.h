/* A folder that no other user can write.
 *
 * What the cache holds is run as code, so ownership is checked on open descriptors: nothing can be
 * swapped between the check and the use. A failure leaves its cause in errno. */
#ifndef CACHE_FOLDER_H
#define CACHE_FOLDER_H

#include "support/trust.h"

#include <stdbool.h>

/* The absolute path of the cache, to be freed by the caller: `chosen`, or the environment's if
 * that is NULL or empty. NULL if there is none. */
char *folder_locate(const char *chosen);

/* Creates the folder and its parents, where they are missing. */
bool folder_create(const char *path);

/* A descriptor for the folder, or -1. *refusal is NULL unless that is for want of trust. */
int folder_open(const char *path, const char **refusal);

#endif
