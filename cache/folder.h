/* A folder that only this user can write, and whole files in it.
 *
 * What the cache holds is run as code, so ownership is checked on open descriptors: nothing can be
 * swapped between the check and the use. */
#ifndef CACHE_FOLDER_H
#define CACHE_FOLDER_H

#include <stdbool.h>
#include <stddef.h>

/* The absolute path of the cache, to be freed by the caller: `chosen`, or the environment's if
 * that is NULL or empty. NULL if there is none. */
char *folder_locate(const char *chosen);

/* Creates the folder and its parents, where they are missing. */
void folder_create(const char *path);

/* A descriptor for the folder, or -1 if it is missing or not private. */
int folder_open(const char *path);

/* The contents of a private, regular file of 1 to `limit` bytes, to be freed by the caller, or
 * NULL. */
unsigned char *folder_read(int folder, const char *name, size_t limit, size_t *size);

/* Readers see the old file or the new one, never a part. */
bool folder_write(int folder, const char *name, const unsigned char *bytes, size_t size);

#endif
